//! Any value, and the primitive types.

use smallblock_vm::{self as vm, Chars, JsString, Kind, PropertyKey, Variant, operators};

use crate::local::value_type;
use crate::{Error, FromJs, HandleScope, Local, Object, Result, ValueType};

/// What `typeof` tells apart, and `null`.
///
/// ```
/// use smallblock::{Context, Type};
///
/// Context::new().scope(|scope| {
///     assert_eq!(scope.eval("null")?.type_of(), Type::Null);
///     Ok::<(), smallblock::Error>(())
/// })?;
/// # Ok::<(), smallblock::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Undefined,
    Null,
    Boolean,
    Number,
    String,
    Symbol,
    BigInt,
    Object,
    Function,
}

value_type! {
    /// Any JavaScript value.
    ///
    /// ```
    /// use smallblock::{Context, Number};
    ///
    /// Context::new().scope(|scope| {
    ///     let value = scope.eval("0.5 + 1")?;
    ///     assert!(value.is::<Number>());
    ///     assert_eq!(value.to_string(scope)?.to_rust(), "1.5");
    ///     Ok::<(), smallblock::Error>(())
    /// })?;
    /// # Ok::<(), smallblock::Error>(())
    /// ```
    Value, "a value", |_| true
}

impl Value {
    #[inline]
    pub fn undefined<'s>(scope: &mut HandleScope<'s>) -> Local<'s, Self> {
        scope.hold(vm::Value::UNDEFINED)
    }

    #[inline]
    pub fn null<'s>(scope: &mut HandleScope<'s>) -> Local<'s, Self> {
        scope.hold(vm::Value::NULL)
    }
}

impl<'s> Local<'s, Value> {
    #[inline]
    pub fn is<T: ValueType>(self) -> bool {
        T::accepts(self.peek())
    }

    /// The same value as a `T`, or a `TypeError`.
    #[inline]
    pub fn cast<T: ValueType>(self) -> Result<Local<'s, T>> {
        if self.is::<T>() { Ok(self.retype()) } else { Err(self.mismatch(T::DESCRIPTION)) }
    }

    /// As `cast`, without the cost of an error.
    #[inline]
    pub fn try_cast<T: ValueType>(self) -> Option<Local<'s, T>> {
        self.is::<T>().then(|| self.retype())
    }

    #[inline]
    pub fn type_of(self) -> Type {
        match self.peek().variant() {
            Variant::Undefined => Type::Undefined,
            Variant::Null => Type::Null,
            Variant::Boolean(_) => Type::Boolean,
            Variant::Number(_) => Type::Number,
            Variant::String(_) => Type::String,
            Variant::Symbol(_) => Type::Symbol,
            Variant::BigInt(_) => Type::BigInt,
            Variant::Object(object) if object.kind().is_callable() => Type::Function,
            Variant::Object(_) => Type::Object,
        }
    }

    /// Converts to a Rust type.
    #[inline]
    pub fn to<T: FromJs>(self, scope: &mut HandleScope) -> Result<T> {
        T::from_js(scope, self)
    }

    pub fn is_undefined(self) -> bool {
        self.peek().is_undefined()
    }

    pub fn is_null(self) -> bool {
        self.peek().is_null()
    }

    /// As `Boolean(value)`.
    pub fn is_truthy(self) -> bool {
        self.peek().to_boolean()
    }

    /// As `+value`.
    pub fn to_number(self, scope: &mut HandleScope) -> Result<f64> {
        let value = self.raw(scope);
        scope.attempt(|vm| value.to_number(vm))
    }

    /// As a template literal converts.
    pub fn to_string<'r>(self, scope: &mut HandleScope<'r>) -> Result<Local<'r, String>> {
        let value = self.raw(scope);
        scope.attempt_value(|vm| value.to_js_string(vm))
    }

    /// As `Object(value)`, but `null` and `undefined` are a `TypeError`.
    pub fn to_object<'r>(self, scope: &mut HandleScope<'r>) -> Result<Local<'r, Object>> {
        let value = self.raw(scope);
        scope.attempt_value(|vm| value.to_object(vm))
    }

    /// As `instanceof`.
    pub fn instance_of<T>(self, scope: &mut HandleScope, constructor: Local<T>) -> Result<bool> {
        let (value, constructor) = (self.raw(scope), constructor.raw(scope));
        scope.attempt(|vm| operators::instance_of(vm, value, constructor))
    }

    /// As `===`.
    pub fn strict_equals<T>(self, scope: &mut HandleScope, other: Local<T>) -> bool {
        let (left, right) = (self.raw(scope), other.raw(scope));
        operators::strict_equals(scope.vm, left, right)
    }

    /// A `TypeError` that says what was expected in place of this value.
    #[cold]
    pub fn mismatch(self, expected: &str) -> Error {
        let value = self.peek();
        match value.kind() {
            None => Error::type_error(format_args!("Expected {expected}, but got {value:?}")),
            Some(Kind::Array) => Error::type_error(format_args!("Expected {expected}, but got an array")),
            Some(kind) if kind.is_object() && !kind.is_callable() => {
                Error::type_error(format_args!("Expected {expected}, but got an object"))
            }
            Some(_) => Error::type_error(format_args!(
                "Expected {expected}, but got a {}",
                value.type_of().as_string().unwrap_or_else(JsString::empty)
            )),
        }
    }
}

