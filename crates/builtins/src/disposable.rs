//! `DisposableStack` and `AsyncDisposableStack`. <https://tc39.es/proposal-explicit-resource-management/>

use smallblock_vm::library::{Base, Definition, Native, getter, link, method, prototype, to_string_tag};
use smallblock_vm::promise::{self, Promise};
use smallblock_vm::{
    Call, Completion, Intrinsic, Kind, Object, Record, Value, Vm, error, function, generator, symbols,
};

use crate::promise::promised;
use crate::receiver;

/// One of the two classes.
#[derive(Clone, Copy)]
struct Flavor {
    name: &'static str,
    kind: Kind,
    prototype: Intrinsic,
}

const SYNC: Flavor =
    Flavor { name: "DisposableStack", kind: Kind::DisposableStack, prototype: Intrinsic::DisposableStackPrototype };
const ASYNC: Flavor = Flavor {
    name: "AsyncDisposableStack",
    kind: Kind::AsyncDisposableStack,
    prototype: Intrinsic::AsyncDisposableStackPrototype,
};

pub struct Class {
    pub constructor: Definition,
    pub prototype: Definition,
    pub dispose: Definition,
}

macro_rules! class {
    ($flavor:ident, $constructor:ident, $name:literal, $dispose:ident, $intrinsic:ident, $symbol:ident) => {
        Class {
            constructor: Definition {
                base: Base::Function(Native::constructor($flavor.name, 0, |vm, call| construct(vm, call, $flavor))),
                prototype: Some(Intrinsic::FunctionPrototype),
                properties: &[&[prototype($flavor.prototype)]],
            },
            prototype: Definition {
                base: Base::Object,
                prototype: Some(Intrinsic::ObjectPrototype),
                properties: &[&[
                    link("constructor", Intrinsic::$constructor),
                    method("use", 1, |vm, call| use_resource(vm, call, $flavor)),
                    link($name, Intrinsic::$intrinsic),
                    method("adopt", 2, |vm, call| adopt(vm, call, $flavor)),
                    method("defer", 1, |vm, call| defer(vm, call, $flavor)),
                    method("move", 0, |vm, call| move_resources(vm, call, $flavor)),
                    getter("disposed", |vm, call| Ok(this(vm, call, $flavor)?.field(IS_DISPOSED).to_boolean().into())),
                    link("", Intrinsic::$intrinsic).keyed_by(symbols::$symbol),
                    to_string_tag($flavor.name),
                ]],
            },
            dispose: Definition {
                base: Base::Function(Native::new($name, 0, $dispose)),
                prototype: Some(Intrinsic::FunctionPrototype),
                properties: &[],
            },
        }
    };
}

pub static STACK: Class = class!(SYNC, DisposableStack, "dispose", dispose, DisposableStackDispose, dispose);
pub static ASYNC_STACK: Class =
    class!(ASYNC, AsyncDisposableStack, "disposeAsync", dispose_async, AsyncDisposableStackDispose, async_dispose);

/// The newest resource, if there is one.
const TOP: usize = 0;
const IS_DISPOSED: usize = 1;

// A resource is a record of these.
const OLDER: usize = 0;
/// `undefined` for a nullish resource, which only makes disposal await.
const DISPOSER: usize = 1;
const THIS: usize = 2;
/// The hole for none.
const ARGUMENT: usize = 3;

fn construct(vm: &mut Vm, call: Call, flavor: Flavor) -> Completion {
    let new_target = receiver::new_target(vm, call, flavor.name)?;
    let shape = function::instance_shape_for(vm, Some(new_target), flavor.kind, flavor.prototype)?;
    Ok(Object::with_shape(vm, shape, &[]).into())
}

fn this(vm: &mut Vm, call: Call, flavor: Flavor) -> Completion<Object> {
    let stack = call.this().as_object().filter(|object| object.kind() == flavor.kind);
    stack.ok_or_else(|| receiver::incompatible_with(vm, call, flavor.name, call.this()))
}

fn this_pending(vm: &mut Vm, call: Call, flavor: Flavor) -> Completion<Object> {
    let stack = this(vm, call, flavor)?;
    if stack.field(IS_DISPOSED).to_boolean() {
        let method = receiver::qualified_name(flavor.name, call);
        let message = format!("Cannot call {method} on an already-disposed {}", flavor.name);
        return Err(error::reference_error(vm, &message));
    }
    Ok(stack)
}

fn push(vm: &mut Vm, stack: Object, disposer: Value, this: Value, argument: Value) {
    let resource = Record::new(vm, &[stack.field(TOP), disposer, this, argument]);
    stack.set_field(vm, TOP, resource.into());
}

