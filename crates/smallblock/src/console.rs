//! `console` and `print`.

use std::io::Write;

use smallblock_vm::library::{self, Content, Declaration, method, property};
use smallblock_vm::record::Payload;
use smallblock_vm::{Attributes, Call, Completion, Intrinsic, Object, Value, Variant, Vm, error};

#[derive(Default)]
struct Streams(Vec<Box<dyn Write + Send>>);

impl Payload for Streams {}

const OUTPUT: usize = 0;
const ERRORS: usize = 1;

const GLOBALS: &[Declaration] =
    &[property("console", Content::Computed(console), Attributes::HIDDEN), method("print", 0, write::<OUTPUT>)];

const METHODS: &[Declaration] = &[
    method("log", 0, write::<OUTPUT>),
    method("info", 0, write::<OUTPUT>),
    method("debug", 0, write::<OUTPUT>),
    method("warn", 0, write::<ERRORS>),
    method("error", 0, write::<ERRORS>),
];

pub fn install(vm: &mut Vm, output: Box<dyn Write + Send>, errors: Box<dyn Write + Send>) {
    vm.extension::<Streams>().0 = vec![output, errors];
    let global = vm.intrinsic(Intrinsic::Global);
    library::declare(vm, global, &[GLOBALS]);
}

fn console(vm: &mut Vm) -> Value {
    let console = Object::plain(vm);
    library::declare(vm, console, &[METHODS]);
    console.into()
}

fn write<const STREAM: usize>(vm: &mut Vm, call: Call) -> Completion {
    let parts = call.args().iter().map(|&value| show(vm, value)).collect::<Completion<Vec<_>>>()?;
    let line = parts.join(" ") + "\n";
    match vm.extension::<Streams>().0[STREAM].write_all(line.as_bytes()) {
        Ok(()) => Ok(Value::UNDEFINED),
        Err(cause) => {
            Err(error::throw(vm, Intrinsic::ErrorPrototype, &format!("Cannot write to the console: {cause}")))
        }
    }
}

fn show(vm: &mut Vm, value: Value) -> Completion<String> {
    Ok(match value.variant() {
        Variant::Symbol(symbol) => symbol.to_string(),
        _ => value.to_js_string(vm)?.to_string(),
    })
}