value_type! {
    /// ```
    /// smallblock::Context::new().scope(|scope| assert!(smallblock::Boolean::new(scope, true).value()));
    /// ```
    Boolean: Value, "a boolean", |value| value.as_boolean().is_some()
}

impl Boolean {
    pub fn new<'s>(scope: &mut HandleScope<'s>, value: bool) -> Local<'s, Self> {
        scope.hold(value)
    }
}

impl Local<'_, Boolean> {
    pub fn value(self) -> bool {
        self.is_truthy()
    }
}

value_type! {
    /// ```
    /// smallblock::Context::new().scope(|scope| assert_eq!(smallblock::Number::new(scope, 1.5).value(), 1.5));
    /// ```
    Number: Value, "a number", |value| value.is_number()
}

impl Number {
    #[inline]
    pub fn new<'s>(scope: &mut HandleScope<'s>, value: f64) -> Local<'s, Self> {
        scope.hold(value)
    }
}

impl Local<'_, Number> {
    #[inline]
    pub fn value(self) -> f64 {
        self.peek().as_number().unwrap_or(f64::NAN)
    }

    /// As `value | 0`.
    #[inline]
    pub fn to_int32(self) -> i32 {
        self.peek().as_int().unwrap_or_else(|| vm::number::to_int32(self.value()))
    }
}

value_type! {
    /// A sequence of UTF-16 code units.
    ///
    /// ```
    /// smallblock::Context::new().scope(|scope| {
    ///     let text = smallblock::String::new(scope, "a😀")?;
    ///     assert_eq!((text.length(), text.to_rust()), (3, "a😀".to_owned()));
    ///     Ok::<(), smallblock::Error>(())
    /// })?;
    /// # Ok::<(), smallblock::Error>(())
    /// ```
    String: Value, "a string", |value| value.is_string()
}

impl String {
    /// Fails if the text is too long for a string, or for the heap.
    pub fn new<'s>(scope: &mut HandleScope<'s>, text: &str) -> Result<Local<'s, Self>> {
        scope.attempt_value(|vm| JsString::check_length(vm, text.len()).map(|()| JsString::new(vm, text)))
    }

    /// Lone surrogates are kept.
    pub fn from_units<'s>(scope: &mut HandleScope<'s>, units: Units) -> Result<Local<'s, Self>> {
        scope.attempt_value(|vm| match units {
            Units::Latin1(units) => JsString::check_length(vm, units.len()).map(|()| JsString::from_latin1(vm, units)),
            Units::Utf16(units) => JsString::check_length(vm, units.len()).map(|()| JsString::from_utf16(vm, units)),
        })
    }

    /// As `new`, for a property's name. It makes no string if the name is in use already.
    pub fn interned<'s>(scope: &mut HandleScope<'s>, text: &str) -> Result<Local<'s, Self>> {
        scope.attempt_value(|vm| {
            JsString::check_length(vm, text.len()).map(|()| PropertyKey::named(vm, text).to_value(vm))
        })
    }
}

/// The code units of a [`String`].
///
/// ```
/// use smallblock::{Context, String, Units};
///
/// Context::new().scope(|scope| {
///     let text = String::new(scope, "\u{3c0}")?;
///     assert!(text.with_units(scope, |units| matches!(units, Units::Utf16([0x3c0]))));
///     Ok::<(), smallblock::Error>(())
/// })?;
/// # Ok::<(), smallblock::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub enum Units<'a> {
    Latin1(&'a [u8]),
    Utf16(&'a [u16]),
}

impl Local<'_, String> {
    fn string(self) -> JsString {
        self.peek().as_string().unwrap_or_else(JsString::empty)
    }

    /// In code units.
    pub fn length(self) -> usize {
        self.string().len()
    }

    /// A lone surrogate becomes U+FFFD.
    pub fn to_rust(self) -> std::string::String {
        self.string().to_utf8()
    }

    pub fn to_utf16(self) -> Vec<u16> {
        self.string().to_utf16()
    }

    /// Lends the code units as they are stored, without copying them.
    #[inline]
    pub fn with_units<R>(self, scope: &mut HandleScope, work: impl FnOnce(Units) -> R) -> R {
        // The script is ending for want of heap, and the host gets a copy.
        let Ok(flat) = self.inner::<JsString>(scope).flat(scope.vm) else {
            return work(Units::Utf16(&self.to_utf16()));
        };
        work(match flat.chars() {
            Chars::Latin1(units) => Units::Latin1(units),
            Chars::Utf16(units) => Units::Utf16(units),
        })
    }

    /// The array index that the string spells, if it does.
    pub fn to_array_index(self, scope: &mut HandleScope) -> Option<u32> {
        self.inner::<JsString>(scope).flat(scope.vm).ok()?.chars().array_index()
    }
}

