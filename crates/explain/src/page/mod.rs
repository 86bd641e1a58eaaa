//! The report as one page, which needs no other file and no network.
//!
//! All that comes from a script reaches the page as JSON in which `<` is escaped, and the page's code shows it only through
//! text nodes. `data.js` has the types of that JSON.

mod code;
mod timeline;

use std::collections::BTreeMap;

use serde_json::{Value, json};
use smallblock::debug::journal::{ScriptIndex, Storage};

use crate::words::milliseconds;
use crate::{Report, Sources, Times};

const MOST_FINDINGS: usize = 500;

const SCRIPT: &str = concat!(
    include_str!("data.js"),
    include_str!("elements.js"),
    include_str!("code.js"),
    include_str!("shapes.js"),
    include_str!("timeline.js"),
    include_str!("main.js"),
);

/// The source, its listings, a timeline and the tree of shapes, as HTML.
pub fn page(title: &str, sources: &Sources, times: &Times, report: &Report) -> String {
    let findings = report.findings.iter().take(MOST_FINDINGS).cloned().collect();
    let data = json!({
        "title": title,
        "report": Report { findings, ..report.clone() },
        "findingCount": report.findings.len(),
        "scripts": scripts(sources, times),
        "functions": code::functions(sources, report),
        "shapes": shapes(sources),
        "timeline": timeline::timeline(sources.journal, times, report),
    });
    let template =
        include_str!("page.html").replace("{{style}}", include_str!("page.css")).replace("{{script}}", SCRIPT);
    template.replacen("{{data}}", &data.to_string().replace('<', "\\u003c"), 1)
}

fn scripts(sources: &Sources, times: &Times) -> Vec<Value> {
    let journal = sources.journal;
    let mut heat = vec![BTreeMap::<u32, f64>::new(); journal.scripts.len()];
    for (&(function, point), &time) in &times.points {
        *heat[journal[function].script.0].entry(point.line + 1).or_default() += milliseconds(time);
    }
    let script = |(index, heat)| {
        let (index, line) = (ScriptIndex(index), |position| sources.lines(ScriptIndex(index)).line(position).0);
        json!({
            "name": sources.file(index),
            "isOwn": sources.is_own(index),
            "text": String::from_utf8_lossy(&journal[index].text),
            "uncompiled": Vec::from_iter(journal[index].uncompiled.iter().map(|span| [line(span.start), line(span.end)])),
            "heat": heat,
        })
    };
    heat.into_iter().enumerate().map(script).collect()
}

fn shapes(sources: &Sources) -> Vec<Value> {
    let shapes = sources.journal.shapes.iter().map(|shape| {
        let origin = shape.origins.iter().find(|&&site| sources.is_own(sources.script_of(site)));
        let label = match shape.storage {
            _ if shape.parent.is_some() => shape.key.clone(),
            Storage::Dictionary => format!("{} (dictionary)", shape.class),
            Storage::Watched => format!("{} (watched)", shape.class),
            _ => shape.class.clone(),
        };
        let origin = origin.map(|&site| code::line_of(sources, site));
        json!({ "parent": shape.parent.map(|it| it.0), "label": label, "origin": origin })
    });
    shapes.collect()
}
