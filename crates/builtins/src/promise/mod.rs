//! `Promise`.

mod combinators;

use combinators::{Combinator, combine};
use smallblock_vm::library::{Base, Definition, Native, SPECIES, link, method, prototype, to_string_tag};
use smallblock_vm::promise::{self, Capability, Promise};
use smallblock_vm::{Call, Completion, Function, Intrinsic, Kind, Object, Value, Vm, error, function, names};

use crate::receiver;

pub static CONSTRUCTOR: Definition = Definition {
    base: Base::Function(Native::constructor("Promise", 1, construct)),
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[&[
        prototype(Intrinsic::PromisePrototype),
        method("all", 1, |vm, call| combine(vm, call, Combinator::All)),
        method("allSettled", 1, |vm, call| combine(vm, call, Combinator::AllSettled)),
        method("any", 1, |vm, call| combine(vm, call, Combinator::Any)),
        method("race", 1, |vm, call| combine(vm, call, Combinator::Race)),
        method("resolve", 1, resolve),
        method("reject", 1, reject),
        method("withResolvers", 0, with_resolvers),
        method("try", 1, attempt),
        SPECIES,
    ]],
};

pub static PROTOTYPE: Definition = Definition {
    base: Base::Object,
    prototype: Some(Intrinsic::ObjectPrototype),
    properties: &[&[
        link("constructor", Intrinsic::Promise),
        method("then", 2, then),
        method("catch", 1, |vm, call| call.this().invoke(vm, names::then(), &[Value::UNDEFINED, call.arg(0)])),
        method("finally", 1, finally),
        to_string_tag("Promise"),
    ]],
};

/// A promise that `work` settles unless it throws, which rejects the promise.
pub fn promised(vm: &mut Vm, work: impl FnOnce(&mut Vm, Promise) -> Completion<()>) -> Completion {
    let promise = Promise::new(vm);
    if let Err(thrown) = work(vm, promise) {
        let reason = vm.catch(thrown)?;
        promise.settle(vm, Err(reason));
    }
    Ok(promise.into())
}

/// <https://tc39.es/ecma262/#sec-promise-executor>
fn construct(vm: &mut Vm, call: Call) -> Completion {
    if call.new_target().is_none() {
        return Err(error::type_error(vm, "Promise constructor cannot be invoked without 'new'"));
    }
    if !call.arg(0).is_callable() {
        let message = format!("Promise resolver {} is not a function", error::describe_bare(vm, call.arg(0)));
        return Err(error::type_error(vm, &message));
    }
    let shape = function::instance_shape_for(vm, call.new_target(), Kind::Promise, Intrinsic::PromisePrototype)?;
    let promise: Promise = Object::with_shape(vm, shape, &[]).cast().expect("made with a promise's kind");
    promise.run_executor(vm, call.arg(0), Value::UNDEFINED).map(|()| promise.into())
}

fn this_object(vm: &mut Vm, call: Call, method: &str) -> Completion<Object> {
    call.this().as_object().ok_or_else(|| error::type_error(vm, &format!("{method} called on non-object")))
}

/// <https://tc39.es/ecma262/#sec-promise-resolve>
fn promise_resolve(vm: &mut Vm, constructor: Value, value: Value) -> Completion {
    if value.kind() == Some(Kind::Promise) && value.get(vm, names::constructor())? == constructor {
        return Ok(value);
    }
    let capability = Capability::new(vm, constructor)?;
    capability.complete(vm, Ok(value)).map(|()| capability.promise())
}

fn resolve(vm: &mut Vm, call: Call) -> Completion {
    let constructor = this_object(vm, call, "PromiseResolve")?;
    promise_resolve(vm, constructor.into(), call.arg(0))
}

/// <https://tc39.es/ecma262/#sec-promise.reject>
fn reject(vm: &mut Vm, call: Call) -> Completion {
    let capability = Capability::new(vm, call.this())?;
    capability.complete(vm, Err(call.arg(0))).map(|()| capability.promise())
}

/// <https://tc39.es/ecma262/#sec-promise.withResolvers>
fn with_resolvers(vm: &mut Vm, call: Call) -> Completion {
    let capability = Capability::new(vm, call.this())?;
    let ([resolve, reject], result) = (capability.into_functions(vm), Object::plain(vm));
    for (key, value) in
        [(names::promise(), capability.promise()), (names::resolve(), resolve), (names::reject(), reject)]
    {
        result.create(vm, key, value)?;
    }
    Ok(result.into())
}

/// <https://tc39.es/ecma262/#sec-promise.try>
fn attempt(vm: &mut Vm, call: Call) -> Completion {
    let constructor = this_object(vm, call, "Promise.try")?;
    let capability = Capability::new(vm, constructor.into())?;
    let result = call.arg(0).call(vm, Value::UNDEFINED, call.rest(1));
    let outcome = promise::caught(vm, result)?;
    capability.complete(vm, outcome).map(|()| capability.promise())
}

/// <https://tc39.es/ecma262/#sec-promise.prototype.then>
fn then(vm: &mut Vm, call: Call) -> Completion {
    let promise = call.this().cast::<Promise>();
    let promise = promise.ok_or_else(|| receiver::incompatible(vm, "Promise.prototype.then", call.this()))?;
    let derived = if promise.is_untouched(vm) {
        Promise::new(vm).into()
    } else {
        let constructor = receiver::species_constructor(vm, *promise, Intrinsic::Promise)?;
        Capability::new(vm, constructor.into())?
    };
    promise.then(vm, [call.arg(0), call.arg(1)], Some(derived));
    Ok(derived.promise())
}

/// <https://tc39.es/ecma262/#sec-promise.prototype.finally>
fn finally(vm: &mut Vm, call: Call) -> Completion {
    static RETURN: Native = Native::new("", 0, |_, call| Ok(call.capture(0)));
    static THROW: Native = Native::new("", 0, |vm, call| Err(vm.throw(call.capture(0))));
    static HANDLERS: [Native; 2] = [
        Native::new("", 1, |vm, call| run_finalizer(vm, call, &RETURN)),
        Native::new("", 1, |vm, call| run_finalizer(vm, call, &THROW)),
    ];
    let (promise, finalizer) = (this_object(vm, call, "Promise.prototype.finally")?, call.arg(0));
    let constructor = receiver::species_constructor(vm, promise, Intrinsic::Promise)?;
    let handlers = HANDLERS.each_ref().map(|handler| {
        if finalizer.is_callable() {
            Function::native(vm, handler, &[finalizer, constructor.into()]).into()
        } else {
            finalizer
        }
    });
    promise.value().invoke(vm, names::then(), &handlers)
}

/// Waits for the finalizer's result, then gives the original outcome through `restore`.
fn run_finalizer(vm: &mut Vm, call: Call, restore: &'static Native) -> Completion {
    let result = call.capture(0).call(vm, Value::UNDEFINED, &[])?;
    let promise = promise_resolve(vm, call.capture(1), result)?;
    let restore = Function::native(vm, restore, &[call.arg(0)]);
    promise.invoke(vm, names::then(), &[restore.into()])
}
