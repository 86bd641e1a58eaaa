//! Arithmetic, and conversions between representations.

use smallblock_masm::Condition::{Below, Equal, GreaterOrEqual, Less, LessOrEqual, NotEqual};
use smallblock_masm::Width::{W32, W64};
use smallblock_masm::{FloatCondition, Fpr, Gpr, Label, Operand};
use smallblock_vm::{Kind, Value};

use super::Emitter;
use crate::convention::address_of;
use crate::convention::{Masm, NUMBER_TAG};
use crate::optimizer::allocator::Run;
use crate::optimizer::operation::{FloatFunction, IntOperator, Operation, Operator, Representation};
use crate::runtime;

fn unbox_double(masm: &mut Masm, double: Fpr, value: Gpr, temporary: Gpr) {
    masm.add(W64, temporary, value, NUMBER_TAG);
    masm.float_from_bits(double, temporary);
}

/// Leaves `int` changed even when it branches.
fn exact_int(masm: &mut Masm, int: Gpr, double: Fpr, temporary: Fpr, inexact: Label) {
    let done = masm.label();
    masm.truncate_to_int32(int, double);
    masm.int32_to_float(temporary, int);
    masm.branch_float(FloatCondition::NotEqualOrUnordered, double, temporary, inexact);
    masm.branch(W32, NotEqual, int, 0, done);
    masm.float_to_bits(int, double);
    masm.branch(W64, NotEqual, int, 0, inexact);
    masm.bind(done);
}

/// Converts a boolean, `null` or `undefined`, which becomes 0, and branches for any other value.
fn oddball_to_int(masm: &mut Masm, int: Gpr, value: Gpr, other: Label) {
    masm.branch_test(W64, false, value, !(Value::UNDEFINED.bits() | Value::TRUE.bits()), other);
    masm.and(W32, int, value, 1);
}

impl<'a> Emitter<'a> {
    /// False if the operation is not one of this module's.
    pub(super) fn number(&mut self, run: &'a Run, operation: Operation) -> bool {
        match operation {
            Operation::Int(operator) => self.wrapping(run, operator),
            Operation::Checked(operator) => self.checked(run, operator),
            Operation::LeadingZeros => self.masm.count_leading_zeros(W32, run.result().general(), run.general(0)),
            Operation::SwapBytes => self.masm.swap_bytes32(run.result().general(), run.general(0)),
            Operation::Long(operator) => self.long(run, operator),
            Operation::ToLong => self.unbox_bigint(run),
            Operation::NewBigInt => self.box_bigint(run),
            Operation::Float(operator) => {
                let (result, left, right) = (run.result().float(), run.float(0), run.float(1));
                match operator {
                    Operator::Add => self.masm.float_add(result, left, right),
                    Operator::Subtract => self.masm.float_sub(result, left, right),
                    Operator::Multiply => self.masm.float_mul(result, left, right),
                    Operator::Divide | Operator::Remainder => self.masm.float_div(result, left, right),
                    Operator::Min | Operator::Max => self.extreme(operator == Operator::Min, result, left, right),
                }
            }
            Operation::FloatFunction(function) => {
                let (result, operand) = (run.result().float(), run.float(0));
                match function {
                    FloatFunction::Negate => self.masm.float_neg(result, operand),
                    FloatFunction::Abs => self.masm.float_abs(result, operand),
                    FloatFunction::Sqrt => self.masm.float_sqrt(result, operand),
                    FloatFunction::ToFloat32 => self.masm.round_to_float32(result, operand),
                    FloatFunction::Round(mode) => self.masm.float_round(mode, result, operand),
                }
            }
            Operation::ToInt32 => self.convert_exactly(run),
            Operation::ToFloat { takes_oddballs } => self.widen(run, takes_oddballs),
            Operation::Truncate => self.truncate(run),
            Operation::Unsigned => self.masm.int64_to_float(run.result().float(), run.general(0)),
            Operation::Box => self.box_number(run),
            _ => return false,
        }
        true
    }

    fn wrapping(&mut self, run: &'a Run, operator: IntOperator) {
        let (result, left, right) = (run.result().general(), run.general(0), self.operand(run, 1));
        match operator {
            IntOperator::Add => self.masm.add(W32, result, left, right),
            IntOperator::Subtract => self.masm.sub(W32, result, left, right),
            IntOperator::Multiply => self.masm.mul(W32, result, left, right),
            IntOperator::And => self.masm.and(W32, result, left, right),
            IntOperator::Or => self.masm.or(W32, result, left, right),
            IntOperator::Xor => self.masm.xor(W32, result, left, right),
            IntOperator::ShiftLeft => self.masm.shl(W32, result, left, right),
            IntOperator::ShiftRight => self.masm.sar(W32, result, left, right),
            IntOperator::ShiftRightUnsigned => self.masm.shr(W32, result, left, right),
            IntOperator::Min => self.masm.select(W32, Less, left, right, result, left, right),
            IntOperator::MinUnsigned => self.masm.select(W32, Below, left, right, result, left, right),
            IntOperator::Max => self.masm.select(W32, Less, left, right, result, right, left),
        }
    }

