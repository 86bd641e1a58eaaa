//! Each function's listings, as far as the page has room for them.

use serde_json::{Value, json};
use smallblock::Tier;
use smallblock::debug::journal::{Compilation, FunctionIndex, Site};

use crate::listing::{Row, circumstances, machine_rows, rows};
use crate::report::compilations_by_function;
use crate::{Report, Sources};

/// In bytes of text. The functions with the most time come first.
const ROOM_FOR_BYTECODE: usize = 4 << 20;
const ROOM_FOR_COMPILATIONS: usize = 6 << 20;

/// The script's index, and the line's number.
pub fn line_of(sources: &Sources, site: Site) -> [usize; 2] {
    let script = sources.script_of(site);
    [script.0, sources.lines(script).line(site.position).0]
}

fn view(sources: &Sources, room: &mut usize, (title, note): (String, &str), rows: Vec<Row>) -> Value {
    *room = room.saturating_sub(rows.iter().map(|row| row.text.len()).sum());
    let row = |Row { style, text, site }| {
        let [script, line] = site.map_or([0, 0], |site| line_of(sources, site));
        json!([style, text, script, line])
    };
    json!({ "title": title, "note": note, "rows": Vec::from_iter(rows.into_iter().map(row)) })
}

fn compiled_views(
    sources: &Sources,
    room: &mut usize,
    function: FunctionIndex,
    compilations: &[&Compilation],
) -> Vec<Value> {
    let (mut views, mut optimized) = (Vec::new(), 0);
    for compilation in compilations.iter().filter(|it| it.function == function) {
        let note = circumstances(sources, compilation);
        let mut title = "Baseline".to_owned();
        if compilation.tier == Tier::Optimizer {
            optimized += 1;
            let number = if optimized > 1 { format!(" {optimized}") } else { String::new() };
            let graph = rows(sources, compilation.function, &compilation.listing.graph);
            views.push(view(sources, room, (format!("Graph{number}"), &note), graph));
            title = format!("Optimized{number}");
        }
        views.push(view(sources, room, (title, &note), machine_rows(sources, compilation)));
    }
    views
}

pub fn functions(sources: &Sources, report: &Report) -> Vec<Value> {
    let (journal, compilations) = (sources.journal, compilations_by_function(sources.journal));
    let mut ranks = vec![usize::MAX; journal.functions.len()];
    report.functions.iter().enumerate().for_each(|(rank, function)| ranks[function.index] = rank);
    let mut order = Vec::from_iter(0..ranks.len());
    order.sort_by_key(|&index| ranks[index]);
    let (mut room_for_bytecode, mut room_for_compilations) = (ROOM_FOR_BYTECODE, ROOM_FOR_COMPILATIONS);
    let mut functions = vec![Value::Null; order.len()];
    for index in order {
        let (id, function, mut views) = (FunctionIndex(index), &journal.functions[index], Vec::new());
        let is_complete = room_for_bytecode > 0 && (room_for_compilations > 0 || compilations[index].is_empty());
        if room_for_bytecode > 0 {
            let bytecode = rows(sources, id, &function.bytecode);
            views.push(view(sources, &mut room_for_bytecode, ("Bytecode".into(), ""), bytecode));
        }
        if room_for_compilations > 0 {
            views.extend(compiled_views(sources, &mut room_for_compilations, id, &compilations[index]));
        }
        let point = |position| sources.lines(function.script).line_and_column(position);
        functions[index] = json!({
            "name": sources.function_name(id),
            "script": function.script.0,
            "start": point(function.span.start),
            "end": point(function.span.end),
            "views": views,
            "isComplete": is_complete,
        });
    }
    functions
}
