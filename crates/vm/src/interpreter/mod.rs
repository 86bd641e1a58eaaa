use crate::frame::Frame;
use crate::{Completion, Throw, Vm};
use smallblock_bytecode::Offset;
pub(crate) fn call(_vm: &mut Vm, _frame: Frame) -> Completion {
    todo!()
}
pub(crate) fn resume(_vm: &mut Vm, _frame: Frame, _offset: Offset) -> Completion {
    todo!()
}
pub(crate) fn resume_throwing(_vm: &mut Vm, _frame: Frame, _thrown: Throw) -> Completion {
    todo!()
}
