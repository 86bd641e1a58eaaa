//! Proxies. Field 0 (`Function::captures` for a callable one) is a record: the target, then the handler, both `null` once revoked.
//!
//! <https://tc39.es/ecma262/#sec-proxy-object-internal-methods-and-internal-slots>

use std::collections::HashSet;

use crate::cell::Kind;
use crate::function::{Call, Function};
use crate::key::PropertyKey;
use crate::library::Native;
use crate::object::{Array, Descriptor, Exotic, List, Object, Property, own};
use crate::record::Record;
use crate::string::names;
use crate::{Completion, Throw, Value, Vm, error, operators};

const TARGET: usize = 0;
const HANDLER: usize = 1;

pub fn new(vm: &mut Vm, target: Object, handler: Object) -> Object {
    static INVOKE: Native = Native::new("", 0, invoke);
    let parts = [target.into(), handler.into()];
    if target.kind().is_callable() {
        return *Function::exotic(vm, Kind::CallableProxy, Value::NULL, target.is_constructor(), &INVOKE, &parts);
    }
    let (proxy, parts) = (Object::new(vm, Kind::Proxy, None), Record::new(vm, &parts));
    proxy.set_field(vm, 0, parts.into());
    proxy
}

pub fn revoke(vm: &mut Vm, proxy: Object) {
    if let Some(parts) = proxy.field(0).cast::<Record>() {
        parts.set(vm, TARGET, Value::NULL);
        parts.set(vm, HANDLER, Value::NULL);
    }
}

/// A proxy's target and handler, unless it is revoked.
#[inline(always)]
pub fn target_and_handler(proxy: Object) -> Option<(Object, Object)> {
    let parts = proxy.field(0).cast::<Record>()?;
    parts.get(TARGET).as_object().zip(parts.get(HANDLER).as_object())
}

/// <https://tc39.es/ecma262/#sec-isarray>
#[inline]
pub fn is_array(vm: &mut Vm, value: Value) -> Completion<bool> {
    let Some(mut object) = value.as_object() else { return Ok(false) };
    while object.kind().is_proxy() {
        object = target_and_handler(object).ok_or_else(|| revoked(vm, &"IsArray"))?.0;
    }
    Ok(object.kind() == Kind::Array)
}

#[cold]
fn revoked(vm: &mut Vm, operation: &dyn std::fmt::Display) -> Throw {
    error::type_error(vm, &format!("Cannot perform '{operation}' on a proxy that has been revoked"))
}

/// One operation on a proxy.
struct Trap {
    name: PropertyKey,
    target: Object,
    handler: Object,
    method: Option<Value>,
}

/// Keeps forwarding to the target from being a tail call, so that a cycle through a proxy overflows the stack and ends.
impl Drop for Trap {
    #[inline(always)]
    fn drop(&mut self) {
        crate::cell::keep_alive(self.target.into());
    }
}

impl Trap {
    #[inline(always)]
    fn find(vm: &mut Vm, proxy: Object, name: PropertyKey) -> Completion<Self> {
        // Proxies that are each other's handlers branch without a call or a loop.
        vm.poll().and_then(|()| vm.check_native_stack())?;
        let (target, handler) = target_and_handler(proxy).ok_or_else(|| revoked(vm, &name))?;
        let method = Some(handler.get(vm, name)?).filter(|method| !method.is_nullish());
        match method {
            Some(method) if !method.is_callable() => Err(error::not_callable(vm, method)),
            _ => Ok(Self { name, target, handler, method }),
        }
    }

    /// Calls the handler's method, if it has one, with the target, the key and up to two more arguments.
    #[inline(always)]
    fn run(&self, vm: &mut Vm, key: Option<PropertyKey>, rest: &[Value]) -> Completion<Option<Value>> {
        let Some(method) = self.method else { return Ok(None) };
        let mut arguments = [self.target.value(); 4];
        let first = 1 + usize::from(key.is_some());
        if let Some(key) = key {
            arguments[1] = key.to_value(vm);
        }
        arguments[first..][..rest.len()].copy_from_slice(rest);
        method.call_inline(vm, self.handler.into(), &arguments[..first + rest.len()]).map(Some)
    }

