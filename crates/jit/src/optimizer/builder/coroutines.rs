//! Generators and async functions.

use smallblock_bytecode::opcode::{self, CallRuntime, Suspend};
use smallblock_bytecode::{Runtime, SuspendReason};
use smallblock_vm::Value;
use smallblock_vm::coroutine::{FIRST_REGISTER, IS_RETURNING, OWNER, STATE};

use super::Builder;
use super::variables::record_field;
use crate::convention::address_of;
use crate::optimizer::graph::NodeId;
use crate::optimizer::operation::{Operation, Test};
use crate::optimizer::types::Type;
use crate::runtime;

impl Builder<'_> {
    pub(super) fn suspend(&mut self, it: Suspend) {
        let (data, coroutine, value) = (self.activation.data, self.read(it.coroutine), self.read(it.value));
        let suspension = data.suspensions().at(self.activation.offset);
        for (field, &register) in (FIRST_REGISTER..).zip(&suspension.registers) {
            let value = self.get(register);
            self.effect(Operation::Store(record_field(field)), &[coroutine, value]);
            if value != coroutine {
                self.barrier(coroutine, value);
            }
        }
        let result = match suspension.reason {
            SuspendReason::Yield | SuspendReason::YieldResult => value,
            SuspendReason::Start if data.info.as_ref().is_some_and(|it| it.is_generator) => {
                self.load(coroutine, record_field(OWNER), Type::OTHER_OBJECT)
            }
            reason => {
                let is_await = self.constant((reason == SuspendReason::Await).into());
                let operation = Operation::Runtime { function: address_of!(runtime::suspended), completes: false };
                self.call_out(operation, &[coroutine, is_await, value], Type::all())
            }
        };
        let state = self.graph.int(suspension.state);
        self.store(coroutine, record_field(STATE), state);
        self.leave(result);
    }

    pub(super) fn jump_if_returning(&mut self, it: opcode::Test) {
        let (coroutine, truth) = (self.read(it.operand), self.constant(Value::TRUE));
        let is_returning = self.load(coroutine, record_field(IS_RETURNING), Type::ODDBALL);
        self.jump_if(Test::Same, &[is_returning, truth]);
    }

    /// Lowers what each call of a coroutine does, or else returns false, having done nothing.
    pub(super) fn coroutine_runtime(&mut self, it: CallRuntime) -> bool {
        let (function, ty) = match it.function {
            Runtime::NewCoroutine => (address_of!(runtime::new_coroutine), Type::INTERNAL),
            Runtime::AsyncResolve => (address_of!(runtime::resolve), Type::OTHER_OBJECT),
            _ => return false,
        };
        let inputs: Vec<NodeId> = it.arguments.iter().map(|register| self.get(register)).collect();
        self.complete_with(|this| this.call_out(Operation::runtime(function), &inputs, ty));
        true
    }
}
