//! Functions, and the three ways to get through one: build its tree, check it and keep only its record, or step
//! over it by the record that an earlier parse left.

use std::sync::Arc;

use super::expressions::In;
use super::patterns::{REST_PARAMETER_NOT_LAST, REST_WITH_DEFAULT};
use super::{FunctionState, Parse, Parser, STRICT_RESERVED_WORD, fail};
use crate::ast::{Expr, ExpressionKind as E, Function, FunctionCode, Span, Statement, StatementKind};
use crate::names::Name;
use crate::record::{Context, FunctionFlags, FunctionKind, FunctionRecord};
use crate::scope::{ScopeKind, Usage, VariableKind};
use crate::token::Kind;

/// Spare arenas are not charged to the supervisor, so they must be small.
const LARGEST_SPARE_ARENA: usize = 128 * 1024;

/// How much had been collected where a function starts; the rest belongs to it.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    references: u32,
    siblings: u32,
}

/// What is known of a function before its parameters are declared.
#[derive(Clone, Copy)]
struct Head<'a> {
    start: u32,
    parameters_start: u32,
    kind: FunctionKind,
    flags: FunctionFlags,
    name: Option<(Name, Span)>,
    mark: Mark,
    /// An arrow's parameters, if they were parsed as expressions.
    parameters: Option<&'a [Expr<'a>]>,
}

fn body_context(outer: Context, kind: FunctionKind, flags: FunctionFlags) -> Context {
    let method = Context::NEW_TARGET | Context::SUPER_PROPERTY;
    let mut context = outer & (Context::STRICT | Context::MODULE) | Context::RETURN;
    context |= match kind {
        FunctionKind::Arrow => outer & Context::INHERITED_BY_EVAL,
        FunctionKind::Declaration | FunctionKind::Expression => Context::NEW_TARGET,
        FunctionKind::DerivedConstructor => method | Context::SUPER_CALL,
        _ => method,
    };
    context.set(Context::AWAIT, flags.contains(FunctionFlags::ASYNC));
    context.set(Context::YIELD, flags.contains(FunctionFlags::GENERATOR));
    context
}

impl<'a> Parser<'_, '_, 'a> {
    #[inline]
    pub(super) fn mark(&self) -> Mark {
        Mark { references: self.state.scopes.references.len() as u32, siblings: self.state.siblings.len() as u32 }
    }

    /// Consumes `function` with the `async` before it and the `*` after it.
    pub(super) fn function_keyword(&mut self) -> Parse<FunctionFlags> {
        let mut flags = FunctionFlags::empty();
        flags.set(FunctionFlags::ASYNC, self.eat_word(Name::ASYNC));
        self.expect(Kind::Function)?;
        flags.set(FunctionFlags::GENERATOR, self.eat(Kind::Star));
        Ok(flags)
    }

