//! Machine code that the whole process shares. It embeds no heap pointer, and each VM holds a table of its addresses.
//!
//! A stub that can throw returns zero to optimized code, and unwinds the frame of baseline code itself.

mod caches;
mod conditions;

use std::sync::OnceLock;

pub use caches::{KEY, MODE, RECEIVER, SITE, VALUE};
use smallblock_bytecode::{Opcode, Register};
use smallblock_masm::Condition::{Equal, NotEqual};
use smallblock_masm::Width::{W32, W64};
use smallblock_masm::registers::{ARGUMENTS, CALLEE_SAVED, CALLER_SAVED, FLOATS, RETURN2, STACK_POINTER};
use smallblock_masm::{Address, ExecutableMemory, Gpr};
use smallblock_vm::feedback::CallSite;
use smallblock_vm::frame::Frame;
use smallblock_vm::function::FunctionData;
use smallblock_vm::interpreter::{self, handlers};
use smallblock_vm::tiers::{ENTER_STUB, INTERPRET_STUB, NATIVE_STUB, STUB_COUNT};
use smallblock_vm::{Function, Kind, Value, Vm};

use crate::convention::{
    DATA, FRAME, Masm, NEW_FRAME, NOT_CELL_MASK, NUMBER_TAG, RESULT, SPARE, VECTOR, VM, address_of, at,
};
use crate::deoptimizer::{self, Registers};
use crate::{runtime, tiering};

/// What `Stub::Call` takes besides `NEW_FRAME`, and `SITE` for its feedback.
pub const CALLEE: Gpr = ARGUMENTS[1];
pub const THIS: Gpr = ARGUMENTS[2];
pub const COUNT: Gpr = ARGUMENTS[4];

/// A Rust function of two words that a stub calls with every register preserved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Preserving {
    Remember,
    Allocate,
    /// As the last two, for a caller with no doubles in registers.
    RememberLightly,
    AllocateLightly,
    ToBoolean,
    SwitchIndex,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stub {
    Interpret,
    Native,
    Enter,
    /// Records the callee, completes its frame and jumps to it.
    Call,
    Load,
    Store,
    LoadElement,
    StoreElement,
    /// Takes the feedback in `SITE`.
    GetGlobal,
    /// Leaves `RESULT` zero exactly if it was falsy.
    ToBoolean,
    /// Compares `RECEIVER` with `KEY`, records their types at `SITE`, and yields a boolean value.
    StrictEqual,
    /// Calls for the instruction at the frame's site, whichever kind of call it is.
    CallSlowly,
    /// Jumped to by a prologue that finds its frame past the limit.
    Overflow,
    /// Jumped to by baseline code with a throw in flight.
    Unwind,
    /// Jumped to by optimized code, with the exit's site pushed.
    Deoptimize,
    Preserving(Preserving),
    /// Runs the interpreter's handler for the instruction at the frame's site.
    Handler(Opcode),
}

const FIRST_PRESERVING: usize = 15;
const FIRST_HANDLER: usize = FIRST_PRESERVING + Preserving::SwitchIndex as usize + 1;
const _: () = assert!(FIRST_HANDLER + Opcode::ALL.len() <= STUB_COUNT);

impl Stub {
    fn index(self) -> usize {
        match self {
            Self::Interpret => INTERPRET_STUB,
            Self::Native => NATIVE_STUB,
            Self::Enter => ENTER_STUB,
            Self::Call => 3,
            Self::Load => 4,
            Self::Store => 5,
            Self::LoadElement => 6,
            Self::StoreElement => 7,
            Self::GetGlobal => 8,
            Self::ToBoolean => 9,
            Self::StrictEqual => 10,
            Self::CallSlowly => 11,
            Self::Overflow => 12,
            Self::Unwind => 13,
            Self::Deoptimize => 14,
            Self::Preserving(function) => FIRST_PRESERVING + function as usize,
            Self::Handler(opcode) => FIRST_HANDLER + opcode as usize,
        }
    }