    #[cold]
    fn violation<T>(&self, vm: &mut Vm, detail: std::fmt::Arguments) -> Completion<T> {
        Err(error::type_error(vm, &format!("'{}' on proxy: {detail}", self.name)))
    }

    /// Checks the claim, made by answering `verdict`, that the target could lack `key`.
    fn check_absence(&self, vm: &mut Vm, key: PropertyKey, verdict: &str) -> Completion<()> {
        let reason = match self.target.get_own(vm, key)? {
            Some(property) if !property.is_configurable() => "which is non-configurable in the proxy target",
            Some(_) if !self.target.is_extensible(vm)? => "but the proxy target is non-extensible",
            _ => return Ok(()),
        };
        self.violation(vm, format_args!("trap returned {verdict} for property '{key}' {reason}"))
    }

    /// Checks that a read may yield `value`, or that a write of it may succeed.
    #[inline(always)]
    fn check_value(&self, vm: &mut Vm, key: PropertyKey, value: Value, is_write: bool) -> Completion<()> {
        let is_free = matches!(self.target.kind(), Kind::Object | Kind::Array)
            && own::get(vm, self.target, key)
                .is_none_or(|it| it.is_configurable() || it.accessor().is_none() && it.is_writable());
        if is_free { Ok(()) } else { self.check_pinned_value(vm, key, value, is_write) }
    }

    fn check_pinned_value(&self, vm: &mut Vm, key: PropertyKey, value: Value, is_write: bool) -> Completion<()> {
        let Some(property) = self.target.get_own(vm, key)?.filter(|it| !it.is_configurable()) else { return Ok(()) };
        let (kind, conflict) = match property.accessor() {
            Some(accessor) if is_write && accessor.setter().is_undefined() => {
                ("non-configurable accessor", "and does not have a setter function")
            }
            Some(accessor) if !is_write && accessor.getter().is_undefined() && !value.is_undefined() => (
                "non-configurable accessor",
                "and does not have a getter function, but the trap did not return 'undefined'",
            ),
            None if !property.is_writable() && !operators::same_value(vm, value, property.value) => (
                "read-only and non-configurable data",
                if is_write { "with a different value" } else { "but the proxy did not return its actual value" },
            ),
            _ => return Ok(()),
        };
        self.violation(vm, format_args!("property '{key}' is a {kind} property on the proxy target {conflict}"))
    }

    /// Checks that the target's property, `actual`, may be described as `claim`.
    fn check_descriptor(
        &self,
        vm: &mut Vm,
        key: PropertyKey,
        claim: &Descriptor,
        actual: Option<Property>,
        is_extensible: bool,
    ) -> Completion<()> {
        let reason = match actual {
            None if !is_extensible => "cannot be added to the non-extensible proxy target",
            Some(actual) if !claim.is_compatible(vm, actual) => {
                "is incompatible with the existing property in the proxy target"
            }
            _ if claim.configurable == Some(false) && actual.is_none_or(Property::is_configurable) => {
                "is either non-existent or configurable in the proxy target"
            }
            Some(actual) if !actual.is_configurable() && actual.is_writable() && claim.writable == Some(false) => {
                "is non-configurable and writable in the proxy target"
            }
            _ => return Ok(()),
        };
        self.violation(vm, format_args!("trap accepted a descriptor for property '{key}' which {reason}"))
    }

    /// Turns the result of `ownKeys` into keys.
    fn collect_keys(&self, vm: &mut Vm, result: Value) -> Completion<List> {
        let Some(result) = result.as_object() else {
            return Err(error::type_error(vm, "CreateListFromArrayLike called on non-object"));
        };
        let mut keys = List::new(vm);
        for index in 0..result.array_like_length(vm)? {
            vm.poll()?;
            let value = result.get_index(vm, index)?;
            if !matches!(value.kind(), Some(Kind::String | Kind::Symbol)) {
                let message = format!("{} is not a valid property name", error::describe(vm, value));
                return Err(error::type_error(vm, &message));
            }
            let key = value.to_key(vm)?;
            keys.push_key(vm, key)?;
        }
        Ok(keys)
    }
}

