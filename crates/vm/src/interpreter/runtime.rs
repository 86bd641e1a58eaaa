//! The rare operations that `CallRuntime` names.

use smallblock_bytecode::{ErrorClass, MethodKind, Runtime};

use super::handlers::{Context, handlers};
use super::variables::uninitialized;
use super::{globals, properties};
use crate::cache::{StoreMode, shared};
use crate::cell::Kind;
use crate::coroutine::Coroutine;
use crate::iterator::{self, IteratorRecord};
use crate::key::{PropertyKey, Symbol, symbols};
use crate::object::dictionary::Dictionary;
use crate::object::{Array, Attributes, Descriptor, List, Object, Property, own};
use crate::realm::Intrinsic;
use crate::string::{JsString, StringBuilder, names};
use crate::value::Handle;
use crate::{Completion, Value, Vm, arguments, error, frame, generator, module, script};

handlers! {
    CallRuntime(it, vm, at) => call(vm, at, it.function, at.read_all(it.arguments));
}

/// An argument whose type the generator guarantees.
fn known<T: Handle>(value: Value) -> T {
    value.cast().expect("bytecode passes the types that a runtime operation declares")
}

#[inline(never)]
fn call(vm: &mut Vm, at: Context, function: Runtime, arguments: &[Value]) -> Completion {
    let [a, b, c, d, e] = std::array::from_fn(|index| arguments.get(index).copied().unwrap_or(Value::UNDEFINED));
    let name = PropertyKey::from_raw;
    let done = |()| Value::UNDEFINED;
    match function {
        Runtime::ThrowError => Err(throw_error(vm, a, known(b))),
        Runtime::Concatenate => JsString::concat_all(vm, arguments).map(Value::from),
        Runtime::ToObject => a.to_object(vm).map(Value::from),
        Runtime::CheckDestructurable if a.is_nullish() => Err(error::not_destructurable(vm, a, b)),
        Runtime::CheckDestructurable => Ok(Value::UNDEFINED),

        Runtime::DeclareGlobals => globals::declare(vm, known(a), b.to_boolean()).map(done),
        Runtime::InitializeGlobalFunction => globals::initialize_function(vm, name(a), b, c.to_boolean()).map(done),
        Runtime::InitializeGlobalLexical => {
            globals::initialize_lexical(vm, name(a), b);
            Ok(Value::UNDEFINED)
        }
        Runtime::SetGlobalBlockFunction => globals::unless_shadowed(vm, name(a))
            .map_or(Ok(()), |global| shared::store(vm, global.into(), name(a), b, StoreMode::Sloppy))
            .map(done),
        Runtime::DeleteGlobal => globals::unless_shadowed(vm, name(a))
            .map_or(Ok(false), |global| global.delete(vm, name(a)))
            .map(Value::from),
        Runtime::GlobalThis => Ok(vm.intrinsic(Intrinsic::Global).into()),

        Runtime::WithHas => with_has(vm, known(a), name(b)).map(Value::from),
        Runtime::NewVariableObject => Ok(Object::new(vm, Kind::Object, None).into()),
        Runtime::IsEval => Ok((a == vm.intrinsic(Intrinsic::Eval).into()).into()),
        Runtime::DirectEval => {
            script::direct_eval(vm, a, b, &at.data.code().eval_scopes[c.as_int().unwrap_or(0) as usize])
        }
        Runtime::MapArguments => {
            arguments::map(vm, known(a), b, known(c));
            Ok(Value::UNDEFINED)
        }

        Runtime::CallWithArray => a.apply(vm, b, known(c)),
        Runtime::ConstructWithArray => {
            known::<Object>(c).to_arguments(vm).and_then(|list| a.construct(vm, &list, b.as_object())).map(Value::from)
        }
        Runtime::AppendSpread => append_spread(vm, known(a), b).map(done),
        Runtime::Spread => match iterator::as_untouched_array(vm, a).filter(|array| array.is_plain(vm)) {
            Some(array) => Ok(array.into()),
            None => IteratorRecord::open(vm, a)?.collect(vm).map(|list| list.into_array().into()),
        },
        Runtime::AppendRest => IteratorRecord(known(b)).append_to(vm, known(a)).map(done),
        Runtime::CopyProperties => copy_properties(vm, known(a), b, &arguments[2..]).map(done),
        Runtime::SetLiteralPrototype => {
            Ok((b.is_object() || b.is_null()).then(|| own::set_prototype(vm, known(a), b))).map(|_| Value::UNDEFINED)
        }
        Runtime::DefineMethod => define_method(vm, known(a), b, c, method_kind(d), e.to_boolean()).map(done),
        Runtime::SetFunctionName => set_function_name(vm, known(a), b, method_kind(c)).map(done),
        Runtime::SetStrict => b.to_key(vm).and_then(|key| shared::store(vm, a, key, c, StoreMode::Strict)).map(done),
        Runtime::SetGlobalStrict => globals::store_strictly(vm, name(a), b).map(done),
        Runtime::DeleteStrict => properties::delete(vm, a, b, true),

        Runtime::NewClass => new_class(vm, known(a), b).map(Value::from),
        Runtime::NewPrivateName => Ok(Symbol::new_private(vm, a.as_string()).into()),
        Runtime::HasPrivate => match a.as_object() {
            Some(object) => Ok(own::get(vm, object, name(b)).is_some().into()),
            None => crate::cache::has_element(vm, a, b).map(Value::from),
        },
        Runtime::GetSuper => get_super(vm, a, b, c),
        Runtime::SetSuper => set_super(vm, a, b, c, d, e.to_boolean()).map(done),
        Runtime::DerivedResult if a.is_object() => Ok(a),
        Runtime::DerivedResult => b.present().filter(|_| a.is_undefined()).ok_or_else(|| missing_instance(vm, a)),

        Runtime::NewCoroutine => generator::new_coroutine(vm, known(a)).map(|coroutine| coroutine.0.into()),
        Runtime::AsyncResolve => generator::settle(vm, Coroutine::from_value(a), Ok(b)),
        Runtime::AsyncReject => generator::settle(vm, Coroutine::from_value(a), Err(b)),
        Runtime::GetIterator => iterator::get_iterator(vm, a).map(Value::from),
        Runtime::GetAsyncIterator => generator::get_async_iterator(vm, a),
        Runtime::CheckIteratorResult => iterator::expect_result(vm, a).map(Value::from),
        Runtime::GetDisposer => generator::get_disposer(vm, a, b.to_boolean()),
        Runtime::NewSuppressedError => Ok(error::suppressed(vm, a, b).into()),
        Runtime::DynamicImport => module::dynamic_import(vm, vm.top_frame.callee(), a, b, c.to_boolean()),
        Runtime::ImportMeta => module::import_meta(vm, vm.top_frame.callee()),
    }
}

