//! How the standard library is declared: static tables that become objects on first touch.

use smallblock_bytecode::RegExpValidator;

use crate::cell::Kind;
use crate::function::{Call, Function};
use crate::key::PropertyKey;
use crate::object::{Attributes, Object, dictionary::Dictionary, watch};
use crate::realm::Intrinsic;
use crate::record::Accessor;
use crate::shape::Mode;
use crate::string::JsString;
use crate::typed_array::Element;
use crate::{Completion, Value, Vm};

/// What the VM needs from the library.
pub struct Library {
    pub definition: fn(Intrinsic) -> &'static Definition,
    /// Properties that optional parts of the library add to an intrinsic. One that has the key of another replaces it.
    pub additions: fn(Intrinsic) -> &'static [&'static [Declaration]],
    /// Whether the additions include `Intl`.
    pub has_intl: bool,
    pub validate_regexp: RegExpValidator,
    /// Compiles a literal's pattern and flags, once for its site, into a value that only `new_regexp` reads.
    pub compile_regexp: fn(&mut Vm, JsString, JsString) -> Completion,
    pub new_regexp: fn(&mut Vm, Value) -> Object,
    /// A new array of some length, unless the species of the first argument might make another.
    pub new_derived_array: QuickFn,
    pub bound_function: &'static Native,
    /// For JSON modules.
    pub parse_json: fn(&mut Vm, JsString) -> Completion,
}

/// Takes `this` and the first two arguments, `undefined` if absent. See `Native::quick`.
pub type QuickFn = extern "C" fn(&mut Vm, Value, Value, Value) -> Option<Value>;
pub type StepFn = fn(&mut Vm, Value) -> Completion<Option<Value>>;
pub type NativeFn = fn(&mut Vm, Call) -> Completion;

/// A method of arrays that calls a function for each element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ArrayLoop {
    ForEach,
    Every,
    Some,
    Find,
    FindIndex,
    FindLast,
    FindLastIndex,
    Map,
    Filter,
    Reduce,
    ReduceRight,
}

impl ArrayLoop {
    pub fn is_reduction(self) -> bool {
        matches!(self, Self::Reduce | Self::ReduceRight)
    }

    /// Whether it fills a new array.
    pub fn has_target(self) -> bool {
        matches!(self, Self::Map | Self::Filter)
    }
}

/// Builtins that the VM or the optimizer recognizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Builtin {
    Other,
    FunctionCall,
    FunctionApply,
    FunctionBind,
    FunctionHasInstance,
    /// An accessor of `caller` or `arguments`, which property descriptors show as `%ThrowTypeError%`.
    RestrictedAccessor,
    /// Its captures are the target, `this`, and the bound arguments.
    BoundFunction,
    ArrayConstructor,
    ArrayIsArray,
    ArrayAt,
    ArrayPush,
    ArrayPop,
    ArrayValues,
    ArrayIteratorNext,
    GeneratorNext,
    /// Returns its receiver, as an iterator's `Symbol.iterator` does.
    Receiver,
    ArrayLoop(ArrayLoop),
    /// For the library's scripts: calls the first argument, with the second as `this`.
    Invoke,
    /// For the library's scripts: defines an element of an object.
    CreateElement,
    /// The `next` of this kind of iterator, which runs no script.
    SimpleNext(Kind),
    DataViewGet(Element),
    DataViewSet(Element),
    StringCharAt,
    StringCharCodeAt,
    StringCodePointAt,
    StringFromCharCode,
    StringStartsWith,
    StringEndsWith,
    StringIterator,
    TypedArrayLength,
    MapSet,
    SetAdd,
    IsNaN,
    MathAbs,
    MathCeil,
    MathFloor,
    MathRound,
    MathTrunc,
    MathSqrt,
    MathMin,
    MathMax,
    MathPow,
    MathImul,
    MathClz32,
    MathFround,
}