/// Marks the stack disposed, and returns its newest resource.
fn take(vm: &mut Vm, stack: Object) -> Value {
    let top = if stack.field(IS_DISPOSED).to_boolean() { Value::UNDEFINED } else { stack.field(TOP) };
    stack.set_field(vm, TOP, Value::UNDEFINED);
    stack.set_field(vm, IS_DISPOSED, Value::TRUE);
    top
}

fn use_resource(vm: &mut Vm, call: Call, flavor: Flavor) -> Completion {
    let stack = this_pending(vm, call, flavor)?;
    let disposer = generator::get_disposer(vm, call.arg(0), flavor.kind == ASYNC.kind)?;
    push(vm, stack, disposer, call.arg(0), Value::HOLE);
    Ok(call.arg(0))
}

fn adopt(vm: &mut Vm, call: Call, flavor: Flavor) -> Completion {
    let (stack, disposer) = (this_pending(vm, call, flavor)?, receiver::callable(vm, call.arg(1))?);
    push(vm, stack, disposer, Value::UNDEFINED, call.arg(0));
    Ok(call.arg(0))
}

fn defer(vm: &mut Vm, call: Call, flavor: Flavor) -> Completion {
    let (stack, disposer) = (this_pending(vm, call, flavor)?, receiver::callable(vm, call.arg(0))?);
    push(vm, stack, disposer, Value::UNDEFINED, Value::HOLE);
    Ok(Value::UNDEFINED)
}

fn move_resources(vm: &mut Vm, call: Call, flavor: Flavor) -> Completion {
    let (stack, heir) = (this_pending(vm, call, flavor)?, Object::instance(vm, flavor.kind, flavor.prototype));
    let top = take(vm, stack);
    heir.set_field(vm, TOP, top);
    Ok(heir.into())
}

/// `None` for a nullish resource.
fn release(vm: &mut Vm, resource: Record) -> Option<Completion> {
    Some(resource.get(DISPOSER).defined()?.call(vm, resource.get(THIS), resource.get(ARGUMENT).present().as_slice()))
}

/// The error to end with after one more. `earlier` is the hole if there was none.
fn combine_errors(vm: &mut Vm, error: Value, earlier: Value) -> Value {
    earlier.present().map_or(error, |earlier| error::suppressed(vm, error, earlier).into())
}

fn dispose(vm: &mut Vm, call: Call) -> Completion {
    let stack = this(vm, call, SYNC)?;
    let (mut next, mut failure) = (take(vm, stack), Value::HOLE);
    while let Some(resource) = next.cast::<Record>() {
        next = resource.get(OLDER);
        if let Some(Err(thrown)) = release(vm, resource) {
            let error = vm.catch(thrown)?;
            failure = combine_errors(vm, error, failure);
        }
    }
    failure.present().map_or(Ok(Value::UNDEFINED), |error| Err(vm.throw(error)))
}

fn dispose_async(vm: &mut Vm, call: Call) -> Completion {
    promised(vm, |vm, promise| {
        let stack = this(vm, call, ASYNC)?;
        let top = take(vm, stack);
        continue_disposal(vm, promise.into(), top, Value::HOLE, false).map(drop)
    })
}

/// Each captures the promise, the next resource and the failure so far.
static AFTER_RESOURCE: [Native; 2] = [
    Native::new("", 1, |vm, call| continue_disposal(vm, call.capture(0), call.capture(1), call.capture(2), true)),
    Native::new("", 1, |vm, call| {
        let failure = combine_errors(vm, call.arg(0), call.capture(2));
        continue_disposal(vm, call.capture(0), call.capture(1), failure, true)
    }),
];

/// <https://tc39.es/proposal-explicit-resource-management/#sec-disposeresources>
fn continue_disposal(
    vm: &mut Vm,
    promise: Value,
    mut next: Value,
    mut failure: Value,
    has_awaited: bool,
) -> Completion {
    let (mut awaited, mut must_await) = (None, false);
    while let Some(resource) = next.cast::<Record>().filter(|_| awaited.is_none()) {
        next = resource.get(OLDER);
        let Some(result) = release(vm, resource) else {
            must_await = !has_awaited;
            continue;
        };
        let result = result.and_then(|value| Promise::of(vm, value)).map(Value::from);
        match promise::caught(vm, result)? {
            Ok(result) => awaited = result.cast::<Promise>(),
            Err(error) => failure = combine_errors(vm, error, failure),
        }
    }
    if awaited.is_none() && must_await {
        awaited = Some(Promise::of(vm, Value::UNDEFINED)?);
    }
    match (awaited, promise.cast::<Promise>()) {
        (Some(awaited), _) => awaited.then_native(vm, &AFTER_RESOURCE, &[promise, next, failure]),
        (None, Some(promise)) => promise.settle(vm, failure.present().map_or(Ok(Value::UNDEFINED), Err)),
        (None, None) => {}
    }
    Ok(Value::UNDEFINED)
}
