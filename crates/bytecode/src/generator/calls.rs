//! Calls, `new`, `super(...)`, tagged templates and direct `eval`.

use std::sync::Arc;

use smallblock_syntax::ast::{self, Expr, ExpressionKind as E, Span, Template};
use smallblock_syntax::{Context, Name};

use super::Generator;
use super::builder::{Builder, Literal};
use super::layout::{Role, chain};
use super::references::{PropertyKey, Reference, access_position};
use super::scopes::Binding;
use crate::opcode as op;
use crate::{Constant, Destination, ErrorClass, EvalScope, Register, Runtime, Source, Text, Window};

/// Longer argument lists go through an array, to keep frames small.
const MAX_WINDOW_ARGUMENTS: usize = 2048;
const HEADER: usize = Register::FIRST_ARGUMENT.index();

#[derive(Clone, Copy)]
enum Arguments {
    Window(Window),
    Array(Register),
    /// The running function's own, passed on in an empty window.
    Forwarded(Window),
}

#[derive(Clone, Copy)]
enum Receiver {
    This(Source),
    NewTarget(Source),
}

/// The name that is called, or else the parenthesis that opens the arguments.
fn call_position(callee: Expr<'_>, source: &[u8]) -> u32 {
    let closing = source[callee.span.end as usize..].iter().take_while(|&&it| it == b')' || it.is_ascii_whitespace());
    match callee.kind {
        E::Member { .. } | E::Identifier(_) | E::Super => access_position(callee),
        _ => callee.span.end + closing.count() as u32,
    }
}

impl<'a> Generator<'a> {
    /// Opens a window for `fill` to push arguments into. Its header may overlap the registers from `mark` on, which
    /// must hold nothing that is needed after the call.
    fn window(&mut self, mark: usize, fill: impl FnOnce(&mut Self)) -> Window {
        let base = mark.max(self.code.mark().saturating_sub(HEADER));
        self.code.release(base + HEADER);
        fill(self);
        Window { base: Builder::register(base), count: self.code.since(base + HEADER).count }
    }