    /// Where the VM keeps the stub's address.
    pub fn address(self) -> Address {
        at(VM, Vm::STUBS + self.index() * size_of::<usize>())
    }
}

/// The addresses of the stubs. `None` if the system allows no machine code.
pub fn table() -> Option<&'static [usize; STUB_COUNT]> {
    static TABLE: OnceLock<Option<[usize; STUB_COUNT]>> = OnceLock::new();
    TABLE.get_or_init(generate).as_ref()
}

/// Whether an address is in a stub other than the last.
pub fn contain(address: usize) -> bool {
    table().is_some_and(|table| table.iter().any(|&it| it <= address) && table.iter().any(|&it| it > address))
}

pub fn name_for_perf(table: &[usize; STUB_COUNT]) {
    for (index, &address) in table.iter().enumerate() {
        let size = table.iter().filter(|&&other| other > address).min().map_or(64, |next| next - address);
        crate::trace::symbol(address, size, format_args!("stub {index}"));
    }
}

fn generate() -> Option<[usize; STUB_COUNT]> {
    let (mut masm, mut offsets) = (Masm::default(), [0; STUB_COUNT]);
    let mut define = |stub: Stub, body: &dyn Fn(&mut Masm)| {
        masm.align(16);
        offsets[stub.index()] = masm.offset();
        body(&mut masm);
    };
    define(Stub::Interpret, &interpret);
    define(Stub::Native, &native);
    define(Stub::Enter, &enter);
    define(Stub::Call, &call);
    define(Stub::Load, &caches::load);
    define(Stub::Store, &caches::store);
    define(Stub::LoadElement, &caches::load_element);
    define(Stub::StoreElement, &caches::store_element);
    define(Stub::GetGlobal, &caches::get_global);
    define(Stub::ToBoolean, &conditions::to_boolean);
    define(Stub::StrictEqual, &conditions::strict_equal);
    define(Stub::CallSlowly, &call_slowly);
    define(Stub::Overflow, &overflow);
    define(Stub::Unwind, &unwind);
    define(Stub::Deoptimize, &deoptimize);
    for (name, function) in [
        (Preserving::Remember, address_of!(runtime::remember)),
        (Preserving::Allocate, address_of!(runtime::allocate)),
        (Preserving::RememberLightly, address_of!(runtime::remember)),
        (Preserving::AllocateLightly, address_of!(runtime::allocate)),
        (Preserving::ToBoolean, address_of!(runtime::to_boolean)),
        (Preserving::SwitchIndex, address_of!(runtime::switch_index)),
    ] {
        define(Stub::Preserving(name), &|masm| {
            preserving(
                masm,
                function,
                !matches!(name, Preserving::RememberLightly | Preserving::AllocateLightly | Preserving::ToBoolean),
            )
        });
    }
    for &opcode in Opcode::ALL {
        handlers::handler_of(opcode)
            .inspect(|&function| define(Stub::Handler(opcode), &|masm| handler(masm, function as usize)));
    }
    let block = Box::leak(Box::new(ExecutableMemory::new())).install(&masm.finish())?;
    Some(offsets.map(|offset| block.address() + offset))
}

fn enter(masm: &mut Masm) {
    CALLEE_SAVED.into_iter().for_each(|register| masm.push(register));
    masm.enter_frame(VECTOR);
    masm.mov(W64, VM, ARGUMENTS[0]);
    masm.mov(W64, NUMBER_TAG, Value::NUMBER_TAG);
    masm.add(W64, NOT_CELL_MASK, NUMBER_TAG, Value::NOT_CELL_MASK - Value::NUMBER_TAG);
    masm.mov(W64, NEW_FRAME, ARGUMENTS[1]);
    masm.load(W64, FRAME, at(NEW_FRAME, Frame::CALLER));
    masm.load_data(DATA, NEW_FRAME);
    masm.call(ARGUMENTS[2]);
    masm.leave_frame(VECTOR);
    CALLEE_SAVED.into_iter().rev().for_each(|register| masm.pop(register));
    masm.ret();
}

