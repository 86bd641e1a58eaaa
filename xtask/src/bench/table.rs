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
    cold: Vec<Option<f64>>,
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
            let blank = vec![None; samples.len()];
            self.extras.push(Row { name, values: latencies, cold: blank.clone(), mebibytes: blank });
        }
        let (values, cold) = (medians(|sample| Some(sample.value)), medians(|sample| sample.cold));
        // An engine that ran without reporting the row lacks its feature, which must not cost that engine its mean.
        if self.suite == Suite::Builtins && samples.iter().flatten().any(Vec::is_empty) {
            self.extras.push(Row { name: format!("{name} (not in the mean)"), values, cold, mebibytes });
        } else {
            self.programs.push(Row { name: name.into(), values, cold, mebibytes });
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
            cold: means(|row| &row.cold),
            mebibytes: means(|row| &row.mebibytes),
        }
    }

    /// What starts the titles of each group of columns.
    fn groups(&self) -> &'static [&'static str] {
        let has_cold = self.programs.iter().chain(&self.extras).any(|row| row.cold.iter().any(Option::is_some));
        if has_cold { &["", "cold "] } else { &[""] }
    }

    fn cells(&self, row: &Row) -> Vec<String> {
        let number = |value: Option<f64>, digits: usize| value.map_or("-".into(), |value| format!("{value:.digits$}"));
        let speedup = |ours: Option<f64>, peer: Option<f64>| match self.suite {
            Suite::Octane => Some(ours? / peer?),
            Suite::Workloads | Suite::Builtins | Suite::Host => Some(peer? / ours?),
        };
        let (mut cells, groups) = (vec![row.name.clone()], &[&row.values, &row.cold][..self.groups().len()]);
        for values in groups {
            cells.extend(values[1..].iter().map(|&peer| number(speedup(values[0], peer), 2)));
        }
        let digits = if matches!(self.suite, Suite::Builtins | Suite::Host) { 2 } else { 0 };
        cells.extend(groups.iter().copied().flatten().map(|&value| number(value, digits)));
        cells.extend(row.mebibytes.iter().map(|&value| number(value, 0)));
        cells
    }
}

impl Display for Table {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let mut header = vec![self.suite.name().to_owned()];
        for group in self.groups() {
            header.extend(self.engines[1..].iter().map(|peer| format!("{group}speed vs {peer}")));
        }
        for group in self.groups() {
            header.extend(self.engines.iter().map(|engine| format!("{engine} {group}{}", self.suite.unit())));
        }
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
                .map(|&value| Sample { name: name.into(), value, latency: None, cold: None, peak_bytes: 3 << 20 })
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

    #[test]
    fn cold_figures_get_columns_of_their_own() {
        let case = |value, cold| Some(vec![Sample { name: "a".into(), value, latency: None, cold, peak_bytes: 0 }]);
        let mut table = Table::new(Suite::Builtins, vec!["Smallblock", "node"]);
        table.add("a", &[case(1.0, Some(40.0)), case(2.0, Some(10.0))]);
        let text = table.to_string();
        assert!(text.starts_with("| builtins | speed vs node | cold speed vs node | Smallblock ns |"), "{text}");
        assert!(text.contains("| a | 2.00 | 0.25 | 1.00 | 2.00 | 40.00 | 10.00 | 0 | 0 |"), "{text}");
    }
}
