//! Operators, calls and member accesses, by precedence climbing. Chains that nest to the left are loops.

use super::{ESCAPED_KEYWORD, Parse, Parser, fail};
use crate::ast::{BinaryOperator, Expr, Expression, ExpressionKind as E, LogicalOperator, Span, UnaryOperator};
use crate::names::Name;
use crate::record::Context;
use crate::scope::Usage;
use crate::token::{BITWISE_OR_PRECEDENCE, Infix, Kind, RELATIONAL_PRECEDENCE, Token};

/// Whether `in` is an operator, which it is not in the head of a `for`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum In {
    Allowed,
    Stops,
}

impl<'a> Parser<'_, '_, 'a> {
    #[inline]
    pub(super) fn expression(&mut self) -> Parse<Expr<'a>> {
        let start = self.start();
        let first = self.assignment(In::Allowed)?;
        if self.kind() == Kind::Comma { self.sequence(start, first, In::Allowed) } else { Ok(first) }
    }

    pub(super) fn sequence(&mut self, start: u32, first: Expr<'a>, mode: In) -> Parse<Expr<'a>> {
        let mut items = self.list();
        items.push(first);
        while self.eat(Kind::Comma) {
            items.push(self.assignment(mode)?);
        }
        Ok(self.node(start, E::Sequence(items.into_bump_slice())))
    }

    /// An assignment expression that cannot turn out to be a pattern.
    #[inline]
    pub(super) fn assignment(&mut self, mode: In) -> Parse<Expr<'a>> {
        self.assignment_in(mode, false)
    }

    /// An assignment expression. If it is a literal that is only valid as a pattern, `unless_pattern` says so.
    #[inline]
    pub(super) fn assignment_or_pattern(&mut self, mode: In) -> Parse<Expr<'a>> {
        self.assignment_in(mode, true)
    }

    pub(super) fn reject_pattern_syntax(&self) -> Parse<()> {
        self.state.unless_pattern.map_or(Ok(()), |problem| fail(problem.span, problem.message))
    }

    fn assignment_in(&mut self, mode: In, may_be_pattern: bool) -> Parse<Expr<'a>> {
        if self.state.unless_pattern.is_some() {
            return self.assignment_after_pattern_syntax(mode, may_be_pattern);
        }
        if self.allows(Context::YIELD) && self.at_word(Name::YIELD) {
            return self.yield_expression(mode);
        }
        if self.state.known_functions.is_some()
            && let Some(arrow) = self.known_arrow()
        {
            return Ok(arrow);
        }
        let (start, mark) = (self.start(), self.mark());
        let mut left = self.binary(0, mode)?;
        match self.kind() {
            Kind::Question => left = self.conditional(start, left, mode)?,
            Kind::Arrow => return self.arrow(start, mark, left, mode),
            Kind::Assign | Kind::CompoundAssign => left = self.assign(start, left, mode)?,
            _ => {}
        }
        if self.state.unless_pattern.is_some() && !(may_be_pattern && left.is_pattern()) {
            self.reject_pattern_syntax()?;
        }
        Ok(left)
    }

    /// Sets the problem of an enclosing literal aside, since only that literal's fate decides it.
    #[cold]
    fn assignment_after_pattern_syntax(&mut self, mode: In, may_be_pattern: bool) -> Parse<Expr<'a>> {
        let earlier = self.state.unless_pattern.take();
        let expression = self.assignment_in(mode, may_be_pattern)?;
        self.state.unless_pattern = earlier;
        Ok(expression)
    }

    fn conditional(&mut self, start: u32, test: Expr<'a>, mode: In) -> Parse<Expr<'a>> {
        self.advance();
        let consequent = self.assignment(In::Allowed)?;
        self.expect(Kind::Colon)?;
        let alternate = self.assignment(mode)?;
        Ok(self.node(start, E::Conditional { test, consequent, alternate }))
    }

    fn assign(&mut self, start: u32, target: Expr<'a>, mode: In) -> Parse<Expr<'a>> {
        let position = self.start();
        let operator = if self.kind() == Kind::Assign { None } else { self.token().compound.infix() };
        if operator.is_none() && target.is_pattern() {
            self.state.unless_pattern = None;
            self.check_assignment_pattern(target)?;
        } else {
            let allows_call = !matches!(operator, Some((Infix::Logical(_), _)));
            self.check_simple_target(target, allows_call, "Invalid left-hand side in assignment")?;
        }
        self.advance();
        let value = self.assignment(mode)?;
        let kind = match operator {
            None => E::Assign { target, value, position },
            Some((Infix::Binary(operator), _)) => E::CompoundAssign { operator, target, value, position },
            Some((Infix::Logical(operator), _)) => E::LogicalAssign { operator, target, value },
        };
        Ok(self.node(start, kind))
    }

    #[inline(never)]
    fn yield_expression(&mut self, mode: In) -> Parse<Expr<'a>> {
        use Kind::{Colon, Comma, RightBracket, RightParen};
        self.check_stack()?;
        let span = self.token().span;
        self.state.function.last_yield = span;
        self.advance();
        let kind = match self.kind() {
            RightParen | RightBracket | Comma | Colon | Kind::In => E::Yield(None),
            _ if self.at_statement_end() => E::Yield(None),
            Kind::Star => {
                self.advance();
                E::YieldAll(self.assignment(mode)?)
            }
            _ => E::Yield(Some(self.assignment(mode)?)),
        };
        Ok(self.node(span.start, kind))
    }

    /// An operand and the operators after it that bind tighter than `floor`.
    #[inline(always)]
    fn binary(&mut self, floor: u8, mode: In) -> Parse<Expr<'a>> {
        let start = self.start();
        let left = if self.kind() == Kind::PrivateName { self.private_in(floor, mode)? } else { self.unary()? };
        match self.kind().infix() {
            Some((_, precedence)) if precedence > floor => self.operators(start, left, floor, mode),
            _ => Ok(left),
        }
    }

    fn operators(&mut self, start: u32, mut left: Expr<'a>, floor: u8, mode: In) -> Parse<Expr<'a>> {
        while let Some((operator, precedence)) = self.kind().infix()
            && precedence > floor
            && (self.kind() != Kind::In || mode == In::Allowed)
        {
            let position = self.start();
            match (operator, left.kind) {
                _ if left.parenthesized => {}
                (Infix::Binary(BinaryOperator::Exponent), E::Unary { .. } | E::Await(_)) => {
                    let message = "Unary operator used immediately before exponentiation expression. \
                                   Parenthesis must be used to disambiguate operator precedence";
                    return fail(Span { start, end: self.token().span.end }, message);
                }
                (Infix::Logical(next), E::Logical { operator: previous, .. })
                    if (next == LogicalOperator::Coalesce) != (previous == LogicalOperator::Coalesce) =>
                {
                    return self.unexpected();
                }
                _ => {}
            }
            let right_floor = match operator {
                Infix::Binary(BinaryOperator::Exponent) => precedence - 1,
                Infix::Logical(LogicalOperator::Coalesce) => BITWISE_OR_PRECEDENCE - 1,
                _ => precedence,
            };
            self.advance();
            let right = self.binary(right_floor, mode)?;
            left = match operator {
                Infix::Binary(operator) => self.node(start, E::Binary { operator, left, right, position }),
                Infix::Logical(operator) => self.node(start, E::Logical { operator, left, right }),
            };
        }
        Ok(left)
    }

    #[inline(never)]
    fn private_in(&mut self, floor: u8, mode: In) -> Parse<Expr<'a>> {
        if floor >= RELATIONAL_PRECEDENCE || mode == In::Stops || self.peek().kind != Kind::In {
            return self.unexpected();
        }
        let start = self.start();
        let name = self.private_use();
        self.advance();
        let object = self.binary(RELATIONAL_PRECEDENCE, mode)?;
        Ok(self.node(start, E::PrivateIn { name, object }))
    }

    fn private_use(&mut self) -> Name {
        let Token { name, span, .. } = *self.token();
        self.state.private_uses.push((name, span));
        self.state.scopes.refer(name, Usage::empty());
        self.advance();
        name
    }

    fn unary(&mut self) -> Parse<Expr<'a>> {
        self.check_stack()?;
        let start = self.start();
        let operand = match self.kind() {
            Kind::Identifier if self.token().name.is_ordinary() => {
                let name = self.token().name;
                self.state.scopes.refer(name, Usage::empty());
                self.leaf(E::Identifier(name))
            }
            Kind::Identifier if self.allows(Context::AWAIT) && self.at_word(Name::AWAIT) => {
                self.state.function.last_await = self.token().span;
                self.advance();
                let operand = self.unary()?;
                return Ok(self.node(start, E::Await(operand)));
            }
            Kind::Minus => return self.prefix(UnaryOperator::Negate),
            Kind::Plus => return self.prefix(UnaryOperator::Plus),
            Kind::Bang => return self.prefix(UnaryOperator::Not),
            Kind::Tilde => return self.prefix(UnaryOperator::BitNot),
            Kind::Typeof => return self.prefix(UnaryOperator::Typeof),
            Kind::Void => return self.prefix(UnaryOperator::Void),
            Kind::Delete => return self.prefix(UnaryOperator::Delete),
            kind @ (Kind::Increment | Kind::Decrement) => {
                self.advance();
                let target = self.unary()?;
                self.check_simple_target(target, true, "Invalid left-hand side expression in prefix operation")?;
                return Ok(self.node(start, E::Update { increment: kind == Kind::Increment, prefix: true, target }));
            }
            _ => self.primary()?,
        };
        let target = match self.kind() {
            Kind::Dot | Kind::LeftParen | Kind::LeftBracket | Kind::QuestionDot | Kind::Backtick => {
                self.suffixes(start, operand, true)?
            }
            _ => operand,
        };
        if matches!(self.kind(), Kind::Increment | Kind::Decrement) && !self.token().after_newline {
            self.check_simple_target(target, true, "Invalid left-hand side expression in postfix operation")?;
            let increment = self.kind() == Kind::Increment;
            self.advance();
            return Ok(self.node(start, E::Update { increment, prefix: false, target }));
        }
        Ok(target)
    }

    fn prefix(&mut self, operator: UnaryOperator) -> Parse<Expr<'a>> {
        let start = self.start();
        self.advance();
        if operator == UnaryOperator::Not && self.kind() == Kind::Function {
            self.state.eager_start = Some(self.start());
        }
        let operand = self.unary()?;
        if operator == UnaryOperator::Delete {
            let deleted = if let E::OptionalChain(chain) = operand.kind { chain } else { operand };
            match deleted.kind {
                E::Identifier(_) if self.is_strict() => {
                    return fail(operand.span, "Delete of an unqualified identifier in strict mode.");
                }
                E::PrivateMember { .. } => return fail(operand.span, "Private fields can not be deleted"),
                _ => self.note_exposed_object(deleted),
            }
        }
        Ok(self.node(start, E::Unary { operator, operand }))
    }

    /// Notes that the object of `access` is written to or passed as a receiver.
    #[inline]
    pub(super) fn note_exposed_object(&mut self, access: Expr<'a>) {
        if let E::Member { object, .. } | E::Index { object, .. } = access.kind
            && let E::Identifier(Name::ARGUMENTS) = object.kind
        {
            self.state.scopes.refer(Name::ARGUMENTS, Usage::ESCAPES);
        }
    }

    pub(super) fn left_hand_side(&mut self) -> Parse<Expr<'a>> {
        self.check_stack()?;
        let start = self.start();
        let primary = self.primary()?;
        self.suffixes(start, primary, true)
    }

    fn suffixes(&mut self, start: u32, mut object: Expr<'a>, allows_calls: bool) -> Parse<Expr<'a>> {
        let mut in_chain = false;
        loop {
            let optional = self.kind() == Kind::QuestionDot;
            if optional {
                if !allows_calls {
                    return fail(self.token().span, "Invalid optional chain from new expression");
                }
                in_chain = true;
                self.advance();
            }
            object = match self.kind() {
                Kind::Dot if !optional => {
                    self.state.scanner.advance_to_property();
                    self.member(start, object, false)?
                }
                Kind::LeftBracket => {
                    self.advance();
                    let key = self.expression()?;
                    self.expect(Kind::RightBracket)?;
                    self.node(start, E::Index { object, key, optional })
                }
                Kind::LeftParen if allows_calls => self.call(start, object, optional)?,
                Kind::Backtick if in_chain => {
                    return fail(self.token().span, "Invalid tagged template on optional chain");
                }
                Kind::Backtick => {
                    self.note_exposed_object(object);
                    let template = self.template(true)?;
                    self.node(start, E::TaggedTemplate { tag: object, template })
                }
                _ if optional => self.member(start, object, true)?,
                _ if in_chain => return Ok(self.node(start, E::OptionalChain(object))),
                _ => return Ok(object),
            };
        }
    }

    #[inline]
    fn member(&mut self, start: u32, object: Expr<'a>, optional: bool) -> Parse<Expr<'a>> {
        if self.kind().is_identifier_name() {
            let name = self.token_text();
            self.advance();
            return Ok(self.node(start, E::Member { object, name, optional }));
        }
        match (self.kind(), object.kind) {
            (Kind::PrivateName, E::Super) => fail(self.token().span, "Unexpected private field"),
            (Kind::PrivateName, _) => {
                let name = self.private_use();
                Ok(self.node(start, E::PrivateMember { object, name, optional }))
            }
            _ => self.unexpected(),
        }
    }

    fn call(&mut self, start: u32, callee: Expr<'a>, optional: bool) -> Parse<Expr<'a>> {
        let may_be_arrow = matches!(callee.kind, E::Identifier(Name::ASYNC))
            && self.source(self.span_from(start)) == b"async"
            && !self.token().after_newline;
        if may_be_arrow {
            let (arguments, trailing_comma) = self.arguments(true)?;
            if self.kind() == Kind::Arrow {
                return self.arrow_head(start, arguments, trailing_comma, true);
            }
            self.reject_pattern_syntax()?;
            return Ok(self.node(start, E::Call { callee, arguments, optional }));
        }
        let (arguments, _) = self.arguments(false)?;
        if matches!(callee.kind, E::Identifier(Name::EVAL)) && !optional {
            self.note_direct_eval();
            return Ok(self.node(start, E::Eval { callee, arguments, context: self.state.function.context }));
        }
        self.note_exposed_object(callee);
        Ok(self.node(start, E::Call { callee, arguments, optional }))
    }

    #[cold]
    fn note_direct_eval(&mut self) {
        let visible = [
            (Name::DIRECT_EVAL, true),
            (Name::THIS, true),
            (Name::ARGUMENTS, !self.allows(Context::CLASS_INITIALIZER)),
            (Name::NEW_TARGET, self.allows(Context::NEW_TARGET)),
            (Name::HOME_OBJECT, self.allows(Context::SUPER_PROPERTY)),
            (Name::ACTIVE_FUNCTION, self.allows(Context::SUPER_CALL)),
            (Name::EVAL_VARIABLES, !self.is_strict()),
        ];
        for (name, _) in visible.into_iter().filter(|&(_, is_visible)| is_visible) {
            self.state.scopes.refer(name, Usage::all());
        }
    }

    /// A parenthesized list, and whether it ends in a comma.
    #[inline]
    fn arguments(&mut self, may_be_patterns: bool) -> Parse<(&'a [Expr<'a>], bool)> {
        self.advance();
        let mut arguments = self.list();
        let mut trailing_comma = false;
        while self.kind() != Kind::RightParen {
            arguments.push(self.element(may_be_patterns)?);
            trailing_comma = self.eat(Kind::Comma);
            if !trailing_comma && self.kind() != Kind::RightParen {
                if self.kind() == Kind::Illegal {
                    return self.unexpected();
                }
                return fail(arguments[arguments.len() - 1].span, "missing ) after argument list");
            }
        }
        if arguments.len() > usize::from(u16::MAX) {
            return fail(self.token().span, "Too many arguments in function call (only 65535 allowed)");
        }
        self.advance();
        Ok((arguments.into_bump_slice(), trailing_comma))
    }

    /// An item of a list that allows spreading.
    #[inline]
    pub(super) fn element(&mut self, may_be_pattern: bool) -> Parse<Expr<'a>> {
        let start = self.start();
        let is_spread = self.eat(Kind::Ellipsis);
        let value = self.assignment_in(In::Allowed, may_be_pattern)?;
        Ok(if is_spread { self.node(start, E::Spread(value)) } else { value })
    }

    fn primary(&mut self) -> Parse<Expr<'a>> {
        let start = self.start();
        match self.kind() {
            Kind::Identifier => self.identifier_expression(),
            Kind::This => {
                self.state.scopes.refer(Name::THIS, Usage::empty());
                Ok(self.leaf(E::This))
            }
            Kind::Null => Ok(self.leaf(E::Null)),
            Kind::True => Ok(self.leaf(E::Boolean(true))),
            Kind::False => Ok(self.leaf(E::Boolean(false))),
            Kind::Number | Kind::BigInt => self.numeric_literal(),
            Kind::String => {
                let text = self.string_literal()?;
                Ok(self.node(start, E::String(text)))
            }
            Kind::Backtick => {
                let template = self.template(false)?;
                Ok(self.node(start, E::Template(template)))
            }
            Kind::Slash => self.regular_expression(),
            Kind::CompoundAssign if self.token().compound == Kind::Slash => self.regular_expression(),
            Kind::LeftParen => self.parenthesized(),
            Kind::LeftBracket => self.array_literal(),
            Kind::LeftBrace => self.object_literal(),
            Kind::Function => self.function_expression(),
            Kind::Class => self.class_expression(),
            Kind::New => self.new_expression(),
            Kind::Super => self.super_expression(),
            Kind::Import => self.import_expression(),
            _ => self.unexpected(),
        }
    }

    #[inline(never)]
    fn identifier_expression(&mut self) -> Parse<Expr<'a>> {
        let start = self.start();
        if self.at_word(Name::ASYNC) {
            let next = self.peek();
            if next.kind == Kind::Function && !next.after_newline {
                return self.function_expression();
            }
            if next.kind == Kind::Identifier
                && !next.after_newline
                && self.state.scanner.look_ahead(2).kind == Kind::Arrow
            {
                self.advance();
                let (name, span) = self.identifier()?;
                let parameters = self.arena.alloc([self.node(span.start, E::Identifier(name))]);
                return self.arrow_head(start, parameters, false, true);
            }
        }
        let (name, span) = self.identifier()?;
        self.reference(name, span)
    }

    /// A use of the identifier that was just consumed.
    pub(super) fn reference(&mut self, name: Name, span: Span) -> Parse<Expr<'a>> {
        let mut usage = Usage::empty();
        if name == Name::ARGUMENTS {
            if self.allows(Context::CLASS_INITIALIZER) {
                return fail(
                    span,
                    "'arguments' is not allowed in class field initializer or static initialization block",
                );
            }
            usage.set(Usage::ESCAPES, !matches!(self.kind(), Kind::Dot | Kind::LeftBracket));
        }
        self.state.scopes.refer(name, usage);
        Ok(self.node(span.start, E::Identifier(name)))
    }

    #[inline(never)]
    fn parenthesized(&mut self) -> Parse<Expr<'a>> {
        let start = self.start();
        self.advance();
        let first_start = self.start();
        if matches!(self.kind(), Kind::Function | Kind::LeftParen) || self.at_word(Name::ASYNC) {
            self.state.eager_start = Some(first_start);
        }
        let mut items = self.list();
        // The first token that only arrow parameters could have.
        let mut arrow_only = None;
        let mut trailing_comma = false;
        loop {
            if matches!(self.kind(), Kind::RightParen | Kind::Ellipsis) {
                arrow_only.get_or_insert(self.token().span);
            }
            if self.kind() == Kind::RightParen {
                break;
            }
            items.push(self.element(true)?);
            trailing_comma = self.eat(Kind::Comma);
            if !trailing_comma {
                break;
            }
        }
        let items = items.into_bump_slice();
        let inner = if let [only] = *items { only } else { self.node(first_start, E::Sequence(items)) };
        self.expect(Kind::RightParen)?;
        if self.kind() == Kind::Arrow {
            return self.arrow_head(start, items, trailing_comma, false);
        }
        if let Some(span) = arrow_only {
            return fail(span, format!("Unexpected token '{}'", String::from_utf8_lossy(self.source(span))));
        }
        self.reject_pattern_syntax()?;
        Ok(self.arena.alloc(Expression { parenthesized: true, ..*inner }))
    }

    /// The name after `new.` or `import.`.
    fn meta_property(&mut self, word: Name) -> Parse<()> {
        if self.kind() == Kind::Identifier && self.token().name == word && self.token().escaped {
            return fail(self.token().span, ESCAPED_KEYWORD);
        }
        self.expect_word(word)
    }

    #[inline(never)]
    fn new_expression(&mut self) -> Parse<Expr<'a>> {
        let start = self.start();
        self.advance();
        if self.eat(Kind::Dot) {
            self.meta_property(Name::TARGET)?;
            if !self.allows(Context::NEW_TARGET) {
                return fail(self.span_from(start), "new.target expression is not allowed here");
            }
            self.state.scopes.refer(Name::NEW_TARGET, Usage::empty());
            return Ok(self.node(start, E::NewTarget));
        }
        self.check_stack()?;
        let (first, is_import) = (self.token().span, self.kind() == Kind::Import);
        let primary = self.primary()?;
        if is_import && self.source(self.span_from(first.start)).ends_with(b")") {
            return fail(first, "Cannot use new with import");
        }
        let callee = self.suffixes(first.start, primary, false)?;
        if let E::Super = callee.kind {
            return fail(callee.span, UNEXPECTED_SUPER);
        }
        let arguments = if self.kind() == Kind::LeftParen { self.arguments(false)?.0 } else { &[] };
        Ok(self.node(start, E::New { callee, arguments }))
    }

    #[inline(never)]
    fn super_expression(&mut self) -> Parse<Expr<'a>> {
        let keyword = self.leaf(E::Super);
        let used: &[Name] = match self.kind() {
            Kind::LeftParen if self.allows(Context::SUPER_CALL) => {
                &[Name::THIS, Name::NEW_TARGET, Name::ACTIVE_FUNCTION]
            }
            Kind::Dot | Kind::LeftBracket if self.allows(Context::SUPER_PROPERTY) => &[Name::THIS, Name::HOME_OBJECT],
            _ => return fail(keyword.span, UNEXPECTED_SUPER),
        };
        used.iter().for_each(|&name| self.state.scopes.refer(name, Usage::empty()));
        Ok(keyword)
    }

    #[inline(never)]
    fn import_expression(&mut self) -> Parse<Expr<'a>> {
        let span = self.token().span;
        self.advance();
        let has_dot = self.eat(Kind::Dot);
        let is_source = has_dot && self.eat_word(Name::SOURCE);
        if has_dot && !is_source {
            self.meta_property(Name::META)?;
            if !self.allows(Context::MODULE) {
                return fail(self.span_from(span.start), "Cannot use 'import.meta' outside a module");
            }
            return Ok(self.node(span.start, E::ImportMeta));
        }
        if self.kind() != Kind::LeftParen && !self.allows(Context::MODULE) {
            return fail(span, "Cannot use import statement outside a module");
        }
        self.expect(Kind::LeftParen)?;
        if self.kind() == Kind::RightParen {
            return fail(self.token().span, "import() requires a specifier");
        }
        let specifier = self.assignment(In::Allowed)?;
        let mut options = None;
        if self.eat(Kind::Comma) && self.kind() != Kind::RightParen {
            options = Some(self.assignment(In::Allowed)?);
            self.eat(Kind::Comma);
        }
        self.expect(Kind::RightParen)?;
        Ok(self.node(span.start, E::Import { specifier, options, is_source }))
    }
}

const UNEXPECTED_SUPER: &str = "'super' keyword unexpected here";
