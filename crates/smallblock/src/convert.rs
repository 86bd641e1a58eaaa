//! Conversions between Rust values and a script's. Nothing is coerced: a value of the wrong type is a `TypeError`.

use std::collections::{BTreeMap, HashMap};

use smallblock_vm as vm;
use smallvec::SmallVec;

use crate::{Array, BigInt, Error, Global, HandleScope, Local, Object, Result, Value, ValueType};

/// The largest integer below which a number holds them all.
const LARGEST_SAFE: i128 = (1 << 53) - 1;

/// What optimized code passes to a host function without making a frame. It keeps nothing alive, so it is not exported: no
/// other crate can write the constants that take one.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Immediate(pub(crate) vm::Value);

/// A Rust type that a script's value can become.
///
/// ```
/// use smallblock::{Context, FromJs, HandleScope, Local, Object, Result, Value};
///
/// struct Width(u32);
///
/// impl FromJs for Width {
///     fn from_js(scope: &mut HandleScope, value: Local<Value>) -> Result<Self> {
///         value.cast::<Object>()?.get(scope, "width")?.to(scope).map(Width)
///     }
/// }
/// assert_eq!(Context::new().eval::<Width>("({ width: 80 })")?.0, 80);
/// # Ok::<(), smallblock::Error>(())
/// ```
pub trait FromJs: Sized {
    fn from_js(scope: &mut HandleScope, value: Local<Value>) -> Result<Self>;

    #[doc(hidden)]
    const FROM_IMMEDIATE: Option<fn(Immediate) -> Option<Self>> = None;
}

/// A Rust type that can become a script's value. An `Err` becomes a throw.
///
/// ```
/// let context = smallblock::Context::new();
/// context.set("sizes", vec![Some(1), None])?;
/// assert_eq!(context.eval::<String>("JSON.stringify(sizes)")?, "[1,null]");
/// # Ok::<(), smallblock::Error>(())
/// ```
pub trait IntoJs: Sized {
    fn into_js<'s>(self, scope: &mut HandleScope<'s>) -> Result<Local<'s, Value>>;

    #[doc(hidden)]
    const INTO_IMMEDIATE: Option<fn(Self) -> Immediate> = None;
}

macro_rules! immediate {
    ($type:ty, $description:expr, |$value:pat_param| $from:expr, |$own:pat_param| $into:expr) => {
        impl FromJs for $type {
            #[inline]
            fn from_js(_: &mut HandleScope, value: Local<Value>) -> Result<Self> {
                Self::FROM_IMMEDIATE
                    .and_then(|convert| convert(Immediate(value.peek())))
                    .ok_or_else(|| value.mismatch($description))
            }

            const FROM_IMMEDIATE: Option<fn(Immediate) -> Option<Self>> = Some(|Immediate($value)| $from);
        }

        impl IntoJs for $type {
            #[inline]
            fn into_js<'s>(self, scope: &mut HandleScope<'s>) -> Result<Local<'s, Value>> {
                let $own = self;
                Ok(scope.hold($into))
            }

            const INTO_IMMEDIATE: Option<fn(Self) -> Immediate> = Some(|$own| Immediate($into));
        }
    };
}

immediate!((), "anything", |_| Some(()), |()| vm::Value::UNDEFINED);
immediate!(bool, "a boolean", |value| value.as_boolean(), |own| vm::Value::from(own));
immediate!(f64, "a number", |value| value.as_number(), |own| vm::Value::from(own));
immediate!(f32, "a number", |value| value.as_number().map(|number| number as f32), |own| vm::Value::from(f64::from(
    own
)));

#[inline]
pub(crate) fn integer<T: TryFrom<i64>>(value: vm::Value) -> Option<T> {
    let exact = || {
        value
            .as_number()
            .filter(|number| number.fract() == 0.0 && number.abs() <= LARGEST_SAFE as f64)
            .map(|number| number as i64)
    };
    value.as_int().map(i64::from).or_else(exact)?.try_into().ok()
}

macro_rules! small_integers {
    ($($type:ty),*) => {$(
        immediate!($type, concat!("an integer that fits ", stringify!($type)), |value| integer(value), |own| vm::Value::from(i64::from(own)));
    )*};
}
small_integers!(i8, u8, i16, u16, i32, u32);