/// Calls Rust with the new frame, which is linked but not made current.
fn call_with_new_frame(masm: &mut Masm, function: usize) {
    masm.enter_frame(VECTOR);
    masm.store(W64, at(NEW_FRAME, Frame::CALLER), FRAME);
    masm.mov(W64, ARGUMENTS[1], NEW_FRAME);
    masm.call_rust(function);
    masm.leave_frame(VECTOR);
}

fn native(masm: &mut Masm) {
    call_with_new_frame(masm, address_of!(runtime::call_native));
    masm.ret();
}

fn interpret(masm: &mut Masm) {
    call_with_new_frame(masm, address_of!(interpreter::enter));
    follow_outcome(masm);
}

/// Returns the interpreter's result, or enters the code that it asks for. The caller's frame is current.
fn follow_outcome(masm: &mut Masm) {
    let transfer = masm.label();
    masm.branch(W64, NotEqual, RETURN2, 0, transfer);
    masm.ret();
    masm.bind(transfer);
    masm.mov(W64, NEW_FRAME, RESULT);
    masm.load_data(DATA, NEW_FRAME);
    masm.jump_to(RETURN2);
}

fn call(masm: &mut Masm) {
    let [slow, known, other] = masm.labels();
    masm.branch_unless_from(CALLEE, Kind::FIRST_CALLABLE, slow);
    masm.load(W64, DATA, at(CALLEE, Function::DATA));
    masm.load(W64, SPARE[0], at(SITE, 0));
    masm.branch(W64, NotEqual, SPARE[0], CALLEE, other);
    masm.bind(known);
    masm.add_to_memory(W32, at(SITE, CallSite::COUNT), 1);
    masm.store(W32, at(NEW_FRAME, Frame::COUNT), COUNT);
    masm.store(W64, at(NEW_FRAME, Register::CALLEE.index() * 8), CALLEE);
    masm.store(W64, at(NEW_FRAME, Register::THIS.index() * 8), THIS);
    masm.jump_to(at(DATA, FunctionData::ENTRY));
    masm.bind(other);
    masm.branch(W64, Equal, SPARE[0], DATA, known);
    masm.branch_value(true, SPARE[0], Value::TRUE, known);
    masm.bind(slow);
    masm.jump_stub(Stub::CallSlowly);
}

fn call_slowly(masm: &mut Masm) {
    let thrown = masm.label();
    masm.enter_frame(VECTOR);
    masm.mov(W64, ARGUMENTS[1], FRAME);
    masm.call_rust(address_of!(interpreter::begin_call_slowly));
    masm.leave_frame(VECTOR);
    masm.branch(W64, Equal, RESULT, 0, thrown);
    masm.mov(W64, NEW_FRAME, RESULT);
    masm.load_data(DATA, NEW_FRAME);
    masm.jump_to(at(DATA, FunctionData::ENTRY));
    masm.bind(thrown);
    masm.ret();
}

fn overflow(masm: &mut Masm) {
    masm.load(W64, SPARE[0], at(FRAME, Frame::CALLER));
    masm.store(W64, at(VM, Vm::TOP_FRAME), SPARE[0]);
    masm.call_rust(address_of!(runtime::limit_reached));
    masm.epilogue();
}

fn unwind(masm: &mut Masm) {
    let uncaught = masm.label();
    masm.mov(W64, ARGUMENTS[1], FRAME);
    masm.call_rust(address_of!(tiering::handler_address));
    masm.branch(W64, Equal, RESULT, 0, uncaught);
    masm.jump_to(RESULT);
    masm.bind(uncaught);
    masm.epilogue();
}

