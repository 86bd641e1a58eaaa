//! Spreading and applying arrays whose elements are known, such as the rest parameter of an inlined function.

use smallblock_bytecode::Runtime;
use smallblock_bytecode::opcode::{Append, CallRuntime};
use smallblock_vm::Value;
use smallblock_vm::iterator::Walk;

use super::Builder;
use super::calls::Invocation;
use super::objects::LARGEST_INLINE_CELL;
use crate::convention::address_of;
use crate::optimizer::graph::NodeId;
use crate::optimizer::operation::{Operation, Test};
use crate::optimizer::types::Type;
use crate::runtime;

impl Builder<'_> {
    /// The elements of an array that this code has made, without holes, if nothing can have changed it since.
    pub(super) fn known_elements(&self, array: NodeId) -> Option<Vec<NodeId>> {
        let elements = &self.graph[array].inputs;
        // Holes are always constants.
        let is_packed = || elements.iter().all(|&it| self.graph[it].ty != Type::HOLE);
        (self.path.unchanged_arrays.contains(&array) && is_packed()).then(|| elements.to_vec())
    }

    /// Puts a longer array in place of one under construction. False, having done nothing, if that is not known.
    fn lengthen(&mut self, array: NodeId, more: &[NodeId]) -> bool {
        let Some(elements) = self.known_elements(array).filter(|it| it.len() + more.len() <= LARGEST_INLINE_CELL)
        else {
            return false;
        };
        let longer = self.new_array(&[&elements, more].concat());
        self.path.registers.iter_mut().filter(|it| **it == array).for_each(|it| *it = longer);
        self.complete_with_value(Value::UNDEFINED);
        true
    }

    pub(super) fn append(&mut self, it: Append) {
        let (array, value) = (self.read(it.array), self.read(it.value));
        if !self.lengthen(array, &[value]) {
            self.generic();
        }
    }

    pub(super) fn spread(&mut self, it: CallRuntime) {
        let inputs: Vec<NodeId> = it.arguments.iter().map(|register| self.get(register)).collect();
        match (it.function, &*inputs, inputs.last().and_then(|&array| self.known_elements(array))) {
            (Runtime::AppendSpread, &[array, _], Some(more))
                if self.assume_plain_iteration(Walk::ARRAY) && self.lengthen(array, &more) => {}
            (Runtime::CallWithArray, &[callee, this, _], arguments @ Some(_)) => {
                let frequency = self.activation.frequency;
                self.invoke(Invocation { callee, this, new_target: None, arguments, frequency }, None);
            }
            (Runtime::CallWithArray, &[callee, this, array], None) => self.apply(callee, this, array),
            (Runtime::Spread, &[array], Some(_)) if self.assume_plain_iteration(Walk::ARRAY) => self.complete(array),
            (Runtime::Spread, &[iterable], None)
                if self.assume_plain_iteration(Walk::ARRAY) && self.assume(self.vm.no_prototype_elements) =>
            {
                let shape = self.array_shape();
                let tests = [Test::Is(Type::ARRAY), Test::Shapes(self.shape_set(&[shape])), Test::Lacks(u8::MAX)];
                let others = tests.map(|test| self.branch(test, &[iterable]));
                if self.path.is_live() {
                    self.complete(iterable);
                }
                self.merge(others.into());
                if self.path.is_live() {
                    self.generic();
                }
            }
            _ => self.generic(),
        }
    }

    /// Calls a value with the elements of an array.
    pub(super) fn apply(&mut self, callee: NodeId, this: NodeId, array: NodeId) {
        let apply = Operation::runtime(address_of!(runtime::apply));
        self.complete_with(|builder| builder.call_out(apply, &[callee, this, array], Type::VISIBLE));
    }
}