macro_rules! large_integers {
    ($($type:ty),*) => {$(
        /// From a number or a BigInt.
        impl FromJs for $type {
            fn from_js(_: &mut HandleScope, value: Local<Value>) -> Result<Self> {
                let large = || value.cast::<BigInt>().ok()?.to_i128()?.try_into().ok();
                integer(value.peek()).or_else(large).ok_or_else(|| value.mismatch(concat!("an integer that fits ", stringify!($type))))
            }
        }

        /// A number, or a BigInt if a number would lose digits.
        impl IntoJs for $type {
            fn into_js<'s>(self, scope: &mut HandleScope<'s>) -> Result<Local<'s, Value>> {
                let wide = self as i128;
                Ok(if wide.unsigned_abs() <= LARGEST_SAFE as u128 { scope.hold(wide as f64) } else { BigInt::new(scope, wide).as_value() })
            }
        }
    )*};
}
large_integers!(i64, u64, isize, usize, i128);

impl FromJs for String {
    fn from_js(_: &mut HandleScope, value: Local<Value>) -> Result<Self> {
        value.cast::<crate::String>().map(|text| text.to_rust())
    }
}

impl IntoJs for &str {
    fn into_js<'s>(self, scope: &mut HandleScope<'s>) -> Result<Local<'s, Value>> {
        crate::String::new(scope, self).map(Local::as_value)
    }
}

impl IntoJs for &String {
    fn into_js<'s>(self, scope: &mut HandleScope<'s>) -> Result<Local<'s, Value>> {
        self.as_str().into_js(scope)
    }
}

impl IntoJs for String {
    fn into_js<'s>(self, scope: &mut HandleScope<'s>) -> Result<Local<'s, Value>> {
        self.as_str().into_js(scope)
    }
}

/// `None` from `null` or `undefined`.
impl<T: FromJs> FromJs for Option<T> {
    fn from_js(scope: &mut HandleScope, value: Local<Value>) -> Result<Self> {
        (!value.peek().is_nullish()).then(|| value.to(scope)).transpose()
    }
}

/// `None` becomes `null`.
impl<T: IntoJs> IntoJs for Option<T> {
    fn into_js<'s>(self, scope: &mut HandleScope<'s>) -> Result<Local<'s, Value>> {
        match self {
            Some(value) => value.into_js(scope),
            None => Ok(Value::null(scope)),
        }
    }
}

impl<T: IntoJs, E: Into<Box<dyn std::error::Error + Send + Sync>>> IntoJs for Result<T, E> {
    fn into_js<'s>(self, scope: &mut HandleScope<'s>) -> Result<Local<'s, Value>> {
        self.map_err(|error| Error::from(error.into()))?.into_js(scope)
    }
}

impl<T: FromJs> FromJs for Vec<T> {
    fn from_js(scope: &mut HandleScope, value: Local<Value>) -> Result<Self> {
        let array = value.cast::<Array>()?;
        // A sparse array may stand for far more than the heap holds.
        scope.within_limit(|scope| {
            scope.attempt(|vm| vm::gc::afford(vm, (array.length() as usize).saturating_mul(size_of::<T>())))?;
            let elements: vm::Array = array.inner(scope);
            let mut all = Vec::with_capacity(elements.dense(scope.vm).len());
            for index in 0..array.length() {
                all.push(scope.nested(|scope| {
                    let element = scope.attempt(|vm| vm.poll().and_then(|()| elements.get_index(vm, index.into())))?;
                    scope.hold::<Value>(element).to(scope)
                })?);
            }
            Ok(all)
        })
    }
}

impl<T: IntoJs> IntoJs for Vec<T> {
    fn into_js<'s>(self, scope: &mut HandleScope<'s>) -> Result<Local<'s, Value>> {
        Array::from_iter(scope, self).map(Local::as_value)
    }
}

