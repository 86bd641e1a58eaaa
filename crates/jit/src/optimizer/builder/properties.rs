//! Named properties: a site's plans become shape tests, loads and stores.

use std::cell::Cell;

use smallblock_bytecode::Register;
use smallblock_bytecode::opcode::{CallRuntime, NamedLoad, NamedStore, Plain};
use smallblock_masm::Condition;
use smallblock_vm::cache::{Action, Plan, StoreMode, shared};
use smallblock_vm::cell::Header;
use smallblock_vm::library::Builtin;
use smallblock_vm::object::PropertyCell;
use smallblock_vm::object::Slots;
use smallblock_vm::record::Accessor;
use smallblock_vm::shape::{Location, Mode};
use smallblock_vm::{Attributes, Intrinsic, JsString, Kind, Object, PropertyKey, ShapeId, Value};
use smallvec::{SmallVec, smallvec};

use super::Builder;
use super::calls::Invocation;
use super::elements::{FIXED_LENGTH, LENGTH};
use crate::optimizer::graph::NodeId;
use crate::optimizer::operation::{Field, Memory, Operation, Representation, ShapeSet, Test};
use crate::optimizer::types::Type;
use crate::stubs::Stub;

pub const SLOTS: Field = Field::word(Object::SLOTS, Memory::SLOTS);
pub const STRING_LENGTH: Field = Field::int(JsString::LENGTH, Memory::IMMUTABLE);

/// A load, or a store of a value.
#[derive(Clone, Copy)]
pub struct Access {
    pub receiver: NodeId,
    pub store: Option<(NodeId, StoreMode)>,
}

/// Shapes whose plans do the same.
struct Case {
    plan: Plan,
    shapes: SmallVec<[ShapeId; 2]>,
}

