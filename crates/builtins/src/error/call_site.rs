//! The frames that `Error.prepareStackTrace` is given. <https://v8.dev/docs/stack-trace-api>

use smallblock_vm::error::source::Position;
use smallblock_vm::error::stack::Site;
use smallblock_vm::library::{Base, Definition, method};
use smallblock_vm::{Call, Completion, Intrinsic, JsString, Value, Vm, error};

pub static PROTOTYPE: Definition = Definition {
    base: Base::Object,
    prototype: Some(Intrinsic::ObjectPrototype),
    properties: &[&[
        method("getColumnNumber", 0, |vm, call| coordinate(vm, call, Site::position, COLUMN)),
        method("getEnclosingColumnNumber", 0, |vm, call| coordinate(vm, call, Site::function_position, COLUMN)),
        method("getEnclosingLineNumber", 0, |vm, call| coordinate(vm, call, Site::function_position, LINE)),
        method("getEvalOrigin", 0, eval_origin),
        method("getFileName", 0, |vm, call| text(vm, call, file_name)),
        method("getFunction", 0, |vm, call| unless_strict(vm, call, |site| site.function().into())),
        method("getFunctionName", 0, |vm, call| text(vm, call, Site::function_name)),
        method("getLineNumber", 0, |vm, call| coordinate(vm, call, Site::position, LINE)),
        method("getMethodName", 0, |vm, call| text(vm, call, Site::method_name)),
        method("getPosition", 0, |vm, call| Ok(site(vm, call)?.position().map_or(0, |it| it.offset).into())),
        method("getPromiseIndex", 0, |vm, call| site(vm, call).map(|_| Value::NULL)),
        method("getScriptNameOrSourceURL", 0, |vm, call| text(vm, call, source_name)),
        method("getThis", 0, |vm, call| unless_strict(vm, call, Site::receiver)),
        method("getTypeName", 0, |vm, call| text(vm, call, Site::type_name)),
        method("isAsync", 0, |vm, call| Ok(site(vm, call)?.is_async().into())),
        method("isConstructor", 0, |vm, call| Ok(site(vm, call)?.is_construct().into())),
        method("isEval", 0, |vm, call| Ok(site(vm, call)?.is_eval().into())),
        method("isNative", 0, never),
        method("isPromiseAll", 0, never),
        method("isToplevel", 0, |vm, call| Ok(site(vm, call)?.is_top_level().into())),
        method("toString", 0, |vm, call| text(vm, call, |site, vm| Some(site.format(vm)))),
    ]],
};

const LINE: usize = 0;
const COLUMN: usize = 1;

fn site(vm: &mut Vm, call: Call) -> Completion<Site> {
    Site::of(call.this()).ok_or_else(|| {
        let name = call.callee().original_name(vm);
        error::type_error(vm, &format!("CallSite method {name} expects CallSite as receiver"))
    })
}

fn never(vm: &mut Vm, call: Call) -> Completion {
    site(vm, call).map(|_| Value::FALSE)
}

fn coordinate(vm: &mut Vm, call: Call, position: fn(Site) -> Option<Position>, which: usize) -> Completion {
    Ok(position(site(vm, call)?).map_or(Value::NULL, |it| <[u32; 2]>::from(it.line_and_column(vm))[which].into()))
}

fn text(vm: &mut Vm, call: Call, text: fn(Site, &mut Vm) -> Option<String>) -> Completion {
    let Some(text) = text(site(vm, call)?, vm) else { return Ok(Value::NULL) };
    JsString::check_length(vm, text.len())?;
    Ok(JsString::new(vm, &text).into())
}

fn eval_origin(vm: &mut Vm, call: Call) -> Completion {
    let origin = text(vm, call, |site, vm| site.position()?.eval_origin(vm))?;
    Ok(if origin.is_null() { Value::UNDEFINED } else { origin })
}

fn source_name(site: Site, _vm: &mut Vm) -> Option<String> {
    site.position()?.source_name().map(String::from)
}

fn file_name(site: Site, _vm: &mut Vm) -> Option<String> {
    site.position().filter(|_| !site.is_eval()).map(|position| position.file().into())
}

/// Strict code keeps its function and receiver to itself, and a script's top level must never be called again.
fn unless_strict(vm: &mut Vm, call: Call, read: fn(Site) -> Value) -> Completion {
    let site = site(vm, call)?;
    Ok(if site.is_sloppy_function() { read(site) } else { Value::UNDEFINED })
}