value_type! {
    /// ```
    /// use smallblock::{Context, Object, Symbol};
    ///
    /// Context::new().scope(|scope| {
    ///     let (object, key) = (Object::new(scope), Symbol::new(scope, "tag"));
    ///     object.set(scope, key, 1)?;
    ///     assert!(object.has(scope, key)? && object.keys(scope)?.is_empty());
    ///     Ok::<(), smallblock::Error>(())
    /// })?;
    /// # Ok::<(), smallblock::Error>(())
    /// ```
    Symbol: Value, "a symbol", |value| value.kind() == Some(Kind::Symbol)
}

impl Symbol {
    pub fn new<'s>(scope: &mut HandleScope<'s>, description: &str) -> Local<'s, Self> {
        let description = JsString::new(scope.vm, description);
        let symbol = vm::Symbol::new(scope.vm, Some(description));
        scope.hold(symbol)
    }

    /// As `Symbol(description)`.
    pub fn with_description<'s>(scope: &mut HandleScope<'s>, description: Option<Local<String>>) -> Local<'s, Self> {
        let description = description.map(|description| description.inner(scope));
        let symbol = vm::Symbol::new(scope.vm, description);
        scope.hold(symbol)
    }

    /// As `Symbol.for`.
    pub fn registered<'s>(scope: &mut HandleScope<'s>, name: Local<String>) -> Local<'s, Self> {
        let name = name.inner(scope);
        let symbol = vm::Symbol::registered(scope.vm, name);
        scope.hold(symbol)
    }
}

impl Local<'_, Symbol> {
    pub fn description<'s>(self, scope: &mut HandleScope<'s>) -> Option<Local<'s, String>> {
        self.inner::<vm::Symbol>(scope).description(scope.vm).map(|description| scope.hold(description))
    }
}

value_type! {
    /// ```
    /// smallblock::Context::new().scope(|scope| assert_eq!(smallblock::BigInt::new(scope, -1 << 100).to_i128(), Some(-1 << 100)));
    /// ```
    BigInt: Value, "a BigInt", |value| value.kind() == Some(Kind::BigInt)
}

impl BigInt {
    pub fn new<'s>(scope: &mut HandleScope<'s>, value: i128) -> Local<'s, Self> {
        let magnitude = value.unsigned_abs();
        let bigint =
            vm::bigint::BigInt::from_digits(scope.vm, &[magnitude as u64, (magnitude >> 64) as u64], value < 0);
        scope.hold(bigint)
    }

    /// From a magnitude whose least significant word is first. It is a `RangeError` if there are too many.
    pub fn from_words<'s>(scope: &mut HandleScope<'s>, is_negative: bool, words: &[u64]) -> Result<Local<'s, Self>> {
        scope.attempt_value(|vm| {
            if words.len() as u64 > vm::bigint::BigInt::MAX_BITS / u64::from(u64::BITS) {
                return Err(vm::error::range_error(vm, "Maximum BigInt size exceeded"));
            }
            vm::gc::afford(vm, size_of_val(words)).map(|()| vm::bigint::BigInt::from_digits(vm, words, is_negative))
        })
    }
}

impl Local<'_, BigInt> {
    pub fn is_negative(self) -> bool {
        self.peek_as::<vm::bigint::BigInt>().is_negative()
    }

    /// The magnitude, least significant word first. Zero has no words.
    pub fn words(self) -> impl ExactSizeIterator<Item = u64> {
        let length = self.peek_as::<vm::bigint::BigInt>().digits().len();
        (0..length).map(move |index| self.peek_as::<vm::bigint::BigInt>().digits()[index])
    }

    /// `None` if it does not fit.
    pub fn to_i128(self) -> Option<i128> {
        let bigint = self.peek().cast::<vm::bigint::BigInt>().filter(|it| it.digits().len() <= 2)?;
        let magnitude = bigint.digits().iter().rev().fold(0, |all, &digit| all << 64 | u128::from(digit));
        if bigint.is_negative() { 0i128.checked_sub_unsigned(magnitude) } else { magnitude.try_into().ok() }
    }
}
