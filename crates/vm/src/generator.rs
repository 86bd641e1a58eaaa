//! The drivers of coroutines: what the interpreter calls.

use smallblock_bytecode::SuspendReason;

use crate::coroutine::Coroutine;
use crate::function::Function;
use crate::{Completion, Value, Vm};

/// `Runtime::NewCoroutine`: a `Coroutine::new` with its owner (generator object, promise, ...).
pub(crate) fn new_coroutine(_vm: &mut Vm, _function: Function) -> Completion<Coroutine> {
    todo!()
}
/// Called by `Suspend` before the registers are saved. The result is what the function then returns to its caller or to
/// `Coroutine::resume`: the generator object at `Start`, the value at a yield, an async function's promise at `Await`.
/// A throw happens at the `Suspend` instruction.
pub(crate) fn suspended(_vm: &mut Vm, _coroutine: Coroutine, _reason: SuspendReason, _value: Value) -> Completion {
    todo!()
}
/// `Runtime::AsyncResolve` and `AsyncReject`.
pub(crate) fn settle(_vm: &mut Vm, _coroutine: Coroutine, _outcome: Result<Value, Value>) -> Completion {
    todo!()
}
/// `Runtime::GetAsyncIterator`.
pub(crate) fn get_async_iterator(_vm: &mut Vm, _iterable: Value) -> Completion {
    todo!()
}
/// `Runtime::GetDisposer`.
pub fn get_disposer(_vm: &mut Vm, _resource: Value, _is_async: bool) -> Completion {
    todo!()
}
