//! Calls from Rust, and calls to native functions.

#![expect(unsafe_code)]

use smallblock_bytecode::Register;

use super::Function;
use crate::cell::Kind;
use crate::frame::Frame;
use crate::object::{Array, Object};
use crate::realm::{Intrinsic, Realm};
use crate::shape::ShapeId;
use crate::string::names;
use crate::tiers::{ENTER_STUB, Enter, Tier};
use crate::{Completion, Value, Vm, error, interpreter};

/// More than this overflow the stack.
pub const MAX_ARGUMENTS: usize = 125_000;

/// The call that a native function is serving. It must not outlive that call.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Call(Frame);

impl Call {
    #[inline(always)]
    pub fn this(self) -> Value {
        self.0.get(Register::THIS)
    }

    /// `undefined` if there are too few.
    #[inline(always)]
    pub fn arg(self, index: usize) -> Value {
        self.args().get(index).copied().unwrap_or(Value::UNDEFINED)
    }

    #[inline(always)]
    pub fn args(&self) -> &[Value] {
        self.0.values(Frame::PREFIX as isize, self.0.argument_count())
    }

    /// The arguments from `first` on.
    #[inline(always)]
    pub fn rest(&self, first: usize) -> &[Value] {
        self.args().get(first..).unwrap_or_default()
    }

    /// `None` unless this is a `new`.
    #[inline(always)]
    pub fn new_target(self) -> Option<Object> {
        self.0.new_target()
    }

    #[inline(always)]
    pub fn callee(self) -> Function {
        self.0.callee()
    }

    /// One of the values that the function was made with.
    #[inline]
    pub fn capture(self, index: usize) -> Value {
        self.callee().captures().map_or(Value::UNDEFINED, |captures| captures.get(index))
    }

    pub fn set_capture(self, vm: &mut Vm, index: usize, value: Value) {
        self.callee().captures().inspect(|captures| captures.set(vm, index, value));
    }
}

/// Runs a native function's frame, and leaves it current. It polls, since a call can take long and code without loops does not.
#[inline(always)]
pub fn call_native(vm: &mut Vm, frame: Frame) -> Completion {
    vm.top_frame = frame;
    vm.poll()?;
    frame.callee().as_native().map_or(Ok(Value::UNDEFINED), |native| (native.function)(vm, Call(frame)))
}

/// Runs machine code on a frame.
#[inline(always)]
pub(crate) fn run_machine_code(vm: &mut Vm, frame: Frame, code: usize) -> Completion {
    // SAFETY: there is machine code only once the compilers have installed their stubs, and the header is complete.
    let result = unsafe { std::mem::transmute::<usize, Enter>(vm.stubs[ENTER_STUB])(vm, frame, code) };
    result.ok_or_else(|| vm.pending_throw())
}

/// Runs a frame whose header and arguments are in place, in whichever tier its function has reached.
#[inline(always)]
pub fn run(vm: &mut Vm, frame: Frame) -> Completion {
    let (caller, callee) = (vm.top_frame, frame.callee());
    let result = if callee.kind() != Kind::Function {
        call_native(vm, frame)
    } else if callee.data().tier.get() > Tier::Interpreter {
        run_machine_code(vm, frame, callee.data().entry.get())
    } else {
        interpreter::call(vm, frame)
    };
    vm.top_frame = caller;
    result
}

#[inline(always)]
fn push_and_run(vm: &mut Vm, callee: Value, this: Value, arguments: &[Value], new_target: Option<Value>) -> Completion {
    vm.check_native_stack()?;
    if vm.is_past_limit(vm.stack_top().wrapping_add(arguments.len())) {
        return Err(vm.limit_reached());
    }
    let frame = Frame::push(vm, callee, this, arguments, new_target);
    run(vm, frame)
}

impl Value {
    /// Calls this value, or throws if it is not callable.
    pub fn call(self, vm: &mut Vm, this: Value, arguments: &[Value]) -> Completion {
        self.call_inline(vm, this, arguments)
    }

    /// As `call`, for a loop that passes a fixed number of arguments.
    #[inline(always)]
    pub fn call_inline(self, vm: &mut Vm, this: Value, arguments: &[Value]) -> Completion {
        if !self.is_callable() {
            return Err(error::not_callable(vm, self));
        }
        push_and_run(vm, self, this, arguments, None)
    }