    fn checked(&mut self, run: &'a Run, operator: Operator) {
        let (result, left, right, exit) =
            (run.result().general(), run.general(0), self.operand(run, 1), self.exit(run));
        let positive = self.graph.int_of(run.inputs[1].value).filter(|&it| it > 0);
        match operator {
            Operator::Add => self.masm.add32_overflow(result, left, right, exit),
            Operator::Subtract => self.masm.sub32_overflow(result, left, right, exit),
            Operator::Multiply => {
                self.masm.mul32_overflow(result, left, right, exit);
                if positive.is_none() {
                    let [zero, back] = self.detour(move |this| {
                        this.masm.branch(W32, Less, left, 0, exit);
                        this.masm.branch(W32, Less, right, 0, exit);
                    });
                    self.masm.branch(W32, Equal, result, 0, zero);
                    self.masm.bind(back);
                }
            }
            Operator::Divide => {
                let remainder = run.temporaries[0].general();
                let [not_positive, back] = self.detour(move |this| {
                    this.masm.branch(W32, Equal, right, 0, exit);
                    this.masm.branch_test(W32, true, left, i32::MAX, exit);
                });
                self.masm.branch(W32, LessOrEqual, right, 0, not_positive);
                self.masm.bind(back);
                self.masm.div_rem(W32, true, [Some(result), Some(remainder)], left, right);
                self.masm.branch(W32, NotEqual, remainder, 0, exit);
            }
            Operator::Remainder => self.remainder(run, right, positive, exit),
            Operator::Min | Operator::Max => unreachable!("these cannot overflow"),
        }
    }

    fn extreme(&mut self, is_min: bool, result: Fpr, left: Fpr, right: Fpr) {
        let done = self.masm.label();
        // Equal operands differ at most in the sign of zero. A sum passes on a NaN.
        let tie = self.rarely(move |this| {
            this.masm.float_add(result, left, right);
            this.masm.branch_float(FloatCondition::Unordered, left, right, done);
            if is_min {
                this.masm.float_or_bits(result, left, right)
            } else {
                this.masm.float_and_bits(result, left, right)
            }
            this.masm.jump(done);
        });
        self.masm.branch_float(FloatCondition::EqualOrUnordered, left, right, tie);
        self.masm.move_float(result, left);
        self.masm.branch_float(if is_min { FloatCondition::Less } else { FloatCondition::Greater }, left, right, done);
        self.masm.move_float(result, right);
        self.masm.bind(done);
    }

    fn remainder(&mut self, run: &'a Run, divisor: Operand, positive: Option<i32>, exit: Label) {
        let (result, dividend) = (run.result().general(), run.general(0));
        let [negative, back] = self.detour(move |this| {
            this.masm.branch_test(W32, true, divisor, -2, exit);
            this.masm.branch(W32, Equal, divisor, -1, exit);
            this.masm.div_rem(W32, true, [None, Some(result)], dividend, divisor);
            // A zero would have the dividend's sign.
            let done = this.masm.label();
            this.masm.branch(W32, GreaterOrEqual, dividend, 0, done);
            this.masm.branch(W32, Equal, result, 0, exit);
            this.masm.bind(done);
        });
        self.masm.branch(W32, Less, dividend, 0, negative);
        match positive.map(|it| it as u32) {
            Some(divisor) if divisor.is_power_of_two() => self.masm.and(W32, result, dividend, divisor - 1),
            Some(divisor) => {
                // For a dividend below 2^31, this multiplier fits 32 bits and gives the exact quotient.
                let shift = 32 + divisor.ilog2();
                self.masm.mul(W64, result, dividend, (1u64 << shift).div_ceil(divisor.into()));
                self.masm.shr(W64, result, result, shift);
                self.masm.mul(W32, result, result, divisor);
                self.masm.sub(W32, result, dividend, result);
            }
            None => {
                self.masm.branch(W32, LessOrEqual, divisor, 0, negative);
                self.masm.div_rem(W32, false, [None, Some(result)], dividend, divisor);
            }
        }
        self.masm.bind(back);
    }

