//! Calling a script's functions, and making Rust closures into functions.

use std::any::Any;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};

use smallblock_vm::library::Native;
use smallblock_vm::object::own;
use smallblock_vm::record::{Owned, Payload};
use smallblock_vm::{
    self as vm, Attributes, Call, Completion, Intrinsic, JsString, Kind, Property, Termination, Vm, names,
};

use crate::convert::{Immediate, collect_arguments, for_each_arity};
use crate::isolate::{IsolateId, host};
use crate::local::value_type;
use crate::{FromJs, HandleScope, IntoArguments, IntoJs, Local, Object, Result, Value};

value_type! {
    /// Anything that can be called.
    ///
    /// ```
    /// use smallblock::{Context, Function};
    ///
    /// Context::new().scope(|scope| {
    ///     let parse = Function::new(scope, "parse", |text: String| text.parse::<i32>());
    ///     let attempt = scope.eval("(f, text) => { try { return f(text); } catch (error) { return error.message; } }")?;
    ///     let message = attempt.cast::<Function>()?.call(scope, (), (parse, "x"))?;
    ///     assert_eq!(message.to::<String>(scope)?, "invalid digit found in string");
    ///     Ok::<(), smallblock::Error>(())
    /// })?;
    /// # Ok::<(), smallblock::Error>(())
    /// ```
    Function: Object, "a function", |value| value.is_callable()
}

impl Function {
    /// A function from a closure of up to six parameters that are [`FromJs`], whose result is [`IntoJs`].
    ///
    /// If the closure panics, the script is terminated, and the panic continues from the call that started the script.
    pub fn new<'s, Parameters, F: HostFunction<Parameters>>(
        scope: &mut HandleScope<'s>,
        name: &str,
        function: F,
    ) -> Local<'s, Self> {
        make(scope, name, &const { Typed::<F, Parameters>::NATIVE }, function)
    }

    /// A function from a closure that works with handles, and may call back into scripts.
    pub fn with_scope<'s, F>(scope: &mut HandleScope<'s>, name: &str, function: F) -> Local<'s, Self>
    where
        F: for<'c> Fn(&mut HandleScope<'c>, Arguments<'c>) -> Result<Local<'c, Value>> + Send + 'static,
    {
        make(
            scope,
            name,
            &const {
                Native::new("", 0, |vm, call| {
                    serve(vm, call, |function: &F, scope, arguments| function(scope, arguments))
                })
            },
            function,
        )
    }

    /// As [`with_scope`](Self::with_scope), for a function that has a `prototype` and that `new` may call. Then the closure
    /// returns an object, which is usually [`Arguments::new_instance`].
    pub fn constructor<'s, F>(scope: &mut HandleScope<'s>, name: &str, function: F) -> Local<'s, Self>
    where
        F: for<'c> Fn(&mut HandleScope<'c>, Arguments<'c>) -> Result<Local<'c, Value>> + Send + 'static,
    {
        let native = &const {
            Native::constructor("", 0, |vm, call| {
                let result = serve(vm, call, |function: &F, scope, arguments| function(scope, arguments))?;
                if call.new_target().is_some() && !result.is_object() {
                    return Err(vm::error::type_error(vm, "A host's constructor must return an object"));
                }
                Ok(result)
            })
        };
        let local = make(scope, name, native, function);
        let (constructor, prototype) = (local.inner(scope), vm::Object::plain(scope.vm));
        own::put(scope.vm, constructor, names::prototype(), Property::new(prototype, Attributes::WRITABLE));
        own::put(scope.vm, prototype, names::constructor(), Property::new(constructor, Attributes::HIDDEN));
        local
    }
}

impl Local<'_, Function> {
    /// Pass `()` for `undefined` as `this`.
    #[inline]
    pub fn call<'s>(
        self,
        scope: &mut HandleScope<'s>,
        this: impl IntoJs,
        arguments: impl IntoArguments,
    ) -> Result<Local<'s, Value>> {
        let result = scope.nested(|scope| {
            let (function, this, arguments) =
                (self.raw(scope), this.into_js(scope)?.raw(scope), collect_arguments(scope, arguments)?);
            scope.attempt(|vm| function.call(vm, this, &arguments))
        });
        result.map(|value| scope.hold(value))
    }

    /// As `new`.
    pub fn construct<'s>(
        self,
        scope: &mut HandleScope<'s>,
        arguments: impl IntoArguments,
    ) -> Result<Local<'s, Object>> {
        let (function, arguments) = (self.raw(scope), collect_arguments(scope, arguments)?);
        scope.attempt_value(|vm| function.construct(vm, &arguments, None))
    }
}

