//! Access by computed key: arrays, typed arrays, strings, and sites that always use one name.

use smallblock_bytecode::opcode::{KeyedLoad, KeyedStore};
use smallblock_masm::Condition;
use smallblock_vm::cache::{ElementSite, Seen, StoreMode};
use smallblock_vm::object::Slots;
use smallblock_vm::typed_array::TypedArray;
use smallblock_vm::{Array, Kind, Object, Value};

use super::Builder;
use super::properties::{Access, SLOTS, STRING_LENGTH};
use crate::convention::address_of;
use crate::optimizer::graph::NodeId;
use crate::optimizer::operation::{Field, IntOperator, Memory, Operation, Representation, Test};
use crate::optimizer::types::Type;
use crate::runtime;
use crate::stubs::Stub;

pub const LENGTH: Field = Field::int(Array::LENGTH, Memory::LENGTH);
const CAPACITY: Field = Field::int(Array::CAPACITY, Memory::STORAGE);
const DATA: Field = Field::word(Array::DATA, Memory::STORAGE);
/// Code that reads a view relies on no buffer being detached, so these two do not change under it.
pub const FIXED_LENGTH: Field = Field::int(TypedArray::FIXED_LENGTH, Memory::IMMUTABLE);
pub const BYTES: Field = Field::word(TypedArray::DATA, Memory::IMMUTABLE);

pub const IN_BOUNDS: Test = Test::Int(Condition::Below);