    /// Calls this value with the elements of an array.
    #[inline]
    pub fn apply(self, vm: &mut Vm, this: Value, arguments: Array) -> Completion {
        // The elements are in the new frame before anything can allocate or change them.
        if arguments.length() as usize <= MAX_ARGUMENTS && arguments.is_packed(arguments.length().into()) {
            return self.call_inline(vm, this, arguments.stored());
        }
        arguments.to_arguments(vm).and_then(|list| self.call(vm, this, &list))
    }

    #[inline]
    pub fn as_constructor(self) -> Option<Function> {
        self.cast().filter(|function: &Function| function.is_constructor())
    }

    /// `new`, or throws if this is not a constructor. `new_target` is a constructor, and this one by default.
    pub fn construct(self, vm: &mut Vm, arguments: &[Value], new_target: Option<Object>) -> Completion<Object> {
        let Some(constructor) = self.as_constructor() else { return Err(error::not_constructor(vm, self)) };
        let new_target = new_target.unwrap_or(*constructor);
        let this = instance_for(vm, constructor, new_target)?;
        let result = push_and_run(vm, self, this, arguments, Some(new_target.into()))?;
        result.as_object().or(this.as_object()).ok_or_else(|| error::not_constructor(vm, self))
    }
}

/// What a constructor finds in `this`: a new object for a base constructor, and otherwise the hole.
#[inline]
pub fn instance_for(vm: &mut Vm, constructor: Function, new_target: Object) -> Completion {
    if constructor.kind() != Kind::Function || constructor.data().is_derived {
        return Ok(Value::HOLE);
    }
    let target = new_target.cast::<Function>().filter(|target| target.kind() == Kind::Function);
    let settled = target.and_then(Function::settled_instance_shape).map(|(shape, _)| shape);
    let shape = match settled.or_else(|| target?.next_instance_shape(vm)) {
        Some(shape) => shape,
        None => instance_shape_for(vm, Some(new_target), Kind::Object, Intrinsic::ObjectPrototype)?,
    };
    Ok(Object::allocate(vm, shape, Kind::Object, vm.shapes[shape].object_size()).into())
}

pub fn prototype_for(vm: &mut Vm, new_target: Object, fallback: Intrinsic) -> Completion<Object> {
    prototype_or(vm, new_target, |vm| vm.intrinsic(fallback))
}

/// <https://tc39.es/ecma262/#sec-getprototypefromconstructor>. `fallback` runs in the realm of `new_target`.
pub(crate) fn prototype_or(
    vm: &mut Vm,
    new_target: Object,
    fallback: impl FnOnce(&mut Vm) -> Object,
) -> Completion<Object> {
    match new_target.get(vm, names::prototype())?.as_object() {
        Some(prototype) => Ok(prototype),
        None => realm_of(vm, new_target).map(|realm| vm.in_realm(realm, fallback)),
    }
}

/// The shape of the object that a builtin constructor makes for `new_target`, if it has one. Use it at once.
#[inline]
pub fn instance_shape_for(
    vm: &mut Vm,
    new_target: Option<Object>,
    kind: Kind,
    fallback: Intrinsic,
) -> Completion<ShapeId> {
    let prototype = new_target.map(|target| prototype_for(vm, target, fallback)).transpose()?;
    Ok(match prototype.filter(|&prototype| prototype != vm.intrinsic(fallback)) {
        Some(prototype) => Object::root_shape(vm, kind, prototype.into(), Object::usual_capacity(kind)),
        None => vm.realm().instance_shape(vm, kind, fallback),
    })
}

/// <https://tc39.es/ecma262/#sec-getfunctionrealm>. A bound function's or proxy's first capture is its target,
/// which is `null` once a proxy is revoked.
pub fn realm_of(vm: &mut Vm, mut object: Object) -> Completion<Realm> {
    while let Some(function) = object.cast::<Function>() {
        if matches!(function.kind(), Kind::Function | Kind::NativeFunction) {
            return Ok(function.data().realm);
        }
        let target = function.captures().and_then(|captures| captures.get(0).as_object());
        object = target.ok_or_else(|| {
            error::type_error(vm, "Cannot perform 'getFunctionRealm' on a proxy that has been revoked")
        })?;
    }
    Ok(vm.realm())
}
