//! Property keys and symbols.

use crate::cell::{Header, Kind};
use crate::shape::ShapeId;
use crate::string::{Chars, JsString};
use crate::{Completion, Value, Vm, gc, handle};

/// An array index, a symbol, or an atom that is not an array index. Equal keys have equal bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(transparent)]
pub struct PropertyKey(Value);

impl PropertyKey {
    /// `index` is below `u32::MAX`.
    #[inline(always)]
    pub fn from_index(index: u32) -> Self {
        Self(Value::int(index as i32))
    }

    /// Any integer that an array-like object may use.
    #[inline]
    pub fn from_integer(vm: &mut Vm, index: u64) -> Self {
        if index < u32::MAX.into() { Self::from_index(index as u32) } else { Self::named(vm, &index.to_string()) }
    }

    /// From an atom that is known not to be an array index.
    #[inline(always)]
    pub(crate) fn from_name(atom: JsString) -> Self {
        Self(atom.into())
    }

    /// A rope of a script's choosing must go through `flat` first.
    #[inline]
    pub fn from_string(vm: &mut Vm, string: JsString) -> Self {
        match string.flat_anyway(vm).chars().array_index() {
            Some(index) => Self::from_index(index),
            None => Self(string.intern(vm).into()),
        }
    }

    #[inline]
    pub fn from_chars(vm: &mut Vm, chars: Chars) -> Self {
        chars.array_index().map_or_else(|| Self(JsString::atom(vm, chars).into()), Self::from_index)
    }

    pub fn named(vm: &mut Vm, name: &str) -> Self {
        if name.is_ascii() {
            return Self::from_chars(vm, Chars::Latin1(name.as_bytes()));
        }
        let string = JsString::new(vm, name);
        Self::from_string(vm, string)
    }

    /// Undoes `raw`.
    #[inline(always)]
    pub fn from_raw(raw: Value) -> Self {
        Self(raw)
    }

    /// The key in a form that a list or record can hold. For a name or symbol, that is its value.
    #[inline(always)]
    pub fn raw(self) -> Value {
        self.0
    }

    #[inline(always)]
    pub fn as_index(self) -> Option<u32> {
        self.0.as_int().map(|index| index as u32)
    }

    #[inline(always)]
    pub fn as_name(self) -> Option<JsString> {
        self.0.cast()
    }

    #[inline(always)]
    pub fn as_symbol(self) -> Option<Symbol> {
        self.0.cast()
    }

    #[inline]
    pub fn is_private(self) -> bool {
        self.as_symbol().is_some_and(Symbol::is_private)
    }

    /// The string or symbol that scripts see.
    #[inline]
    pub fn to_value(self, vm: &mut Vm) -> Value {
        self.as_index().map_or(self.0, |index| crate::number::to_string(vm, index.into()).into())
    }
}

impl From<Symbol> for PropertyKey {
    #[inline(always)]
    fn from(symbol: Symbol) -> Self {
        Self(symbol.into())
    }
}

/// As error messages show a key.
/// The alternate form is for messages: see `JsString::excerpt`.
impl std::fmt::Display for PropertyKey {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match (self.as_name(), self.as_symbol()) {
            (Some(name), _) if out.alternate() => name.excerpt().fmt(out),
            (Some(name), _) => name.fmt(out),
            (_, Some(symbol)) => symbol.fmt(out),
            _ => self.as_index().unwrap_or_default().fmt(out),
        }
    }
}

#[repr(C)]
pub struct SymbolCell {
    header: Header,
    pub(crate) description: Option<JsString>,
    /// The description of a static symbol.
    static_description: Option<&'static &'static str>,
}

handle!(pub Symbol(SymbolCell) if |kind| kind == Kind::Symbol);

impl Symbol {
    /// A private name, or a key for the engine's own use. No reflection or proxy trap ever shows it.
    const PRIVATE: u8 = 1;
    const REGISTERED: u8 = 2;

    fn with_flags(vm: &mut Vm, description: Option<JsString>, flags: u8) -> Self {
        let header = Header::new(Kind::Symbol, ShapeId::SYMBOL.0, flags);
        Self(gc::allocate(vm, SymbolCell { header, description, static_description: None }, 0))
    }

    pub fn new(vm: &mut Vm, description: Option<JsString>) -> Self {
        Self::with_flags(vm, description, 0)
    }

    pub fn new_private(vm: &mut Vm, description: Option<JsString>) -> Self {
        Self::with_flags(vm, description, Self::PRIVATE)
    }

    /// Ends the script if one more registered symbol would pass the heap's limit.
    pub fn afford_registered(vm: &mut Vm) -> Completion<()> {
        vm.symbol_registry.afford_another(vm)
    }

    /// `Symbol.for`.
    pub fn registered(vm: &mut Vm, name: JsString) -> Self {
        let registry = vm.symbol_registry;
        registry.get(vm, name.into()).and_then(Value::cast).unwrap_or_else(|| {
            let symbol = Self::with_flags(vm, Some(name), Self::REGISTERED);
            vm.symbol_registry = registry.insert(vm, name.into(), symbol.into());
            symbol
        })
    }

    #[inline]
    pub fn is_private(self) -> bool {
        self.0.header.has(Self::PRIVATE)
    }

    pub fn is_registered(self) -> bool {
        self.0.header.has(Self::REGISTERED)
    }

    pub fn description(self, vm: &mut Vm) -> Option<JsString> {
        self.0.description.or_else(|| Some(JsString::new(vm, self.0.static_description?)))
    }
}

impl std::fmt::Display for Symbol {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let description = self.0.description.map(|text| text.to_string());
        let description = description.as_deref().or(self.0.static_description.copied()).unwrap_or("");
        if self.is_private() { out.write_str(description) } else { write!(out, "Symbol({description})") }
    }
}

/// The well-known symbols, and the private ones that the engine uses. They are static, like the atoms in `names`.
pub mod symbols {
    use super::{Header, Kind, PropertyKey, ShapeId, Symbol, SymbolCell};
    use crate::cell::Static;

    macro_rules! symbols {
        ($flags:expr; $($name:ident = $text:literal,)*) => {$(
            #[inline(always)]
            pub fn $name() -> PropertyKey {
                static CELL: Static<SymbolCell> = Static(SymbolCell {
                    header: Header::of_static(Kind::Symbol, ShapeId::SYMBOL, $flags),
                    description: None,
                    static_description: Some(&$text),
                });
                Symbol(CELL.cell()).into()
            }
        )*};
    }

    symbols! { 0;
        async_dispose = "Symbol.asyncDispose",
        async_iterator = "Symbol.asyncIterator",
        dispose = "Symbol.dispose",
        has_instance = "Symbol.hasInstance",
        is_concat_spreadable = "Symbol.isConcatSpreadable",
        iterator = "Symbol.iterator",
        match_ = "Symbol.match",
        match_all = "Symbol.matchAll",
        replace = "Symbol.replace",
        search = "Symbol.search",
        species = "Symbol.species",
        split = "Symbol.split",
        to_primitive = "Symbol.toPrimitive",
        to_string_tag = "Symbol.toStringTag",
        unscopables = "Symbol.unscopables",
    }

    symbols! { Symbol::PRIVATE;
        stack_trace = "stack trace",
    }
}
