use std::cmp::Ordering;
use std::hint::black_box;

use smallblock_masm::{Address, Assembler, FloatCondition, Fpr, Gpr, RoundingMode};

use crate::machine::{Program, REGISTERS, State};

const FLOATS: [Fpr; 3] = [Fpr(0), Fpr(3), Fpr(12)];
const VALUES: [f64; 10] = [0.0, -0.0, 0.1, 2.5, -3.5, 7.0, 5e9, -1e300, f64::INFINITY, f64::NAN];

fn pairs() -> impl Iterator<Item = (Fpr, Fpr)> {
    FLOATS.into_iter().flat_map(|a| FLOATS.map(|b| (a, b)))
}

fn check(program: &Program, a: Fpr, b: Fpr, model: impl Fn(&mut State, &State)) {
    for x in VALUES {
        for y in VALUES {
            program.check(&[], &[(a, x), (b, y)], &model);
        }
    }
}

/// Any NaN will do for another.
fn expect(state: &mut State, actual: &State, dst: Fpr, value: f64) {
    state.set_float(dst, if value.is_nan() && actual.float(dst).is_nan() { actual.float(dst) } else { value });
}

#[test]
fn arithmetic_allows_every_aliasing() {
    type Operation = (fn(&mut Assembler, Fpr, Fpr, Fpr), fn(f64, f64) -> f64);
    let operations: [Operation; 11] = [
        (Assembler::float_add, |a, b| a + b),
        (Assembler::float_sub, |a, b| a - b),
        (Assembler::float_mul, |a, b| a * b),
        (Assembler::float_div, |a, b| a / b),
        (Assembler::float_and_bits, |a, b| f64::from_bits(a.to_bits() & b.to_bits())),
        (Assembler::float_or_bits, |a, b| f64::from_bits(a.to_bits() | b.to_bits())),
        (|masm, dst, a, _| masm.move_float(dst, a), |a, _| a),
        (|masm, dst, a, _| masm.float_sqrt(dst, a), |a, _| a.sqrt()),
        (|masm, dst, a, _| masm.float_abs(dst, a), |a, _| a.abs()),
        (|masm, dst, a, _| masm.float_neg(dst, a), |a, _| -a),
        (|masm, dst, a, _| masm.round_to_float32(dst, a), |a, _| (a as f32).into()),
    ];
    for (emit, model) in operations {
        for (a, b) in pairs() {
            for dst in FLOATS {
                check(&Program::new(|masm, _| emit(masm, dst, a, b)), a, b, |state, actual| {
                    expect(state, actual, dst, model(state.float(a), state.float(b)));
                });
            }
        }
    }
}

#[test]
fn rounding_follows_its_mode() {
    let modes = [RoundingMode::Floor, RoundingMode::Ceil, RoundingMode::Truncate];
    for (mode, model) in modes.into_iter().zip([f64::floor, f64::ceil, f64::trunc]) {
        for (dst, a) in pairs() {
            let program = Program::new(|masm, unsupported| match masm.has_float_round() {
                true => masm.float_round(mode, dst, a),
                false => masm.jump(unsupported),
            });
            check(&program, a, a, |state, actual| match actual.branched {
                0 => expect(state, actual, dst, model(state.float(a))),
                _ => state.branched = 1,
            });
        }
    }
}

#[test]
fn comparisons_treat_nan_as_they_say() {
    use Ordering::{Equal, Greater, Less};
    let conditions: [(FloatCondition, &[Ordering]); 7] = [
        (FloatCondition::Equal, &[Equal]),
        (FloatCondition::NotEqual, &[Less, Greater]),
        (FloatCondition::Less, &[Less]),
        (FloatCondition::LessOrEqual, &[Less, Equal]),
        (FloatCondition::Greater, &[Greater]),
        (FloatCondition::GreaterOrEqual, &[Greater, Equal]),
        (FloatCondition::Ordered, &[Less, Equal, Greater]),
    ];
    for (ordered, orders) in conditions {
        assert_eq!(ordered.negate().negate(), ordered);
        for (condition, negated) in [(ordered, false), (ordered.negate(), true)] {
            for (a, b) in pairs() {
                let program = Program::new(|masm, taken| {
                    masm.branch_float(condition, a, b, taken);
                });
                check(&program, a, b, |state, _| {
                    let order = state.float(a).partial_cmp(&state.float(b));
                    state.branched = u64::from(order.is_some_and(|order| orders.contains(&order)) != negated);
                });
            }
        }
    }
}

#[test]
fn conversions_agree_with_rust() {
    for (float, integer) in FLOATS.into_iter().flat_map(|float| REGISTERS.map(|integer| (float, integer))) {
        let from_integer = |emit: fn(&mut Assembler, Fpr, Gpr), model: fn(u64) -> f64| {
            Program::new(|masm, _| emit(masm, float, integer))
                .check_pairs(integer, 0, |state, _| state.set_float(float, model(state.get(integer))));
        };
        from_integer(Assembler::int32_to_float, |bits| (bits as i32).into());
        from_integer(Assembler::int64_to_float, |bits| bits as i64 as f64);
        from_integer(Assembler::float_from_bits, f64::from_bits);
        check(&Program::new(|masm, _| masm.float_to_bits(integer, float)), float, float, |state, _| {
            state.set(integer, state.float(float).to_bits());
        });
        check(&Program::new(|masm, _| masm.truncate_to_int32(integer, float)), float, float, |state, actual| {
            let value = state.float(float);
            state.set(integer, if value.abs() < 2e9 { value as i32 as u32 } else { actual.get(integer) as u32 }.into());
        });
        let program = Program::new(|masm, taken| masm.truncate_to_int64_or_branch(integer, float, taken));
        check(&program, float, float, |state, actual| {
            let fits = state.float(float).abs() < 9e18;
            state.set(integer, if fits { state.float(float) as i64 as u64 } else { actual.get(integer) });
            state.branched = (!fits).into();
        });
    }
}

#[test]
fn constants_and_singles_round_trip() {
    let address = Address::indexed(Gpr(13), Gpr(0), 2, -300);
    for (a, b) in pairs() {
        for value in VALUES {
            Program::new(|masm, _| {
                masm.float_constant(a, value);
                masm.store_float32(address, a);
                masm.load_float32(b, address);
            })
            .check(&[(address.into(), 0)], &[], |state, _| {
                let single = black_box(value) as f32;
                state.set_float(a, value);
                state.set_float(b, single.into());
                state.memory = single.to_bits().into();
            });
        }
    }
}
