//! Array, object, template, regular-expression and BigInt literals.

use smallblock_syntax::FunctionFlags;
use smallblock_syntax::ast::{self, Expr, ExpressionKind as E, Key, Method, Property, RegExp, Template};

use super::Generator;
use super::builder::Literal;
use super::classes::Home;
use super::naming::Naming;
use super::references::{PropertyKey, array_index};
use crate::opcode as op;
use crate::{Constant, Destination, MAX_LITERAL_VALUES, MethodKind, Register, Runtime, Source, Sources, Text};

const MAX_VALUES: usize = MAX_LITERAL_VALUES as usize;

/// A guess at how many properties `...source` adds to an object.
const PROPERTIES_PER_SPREAD: usize = 4;

/// The names of the leading properties that one `NewObject` can make.
fn leading_names<'a>(properties: &[Property<'a>]) -> Vec<&'a [u8]> {
    let mut names = Vec::new();
    for property in properties.iter().take(MAX_VALUES) {
        match *property {
            Property::Value { key: Key::Named(name), .. }
            | Property::Method(Method { key: Key::Named(name), kind: ast::MethodKind::Method, .. })
                if !property.sets_prototype() && array_index(name).is_none() && !names.contains(&name) =>
            {
                names.push(name);
            }
            _ => break,
        }
    }
    names
}

impl<'a> Generator<'a> {
    pub(super) fn bigint(&mut self, text: &[u8]) -> Source {
        let (radix, digits) = ast::radix_and_digits(text);
        self.code.unshared(Constant::BigInt { digits: String::from_utf8_lossy(digits).into(), radix })
    }

    pub(super) fn regexp(&mut self, regexp: &RegExp<'a>, destination: Register) {
        let (pattern, flags) = (self.code.string(regexp.pattern), self.code.string(regexp.flags));
        let feedback = self.code.feedback();
        self.code.emit(op::NewRegExp { destination: Destination(destination), pattern, flags, feedback });
    }

    pub(super) fn template(&mut self, template: &Template<'a>, destination: Register) {
        const MOST_PIECES: u16 = 16;
        let mark = self.code.mark();
        for (index, chunk) in template.chunks.iter().enumerate() {
            let pieces = self.code.since(mark);
            if pieces.count >= MOST_PIECES {
                self.join(pieces, pieces.first);
                self.code.release(mark);
                self.code.temporary();
            }
            let text = chunk.cooked.unwrap_or_default();
            if !text.is_empty() || template.substitutions.is_empty() {
                let piece = self.code.temporary();
                self.scoped(|this| {
                    let text = this.code.literal(Literal::String(text));
                    this.code.copy(piece, text);
                });
            }
            if let Some(substitution) = template.substitutions.get(index) {
                let piece = self.code.temporary();
                self.scoped(|this| {
                    let value = this.evaluate(substitution, Some(piece));
                    this.code.at(substitution.span.start);
                    this.code.unary(op::ToString, piece, value);
                });
            }
        }
        self.join(self.code.since(mark), destination);
        self.code.release(mark);
    }

    fn join(&mut self, pieces: Sources, destination: Register) {
        match pieces.count {
            1 => self.code.copy(destination, pieces.first),
            2 => self.code.binary(op::Add, destination, (pieces.first.into(), Register(pieces.first.0 + 1).into())),
            _ => self.code.emit(op::CallRuntime {
                destination: Destination(destination),
                function: Runtime::Concatenate,
                arguments: pieces,
            }),
        }
    }

