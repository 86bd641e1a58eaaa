//! Any value, and the primitive types.

use smallblock_vm::{self as vm, JsString, Kind, operators};

use crate::local::value_type;
use crate::{Error, FromJs, HandleScope, Local, Result, ValueType};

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
    pub fn undefined<'s>(scope: &mut HandleScope<'s>) -> Local<'s, Self> {
        scope.hold(vm::Value::UNDEFINED)
    }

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
}

impl Local<'_, BigInt> {
    /// `None` if it does not fit.
    pub fn to_i128(self) -> Option<i128> {
        let bigint = self.peek().cast::<vm::bigint::BigInt>().filter(|it| it.digits().len() <= 2)?;
        let magnitude = bigint.digits().iter().rev().fold(0, |all, &digit| all << 64 | u128::from(digit));
        if bigint.is_negative() { 0i128.checked_sub_unsigned(magnitude) } else { magnitude.try_into().ok() }
    }
}