/// A function written in Rust.
#[derive(Clone, Copy)]
pub struct Native {
    pub function: NativeFn,
    pub name: &'static str,
    pub length: u8,
    pub is_constructor: bool,
    pub id: Builtin,
    /// What the function computes from a first argument that is a number, for optimized code to call directly.
    pub on_number: Option<extern "C" fn(f64) -> f64>,
    /// For an iterator's `next`: the next value from `this`, or `None` at the end, with no result object between.
    pub step: Option<StepFn>,
    /// The common cases of a plain call with up to two arguments, for optimized code to call without a frame. It returns
    /// `None`, having done nothing, for the rest. It may allocate, but runs no script, does not throw, and changes no
    /// existing object's properties, elements or shape.
    pub quick: Option<QuickFn>,
    /// `quick` gets the function itself in place of `this`, and so can reach its captures.
    pub is_quick_given_callee: bool,
}

impl Native {
    pub const fn new(name: &'static str, length: u8, function: NativeFn) -> Self {
        Self {
            function,
            name,
            length,
            is_constructor: false,
            id: Builtin::Other,
            on_number: None,
            step: None,
            quick: None,
            is_quick_given_callee: false,
        }
    }

    /// Under `new`, `this` is meaningless: the function makes its own object for `Call::new_target`.
    pub const fn constructor(name: &'static str, length: u8, function: NativeFn) -> Self {
        Self { is_constructor: true, ..Self::new(name, length, function) }
    }

    pub const fn known_as(self, id: Builtin) -> Self {
        Self { id, ..self }
    }

    pub const fn with_quick(self, quick: QuickFn) -> Self {
        Self { quick: Some(quick), ..self }
    }
}

impl Value {
    /// Which builtin this is, in whichever realm.
    #[inline]
    pub fn builtin(self) -> Builtin {
        self.cast().and_then(Function::as_native).map_or(Builtin::Other, |native| native.id)
    }
}

/// An intrinsic object.
pub struct Definition {
    pub base: Base,
    pub prototype: Option<Intrinsic>,
    /// Tables of properties, in order. A function has `length` and `name` before them.
    pub properties: &'static [&'static [Declaration]],
}

pub enum Base {
    Object,
    Function(Native),
    /// Some other kind of object, made with the given prototype.
    Custom(fn(&mut Vm, Option<Object>) -> Object),
}

