use smallblock_vm::{Completion, JsString, Object, Value, Vm};
pub fn compile_literal(_vm: &mut Vm, _pattern: JsString, _flags: JsString) -> Completion {
    todo!()
}
pub fn instantiate_literal(_vm: &mut Vm, _compiled: Value) -> Object {
    todo!()
}
