//! One suite's results as a Markdown table. The first engine is Smallblock, and a ratio above 1 is in its favour.
//!
//! A mean is shown only if every program has a result, so that a failure cannot improve it.

use std::fmt::{self, Display, Formatter};

use super::program::{Sample, Suite};

pub struct Table {
    suite: Suite,
    engines: Vec<&'static str>,
    programs: Vec<Row>,
    extras: Vec<Row>,
}

/// One cell for each engine.
struct Row {
    name: String,
    values: Vec<Option<f64>>,
    mebibytes: Vec<Option<f64>>,
}

impl Table {
    pub fn new(suite: Suite, engines: Vec<&'static str>) -> Self {
        Self { suite, engines, programs: Vec::new(), extras: Vec::new() }
    }

    /// Adds a program, from each engine's runs. `None` is an engine that failed.
    pub fn add(&mut self, program: &str, samples: &[Option<Vec<Sample>>]) {
        let mut names = Vec::new();
        for sample in samples.iter().flatten().flatten() {
            if !names.contains(&sample.name.as_str()) {
                names.push(&sample.name);
            }
        }
        if names.is_empty() {
            names.push(program);
        }
        names.into_iter().for_each(|name| self.add_row(name, samples));
    }

    fn add_row(&mut self, name: &str, samples: &[Option<Vec<Sample>>]) {
        let medians = |field: fn(&Sample) -> Option<f64>| -> Vec<_> {
            let of_row =
                |runs: &Vec<Sample>| median(runs.iter().filter(|it| it.name == name).filter_map(field).collect());
            samples.iter().map(|runs| of_row(runs.as_ref()?)).collect()
        };
        let mebibytes = medians(|sample| Some(sample.peak_bytes as f64 / f64::from(1 << 20)));
        let latencies = medians(|sample| sample.latency);
        if latencies.iter().any(Option::is_some) {
            let name = format!("{name} latency (not in the mean)");
            self.extras.push(Row { name, values: latencies, mebibytes: vec![None; samples.len()] });
        }
        let values = medians(|sample| Some(sample.value));
        // An engine that ran without reporting the row lacks its feature, which must not cost that engine its mean.
        if self.suite == Suite::Builtins && samples.iter().flatten().any(Vec::is_empty) {
            self.extras.push(Row { name: format!("{name} (not in the mean)"), values, mebibytes });
        } else {
            self.programs.push(Row { name: name.into(), values, mebibytes });
        }
    }

    fn mean(&self) -> Row {
        let means = |cells: fn(&Row) -> &[Option<f64>]| {
            let mean = |engine| {
                let sum: Option<f64> = self.programs.iter().map(|row| Option::map(cells(row)[engine], f64::ln)).sum();
                Some((sum? / self.programs.len() as f64).exp())
            };
            (0..self.engines.len()).map(mean).collect()
        };
        Row {
            name: "**Geometric mean**".into(),
            values: means(|row| &row.values),
            mebibytes: means(|row| &row.mebibytes),
        }
    }

    fn cells(&self, row: &Row) -> Vec<String> {
        let number = |value: Option<f64>, digits: usize| value.map_or("-".into(), |value| format!("{value:.digits$}"));
        let speedup = |peer: Option<f64>| match self.suite {
            Suite::Octane => Some(row.values[0]? / peer?),
            Suite::Workloads | Suite::Builtins | Suite::Host => Some(peer? / row.values[0]?),
        };
        let mut cells = vec![row.name.clone()];
        cells.extend(row.values[1..].iter().map(|&peer| number(speedup(peer), 2)));
        let digits = if matches!(self.suite, Suite::Builtins | Suite::Host) { 2 } else { 0 };
        cells.extend(row.values.iter().map(|&value| number(value, digits)));
        cells.extend(row.mebibytes.iter().map(|&value| number(value, 0)));
        cells
    }
}

impl Display for Table {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let mut header = vec![self.suite.name().to_owned()];
        header.extend(self.engines[1..].iter().map(|peer| format!("speed vs {peer}")));
        header.extend(self.engines.iter().map(|engine| format!("{engine} {}", self.suite.unit())));
        header.extend(self.engines.iter().map(|engine| format!("{engine} peak MiB")));
        writeln!(f, "| {} |\n| --- |{}", header.join(" | "), " ---: |".repeat(header.len() - 1))?;
        for row in self.programs.iter().chain([&self.mean()]).chain(&self.extras) {
            writeln!(f, "| {} |", self.cells(row).join(" | "))?;
        }
        Ok(())
    }
}

pub fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    Some(values.get(values.len() / 2)?.midpoint(values[(values.len() - 1) / 2]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn runs(name: &str, values: &[f64]) -> Option<Vec<Sample>> {
        Some(
            values
                .iter()
                .map(|&value| Sample { name: name.into(), value, latency: None, peak_bytes: 3 << 20 })
                .collect(),
        )
    }

    #[test]
    fn less_time_is_more_speed_and_a_failure_voids_the_mean() {
        let mut table = Table::new(Suite::Workloads, vec!["Smallblock", "node", "qjs"]);
        table.add("a", &[runs("a", &[90.0, 10.0, 9.0]), runs("a", &[20.0]), runs("a", &[100.0])]);
        table.add("b", &[runs("b", &[10.0]), runs("b", &[70.0, 90.0]), None]);
        let text = table.to_string();
        assert!(text.contains("| a | 2.00 | 10.00 | 10 | 20 | 100 | 3 | 3 | 3 |"), "{text}");
        assert!(text.contains("| **Geometric mean** | 4.00 | - | 10 | 40 | - | 3 | 3 | - |"), "{text}");
    }
}