#[derive(Clone, Copy)]
pub enum Content {
    Method(Native),
    /// A getter and a setter.
    Accessor(Native, Option<Native>),
    Intrinsic(Intrinsic),
    Supplied(&'static Definition),
    Number(f64),
    Text(&'static str),
    Computed(fn(&mut Vm) -> Value),
}

/// A property of an intrinsic.
#[derive(Clone, Copy)]
pub struct Declaration {
    name: &'static str,
    symbol: Option<fn() -> PropertyKey>,
    content: Content,
    pub(crate) attributes: Attributes,
}

pub const fn property(name: &'static str, content: Content, attributes: Attributes) -> Declaration {
    Declaration { name, symbol: None, content, attributes }
}

pub const fn method(name: &'static str, length: u8, function: NativeFn) -> Declaration {
    native_method(Native::new(name, length, function))
}

pub const fn native_method(native: Native) -> Declaration {
    property(native.name, Content::Method(native), Attributes::HIDDEN)
}

pub const fn getter(name: &'static str, get: NativeFn) -> Declaration {
    property(
        name,
        Content::Accessor(Native::new(name, 0, get), None),
        Attributes::CONFIGURABLE.union(Attributes::ACCESSOR),
    )
}

pub const fn accessor(name: &'static str, get: NativeFn, set: NativeFn) -> Declaration {
    Declaration {
        content: Content::Accessor(Native::new(name, 0, get), Some(Native::new(name, 1, set))),
        ..getter(name, get)
    }
}

/// A global, a `constructor`, or a method that has several names.
pub const fn link(name: &'static str, intrinsic: Intrinsic) -> Declaration {
    property(name, Content::Intrinsic(intrinsic), Attributes::HIDDEN)
}

/// A constructor's `prototype`.
pub const fn prototype(intrinsic: Intrinsic) -> Declaration {
    property("prototype", Content::Intrinsic(intrinsic), Attributes::empty())
}

pub const fn constant(name: &'static str, value: f64) -> Declaration {
    property(name, Content::Number(value), Attributes::empty())
}

pub const fn to_string_tag(tag: &'static str) -> Declaration {
    property("", Content::Text(tag), Attributes::CONFIGURABLE).keyed_by(crate::key::symbols::to_string_tag)
}

/// `get [Symbol.species]() { return this; }`
pub const SPECIES: Declaration =
    getter("[Symbol.species]", |_, call| Ok(call.this())).keyed_by(crate::key::symbols::species);

impl Declaration {
    /// Uses a symbol as the key. The name, such as `[Symbol.iterator]`, then only names the function.
    pub const fn keyed_by(self, symbol: fn() -> PropertyKey) -> Self {
        Self { symbol: Some(symbol), ..self }
    }

    pub const fn with_attributes(self, attributes: Attributes) -> Self {
        Self { attributes, ..self }
    }

    /// Gives a method or getter its id.
    pub const fn known_as(mut self, id: Builtin) -> Self {
        if let Content::Method(native) | Content::Accessor(native, _) = &mut self.content {
            native.id = id;
        }
        self
    }

    /// Gives a method or getter its `Native::quick`.
    pub const fn with_quick(mut self, quick: QuickFn) -> Self {
        if let Content::Method(native) | Content::Accessor(native, _) = &mut self.content {
            native.quick = Some(quick);
        }
        self
    }

    pub(crate) fn instantiate(&'static self, vm: &mut Vm) -> Value {
        let half = |vm: &mut Vm, prefix: &str, native: &'static Native| {
            let (function, name) =
                (Function::native(vm, native, &[]), JsString::new(vm, &format!("{prefix} {}", native.name)));
            function.set_native_name(vm, name);
            Value::from(function)
        };
        match &self.content {
            Content::Method(native) => Function::native(vm, native, &[]).into(),
            Content::Accessor(get, set) => {
                let (get, set) =
                    (half(vm, "get", get), set.as_ref().map_or(Value::UNDEFINED, |set| half(vm, "set", set)));
                Accessor::new(vm, get, set).into()
            }
            Content::Intrinsic(intrinsic) => vm.intrinsic(*intrinsic).into(),
            Content::Supplied(definition) => crate::supplied::intrinsic(vm, definition).into(),
            Content::Number(number) => (*number).into(),
            Content::Text(text) => JsString::new(vm, text).into(),
            Content::Computed(compute) => compute(vm),
        }
    }
}

/// Adds properties of the current realm to an object that no script has seen.
pub fn declare(vm: &mut Vm, object: Object, tables: &'static [&'static [Declaration]]) {
    let dictionary = Dictionary::convert(vm, object, tables.iter().map(|table| table.len()).sum());
    for declaration in tables.iter().copied().flatten() {
        let key = declaration.symbol.map_or_else(|| PropertyKey::named(vm, declaration.name), |symbol| symbol());
        dictionary.declare(vm, key, declaration);
    }
    watch::watch(vm, object);
}

impl Definition {
    pub(crate) fn instantiate(&'static self, vm: &mut Vm) -> Object {
        let prototype = self.prototype.map(|prototype| vm.intrinsic(prototype));
        let object = match &self.base {
            Base::Object => Object::new(vm, Kind::Object, prototype),
            Base::Function(native) => {
                let prototype = prototype.map_or(Value::NULL, Value::from);
                let shape = Function::bare_shape(vm, Kind::NativeFunction, prototype, Mode::Unmaterialized);
                *Function::with_header(
                    vm,
                    Function::header(Kind::NativeFunction, shape, native.is_constructor),
                    native,
                    &[],
                )
            }
            Base::Custom(make) => make(vm, prototype),
        };
        if !self.properties.is_empty() {
            declare(vm, object, self.properties);
        }
        object
    }
}