fn throw_error(vm: &mut Vm, class: Value, message: JsString) -> crate::Throw {
    let prototype = match class.as_int() {
        Some(class) if class == ErrorClass::Reference as i32 => Intrinsic::ReferenceErrorPrototype,
        _ => Intrinsic::TypeErrorPrototype,
    };
    error::throw(vm, prototype, &message.to_string())
}

fn method_kind(value: Value) -> MethodKind {
    [MethodKind::Getter, MethodKind::Setter]
        .into_iter()
        .find(|&kind| value == Value::int(kind as i32))
        .unwrap_or(MethodKind::Method)
}

/// <https://tc39.es/ecma262/#sec-object-environment-records-hasbinding-n>
fn with_has(vm: &mut Vm, object: Object, name: PropertyKey) -> Completion<bool> {
    if !object.has(vm, name)? {
        return Ok(false);
    }
    let unscopables = object.get(vm, symbols::unscopables())?.as_object();
    unscopables.map_or(Ok(true), |names| names.get(vm, name).map(|is_hidden| !is_hidden.to_boolean()))
}

fn append_spread(vm: &mut Vm, target: Array, iterable: Value) -> Completion<()> {
    if let Some(source) = iterator::as_untouched_array(vm, iterable)
        .filter(|source| source.is_plain(vm) || source.is_packed(source.length().into()))
    {
        if source.is_packed(source.length().into()) {
            return target.extend_from(vm, source, 0..source.length() as usize);
        }
        target.reserve(vm, target.length() as usize + source.length() as usize)?;
        return (0..source.length() as usize)
            .try_for_each(|index| target.push(vm, source.element(index).unwrap_or(Value::UNDEFINED)));
    }
    IteratorRecord::open(vm, iterable)?.append_to(vm, target)
}

/// <https://tc39.es/ecma262/#sec-copydataproperties>
fn copy_properties(vm: &mut Vm, target: Object, source: Value, excluded: &[Value]) -> Completion<()> {
    if source.is_nullish() {
        return Ok(());
    }
    if excluded.is_empty() {
        return source.to_object(vm).and_then(|source| target.spread(vm, source));
    }
    let mut keys = List::new(vm);
    for value in excluded {
        let key = value.to_key(vm)?;
        keys.push_key(vm, key)?;
    }
    let is_wanted = |key: PropertyKey| !keys.contains(&key.raw());
    source.to_object(vm)?.for_each_enumerable(vm, is_wanted, |vm, key, value| target.create(vm, key, value))
}