impl Builder<'_> {
    pub(super) fn get_property(&mut self, it: NamedLoad) {
        let (data, access) = (self.activation.data, Access { receiver: self.read(it.object), store: None });
        self.named(access, data.constant(it.name), data.vector.get().property(it.feedback));
    }

    pub(super) fn set_property(&mut self, it: NamedStore, mode: StoreMode) {
        let (data, access) =
            (self.activation.data, Access { receiver: self.read(it.object), store: Some((self.read(it.value), mode)) });
        self.named(access, data.constant(it.name), data.vector.get().property(it.feedback));
    }

    pub(super) fn get_prototype(&mut self, it: Plain) {
        let object = self.read(it.operand);
        let prototype = self.add(Operation::Prototype, &[object], Representation::Tagged, Type::OBJECT | Type::NULL);
        let current = self.value_of(object).and_then(Value::as_object).and_then(|it| it.direct_prototype(self.vm));
        let current = current.filter(|_| self.failures() == 0);
        self.complete_with(|this| current.map_or(prototype, |current| this.expect(prototype, current.into())));
    }

    /// `super.name`, which is folded if it finds a constant.
    pub(super) fn get_super(&mut self, it: CallRuntime) {
        let [start, key] = [0, 1].map(|index| self.value_of(self.get(Register(it.arguments.first.0 + index))));
        let key = key
            .and_then(Value::as_string)
            .filter(|it| it.is_atom())
            .and_then(|it| Value::from(it).to_key(self.vm).ok());
        let lookup = start.and_then(Value::as_object).zip(key.filter(|it| it.as_index().is_none()));
        match lookup.and_then(|(start, key)| self.fold_lookup(start, key)).filter(|it| it.cast::<Accessor>().is_none())
        {
            Some(value) => self.complete_with_value(value),
            None => self.generic(),
        }
    }

    /// Leaves the access to a stub, which takes the address of the instruction's feedback.
    pub(super) fn call_cache<Site>(&mut self, stubs: [Stub; 2], access: Access, key: NodeId, site: &Site) {
        let (stub, site, mode) = (
            stubs[usize::from(access.store.is_some())],
            std::ptr::from_ref(site) as usize,
            access.store.map(|it| it.1),
        );
        let inputs: SmallVec<[NodeId; 3]> =
            [access.receiver, key].into_iter().chain(access.store.map(|it| it.0)).collect();
        self.complete_with(|this| this.call_out(Operation::Cache { stub, site, mode }, &inputs, Type::VISIBLE));
    }

    pub(super) fn guard_shapes(&mut self, object: NodeId, shapes: &[ShapeId]) {
        if !self.path.shape_of(object).is_some_and(|shape| shapes.contains(&shape)) {
            let set = self.shape_set(shapes);
            self.guard(Test::Is(Type::CELL), &[object], true);
            self.guard(Test::Shapes(set), &[object], true);
            self.learn_shapes(object, shapes);
        }
    }

    pub(super) fn shape_set(&mut self, shapes: &[ShapeId]) -> ShapeSet {
        let ty = shapes.iter().fold(Type::empty(), |ty, &shape| ty | Type::of_kind(self.vm.shapes[shape].root.kind));
        self.graph.shape_set(shapes, ty)
    }

    fn learn_shapes(&mut self, object: NodeId, shapes: &[ShapeId]) {
        const MOST_KNOWN: usize = 8;
        if let &[shape] = shapes {
            self.path.shapes.drain(..self.path.shapes.len().saturating_sub(MOST_KNOWN));
            self.path.shapes.push((object, shape));
        }
    }

    /// The receiver's shape, as far as it matters to a plan, if no test is needed for it.
    fn known_shape(&self, receiver: NodeId) -> Option<ShapeId> {
        // The cells of a watched object speak for it whatever its shape becomes.
        let watched = self
            .value_of(receiver)
            .and_then(Value::as_object)
            .map(Object::shape)
            .filter(|&it| self.vm.shapes[it].root.mode == Mode::Watched);
        watched
            .or(self.path.shape_of(receiver))
            .or((self.graph[receiver].ty == Type::STRING).then_some(ShapeId::STRING))
    }

    /// An own property of a constant object that looks like a namespace or an enumeration, which is watched from then on.
    fn fold_member(&mut self, receiver: NodeId, key: PropertyKey) -> Option<Value> {
        let object = self.value_of(receiver)?.as_object()?;
        let (shape, plain) = (&self.vm.shapes[object.shape()], self.vm.realm().existing(Intrinsic::ObjectPrototype));
        let is_namespace = match object.kind() {
            Kind::Object => shape.root.prototype.as_object().is_none_or(|it| Some(it) == plain),
            kind => kind == Kind::Function,
        };
        let is_data = |(_, attributes): (u16, Attributes)| !attributes.contains(Attributes::ACCESSOR);
        let is_worthwhile = is_namespace && !shape.is_overwritten.get() && shape.find(key).is_some_and(is_data);
        let is_watched = shape.root.mode == Mode::Watched && !key.is_private();
        let cell = (is_watched || is_worthwhile && !key.is_private())
            .then(|| PropertyCell::of_lookup(self.vm, object, key))??;
        cell.property().accessor().is_none().then(|| self.fold_cell(cell))?
    }

    pub(super) fn named(&mut self, access: Access, key: Value, site: &Cell<Plan>) {
        let (first, name, receiver) = (site.get(), PropertyKey::from_raw(key), access.receiver);
        let generic = |this: &mut Self| {
            let key = this.constant(key);
            this.call_cache([Stub::Load, Stub::Store], access, key, site);
        };
        let is_usable = |plan: &Plan| {
            plan.cell.is_none_or(|cell| !cell.value().is_hole())
                && ![ShapeId::NUMBER, ShapeId::BOOLEAN].contains(&plan.shape)
        };
        if access.store.is_none()
            && let Some(value) = self.fold_member(receiver, name)
        {
            return self.complete_with_value(value);
        }
        if let Some(shape) = self.known_shape(receiver).filter(|_| self.may_guess()) {
            let is_shared = access.store.is_none_or(|store| store.1.is_assignment());
            let shared = shared::find_plan(self.vm, shape, name, access.store.is_some()).filter(|_| is_shared);
            if let Some(plan) = first.chain().find(|plan| plan.shape == shape).or(shared).filter(is_usable) {
                return self.execute(access, name, &Case { plan, shapes: smallvec![shape] });
            }
        }
        if first.misses == 0 && !first.has_failed {
            return self.unexplored(generic);
        }

        let mut cases: Vec<Case> = Vec::new();
        for plan in first.chain().filter(is_usable).filter(|plan| self.may_guess() || !plan.calls_accessor()) {
            let same = |case: &&mut Case| {
                (case.plan.action, case.plan.offset, case.plan.cell, case.plan.next_shape)
                    == (plan.action, plan.offset, plan.cell, plan.next_shape)
            };
            match cases.iter_mut().find(same) {
                Some(case) => case.shapes.insert(0, plan.shape),
                None => cases.push(Case { plan, shapes: smallvec![plan.shape] }),
            }
        }
        cases.reverse();
        let is_complete =
            !first.has_failed && self.may_guess() && first.chain().all(|plan| plan.is_stale() || is_usable(&plan));
        let (arms, last) = (cases.len(), cases.pop_if(|_| is_complete));
        let execute = |this: &mut Self, case: &Case| {
            let method =
                case.plan.cell.filter(|_| arms > 1 && case.plan.action == Action::Cell && access.store.is_none());
            match method.filter(|cell| cell.value().is_callable()).and_then(|cell| this.fold_cell(cell)) {
                Some(method) => this.complete_with_method(method, arms),
                None => this.execute(access, name, case),
            }
        };
        let mut misses = Vec::new();
        if last.is_none() && !cases.is_empty() {
            misses.push(self.branch(Test::Is(Type::CELL), &[receiver]));
        } else if !cases.is_empty() {
            self.guard(Test::Is(Type::CELL), &[receiver], true);
        }
        for case in &cases {
            let set = self.shape_set(&case.shapes);
            self.when(Test::Shapes(set), &[receiver], true, |this| {
                this.learn_shapes(receiver, &case.shapes);
                execute(this, case);
            });
        }
        match last {
            Some(case) => {
                if *case.shapes == [ShapeId::STRING] {
                    self.guard(Test::Is(Type::STRING), &[receiver], true)
                } else {
                    self.guard_shapes(receiver, &case.shapes)
                }
                execute(self, &case);
            }
            None => {
                misses.push(std::mem::take(&mut self.path));
                self.merge(misses);
                generic(self);
            }
        }
    }

    /// The cell that holds a plan's slot, and the field in it.
    fn slot(&mut self, receiver: NodeId, key: PropertyKey, plan: &Plan) -> (NodeId, Field) {
        let owner = if let Location::Inline(_) = plan.location() {
            receiver
        } else {
            self.load(receiver, SLOTS, Type::INTERNAL)
        };
        (owner, Field::word(plan.offset.into(), Memory::property(key)))
    }

    fn execute(&mut self, access: Access, key: PropertyKey, case: &Case) {
        let (receiver, plan) = (access.receiver, &case.plan);
        if plan.calls_accessor() {
            return self.call_accessor(access, key, case);
        }
        let Some((value, _)) = access.store else {
            return self.complete_with(|this| match (plan.action, plan.cell) {
                (Action::Cell, Some(cell)) => this.read_cell(cell),
                (Action::StringLength, _) => this.load_int(receiver, STRING_LENGTH),
                (Action::ArrayLength, _) => this.array_length(receiver),
                _ => {
                    let (owner, field) = this.slot(receiver, key, plan);
                    this.load(owner, field, Type::VISIBLE)
                }
            });
        };
        if let (Action::Cell, Some(cell)) = (plan.action, plan.cell) {
            self.write_cell(cell, value);
            return self.proceed();
        }
        if plan.action == Action::AddOutOfLine {
            self.effect(Operation::ReserveSlot(Slots::index_at(plan.offset.into()) as u16), &[receiver]);
        }
        let (owner, field) = self.slot(receiver, key, plan);
        self.store(owner, field, value);
        if let Some(absence) = plan.cell {
            self.assume(absence);
            let shape = self.keep_shape(plan.next_shape);
            let id = self.graph.int(shape.0 as i32);
            self.effect(Operation::Store(Field::int(Header::SHAPE, Memory::SHAPE)), &[receiver, id]);
            self.path.shapes.retain(|known| known.1 != plan.shape);
            self.path.shapes.push((receiver, shape));
        }
        self.proceed();
    }

    fn array_length(&mut self, array: NodeId) -> NodeId {
        let length = self.load_int(array, LENGTH);
        if !self.may_guess() {
            return self.number(Operation::Unsigned, &[length], Representation::Float);
        }
        self.guard_not_negative(length);
        length
    }

    fn call_accessor(&mut self, access: Access, key: PropertyKey, Case { plan, shapes }: &Case) {
        let receiver = access.receiver;
        let mut pair = match plan.cell {
            Some(cell) => self.read_cell(cell),
            None => {
                let (owner, field) = self.slot(receiver, key, plan);
                self.load(owner, field, Type::INTERNAL)
            }
        };
        let current = self
            .value_of(receiver)
            .filter(|&it| ShapeId::of(it) == plan.shape && self.failures() == 0)
            .and_then(|it| plan.peek(it));
        current.inspect(|&current| pair = self.expect(pair, current));
        let known = self
            .value_of(pair)
            .and_then(Value::cast::<Accessor>)
            .map(|it| if access.store.is_some() { it.setter() } else { it.getter() });
        let offset = if access.store.is_some() { Accessor::SETTER } else { Accessor::GETTER };
        let callee = match known {
            Some(function) => self.constant(function),
            None => self.load(pair, Field::word(offset, Memory::IMMUTABLE), Type::CALLABLE | Type::UNDEFINED),
        };
        let is_typed_length = known.is_some_and(|it| it.builtin() == Builtin::TypedArrayLength)
            && shapes.iter().all(|&it| self.vm.shapes[it].root.kind.is_typed_array());
        if is_typed_length && self.failures() == 0 && self.assume(self.vm.no_detached_buffers) {
            let (length, zero) = (self.load_int(receiver, FIXED_LENGTH), self.graph.int(0));
            self.guard(Test::Int(Condition::NotEqual), &[length, zero], true);
            return self.complete(length);
        }
        self.guard(Test::Is(Type::CALLABLE), &[callee], true);
        let arguments = Some(access.store.iter().map(|store| store.0).collect());
        self.invoke(
            Invocation { callee, this: receiver, new_target: None, arguments, frequency: self.activation.frequency },
            None,
        );
    }
}