impl Builder<'_> {
    pub(super) fn get_element(&mut self, it: KeyedLoad) {
        let (access, key) = (Access { receiver: self.read(it.object), store: None }, self.read(it.key));
        self.keyed(access, key, self.activation.data.vector.get().element(it.feedback));
    }

    pub(super) fn set_element(&mut self, it: KeyedStore, mode: StoreMode) {
        let (access, key) =
            (Access { receiver: self.read(it.object), store: Some((self.read(it.value), mode)) }, self.read(it.key));
        self.keyed(access, key, self.activation.data.vector.get().element(it.feedback));
    }

    fn keyed(&mut self, access: Access, key: NodeId, site: &ElementSite) {
        let (seen, receiver) = (site.seen.get(), access.receiver);
        let generic = |this: &mut Self| this.call_cache([Stub::LoadElement, Stub::StoreElement], access, key, site);
        if seen.is_empty() {
            return self.unexplored(generic);
        }
        if let Some(name) = site.key.get().filter(|_| seen == Seen::NAME && self.may_guess()) {
            self.expect(key, name);
            return self.named(access, name, &site.plan);
        }
        let may_miss = seen.contains(Seen::ABSENT);
        let needs_bare_prototypes =
            seen.intersects(Seen::ARRAY | Seen::OBJECT | Seen::STRING) && (may_miss || access.store.is_some());
        if seen.intersects(Seen::NAME | Seen::MANY_NAMES | Seen::OTHER)
            || !self.may_guess()
            || needs_bare_prototypes && !self.assume(self.vm.no_prototype_elements)
            || seen.contains(Seen::TYPED) && !self.assume(self.vm.no_detached_buffers)
        {
            return generic(self);
        }

        let index = self.int(key);
        if let Some(view) =
            self.constant_view(receiver).filter(|view| site.typed_kinds().any(|kind| kind == view.kind()))
        {
            return self.typed_element(access, view.kind(), index, may_miss);
        }
        let arguments = site.has_arguments.get().then_some(Kind::Arguments);
        if seen.intersects(Seen::TYPED | Seen::OBJECT) || arguments.is_some() {
            self.guard(Test::Is(Type::CELL), &[receiver], true);
        }
        let kinds = [(Seen::ARRAY, Kind::Array), (Seen::STRING, Kind::String), (Seen::OBJECT, Kind::Object)];
        let kinds = kinds.into_iter().filter(|it| seen.contains(it.0)).map(|it| it.1);
        let mut kinds = arguments.into_iter().chain(kinds).chain(site.typed_kinds()).peekable();
        while let Some(kind) = kinds.next().filter(|_| self.path.is_live()) {
            let test = if matches!(kind, Kind::Array | Kind::String) {
                Test::Is(Type::of_kind(kind))
            } else {
                Test::Kind(kind)
            };
            let arm = |this: &mut Self| match kind {
                Kind::String => this.string_element(receiver, index, may_miss),
                Kind::Array | Kind::Arguments | Kind::Object => this.dense_element(access, kind, index, may_miss),
                _ => this.typed_element(access, kind, index, may_miss),
            };
            if kinds.peek().is_some() {
                self.when(test, &[receiver], true, arm);
            } else {
                self.guard(test, &[receiver], true);
                arm(self);
            }
        }
    }

    /// Goes on where the test holds, if anywhere. Elsewhere the index names nothing, which is an exit unless it `may_miss`.
    fn require(&mut self, test: Test, inputs: &[NodeId], may_miss: bool, confirm: impl FnOnce(&mut Self)) -> bool {
        if !may_miss {
            self.guard(test, inputs, true);
            return true;
        }
        self.when(test, inputs, false, |this| {
            confirm(this);
            this.complete_with_value(Value::UNDEFINED);
        })
    }

    fn string_element(&mut self, string: NodeId, index: NodeId, may_miss: bool) {
        let length = self.load_int(string, STRING_LENGTH);
        if self.require(IN_BOUNDS, &[index, length], may_miss, |this| this.guard_not_negative(index)) {
            let unit = self.number(Operation::CodeUnit, &[string, index], Representation::Int32);
            self.complete_with(|this| this.add(Operation::Character, &[unit], Representation::Tagged, Type::STRING));
        }
    }

    /// The type leaves out the hole, so it is to be tested with `Test::Present` before any other use.
    fn load_element(&mut self, array: NodeId, index: NodeId) -> NodeId {
        let data = self.load_word(array, DATA);
        let element =
            self.add(Operation::LoadElement(Kind::Array), &[data, index, array], Representation::Tagged, Type::VISIBLE);
        self.graph.trusted_elements.extend((self.failures() == 0).then_some(element));
        element
    }

    /// An array's element, which must be there.
    pub(super) fn present_element(&mut self, array: NodeId, index: NodeId) -> NodeId {
        let capacity = self.load_int(array, CAPACITY);
        self.guard(IN_BOUNDS, &[index, capacity], true);
        let element = self.load_element(array, index);
        self.guard(Test::Present, &[element], true);
        element
    }

    /// The index is below the capacity.
    pub(super) fn store_element(&mut self, array: NodeId, index: NodeId, value: NodeId) {
        self.path.unchanged_arrays.clear();
        let data = self.load_word(array, DATA);
        self.effect(Operation::StoreElement(Kind::Array), &[data, index, array, value]);
        self.barrier(array, value);
    }

    pub(super) fn extend_with(&mut self, array: NodeId, index: NodeId, value: NodeId) {
        let reservation = self.effect(Operation::ReserveElement, &[array, index]);
        self.attach_exit(reservation, crate::optimizer::ExitKind::Guess);
        self.store_element(array, index, value);
    }

    fn dense_element(&mut self, Access { receiver, store }: Access, kind: Kind, index: NodeId, may_miss: bool) {
        let (mut array, may_extend, may_miss) = (receiver, may_miss, may_miss && store.is_none());
        let confirm = |this: &mut Self| {
            this.guard_not_negative(index);
            this.guard(Test::Lacks(Object::SPARSE), &[receiver], true);
        };
        if kind == Kind::Object {
            for field in [SLOTS, Field::word(Slots::ELEMENTS, Memory::OTHER)] {
                array = self.load(array, field, Type::INTERNAL);
                if !self.require(Test::NotNull, &[array], may_miss, confirm) {
                    return;
                }
            }
        }
        let capacity = self.load_int(array, CAPACITY);
        let Some((value, _)) = store else {
            if self.require(IN_BOUNDS, &[index, capacity], may_miss, confirm) {
                let element = self.load_element(array, index);
                if self.require(Test::Present, &[element], may_miss, confirm) {
                    self.complete(element);
                }
            }
            return;
        };
        self.guard(Test::Lacks(u8::MAX), &[receiver], true);
        if kind == Kind::Object || may_extend {
            self.extend_with(array, index, value);
        } else {
            let length = self.load_int(array, LENGTH);
            let limit = self.wrapping(IntOperator::MinUnsigned, length, capacity);
            self.guard(IN_BOUNDS, &[index, limit], true);
            self.store_element(array, index, value);
        }
        self.proceed();
    }

    fn constant_view(&self, node: NodeId) -> Option<TypedArray> {
        self.value_of(node)?.cast()
    }

    fn typed_element(&mut self, Access { receiver, store }: Access, kind: Kind, index: NodeId, may_miss: bool) {
        let value = store.map(|(value, _)| self.element_value(kind, value));
        let (view, zero) = (self.constant_view(receiver), self.graph.int(0));
        let length = match view {
            Some(view) => self.graph.int(view.fixed_length() as i32),
            None => self.load_int(receiver, FIXED_LENGTH),
        };
        // A view whose length may change has no fixed one.
        if !self.require(IN_BOUNDS, &[index, length], may_miss, |this| {
            this.guard(Test::Int(Condition::NotEqual), &[length, zero], true)
        }) {
            return;
        }
        let data = self.load_word(receiver, BYTES);
        if let Some(value) = value {
            self.effect(Operation::StoreElement(kind), &[data, index, receiver, value]);
            return self.proceed();
        }
        let bits = self.load_typed(kind, [data, index, receiver]);
        self.complete_with(|this| this.element_number(kind, bits));
    }

    /// What is stored in a typed array for a value.
    pub(super) fn element_value(&mut self, kind: Kind, value: NodeId) -> NodeId {
        match kind {
            Kind::Float32Array | Kind::Float64Array => {
                self.number(Operation::ToFloat { takes_oddballs: true }, &[value], Representation::Float)
            }
            Kind::Uint8ClampedArray => self.clamp(value),
            _ => self.truncate(value),
        }
    }

    pub(super) fn load_typed(&mut self, kind: Kind, inputs: [NodeId; 3]) -> NodeId {
        let is_float = matches!(kind, Kind::Float32Array | Kind::Float64Array);
        self.number(
            Operation::LoadElement(kind),
            &inputs,
            if is_float { Representation::Float } else { Representation::Int32 },
        )
    }

    /// The number that `load_typed` has loaded.
    pub(super) fn element_number(&mut self, kind: Kind, bits: NodeId) -> NodeId {
        if kind == Kind::Uint32Array { self.number(Operation::Unsigned, &[bits], Representation::Float) } else { bits }
    }

    /// `key in receiver`.
    pub(super) fn has_element(&mut self, it: KeyedLoad) {
        let (receiver, key) = (self.read(it.object), self.read(it.key));
        let seen = self.activation.data.vector.get().element(it.feedback).seen.get();
        let may_miss = seen.contains(Seen::ABSENT);
        if seen - Seen::ABSENT != Seen::ARRAY
            || !self.may_guess()
            || may_miss && !self.assume(self.vm.no_prototype_elements)
        {
            let has = Operation::runtime(address_of!(runtime::has));
            return self.complete_with(|this| this.call_out(has, &[receiver, key], Type::BOOLEAN));
        }
        self.guard(Test::Is(Type::ARRAY), &[receiver], true);
        let index = self.int(key);
        if !may_miss {
            self.present_element(receiver, index);
            return self.complete_with_value(Value::TRUE);
        }
        self.guard_not_negative(index);
        self.guard(Test::Lacks(Object::SPARSE), &[receiver], true);
        let capacity = self.load_int(receiver, CAPACITY);
        if self.when(IN_BOUNDS, &[index, capacity], false, |this| this.complete_with_value(Value::FALSE)) {
            let element = self.load_element(receiver, index);
            self.complete_with_test(Test::Present, &[element], true);
        }
    }

    fn clamp(&mut self, value: NodeId) -> NodeId {
        if self.graph[value].representation != Representation::Int32 {
            let number = self.number(Operation::ToFloat { takes_oddballs: true }, &[value], Representation::Float);
            let clamped = self.number(
                Operation::FloatCall(address_of!(runtime::clamp_to_byte)),
                &[number],
                Representation::Float,
            );
            return self.truncate(clamped);
        }
        let [low, high] = [0, u8::MAX.into()].map(|bound| self.graph.int(bound));
        let raised = self.wrapping(IntOperator::Max, value, low);
        self.wrapping(IntOperator::Min, raised, high)
    }
}
