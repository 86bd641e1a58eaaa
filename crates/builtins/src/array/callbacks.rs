//! Methods that call a function for each element. Their loops are in `loops.js`.

use std::sync::{Arc, OnceLock};

use smallblock_vm::library::{ArrayLoop, Builtin, Declaration, Native, method};
use smallblock_vm::script::{self, CompiledScript};
use smallblock_vm::supplied::{self, Family, Key};
use smallblock_vm::{Array, Call, Completion, Function, JsString, Kind, Value, Vm, error};

use super::like::{self, ArrayLike};
use crate::receiver;

static INVOKE: Native =
    Native::new("", 0, |vm, call| call.arg(0).call_inline(vm, call.arg(1), call.rest(2))).known_as(Builtin::Invoke);
static CREATE: Native = Native::new("", 0, create).known_as(Builtin::CreateElement);
static REFUSE_EMPTY: Native =
    Native::new("", 0, |vm, _| Err(error::type_error(vm, "Reduce of empty array with no initial value")));

fn create(vm: &mut Vm, call: Call) -> Completion {
    let (target, index) = (call.arg(0).to_object(vm)?, call.arg(1).as_number().unwrap_or_default());
    like::create_element(vm, target, index as u64, call.arg(2)).map(|()| Value::UNDEFINED)
}

#[cold]
fn instantiate(vm: &mut Vm, method: ArrayLoop, family: Family) -> Completion {
    static SCRIPT: OnceLock<Arc<CompiledScript>> = OnceLock::new();
    let compiled = match SCRIPT.get() {
        Some(compiled) => compiled,
        None => script::compile_library(vm, include_str!("loops.js")).map(|it| SCRIPT.get_or_init(|| it))?,
    };
    let (kind, variant, is_backward) = match method {
        ArrayLoop::ForEach => ("forEach", false, false),
        ArrayLoop::Every => ("test", false, false),
        ArrayLoop::Some => ("test", true, false),
        ArrayLoop::Find => ("find", false, false),
        ArrayLoop::FindIndex => ("find", true, false),
        ArrayLoop::FindLast => ("find", false, true),
        ArrayLoop::FindLastIndex => ("find", true, true),
        ArrayLoop::Map => ("map", false, false),
        ArrayLoop::Filter => ("filter", false, false),
        ArrayLoop::Reduce => ("reduce", false, false),
        ArrayLoop::ReduceRight => ("reduce", false, true),
    };
    let [invoke, create, refuse] = [&INVOKE, &CREATE, &REFUSE_EMPTY].map(|it| Function::native(vm, it, &[]).into());
    let create = if (family, method) == (Family::TypedArray, ArrayLoop::Map) { Value::NULL } else { create };
    let (kind, skips_holes) = (JsString::new(vm, kind).into(), family != Family::TypedArray);
    let arguments = [kind, variant.into(), is_backward.into(), skips_holes.into(), invoke, create, refuse];
    let function = script::run_compiled(vm, compiled.clone())?.call(vm, Value::UNDEFINED, &arguments)?;
    supplied::keep(vm, Key::ArrayLoop(method, family), function);
    Ok(function)
}

/// Runs a method's loop, whose callback has been checked. `map` and `filter` have a `target`.
pub fn run(vm: &mut Vm, call: Call, this: ArrayLike, method: ArrayLoop, target: Option<Value>) -> Completion {
    let family = match this.object.kind() {
        _ if !this.has_holes => Family::TypedArray,
        Kind::Array => Family::Array,
        _ => Family::Other,
    };
    let function = supplied::find(vm, Key::ArrayLoop(method, family));
    let function = function.map_or_else(|| instantiate(vm, method, family), Ok)?;
    let second = if method.is_reduction() { (call.args().len() > 1).into() } else { call.arg(1) };
    let arguments = [this.object.into(), this.length.into(), call.arg(0), second, target.unwrap_or(call.arg(1))];
    function.call_inline(vm, Value::UNDEFINED, &arguments)
}

/// How many elements the result of `map` or `filter` starts with.
fn target_length(method: ArrayLoop, length: u64) -> Option<u64> {
    method.has_target().then_some(if method == ArrayLoop::Map { length } else { 0 })
}

/// <https://tc39.es/ecma262/#sec-array.prototype.foreach>, and its kin.
fn call_for_each(vm: &mut Vm, call: Call) -> Completion {
    let Builtin::ArrayLoop(method) = Value::from(call.callee()).builtin() else { return Ok(Value::UNDEFINED) };
    let this = ArrayLike::this(vm, call)?;
    receiver::callable(vm, call.arg(0))?;
    let target = target_length(method, this.length).map(|length| like::species_create(vm, this.object, length));
    run(vm, call, this, method, target.transpose()?.map(Value::from))
}

pub const fn declare(name: &'static str, id: ArrayLoop) -> Declaration {
    method(name, 1, call_for_each).known_as(Builtin::ArrayLoop(id))
}

/// `Library::new_derived_array`.
pub extern "C" fn new_derived_array(vm: &mut Vm, original: Value, length: Value, _: Value) -> Option<Value> {
    original.as_object().filter(|&original| like::has_ordinary_species(vm, original))?;
    let array = Array::new(vm);
    like::presize(vm, array, u64::try_from(length.as_int()?).ok()?).ok().map(Value::from)
}
