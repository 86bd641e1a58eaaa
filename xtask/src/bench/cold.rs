//! The cold figures of the builtins. Each case runs once in a process of its own, so that no other can warm it.

use std::fs;
use std::time::Duration;

use anyhow::Result;

use super::engine::Engine;
use super::program::{Program, Sample};
use super::table::median;
use crate::workspace;

/// A single first run is too easily disturbed.
const PROCESSES: usize = 3;

/// Gives each of a family's samples its cold figure, or says why a run was wrong.
pub fn add(
    engine: &Engine,
    family: &Program,
    mut samples: Vec<Sample>,
    timeout: Duration,
) -> Result<Result<Vec<Sample>, String>> {
    let read = |file: &str| fs::read_to_string(workspace::root().join("bench/builtins").join(file));
    let cases = read("prelude.js")? + &read(&format!("families/{}.js", family.name))?;
    let script = family.script.with_extension("cold.js");
    for sample in &mut samples {
        let case = &sample.name[family.name.len() + ": ".len()..];
        fs::write(&script, format!("{cases}\nrunCold({case:?});\n"))?;
        let mut times = Vec::new();
        for _ in 0..PROCESSES {
            match family.measure(&engine.run(&[], family.suite, &script, timeout)?) {
                Ok(results) => times.extend(results.iter().map(|result| result.value)),
                Err(reason) => return Ok(Err(format!("{case}, cold: {reason}"))),
            }
        }
        sample.cold = median(times);
    }
    Ok(Ok(samples))
}
