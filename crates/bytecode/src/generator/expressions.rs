//! Expressions that are evaluated for a value or for their effects.

use smallblock_syntax::Name;
use smallblock_syntax::ast::{BinaryOperator, Expr, ExpressionKind as E, LogicalOperator, UnaryOperator};

use super::Generator;
use super::builder::Literal;
use super::conditions::is_comparison;
use super::effects::may_assign;
use super::naming::Naming;
use super::patterns::Mode;
use super::references::{PropertyKey, Reference};
use super::scopes::Storage;
use crate::opcode as op;
use crate::{Destination, Place, Register, Runtime, Source};

impl<'a> Generator<'a> {
    /// The value of an expression that is a constant.
    pub(super) fn literal_of(&self, expression: Expr<'a>) -> Option<Literal<'a>> {
        match expression.kind {
            E::Null => Some(Literal::Null),
            E::Hole => Some(Literal::Hole),
            E::Boolean(value) => Some(Literal::Boolean(value)),
            E::Number(value) => Some(Literal::number(value)),
            E::String(text) => Some(Literal::String(text)),
            E::Unary { operator, operand } => match (operator, operand.kind) {
                (UnaryOperator::Negate, E::Number(value)) => Some(Literal::number(-value)),
                (UnaryOperator::Not, E::Number(value)) => Some(Literal::Boolean(value == 0.0)),
                (UnaryOperator::Void, E::Number(_)) => Some(Literal::Undefined),
                _ => None,
            },
            E::Identifier(name) => Self::fixed_global(name).filter(|_| {
                let resolution = self.resolve(name, 0);
                resolution.objects.is_empty() && matches!(resolution.binding.storage, Storage::Global)
            }),
            _ => None,
        }
    }

    /// Evaluates an expression. The value is in `hint` if it had to be put somewhere, else it is where it already was.
    pub(super) fn evaluate(&mut self, expression: Expr<'a>, hint: Option<Register>) -> Source {
        if self.must_stop() {
            return Register::THIS.into();
        }
        if let Some(literal) = self.literal_of(expression) {
            return self.code.literal(literal);
        }
        match expression.kind {
            E::Identifier(name) => {
                let variable = self.variable(name, expression.span.start, None);
                self.load_variable(variable, false, hint)
            }
            E::This => self.this(expression.span.start, hint),
            E::NewTarget => self.implicit(Name::NEW_TARGET, hint),
            E::BigInt(text) => self.bigint(text),
            E::Assign { target, value, position } => self.assign(target, value, position, hint),
            E::CompoundAssign { operator, target, value, position } => {
                self.compound_assign(operator, target, value, position)
            }
            E::Update { increment, prefix, target } => self.update(increment, !prefix, target, hint),
            E::Sequence([effects @ .., last]) => {
                effects.iter().for_each(|effect| self.effect(effect));
                self.evaluate(last, hint)
            }
            _ => {
                let destination = self.code.or_temporary(hint);
                self.scoped(|this| this.compute(expression, destination));
                destination.into()
            }
        }
    }

    pub(super) fn operand(&mut self, expression: Expr<'a>) -> Source {
        self.evaluate(expression, None)
    }

    /// An operand that keeps its value while `later` is evaluated.
    pub(super) fn operand_before(
        &mut self,
        expression: Expr<'a>,
        later: &[Expr<'a>],
        spare: Option<Register>,
    ) -> Source {
        let value = self.evaluate(expression, spare);
        self.preserve(value, later)
    }

    /// `value`, or a copy if it is a variable that `later` may assign.
    pub(super) fn preserve(&mut self, value: Source, later: &[Expr<'a>]) -> Source {
        match self.variable_behind(value) {
            Some(name) if later.iter().any(|expression| may_assign(expression, name)) => self.code.copied(value).into(),
            _ => value,
        }
    }

    pub(super) fn variable_behind(&self, value: Source) -> Option<Name> {
        match value.place() {
            Place::Register(register) => self.code.variable_in(register),
            Place::Constant(_) => None,
        }
    }

    pub(super) fn evaluate_into(&mut self, expression: Expr<'a>, destination: Register) {
        self.named_into(expression, Naming::None, destination);
    }

    pub(super) fn named_into(&mut self, expression: Expr<'a>, naming: Naming<'a>, destination: Register) {
        self.scoped(|this| {
            let value = this.named(expression, naming, Some(destination));
            this.code.copy(destination, value);
        });
    }

    /// Evaluates into the next register of the stack.
    pub(super) fn push(&mut self, expression: Expr<'a>) -> Register {
        let register = self.code.temporary();
        self.evaluate_into(expression, register);
        register
    }

    pub(super) fn effect(&mut self, expression: Expr<'a>) {
        if self.must_stop() {
            return;
        }
        self.scoped(|this| match expression.kind {
            E::Update { increment, target, .. } => {
                this.update(increment, false, target, None);
            }
            E::Sequence(items) => items.iter().for_each(|item| this.effect(item)),
            E::Unary { operator: UnaryOperator::Void | UnaryOperator::Not, operand } => this.effect(operand),
            E::Logical { operator: operator @ (LogicalOperator::And | LogicalOperator::Or), left, right } => {
                let done = this.code.label();
                this.branch(left, operator == LogicalOperator::Or, done);
                this.effect(right);
                this.code.bind(done);
            }
            E::Conditional { test, consequent, alternate } => this.if_else(
                |this, otherwise| this.branch(test, false, otherwise),
                |this| this.effect(consequent),
                |this| this.effect(alternate),
            ),
            _ if this.literal_of(expression).is_some() => {}
            _ => {
                this.operand(expression);
            }
        });
    }

    /// Generates an expression whose value is new, and so has to be put in a register.
    fn compute(&mut self, expression: Expr<'a>, destination: Register) {
        let position = expression.span.start;
        match expression.kind {
            E::Member { .. } | E::Index { .. } | E::PrivateMember { .. } => self.access(expression, destination),
            E::Call { callee, arguments, optional } => self.call(callee, arguments, optional, destination),
            E::Eval { callee, arguments, context } => self.eval_call(callee, arguments, context, destination),
            E::New { callee, arguments } => self.new_expression(callee, arguments, position, destination),
            E::TaggedTemplate { tag, template } => self.tagged_template(tag, template, destination),
            E::OptionalChain(chain) => self.optional_chain(
                |this| this.evaluate_into(chain, destination),
                |this| this.code.set(destination, Literal::Undefined),
            ),
            E::Unary { operator, operand } => self.unary(operator, operand, position, destination),
            E::Binary { operator, .. } if is_comparison(operator) => {
                self.boolean(destination, |this, otherwise| this.branch(expression, false, otherwise));
            }
            E::Binary { .. } => self.binary_chain(expression, destination),
            E::Logical { operator, .. } => self.logical(operator, expression, destination),
            E::LogicalAssign { operator, target, value } => self.logical_assign(operator, target, value, destination),
            E::Conditional { test, consequent, alternate } => self.if_else(
                |this, otherwise| this.branch(test, false, otherwise),
                |this| this.evaluate_into(consequent, destination),
                |this| this.evaluate_into(alternate, destination),
            ),
            E::PrivateIn { name, object } => {
                let object = self.operand(object);
                let key = self.read_slot(Self::private_key_address(self.binding(name)), None);
                self.code.at(position);
                self.code.runtime(Runtime::HasPrivate, &[object, key.into()], Some(destination));
            }
            E::Array { elements, .. } => self.array(elements, destination),
            E::Object { properties, .. } => self.object(properties, position, destination),
            E::Template(template) => self.template(template, destination),
            E::RegExp(regexp) => self.regexp(regexp, destination),
            E::Function(function) => self.function_expression(function, Naming::None, destination),
            E::Class(class) => self.class(class, Naming::None, destination),
            E::Yield(operand) => self.yield_expression(operand, position, destination),
            E::YieldAll(operand) => self.yield_all(operand, destination),
            E::Await(operand) => {
                let value = self.evaluate(operand, self.code.spare(destination));
                self.code.at(position);
                self.await_value(destination, value);
            }
            E::Import { specifier, options, is_source } => {
                let specifier = self.operand_before(specifier, options.as_slice(), None);
                let options = self.operand_or_undefined(options);
                self.code.at(position);
                let is_source = self.code.literal(Literal::Boolean(is_source));
                self.code.runtime(Runtime::DynamicImport, &[specifier, options, is_source], Some(destination));
            }
            E::ImportMeta => self.code.runtime(Runtime::ImportMeta, &[], Some(destination)),
            _ => unreachable!("`evaluate` or the enclosing node generates {:?}", expression.span),
        }
    }

    pub(super) fn operand_or_undefined(&mut self, expression: Option<Expr<'a>>) -> Source {
        match expression {
            Some(expression) => self.operand(expression),
            None => self.code.undefined(),
        }
    }

    fn access(&mut self, access: Expr<'a>, destination: Register) {
        if let E::Member { object, name: b"length", optional: false } | E::Index { object, optional: false, .. } =
            access.kind
            && let Some(arguments) = self.lazy_arguments_in(object)
        {
            return self.read_arguments(access, object, arguments, destination);
        }
        let reference = self.reference(access, &[], self.code.spare(destination));
        self.load(reference, access, Some(destination));
    }

    /// The register of `arguments`, if `expression` is that variable and its object may not exist yet.
    pub(super) fn lazy_arguments_in(&self, expression: Expr<'a>) -> Option<Register> {
        let register = self.lazy_arguments.filter(|_| matches!(expression.kind, E::Identifier(Name::ARGUMENTS)))?;
        let resolution = self.resolve(Name::ARGUMENTS, 0);
        let is_it = matches!(resolution.binding.storage, Storage::Register(found) if found == register);
        (is_it && resolution.objects.is_empty()).then_some(register)
    }

    /// `arguments.length` or `arguments[key]`.
    fn read_arguments(&mut self, access: Expr<'a>, object: Expr<'a>, arguments: Register, destination: Register) {
        let key = match access.kind {
            E::Index { key, .. } => PropertyKey::Value(self.operand(key)),
            _ => PropertyKey::Name(b"length"),
        };
        let (slow, done) = (self.code.label(), self.code.label());
        self.code.test(op::JumpIfHole, arguments, false, slow);
        if let PropertyKey::Value(index) = key {
            let value = self.code.scratch(destination);
            self.code.unary(op::GetArgument, value, index);
            self.code.test(op::JumpIfHole, value, true, slow);
            self.code.copy(destination, value);
        } else {
            self.code.emit(op::ArgumentCount { destination: Destination(destination) });
        }
        self.code.jump(done);
        self.code.bind(slow);
        let object = self.operand(object);
        self.load(Reference::Property { object, key }, access, Some(destination));
        self.code.bind(done);
    }

    pub(super) fn optional_chain(&mut self, chain: impl FnOnce(&mut Self), on_exit: impl FnOnce(&mut Self)) {
        let whole_chain = |this: &mut Self, exit| {
            let outer = this.chain_exit.replace(exit);
            chain(this);
            this.chain_exit = outer;
        };
        self.if_else(whole_chain, |_| {}, on_exit);
    }

    /// The operand of `typeof`, for which a missing global is not an error.
    pub(super) fn typeof_operand(&mut self, operand: Expr<'a>) -> Source {
        let E::Identifier(name) = operand.kind else { return self.operand(operand) };
        let variable = self.variable(name, operand.span.start, None);
        self.load_variable(variable, true, None)
    }

    fn unary(&mut self, operator: UnaryOperator, operand: Expr<'a>, position: u32, destination: Register) {
        let value = |this: &mut Self| {
            let value = this.evaluate(operand, this.code.spare(destination));
            this.code.at(position);
            value
        };
        match operator {
            UnaryOperator::Delete => self.delete(operand, destination),
            UnaryOperator::Void => {
                self.effect(operand);
                self.code.set(destination, Literal::Undefined);
            }
            UnaryOperator::Typeof => {
                let value = self.typeof_operand(operand);
                self.code.plain(op::TypeOf, destination, value);
            }
            _ => match (operator, value(self)) {
                (UnaryOperator::Not, value) => self.code.plain(op::Not, destination, value),
                (UnaryOperator::Negate, value) => self.code.unary(op::Negate, destination, value),
                (UnaryOperator::BitNot, value) => self.code.unary(op::BitNot, destination, value),
                (_, value) => self.code.unary(op::ToNumber, destination, value),
            },
        }
    }

    /// Generates a binary operation and those nested in its left operand, innermost first, without recursion.
    pub(super) fn binary_chain(&mut self, expression: Expr<'a>, destination: Register) {
        let base = self.spine.len();
        let mut first = expression;
        while let E::Binary { left, .. } = first.kind {
            self.spine.push(first);
            first = left;
        }
        let is_chain = self.spine.len() > base + 1;
        let running = if is_chain { Some(self.code.scratch(destination)) } else { self.code.spare(destination) };
        let mut left = self.evaluate(first, running);
        while self.spine.len() > base
            && let Some(E::Binary { operator, right, position, .. }) = self.spine.pop().map(|node| node.kind)
        {
            let result = running.filter(|_| self.spine.len() > base).unwrap_or(destination);
            self.scoped(|this| {
                let operands = (this.preserve(left, &[right]), this.operand(right));
                this.code.at(position);
                this.operate(operator, result, operands);
            });
            left = result.into();
        }
    }

    fn operate(&mut self, operator: BinaryOperator, destination: Register, operands: (Source, Source)) {
        use BinaryOperator as B;
        let code = &mut self.code;
        match operator {
            B::Add => code.binary(op::Add, destination, operands),
            B::Subtract => code.binary(op::Subtract, destination, operands),
            B::Multiply => code.binary(op::Multiply, destination, operands),
            B::Divide => code.binary(op::Divide, destination, operands),
            B::Remainder => code.binary(op::Remainder, destination, operands),
            B::Exponent => code.binary(op::Exponentiate, destination, operands),
            B::ShiftLeft => code.binary(op::ShiftLeft, destination, operands),
            B::ShiftRight => code.binary(op::ShiftRight, destination, operands),
            B::ShiftRightUnsigned => code.binary(op::ShiftRightUnsigned, destination, operands),
            B::BitAnd => code.binary(op::BitAnd, destination, operands),
            B::BitOr => code.binary(op::BitOr, destination, operands),
            B::BitXor => code.binary(op::BitXor, destination, operands),
            B::In => self.get_keyed(op::In, destination, operands.1, operands.0),
            B::Instanceof => {
                let ((value, constructor), feedback) = (operands, code.feedback());
                code.emit(op::InstanceOf { destination: Destination(destination), value, constructor, feedback });
            }
            _ => self.boolean(destination, |this, otherwise| this.compare(operator, operands, false, otherwise)),
        }
    }

    fn logical(&mut self, operator: LogicalOperator, expression: Expr<'a>, destination: Register) {
        let (result, done) = (self.code.scratch(destination), self.code.label());
        self.for_each_logical_operand(operator, expression, |this, operand, is_last| {
            this.evaluate_into(operand, result);
            if !is_last {
                this.short_circuit(operator, result.into(), done);
            }
        });
        self.code.bind(done);
        self.code.copy(destination, result);
    }

    fn assign(&mut self, target: Expr<'a>, value: Expr<'a>, position: u32, hint: Option<Register>) -> Source {
        let spare = hint.and_then(|hint| self.code.spare(hint));
        if target.is_pattern() {
            let source = self.evaluate(value, spare);
            return self.destructure(target, source, Mode::Assign, value.span);
        }
        if let E::Member { object, name, .. } = target.kind
            && let E::This = object.kind
        {
            self.own_properties.insert(name);
        }
        let reference = self.reference(target, &[value], None);
        let direct = Self::direct_register(&reference);
        let value = self.named(value, self.naming_for(target), direct.or(spare));
        self.store_at(reference, value, position)
    }

    /// Stores a value, and returns where it can be found.
    fn store_at(&mut self, reference: Reference<'a>, value: Source, position: u32) -> Source {
        if Self::direct_register(&reference).is_none() {
            self.code.at(position);
        }
        self.store(reference, value);
        value
    }

    fn compound_assign(
        &mut self,
        operator: BinaryOperator,
        target: Expr<'a>,
        value: Expr<'a>,
        position: u32,
    ) -> Source {
        let reference = self.reference_to_update(target, &[value]);
        let result = self.code.or_temporary(Self::direct_register(&reference));
        let old = self.load(reference, target, self.code.spare(result));
        let operands = (self.preserve(old, &[value]), self.operand(value));
        self.code.at(position);
        self.operate(operator, result, operands);
        self.store_at(reference, result.into(), position)
    }

    fn logical_assign(&mut self, operator: LogicalOperator, target: Expr<'a>, value: Expr<'a>, destination: Register) {
        let (result, done) = (self.code.scratch(destination), self.code.label());
        let reference = self.reference_to_update(target, &[value]);
        let old = self.load(reference, target, Some(result));
        self.code.copy(result, old);
        self.short_circuit(operator, result.into(), done);
        self.named_into(value, self.naming_for(target), result);
        self.store_at(reference, result.into(), target.span.end);
        self.code.bind(done);
        self.code.copy(destination, result);
    }

    fn update(&mut self, increment: bool, wants_old: bool, target: Expr<'a>, hint: Option<Register>) -> Source {
        let saved = wants_old.then(|| self.code.or_temporary(hint.and_then(|hint| self.code.spare(hint))));
        let reference = self.reference_to_update(target, &[]);
        let new = self.code.or_temporary(Self::direct_register(&reference));
        let mut old = self.load(reference, target, self.code.spare(new));
        self.code.at(target.span.start);
        if let Some(saved) = saved {
            self.code.unary(op::ToNumeric, saved, old);
            old = saved.into();
        }
        if increment {
            self.code.unary(op::Increment, new, old)
        } else {
            self.code.unary(op::Decrement, new, old)
        }
        self.store(reference, new.into());
        saved.unwrap_or(new).into()
    }
}
