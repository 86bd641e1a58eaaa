//! `$262`, through which the conformance suite reaches the host.
//! <https://github.com/tc39/test262/blob/main/INTERPRETING.md>

mod agent;

use smallblock_vm::gc::{self, Collection};
use smallblock_vm::library::{self, Content, Declaration, Native, getter, link, method, property};
use smallblock_vm::object::own;
use smallblock_vm::typed_array::ArrayBuffer;
use smallblock_vm::{
    Attributes, Call, Completion, Function, Intrinsic, Object, Property, PropertyKey, Realm, Value, Vm, error, names,
    script, symbols,
};

const GLOBALS: &[Declaration] =
    &[property("$262", Content::Computed(|vm| object_with(vm, &[HOST])), Attributes::HIDDEN)];

const HOST: &[Declaration] = &[
    property("AbstractModuleSource", Content::Computed(abstract_module_source), Attributes::HIDDEN),
    property("agent", Content::Computed(|vm| object_with(vm, &[agent::METHODS])), Attributes::HIDDEN),
    method("createRealm", 0, create_realm),
    method("detachArrayBuffer", 1, detach_array_buffer),
    method("evalScript", 1, eval_script),
    method("gc", 0, collect),
    link("global", Intrinsic::Global),
];

pub fn install(vm: &mut Vm) {
    let global = vm.intrinsic(Intrinsic::Global);
    library::declare(vm, global, &[GLOBALS]);
}

fn object_with(vm: &mut Vm, tables: &'static [&'static [Declaration]]) -> Value {
    let object = Object::plain(vm);
    library::declare(vm, object, tables);
    object.into()
}

/// Only WebAssembly has subclasses of it, so there are no instances, and nothing else leads to it.
/// <https://tc39.es/proposal-source-phase-imports/#sec-%abstractmodulesource%>
fn abstract_module_source(vm: &mut Vm) -> Value {
    static CONSTRUCTOR: Native = Native::constructor("AbstractModuleSource", 0, |vm, _| {
        Err(error::type_error(vm, "Abstract class AbstractModuleSource not directly constructable"))
    });
    const PROTOTYPE: &[Declaration] =
        &[getter("[Symbol.toStringTag]", |_, _| Ok(Value::UNDEFINED)).keyed_by(symbols::to_string_tag)];
    let (constructor, prototype) = (*Function::native(vm, &CONSTRUCTOR, &[]), Object::plain(vm));
    library::declare(vm, prototype, &[PROTOTYPE]);
    own::put(vm, prototype, names::constructor(), Property::new(constructor, Attributes::HIDDEN));
    own::put(vm, constructor, names::prototype(), Property::new(prototype, Attributes::empty()));
    constructor.into()
}

fn create_realm(vm: &mut Vm, _call: Call) -> Completion {
    let realm = Realm::new(vm);
    vm.in_realm(realm, |vm| {
        install(vm);
        let key = PropertyKey::named(vm, "$262");
        vm.intrinsic(Intrinsic::Global).get(vm, key)
    })
}

fn detach_array_buffer(vm: &mut Vm, call: Call) -> Completion {
    call.arg(0).cast::<ArrayBuffer>().inspect(|buffer| buffer.detach(vm));
    Ok(Value::NULL)
}

fn eval_script(vm: &mut Vm, call: Call) -> Completion {
    let text = call.arg(0).to_js_string(vm)?;
    let source = script::anonymous_source(vm, text)?;
    script::run(vm, source)
}

fn collect(vm: &mut Vm, _call: Call) -> Completion {
    gc::collect(vm, Collection::Full);
    Ok(Value::UNDEFINED)
}