    pub(super) fn array(&mut self, elements: &'a [Expr<'a>], destination: Register) {
        let constants = elements.iter().map_while(|element| self.literal_of(element));
        let constant_count = constants.clone().count();
        let is_cloned = constant_count > MAX_VALUES || (constant_count > 2 && constant_count == elements.len());
        let constants = is_cloned.then(|| constants.map(Literal::to_constant).collect());
        let plain = elements.iter().take(MAX_VALUES).take_while(|element| !matches!(element.kind, E::Spread(_)));
        let (leading, rest) = elements.split_at(if is_cloned { constant_count } else { plain.count() });
        let array = if rest.is_empty() { destination } else { self.code.scratch(destination) };
        if let Some(constants) = constants {
            let elements = self.code.constant(Constant::Array(constants));
            self.code.emit(op::CloneArray { destination: Destination(array), elements });
        } else {
            let mark = self.code.mark();
            for element in leading {
                self.push(element);
            }
            self.code.emit(op::NewArray { destination: Destination(array), values: self.code.since(mark) });
            self.code.release(mark);
        }
        for element in rest {
            self.scoped(|this| {
                if let E::Spread(iterable) = element.kind {
                    let value = this.operand(iterable);
                    this.code.at(iterable.span.start);
                    this.code.runtime_about(Runtime::AppendSpread, &[array.into(), value], None, Some(iterable.span));
                } else {
                    let value = this.operand(element);
                    this.code.emit(op::Append { array: array.into(), value });
                }
            });
        }
        self.code.copy(destination, array);
    }

    pub(super) fn uses_home_object(&self, function: &ast::Function<'a>) -> bool {
        self.unit.records[function.record as usize].flags.contains(FunctionFlags::USES_HOME_OBJECT)
    }

    pub(super) fn object(&mut self, properties: &'a [Property<'a>], position: u32, destination: Register) {
        let uses_home =
            |property: &Property<'a>| matches!(property, Property::Method(it) if self.uses_home_object(it.function));
        let home = properties.iter().any(uses_home).then(|| self.new_home(true, None));
        let names = leading_names(properties);
        let (leading, rest) = properties.split_at(names.len());
        let object = if rest.is_empty() { destination } else { self.code.scratch(destination) };
        let mark = self.code.mark();
        for (property, &name) in leading.iter().zip(&names) {
            let register = self.code.temporary();
            match property {
                Property::Method(method) => self.method(method, Naming::Fixed(name), home.as_ref(), register),
                Property::Value { value, .. } | Property::Spread(value) => {
                    self.named_into(value, Naming::Fixed(name), register)
                }
            }
        }
        let keys = self.code.constant(Constant::Keys(names.into_iter().map(Text::from_wtf8).collect()));
        let (values, feedback) = (self.code.since(mark), self.code.feedback());
        let expected = rest.iter().map(|it| if matches!(it, Property::Spread(_)) { PROPERTIES_PER_SPREAD } else { 1 });
        let spare = u16::try_from(expected.sum::<usize>()).unwrap_or(u16::MAX);
        self.code.at(position);
        self.code.emit(op::NewObject { destination: Destination(object), keys, values, spare, feedback });
        self.code.release(mark);
        if let Some(home) = &home {
            self.set_home_object(home, object);
        }
        rest.iter().for_each(|property| self.scoped(|this| this.add_property(object.into(), property, home.as_ref())));
        self.code.copy(destination, object);
    }

    fn add_property(&mut self, object: Source, property: &'a Property<'a>, home: Option<&Home>) {
        match *property {
            Property::Value { value, .. } if property.sets_prototype() => {
                let prototype = self.operand(value);
                self.code.runtime(Runtime::SetLiteralPrototype, &[object, prototype], None);
            }
            Property::Value { key, value, .. } => {
                let (key, naming) = self.property_key(key);
                let value = self.named(value, naming, None);
                self.define(object, key, value);
            }
            Property::Method(ref method) => self.define_method(object, method, home, true),
            Property::Spread(source) => {
                let value = self.operand(source);
                self.code.at(source.span.start);
                self.code.runtime(Runtime::CopyProperties, &[object, value], None);
            }
        }
    }

    /// Evaluates and converts a key, into a temporary unless it is a constant. Also gives the name that a function
    /// stored under it takes.
    pub(super) fn property_key(&mut self, key: Key<'a>) -> (PropertyKey<'a>, Naming<'a>) {
        let value = match key {
            Key::Named(text) => return (self.named_key(text), Naming::Fixed(text)),
            Key::Private(name) => {
                let key = self.read_slot(Self::private_key_address(self.binding(name)), None);
                return (PropertyKey::Value(key.into()), Naming::Fixed(self.text(name)));
            }
            Key::Numeric(number) if matches!(number.kind, E::Number(_)) => self.operand(number),
            Key::Numeric(expression) | Key::Computed(expression) => {
                let register = self.code.temporary();
                let value = self.evaluate(expression, Some(register));
                self.code.at(expression.span.start);
                self.code.unary(op::ToPropertyKey, register, value);
                register.into()
            }
        };
        (PropertyKey::Value(value), Naming::Computed(value))
    }

    pub(super) fn define_method(
        &mut self,
        object: Source,
        method: &'a Method<'a>,
        home: Option<&Home>,
        is_enumerable: bool,
    ) {
        let ((key, naming), closure) = (self.property_key(method.key), self.code.temporary());
        self.method(method, naming, home, closure);
        if is_enumerable && method.kind == ast::MethodKind::Method {
            return self.define(object, key, closure.into());
        }
        let (key, kind) = (self.key_value(key), self.method_kind(method.kind));
        let is_enumerable = self.code.literal(Literal::Boolean(is_enumerable));
        self.code.runtime(Runtime::DefineMethod, &[object, key, closure.into(), kind, is_enumerable], None);
    }

    pub(super) fn method_kind(&mut self, kind: ast::MethodKind) -> Source {
        let kind = match kind {
            ast::MethodKind::Method => MethodKind::Method,
            ast::MethodKind::Getter => MethodKind::Getter,
            ast::MethodKind::Setter => MethodKind::Setter,
        };
        self.code.literal(Literal::number(kind as u8))
    }
}
