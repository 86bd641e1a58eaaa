//! The legacy methods that wrap a string in an HTML element.

use smallblock_vm::library::{Declaration, method};
use smallblock_vm::{Call, Completion, StringBuilder, Value, Vm};

use super::this_string;

pub const METHODS: &[Declaration] = &[
    method("anchor", 1, |vm, call| element(vm, call, "a", Some("name"))),
    method("big", 0, |vm, call| element(vm, call, "big", None)),
    method("blink", 0, |vm, call| element(vm, call, "blink", None)),
    method("bold", 0, |vm, call| element(vm, call, "b", None)),
    method("fixed", 0, |vm, call| element(vm, call, "tt", None)),
    method("fontcolor", 1, |vm, call| element(vm, call, "font", Some("color"))),
    method("fontsize", 1, |vm, call| element(vm, call, "font", Some("size"))),
    method("italics", 0, |vm, call| element(vm, call, "i", None)),
    method("link", 1, |vm, call| element(vm, call, "a", Some("href"))),
    method("small", 0, |vm, call| element(vm, call, "small", None)),
    method("strike", 0, |vm, call| element(vm, call, "strike", None)),
    method("sub", 0, |vm, call| element(vm, call, "sub", None)),
    method("sup", 0, |vm, call| element(vm, call, "sup", None)),
];

/// <https://tc39.es/ecma262/#sec-createhtml>
fn element(vm: &mut Vm, call: Call, tag: &str, attribute: Option<&str>) -> Completion {
    let (content, mut out) = (this_string(vm, call)?, StringBuilder::default());
    out.push_str(&format!("<{tag}"));
    if let Some(attribute) = attribute {
        out.push_str(&format!(" {attribute}=\""));
        for unit in call.arg(0).to_js_string(vm)?.flat(vm)?.chars().iter() {
            out.poll(vm)?;
            if unit == b'"'.into() { out.push_str("&quot;") } else { out.push_unit(unit) }
        }
        out.push_str("\"");
    }
    out.push_str(">");
    out.push_string(vm, content);
    out.push_str(&format!("</{tag}>"));
    out.finish(vm).map(Value::from)
}