/// Ends a stub by calling a Rust function that may throw. Its arguments after the VM are in place.
fn finish_in_rust(masm: &mut Masm, function: usize) {
    let [thrown, done] = masm.labels();
    masm.enter_frame(VECTOR);
    masm.store(W64, at(VM, Vm::TOP_FRAME), FRAME);
    masm.call_rust(function);
    masm.leave_frame(VECTOR);
    masm.branch(W64, Equal, RESULT, 0, thrown);
    masm.bind(done);
    masm.ret();
    masm.bind(thrown);
    masm.branch_test(W32, false, at(FRAME, Frame::SITE), Frame::OPTIMIZED_SITE, done);
    masm.discard_return_address();
    masm.jump_stub(Stub::Unwind);
}

fn handler(masm: &mut Masm, function: usize) {
    masm.mov(W64, ARGUMENTS[1], FRAME);
    masm.mov(W64, ARGUMENTS[2], FRAME);
    masm.load_data(ARGUMENTS[3], FRAME);
    masm.load(W32, ARGUMENTS[4], at(FRAME, Frame::SITE));
    finish_in_rust(masm, function);
}

/// The caller pushed both arguments. The result takes the place of the first.
fn preserving(masm: &mut Masm, function: usize, saves_floats: bool) {
    let floats = if saves_floats { &FLOATS[..] } else { &[] };
    let word = |index: usize| at(STACK_POINTER, index * 8);
    let saved = CALLER_SAVED.len() + floats.len();
    // Stubs call these too, with the stack one word off.
    let (first, aligned) = (saved + 2, SPARE[1]);
    masm.sub(W64, STACK_POINTER, STACK_POINTER, saved * 8);
    CALLER_SAVED.into_iter().enumerate().for_each(|(index, register)| masm.store(W64, word(index), register));
    floats
        .iter()
        .copied()
        .enumerate()
        .for_each(|(index, register)| masm.store_float(word(CALLER_SAVED.len() + index), register));
    masm.load(W64, ARGUMENTS[1], word(first));
    masm.load(W64, ARGUMENTS[2], word(first - 1));
    masm.store(W64, at(VM, Vm::TOP_FRAME), FRAME);
    masm.push(aligned);
    masm.mov(W64, aligned, STACK_POINTER);
    masm.and(W64, STACK_POINTER, STACK_POINTER, -16);
    masm.call_rust(function);
    masm.mov(W64, STACK_POINTER, aligned);
    masm.pop(aligned);
    masm.store(W64, word(first), RESULT);
    CALLER_SAVED.into_iter().enumerate().for_each(|(index, register)| masm.load(W64, register, word(index)));
    floats
        .iter()
        .copied()
        .enumerate()
        .for_each(|(index, register)| masm.load_float(register, word(CALLER_SAVED.len() + index)));
    masm.add(W64, STACK_POINTER, STACK_POINTER, saved * 8);
    masm.ret();
}

fn deoptimize(masm: &mut Masm) {
    // With the pushed site, this keeps the stack aligned.
    const SIZE: usize = size_of::<Registers>();
    const { assert!(SIZE % 16 == 8) };
    masm.sub(W64, STACK_POINTER, STACK_POINTER, SIZE);
    for register in CALLER_SAVED.into_iter().chain(CALLEE_SAVED) {
        masm.store(W64, at(STACK_POINTER, Registers::offset_of_general(register)), register);
    }
    FLOATS
        .into_iter()
        .for_each(|register| masm.store_float(at(STACK_POINTER, Registers::offset_of_float(register)), register));
    masm.mov(W64, ARGUMENTS[1], FRAME);
    masm.load(W32, ARGUMENTS[2], at(STACK_POINTER, SIZE));
    masm.mov(W64, ARGUMENTS[3], STACK_POINTER);
    masm.call_rust(address_of!(deoptimizer::deoptimize));
    masm.add(W64, STACK_POINTER, STACK_POINTER, SIZE + 8);
    masm.load(W64, FRAME, at(FRAME, Frame::CALLER));
    masm.leave_frame(VECTOR);
    follow_outcome(masm);
}