/// What a host function was called with.
///
/// ```
/// use smallblock::{Context, Function, IntoJs};
///
/// let context = Context::new();
/// context.scope(|scope| {
///     let count = Function::with_scope(scope, "count", |scope, arguments| arguments.len().into_js(scope));
///     scope.global().set(scope, "count", count)
/// })?;
/// assert_eq!(context.eval::<u32>("count(1, 'two', [])")?, 3);
/// # Ok::<(), smallblock::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Arguments<'c> {
    /// The call's frame keeps the values alive.
    pub(crate) call: Call,
    isolate: IsolateId,
    lifetime: PhantomData<&'c ()>,
}

impl<'c> Arguments<'c> {
    #[inline]
    pub fn len(self) -> usize {
        self.call.args().len()
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// `undefined` if there are too few.
    #[inline]
    pub fn get(self, index: usize) -> Local<'c, Value> {
        Local::new(self.call.arg(index), self.isolate)
    }

    pub fn iter(self) -> impl ExactSizeIterator<Item = Local<'c, Value>> {
        (0..self.len()).map(move |index| self.get(index))
    }

    #[inline]
    pub fn this(self) -> Local<'c, Value> {
        Local::new(self.call.this().present().unwrap_or(vm::Value::UNDEFINED), self.isolate)
    }

    /// `None` unless the call is a `new`.
    #[inline]
    pub fn new_target(self) -> Option<Local<'c, Function>> {
        self.call.new_target().map(|target| Local::new(target.into(), self.isolate))
    }

    /// An empty object that inherits from `new.target.prototype`, as a script's constructor gets for `this`.
    pub fn new_instance<'s>(self, scope: &mut HandleScope<'s>) -> Result<Local<'s, Object>> {
        let target = self.new_target().map(|target| target.inner(scope));
        scope.attempt_value(|vm| {
            let shape = vm::function::instance_shape_for(vm, target, Kind::Object, Intrinsic::ObjectPrototype)?;
            Ok(vm::Object::with_shape(vm, shape, &[]))
        })
    }
}

/// The host's data, as a cell owns it.
pub(crate) struct Held<T: Send + 'static>(pub Option<T>);

impl<T: Send + 'static> Payload for Held<T> {}

impl<T: Send + 'static> Drop for Held<T> {
    /// A collection cannot be unwound, so a panic ends here.
    fn drop(&mut self) {
        contain(|| self.0.take().into_iter().for_each(drop));
    }
}

/// Runs the host's code where a panic has nowhere to go.
pub(crate) fn contain(work: impl FnOnce()) {
    // Dropping what a panic carries is the host's code too.
    if let Err(panic) = catch_unwind(AssertUnwindSafe(work)) {
        std::mem::forget(catch_unwind(AssertUnwindSafe(|| drop(panic))));
    }
}

/// Terminates the script, so that the panic can continue from the call that started it.
#[cold]
pub(crate) fn defer_panic(vm: &mut Vm, panic: Box<dyn Any + Send>) {
    match &mut host(vm).panic {
        Some(_) => contain(|| drop(panic)),
        vacant => *vacant = Some(panic),
    }
    vm.terminate(Termination::Requested);
}

/// `native` finds the closure with `closure_of`.
pub(crate) fn make<'s, F: Send + 'static>(
    scope: &mut HandleScope<'s>,
    name: &str,
    native: &'static Native,
    closure: F,
) -> Local<'s, Function> {
    let (owner, name) = (Owned::new(scope.vm, Held(Some(closure))), JsString::new(scope.vm, name));
    let function = vm::Function::native(scope.vm, native, &[owner.into()]);
    function.set_native_name(scope.vm, name);
    scope.hold(function)
}

/// Runs the host's code for a script, which a panic terminates.
#[inline]
fn with_closure<F: Send + 'static, R>(
    vm: &mut Vm,
    callee: vm::Value,
    work: impl FnOnce(&mut Vm, &F) -> R,
) -> Option<R> {
    let owner: Owned = callee.cast::<vm::Function>()?.captures()?.get(0).cast()?;
    let closure = owner.get::<Held<F>>()?.0.as_ref()?;
    let outcome = catch_unwind(AssertUnwindSafe(|| work(vm, closure)));
    vm::cell::keep_alive(callee);
    outcome.map_err(|panic| defer_panic(vm, panic)).ok()
}

