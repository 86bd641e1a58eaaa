//! Literals, closures and bound functions.

use smallblock_bytecode::opcode::{CloneArray, NewClosure, NewObject};
use smallblock_vm::cell::{Gc, Header};
use smallblock_vm::function::FunctionData;
use smallblock_vm::{Array, Function, Intrinsic, Kind, ShapeId, Value};

use super::Builder;
use crate::convention::address_of;
use crate::optimizer::graph::NodeId;
use crate::optimizer::operation::{Operation, Representation};
use crate::optimizer::types::Type;
use crate::runtime;
use smallblock_vm::shape::Mode;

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
    pub(super) fn array_shape(&mut self) -> ShapeId {
        let shape = self.vm.realm().instance_shape(self.vm, Kind::Array, Intrinsic::ArrayPrototype);
        self.keep_shape(shape)
    }

    pub(super) fn new_array(&mut self, values: &[NodeId]) -> NodeId {
        let shape = self.array_shape();
        let array = self.add(Operation::NewArray(shape), values, Representation::Tagged, Type::ARRAY);
        self.path.shapes.push((array, shape));
        let recent = &mut self.path.unchanged_arrays;
        recent.truncate(recent.inline_size() - 1);
        recent.insert(0, array);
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

    /// `bind`, on a function whose name and length nothing has touched. False, having done nothing, for one that is known not to be.
    pub(super) fn bind(&mut self, target: NodeId, arguments: &[NodeId]) -> bool {
        let function = self.value_of(target).and_then(Value::cast::<Function>);
        let shape = function.map(|it| it.shape()).or(self.path.shape_of(target));
        let is_original = shape.is_some_and(|shape| {
            let root = self.vm.shapes[shape].root;
            root.mode == Mode::Unmaterialized && root.kind != Kind::BoundFunction
        });
        if !is_original || !(1..LARGEST_INLINE_CELL).contains(&arguments.len()) {
            return false;
        }
        let Some(function) = function else {
            let inputs = [&[target], arguments].concat();
            let bound = self.call_with_list(address_of!(runtime::bind), &inputs, Type::CALLABLE);
            self.complete(bound);
            return true;
        };
        self.guard_shapes(target, &[function.shape()]);
        let model = function.bind_lazily(self.vm, self.vm.library.bound_function, &[]);
        self.keep_shape(model.shape());
        let [header, mut words @ ..] = model.words().map(|word| self.graph.word(word));
        words[Function::ENVIRONMENT / 8 - 1] = self.new_record(Kind::Record, &[&[target], arguments].concat());
        words[Function::DATA / 8 - 1] = self.constant(model.data().into());
        let operation = Operation::Allocate(self.graph.bits_of(header).unwrap_or_default());
        self.complete_with(|this| this.add(operation, &words, Representation::Tagged, Type::CALLABLE));
        true
    }

    /// The target, `this` and arguments of a bound function that this code makes.
    pub(super) fn bindings_of(&self, function: NodeId) -> Option<Vec<NodeId>> {
        if self.graph[function].operation == Operation::QuickList(address_of!(runtime::bind)) {
            return Some(self.graph[function].inputs.to_vec());
        }
        let Operation::Allocate(header) = self.graph[function].operation else { return None };
        let is_bound = Header::kind_in(header) == Kind::BoundFunction;
        is_bound.then(|| self.graph[self.graph[function].inputs[Function::ENVIRONMENT / 8 - 1]].inputs.to_vec())
    }
}
