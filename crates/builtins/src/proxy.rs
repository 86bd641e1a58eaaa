//! `Proxy`. The traps are in the VM. <https://tc39.es/ecma262/#sec-proxy-objects>

use smallblock_vm::library::{Base, Definition, Native, method};
use smallblock_vm::{Call, Completion, Function, Intrinsic, Object, PropertyKey, Value, Vm, error, proxy};

use crate::receiver;

pub static CONSTRUCTOR: Definition = Definition {
    base: Base::Function(Native::constructor("Proxy", 2, construct)),
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[&[method("revocable", 2, revocable)]],
};

fn create(vm: &mut Vm, call: Call) -> Completion<Object> {
    match call.arg(0).as_object().zip(call.arg(1).as_object()) {
        Some((target, handler)) => Ok(proxy::new(vm, target, handler)),
        None => Err(error::type_error(vm, "Cannot create proxy with a non-object as target or handler")),
    }
}

/// <https://tc39.es/ecma262/#sec-proxy-target-handler>
fn construct(vm: &mut Vm, call: Call) -> Completion {
    receiver::new_target(vm, call, "Proxy")?;
    create(vm, call).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-proxy.revocable>
fn revocable(vm: &mut Vm, call: Call) -> Completion {
    static REVOKE: Native = Native::new("", 0, revoke);
    let proxy = create(vm, call)?.value();
    let (revoke, result) = (Function::native(vm, &REVOKE, &[proxy]), Object::plain(vm));
    for (name, value) in [("proxy", proxy), ("revoke", revoke.into())] {
        let key = PropertyKey::named(vm, name);
        result.create(vm, key, value)?;
    }
    Ok(result.into())
}

fn revoke(vm: &mut Vm, call: Call) -> Completion {
    if let Some(proxy) = call.capture(0).as_object() {
        call.set_capture(vm, 0, Value::NULL);
        proxy::revoke(vm, proxy);
    }
    Ok(Value::UNDEFINED)
}
