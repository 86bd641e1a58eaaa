//! Expressions that are evaluated only to decide where control goes.

use smallblock_syntax::ast::{BinaryOperator as B, Expr, ExpressionKind as E, LogicalOperator, UnaryOperator};

use super::Generator;
use super::builder::{Label, Literal};
use crate::opcode as op;
use crate::{ErrorClass, Register, Source, TypeName};

fn is_equality(operator: B) -> bool {
    matches!(operator, B::Equal | B::NotEqual | B::StrictEqual | B::StrictNotEqual)
}

pub(super) fn is_comparison(operator: B) -> bool {
    is_equality(operator) || matches!(operator, B::Less | B::Greater | B::LessEqual | B::GreaterEqual)
}

/// The operand and the type of `typeof operand == "type"`.
fn type_test<'a>(left: Expr<'a>, right: Expr<'a>) -> Option<(Expr<'a>, TypeName)> {
    let (E::Unary { operator: UnaryOperator::Typeof, operand }, E::String(text)) = (left.kind, right.kind) else {
        return None;
    };
    let name = match text {
        b"undefined" => TypeName::Undefined,
        b"object" => TypeName::Object,
        b"boolean" => TypeName::Boolean,
        b"number" => TypeName::Number,
        b"string" => TypeName::String,
        b"symbol" => TypeName::Symbol,
        b"bigint" => TypeName::BigInt,
        b"function" => TypeName::Function,
        _ => return None,
    };
    Some((operand, name))
}

fn is_truthy(literal: Literal<'_>) -> bool {
    match literal {
        Literal::Undefined | Literal::Null | Literal::Hole => false,
        Literal::Boolean(value) => value,
        Literal::NumberBits(bits) => f64::from_bits(bits).abs() > 0.0,
        Literal::String(text) => !text.is_empty(),
    }
}

impl<'a> Generator<'a> {
    /// `test` falls through to `then`, or jumps to the label that it is given to reach `otherwise`.
    pub(super) fn if_else(
        &mut self,
        test: impl FnOnce(&mut Self, Label),
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        let (second, done) = (self.code.label(), self.code.label());
        test(self, second);
        then(self);
        self.code.jump(done);
        self.code.bind(second);
        otherwise(self);
        self.code.bind(done);
    }

    /// Throws unless `test` jumps to the label that it is given.
    pub(super) fn throw_unless(&mut self, test: impl FnOnce(&mut Self, Label), class: ErrorClass, message: &str) {
        let pass = self.code.label();
        test(self, pass);
        self.code.throw_error(class, message);
        self.code.bind(pass);
    }

    /// Makes `false` of a test that jumps, and `true` of one that falls through.
    pub(super) fn boolean(&mut self, destination: Register, test: impl FnOnce(&mut Self, Label)) {
        let set = |value| move |this: &mut Self| this.code.set(destination, Literal::Boolean(value));
        self.if_else(test, set(true), set(false));
    }

    /// Jumps to `label` if the truth of `test` equals `when`.
    pub(super) fn branch(&mut self, test: Expr<'a>, when: bool, label: Label) {
        if self.must_stop() {
            return;
        }
        if let Some(literal) = self.literal_of(test) {
            if is_truthy(literal) == when {
                self.code.jump(label);
            }
            return;
        }
        self.scoped(|this| match test.kind {
            E::Unary { operator: UnaryOperator::Not, operand } => this.branch(operand, !when, label),
            E::Logical { operator: operator @ (LogicalOperator::And | LogicalOperator::Or), .. } => {
                let (deciding, past) = (operator == LogicalOperator::Or, this.code.label());
                this.for_each_logical_operand(operator, test, |this, operand, is_last| {
                    if is_last || deciding == when {
                        this.branch(operand, when, label)
                    } else {
                        this.branch(operand, deciding, past)
                    }
                });
                this.code.bind(past);
            }
            E::Binary { operator, left, right, position } if is_comparison(operator) => {
                this.branch_on_comparison(operator, (left, right), position, when, label);
            }
            E::Sequence([effects @ .., last]) => {
                effects.iter().for_each(|effect| this.effect(effect));
                this.branch(last, when, label);
            }
            _ => {
                let value = this.operand(test);
                this.code.test(op::JumpIfTruthy, value, when, label);
            }
        });
    }

    fn branch_on_comparison(
        &mut self,
        operator: B,
        (left, right): (Expr<'a>, Expr<'a>),
        position: u32,
        when: bool,
        label: Label,
    ) {
        let when_equal = when == matches!(operator, B::Equal | B::StrictEqual);
        if is_equality(operator)
            && let Some((operand, name)) = type_test(left, right).or_else(|| type_test(right, left))
        {
            let operand = self.typeof_operand(operand);
            return self.code.branch(label, |target| op::JumpIfTypeOf {
                target,
                when: when_equal.into(),
                operand,
                name,
            });
        }
        let is_nullish = |side| matches!(self.literal_of(side), Some(Literal::Null | Literal::Undefined));
        if matches!(operator, B::Equal | B::NotEqual)
            && let Some((other, _)) = [(left, right), (right, left)].into_iter().find(|&(_, side)| is_nullish(side))
        {
            let value = self.operand(other);
            return self.code.test(op::JumpIfNullish, value, when_equal, label);
        }
        let first = if let E::Binary { .. } = left.kind {
            // Going through `evaluate` would recurse once for each comparison of a chain.
            let register = self.code.temporary();
            self.scoped(|this| this.binary_chain(left, register));
            register.into()
        } else {
            self.operand_before(left, &[right], None)
        };
        let operands = (first, self.operand(right));
        self.code.at(position);
        self.compare(operator, operands, when, label);
    }

    pub(super) fn compare(&mut self, operator: B, operands: (Source, Source), when: bool, label: Label) {
        let code = &mut self.code;
        match operator {
            B::Equal | B::NotEqual => code.compare(op::JumpIfEqual, operands, when == (operator == B::Equal), label),
            B::Less => code.compare(op::JumpIfLess, operands, when, label),
            B::LessEqual => code.compare(op::JumpIfLessOrEqual, operands, when, label),
            B::Greater => code.compare(op::JumpIfGreater, operands, when, label),
            B::GreaterEqual => code.compare(op::JumpIfGreaterOrEqual, operands, when, label),
            _ => code.compare(op::JumpIfStrictEqual, operands, when == (operator == B::StrictEqual), label),
        }
    }

    /// Visits the operands of a left-nested chain of one operator in order, saying which is the last.
    pub(super) fn for_each_logical_operand(
        &mut self,
        operator: LogicalOperator,
        mut chain: Expr<'a>,
        mut visit: impl FnMut(&mut Self, Expr<'a>, bool),
    ) {
        let base = self.spine.len();
        while let E::Logical { operator: found, left, right } = chain.kind
            && found == operator
        {
            self.spine.push(right);
            chain = left;
        }
        self.spine.push(chain);
        while self.spine.len() > base
            && let Some(operand) = self.spine.pop()
        {
            visit(self, operand, self.spine.len() == base);
        }
    }

    /// Jumps if `value` as the left operand is the result.
    pub(super) fn short_circuit(&mut self, operator: LogicalOperator, value: Source, label: Label) {
        match operator {
            LogicalOperator::And => self.code.test(op::JumpIfTruthy, value, false, label),
            LogicalOperator::Or => self.code.test(op::JumpIfTruthy, value, true, label),
            LogicalOperator::Coalesce => self.code.test(op::JumpIfNullish, value, false, label),
        }
    }
}
