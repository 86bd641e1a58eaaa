//! Operators, in the narrowest representation that their feedback allows.

use smallblock_bytecode::opcode::{self, Binary, Unary};
use smallblock_bytecode::{Instruction, Offset, Register, Source, TypeFeedback};
use smallblock_masm::Condition;
use smallblock_vm::feedback::Types;
use smallblock_vm::number;
use smallblock_vm::operators::Arithmetic;

use super::Builder;
use crate::convention::address_of;
use crate::optimizer::graph::NodeId;
use crate::optimizer::operation::{FloatFunction, IntOperator, Operation, Operator, Representation, Test};
use crate::optimizer::types::Type;
use crate::runtime;

const NUMERIC: Types = Types::INT.union(Types::DOUBLE).union(Types::ODDBALL).union(Types::OVERFLOW);

impl Builder<'_> {
    /// What an operator has seen, and what is known of its operands. Baseline code does not record plain int32s.
    pub(super) fn types(&self, slot: TypeFeedback, operands: &[NodeId]) -> Types {
        let seen = self.activation.data.vector.get().types(slot);
        let known = operands.iter().fold(Types::empty(), |all, &operand| {
            let is_fraction = self.graph.number_of(operand).is_some() && self.graph.int_of(operand).is_none();
            all | if is_fraction {
                Types::DOUBLE
            } else if self.graph[operand].ty == Type::STRING {
                Types::STRING
            } else {
                Types::empty()
            }
        });
        match self.failures() {
            0 | 1 => seen | known,
            2 => seen | known | NUMERIC,
            _ => Types::all(),
        }
    }

    pub(super) fn int(&mut self, node: NodeId) -> NodeId {
        let int = self.number(Operation::ToInt32, &[node], Representation::Int32);
        // From here on the registers hold the int32, so that exits do not keep both forms alive.
        if self.graph[node].representation == Representation::Tagged && self.graph[node].operation != Operation::Phi {
            self.path.registers.iter_mut().filter(|it| **it == node).for_each(|it| *it = int);
        }
        int
    }

    pub(super) fn float(&mut self, node: NodeId) -> NodeId {
        self.number(Operation::ToFloat { takes_oddballs: false }, &[node], Representation::Float)
    }

    pub(super) fn truncate(&mut self, node: NodeId) -> NodeId {
        self.number(Operation::Truncate, &[node], Representation::Int32)
    }

    /// An operand as a double. One that has only been an int32 passes through that, so that sums of them can be truncated.
    pub(super) fn float_operand(&mut self, node: NodeId, types: Types) -> NodeId {
        let is_int = !types.intersects(Types::DOUBLE | Types::ODDBALL)
            && self.graph[node].representation == Representation::Tagged;
        let node = if is_int { self.int(node) } else { node };
        self.number(
            Operation::ToFloat { takes_oddballs: types.contains(Types::ODDBALL) },
            &[node],
            Representation::Float,
        )
    }

    pub(super) fn wrapping(&mut self, operator: IntOperator, left: NodeId, right: NodeId) -> NodeId {
        self.number(Operation::Int(operator), &[left, right], Representation::Int32)
    }

    pub(super) fn binary(&mut self, it: Binary, operator: Arithmetic) {
        let (left, right) = (self.read(it.left), self.read(it.right));
        let types = self.types(it.feedback, &[left, right]);
        let wrapping = [(Arithmetic::Add, IntOperator::Add), (Arithmetic::Subtract, IntOperator::Subtract)]
            .into_iter()
            .find(|it| it.0 == operator);
        let are_ints = (Types::INT | Types::OVERFLOW).contains(types)
            && [left, right].iter().all(|&it| self.graph[it].representation != Representation::Float)
            || [left, right].iter().all(|&it| self.graph[it].representation == Representation::Int32);
        if let Some((_, operator)) =
            wrapping.filter(|_| are_ints && self.is_truncated(it.destination.0, self.activation.next, 0))
        {
            let (left, right) = (self.int(left), self.int(right));
            return self.complete_with(|this| this.wrapping(operator, left, right));
        }
        if NUMERIC.contains(types) {
            return self.complete_with(|this| this.arithmetic(operator, left, right, types));
        }
        if types == Types::BIGINT && self.failures() == 0 && operator != Arithmetic::Exponentiate {
            let operands = [left, right].map(|it| self.long(it));
            return self.long_arithmetic(operator, operands);
        }
        if operator != Arithmetic::Add {
            return self.generic();
        }
        if self.failures() == 0 && (Types::STRING | Types::INT | Types::DOUBLE).contains(types) {
            return self.complete_with(|this| {
                this.call_quickly(address_of!(runtime::concatenate), &[left, right], Type::STRING)
            });
        }
        let is_text = [left, right].iter().any(|&it| self.graph[it].ty == Type::STRING);
        let ty = if is_text { Type::STRING } else { Type::STRING | Type::NUMBER | Type::BIGINT };
        self.complete_with(|this| this.call_out(Operation::runtime(address_of!(runtime::add)), &[left, right], ty));
    }

    /// Whether only the low 32 bits of an integer in `register` matter, because the instructions from `offset` on just add
    /// int32s to it and then use it in a bitwise operation. Even the interpreter would get the same result from those bits.
    fn is_truncated(&mut self, register: Register, offset: Offset, depth: usize) -> bool {
        const MOST_TERMS: usize = 8;
        let (data, source) = (self.activation.data, Source::from(register));
        let (instruction, next) = data.code().instruction_at(offset);
        let (it, is_sum) = match instruction {
            Instruction::Add(opcode::Add(it)) | Instruction::Subtract(opcode::Subtract(it)) => (it, true),
            Instruction::BitOr(opcode::BitOr(it))
            | Instruction::BitAnd(opcode::BitAnd(it))
            | Instruction::BitXor(opcode::BitXor(it)) => (it, false),
            Instruction::ShiftLeft(opcode::ShiftLeft(it))
            | Instruction::ShiftRight(opcode::ShiftRight(it))
            | Instruction::ShiftRightUnsigned(opcode::ShiftRightUnsigned(it)) => (it, false),
            _ => return false,
        };
        let is_last_use = (it.destination.0 == register || !data.liveness().before(next).contains(register))
            && data.code().handler_for(offset).is_none();
        if !is_last_use || !is_sum {
            return is_last_use;
        }
        // A register that an earlier sum of the chain wrote is dead by now, so the other operand is still as it is here.
        let Some(other) =
            [(it.left, it.right), (it.right, it.left)].into_iter().find(|it| it.0 == source && it.1 != source)
        else {
            return false;
        };
        let other = self.read(other.1);
        self.graph[other].representation == Representation::Int32
            && depth < MOST_TERMS
            && self.is_truncated(it.destination.0, next, depth + 1)
    }

    pub(super) fn unary(&mut self, it: Unary, operator: Arithmetic, constant: i32) {
        let (operand, step, constant) = (self.read(it.operand), constant, self.graph.int(constant));
        match self.types(it.feedback, &[operand]) {
            Types::BIGINT if self.failures() == 0 => {
                let operands = [self.long(operand), self.graph.word(i64::from(step) as u64)];
                self.long_arithmetic(operator, operands);
            }
            types if !NUMERIC.contains(types) => self.generic(),
            types if operator == Arithmetic::Multiply && !Types::INT.contains(types) => self.complete_with(|this| {
                let operand = this.float_operand(operand, types);
                this.number(Operation::FloatFunction(FloatFunction::Negate), &[operand], Representation::Float)
            }),
            types => self.complete_with(|this| this.arithmetic(operator, operand, constant, types)),
        }
    }

    pub(super) fn convert_to_number(&mut self, it: Unary) {
        let operand = self.read(it.operand);
        match self.types(it.feedback, &[operand]) {
            _ if self.graph[operand].ty == Type::NUMBER => self.complete(operand),
            types if Types::INT.contains(types) => self.complete_with(|this| this.int(operand)),
            types if NUMERIC.contains(types) => self.complete_with(|this| this.float_operand(operand, types)),
            Types::BIGINT if self.failures() == 0 && matches!(self.instruction(), Instruction::ToNumeric(_)) => {
                self.guard(Test::Is(Type::BIGINT), &[operand], true);
                self.complete(operand);
            }
            _ => self.generic(),
        }
    }

    pub(super) fn convert_to_string(&mut self, it: Unary) {
        let operand = self.read(it.operand);
        match self.types(it.feedback, &[operand]) {
            Types::STRING => {
                self.guard(Test::Is(Type::STRING), &[operand], true);
                self.complete(operand);
            }
            types
                if !types.is_empty()
                    && (Types::STRING | Types::INT | Types::DOUBLE).contains(types)
                    && self.failures() == 0 =>
            {
                self.number_or_string_to_text(operand, types)
            }
            _ => self.complete_with(|this| {
                this.call_out(Operation::runtime(address_of!(runtime::to_string)), &[operand], Type::STRING)
            }),
        }
    }

    fn number_or_string_to_text(&mut self, mut operand: NodeId, types: Types) {
        if types == Types::INT {
            let [ten, zero] = [10, b'0'.into()].map(|it| self.graph.int(it));
            operand = self.int(operand);
            let digit = |this: &mut Self| {
                let unit = this.wrapping(IntOperator::Add, operand, zero);
                this.complete_with(|this| {
                    this.add(Operation::Character, &[unit], Representation::Tagged, Type::STRING)
                });
            };
            if !self.when(Test::Int(Condition::Below), &[operand, ten], true, digit) {
                return;
            }
        }
        self.complete_with(|this| this.call_quickly(address_of!(runtime::text_of), &[operand], Type::STRING));
    }

    fn arithmetic(&mut self, operator: Arithmetic, left: NodeId, right: NodeId, types: Types) -> NodeId {
        if let Some((left, right)) = self.graph.number_of(left).zip(self.graph.number_of(right)) {
            return self.constant(operator.on_numbers(left, right).into());
        }
        let exact = match operator {
            Arithmetic::Add => Operator::Add,
            Arithmetic::Subtract => Operator::Subtract,
            Arithmetic::Multiply => Operator::Multiply,
            Arithmetic::Divide => Operator::Divide,
            Arithmetic::Remainder => Operator::Remainder,
            Arithmetic::Exponentiate => {
                let operands = [left, right].map(|it| self.float_operand(it, types));
                return self.power(operands);
            }
            _ => return self.bitwise(operator, left, right, types),
        };
        // An operand that is already a double stays one, unless integer arithmetic is what it came from.
        let is_double = |node: NodeId| {
            matches!(self.graph[node].operation, Operation::Float(_) | Operation::LoadElement(_))
                && self.graph[node].representation == Representation::Float
        };
        if Types::INT.contains(types) && (exact == Operator::Remainder || !is_double(left) && !is_double(right)) {
            let is_swapped = matches!(exact, Operator::Add | Operator::Multiply) && self.graph.int_of(left).is_some();
            let operands = if is_swapped { [right, left] } else { [left, right] }.map(|it| self.int(it));
            return self.number(Operation::Checked(exact), &operands, Representation::Int32);
        }
        let operands = [left, right].map(|it| self.float_operand(it, types));
        let operation = if exact == Operator::Remainder {
            Operation::FloatCall(address_of!(number::remainder))
        } else {
            Operation::Float(exact)
        };
        self.number(operation, &operands, Representation::Float)
    }

    pub(super) fn power(&mut self, [base, exponent]: [NodeId; 2]) -> NodeId {
        if self.graph.number_of(exponent) == Some(2.0) {
            return self.number(Operation::Float(Operator::Multiply), &[base, base], Representation::Float);
        }
        self.number(Operation::FloatCall(address_of!(number::power)), &[base, exponent], Representation::Float)
    }

    fn bitwise(&mut self, operator: Arithmetic, left: NodeId, right: NodeId, types: Types) -> NodeId {
        let [left, right] = [left, right].map(|it| {
            let is_plain =
                self.graph[it].representation == Representation::Tagged && self.graph[it].operation != Operation::Phi;
            if is_plain && !types.intersects(Types::DOUBLE | Types::ODDBALL) { self.int(it) } else { self.truncate(it) }
        });
        let (operator, commutes) = match operator {
            Arithmetic::BitAnd => (IntOperator::And, true),
            Arithmetic::BitOr => (IntOperator::Or, true),
            Arithmetic::BitXor => (IntOperator::Xor, true),
            Arithmetic::ShiftLeft => (IntOperator::ShiftLeft, false),
            Arithmetic::ShiftRight => (IntOperator::ShiftRight, false),
            _ => (IntOperator::ShiftRightUnsigned, false),
        };
        let (left, right) = if commutes && self.graph.int_of(left).is_some() { (right, left) } else { (left, right) };
        let bits = self.wrapping(operator, left, right);
        if operator != IntOperator::ShiftRightUnsigned || self.graph.int_of(right).is_some_and(|count| count & 31 != 0)
        {
            return bits;
        }
        if types.contains(Types::OVERFLOW) {
            return self.number(Operation::Unsigned, &[bits], Representation::Float);
        }
        self.guard_not_negative(bits);
        bits
    }

    pub(super) fn guard_not_negative(&mut self, int: NodeId) {
        let zero = self.graph.int(0);
        self.guard(Test::Int(Condition::GreaterOrEqual), &[int, zero], true);
    }
}
