//! How machine code of every tier uses registers and frames, and the short sequences that all of it shares.
//!
//! A caller fills in the callee's frame but for its first word, and calls with it in `NEW_FRAME` and the callee's
//! `FunctionData` in `DATA`. The callee links the frame, makes it current, and restores `FRAME` as it returns. The result
//! is in `RESULT`, where zero is a throw. Only `FRAME`, `VECTOR` and the three constants survive a call.
//!
//! Every function's native frame is the same two words, so one tier hands a frame over to another with a jump.

use smallblock_bytecode::Register;
use smallblock_heap::{Heap, Run, State, allocation_size};
use smallblock_masm::Condition::{AboveOrEqual, Below, Equal, Less, NotEqual};
use smallblock_masm::Width::{W8, W16, W32, W64};
use smallblock_masm::registers::{ARGUMENTS, CALLEE_SAVED, CALLER_SAVED, RETURN};
use smallblock_masm::{Address, Assembler, Gpr, Label, Operand};
use smallblock_vm::cell::Header;
use smallblock_vm::frame::Frame;
use smallblock_vm::{Function, Kind, Value, Vm};

use crate::listing::{Note, Notes};
use crate::stubs::{Preserving, Stub};

/// The feedback vector, in baseline code.
pub const VECTOR: Gpr = CALLEE_SAVED[0];
pub const FRAME: Gpr = CALLEE_SAVED[1];
pub const VM: Gpr = CALLEE_SAVED[3];
pub const NUMBER_TAG: Gpr = CALLEE_SAVED[4];
pub const NOT_CELL_MASK: Gpr = CALLEE_SAVED[5];

pub const NEW_FRAME: Gpr = ARGUMENTS[0];
pub const DATA: Gpr = RETURN;
pub const RESULT: Gpr = RETURN;
/// Neither holds an argument of any stub.
pub const SPARE: [Gpr; 2] = [CALLER_SAVED[7], CALLEE_SAVED[2]];

pub fn at(base: Gpr, offset: usize) -> Address {
    Address::new(base, offset as i32)
}

/// A register of the current frame.
pub fn slot(index: usize) -> Address {
    at(FRAME, index * size_of::<Value>())
}

pub fn bits(value: impl Into<Value>) -> Operand {
    value.into().bits().into()
}

/// The address of a function with the C calling convention.
macro_rules! address_of {
    ($function:expr) => {
        $function as *const () as usize
    };
}
pub(crate) use address_of;

/// An assembler that knows values, cells and frames.
#[derive(Default)]
pub struct Masm(Assembler, Option<Notes>);

impl std::ops::Deref for Masm {
    type Target = Assembler;

    fn deref(&self) -> &Assembler {
        &self.0
    }
}

impl std::ops::DerefMut for Masm {
    fn deref_mut(&mut self) -> &mut Assembler {
        &mut self.0
    }
}

impl Masm {
    pub fn new(takes_notes: bool) -> Self {
        Self(Assembler::default(), takes_notes.then(Notes::new))
    }

    pub fn finish(self) -> Vec<u8> {
        self.0.finish()
    }

    /// Says what the code that follows is for, if a listing is wanted.
    #[inline(always)]
    pub fn note(&mut self, note: Note) {
        if let Some(notes) = &mut self.1 {
            notes.push((self.0.offset(), note));
        }
    }

    /// To be called just before `finish`, which adds a little code of its own.
    pub fn take_notes(&mut self) -> Notes {
        self.note(Note::Section("undoing arithmetic that overflowed"));
        self.1.take().unwrap_or_default()
    }

    pub fn here(&mut self) -> Label {
        let label = self.label();
        self.bind(label);
        label
    }

    pub fn labels<const COUNT: usize>(&mut self) -> [Label; COUNT] {
        std::array::from_fn(|_| self.label())
    }

    pub fn branch_cell(&mut self, is_cell: bool, value: impl Into<Operand>, target: Label) {
        self.branch_test(W64, is_cell, value, NOT_CELL_MASK, target);
    }

