//! Generators, async generators and async iterators, and the constructors of the functions that suspend.

use smallblock_vm::coroutine::Resumption;
use smallblock_vm::generator::{self, AsyncGenerator, Step};
use smallblock_vm::library::{
    Base, Builtin, Declaration, Definition, Native, link, method, native_method, prototype, to_string_tag,
};
use smallblock_vm::promise::Promise;
use smallblock_vm::{
    Attributes, Call, Completion, Function, Intrinsic, Kind, Object, Value, Vm, error, iterator, names, script, symbols,
};

use crate::promise::promised;
use crate::receiver;

const fn read_only_link(name: &'static str, intrinsic: Intrinsic) -> Declaration {
    link(name, intrinsic).with_attributes(Attributes::CONFIGURABLE)
}

pub static FUNCTION: Definition = Definition {
    base: Base::Function(Native::constructor("GeneratorFunction", 1, |vm, call| {
        script::dynamic_function(vm, call, false, true)
    })),
    prototype: Some(Intrinsic::Function),
    properties: &[&[prototype(Intrinsic::GeneratorFunctionPrototype)]],
};

pub static FUNCTION_PROTOTYPE: Definition = Definition {
    base: Base::Object,
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[&[
        read_only_link("prototype", Intrinsic::GeneratorPrototype),
        read_only_link("constructor", Intrinsic::GeneratorFunction),
        to_string_tag("GeneratorFunction"),
    ]],
};

pub static PROTOTYPE: Definition = Definition {
    base: Base::Object,
    prototype: Some(Intrinsic::IteratorPrototype),
    properties: &[&[
        read_only_link("constructor", Intrinsic::GeneratorFunctionPrototype),
        native_method(Native {
            step: Some(step),
            ..Native::new("next", 1, |vm, call| resume(vm, call, Resumption::Next))
        })
        .known_as(Builtin::GeneratorNext),
        method("return", 1, |vm, call| resume(vm, call, Resumption::Return)),
        method("throw", 1, |vm, call| resume(vm, call, Resumption::Throw)),
        to_string_tag("Generator"),
    ]],
};

pub static ASYNC_FUNCTION: Definition = Definition {
    base: Base::Function(Native::constructor("AsyncFunction", 1, |vm, call| {
        script::dynamic_function(vm, call, true, false)
    })),
    prototype: Some(Intrinsic::Function),
    properties: &[&[prototype(Intrinsic::AsyncFunctionPrototype)]],
};

pub static ASYNC_FUNCTION_PROTOTYPE: Definition = Definition {
    base: Base::Object,
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[&[read_only_link("constructor", Intrinsic::AsyncFunction), to_string_tag("AsyncFunction")]],
};

pub static ASYNC_GENERATOR_FUNCTION: Definition = Definition {
    base: Base::Function(Native::constructor("AsyncGeneratorFunction", 1, |vm, call| {
        script::dynamic_function(vm, call, true, true)
    })),
    prototype: Some(Intrinsic::Function),
    properties: &[&[prototype(Intrinsic::AsyncGeneratorFunctionPrototype)]],
};

pub static ASYNC_GENERATOR_FUNCTION_PROTOTYPE: Definition = Definition {
    base: Base::Object,
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[&[
        read_only_link("prototype", Intrinsic::AsyncGeneratorPrototype),
        read_only_link("constructor", Intrinsic::AsyncGeneratorFunction),
        to_string_tag("AsyncGeneratorFunction"),
    ]],
};

pub static ASYNC_GENERATOR_PROTOTYPE: Definition = Definition {
    base: Base::Object,
    prototype: Some(Intrinsic::AsyncIteratorPrototype),
    properties: &[&[
        read_only_link("constructor", Intrinsic::AsyncGeneratorFunctionPrototype),
        method("next", 1, |vm, call| request(vm, call, Resumption::Next)),
        method("return", 1, |vm, call| request(vm, call, Resumption::Return)),
        method("throw", 1, |vm, call| request(vm, call, Resumption::Throw)),
        to_string_tag("AsyncGenerator"),
    ]],
};

pub static ASYNC_ITERATOR_PROTOTYPE: Definition = Definition {
    base: Base::Object,
    prototype: Some(Intrinsic::ObjectPrototype),
    properties: &[&[
        method("[Symbol.asyncIterator]", 0, |_, call| Ok(call.this())).keyed_by(symbols::async_iterator),
        method("[Symbol.asyncDispose]", 0, dispose_async_iterator).keyed_by(symbols::async_dispose),
    ]],
};

pub static ASYNC_FROM_SYNC_PROTOTYPE: Definition = Definition {
    base: Base::Object,
    prototype: Some(Intrinsic::AsyncIteratorPrototype),
    properties: &[&[
        method("next", 1, |vm, call| forward(vm, call, Resumption::Next)),
        method("return", 1, |vm, call| forward(vm, call, Resumption::Return)),
        method("throw", 1, |vm, call| forward(vm, call, Resumption::Throw)),
    ]],
};

