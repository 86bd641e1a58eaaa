use smallblock_masm::Condition::{
    Above, AboveOrEqual, Below, BelowOrEqual, Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual,
};
use smallblock_masm::Width::{W32, W64};
use smallblock_masm::registers::{ARGUMENTS, CALLEE_SAVED, RETURN};
use smallblock_masm::{Address, Assembler, Condition, Gpr, Label, Operand, Width};

use crate::machine::{Program, REGISTERS, WIDTHS, operands, register_pairs, signed, unsigned};

const CONDITIONS: [Condition; 10] =
    [Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual, Below, BelowOrEqual, Above, AboveOrEqual];

fn holds(condition: Condition, width: Width, a: u64, b: u64) -> bool {
    let order = match condition {
        Less | LessOrEqual | Greater | GreaterOrEqual => signed(width, a).cmp(&signed(width, b)),
        _ => unsigned(width, a).cmp(&unsigned(width, b)),
    };
    match condition {
        Equal => order.is_eq(),
        NotEqual => order.is_ne(),
        Less | Below => order.is_lt(),
        LessOrEqual | BelowOrEqual => order.is_le(),
        Greater | Above => order.is_gt(),
        GreaterOrEqual | AboveOrEqual => order.is_ge(),
    }
}

fn operand_pairs() -> impl Iterator<Item = (Operand, Operand)> {
    operands().into_iter().flat_map(|a| operands().into_iter().map(move |b| (a, b)))
}

#[test]
fn comparisons_take_every_kind_of_operand() {
    let dst = Gpr(1);
    for (a, b) in operand_pairs() {
        for width in WIDTHS {
            for condition in CONDITIONS {
                let program = Program::new(|masm, taken| {
                    masm.branch(width, condition.negate(), a, b, taken);
                    masm.set(width, condition.swap(), dst, b, a);
                });
                program.check_pairs(a, b, |state, _| match holds(condition, width, state.get(a), state.get(b)) {
                    true => state.set(dst, 1),
                    false => state.branched = 1,
                });
            }
            for zero in [false, true] {
                let holds = |a: u64, b: u64| u64::from((unsigned(width, a & b) == 0) == zero);
                Program::new(|masm, taken| masm.branch_test(width, zero, a, b, taken))
                    .check_pairs(a, b, |state, _| state.branched = holds(state.get(a), state.get(b)));
            }
        }
    }
}

#[test]
fn select_allows_every_aliasing() {
    let (a, b) = (Gpr(2), Gpr(6));
    for (if_true, if_false) in operand_pairs() {
        for dst in REGISTERS {
            let program = Program::new(|masm, _| masm.select(W32, Less, a, b, dst, if_true, if_false));
            for x in [-1, 1] {
                program.check(&[(if_true, 5), (if_false, -6), (a.into(), x), (b.into(), 0)], &[], |state, _| {
                    state.set(dst, state.get(if x < 0 { if_true } else { if_false }));
                });
            }
        }
    }
}

#[test]
fn overflow_leaves_the_inputs_intact() {
    type Emit = fn(&mut Assembler, Gpr, Gpr, Operand, Label);
    type Model = fn(i32, i32) -> Option<i32>;
    let operations: [(Emit, Model); 3] = [
        (Assembler::add32_overflow, i32::checked_add),
        (Assembler::sub32_overflow, i32::checked_sub),
        (Assembler::mul32_overflow, i32::checked_mul),
    ];
    for (emit, model) in operations {
        for (dst, a) in register_pairs() {
            for b in operands() {
                Program::new(|masm, taken| emit(masm, dst, a, b, taken)).check_pairs(a, b, |state, actual| {
                    if let Some(result) = model(state.get(a) as i32, state.get(b) as i32) {
                        return state.set(dst, (result as u32).into());
                    }
                    if dst == a || b.uses(dst) {
                        assert_eq!(actual.get(dst) as u32, state.get(dst) as u32);
                    }
                    state.set(dst, actual.get(dst));
                    state.branched = 1;
                });
            }
        }
    }
}

#[test]
fn a_counter_branches_once_it_is_negative() {
    let counter = Address::new(Gpr(1), 8);
    Program::new(|masm, taken| masm.add_memory_branch_negative(W64, counter, -33, taken)).check_pairs(
        counter,
        0,
        |state, _| {
            state.memory = state.memory.wrapping_sub(33);
            state.branched = state.memory >> 63;
        },
    );
}

#[test]
fn backward_jumps_reach_across_any_padding() {
    let (counter, total) = (Gpr(0), Gpr(2));
    for length in 0..70 {
        Program::new(|masm, _| {
            let top = masm.label();
            masm.bind(top);
            (0..length).for_each(|_| masm.add(W32, total, total, counter));
            masm.sub(W32, counter, counter, 1);
            masm.branch(W32, NotEqual, counter, 0, top);
            (0..length).for_each(|index| if index % 2 == 0 { masm.push(total) } else { masm.pop(total) });
            (0..length % 2).for_each(|_| masm.pop(total));
            masm.align(32);
            assert_eq!(masm.offset() % 32, 0);
        })
        .check(&[(counter.into(), 3), (total.into(), 0)], &[], |state, _| {
            state.set(counter, 0);
            state.set(total, 6 * length);
        });
    }
}

#[test]
fn a_jump_table_reaches_each_target() {
    let program = Program::new(|masm, taken| {
        let targets = [masm.label(), masm.label(), masm.label()];
        masm.jump_table(Gpr(13), &targets);
        for (number, target) in targets.into_iter().enumerate() {
            masm.bind(target);
            masm.mov(W32, RETURN, 10 + number);
            masm.jump(taken);
        }
    });
    for index in 0..3 {
        program.check(&[(Gpr(13).into(), index)], &[], |state, _| {
            state.set(RETURN, 10 + index as u64);
            state.branched = 1;
        });
    }
}

#[test]
fn calls_reach_labels_and_rust() {
    extern "C" fn triple(value: u64) -> u64 {
        3 * value
    }
    let kept = CALLEE_SAVED[0];
    Program::new(|masm, taken| {
        let (function, escape) = (masm.label(), masm.label());
        masm.load_label_address(RETURN, function);
        masm.call(RETURN);
        masm.mov(W64, kept, RETURN);
        masm.load_label_address(RETURN, escape);
        masm.call(RETURN);
        masm.trap();
        masm.bind(function);
        masm.enter_frame(kept);
        masm.call(triple as *const () as usize);
        masm.leave_frame(kept);
        masm.ret();
        masm.bind(escape);
        masm.discard_return_address();
        masm.load_label_address(RETURN, taken);
        masm.jump_to(RETURN);
    })
    .check(&[(ARGUMENTS[0].into(), 14)], &[], |state, actual| {
        *state = actual.clone();
        state.set(kept, 42);
        state.branched = 1;
    });
}