    pub fn branch_number(&mut self, is_number: bool, value: impl Into<Operand>, target: Label) {
        self.branch_test(W64, !is_number, value, NUMBER_TAG, target);
    }

    pub fn branch_int(&mut self, is_int: bool, value: impl Into<Operand>, target: Label) {
        self.branch(W64, if is_int { AboveOrEqual } else { Below }, value, NUMBER_TAG, target);
    }

    pub fn branch_value(&mut self, is_equal: bool, value: impl Into<Operand>, constant: Value, target: Label) {
        self.branch(W64, if is_equal { Equal } else { NotEqual }, value, bits(constant), target);
    }

    pub fn branch_kind(&mut self, is_equal: bool, cell: Gpr, kind: Kind, target: Label) {
        self.branch(W8, if is_equal { Equal } else { NotEqual }, at(cell, Header::KIND), kind as u32, target);
    }

    /// Branches unless the value is a cell of the kind `first` or a later one.
    pub fn branch_unless_from(&mut self, value: Gpr, first: Kind, target: Label) {
        self.branch_cell(false, value, target);
        self.branch(W8, Below, at(value, Header::KIND), first as u32, target);
    }

    /// The upper half of `int` is clear.
    pub fn box_int(&mut self, value: Gpr, int: Gpr) {
        self.add(W64, value, int, NUMBER_TAG);
    }

    pub fn set_site(&mut self, site: u32) {
        self.store(W32, at(FRAME, Frame::SITE), site);
    }

    pub fn load_data(&mut self, data: Gpr, frame: Gpr) {
        self.load(W64, data, at(frame, Register::CALLEE.index() * size_of::<Value>()));
        self.load(W64, data, at(data, Function::DATA));
    }

    pub fn load_argument_count(&mut self, count: Gpr) {
        self.load(W32, count, at(FRAME, Frame::COUNT));
        self.and(W32, count, count, !Frame::CONSTRUCT);
    }

    pub fn call_stub(&mut self, stub: Stub) {
        self.note(Note::Stub(stub));
        self.call(stub.address());
    }

    pub fn jump_stub(&mut self, stub: Stub) {
        self.note(Note::Stub(stub));
        self.jump_to(stub.address());
    }

    /// Calls Rust, with the VM as the first argument.
    pub fn call_rust(&mut self, function: usize) {
        self.mov(W64, ARGUMENTS[0], VM);
        self.call(function);
    }

    /// Calls Rust and changes no register but `result`. Neither operand may be on the native stack.
    pub fn call_preserving(
        &mut self,
        function: Preserving,
        result: Option<Gpr>,
        a: impl Into<Operand>,
        b: impl Into<Operand>,
    ) {
        self.push(a);
        self.push(b);
        self.call_stub(Stub::Preserving(function));
        self.pop_pair(result);
    }

    /// Makes the new frame current. It is not checked against the limit.
    pub fn link_frame(&mut self) {
        self.enter_frame(VECTOR);
        self.store(W64, at(NEW_FRAME, Frame::CALLER), FRAME);
        self.mov(W64, FRAME, NEW_FRAME);
    }

    pub fn branch_past_limit(&mut self, address: Gpr, target: Label) {
        self.branch_past(Vm::FRAME_LIMIT, address, target);
    }

    /// `limit` is an offset in the VM.
    pub fn branch_past(&mut self, limit: usize, address: Gpr, target: Label) {
        self.branch(W64, AboveOrEqual, address, at(VM, limit), target);
    }

    /// A function's entry. `DATA` survives it. `finish_prologue` adds its rare paths.
    pub fn prologue(&mut self, parameters: u16, keeps_arguments: bool) -> Prologue {
        let [overflow, too_few, ready] = self.labels();
        self.link_frame();
        self.branch_past_limit(FRAME, overflow);
        if keeps_arguments {
            self.move_frame_above_arguments(parameters, overflow);
        }
        if parameters > 0 {
            // The low half of the count leaves out the flag for `new`.
            self.branch(W16, Below, at(FRAME, Frame::COUNT), u32::from(parameters), too_few);
        }
        self.bind(ready);
        Prologue { overflow, too_few, ready, parameters }
    }

