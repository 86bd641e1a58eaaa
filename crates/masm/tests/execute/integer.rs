use smallblock_masm::Width::{W8, W32, W64};
use smallblock_masm::registers::STACK_POINTER;
use smallblock_masm::{Address, Assembler, Gpr, Operand, Width};

use crate::machine::{Program, REGISTERS, State, WIDTHS, operands, register_pairs, signed, unsigned};

type Emit = fn(&mut Assembler, Width, Gpr, Gpr, Operand);
type Model = fn(Width, u64, u64) -> u64;

fn count(width: Width, count: u64) -> u32 {
    count as u32 % width.bits()
}

#[test]
fn arithmetic_allows_every_aliasing() {
    let operations: [(Emit, Model); 9] = [
        (Assembler::add, |_, a, b| a.wrapping_add(b)),
        (Assembler::sub, |_, a, b| a.wrapping_sub(b)),
        (Assembler::mul, |_, a, b| a.wrapping_mul(b)),
        (Assembler::and, |_, a, b| a & b),
        (Assembler::or, |_, a, b| a | b),
        (Assembler::xor, |_, a, b| a ^ b),
        (Assembler::shl, |width, a, b| a << count(width, b)),
        (Assembler::shr, |width, a, b| unsigned(width, a) >> count(width, b)),
        (Assembler::sar, |width, a, b| (signed(width, a) >> count(width, b)) as u64),
    ];
    for (emit, model) in operations {
        for width in [W32, W64] {
            for (dst, a) in register_pairs() {
                for b in operands() {
                    Program::new(|masm, _| emit(masm, width, dst, a, b)).check_pairs(a, b, |state, _| {
                        state.set(dst, unsigned(width, model(width, state.get(a), state.get(b))));
                    });
                }
            }
        }
    }
}

#[test]
fn unary_operations_allow_every_aliasing() {
    for (dst, a) in register_pairs() {
        let check = |emit: fn(&mut Assembler, Width, Gpr, Gpr), width, model: &dyn Fn(u64) -> u64| {
            Program::new(|masm, _| emit(masm, width, dst, a))
                .check_pairs(a, 0, |state, _| state.set(dst, model(state.get(a))));
        };
        for width in [W32, W64] {
            check(Assembler::neg, width, &|a| unsigned(width, a.wrapping_neg()));
            check(Assembler::count_leading_zeros, width, &|a| {
                (unsigned(width, a).leading_zeros() + width.bits() - 64).into()
            });
        }
        Program::new(|masm, _| masm.swap(dst, a))
            .check_pairs(dst, a, |state, _| state.registers.swap(dst.index(), a.index()));
    }
}

#[test]
fn moves_extend_as_they_say() {
    for dst in REGISTERS {
        for source in operands() {
            Program::new(|masm, _| {
                masm.push(source);
                masm.pop(dst);
            })
            .check_pairs(source, 0, |state, _| state.set(dst, state.get(source)));
            for width in WIDTHS {
                Program::new(|masm, _| masm.mov(width, dst, source))
                    .check_pairs(source, 0, |state, _| state.set(dst, unsigned(width, state.get(source))));
                let Operand::Memory(address) = source else { continue };
                Program::new(|masm, _| masm.load_signed32(width, dst, address)).check_pairs(source, 0, |state, _| {
                    state.set(dst, unsigned(W32, signed(width, state.memory) as u64))
                });
            }
        }
    }
}

#[test]
fn memory_updates_touch_only_their_width() {
    type Update = fn(&mut Assembler, Width, Address, Operand);
    let updates: [(Update, Model); 3] = [
        (Assembler::store, |_, _, new| new),
        (Assembler::add_to_memory, |_, old, new| old.wrapping_add(new)),
        (Assembler::or_to_memory, |_, old, new| old | new),
    ];
    for target in operands() {
        let Operand::Memory(address) = target else { continue };
        for (emit, model) in updates {
            for width in WIDTHS {
                for source in operands() {
                    Program::new(|masm, _| emit(masm, width, address, source)).check_pairs(
                        target,
                        source,
                        |state, _| {
                            state.memory ^=
                                unsigned(width, state.memory ^ model(width, state.memory, state.get(source)));
                        },
                    );
                }
            }
        }
    }
}

#[test]
fn every_register_can_be_a_base_and_an_index() {
    let registers = || [0, 1, 2, 3, 5, 6, 7, 8, 9, 10, 12, 13, 14].map(Gpr);
    let dst = Gpr(9);
    for displacement in [0, 127, 128, -128, -129] {
        for base in registers() {
            let start = |state: &State| state.get(base).wrapping_add(displacement as u64);
            Program::new(|masm, _| masm.lea(dst, Address::new(base, displacement)))
                .check(&[], &[], |state, _| state.set(dst, start(state)));
            for index in registers() {
                let scale = index.0 % 4;
                Program::new(|masm, _| masm.lea(dst, Address::indexed(base, index, scale, displacement))).check(
                    &[],
                    &[],
                    |state, _| state.set(dst, start(state).wrapping_add(state.get(index) << scale)),
                );
            }
        }
    }
    Program::new(|masm, _| {
        masm.store(W64, Address::new(STACK_POINTER, 0), 77);
        masm.load(W64, dst, Address::new(STACK_POINTER, 0));
    })
    .check(&[], &[], |state, _| state.set(dst, 77));
}

#[test]
fn division_changes_only_its_results() {
    let results = || REGISTERS.map(Some).into_iter().chain([None]);
    for (quotient, remainder) in results().flat_map(|q| results().map(move |r| (q, r))).filter(|(q, r)| q != r) {
        for (a, b) in register_pairs() {
            for is_signed in [false, true] {
                let program = Program::new(|masm, _| masm.div_rem(W32, is_signed, [quotient, remainder], a, b));
                program.check(&[(a.into(), -1000), (b.into(), 7 | 1 << 40)], &[], |state, _| {
                    let read = |value| if is_signed { signed(W32, value) } else { unsigned(W32, value) as i64 };
                    let (a, b) = (read(state.get(a)), read(state.get(b)));
                    for (dst, value) in [(quotient, a / b), (remainder, a % b)] {
                        dst.into_iter().for_each(|dst| state.set(dst, unsigned(W32, value as u64)));
                    }
                });
            }
        }
    }
}

#[test]
fn short_forms_are_chosen() {
    let length = |emit: fn(&mut Assembler)| {
        let mut masm = Assembler::new();
        emit(&mut masm);
        masm.finish().len()
    };
    assert_eq!(length(|masm| masm.load(W32, Gpr(0), Address::new(Gpr(3), 0))), 2);
    assert_eq!(length(|masm| masm.load(W64, Gpr(0), Address::new(Gpr(3), 8))), 4);
    assert_eq!(length(|masm| masm.store(W8, Address::new(Gpr(3), 0), 1)), 3);
    assert_eq!(length(|masm| masm.add(W32, Gpr(0), Gpr(0), 1)), 3);
    assert_eq!(length(|masm| masm.mov(W64, Gpr(0), 1)), 5);
    assert_eq!(length(|masm| masm.mov(W64, Gpr(0), Gpr(0))), 0);
}