fn method_name(how: Resumption) -> &'static str {
    match how {
        Resumption::Next => "next",
        Resumption::Throw => "throw",
        Resumption::Return => "return",
    }
}

/// <https://tc39.es/ecma262/#sec-generator.prototype.next>
#[inline]
fn resume(vm: &mut Vm, call: Call, how: Resumption) -> Completion {
    let generator = receiver::of_kind(vm, call.this(), Kind::Generator, method_name(how))?;
    Ok(match generator::resume(vm, generator, how, call.arg(0))? {
        Step::Yielded(value) => iterator::result(vm, value, false),
        Step::Delegated(result) => result,
        Step::Returned(value) => iterator::result(vm, value, true),
    })
}

fn step(vm: &mut Vm, this: Value) -> Completion<Option<Value>> {
    let generator = receiver::of_kind(vm, this, Kind::Generator, "next")?;
    generator::step(vm, generator)
}

/// <https://tc39.es/ecma262/#sec-asyncgenerator-prototype-next>
fn request(vm: &mut Vm, call: Call, how: Resumption) -> Completion {
    match call.this().cast::<AsyncGenerator>() {
        Some(generator) => generator.request(vm, how, call.arg(0)).map(Value::from),
        None => promised(vm, |vm, _| Err(receiver::incompatible(vm, method_name(how), call.this()))),
    }
}

/// <https://tc39.es/proposal-explicit-resource-management/#sec-%25asynciteratorprototype%25-%40%40asyncdispose>
fn dispose_async_iterator(vm: &mut Vm, call: Call) -> Completion {
    static DISCARD: Native = Native::new("", 1, |_, _| Ok(Value::UNDEFINED));
    promised(vm, |vm, promise| {
        let Some(method) = call.this().get_method(vm, names::return_())? else {
            return promise.resolve(vm, Value::UNDEFINED);
        };
        let result = method.call(vm, call.this(), &[])?;
        let discard = Function::native(vm, &DISCARD, &[]);
        Promise::of(vm, result)?.then(vm, [discard.into(), Value::UNDEFINED], Some(promise.into()));
        Ok(())
    })
}

/// <https://tc39.es/ecma262/#sec-%asyncfromsynciteratorprototype%-object>
fn forward(vm: &mut Vm, call: Call, how: Resumption) -> Completion {
    promised(vm, |vm, promise| {
        let wrapper = receiver::of_kind(vm, call.this(), Kind::AsyncFromSyncIterator, method_name(how))?;
        let inner = wrapper.field(0);
        let method = match how {
            Resumption::Next => Some(wrapper.field(1)),
            Resumption::Throw => inner.get_method(vm, names::throw())?,
            Resumption::Return => inner.get_method(vm, names::return_())?,
        };
        let Some(method) = method else {
            if how == Resumption::Throw {
                iterator::close(vm, inner)?;
                return Err(error::type_error(vm, "The iterator does not provide a 'throw' method"));
            }
            let result = iterator::result(vm, call.arg(0), true);
            return promise.resolve(vm, result);
        };
        let result = method.call(vm, inner, call.args().get(..1).unwrap_or_default())?;
        let result = iterator::expect_result(vm, result)?;
        unwrap_result(vm, result, promise, (how != Resumption::Return).then_some(inner))
    })
}

/// <https://tc39.es/ecma262/#sec-asyncfromsynciteratorcontinuation>. A rejected value closes `closable`, if unfinished.
fn unwrap_result(vm: &mut Vm, result: Object, promise: Promise, closable: Option<Value>) -> Completion<()> {
    static REWRAP: Native =
        Native::new("", 1, |vm, call| Ok(iterator::result(vm, call.arg(0), call.capture(0).to_boolean())));
    static CLOSE: Native = Native::new("", 1, |vm, call| close_and_throw(vm, call.capture(0), call.arg(0)));
    let is_done = result.get(vm, names::done())?.to_boolean();
    let (value, closable) = (result.get(vm, names::value())?, closable.filter(|_| !is_done));
    let awaited = match (Promise::of(vm, value), closable) {
        (Err(thrown), Some(inner)) => return vm.catch(thrown).and_then(|reason| close_and_throw(vm, inner, reason)),
        (awaited, _) => awaited?,
    };
    let on_fulfilled = Function::native(vm, &REWRAP, &[is_done.into()]).into();
    let on_rejected = closable.map_or(Value::UNDEFINED, |inner| Function::native(vm, &CLOSE, &[inner]).into());
    awaited.then(vm, [on_fulfilled, on_rejected], Some(promise.into()));
    Ok(())
}

fn close_and_throw<T>(vm: &mut Vm, inner: Value, reason: Value) -> Completion<T> {
    let _superseded = iterator::close(vm, inner);
    Err(vm.throw(reason))
}