    /// Takes the header and parameters along. Those that were not passed get whatever lies there, for now.
    fn move_frame_above_arguments(&mut self, parameters: u16, overflow: Label) {
        self.load_argument_count(SPARE[0]);
        self.lea(SPARE[0], Address::indexed(NEW_FRAME, SPARE[0], 3, Frame::PREFIX as i32 * 8));
        self.branch_past_limit(SPARE[0], overflow);
        self.mov(W64, FRAME, SPARE[0]);
        (0..Frame::PREFIX + usize::from(parameters))
            .for_each(|index| self.store(W64, slot(index), at(NEW_FRAME, index * 8)));
    }

    pub fn finish_prologue(&mut self, prologue: Prologue) {
        self.bind(prologue.overflow);
        self.jump_stub(Stub::Overflow);
        if prologue.parameters > 0 {
            self.bind(prologue.too_few);
            self.load_argument_count(SPARE[0]);
            for index in (0..usize::from(prologue.parameters)).rev() {
                self.branch(W32, AboveOrEqual, SPARE[0], index + 1, prologue.ready);
                self.store(W64, slot(Frame::PREFIX + index), bits(Value::UNDEFINED));
            }
            self.jump(prologue.ready);
        }
    }

    pub fn epilogue(&mut self) {
        self.load(W64, FRAME, at(FRAME, Frame::CALLER));
        self.leave_frame(VECTOR);
        self.ret();
    }

    /// Replaces a constructor's result, which is not zero, with the `this` of its frame unless it is an object.
    pub fn constructed(&mut self, this: Address) {
        let [primitive, done] = self.labels();
        self.branch_cell(false, RESULT, primitive);
        self.branch(W8, AboveOrEqual, at(RESULT, Header::KIND), Kind::Object as u32, done);
        self.bind(primitive);
        self.load(W64, RESULT, this);
        self.bind(done);
    }

    /// Branches to `remember` if the owner is old and the value unmarked, and otherwise to `done`, which must come next.
    pub fn test_barrier(&mut self, owner: Gpr, value: Gpr, is_cell: bool, [remember, done]: [Label; 2]) {
        self.branch_on_barrier(owner, value, is_cell, done, (true, remember));
    }

    /// Branches to `done` unless the owner is old and the value a cell, and then to `target` if it `is_unmarked` or is not.
    fn branch_on_barrier(
        &mut self,
        owner: Gpr,
        value: Gpr,
        is_cell: bool,
        done: Label,
        (is_unmarked, target): (bool, Label),
    ) {
        if !is_cell {
            self.branch_cell(false, value, done);
        }
        self.branch(W8, Less, at(owner, State::OFFSET), u32::from(State::OLD), done);
        self.branch_test(W8, is_unmarked, at(value, State::OFFSET), at(VM, Vm::HEAP + Heap::COLOUR), target);
    }

    /// The whole write barrier, in line, for code with no doubles in registers.
    pub fn barrier(&mut self, owner: Gpr, value: Gpr) {
        let done = self.label();
        self.branch_on_barrier(owner, value, false, done, (false, done));
        self.call_preserving(Preserving::RememberLightly, None, owner, value);
        self.bind(done);
    }

    /// Takes a zeroed small cell from its run, or branches to `empty`.
    pub fn allocate(&mut self, cell: Gpr, size: usize, empty: Label) {
        let run = at(VM, Vm::HEAP + Heap::run_offset(size));
        let [cursor, limit] =
            [std::mem::offset_of!(Run, cursor), std::mem::offset_of!(Run, limit)].map(|it| run.offset(it as i32));
        self.load(W64, cell, cursor);
        self.branch(W64, AboveOrEqual, cell, limit, empty);
        self.add_to_memory(W64, cursor, allocation_size(size));
    }
}

pub struct Prologue {
    overflow: Label,
    too_few: Label,
    ready: Label,
    parameters: u16,
}
