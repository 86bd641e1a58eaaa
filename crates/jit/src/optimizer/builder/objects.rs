//! Literals, closures, and iteration over arrays.

use smallblock_bytecode::opcode::{CloneArray, IteratorClose, NewClosure, NewObject, Unary};
use smallblock_masm::Condition;
use smallblock_vm::cell::{Gc, Header};
use smallblock_vm::feedback::Types;
use smallblock_vm::function::FunctionData;
use smallblock_vm::iterator::IteratorRecord;
use smallblock_vm::library::Builtin;
use smallblock_vm::{Array, Function, Intrinsic, Kind, ShapeId, Value, names, symbols};

use super::Builder;
use super::elements::LENGTH;
use super::variables::record_field;
use crate::convention::address_of;
use crate::optimizer::graph::NodeId;
use crate::optimizer::operation::{Field, IntOperator, Memory, Operation, Representation, Test};
use crate::optimizer::types::Type;
use crate::runtime;

/// The most values in a cell that is allocated in line.
pub const LARGEST_INLINE_CELL: usize = 64;

impl Builder<'_> {
    /// A plain object whose shape has these properties, all in line.
    pub(super) fn allocate_object(&mut self, shape: ShapeId, values: &[NodeId]) -> NodeId {
        let (empty, header) = (self.graph.word(0), Header::new(Kind::Object, self.keep_shape(shape).0, 0));
        let mut words = vec![empty; self.vm.shapes[shape].object_size() / 8 - 1];
        words[1..=values.len()].copy_from_slice(values);
        let object = self.add(Operation::Allocate(header.bits()), &words, Representation::Tagged, Type::OTHER_OBJECT);
        self.path.shapes.push((object, shape));
        object
    }

    pub(super) fn new_object(&mut self, it: NewObject) {
        let Some(shape) = self.activation.data.vector.get().cached_shape(it.feedback) else {
            return self.unexplored(Self::generic);
        };
        let values: Vec<NodeId> = it.values.iter().map(|register| self.get(register)).collect();
        self.complete_with(|this| this.allocate_object(shape, &values));
    }

    /// The shape of an array that has only its elements.
    fn array_shape(&mut self) -> ShapeId {
        let shape = self.vm.realm().instance_shape(self.vm, Kind::Array, Intrinsic::ArrayPrototype);
        self.keep_shape(shape)
    }

    pub(super) fn new_array(&mut self, values: &[NodeId]) -> NodeId {
        let shape = self.array_shape();
        let array = self.add(Operation::NewArray(shape), values, Representation::Tagged, Type::ARRAY);
        self.path.shapes.push((array, shape));
        array
    }

    pub(super) fn clone_array(&mut self, it: CloneArray) {
        const LONGEST_INLINE: u32 = 16;
        let elements = self.activation.data.constant(it.elements).cast::<Array>();
        let Some(elements) = elements.filter(|it| it.length() <= LONGEST_INLINE) else { return self.generic() };
        let values: Vec<NodeId> = (0..elements.length() as usize)
            .map(|index| self.constant(elements.element(index).unwrap_or(Value::HOLE)))
            .collect();
        self.complete_with(|this| this.new_array(&values));
    }

    pub(super) fn new_closure(&mut self, it: NewClosure) {
        let cached = self.activation.data.vector.get().cached(it.feedback).and_then(Value::cast::<Gc<FunctionData>>);
        let Some(data) = cached else { return self.unexplored(Self::generic) };
        // This code does not count the closures that it makes.
        data.closure_count.set(u8::MAX);
        let mut words = [self.graph.word(0); Function::SIZE / 8 - 1];
        words[Function::ENVIRONMENT / 8 - 1] = self.read(it.environment);
        words[Function::DATA / 8 - 1] = self.constant(data.into());
        self.complete_with(|this| {
            this.add(Operation::Allocate(data.closure_header().bits()), &words, Representation::Tagged, Type::CALLABLE)
        });
    }

    /// Relies on arrays being iterated by the builtin methods, if they are.
    fn assume_plain_iteration(&mut self) -> bool {
        let [array, iterator] =
            [Intrinsic::ArrayPrototype, Intrinsic::ArrayIteratorPrototype].map(|it| self.vm.intrinsic(it));
        self.fold_lookup(array, symbols::iterator()).is_some_and(|it| it.builtin() == Builtin::ArrayValues)
            && self.fold_lookup(iterator, names::next()).is_some_and(|it| it.builtin() == Builtin::ArrayIteratorNext)
            && self.fold_lookup(iterator, names::return_()) == Some(Value::UNDEFINED)
    }

    /// Lowers the instruction with `walk` if it has only walked arrays by index.
    fn iteration(&mut self, it: Unary, walk: impl FnOnce(&mut Self, NodeId)) {
        let (operand, types) = (self.read(it.operand), self.activation.data.vector.get().types(it.feedback));
        if types.is_empty() {
            self.unexplored(Self::generic);
        } else if types == Types::INT && self.failures() == 0 && self.assume_plain_iteration() {
            walk(self, operand);
        } else {
            self.generic();
        }
    }

    pub(super) fn open_iterator(&mut self, it: Unary) {
        self.iteration(it, |this, array| {
            let shape = this.array_shape();
            this.guard_shapes(array, &[shape]);
            let mut fields = [this.constant(Value::UNDEFINED); IteratorRecord::LENGTH];
            (fields[IteratorRecord::SUBJECT], fields[IteratorRecord::POSITION]) = (array, this.graph.int(0));
            this.complete_with(|this| this.new_record(Kind::Record, &fields));
        });
    }

    /// A step of an iterator that runs no script. An entry's pair is made here, where it may turn out to be needless.
    fn step_builtin(&mut self, record: NodeId, yields_entries: bool) {
        let (function, ty) = match yields_entries {
            true => (address_of!(runtime::step_entries), Type::INTERNAL),
            false => (address_of!(runtime::step_builtin), Type::VISIBLE),
        };
        let result = self.call_quickly(function, &[record], ty | Type::HOLE);
        let finish = |this: &mut Self| {
            let hole = this.constant(Value::HOLE);
            this.store(record, record_field(IteratorRecord::POSITION), hole);
            this.complete(hole);
        };
        if !self.when(Test::Is(Type::HOLE), &[result], true, finish) {
            return;
        }
        let pair = yields_entries
            .then(|| [0, 8].map(|offset| self.load(result, Field::word(offset, Memory::OTHER), Type::VISIBLE)));
        self.complete_with(|this| pair.map_or(result, |pair| this.new_array(&pair)));
    }

    pub(super) fn step_iterator(&mut self, it: Unary) {
        let types = self.activation.data.vector.get().types(it.feedback);
        if !types.is_empty() && (Types::IDENTITY | Types::STRING).contains(types) && self.failures() == 0 {
            let record = self.read(it.operand);
            return self.step_builtin(record, types == Types::IDENTITY);
        }
        self.iteration(it, |this, record| {
            let position =
                this.load(record, record_field(IteratorRecord::POSITION), Type::NUMBER | Type::UNDEFINED | Type::HOLE);
            let index = this.int(position);
            let array = this.load(record, record_field(IteratorRecord::SUBJECT), Type::ARRAY);
            let length = this.load_int(array, LENGTH);
            let advance = |this: &mut Self, position: NodeId, result: NodeId| {
                this.store(record, record_field(IteratorRecord::POSITION), position);
                this.complete(result);
            };
            let hole = this.constant(Value::HOLE);
            if this.when(Test::Int(Condition::Below), &[index, length], false, |this| advance(this, hole, hole)) {
                let (element, one) = (this.present_element(array, index), this.graph.int(1));
                let next = this.wrapping(IntOperator::Add, index, one);
                advance(this, next, element);
            }
        });
    }

    pub(super) fn close_iterator(&mut self, it: IteratorClose) {
        let record = self.read(it.record);
        let position =
            self.load(record, record_field(IteratorRecord::POSITION), Type::NUMBER | Type::UNDEFINED | Type::HOLE);
        if self.when(Test::Is(Type::UNDEFINED), &[position], false, Self::proceed) {
            self.generic();
        }
    }
}
