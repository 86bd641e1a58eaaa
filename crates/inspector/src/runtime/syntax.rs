//! The syntax tree of an expression that a client sent, as ESTree.

use smallblock::debug::{self, Source, Stage};
use smallblock::{HandleScope, Result};

use crate::protocol::Json;

/// The top-level statements. `None` if they nest too deeply to look at.
pub fn statements(scope: &mut HandleScope, text: &str, is_module: bool) -> Result<Option<Vec<Json>>> {
    let tree = debug::dump(scope, Stage::Ast, Source { name: "", text, is_module })?.to_string();
    Ok(match serde_json::from_str(&tree).map(|mut program: Json| program["body"].take()) {
        Ok(Json::Array(statements)) => Some(statements),
        _ => None,
    })
}

pub fn kind(node: &Json) -> &str {
    node["type"].as_str().unwrap_or_default()
}

pub fn items(list: &Json) -> &[Json] {
    list.as_array().map_or(&[], Vec::as_slice)
}
