//! Loads, stores and allocation.

use std::sync::LazyLock;

use smallblock_heap::allocation_size;
use smallblock_masm::Condition::{AboveOrEqual, Below, BelowOrEqual, Equal};
use smallblock_masm::Width::{W8, W16, W32, W64};
use smallblock_masm::{Address, Gpr, Width};
use smallblock_vm::cell::Header;
use smallblock_vm::frame::Frame;
use smallblock_vm::object::Slots;
use smallblock_vm::string::names::{CHARACTERS, StaticAtom};
use smallblock_vm::{Array, JsString, Kind, Object, ShapeId, Value, Vm, names};

use super::Emitter;
use super::moves::Source;
use crate::convention::address_of;
use crate::convention::{FRAME, VM, at, bits};
use crate::optimizer::allocator::Run;
use crate::optimizer::operation::Operation;
use crate::optimizer::types::Type;
use crate::runtime;
use crate::stubs::Preserving;

fn element_width(kind: Kind) -> Width {
    match kind {
        Kind::Int8Array | Kind::Uint8Array | Kind::Uint8ClampedArray => W8,
        Kind::Int16Array | Kind::Uint16Array => W16,
        Kind::Int32Array | Kind::Uint32Array | Kind::Float32Array => W32,
        _ => W64,
    }
}

impl<'a> Emitter<'a> {
    pub(super) fn memory(&mut self, run: &'a Run, operation: Operation) {
        let result = || run.result().general();
        match operation {
            Operation::Load(field) => self.masm.load(field.width, result(), at(run.general(0), field.offset as usize)),
            Operation::Store(field) => {
                let value = self.operand(run, 1);
                self.masm.store(field.width, at(run.general(0), field.offset as usize), value);
            }
            Operation::Barrier => {
                let (owner, value) = (run.general(0), run.general(1));
                let stub = if run.has_floats() { Preserving::Remember } else { Preserving::RememberLightly };
                let labels = self.detour(move |this| this.masm.call_preserving(stub, None, owner, value));
                self.masm.test_barrier(owner, value, Type::CELL.contains(self.graph[run.node].ty), labels);
                self.masm.bind(labels[1]);
            }
            Operation::LoadElement(kind) => {
                let element = self.element(run, kind);
                match kind {
                    Kind::Float32Array => self.masm.load_float32(run.result().float(), element),
                    Kind::Float64Array => self.masm.load_float(run.result().float(), element),
                    Kind::Int8Array | Kind::Int16Array => {
                        self.masm.load_signed32(element_width(kind), result(), element)
                    }
                    _ => self.masm.load(element_width(kind), result(), element),
                }
            }
            Operation::StoreElement(kind) => {
                let element = self.element(run, kind);
                match kind {
                    Kind::Float32Array => self.masm.store_float32(element, run.float(3)),
                    Kind::Float64Array => self.masm.store_float(element, run.float(3)),
                    _ => {
                        let value = self.operand(run, 3);
                        self.masm.store(element_width(kind), element, value);
                    }
                }
            }
            Operation::ReserveSlot(index) => self.reserve_slot(run, index.into()),
            Operation::ReserveElement => self.reserve_element(run),
            Operation::Allocate(header) => {
                self.allocate(run, result(), (run.inputs.len() + 1) * 8);
                self.masm.store(W64, at(result(), 0), header);
                self.initialize(result(), run);
            }
            Operation::NewArray(shape) => self.new_array(run, shape),

            Operation::Address => self.masm.add(W64, result(), run.general(0), run.general(1)),
            Operation::CodeUnit => self.code_unit(run),
            Operation::Character => {
                let (string, unit) = (result(), run.general(0));
                let [wide, back] = self.detour(move |this| {
                    this.call_within(run, address_of!(runtime::string_from_unit), Some(string), &[unit.into()])
                });
                self.masm.branch(W32, AboveOrEqual, unit, CHARACTERS.len(), wide);
                self.masm.shl(W32, string, unit, size_of::<StaticAtom>().ilog2());
                self.masm.add(W64, string, string, CHARACTERS.as_ptr() as usize);
                self.masm.bind(back);
            }
            Operation::TypeOf => self.type_of(result(), run.general(0)),
            Operation::Prototype => {
                let table = run.temporaries[0].general();
                self.masm.load(W64, table, at(VM, Vm::PROTOTYPE_TABLE));
                self.masm.load(W32, result(), at(run.general(0), Header::SHAPE));
                self.masm.load(W64, result(), Address::indexed(table, result(), 3, 0));
            }
            Operation::ArgumentCount => self.masm.load_argument_count(result()),
            Operation::Argument => {
                self.masm.load_argument_count(result());
                self.masm.sub(W64, result(), run.general(0), result());
                self.masm.load(W64, result(), Address::indexed(FRAME, result(), 3, 0));
            }
            Operation::NewTarget => {
                let (count, target) = (at(FRAME, Frame::COUNT), at(FRAME, Frame::NEW_TARGET));
                self.masm.select(W32, AboveOrEqual, count, Frame::CONSTRUCT, result(), target, bits(Value::UNDEFINED));
            }
            _ => unreachable!("{operation:?} is not emitted here"),
        }
    }

    fn element(&self, run: &'a Run, kind: Kind) -> Address {
        let width = element_width(kind);
        match (run.inputs[1].register, self.graph.int_of(run.inputs[1].value)) {
            (None, Some(index)) => at(run.general(0), index as usize * width.bytes()),
            _ => Address::indexed(run.general(0), run.general(1), width as u8, 0),
        }
    }