#[inline]
pub(crate) fn serve<F: Send + 'static>(
    vm: &mut Vm,
    call: Call,
    work: impl for<'c> FnOnce(&F, &mut HandleScope<'c>, Arguments<'c>) -> Result<Local<'c, Value>>,
) -> Completion {
    vm.poll()?;
    let outcome = with_closure(vm, call.callee().into(), |vm, closure| {
        let scope = &mut HandleScope::open(vm);
        work(closure, scope, Arguments { call, isolate: scope.isolate, lifetime: PhantomData })
            .map(|result| result.raw(scope))
    });
    vm.poll()?;
    outcome.unwrap_or(Ok(vm::Value::UNDEFINED)).map_err(|error| error.throw(vm))
}

/// A closure that [`Function::new`] takes. `Parameters` is the tuple of its parameters' types.
///
/// ```
/// fn with_check<Parameters>(check: impl smallblock::HostFunction<Parameters>) -> smallblock::Result<bool> {
///     let context = smallblock::Context::new();
///     context.set_function("check", check)?;
///     context.eval("check('four', 4)")
/// }
/// assert!(with_check(|text: String, length: usize| text.len() == length)?);
/// # Ok::<(), smallblock::Error>(())
/// ```
pub trait HostFunction<Parameters>: Send + 'static {
    #[doc(hidden)]
    const LENGTH: u8;

    /// Whether it takes at most two values and gives one, all immediate.
    #[doc(hidden)]
    const IS_IMMEDIATE: bool;

    #[doc(hidden)]
    fn call<'c>(&self, scope: &mut HandleScope<'c>, arguments: Arguments<'c>) -> Result<Local<'c, Value>>;

    /// `None`, without calling, if an argument does not convert.
    #[doc(hidden)]
    fn call_immediately(&self, arguments: [Immediate; 2]) -> Option<Immediate>;
}

struct Typed<F, Parameters>(PhantomData<(F, Parameters)>);

impl<F: HostFunction<Parameters>, Parameters> Typed<F, Parameters> {
    const NATIVE: Native = Native {
        quick: if F::IS_IMMEDIATE { Some(Self::quick) } else { None },
        is_quick_given_callee: true,
        ..Native::new("", F::LENGTH, |vm, call| serve(vm, call, F::call))
    };

    extern "C" fn quick(vm: &mut Vm, callee: vm::Value, first: vm::Value, second: vm::Value) -> Option<vm::Value> {
        vm.poll().ok()?;
        let outcome =
            with_closure(vm, callee, |_, closure: &F| closure.call_immediately([first, second].map(Immediate)));
        // After a panic, declining makes the ordinary call, which finds the script terminated.
        outcome.flatten().map(|result| result.0)
    }
}

macro_rules! host_function {
    ($($type:ident $name:ident),*) => {
        impl<Closure, R: IntoJs, $($type: FromJs),*> HostFunction<($($type,)*)> for Closure
        where
            Closure: Fn($($type),*) -> R + Send + 'static,
        {
            const LENGTH: u8 = <[&str]>::len(&[$(stringify!($name)),*]) as u8;
            const IS_IMMEDIATE: bool = Self::LENGTH <= 2 && R::INTO_IMMEDIATE.is_some() $(&& $type::FROM_IMMEDIATE.is_some())*;

            #[inline]
            #[allow(unused_variables, unused_mut)]
            fn call<'c>(&self, scope: &mut HandleScope<'c>, arguments: Arguments<'c>) -> Result<Local<'c, Value>> {
                let mut indices = 0..;
                $(let $name = arguments.get(indices.next().unwrap_or(0)).to(scope)?;)*
                self($($name),*).into_js(scope)
            }

            #[inline]
            #[allow(unused_variables, unused_mut)]
            fn call_immediately(&self, arguments: [Immediate; 2]) -> Option<Immediate> {
                let (mut arguments, finish) = (arguments.into_iter(), R::INTO_IMMEDIATE?);
                $(let $name = $type::FROM_IMMEDIATE?(arguments.next()?)?;)*
                Some(finish(self($($name),*)))
            }
        }
    };
}
for_each_arity!(host_function);
