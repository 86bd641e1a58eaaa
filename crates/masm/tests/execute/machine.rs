//! Runs one operation between loading and storing the whole machine state.

use std::mem::{offset_of, transmute};

use smallblock_masm::Width::W64;
use smallblock_masm::registers::{ARGUMENTS, CALLEE_SAVED, CALLER_SAVED, FLOATS, STACK_POINTER};
use smallblock_masm::{Address, Assembler, ExecutableMemory, Fpr, Gpr, Label, Operand, Width};

/// Those with fixed roles in shifts and division, one whose low byte needs a prefix, and an extended one.
pub const REGISTERS: [Gpr; 5] = [Gpr(0), Gpr(1), Gpr(2), Gpr(6), Gpr(13)];
pub const WIDTHS: [Width; 4] = [Width::W8, Width::W16, Width::W32, W64];
pub const INTEGERS: [i64; 14] = [
    0,
    1,
    -1,
    33,
    128,
    -128,
    0xff,
    0xffff,
    0x7fff_ffff,
    -0x8000_0000,
    0x8000_0000,
    0xffff_ffff,
    i64::MIN,
    0x1234_5678_9abc_def0,
];

#[derive(Clone, Debug, PartialEq)]
#[repr(C)]
pub struct State {
    pub registers: [u64; 16],
    pub floats: [u64; 16],
    /// The word that a memory operand names.
    pub memory: u64,
    pub branched: u64,
}

impl State {
    pub fn get(&self, operand: impl Into<Operand>) -> u64 {
        match operand.into() {
            Operand::Register(register) => self.registers[register.index()],
            Operand::Immediate(value) => value as u64,
            Operand::Memory(_) => self.memory,
        }
    }

    pub fn set(&mut self, register: Gpr, value: u64) {
        self.registers[register.index()] = value;
    }

    pub fn float(&self, register: Fpr) -> f64 {
        f64::from_bits(self.floats[register.index()])
    }

    pub fn set_float(&mut self, register: Fpr, value: f64) {
        self.floats[register.index()] = value.to_bits();
    }
}

pub fn unsigned(width: Width, value: u64) -> u64 {
    value << (64 - width.bits()) >> (64 - width.bits())
}

pub fn signed(width: Width, value: u64) -> i64 {
    (value as i64) << (64 - width.bits()) >> (64 - width.bits())
}

/// Every register, memory through each of two of them, and immediates of every size.
pub fn operands() -> Vec<Operand> {
    let memory = [Address::new(Gpr(1), 8), Address::indexed(Gpr(13), Gpr(0), 2, -300)];
    REGISTERS
        .map(Operand::from)
        .into_iter()
        .chain(memory.map(Operand::from))
        .chain(INTEGERS.map(Operand::from))
        .collect()
}

pub fn register_pairs() -> impl Iterator<Item = (Gpr, Gpr)> {
    REGISTERS.into_iter().flat_map(|a| REGISTERS.map(|b| (a, b)))
}

/// One operation, compiled both with and without the CPU's extensions.
pub struct Program {
    _memory: ExecutableMemory,
    entries: Vec<usize>,
}

impl Program {
    /// `emit` may branch to the label, which sets [`State::branched`].
    pub fn new(emit: impl Fn(&mut Assembler, Label)) -> Self {
        let mut memory = ExecutableMemory::new();
        let mut codes = [Assembler::new(), Assembler::without_extensions()].map(|masm| wrap(masm, &emit)).to_vec();
        codes.dedup();
        let entries = codes.iter().map(|code| memory.install(code).unwrap().address()).collect();
        Self { _memory: memory, entries }
    }

    /// Runs with `inputs` in place. `model` makes the expected state from the initial one; it sees
    /// the actual one only to copy what is unspecified.
    #[track_caller]
    pub fn check(&self, inputs: &[(Operand, i64)], floats: &[(Fpr, f64)], model: impl Fn(&mut State, &State)) {
        for &entry in &self.entries {
            let mut state = State {
                registers: std::array::from_fn(|index| 0x0101_0101_0101_0101 * (index as u64 + 1)),
                floats: std::array::from_fn(|index| (index as f64 + 0.5).to_bits()),
                memory: 0x8877_6655_4433_2211,
                branched: 0,
            };
            floats.iter().for_each(|&(register, value)| state.set_float(register, value));
            place(&mut state, inputs);
            let mut expected = state.clone();
            // SAFETY: `wrap` made a function of this type, and memory operands point into `state`.
            unsafe { transmute::<usize, extern "C" fn(*mut State)>(entry)(&raw mut state) };
            model(&mut expected, &state);
            assert_eq!(state, expected, "inputs {inputs:x?} {floats:?}");
        }
    }

    /// Checks with many pairs of values in `a` and `b`.
    #[track_caller]
    pub fn check_pairs(&self, a: impl Into<Operand>, b: impl Into<Operand>, model: impl Fn(&mut State, &State)) {
        let (a, b) = (a.into(), b.into());
        let values = |operand| if matches!(operand, Operand::Immediate(_)) { &INTEGERS[..1] } else { &INTEGERS[..] };
        for &x in values(a) {
            for &y in values(b) {
                self.check(&[(a, x), (b, y)], &[], &model);
            }
        }
    }
}

/// Addresses come last: a register that is both an input and a base must hold the pointer.
fn place(state: &mut State, inputs: &[(Operand, i64)]) {
    for &(operand, value) in inputs {
        match operand {
            Operand::Register(register) => state.set(register, value as u64),
            Operand::Memory(_) => state.memory = value as u64,
            Operand::Immediate(_) => {}
        }
    }
    let target = (&raw mut state.memory).expose_provenance() as u64;
    for &(operand, _) in inputs {
        if operand == Address::new(Gpr(1), 8).into() {
            state.set(Gpr(1), target - 8);
        } else if matches!(operand, Operand::Memory(_)) {
            state.set(Gpr(13), (target + 300).wrapping_sub(state.get(Gpr(0)) << 2));
        }
    }
}

fn wrap(mut masm: Assembler, emit: impl Fn(&mut Assembler, Label)) -> Vec<u8> {
    let base = CALLEE_SAVED[5];
    let field = |offset: usize, index: usize| Address::new(base, (offset + 8 * index) as i32);
    let registers = || CALLER_SAVED.into_iter().chain(CALLEE_SAVED).filter(|&register| register != base);
    let (taken, done) = (masm.label(), masm.label());
    CALLEE_SAVED.into_iter().for_each(|register| masm.push(register));
    masm.mov(W64, base, ARGUMENTS[0]);
    registers().for_each(|register| masm.load(W64, register, field(0, register.index())));
    FLOATS.into_iter().for_each(|float| masm.load_float(float, field(offset_of!(State, floats), float.index())));
    masm.sub(W64, STACK_POINTER, STACK_POINTER, 8);
    emit(&mut masm, taken);
    masm.jump(done);
    masm.bind(taken);
    masm.store(W64, field(offset_of!(State, branched), 0), 1);
    masm.bind(done);
    masm.add(W64, STACK_POINTER, STACK_POINTER, 8);
    registers().for_each(|register| masm.store(W64, field(0, register.index()), register));
    FLOATS.into_iter().for_each(|float| masm.store_float(field(offset_of!(State, floats), float.index()), float));
    CALLEE_SAVED.into_iter().rev().for_each(|register| masm.pop(register));
    masm.ret();
    masm.finish()
}
