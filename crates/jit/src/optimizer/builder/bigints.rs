//! BigInts that have only ever fitted 64 bits are computed in registers, and allocated only where one is kept.

use smallblock_masm::Condition;
use smallblock_vm::Value;
use smallblock_vm::bigint::BigInt;
use smallblock_vm::operators::Arithmetic;

use super::Builder;
use crate::optimizer::ExitKind;
use crate::optimizer::graph::NodeId;
use crate::optimizer::operation::{Operation, Representation, Test};
use crate::optimizer::types::Type;

impl Builder<'_> {
    fn checked_long(&mut self, operation: Operation, inputs: &[NodeId]) -> NodeId {
        self.graph.fold(operation, inputs).unwrap_or_else(|| {
            let node = self.add(operation, inputs, Representation::Word, Type::INTERNAL);
            self.attach_exit(node, ExitKind::Guess);
            node
        })
    }

    pub(super) fn long(&mut self, node: NodeId) -> NodeId {
        match self.value_of(node).and_then(Value::cast).and_then(BigInt::as_i64) {
            Some(long) => self.graph.word(long as u64),
            None => self.checked_long(Operation::ToLong, &[node]),
        }
    }

    pub(super) fn long_arithmetic(&mut self, operator: Arithmetic, operands: [NodeId; 2]) {
        let long = self.checked_long(Operation::Long(operator), &operands);
        self.complete_with(|this| this.add(Operation::NewBigInt, &[long], Representation::Tagged, Type::BIGINT));
    }

    pub(super) fn compare_longs(&mut self, condition: Condition, operands: [NodeId; 2]) {
        let operands = operands.map(|it| self.long(it));
        self.jump_if(Test::Long(condition), &operands);
    }
}
