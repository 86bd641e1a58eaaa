//! Rust types as classes. An instance is an ordinary object with an internal field that owns the Rust data.

pub mod generated;
mod traced;

use std::cell::{Ref, RefCell};
use std::marker::PhantomData;

use smallblock_vm::gc;
use smallblock_vm::record::{Owned, Payload};
use smallblock_vm::{self as vm, supplied};
pub use traced::{Traced, Tracer};

use crate::function::{Held, contain};
use crate::isolate::IsolateId;
use crate::local::sealed;
use crate::{Context, Error, Function, GlobalTemplate, HandleScope, Local, Object, Result, ValueType};

/// A type that [`class`](macro@crate::class) has been applied to.
///
/// ```
/// use smallblock::{Class, Context};
///
/// struct Clock;
///
/// #[smallblock::class]
/// impl Clock {
///     fn now() -> u32 { 12 }
/// }
/// Context::new().scope(|scope| {
///     let now = Clock::constructor(scope)?.get(scope, "now")?;
///     assert!(now.is::<smallblock::Function>());
///     Ok::<(), smallblock::Error>(())
/// })?;
/// # Ok::<(), smallblock::Error>(())
/// ```
pub trait Class: Send + Sized + 'static {
    const NAME: &'static str;

    #[doc(hidden)]
    const MEMBERS: &'static [generated::Member];

    /// With its number of parameters.
    #[doc(hidden)]
    const CONSTRUCTOR: Option<(u8, generated::Constructor<Self>)> = None;

    #[doc(hidden)]
    fn trace(&self, _tracer: &mut Tracer) {}

    /// The class in the current context, which has one of its own.
    fn constructor<'s>(scope: &mut HandleScope<'s>) -> Result<Local<'s, Function>> {
        generated::objects::<Self>(scope).map(|(constructor, _)| scope.hold(constructor))
    }
}

fn install<T: Class>(scope: &mut HandleScope) -> Result<()> {
    let constructor = T::constructor(scope)?;
    scope.global().set(scope, T::NAME, constructor)
}

impl Context {
    /// Makes a [`class`](macro@crate::class) a global under its name.
    pub fn set_class<T: Class>(&self) -> Result<()> {
        self.scope(install::<T>)
    }
}

impl GlobalTemplate {
    /// See [`Context::set_class`].
    pub fn class<T: Class>(self) -> Self {
        self.with(install::<T>)
    }
}

struct Data<T: Class> {
    isolate: IsolateId,
    held: RefCell<Held<T>>,
}

impl<T: Class> Payload for Data<T> {
    fn trace(&self, tracer: &mut gc::Tracer) {
        // What a `Traced` refers to is never young, and needs no tracing while any data is mutably borrowed.
        if let (true, Ok(held)) = (tracer.marks_old(), self.held.try_borrow()) {
            contain(|| held.0.iter().for_each(|data| Class::trace(data, &mut Tracer::new(tracer, self.isolate))));
        }
    }
}

/// An object of the class `T`, or of a script's subclass of it.
///
/// ```
/// use smallblock::{Context, Instance};
///
/// struct Tally(u32);
///
/// #[smallblock::class]
/// impl Tally {
///     fn bump(&mut self) { self.0 += 1 }
/// }
/// Context::new().scope(|scope| {
///     let tally = Instance::new(scope, Tally(1))?;
///     scope.global().set(scope, "tally", tally)?;
///     scope.eval("tally.bump()")?;
///     assert_eq!(tally.with(scope, |tally, _| tally.0)?, 2);
///     Ok::<(), smallblock::Error>(())
/// })?;
/// # Ok::<(), smallblock::Error>(())
/// ```
pub struct Instance<T>(PhantomData<fn() -> T>);

impl<T: Class> sealed::Test for Instance<T> {
    #[inline]
    fn accepts(value: vm::Value) -> bool {
        supplied::owner(value).is_some_and(|owner| owner.get::<Data<T>>().is_some())
    }
}

impl<T: Class> ValueType for Instance<T> {
    const DESCRIPTION: &'static str = T::NAME;
}

impl<'s, T> std::ops::Deref for Local<'s, Instance<T>> {
    type Target = Local<'s, Object>;

    fn deref(&self) -> &Self::Target {
        self.retype_ref()
    }
}

impl<T: Class> Instance<T> {
    /// Gives the data to a new object, without calling the class's constructor. It is dropped when the object is collected.
    pub fn new<'s>(scope: &mut HandleScope<'s>, data: T) -> Result<Local<'s, Self>> {
        generated::objects::<T>(scope).map(|(_, prototype)| Self::inheriting(scope, prototype, data))
    }

    fn inheriting<'s>(scope: &mut HandleScope<'s>, prototype: vm::Object, data: T) -> Local<'s, Self> {
        let data = Data { isolate: scope.isolate, held: RefCell::new(Held(Some(data))) };
        let object = supplied::instance(scope.vm, prototype, data);
        scope.hold(object)
    }
}

/// The handle that the owner came from keeps the data alive.
#[inline]
fn cell<T: Class>(owner: &Option<Owned>) -> &RefCell<Held<T>> {
    &owner.as_ref().and_then(Owned::get::<Data<T>>).expect("a handle's type is checked when it is made").held
}

#[cold]
fn in_use<T: Class>() -> Error {
    Error::type_error(format_args!("This {} is in use by a method that has not returned", T::NAME))
}

impl<T: Class> Local<'_, Instance<T>> {
    /// Lends the data. It is a `TypeError` if the data is lent mutably already.
    #[inline]
    pub fn with<'s, R>(
        self,
        scope: &mut HandleScope<'s>,
        work: impl FnOnce(&T, &mut HandleScope<'s>) -> R,
    ) -> Result<R> {
        let owner = supplied::owner(self.raw(scope));
        let data =
            cell::<T>(&owner).try_borrow().ok().and_then(|held| Ref::filter_map(held, |held| held.0.as_ref()).ok());
        data.map(|data| work(&data, scope)).ok_or_else(in_use::<T>)
    }

    /// Lends the data mutably. It is a `TypeError` if the data is lent already.
    #[inline]
    pub fn with_mut<'s, R>(
        self,
        scope: &mut HandleScope<'s>,
        work: impl FnOnce(&mut T, &mut HandleScope<'s>) -> R,
    ) -> Result<R> {
        let owner = supplied::owner(self.raw(scope));
        let mut held = cell::<T>(&owner).try_borrow_mut().ok();
        let data = held.as_mut().and_then(|held| held.0.as_mut()).ok_or_else(in_use::<T>)?;
        Ok(traced::with_all_kept(scope, |scope| work(data, scope)))
    }
}