    fn convert_exactly(&mut self, run: &'a Run) {
        let (result, exit, temporary) = (run.result().general(), self.exit(run), run.temporaries[0].general());
        let [double, other] = [1, 2].map(|index| run.temporaries[index].float());
        if self.representation(run, 0) == Representation::Float {
            return exact_int(&mut self.masm, result, run.float(0), other, exit);
        }
        let value = run.general(0);
        let [not_int, back] = self.detour(move |this| {
            this.masm.branch_number(false, value, exit);
            unbox_double(&mut this.masm, double, value, temporary);
            exact_int(&mut this.masm, result, double, other, exit);
        });
        self.masm.branch_int(false, value, not_int);
        self.masm.mov(W32, result, value);
        self.masm.bind(back);
    }

    fn widen(&mut self, run: &'a Run, takes_oddballs: bool) {
        let (result, value, temporary) = (run.result().float(), run.general(0), run.temporaries[0].general());
        if self.representation(run, 0) == Representation::Int32 {
            return self.masm.int32_to_float(result, value);
        }
        let exit = self.exit(run);
        let [int, back] = self.detour(move |this| this.masm.int32_to_float(result, value));
        let oddball = |this: &mut Self| {
            this.rarely(move |this| {
                this.masm.float_constant(result, f64::NAN);
                this.masm.branch_value(true, value, Value::UNDEFINED, back);
                oddball_to_int(&mut this.masm, temporary, value, exit);
                this.masm.int32_to_float(result, temporary);
                this.masm.jump(back);
            })
        };
        let not_number = if takes_oddballs { oddball(self) } else { exit };
        self.masm.branch_int(true, value, int);
        self.masm.branch_number(false, value, not_number);
        unbox_double(&mut self.masm, result, value, temporary);
        self.masm.bind(back);
    }

    fn truncate_double(&mut self, run: &'a Run, result: Gpr, double: Fpr) {
        let [huge, back] = self.detour(move |this| {
            this.masm.float_to_bits(result, double);
            this.call_within(run, address_of!(runtime::truncate), Some(result), &[result.into()]);
        });
        self.masm.truncate_to_int64_or_branch(result, double, huge);
        self.masm.mov(W32, result, result);
        self.masm.bind(back);
    }

    fn truncate(&mut self, run: &'a Run) {
        let result = run.result().general();
        if self.representation(run, 0) == Representation::Float {
            return self.truncate_double(run, result, run.float(0));
        }
        let (value, exit, temporary, double) =
            (run.general(0), self.exit(run), run.temporaries[0].general(), run.temporaries[1].float());
        let [oddball, back] = self.detour(move |this| oddball_to_int(&mut this.masm, result, value, exit));
        let not_int = self.rarely(move |this| {
            this.masm.branch_number(false, value, oddball);
            unbox_double(&mut this.masm, double, value, temporary);
            this.truncate_double(run, result, double);
            this.masm.jump(back);
        });
        self.masm.branch_int(false, value, not_int);
        self.masm.mov(W32, result, value);
        self.masm.bind(back);
    }

    fn box_number(&mut self, run: &'a Run) {
        let result = run.result().general();
        if self.representation(run, 0) == Representation::Int32 {
            return self.masm.box_int(result, run.general(0));
        }
        // An integer that is boxed as a double would send every later use of it down a slow path.
        let (source, [inexact, done]) = (run.inputs[0].value, self.masm.labels());
        let is_likely_fraction = match self.graph[source].operation {
            Operation::Float(Operator::Min | Operator::Max) => false,
            Operation::Float(Operator::Subtract)
                if matches!(
                    self.graph[self.graph[source].inputs[0]].operation,
                    Operation::FloatFunction(FloatFunction::Round(_))
                ) =>
            {
                false
            }
            Operation::Float(_) => !self.graph.is_small_sum(source),
            other => matches!(
                other,
                Operation::LoadElement(_) | Operation::FloatFunction(FloatFunction::Sqrt | FloatFunction::Negate)
            ),
        };
        if !is_likely_fraction {
            exact_int(&mut self.masm, result, run.float(0), run.temporaries[0].float(), inexact);
            self.masm.box_int(result, result);
            self.masm.jump(done);
        }
        self.masm.bind(inexact);
        self.masm.float_to_bits(result, run.float(0));
        self.masm.sub(W64, result, result, NUMBER_TAG);
        // Only memory that scripts write as bytes yields a NaN that would pass for something else.
        if self.reads_floats {
            let [nan, back] = self.detour(move |this| this.masm.mov(W64, result, Value::NAN.bits()));
            self.masm.branch_float(FloatCondition::Unordered, run.float(0), run.float(0), nan);
            self.masm.bind(back);
        }
        self.masm.bind(done);
    }
}

pub fn reads_floats(operation: Operation) -> bool {
    matches!(operation, Operation::LoadElement(Kind::Float32Array | Kind::Float64Array))
}