fn define_method(
    vm: &mut Vm,
    object: Object,
    key: Value,
    function: Value,
    kind: MethodKind,
    is_enumerable: bool,
) -> Completion<()> {
    let mut descriptor =
        Descriptor { enumerable: Some(is_enumerable), configurable: Some(true), ..Descriptor::default() };
    match kind {
        MethodKind::Method => (descriptor.value, descriptor.writable) = (Some(function), Some(true)),
        MethodKind::Getter => descriptor.get = Some(function),
        MethodKind::Setter => descriptor.set = Some(function),
    }
    let key = key.to_key(vm)?;
    object.define_or_throw(vm, key, &descriptor)
}

/// <https://tc39.es/ecma262/#sec-setfunctionname>
fn set_function_name(vm: &mut Vm, function: Object, key: Value, kind: MethodKind) -> Completion<()> {
    // A class may have defined a static member called `name` by now.
    if own::get(vm, function, names::name()).is_none_or(|name| name.attributes != Attributes::CONFIGURABLE) {
        return Ok(());
    }
    let mut name = StringBuilder::default();
    name.push_str(["", "get ", "set "][kind as usize]);
    match key.cast::<Symbol>() {
        Some(symbol) => {
            if let Some(description) = symbol.description(vm) {
                name.push_str(if symbol.is_private() { "" } else { "[" });
                name.push_string(vm, description);
                name.push_str(if symbol.is_private() { "" } else { "]" });
            }
        }
        None => key.to_js_string(vm).map(|text| name.push_string(vm, text))?,
    }
    let name = name.finish(vm)?;
    own::put(vm, function, names::name(), Property::new(name, Attributes::CONFIGURABLE));
    Ok(())
}

/// The part of <https://tc39.es/ecma262/#sec-runtime-semantics-classdefinitionevaluation> that links the prototypes.
fn new_class(vm: &mut Vm, class: Object, heritage: Value) -> Completion<Object> {
    let parent = match heritage {
        Value::HOLE => vm.intrinsic(Intrinsic::ObjectPrototype).into(),
        Value::NULL => Value::NULL,
        _ if heritage.as_constructor().is_some() => heritage.get(vm, names::prototype())?,
        _ => {
            let message =
                format!("Class extends value {} is not a constructor or null", error::describe_bare(vm, heritage));
            return Err(error::type_error(vm, &message));
        }
    };
    if !parent.is_object() && !parent.is_null() {
        let message =
            format!("Class extends value does not have valid prototype property {}", error::describe_bare(vm, parent));
        return Err(error::type_error(vm, &message));
    }
    // Both are bound to be watched, so shapes for their members would be wasted.
    let prototype = Object::new(vm, Kind::Object, parent.as_object());
    Dictionary::convert(vm, prototype, 1);
    Dictionary::convert(vm, class, 1);
    if heritage.is_object() {
        own::set_prototype(vm, class, heritage);
    }
    own::put(vm, prototype, names::constructor(), Property::new(class, Attributes::HIDDEN));
    own::put(vm, class, names::prototype(), Property::new(prototype, Attributes::empty()));
    Ok(prototype)
}

/// What a derived constructor throws when it has no object to return. The specification has left its realm by then.
#[cold]
fn missing_instance(vm: &mut Vm, returned: Value) -> crate::Throw {
    let realm = frame::activations(vm).nth(1).map_or(vm.realm(), |caller| caller.function.data().realm);
    vm.in_realm(realm, |vm| match returned {
        Value::UNDEFINED => uninitialized(vm, names::this()),
        _ => error::type_error(vm, "Derived constructors may only return object or undefined"),
    })
}

fn get_super(vm: &mut Vm, base: Value, key: Value, this: Value) -> Completion {
    let key = if base.is_null() && key.is_object() { None } else { Some(key.to_key(vm)?) };
    let Some((object, key)) = base.as_object().zip(key) else { return Err(error::nullish_load(vm, base, key)) };
    base.peek(vm, key).map_or_else(|| object.get_with_receiver(vm, key, this), Ok)
}

fn set_super(vm: &mut Vm, base: Value, key: Value, value: Value, this: Value, is_strict: bool) -> Completion<()> {
    let key = if base.is_null() && key.is_object() { None } else { Some(key.to_key(vm)?) };
    let Some((object, key)) = base.as_object().zip(key) else { return Err(error::nullish_store(vm, base, key)) };
    if object.set_with_receiver(vm, key, value, this)? || !is_strict {
        Ok(())
    } else {
        Err(error::refused_assignment(vm, this, key))
    }
}
