//! Destructuring, and the binding of one target with its default.

use smallblock_syntax::ast::{Expr, ExpressionKind as E, Key, Property, Span};

use super::Generator;
use super::builder::Literal;
use super::references::Reference;
use super::scopes::Readiness;
use crate::opcode as op;
use crate::{Destination, Place, Register, Runtime, Source};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// The targets are assigned, as are those of a `var`.
    Assign,
    /// The targets are names that this binding brings out of their dead zone.
    Initialize,
}

impl<'a> Generator<'a> {
    /// Binds a target, which may have a default, to what `fetch` yields once the target has been evaluated. `fetch` is
    /// given a register that it may use. With a default, any temporary that it yields is overwritten.
    pub(super) fn bind(
        &mut self,
        element: Expr<'a>,
        mode: Mode,
        subject: Span,
        fetch: impl FnOnce(&mut Self, Option<Register>) -> Source,
    ) {
        if self.must_stop() {
            return;
        }
        let (target, default) = match element.kind {
            E::Assign { target, value, .. } => (target, Some(value)),
            _ => (element, None),
        };
        let mark = self.code.mark();
        let reference = match target.kind {
            _ if target.is_pattern() => None,
            E::Identifier(name) if mode == Mode::Initialize => Some(Reference::Declared(self.binding(name))),
            _ => Some(self.reference(target, default.as_slice(), None)),
        };
        // A default must not see the fetched value in its own variable, unless that is in its dead zone anyway.
        let is_hidden = matches!(reference, Some(Reference::Declared(it)) if it.readiness == Readiness::Uninitialized);
        let direct = reference.as_ref().and_then(Self::direct_register).filter(|_| default.is_none() || is_hidden);
        let mut value = fetch(self, direct);
        if let Some(default) = default {
            let own = if let Place::Register(register) = value.place() { self.code.spare(register) } else { None };
            let (register, present) = (self.code.or_temporary(direct.or(own)), self.code.label());
            self.code.copy(register, value);
            self.code.compare_to(register, Literal::Undefined, false, present);
            self.named_into(default, self.naming_for(target), register);
            self.code.bind(present);
            value = register.into();
        }
        match reference {
            Some(reference) => {
                if direct.is_none() {
                    self.code.at(target.span.start);
                }
                self.store(reference, value);
            }
            None => {
                self.destructure(target, value, mode, subject);
            }
        }
        self.code.release(mark);
    }

    /// Takes `value` apart. Returns where it still is afterwards.
    pub(super) fn destructure(&mut self, pattern: Expr<'a>, mut value: Source, mode: Mode, subject: Span) -> Source {
        if self.variable_behind(value).is_some() && (mode == Mode::Assign || pattern.assigns) {
            value = self.code.copied(value).into();
        }
        self.code.at(pattern.span.start);
        self.scoped(|this| match pattern.kind {
            E::Array { elements, .. } => this.destructure_array(elements, value, mode, subject),
            E::Object { properties, .. } => this.destructure_object(properties, value, mode, subject),
            _ => {}
        });
        value
    }

    fn destructure_array(&mut self, elements: &'a [Expr<'a>], value: Source, mode: Mode, subject: Span) {
        let record = self.code.temporary();
        self.code.about(subject);
        self.code.unary(op::IteratorOpen, record, value);
        let bind_all = |this: &mut Self| elements.iter().for_each(|element| this.bind_element(element, record, mode));
        let close = |this: &mut Self, is_throwing: bool| {
            this.code.emit(op::IteratorClose { record: record.into(), quiet: is_throwing.into() });
        };
        // Initializing a name cannot fail, and a step that throws leaves nothing to close.
        if mode == Mode::Initialize && elements.iter().all(|element| matches!(element.kind, E::Identifier(_) | E::Hole))
        {
            bind_all(self);
            close(self, false);
        } else {
            self.with_cleanup(bind_all, close);
        }
    }

    fn bind_element(&mut self, element: Expr<'a>, record: Register, mode: Mode) {
        let step = |this: &mut Self, hint| {
            let register = this.code.or_temporary(hint);
            this.code.unary(op::IteratorStep, register, record);
            register
        };
        match element.kind {
            E::Hole => {
                self.scoped(|this| step(this, None));
            }
            E::Spread(rest) => self.bind(rest, mode, rest.span, |this, _| {
                let array = this.code.temporary();
                this.code
                    .emit(op::NewArray { destination: Destination(array), values: this.code.since(this.code.mark()) });
                this.code.runtime(Runtime::AppendRest, &[array.into(), record.into()], None);
                array.into()
            }),
            _ => self.bind(element, mode, element.span, |this, hint| {
                let (register, present) = (step(this, hint), this.code.label());
                this.code.test(op::JumpIfHole, register, false, present);
                this.code.set(register, Literal::Undefined);
                this.code.bind(present);
                register.into()
            }),
        }
    }

    fn destructure_object(&mut self, properties: &'a [Property<'a>], value: Source, mode: Mode, subject: Span) {
        let present = self.code.label();
        self.code.test(op::JumpIfNullish, value, false, present);
        let first = self.code.literal(match properties.first() {
            Some(Property::Value { key: Key::Named(name), .. }) => Literal::String(name),
            _ => Literal::Undefined,
        });
        self.code.runtime_about(Runtime::CheckDestructurable, &[value, first], None, Some(subject));
        self.code.bind(present);

        let has_rest = matches!(properties.last(), Some(Property::Spread(_)));
        let mut taken = Vec::new();
        for property in properties {
            let mark = self.code.mark();
            match *property {
                Property::Value { key, value: element, span, .. } => {
                    let (key, _) = self.property_key(key);
                    self.bind(element, mode, span, |this, hint| {
                        let register = this.code.or_temporary(hint);
                        this.code.at(span.start);
                        this.get(register, value, key);
                        register.into()
                    });
                    if has_rest { taken.push(self.key_value(key)) } else { self.code.release(mark) }
                }
                Property::Spread(rest) => self.bind(rest, mode, rest.span, |this, _| {
                    let object = this.code.temporary();
                    this.object(&[], this.code.position(), object);
                    this.code.runtime(Runtime::CopyProperties, &[&[object.into(), value], &taken[..]].concat(), None);
                    object.into()
                }),
                Property::Method(_) => {}
            }
        }
    }
}