    #[inline(never)]
    pub(super) fn function_expression(&mut self) -> Parse<Expr<'a>> {
        let start = self.start();
        let flags = self.function_keyword()?;
        let mut name = None;
        if self.kind() != Kind::LeftParen {
            // The name is inside the function as far as `yield` and `await` go.
            let outer = self.enter_function(body_context(self.state.function.context, FunctionKind::Expression, flags));
            name = Some(self.identifier()?);
            self.state.function = outer;
        }
        let function = self.function(start, FunctionKind::Expression, flags, name)?;
        Ok(self.node(start, E::Function(function)))
    }

    pub(super) fn dynamic_function(&mut self, body_start: u32) -> Parse<&'a [Statement<'a>]> {
        let start = self.start();
        self.state.eager_start = Some(start);
        let flags = self.function_keyword()?;
        let name = if self.kind() == Kind::LeftParen { None } else { Some(self.identifier()?) };
        let function = self.function(start, FunctionKind::Declaration, flags, name)?;
        let span = self.span_from(start);
        if self.state.functions[function.record as usize].body_start != body_start {
            return fail(span, "Arg string terminates parameters early");
        }
        self.expect(Kind::End)?;
        let kind = StatementKind::Expression(self.node(start, E::Function(function)));
        Ok(self.arena.alloc([Statement { kind, span }]))
    }

    /// The parameters and body of a function that is not an arrow.
    pub(super) fn function(
        &mut self,
        start: u32,
        kind: FunctionKind,
        flags: FunctionFlags,
        name: Option<(Name, Span)>,
    ) -> Parse<&'a Function<'a>> {
        if let Some(function) = self.known_function(name.map(|(name, _)| name)) {
            return Ok(function);
        }
        let (parameters_start, mark) = (self.start(), self.mark());
        self.build_or_skip(Head { start, parameters_start, kind, flags, name, mark, parameters: None })
    }

    pub(super) fn arrow_head(
        &mut self,
        start: u32,
        parameters: &'a [Expr<'a>],
        trailing_comma: bool,
        is_async: bool,
    ) -> Parse<Expr<'a>> {
        self.state.unless_pattern = None;
        for (index, parameter) in parameters.iter().enumerate() {
            match parameter.kind {
                E::Spread(_) if trailing_comma || index + 1 < parameters.len() => {
                    return fail(parameter.span, REST_PARAMETER_NOT_LAST);
                }
                E::Spread(rest) if matches!(rest.kind, E::Assign { .. }) => return fail(rest.span, REST_WITH_DEFAULT),
                _ => {}
            }
        }
        let awaited = self.state.function.last_await_identifier;
        if is_async && awaited.end > start {
            return fail(awaited, "'await' is not a valid identifier name in an async function");
        }
        Ok(self.node(start, E::ArrowHead { parameters, is_async }))
    }

    #[inline(never)]
    pub(super) fn arrow(&mut self, start: u32, mark: Mark, head: Expr<'a>, mode: In) -> Parse<Expr<'a>> {
        let (parameters, is_async) = match head.kind {
            E::Identifier(_) => (&self.arena.alloc([head])[..], false),
            E::ArrowHead { parameters, is_async } => (parameters, is_async),
            _ => return fail(head.span, "Malformed arrow function parameter list"),
        };
        if self.token().after_newline {
            return self.unexpected();
        }
        self.reject_suspension_since(start)?;
        let mut flags = FunctionFlags::empty();
        flags.set(FunctionFlags::ASYNC, is_async);
        flags.set(FunctionFlags::STOPS_AT_IN, mode == In::Stops);
        let (kind, parameters) = (FunctionKind::Arrow, Some(parameters));
        let function =
            self.build_or_skip(Head { start, parameters_start: start, kind, flags, name: None, mark, parameters })?;
        Ok(self.node(start, E::Function(function)))
    }

    fn reject_suspension_since(&self, start: u32) -> Parse<()> {
        let FunctionState { last_yield, last_await, .. } = self.state.function;
        if last_yield.end > start {
            return fail(last_yield, "Yield expression not allowed in formal parameter");
        }
        if last_await.end > start {
            return fail(last_await, "Illegal await-expression in formal parameters of an async function");
        }
        Ok(())
    }

    pub(super) fn known_arrow(&mut self) -> Option<Expr<'a>> {
        let start = self.start();
        let function = self.known_function(None)?;
        Some(self.node(start, E::Function(function)))
    }

    /// Steps over the function whose parameters start here, if an earlier parse left its record.
    #[inline]
    fn known_function(&mut self, name: Option<Name>) -> Option<&'a Function<'a>> {
        let (record, ahead) = self.state.known_functions?.split_first()?;
        if record.parameters_start != self.start() {
            return None;
        }
        self.state.known_functions = Some(ahead);
        self.state.scopes.references.extend_from_slice(&record.free_variables);
        self.state.scanner.seek(record.span.end);
        self.state.siblings.push(record.clone());
        Some(self.function_node(name, record.clone(), None))
    }

    pub(super) fn reenter(&mut self, record: &FunctionRecord) -> Parse<&'a Function<'a>> {
        self.state.scanner.seek(record.parameters_start);
        if record.kind == FunctionKind::Arrow && record.flags.contains(FunctionFlags::ASYNC) {
            self.advance();
        }
        let FunctionRecord { span, parameters_start, kind, flags, .. } = *record;
        let name = record.own_name.map(|name| (name, span));
        let head = Head { start: span.start, parameters_start, kind, flags, name, mark: self.mark(), parameters: None };
        let (record, code) = self.function_code(&head)?;
        Ok(self.function_node(None, record, Some(code)))
    }

    fn function_node(
        &mut self,
        name: Option<Name>,
        record: Arc<FunctionRecord>,
        code: Option<&'a FunctionCode<'a>>,
    ) -> &'a Function<'a> {
        let index = self.state.functions.len() as u32;
        if !self.is_skipping {
            self.state.functions.push(record);
        }
        self.arena.alloc(Function { name, record: index, code })
    }

    fn build_or_skip(&mut self, head: Head<'a>) -> Parse<&'a Function<'a>> {
        let is_wanted = self.state.builds_every_tree || self.state.eager_start == Some(head.start);
        let (record, code) = if !self.is_skipping && is_wanted {
            let (record, code) = self.function_code(&head)?;
            (record, Some(code))
        } else {
            let mut scratch = self.state.spare_arenas.pop().unwrap_or_default();
            let tree_bytes = self.arena.allocated_bytes();
            self.state.outer_tree_bytes += tree_bytes;
            let record = Parser { state: self.state, arena: &scratch, is_skipping: true }.function_code(&head)?.0;
            self.state.outer_tree_bytes -= tree_bytes;
            if scratch.allocated_bytes() <= LARGEST_SPARE_ARENA {
                scratch.reset();
                self.state.spare_arenas.push(scratch);
            }
            (record, None)
        };
        self.state.siblings.push(record.clone());
        Ok(self.function_node(head.name.map(|(name, _)| name), record, code))
    }

    /// Starts on code with a context of its own. Returns the state to put back afterwards.
    pub(super) fn enter_function(&mut self, context: Context) -> FunctionState {
        let inner = FunctionState { context, first_label: self.state.labels.len(), ..FunctionState::default() };
        std::mem::replace(&mut self.state.function, inner)
    }

    fn function_code(&mut self, head: &Head<'a>) -> Parse<(Arc<FunctionRecord>, &'a FunctionCode<'a>)> {
        self.check_stack()?;
        let Head { kind, mut flags, mark, .. } = *head;
        let is_arrow = kind == FunctionKind::Arrow;
        let outer = self.enter_function(body_context(self.state.function.context, kind, flags));
        let earlier_problem = self.state.unless_pattern.take();
        let scope_kind = if is_arrow { ScopeKind::Arrow } else { ScopeKind::Function };
        self.state.scopes.open_adopting(scope_kind, head.start, mark.references as usize);
        let parameters = self.parameters(head)?;
        let is_simple = parameters.iter().all(|parameter| matches!(parameter.kind, E::Identifier(_)));
        flags.set(FunctionFlags::SIMPLE_PARAMETERS, is_simple);
        if is_arrow {
            self.expect(Kind::Arrow)?;
        }
        let body_start = self.start();
        if !is_simple {
            self.open_scope(ScopeKind::Body);
        }
        let body = self.function_body(head, is_simple)?;
        self.check_head(head, parameters, is_simple)?;
        let body_scope = (!is_simple).then(|| self.close_scope());
        if kind == FunctionKind::DerivedConstructor {
            self.state.scopes.refer(Name::THIS, Usage::empty());
        }
        let may_use_super = !is_arrow && self.allows(Context::SUPER_PROPERTY);
        let references = &self.state.scopes.references[mark.references as usize..];
        let uses_home_object = may_use_super && references.iter().any(|reference| reference.name == Name::HOME_OBJECT);
        flags.set(FunctionFlags::USES_HOME_OBJECT, uses_home_object);
        let own_name = head.name.filter(|_| kind == FunctionKind::Expression).map(|(name, _)| name);
        let scope = self.close_named_scope(own_name);
        let is_required = |parameter: &&Expr<'a>| !matches!(parameter.kind, E::Assign { .. } | E::Spread(_));
        let record = FunctionRecord {
            kind,
            flags,
            context: self.state.function.context,
            own_name,
            span: self.span_from(head.start),
            parameters_start: head.parameters_start,
            body_start,
            parameter_count: parameters.iter().filter(|parameter| !matches!(parameter.kind, E::Spread(_))).count()
                as u32,
            length: parameters.iter().take_while(is_required).count() as u32,
            free_variables: self.state.scopes.references[mark.references as usize..].into(),
            inner: self.state.siblings.drain(mark.siblings as usize..).collect(),
        };
        self.state.record_bytes += record.size();
        self.state.function = outer;
        self.state.unless_pattern = earlier_problem;
        Ok((Arc::new(record), self.arena.alloc(FunctionCode { scope, parameters, body_scope, body })))
    }

    fn parameters(&mut self, head: &Head<'a>) -> Parse<&'a [Expr<'a>]> {
        if let Some(parameters) = head.parameters {
            for &parameter in parameters {
                let first = self.state.scopes.declared_count();
                self.declare_arrow_parameter(if let E::Spread(rest) = parameter.kind { rest } else { parameter })?;
                self.state.scopes.mark_initialized(first, parameter.span.end);
            }
            return Ok(parameters);
        }
        if head.kind == FunctionKind::Arrow && self.kind() == Kind::Identifier {
            return Ok(self.arena.alloc([self.binding_target(VariableKind::Parameter)?]));
        }
        self.expect(Kind::LeftParen)?;
        let mut parameters = self.list();
        while !self.eat(Kind::RightParen) {
            let first = self.state.scopes.declared_count();
            let parameter = self.binding_element(VariableKind::Parameter, Kind::RightParen)?;
            self.state.scopes.mark_initialized(first, parameter.span.end);
            parameters.push(parameter);
            if !self.eat(Kind::Comma) && self.kind() != Kind::RightParen {
                return fail(self.token().span, "missing ) after formal parameters");
            }
        }
        self.reject_suspension_since(head.start)?;
        let message = match (head.kind, &parameters[..]) {
            (FunctionKind::Getter, [_, ..]) => "Getter must not have any formal parameters.",
            (FunctionKind::Setter, [] | [_, _, ..]) => "Setter must have exactly one formal parameter.",
            (FunctionKind::Setter, [only]) if matches!(only.kind, E::Spread(_)) => {
                "Setter function argument must not be a rest parameter"
            }
            _ => return Ok(parameters.into_bump_slice()),
        };
        fail(self.span_from(head.parameters_start), message)
    }

    fn function_body(&mut self, head: &Head<'a>, has_simple_parameters: bool) -> Parse<&'a [Statement<'a>]> {
        if head.kind == FunctionKind::Arrow && self.kind() != Kind::LeftBrace {
            let start = self.start();
            let mode = if head.flags.contains(FunctionFlags::STOPS_AT_IN) { In::Stops } else { In::Allowed };
            let kind = StatementKind::Return(Some(self.assignment(mode)?));
            return Ok(self.arena.alloc([Statement { kind, span: self.span_from(start) }]));
        }
        self.expect(Kind::LeftBrace)?;
        self.body_statements(Kind::RightBrace, has_simple_parameters)
    }

    /// The checks on name and parameters that depend on whether the body turned out to be strict.
    fn check_head(&self, head: &Head<'a>, parameters: &[Expr<'a>], is_simple: bool) -> Parse<()> {
        if parameters.len() >= usize::from(u16::MAX) {
            return fail(parameters[0].span, "Too many parameters in function definition (only 65534 allowed)");
        }
        let is_plain = matches!(head.kind, FunctionKind::Declaration | FunctionKind::Expression);
        if let Some(span) = self.state.function.duplicate_parameter
            && (self.is_strict() || !is_simple || !is_plain)
        {
            return fail(span, "Duplicate parameter name not allowed in this context");
        }
        if !self.is_strict() {
            return Ok(());
        }
        let names = parameters.iter().filter_map(|parameter| match parameter.kind {
            E::Identifier(name) => Some((name, parameter.span)),
            _ => None,
        });
        for (name, span) in head.name.into_iter().chain(names) {
            self.check_writable_name(name, span)?;
            if name.is_strict_reserved() {
                return fail(span, STRICT_RESERVED_WORD);
            }
        }
        Ok(())
    }

    /// The directives and statements of a function or script, through `close`.
    pub(super) fn body_statements(&mut self, close: Kind, may_turn_strict: bool) -> Parse<&'a [Statement<'a>]> {
        let mut body = self.list();
        let mut legacy = None;
        while self.kind() == Kind::String {
            let token = *self.token();
            let statement = self.statement_list_item()?;
            body.push(statement);
            if !matches!(statement.kind, StatementKind::Expression(only) if only.span == token.span) {
                break;
            }
            legacy = legacy.or(token.legacy.map(|legacy| (token.span, legacy)));
            if matches!(self.source(token.span), b"'use strict'" | b"\"use strict\"") {
                if !may_turn_strict {
                    return fail(
                        token.span,
                        "Illegal 'use strict' directive in function with non-simple parameter list",
                    );
                }
                if let Some((span, legacy)) = legacy {
                    return fail(span, legacy.message());
                }
                self.state.function.context |= Context::STRICT;
            }
        }
        self.statements_through(close, body)
    }
}
