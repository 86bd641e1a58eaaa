//! The report, for a terminal.

use crate::words::{count, list, printable};
use crate::{Collections, Finding, InlineCaches, Report};

fn time(milliseconds: f64) -> String {
    format!("{milliseconds:.*} ms", usize::from(milliseconds < 100.0))
}

fn percentage(part: f64, whole: f64) -> String {
    format!("{:.0}%", if whole > 0.0 { 100.0 * part / whole } else { 0.0 })
}

impl Report {
    /// With at most `most` functions, and as many findings.
    pub fn to_text(&self, most: usize) -> String {
        let mut lines = self.summary();
        lines.extend(self.function_table(most));
        lines.extend([String::new(), heading("Findings", self.findings.len(), most)]);
        for (index, finding) in self.findings.iter().take(most).enumerate() {
            let label = format!("{}. ", index + 1);
            lines.extend([String::new(), format!("{label}{}", finding.message)]);
            lines.extend(details(finding).into_iter().map(|line| format!("{:1$}{line}", "", label.len())));
        }
        lines.iter().map(|line| printable(line) + "\n").collect()
    }

    fn summary(&self) -> Vec<String> {
        let (code, exits) =
            (&self.pipeline, self.deoptimizations.iter().map(|exit| u64::from(exit.count)).sum::<u64>());
        let InlineCaches { monomorphic, polymorphic, megamorphic, misses } = self.inline_caches;
        let Collections { minor, full, total_pause_ms, longest_pause_ms, .. } = self.collections;
        let skipped = percentage(code.bytes_never_compiled as f64, code.source_bytes as f64);
        let (baseline, optimized) = (code.baseline_compilations, code.optimized_compilations);
        let (total_pause, longest_pause) = (time(total_pause_ms), time(longest_pause_ms));
        let rows = [
            ("Time", format!("{}, of which {} parsing and compiling", time(self.duration_ms), time(self.compiling_ms))),
            ("Scripts", format!("{}, of which {} from the code cache", code.scripts, code.cached_scripts)),
            (
                "Functions",
                format!(
                    "{} ran, {} never compiled ({skipped} of the source)",
                    code.functions_run, code.functions_never_compiled
                ),
            ),
            (
                "Machine code",
                format!(
                    "{baseline} baseline, {optimized} optimized, {} discarded, {}",
                    code.discarded_compilations,
                    count(exits, "deoptimization")
                ),
            ),
            (
                "Inline caches",
                format!(
                    "{monomorphic} monomorphic, {polymorphic} polymorphic, {megamorphic} megamorphic, {misses} missed look-ups"
                ),
            ),
            (
                "Collections",
                format!("{minor} minor, {full} full, paused for {total_pause} in all and {longest_pause} at most"),
            ),
        ];
        rows.iter().map(|(label, text)| format!("{label:15}{text}")).collect()
    }

    fn function_table(&self, most: usize) -> Vec<String> {
        let row = |[own, share, total, tier, since, name]: [&str; 6]| {
            format!("{own:>10} {share:>5} {total:>10}  {tier:12}{since:>9}  {name}")
        };
        let mut lines = vec![String::new(), heading("Hot functions", self.functions.len(), most)];
        lines.extend(
            (!self.functions.is_empty()).then(|| row(["own time", "", "with calls", "tier", "since", "function"])),
        );
        lines.extend(self.functions.iter().take(most).map(|it| {
            let (share, name) = (percentage(it.own_ms, self.duration_ms), format!("{}  {}", it.name, it.place));
            row([&time(it.own_ms), &share, &time(it.total_ms), it.tier, &time(it.tier_since_ms), &name])
        }));
        lines
    }
}

fn heading(title: &str, all: usize, most: usize) -> String {
    match all {
        0 => format!("{title}: none"),
        _ if all <= most => format!("{title}:"),
        _ => format!("{title}, the first {most} of {all}:"),
    }
}

fn details(finding: &Finding) -> Vec<String> {
    let (place, number) = (&finding.place, finding.place.line.to_string());
    let mut lines = vec![
        format!("{place} in {}, which took {}", finding.function, time(finding.function_ms)),
        format!("{number} | {}", place.source),
        format!("{:1$} | {0:2$}^", "", number.len(), place.caret),
    ];
    lines.extend(finding.shapes.iter().map(|shape| {
        let origins = Vec::from_iter(shape.made_at.iter().map(|origin| origin.seen_from(place)));
        let origins = if origins.is_empty() { String::new() } else { format!(" at {}", list(origins, "and")) };
        format!("`{}`{origins}", shape.description)
    }));
    let others = finding.also.iter().map(|other| format!("{}:{}", other.line, other.column));
    lines.extend((!finding.also.is_empty()).then(|| format!("Likewise at {}.", list(others, "and"))));
    lines.push(format!("Advice: {}", finding.advice));
    lines
}
