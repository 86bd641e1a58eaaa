//! `for...of` and destructuring, where they run no script.

use smallblock_bytecode::opcode::{CallRuntime, IteratorClose, Unary};
use smallblock_masm::Condition;
use smallblock_vm::iterator::{IteratorRecord, Walk};
use smallblock_vm::library::Builtin;
use smallblock_vm::{Intrinsic, Kind, Value, names, symbols};

use super::Builder;
use super::elements::{IN_BOUNDS, LENGTH};
use super::properties::STRING_LENGTH;
use super::variables::record_field;
use crate::convention::address_of;
use crate::optimizer::graph::NodeId;
use crate::optimizer::operation::{Field, IntOperator, Memory, Operation, Representation, Test};
use crate::optimizer::types::Type;
use crate::runtime;

impl Builder<'_> {
    /// Relies on arrays, or else strings, being iterated by the builtin methods, if they are.
    pub(super) fn assume_plain_iteration(&mut self, walk: Walk) -> bool {
        let (owner, method, prototype, next) = walk.protocol();
        let [owner, prototype] = [owner, prototype].map(|it: Intrinsic| self.vm.intrinsic(it));
        let is = |value: Option<Value>, id: Builtin| value.is_some_and(|it| it.builtin() == id);
        is(self.fold_lookup(owner, symbols::iterator()), method)
            && is(self.fold_lookup(prototype, names::next()), next)
            && self.fold_lookup(prototype, names::return_()) == Some(Value::UNDEFINED)
    }

    /// Lowers the instruction with `lower`, if it has only seen iterations that need no script.
    fn iteration(&mut self, it: Unary, lower: impl FnOnce(&mut Self, NodeId, Walk)) {
        let types = self.activation.data.vector.get().types(it.feedback);
        let (operand, walk) = (self.read(it.operand), Walk::from_bits_retain(types.bits()));
        let is_indexed = walk == Walk::ARRAY || walk == Walk::STRING;
        let is_simple =
            (Walk::ENTRIES | Walk::BUILTIN).contains(walk) || [Walk::SCRIPTED, Walk::GENERATOR].contains(&walk);
        if walk.is_empty() {
            self.unexplored(Self::generic);
        } else if (self.failures() == 0 || walk == Walk::STRING && self.may_guess())
            && (is_simple || is_indexed && self.assume_plain_iteration(walk))
        {
            lower(self, operand, walk);
        } else {
            self.generic();
        }
    }

    pub(super) fn open_iterator(&mut self, it: Unary) {
        self.iteration(it, |this, subject, walk| {
            if walk == Walk::STRING {
                this.guard(Test::Is(Type::STRING), &[subject], true);
            } else {
                let shape = this.array_shape();
                this.guard_shapes(subject, &[shape]);
            }
            let mut fields = [this.constant(Value::UNDEFINED); IteratorRecord::LENGTH];
            (fields[IteratorRecord::SUBJECT], fields[IteratorRecord::POSITION]) = (subject, this.graph.int(0));
            this.complete_with(|this| this.new_record(Kind::Record, &fields));
        });
    }

    pub(super) fn step_iterator(&mut self, it: Unary) {
        self.iteration(it, |this, record, walk| match walk {
            Walk::ARRAY => this.step_by_index(record, Type::ARRAY, LENGTH),
            Walk::STRING => this.step_by_index(record, Type::STRING, STRING_LENGTH),
            Walk::GENERATOR => this.complete_with(|this| {
                let step = Operation::runtime(address_of!(runtime::step_generator));
                this.call_out(step, &[record], Type::VISIBLE | Type::HOLE)
            }),
            Walk::SCRIPTED => {
                let position = this.position(record);
                this.guard(Test::Is(Type::UNDEFINED), &[position], true);
                this.complete_with_value(Value::HOLE);
            }
            _ => this.step_builtin(record, walk == Walk::ENTRIES),
        });
    }

    fn position(&mut self, record: NodeId) -> NodeId {
        self.load(record, record_field(IteratorRecord::POSITION), Type::NUMBER | Type::UNDEFINED | Type::HOLE)
    }

    fn advance(&mut self, record: NodeId, position: NodeId, result: NodeId) {
        self.store(record, record_field(IteratorRecord::POSITION), position);
        self.complete(result);
    }

    fn step_by_index(&mut self, record: NodeId, ty: Type, length: Field) {
        let position = self.position(record);
        let (index, hole) = (self.int(position), self.constant(Value::HOLE));
        let subject = self.load(record, record_field(IteratorRecord::SUBJECT), Type::ARRAY | Type::STRING);
        self.guard(Test::Is(ty), &[subject], true);
        let length = self.load_int(subject, length);
        if !self.when(IN_BOUNDS, &[index, length], false, |this| this.advance(record, hole, hole)) {
            return;
        }
        let pass = |this: &mut Self, element: NodeId, width: NodeId| {
            let next = this.wrapping(IntOperator::Add, index, width);
            this.advance(record, next, element);
        };
        let [one, mask, leading] = [1, 0xfc00, 0xd800].map(|it| self.graph.int(it));
        if ty == Type::ARRAY {
            let element = self.present_element(subject, index);
            return pass(self, element, one);
        }
        let unit = self.number(Operation::CodeUnit, &[subject, index], Representation::Int32);
        let (high, is_pair) = (self.wrapping(IntOperator::And, unit, mask), Test::Int(Condition::Equal));
        let pair = |this: &mut Self| {
            let character = this.call_quickly(address_of!(runtime::character_at), &[subject, index], Type::STRING);
            let width = this.load_int(character, STRING_LENGTH);
            pass(this, character, width);
        };
        // Without the path for pairs, a comparison of the character is one of units.
        if self.failures() == 0 {
            self.guard(is_pair, &[high, leading], false);
        } else if !self.when(is_pair, &[high, leading], true, pair) {
            return;
        }
        let character = self.add(Operation::Character, &[unit], Representation::Tagged, Type::STRING);
        pass(self, character, one);
    }

    /// A rest element. False, having done nothing, unless the record was opened here on an array.
    pub(super) fn rest_of_array(&mut self, it: CallRuntime) -> bool {
        let [empty, record] = [0, 1].map(|index| self.get(it.arguments.first.plus(index)));
        let is_opened_here = matches!(self.graph[record].operation, Operation::Allocate(_));
        if !is_opened_here || self.failures() > 0 || self.known_elements(empty).is_none_or(|it| !it.is_empty()) {
            return false;
        }
        let subject = self.load(record, record_field(IteratorRecord::SUBJECT), Type::ARRAY | Type::STRING);
        let (position, hole) = (self.position(record), self.constant(Value::HOLE));
        if self.when(Test::Is(Type::HOLE), &[position], true, |this| this.complete(hole)) {
            let rest = self.call_quickly(address_of!(runtime::rest_of_array), &[subject, position], Type::ARRAY);
            self.path.registers.iter_mut().filter(|it| **it == empty).for_each(|it| *it = rest);
            self.advance(record, hole, hole);
        }
        true
    }

    /// An entry's pair is made here, where it may turn out to be needless.
    fn step_builtin(&mut self, record: NodeId, yields_entries: bool) {
        let (function, ty) = match yields_entries {
            true => (address_of!(runtime::step_entries), Type::INTERNAL),
            false => (address_of!(runtime::step_builtin), Type::VISIBLE),
        };
        let (result, hole) = (self.call_quickly(function, &[record], ty | Type::HOLE), self.constant(Value::HOLE));
        if self.when(Test::Is(Type::HOLE), &[result], true, |this| this.advance(record, hole, hole)) {
            let half = |offset| self.load(result, Field::word(offset, Memory::OTHER), Type::VISIBLE);
            let pair = yields_entries.then(|| [0, size_of::<Value>()].map(half));
            self.complete_with(|this| pair.map_or(result, |pair| this.new_array(&pair)));
        }
    }

    pub(super) fn close_iterator(&mut self, it: IteratorClose) {
        let record = self.read(it.record);
        let position = self.position(record);
        if self.when(Test::Is(Type::UNDEFINED), &[position], false, Self::proceed) {
            self.generic();
        }
    }
}
