//! What `Intl`'s classes have in common.

use std::rc::Rc;

use smallblock_builtins::receiver;
use smallblock_vm::library::{Base, Declaration, Definition, Native, method};
use smallblock_vm::record::Payload;
use smallblock_vm::supplied::{self, SPARE_FIELD};
use smallblock_vm::{
    Attributes, Call, Completion, Descriptor, Function, JsString, Kind, Object, PropertyKey, Symbol, Value, Vm,
    operators,
};

use super::locale::negotiation::{self, Requested};
use super::options::Options;

/// The data of an instance.
pub trait Class: Payload + Sized {
    /// Such as `Intl.Collator`.
    const NAME: &str;

    fn prototype() -> &'static Definition;
}

/// A class that is constructed from locales and options.
pub trait Service: Class {
    /// Whether it dates from ECMA-402's first edition, and so may be called without `new`.
    const IS_CALLABLE: bool = false;
    /// Whether a primitive may stand for the options.
    const COERCES_OPTIONS: bool;

    fn new(vm: &mut Vm, locales: &Requested, options: Options) -> Completion<Self>;

    fn from_arguments(vm: &mut Vm, locales: Value, options: Value) -> Completion<Self> {
        let locales = Requested::from_value(vm, locales)?;
        let options = if Self::COERCES_OPTIONS { Options::coerce } else { Options::expect }(vm, options, Self::NAME)?;
        Self::new(vm, &locales, options)
    }
}

pub const SUPPORTED_LOCALES_OF: Declaration = method("supportedLocalesOf", 1, negotiation::supported_locales_of);

pub fn construct<S: Service>(vm: &mut Vm, call: Call) -> Completion {
    let new_target = match call.new_target() {
        None if S::IS_CALLABLE => *call.callee(),
        _ => receiver::new_target(vm, call, S::NAME)?,
    };
    let prototype = supplied::prototype_for(vm, new_target, S::prototype())?;
    let service = S::from_arguments(vm, call.arg(0), call.arg(1))?;
    Ok(supplied::instance(vm, prototype, Rc::new(service)).into())
}

pub fn instance<C: Class>(vm: &mut Vm, data: C) -> Object {
    let prototype = supplied::intrinsic(vm, C::prototype());
    supplied::instance(vm, prototype, Rc::new(data))
}

pub fn this<C: Class>(vm: &mut Vm, call: Call) -> Completion<Rc<C>> {
    data_of(vm, call, call.this())
}

pub fn data_of<C: Class>(vm: &mut Vm, call: Call, value: Value) -> Completion<Rc<C>> {
    supplied::data(value).ok_or_else(|| receiver::incompatible_with(vm, call, C::NAME, value))
}

/// The one function that is bound to an instance, which finds it as its first capture.
pub fn bound<C: Class>(vm: &mut Vm, call: Call, instance: Value, native: &'static Native) -> Completion {
    data_of::<C>(vm, call, instance)?;
    let object = instance.to_object(vm)?;
    if object.field(SPARE_FIELD).is_undefined() {
        let function = Function::native(vm, native, &[instance]);
        object.set_field(vm, SPARE_FIELD, function.into());
    }
    Ok(object.field(SPARE_FIELD))
}

/// Holds a realm's fallback symbol, under which a constructor that is called on an object leaves what it made.
static FALLBACK_SYMBOL: Definition = Definition {
    base: Base::Custom(|vm, _| {
        let description = JsString::new(vm, "IntlLegacyConstructedSymbol");
        let (symbol, holder) = (Symbol::new(vm, Some(description)), Object::new(vm, Kind::Supplied, None));
        holder.set_field(vm, SPARE_FIELD, symbol.into());
        holder
    }),
    prototype: None,
    properties: &[],
};

fn fallback_symbol(vm: &mut Vm) -> PropertyKey {
    PropertyKey::from_raw(supplied::intrinsic(vm, &FALLBACK_SYMBOL).field(SPARE_FIELD))
}

/// `value`, if it inherits from a prototype.
fn heir(vm: &mut Vm, value: Value, prototype: &'static Definition) -> Completion<Option<Object>> {
    let Some(object) = value.as_object() else { return Ok(None) };
    let prototype = supplied::intrinsic(vm, prototype);
    Ok(operators::inherits_from(vm, object, prototype)?.then_some(object))
}

/// <https://tc39.es/ecma402/#sec-chainnumberformat>
pub fn construct_or_chain<S: Service>(vm: &mut Vm, call: Call) -> Completion {
    let instance = construct::<S>(vm, call)?;
    if call.new_target().is_none()
        && let Some(this) = heir(vm, call.this(), S::prototype())?
    {
        let key = fallback_symbol(vm);
        this.define_or_throw(vm, key, &Descriptor::data(instance, Attributes::empty()))?;
        return Ok(this.into());
    }
    Ok(instance)
}

/// <https://tc39.es/ecma402/#sec-unwrapnumberformat>
pub fn unwrap<C: Class>(vm: &mut Vm, this: Value) -> Completion {
    if supplied::data::<Rc<C>>(this).is_none()
        && let Some(this) = heir(vm, this, C::prototype())?
    {
        let key = fallback_symbol(vm);
        return this.get(vm, key);
    }
    Ok(this)
}

/// The services that methods such as `toLocaleString` last made, which are costly beside one use of them.
struct Recent<K, T>(Vec<(K, Option<String>, Rc<T>)>);

impl<K: 'static, T: 'static> Payload for Recent<K, T> {}

impl<K, T> Default for Recent<K, T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// Calls `make`, unless it was lately called for the same key and arguments, and reading those runs no script.
pub fn reuse<K: PartialEq + 'static, T: 'static>(
    vm: &mut Vm,
    key: K,
    [locales, options]: [Value; 2],
    make: impl FnOnce(&mut Vm) -> Completion<T>,
) -> Completion<Rc<T>> {
    const CAPACITY: usize = 8;
    if !options.is_undefined() || !(locales.is_undefined() || locales.is_string()) {
        return make(vm).map(Rc::new);
    }
    let locale = locales.as_string().map(|locale| locale.to_string());
    if let Some((.., service)) = vm.extension::<Recent<K, T>>().0.iter().find(|it| it.0 == key && it.1 == locale) {
        return Ok(service.clone());
    }
    let service = Rc::new(make(vm)?);
    let recent = &mut vm.extension::<Recent<K, T>>().0;
    recent.truncate(CAPACITY - 1);
    recent.insert(0, (key, locale, service.clone()));
    Ok(service)
}