    pub(super) fn allocate(&mut self, run: &Run, cell: Gpr, size: usize) {
        let stub = if run.has_floats() { Preserving::Allocate } else { Preserving::AllocateLightly };
        let site = self.nearby_site();
        let [empty, back] = self.detour(move |this| {
            this.masm.set_site(site);
            this.masm.call_preserving(stub, Some(cell), allocation_size(size), 0);
        });
        self.masm.allocate(cell, size, empty);
        self.masm.bind(back);
    }

    /// Stores the inputs after a zeroed cell's header.
    fn initialize(&mut self, cell: Gpr, run: &'a Run) {
        for index in 0..run.inputs.len() {
            let word = self.operand(run, index);
            if word != 0.into() {
                self.masm.store(W64, at(cell, 8 + index * 8), word);
            }
        }
    }

    /// The storage is not traced, so it is filled only once the array exists.
    fn new_array(&mut self, run: &'a Run, shape: ShapeId) {
        let (array, storage, length) = (run.result().general(), run.temporaries[0].general(), run.inputs.len());
        let capacity = Array::rounded_capacity(length);
        if length > 0 {
            const { assert!(Header::new(Kind::Storage, 0, 0).bits() == 0) };
            self.allocate(run, storage, (capacity + 1) * 8);
        }
        self.allocate(run, array, Array::SIZE);
        self.masm.store(W64, at(array, 0), Header::new(Kind::Array, shape.0, 0).bits());
        if length > 0 {
            self.initialize(storage, run);
            (length..capacity).for_each(|index| self.masm.store(W64, at(storage, 8 + index * 8), bits(Value::HOLE)));
            self.masm.add(W64, storage, storage, size_of::<Header>());
            self.masm.store(W64, at(array, Array::DATA), storage);
            self.masm.store(W32, at(array, Array::LENGTH), length);
            self.masm.store(W32, at(array, Array::CAPACITY), capacity);
        }
    }

    fn reserve_slot(&mut self, run: &'a Run, index: usize) {
        let (object, slots) = (run.general(0), run.temporaries[0].general());
        let [grow, back] = self.detour(move |this| {
            this.call_within(
                run,
                address_of!(runtime::reserve_slots),
                None,
                &[object.into(), Source::Constant(index as u64)],
            )
        });
        self.masm.load(W64, slots, at(object, Object::SLOTS));
        self.masm.branch(W64, Equal, slots, 0, grow);
        self.masm.branch(W32, BelowOrEqual, at(slots, Slots::CAPACITY), index, grow);
        self.masm.bind(back);
    }

    fn reserve_element(&mut self, run: &'a Run) {
        let (array, index, temporary, exit) =
            (run.general(0), run.general(1), run.temporaries[0].general(), self.exit(run));
        let [grow, back] = self.detour(move |this| {
            this.call_within(
                run,
                address_of!(runtime::reserve_element),
                Some(temporary),
                &[array.into(), index.into()],
            );
            this.masm.branch(W32, Equal, temporary, 0, exit);
        });
        let done = self.masm.label();
        self.masm.branch(W32, AboveOrEqual, index, at(array, Array::CAPACITY), grow);
        self.masm.bind(back);
        self.masm.branch(W32, Below, index, at(array, Array::LENGTH), done);
        self.masm.add(W32, temporary, index, 1);
        self.masm.store(W32, at(array, Array::LENGTH), temporary);
        self.masm.bind(done);
    }

    fn type_of(&mut self, name: Gpr, value: Gpr) {
        let [other, back] = self.detour(move |this| {
            let done = this.masm.label();
            this.masm.mov(W64, name, bits(names::number().raw()));
            this.masm.branch_number(true, value, done);
            this.masm.select(
                W64,
                Equal,
                value,
                bits(Value::NULL),
                name,
                bits(names::object().raw()),
                bits(names::boolean().raw()),
            );
            this.masm.select(W64, Equal, value, bits(Value::UNDEFINED), name, bits(names::undefined().raw()), name);
            this.masm.bind(done);
        });
        static BY_KIND: LazyLock<Vec<u64>> =
            LazyLock::new(|| Kind::ALL.iter().map(|kind| Value::name_of_type(kind.type_name()).bits()).collect());
        self.masm.branch_cell(false, value, other);
        self.masm.load(W8, name, at(value, Header::KIND));
        self.masm.shl(W32, name, name, 3);
        self.masm.add(W64, name, name, BY_KIND.as_ptr() as usize);
        self.masm.load(W64, name, at(name, 0));
        self.masm.bind(back);
    }

    fn code_unit(&mut self, run: &'a Run) {
        let (unit, string, index) = (run.result().general(), run.general(0), run.general(1));
        let (flags, back) = (at(string, Header::FLAGS), self.masm.label());
        let rope = self.rarely(move |this| {
            this.call_within(run, address_of!(runtime::unit_of_rope), Some(unit), &[string.into(), index.into()]);
            this.masm.jump(back);
        });
        let unusual = self.rarely(move |this| {
            this.masm.branch_test(W8, false, flags, u32::from(JsString::ROPE), rope);
            this.masm.load(W16, unit, Address::indexed(unit, index, 1, 0));
            this.masm.jump(back);
        });
        self.masm.load(W64, unit, at(string, JsString::DATA));
        self.masm.branch_test(W8, false, flags, u32::from(JsString::ROPE | JsString::WIDE), unusual);
        self.masm.load(W8, unit, Address::indexed(unit, index, 0, 0));
        self.masm.bind(back);
    }
}