/// A call or `new` of a callable proxy, which has no realm of its own.
fn invoke(vm: &mut Vm, call: Call) -> Completion {
    let realm = vm.top_frame.caller().data().realm;
    vm.in_realm(realm, |vm| forward_call(vm, call))
}

fn forward_call(vm: &mut Vm, call: Call) -> Completion {
    let new_target = call.new_target();
    let trap = Trap::find(vm, *call.callee(), if new_target.is_some() { names::construct() } else { names::apply() })?;
    if trap.method.is_none() {
        return match new_target {
            Some(_) => trap.target.value().construct(vm, call.args(), new_target).map(Value::from),
            None => trap.target.value().call(vm, call.this(), call.args()),
        };
    }
    let arguments = Array::from_values(vm, call.args()).into();
    let rest = new_target.map_or([call.this(), arguments], |new_target| [arguments, new_target.into()]);
    let result = trap.run(vm, None, &rest)?.filter(|result| new_target.is_none() || result.is_object());
    result.ok_or_else(|| error::type_error(vm, "proxy [[Construct]] must return an object"))
}

pub(crate) struct ProxyMethods;

impl Exotic for ProxyMethods {
    fn get_prototype(&self, vm: &mut Vm, proxy: Object) -> Completion<Option<Object>> {
        let trap = Trap::find(vm, proxy, names::get_prototype_of())?;
        let Some(result) = trap.run(vm, None, &[])? else { return trap.target.get_prototype(vm) };
        if !result.is_object() && !result.is_null() {
            return trap.violation(vm, format_args!("trap returned neither object nor null"));
        }
        if !trap.target.is_extensible(vm)? && trap.target.get_prototype(vm)? != result.as_object() {
            let detail = "proxy target is non-extensible but the trap did not return its actual prototype";
            return trap.violation(vm, format_args!("{detail}"));
        }
        Ok(result.as_object())
    }

    fn set_prototype(&self, vm: &mut Vm, proxy: Object, prototype: Option<Object>) -> Completion<bool> {
        let trap = Trap::find(vm, proxy, names::set_prototype_of())?;
        let Some(result) = trap.run(vm, None, &[prototype.map_or(Value::NULL, Value::from)])? else {
            return trap.target.set_prototype(vm, prototype);
        };
        if result.to_boolean() && !trap.target.is_extensible(vm)? && trap.target.get_prototype(vm)? != prototype {
            let detail = "trap returned truish for setting a new prototype on the non-extensible proxy target";
            return trap.violation(vm, format_args!("{detail}"));
        }
        Ok(result.to_boolean())
    }

    fn is_extensible(&self, vm: &mut Vm, proxy: Object) -> Completion<bool> {
        let trap = Trap::find(vm, proxy, names::is_extensible())?;
        let claim = trap.run(vm, None, &[])?;
        let actual = trap.target.is_extensible(vm)?;
        if claim.is_some_and(|claim| claim.to_boolean() != actual) {
            let detail = "trap result does not reflect extensibility of proxy target";
            return trap.violation(vm, format_args!("{detail} (which is '{actual}')"));
        }
        Ok(actual)
    }

    fn prevent_extensions(&self, vm: &mut Vm, proxy: Object) -> Completion<bool> {
        let trap = Trap::find(vm, proxy, names::prevent_extensions())?;
        let Some(result) = trap.run(vm, None, &[])? else { return trap.target.prevent_extensions(vm) };
        if result.to_boolean() && trap.target.is_extensible(vm)? {
            return trap.violation(vm, format_args!("trap returned truish but the proxy target is extensible"));
        }
        Ok(result.to_boolean())
    }

    fn get_own(&self, vm: &mut Vm, proxy: Object, key: PropertyKey) -> Completion<Option<Property>> {
        let trap = Trap::find(vm, proxy, names::get_own_property_descriptor())?;
        let Some(result) = trap.run(vm, Some(key), &[])? else { return trap.target.get_own(vm, key) };
        if result.is_undefined() {
            return trap.check_absence(vm, key, "undefined").map(|()| None);
        }
        if !result.is_object() {
            return trap.violation(vm, format_args!("trap returned neither object nor undefined for property '{key}'"));
        }
        let (actual, is_extensible) = (trap.target.get_own(vm, key)?, trap.target.is_extensible(vm)?);
        let claim = Descriptor::from_value(vm, result)?.apply(vm, None);
        trap.check_descriptor(vm, key, &claim.into(), actual, is_extensible)?;
        Ok(Some(claim))
    }