    fn arguments(&mut self, mark: usize, arguments: &'a [Expr<'a>]) -> Arguments {
        if let [ast::Expression { kind: E::Spread(iterable), .. }] = arguments {
            let array = self.push(iterable);
            self.code.at(iterable.span.start);
            self.code.runtime_about(Runtime::Spread, &[array.into()], Some(array), Some(iterable.span));
            return Arguments::Array(array);
        }
        if arguments.len() > MAX_WINDOW_ARGUMENTS || arguments.iter().any(|it| matches!(it.kind, E::Spread(_))) {
            let array = self.code.temporary();
            self.scoped(|this| this.array(arguments, array));
            return Arguments::Array(array);
        }
        Arguments::Window(self.window(mark, |this| {
            for argument in arguments {
                this.push(argument);
            }
        }))
    }

    fn invoke(
        &mut self,
        result: Register,
        callee: Source,
        receiver: Receiver,
        arguments: Arguments,
        subject: Option<Span>,
    ) {
        let (window, is_forwarded) = match arguments {
            Arguments::Window(window) => (window, false),
            Arguments::Forwarded(window) => (window, true),
            Arguments::Array(array) => {
                let (function, second) = match receiver {
                    Receiver::This(this) => (Runtime::CallWithArray, this),
                    Receiver::NewTarget(new_target) => (Runtime::ConstructWithArray, new_target),
                };
                return self.code.runtime_about(function, &[callee, second, array.into()], Some(result), subject);
            }
        };
        if let Some(subject) = subject {
            self.code.about(subject);
        }
        self.code.keeps_arguments |= is_forwarded;
        let (destination, feedback) = (Destination(result), self.code.feedback());
        match (receiver, is_forwarded) {
            (Receiver::This(this), false) => self.code.emit(op::Call { destination, callee, this, window, feedback }),
            (Receiver::This(this), true) => {
                self.code.emit(op::CallForwarding { destination, callee, this, window, feedback })
            }
            (Receiver::NewTarget(new_target), false) => {
                self.code.emit(op::Construct { destination, callee, new_target, window, feedback });
            }
            (Receiver::NewTarget(new_target), true) => {
                self.code.emit(op::ConstructForwarding { destination, callee, new_target, window, feedback });
            }
        }
    }

    fn window_of(&mut self, values: &[Source]) -> Window {
        self.window(self.code.mark(), |this| {
            for &value in values {
                this.code.copied(value);
            }
        })
    }

    pub(super) fn call_values(&mut self, destination: Register, callee: Source, receiver: Source, values: &[Source]) {
        self.scoped(|this| {
            let arguments = Arguments::Window(this.window_of(values));
            this.invoke(destination, callee, Receiver::This(receiver), arguments, None);
        });
    }

    /// Evaluates a callee and its receiver so that they survive `later`.
    fn callee(&mut self, callee: Expr<'a>, later: &[Expr<'a>], spare: Option<Register>) -> (Source, Source) {
        match callee.kind {
            E::Member { .. } | E::Index { .. } | E::PrivateMember { .. } => {
                let reference = self.reference(callee, later, spare);
                let this = match reference {
                    Reference::Property { object, .. } | Reference::Private { object, .. } => object,
                    Reference::Super { this, .. } => this,
                    _ => self.code.undefined(),
                };
                (self.load(reference, callee, None), this)
            }
            E::OptionalChain(chain) => {
                let (function, receiver) = (self.code.temporary(), self.code.temporary());
                let whole = |this: &mut Self| {
                    let found = this.callee(chain, &[], None);
                    this.code.copy(function, found.0);
                    this.code.copy(receiver, found.1);
                };
                self.optional_chain(whole, |this| {
                    [function, receiver].into_iter().for_each(|it| this.code.set(it, Literal::Undefined))
                });
                (function.into(), receiver.into())
            }
            E::Identifier(name) if self.may_search_objects() => {
                let receiver = self.code.temporary();
                self.code.set(receiver, Literal::Undefined);
                let variable = self.variable(name, callee.span.start, Some(receiver));
                let function = self.load_variable(variable, false, spare);
                (self.preserve(function, later), receiver.into())
            }
            _ => (self.operand_before(callee, later, spare), self.code.undefined()),
        }
    }

    pub(super) fn call(&mut self, callee: Expr<'a>, arguments: &'a [Expr<'a>], optional: bool, destination: Register) {
        if let E::Super = callee.kind {
            return self.super_call(callee, arguments, destination);
        }
        let mark = self.code.mark();
        let (function, this) = self.callee(callee, arguments, self.code.spare(destination));
        self.continue_chain(function, optional);
        if let (E::Member { name: b"apply", object, .. }, &[receiver, list]) = (callee.kind, arguments)
            && !matches!(receiver.kind, E::Spread(_))
            && let Some(lazy) = self.lazy_arguments_in(list)
        {
            let receiver = self.operand(receiver);
            let is_apply = |this: &mut Self, otherwise| {
                this.code.test(op::JumpIfHole, lazy, false, otherwise);
                this.code.test(op::JumpIfApply, function, false, otherwise);
            };
            let forward = |it: &mut Self| {
                let arguments = Arguments::Forwarded(it.scoped(|it| it.window_of(&[])));
                it.invoke(destination, this, Receiver::This(receiver), arguments, Some(object.span));
            };
            self.code.at(call_position(callee, &self.unit.source.text));
            return self.if_else(is_apply, forward, |it| {
                let list = it.operand(list);
                let arguments = Arguments::Window(it.window_of(&[receiver, list]));
                it.invoke(destination, function, Receiver::This(this), arguments, Some(callee.span));
            });
        }
        let arguments = self.arguments(mark, arguments);
        self.code.at(call_position(callee, &self.unit.source.text));
        self.invoke(destination, function, Receiver::This(this), arguments, Some(callee.span));
    }

    pub(super) fn new_expression(
        &mut self,
        callee: Expr<'a>,
        arguments: &'a [Expr<'a>],
        position: u32,
        destination: Register,
    ) {
        let mark = self.code.mark();
        let constructor = self.operand_before(callee, arguments, self.code.spare(destination));
        let arguments = self.arguments(mark, arguments);
        self.code.at(position);
        self.invoke(destination, constructor, Receiver::NewTarget(constructor), arguments, Some(callee.span));
    }

    fn super_call(&mut self, keyword: Expr<'a>, arguments: &'a [Expr<'a>], destination: Register) {
        let instance = self.code.scratch(destination);
        self.scoped(|this| {
            let mark = this.code.mark();
            let function = this.implicit(Name::ACTIVE_FUNCTION, Some(instance));
            this.code.plain(op::GetPrototype, instance, function);
            let new_target = this.implicit(Name::NEW_TARGET, None);
            let arguments = this.arguments(mark, arguments);
            this.code.at(keyword.span.start);
            this.invoke(instance, instance.into(), Receiver::NewTarget(new_target), arguments, Some(keyword.span));
        });
        let binding = self.binding(Name::THIS);
        let previous = self.read_unchecked(binding, None);
        let is_unbound = |this: &mut Self, pass| this.code.test(op::JumpIfHole, previous, true, pass);
        self.throw_unless(is_unbound, ErrorClass::Reference, "Super constructor may only be called once");
        self.write(binding, instance.into());
        self.initialize_fields(instance.into());
        self.code.copy(destination, instance);
    }

    /// The `super(...arguments)` of a default constructor.
    pub(super) fn forward_to_super(&mut self, new_target: Source) {
        let parent = self.code.temporary();
        self.code.plain(op::GetPrototype, parent, Register::CALLEE);
        let arguments = Arguments::Forwarded(self.window_of(&[]));
        self.invoke(Register::THIS, parent.into(), Receiver::NewTarget(new_target), arguments, None);
    }

    /// The variable holding the field initializer of the class whose constructor this code is in.
    pub(super) fn field_initializer(&self) -> Option<Binding> {
        let home = chain(self.outer.as_ref()).find(|seen| seen.layout.role == Role::Home)?;
        self.find_outer(home, Name::FIELDS)
    }

    pub(super) fn initialize_fields(&mut self, instance: Source) {
        if let Some(binding) = self.field_initializer() {
            self.scoped(|this| {
                let register = this.code.temporary();
                let initializer = this.read_unchecked(binding, Some(register));
                this.call_values(register, initializer, instance, &[]);
            });
        }
    }

    pub(super) fn tagged_template(&mut self, tag: Expr<'a>, template: &'a Template<'a>, destination: Register) {
        let mark = self.code.mark();
        let (function, this) = self.callee(tag, template.substitutions, self.code.spare(destination));
        let window = self.window(mark, |this| {
            let cooked = template.chunks.iter().map(|chunk| chunk.cooked.map(Text::from_wtf8)).collect();
            let raw = template.chunks.iter().map(|chunk| Text::from_wtf8(chunk.raw)).collect();
            let strings = this.code.constant(Constant::Template { cooked, raw });
            let (destination, feedback) = (Destination(this.code.temporary()), this.code.feedback());
            this.code.emit(op::GetTemplate { destination, template: strings, feedback });
            for substitution in template.substitutions {
                this.push(substitution);
            }
        });
        self.code.at(call_position(tag, &self.unit.source.text));
        self.invoke(destination, function, Receiver::This(this), Arguments::Window(window), Some(tag.span));
    }

    pub(super) fn eval_call(
        &mut self,
        callee: Expr<'a>,
        arguments: &'a [Expr<'a>],
        context: Context,
        destination: Register,
    ) {
        let mark = self.code.mark();
        let (function, receiver) = self.callee(callee, arguments, None);
        let arguments = self.arguments(mark, arguments);
        self.code.at(callee.span.start);
        let register = self.code.temporary();
        let is_eval = |this: &mut Self, otherwise| {
            this.code.runtime(Runtime::IsEval, &[function], Some(register));
            this.code.test(op::JumpIfTruthy, register, false, otherwise);
        };
        let direct = |this: &mut Self| {
            match arguments {
                Arguments::Array(array) => {
                    let first = this.code.literal(Literal::number(0));
                    this.get(register, array.into(), PropertyKey::Value(first));
                }
                Arguments::Window(window) if window.count > 0 => {
                    this.code.copy(register, Builder::register(window.base.index() + HEADER));
                }
                _ => this.code.set(register, Literal::Undefined),
            }
            let enclosure = this.enclosure(Some(callee.span.start));
            let index = this.code.literal(Literal::number(this.code.eval_scopes.len() as u32));
            this.code.eval_scopes.push(Arc::new(EvalScope {
                outer: enclosure.link,
                context,
                in_module: this.unit.in_module,
            }));
            this.code.runtime(Runtime::DirectEval, &[register.into(), enclosure.environment, index], Some(destination));
        };
        self.if_else(is_eval, direct, |this| {
            this.invoke(destination, function, Receiver::This(receiver), arguments, Some(callee.span));
        });
    }
}
