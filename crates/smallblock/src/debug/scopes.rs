//! The tree of scopes, with a line for each variable.

use smallblock_bytecode::syntax::scope::{ScopeKind, Usage, VariableKind};
use smallblock_bytecode::{DeadZone, EnvironmentOutline, Home, ScopeOutline, VariableOutline, register_name};

use super::lines::Lines;

/// A longer name does not push the other lines of its scope to the right.
const WIDEST_COLUMN: usize = 24;

pub fn list(scopes: &[ScopeOutline], lines: &Lines) -> String {
    let (mut text, mut depths) = (String::new(), Vec::new());
    for (index, scope) in scopes.iter().enumerate() {
        depths.push(scope.outer.map_or(0, |outer| depths[outer] + 1));
        let indent = "  ".repeat(depths[index]);
        text += &format!("{indent}#{index} {}\n", heading(scope, lines));
        let rows = Vec::from_iter(scope.variables.iter().map(|variable| row(variable, lines)));
        let width =
            |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(WIDEST_COLUMN);
        let [names, kinds, homes] = [0, 1, 2].map(width);
        for [name, kind, home, notes] in &rows {
            text += format!("{indent}  {name:names$}  {kind:kinds$}  {home:homes$}  {notes}").trim_end();
            text.push('\n');
        }
    }
    text
}

fn heading(scope: &ScopeOutline, lines: &Lines) -> String {
    let named = |what: &str| format!("{what} {}", scope.function).trim_end().to_owned();
    let what = match scope.kind {
        ScopeKind::Function => named("function"),
        ScopeKind::Arrow => named("arrow"),
        ScopeKind::Class if scope.variables.iter().all(|variable| variable.name.starts_with('#')) => {
            "class body".into()
        }
        kind => format!("{kind:?}").to_lowercase(),
    };
    let outer = scope.outer.map(|outer| format!(", in #{outer}")).unwrap_or_default();
    let environment = scope.environment.as_ref().map(|EnvironmentOutline { size, link }| {
        let link = link.map(|link| format!(", linked to #{link}")).unwrap_or_default();
        format!(": environment of {size} slot{}{link}", if *size == 1 { "" } else { "s" })
    });
    format!("{what} at {}{outer}{}", lines.place(scope.position), environment.unwrap_or_default())
}

/// The name, the kind, where it lives, and what else is so of it.
fn row(variable: &VariableOutline, lines: &Lines) -> [String; 4] {
    let (kind, hoisting) = match variable.kind {
        VariableKind::Var | VariableKind::BlockFunctionVar => ("var", Some("hoisted as undefined")),
        VariableKind::Function | VariableKind::LexicalFunction | VariableKind::SloppyBlockFunction => {
            ("function", Some("hoisted with its value"))
        }
        VariableKind::Parameter | VariableKind::CatchParameter => ("parameter", None),
        VariableKind::Let => ("let", None),
        VariableKind::Const => ("const", None),
        VariableKind::Import => ("import", None),
        VariableKind::OwnName => ("own name", None),
        VariableKind::Arguments | VariableKind::Implicit => ("implicit", None),
        VariableKind::PrivateField => ("field", None),
        VariableKind::PrivateMethod { .. } => ("method", None),
        VariableKind::PrivateAccessor { .. } => ("accessor", None),
    };
    let home = |home: &Home| match *home {
        Home::Register(register) => format!("register {}", register_name(register)),
        Home::Slot(slot) => format!("slot {slot}"),
        Home::Cell(slot) => format!("module cell {slot}"),
        Home::Global if variable.kind.is_lexical() => "global scope".into(),
        Home::Global => "global object".into(),
    };
    let dead_zone = match variable.dead_zone {
        DeadZone::None => None,
        DeadZone::Until(end) => Some(format!("dead zone until {}", lines.place(end))),
        DeadZone::Dynamic => Some("dead zone checked at run time".into()),
    };
    let uses = [(Usage::CAPTURED, "captured"), (Usage::ASSIGNED, "reassigned")];
    let uses = uses.into_iter().filter(|&(usage, _)| variable.usage.contains(usage)).map(|(_, word)| word);
    let notes = Vec::from_iter(hoisting.into_iter().chain(dead_zone.as_deref()).chain(uses));
    [variable.name.clone(), kind.into(), Vec::from_iter(variable.homes.iter().map(home)).join(", "), notes.join(", ")]
}