    fn define(&self, vm: &mut Vm, proxy: Object, key: PropertyKey, descriptor: &Descriptor) -> Completion<bool> {
        let trap = Trap::find(vm, proxy, names::define_property())?;
        if trap.method.is_none() {
            return trap.target.define(vm, key, descriptor);
        }
        let description = descriptor.to_object(vm)?;
        if !trap.run(vm, Some(key), &[description.into()])?.is_some_and(Value::to_boolean) {
            return Ok(false);
        }
        let (actual, is_extensible) = (trap.target.get_own(vm, key)?, trap.target.is_extensible(vm)?);
        trap.check_descriptor(vm, key, descriptor, actual, is_extensible).map(|()| true)
    }

    fn delete(&self, vm: &mut Vm, proxy: Object, key: PropertyKey) -> Completion<bool> {
        let trap = Trap::find(vm, proxy, names::delete_property())?;
        let Some(result) = trap.run(vm, Some(key), &[])? else { return trap.target.delete(vm, key) };
        if result.to_boolean() { trap.check_absence(vm, key, "truish").map(|()| true) } else { Ok(false) }
    }

    fn own_keys(&self, vm: &mut Vm, proxy: Object) -> Completion<List> {
        let trap = Trap::find(vm, proxy, names::own_keys())?;
        let Some(result) = trap.run(vm, None, &[])? else { return trap.target.own_keys(vm) };
        // The list keeps the set's keys alive.
        let keys = trap.collect_keys(vm, result)?;
        let mut claimed = HashSet::with_capacity_and_hasher(keys.len(), foldhash::fast::RandomState::default());
        if let Some(key) = keys.keys().find(|&key| !claimed.insert(key)) {
            return trap.violation(vm, format_args!("trap returned duplicate entries for '{key}'"));
        }
        let (is_extensible, actual) = (trap.target.is_extensible(vm)?, trap.target.own_keys(vm)?);
        let mut missing = None;
        for key in actual.keys() {
            let is_pinned = trap.target.get_own(vm, key)?.is_some_and(|property| !property.is_configurable());
            if !claimed.remove(&key) && (is_pinned || !is_extensible) {
                missing.get_or_insert(key);
            }
        }
        if let Some(key) = missing {
            return trap.violation(vm, format_args!("trap result did not include '{key}'"));
        }
        if !is_extensible && !claimed.is_empty() {
            return trap.violation(vm, format_args!("trap returned extra keys but proxy target is non-extensible"));
        }
        Ok(keys)
    }

    fn has(&self, vm: &mut Vm, proxy: Object, key: PropertyKey) -> Completion<bool> {
        let trap = Trap::find(vm, proxy, names::has())?;
        let Some(result) = trap.run(vm, Some(key), &[])? else { return trap.target.has(vm, key) };
        if result.to_boolean() { Ok(true) } else { trap.check_absence(vm, key, "falsish").map(|()| false) }
    }

    fn get(&self, vm: &mut Vm, proxy: Object, key: PropertyKey, receiver: Value) -> Completion {
        let trap = Trap::find(vm, proxy, names::get())?;
        let Some(value) = trap.run(vm, Some(key), &[receiver])? else {
            return trap.target.get_with_receiver(vm, key, receiver);
        };
        trap.check_value(vm, key, value, false).map(|()| value)
    }

    fn set(&self, vm: &mut Vm, proxy: Object, key: PropertyKey, value: Value, receiver: Value) -> Completion<bool> {
        let trap = Trap::find(vm, proxy, names::set())?;
        let Some(result) = trap.run(vm, Some(key), &[value, receiver])? else {
            return trap.target.set_with_receiver(vm, key, value, receiver);
        };
        if result.to_boolean() { trap.check_value(vm, key, value, true).map(|()| true) } else { Ok(false) }
    }
}
