//! `replMode`: a console's entry may `await` at its top level, and declare again what an earlier `let` did.
//!
//! Such an entry is rewritten. Its declarations go first, and the rest assigns to them.

use smallblock::HandleScope;
use smallblock::debug::script_variables;

use super::syntax::{items, kind, statements};
use crate::protocol::Json;

pub struct Rewritten {
    pub script: String,
    /// Whether the script gives a promise, of an array that holds the entry's value.
    pub awaits: bool,
}

/// `None` if the entry is to run as it is.
pub fn rewrite(scope: &mut HandleScope, entry: &str) -> Option<Rewritten> {
    let mut parse = |is_module| statements(scope, entry, is_module).ok().flatten();
    let awaiting = entry.contains("await").then(|| parse(true)).flatten().filter(|all| all.iter().any(has_await));
    let awaits = awaiting.is_some();
    let statements = awaiting.or_else(|| parse(false))?;
    let existing = Vec::from_iter(script_variables(scope).into_iter().map(|variable| variable.name));
    let units = Vec::from_iter(entry.encode_utf16());
    let text = |node: &Json| {
        let [start, end] = ["start", "end"].map(|bound| node[bound].as_u64().unwrap_or(0) as usize);
        String::from_utf16_lossy(units.get(start..end).unwrap_or_default())
    };
    let (mut head, mut body, mut redeclares) = (String::new(), String::new(), false);
    for (index, statement) in statements.iter().enumerate() {
        let mut declare = |keyword: &str, pattern: &Json| {
            for name in bound_names(pattern) {
                if keyword == "let" && existing.iter().any(|other| other == name) {
                    redeclares = true;
                } else {
                    head += &format!("{keyword} {name};");
                }
            }
        };
        match (kind(statement), statement["kind"].as_str()) {
            ("VariableDeclaration", Some(keyword @ ("var" | "let" | "const"))) => {
                for declarator in items(&statement["declarations"]) {
                    declare(if keyword == "var" { "var" } else { "let" }, &declarator["id"]);
                    let reset = if declarator["init"].is_null() && keyword != "var" { " = void 0" } else { "" };
                    body += &format!("void ({}{reset});\n", text(declarator));
                }
            }
            ("ClassDeclaration", _) => {
                declare("let", &statement["id"]);
                body += &format!("void ({} = {});\n", text(&statement["id"]), text(statement));
            }
            ("FunctionDeclaration", _) => head += &text(statement),
            ("ExpressionStatement", _) if awaits && index + 1 == statements.len() => {
                body += &format!("return [({})];\n", text(&statement["expression"]));
            }
            _ => body += &format!("{};\n", text(statement)),
        }
    }
    let script = if awaits { format!("{head}(async () => {{ {body}return []; }})()") } else { head + &body };
    (awaits || redeclares).then_some(Rewritten { script, awaits })
}

/// Outside any function.
fn has_await(node: &Json) -> bool {
    match node {
        Json::Array(nodes) => nodes.iter().any(has_await),
        Json::Object(members) if !kind(node).contains("Function") => {
            kind(node) == "AwaitExpression" || node["await"] == true || members.values().any(has_await)
        }
        _ => false,
    }
}

fn bound_names(pattern: &Json) -> Vec<&str> {
    match kind(pattern) {
        "Identifier" => Vec::from_iter(pattern["name"].as_str()),
        "ArrayPattern" => items(&pattern["elements"]).iter().flat_map(bound_names).collect(),
        "ObjectPattern" => items(&pattern["properties"]).iter().flat_map(bound_names).collect(),
        "Property" => bound_names(&pattern["value"]),
        "AssignmentPattern" => bound_names(&pattern["left"]),
        "RestElement" => bound_names(&pattern["argument"]),
        _ => Vec::new(),
    }
}
