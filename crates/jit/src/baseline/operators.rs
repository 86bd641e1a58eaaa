//! Fast paths for operators and tests, mostly on int32s.
//!
//! They record feedback only where an int32 beside another type would change what the optimizer does. Elsewhere it takes
//! empty feedback for integers.

use smallblock_bytecode::opcode::{Binary, Comparison, Test, Unary};
use smallblock_bytecode::{Constant, Instruction, Place, Source, TypeFeedback};
use smallblock_masm::Condition::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
use smallblock_masm::Width::{W8, W32, W64};
use smallblock_masm::{Condition, Gpr, Label, Operand};
use smallblock_vm::Value;
use smallblock_vm::feedback::Types;
use smallblock_vm::operators::Arithmetic;

use super::{Compiler, feedback, operand};
use crate::convention::{RESULT, SPARE};
use crate::stubs::{KEY, RECEIVER, SITE, Stub};

impl Compiler<'_> {
    pub(super) fn operator(&mut self, instruction: Instruction) {
        match instruction {
            Instruction::Add(it) => self.binary(it.0, Arithmetic::Add),
            Instruction::Subtract(it) => self.binary(it.0, Arithmetic::Subtract),
            Instruction::Multiply(it) => self.binary(it.0, Arithmetic::Multiply),
            Instruction::BitAnd(it) => self.binary(it.0, Arithmetic::BitAnd),
            Instruction::BitOr(it) => self.binary(it.0, Arithmetic::BitOr),
            Instruction::BitXor(it) => self.binary(it.0, Arithmetic::BitXor),
            Instruction::ShiftLeft(it) => self.binary(it.0, Arithmetic::ShiftLeft),
            Instruction::ShiftRight(it) => self.binary(it.0, Arithmetic::ShiftRight),
            Instruction::ShiftRightUnsigned(it) => self.binary(it.0, Arithmetic::ShiftRightUnsigned),
            Instruction::Increment(it) => self.unary(it.0, Arithmetic::Add, 1),
            Instruction::Decrement(it) => self.unary(it.0, Arithmetic::Subtract, 1),
            Instruction::ToNumeric(it) => self.unary(it.0, Arithmetic::BitOr, 0),
            Instruction::ToNumber(it) => self.unary(it.0, Arithmetic::BitOr, 0),

            Instruction::JumpIfStrictEqual(it) => self.strict_equal(it.0),
            Instruction::JumpIfEqual(it) => self.compare(it.0, Equal),
            Instruction::JumpIfLess(it) => self.compare(it.0, Less),
            Instruction::JumpIfLessOrEqual(it) => self.compare(it.0, LessOrEqual),
            Instruction::JumpIfGreater(it) => self.compare(it.0, Greater),
            Instruction::JumpIfGreaterOrEqual(it) => self.compare(it.0, GreaterOrEqual),
            Instruction::JumpIfTruthy(it) => self.truthy(it.0),
            Instruction::JumpIfHole(it) => {
                let target = self.label_at(it.0.target);
                self.masm.branch_value(it.0.when != 0, operand(it.0.operand), Value::HOLE, target);
            }
            Instruction::JumpIfNullish(it) => {
                let target = self.label_at(it.0.target);
                self.load(RESULT, it.0.operand);
                self.masm.and(W64, RESULT, RESULT, !Value::UNDEFINED_BIT);
                self.masm.branch_value(it.0.when != 0, RESULT, Value::NULL, target);
            }
            _ => self.generic(instruction),
        }
    }

    /// The value of a constant that is no cell.
    fn immediate(&self, source: Source) -> Option<Value> {
        let Place::Constant(index) = source.place() else { return None };
        match self.code.constants[index.0 as usize] {
            Constant::Undefined => Some(Value::UNDEFINED),
            Constant::Null => Some(Value::NULL),
            Constant::Boolean(value) => Some(value.into()),
            Constant::Number(value) => Some(value.into()),
            _ => None,
        }
    }

    /// A source that must be an int32: an immediate, or `register`.
    fn int(&mut self, source: Source, register: Gpr, slow: Label) -> Operand {
        self.immediate(source).and_then(Value::as_int).map_or_else(
            || {
                self.load(register, source);
                self.masm.branch_int(false, register, slow);
                register.into()
            },
            Operand::from,
        )
    }

    fn record_int(&mut self, slot: TypeFeedback) {
        self.masm.or_to_memory(W8, feedback(slot).offset(Types::BYTE as i32), u32::from(Types::INT.bits()));
    }

    fn binary(&mut self, it: Binary, operator: Arithmetic) {
        self.with_slow_path(|this, slow| {
            let right = this.int(it.right, SPARE[0], slow);
            this.apply(operator, it.left, right, slow);
            if operator == Arithmetic::Add {
                this.record_int(it.feedback);
            }
            this.store(it.destination, RESULT);
        });
    }

    fn unary(&mut self, it: Unary, operator: Arithmetic, constant: i32) {
        self.with_slow_path(|this, slow| {
            this.apply(operator, it.operand, constant.into(), slow);
            this.store(it.destination, RESULT);
        });
    }

    fn apply(&mut self, operator: Arithmetic, left: Source, right: Operand, slow: Label) {
        let left = self.int(left, RESULT, slow);
        let masm = &mut self.masm;
        masm.mov(W64, RESULT, left);
        match operator {
            Arithmetic::Add => masm.add32_overflow(RESULT, RESULT, right, slow),
            Arithmetic::Subtract => masm.sub32_overflow(RESULT, RESULT, right, slow),
            Arithmetic::BitAnd => masm.and(W32, RESULT, RESULT, right),
            Arithmetic::BitOr => masm.or(W32, RESULT, RESULT, right),
            Arithmetic::BitXor => masm.xor(W32, RESULT, RESULT, right),
            Arithmetic::ShiftLeft => masm.shl(W32, RESULT, RESULT, right),
            Arithmetic::ShiftRight => masm.sar(W32, RESULT, RESULT, right),
            Arithmetic::ShiftRightUnsigned => {
                masm.shr(W32, RESULT, RESULT, right);
                masm.branch(W32, Less, RESULT, 0, slow);
            }
            _ => {
                // A product of zero may be -0.
                masm.mul32_overflow(RESULT, RESULT, right, slow);
                masm.branch(W32, Equal, RESULT, 0, slow);
            }
        }
        masm.box_int(RESULT, RESULT);
    }

    fn compare(&mut self, it: Comparison, condition: Condition) {
        let target = self.label_at(it.target);
        self.with_slow_path(|this, slow| {
            let (left, right) = (this.int(it.left, RESULT, slow), this.int(it.right, SPARE[0], slow));
            if condition == Equal {
                this.record_int(it.feedback);
            }
            this.masm.branch(W32, if it.when != 0 { condition } else { condition.negate() }, left, right, target);
        });
    }

    fn strict_equal(&mut self, it: Comparison) {
        let target = self.label_at(it.target);
        let sides = [(it.left, it.right), (it.right, it.left)];
        match sides.into_iter().find_map(|(side, other)| Some((self.immediate(side)?, other))) {
            Some((constant, _)) if constant.is_number() => self.compare(it, Equal),
            Some((constant, other)) => self.masm.branch_value(it.when != 0, operand(other), constant, target),
            None => {
                self.load(RECEIVER, it.left);
                self.load(KEY, it.right);
                self.masm.lea(SITE, feedback(it.feedback));
                self.call_stub(Stub::StrictEqual);
                self.masm.branch_value(it.when != 0, RESULT, Value::TRUE, target);
            }
        }
    }

    fn truthy(&mut self, it: Test) {
        let (target, next) = (self.label_at(it.target), self.masm.label());
        let (if_true, if_false) = if it.when != 0 { (target, next) } else { (next, target) };
        self.load(RESULT, it.operand);
        self.masm.branch_value(true, RESULT, Value::FALSE, if_false);
        self.masm.branch_value(true, RESULT, Value::TRUE, if_true);
        self.masm.call_stub(Stub::ToBoolean);
        self.masm.branch(W64, if it.when != 0 { NotEqual } else { Equal }, RESULT, 0, target);
        self.masm.bind(next);
    }
}