macro_rules! maps {
    ($($map:ident),*) => {$(
        /// From an object's own enumerable properties.
        impl<T: FromJs> FromJs for $map<String, T> {
            fn from_js(scope: &mut HandleScope, value: Local<Value>) -> Result<Self> {
                let object = value.cast::<Object>()?;
                scope.nested(|scope| object.keys(scope)?.into_iter().map(|key| Ok((key.to_rust(), object.get(scope, key)?.to(scope)?))).collect())
            }
        }

        impl<K: IntoJs, T: IntoJs> IntoJs for $map<K, T> {
            fn into_js<'s>(self, scope: &mut HandleScope<'s>) -> Result<Local<'s, Value>> {
                let object = Object::new(scope);
                self.into_iter().try_for_each(|(key, value)| scope.nested(|scope| object.define(scope, key, value)))?;
                Ok(object.as_value())
            }
        }
    )*};
}
maps!(HashMap, BTreeMap);

impl<T: ValueType> FromJs for Global<T> {
    fn from_js(scope: &mut HandleScope, value: Local<Value>) -> Result<Self> {
        value.cast().map(|local| Self::new(scope, local))
    }
}

impl<T> IntoJs for &Global<T> {
    fn into_js<'s>(self, scope: &mut HandleScope<'s>) -> Result<Local<'s, Value>> {
        Ok(self.get(scope).as_value())
    }
}

impl<T> IntoJs for Global<T> {
    fn into_js<'s>(self, scope: &mut HandleScope<'s>) -> Result<Local<'s, Value>> {
        (&self).into_js(scope)
    }
}

impl<T> IntoJs for Local<'_, T> {
    #[inline]
    fn into_js<'s>(self, scope: &mut HandleScope<'s>) -> Result<Local<'s, Value>> {
        Ok(scope.hold(self.raw(scope)))
    }
}

/// The arguments of a call: a tuple of values that convert, or a slice of handles.
///
/// ```
/// use smallblock::{Context, Function};
///
/// Context::new().scope(|scope| {
///     let max = scope.eval("Math.max")?.cast::<Function>()?;
///     assert_eq!(max.call(scope, (), (1, "3", 2.5))?.to::<i32>(scope)?, 3);
///     Ok::<(), smallblock::Error>(())
/// })?;
/// # Ok::<(), smallblock::Error>(())
/// ```
pub trait IntoArguments {
    /// Converts each argument in turn, and gives it to `push`.
    fn for_each<'s>(self, scope: &mut HandleScope<'s>, push: impl FnMut(Local<'s, Value>)) -> Result<()>;
}

/// The scope keeps the values alive.
#[inline]
pub(crate) fn collect_arguments(
    scope: &mut HandleScope,
    arguments: impl IntoArguments,
) -> Result<SmallVec<[vm::Value; 6]>> {
    let (mut values, isolate) = (SmallVec::new(), scope.isolate);
    arguments.for_each(scope, |local| values.push(local.raw_in(isolate))).map(|()| values)
}

impl<T> IntoArguments for &[Local<'_, T>] {
    fn for_each<'s>(self, scope: &mut HandleScope<'s>, mut push: impl FnMut(Local<'s, Value>)) -> Result<()> {
        self.iter().try_for_each(|local| local.into_js(scope).map(&mut push))
    }
}

/// Calls a macro once for each number of parameters that is supported, with their types and names.
macro_rules! for_each_arity {
    ($apply:ident) => {
        $apply!();
        $apply!(A a);
        $apply!(A a, B b);
        $apply!(A a, B b, C c);
        $apply!(A a, B b, C c, D d);
        $apply!(A a, B b, C c, D d, E e);
        $apply!(A a, B b, C c, D d, E e, F f);
    };
}
pub(crate) use for_each_arity;

macro_rules! tuple_arguments {
    ($($type:ident $name:ident),*) => {
        impl<$($type: IntoJs),*> IntoArguments for ($($type,)*) {
            #[inline]
            #[allow(unused_variables, unused_mut)]
            fn for_each<'s>(self, scope: &mut HandleScope<'s>, mut push: impl FnMut(Local<'s, Value>)) -> Result<()> {
                let ($($name,)*) = self;
                $(push($name.into_js(scope)?);)*
                Ok(())
            }
        }
    };
}
for_each_arity!(tuple_arguments);
