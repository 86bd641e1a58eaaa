//! Builtins of arrays and views that become loops and memory accesses.

use smallblock_masm::Condition;
use smallblock_vm::library::ArrayLoop;
use smallblock_vm::supplied::{self, Family, Key};
use smallblock_vm::typed_array::Element;
use smallblock_vm::{Kind, Value};

use super::Builder;
use super::calls::Invocation;
use super::elements::{BYTES, FIXED_LENGTH, IN_BOUNDS, LENGTH};
use crate::convention::address_of;
use crate::optimizer::graph::NodeId;
use crate::optimizer::operation::{IntOperator, Operation, Representation, Test};
use crate::optimizer::types::Type;
use crate::runtime;

impl Builder<'_> {
    /// Calls the script that loops for a method such as `map`, with the method as `this`, for stack traces to show.
    pub(super) fn array_loop(&mut self, method: ArrayLoop, call: &Invocation, arguments: &[NodeId]) -> bool {
        let function = supplied::find(self.vm, Key::ArrayLoop(method, Family::Array));
        let Some((function, &callback)) = function.zip(arguments.first()) else { return false };
        let (array, undefined, zero) = (call.this, self.constant(Value::UNDEFINED), self.graph.int(0));
        self.guard(Test::Is(Type::ARRAY), &[array], true);
        self.guard(Test::Is(Type::CALLABLE), &[callback], true);
        let length = self.load_int(array, LENGTH);
        self.guard_not_negative(length);
        let given = arguments.get(1).copied().unwrap_or(undefined);
        let second = if method.is_reduction() { self.constant((arguments.len() > 1).into()) } else { given };
        let seed = if method.has_target() {
            let inputs = [array, if method == ArrayLoop::Map { length } else { zero }, undefined];
            self.call_quickly(self.vm.library.new_derived_array as usize, &inputs, Type::ARRAY)
        } else {
            given
        };
        let (callee, arguments) = (self.constant(function), Some(vec![array, length, callback, second, seed]));
        self.invoke(Invocation { callee, this: call.callee, arguments, ..call.clone() }, None);
        true
    }

    fn plain_array_length(&mut self, array: NodeId) -> NodeId {
        self.guard(Test::Is(Type::ARRAY), &[array], true);
        self.guard(Test::Lacks(u8::MAX), &[array], true);
        self.load_int(array, LENGTH)
    }

    pub(super) fn pop(&mut self, array: NodeId) {
        let (length, [zero, one]) = (self.plain_array_length(array), [0, 1].map(|it| self.graph.int(it)));
        if self
            .when(Test::Int(Condition::Equal), &[length, zero], true, |this| this.complete_with_value(Value::UNDEFINED))
        {
            let (last, hole) = (self.wrapping(IntOperator::Subtract, length, one), self.constant(Value::HOLE));
            let element = self.present_element(array, last);
            self.store_element(array, last, hole);
            self.effect(Operation::Store(LENGTH), &[array, last]);
            self.complete(element);
        }
    }

    /// The last value goes in first, since making room for it is the only step that can fail.
    pub(super) fn push(&mut self, array: NodeId, values: &[NodeId]) {
        let length = self.plain_array_length(array);
        if values.len() > 1 {
            self.guard_not_negative(length);
        }
        let after = |this: &mut Self, count: usize| {
            let count = this.graph.int(count as i32);
            this.wrapping(IntOperator::Add, length, count)
        };
        for (offset, &value) in values.iter().enumerate().rev() {
            let index = after(self, offset);
            if offset + 1 == values.len() {
                self.extend_with(array, index, value)
            } else {
                self.store_element(array, index, value)
            }
        }
        self.complete_with(|this| after(this, values.len()));
    }

    pub(super) fn element_at(&mut self, array: NodeId, index: NodeId) {
        self.guard(Test::Is(Type::ARRAY), &[array], true);
        let (index, zero) = (self.int(index), self.graph.int(0));
        let from_end = |this: &mut Self| {
            let length = this.load_int(array, LENGTH);
            this.guard_not_negative(length);
            let index = this.wrapping(IntOperator::Add, length, index);
            this.complete_with(|this| this.present_element(array, index));
        };
        if self.when(Test::Int(Condition::Less), &[index, zero], true, from_end) {
            self.complete_with(|this| this.present_element(array, index));
        }
    }

    pub(super) fn array_of_length(&mut self, length: NodeId) {
        const LONGEST_INLINE: i32 = 16;
        let hole = self.constant(Value::HOLE);
        self.complete_with(|this| match this.graph.int_of(length) {
            Some(length @ 0..=LONGEST_INLINE) => this.new_array(&vec![hole; length as usize]),
            _ => this.call_quickly(address_of!(runtime::array_of_length), &[length], Type::ARRAY),
        });
    }

    pub(super) fn create_element(&mut self, [array, index, value]: [NodeId; 3]) {
        let index = self.int(index);
        self.guard(Test::Is(Type::ARRAY), &[array], true);
        self.guard(Test::Lacks(u8::MAX), &[array], true);
        self.extend_with(array, index, value);
        self.complete_with_value(Value::UNDEFINED);
    }

    /// A `DataView`'s getter, or its setter if there is a `value`. Returns false, having done nothing, for rare elements.
    pub(super) fn data_view(
        &mut self,
        element: Element,
        [view, index]: [NodeId; 2],
        value: Option<NodeId>,
        order: Option<NodeId>,
    ) -> bool {
        let order = order.unwrap_or_else(|| self.constant(Value::FALSE));
        let is_float = matches!(element, Element::Float32 | Element::Float64);
        let is_integer = !element.is_float() && !element.is_bigint();
        let is_simple = is_integer || is_float && self.decide(Test::Truthy, &[order]) == Some(true);
        if !is_simple || !self.assume(self.vm.no_detached_buffers) {
            return false;
        }
        self.guard(Test::Is(Type::CELL), &[view], true);
        self.guard(Test::Kind(Kind::DataView), &[view], true);
        let (index, value) = (self.int(index), value.map(|value| self.element_value(element.kind(), value)));
        let (length, extra) = (self.load_int(view, FIXED_LENGTH), self.graph.int(element.size() as i32 - 1));
        let last = self.wrapping(IntOperator::Add, index, extra);
        self.guard(IN_BOUNDS, &[index, length], true);
        self.guard(Test::Int(Condition::Below), &[last, length], true);
        let data = self.load_word(view, BYTES);
        let address = self.add(Operation::Address, &[data, index], Representation::Word, Type::INTERNAL);
        let access = |this: &mut Self, is_swapped: bool| {
            let (zero, unused) = (this.graph.int(0), this.graph.int(32 - 8 * element.size().min(4) as i32));
            let swap = |this: &mut Self, bits: NodeId| {
                let shift =
                    if element == Element::Int16 { IntOperator::ShiftRight } else { IntOperator::ShiftRightUnsigned };
                let swapped = is_swapped.then(|| this.number(Operation::SwapBytes, &[bits], Representation::Int32));
                swapped.map_or(bits, |swapped| this.wrapping(shift, swapped, unused))
            };
            if let Some(value) = value {
                let value = swap(this, value);
                this.effect(Operation::StoreElement(element.kind()), &[address, zero, view, value]);
                return this.complete_with_value(Value::UNDEFINED);
            }
            let bits = this.load_typed(element.kind(), [address, zero, view]);
            let bits = swap(this, bits);
            this.complete_with(|this| this.element_number(element.kind(), bits));
        };
        if element.size() == 1 || self.when(Test::Truthy, &[order], false, |this| access(this, true)) {
            access(self, false);
        }
        true
    }
}
