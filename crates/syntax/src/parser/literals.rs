//! Literals, and the property heads that object literals and classes share.

use super::expressions::In;
use super::{Parse, Parser, fail, is_word};
use crate::ast::{
    Expr, ExpressionKind as E, Key, Method, MethodKind, Property, RegExp, Span, Template, TemplateChunk, Text,
};
use crate::names::Name;
use crate::record::{FunctionFlags, FunctionKind};
use crate::scanner::Problem;
use crate::token::{Kind, Token};
use crate::wtf8;

/// A property up to the end of its key.
pub(super) struct PropertyHead<'a> {
    pub start: u32,
    pub key: Key<'a>,
    pub key_token: Token,
    /// `None` unless a modifier or a following `(` makes it a method.
    pub method: Option<MethodKind>,
    pub flags: FunctionFlags,
}

impl<'a> Parser<'_, '_, 'a> {
    #[inline]
    fn check_legacy_literal(&self) -> Parse<()> {
        match self.token().legacy {
            Some(legacy) if self.is_strict() => fail(self.token().span, legacy.message()),
            _ => Ok(()),
        }
    }

    pub(super) fn numeric_literal(&mut self) -> Parse<Expr<'a>> {
        self.check_legacy_literal()?;
        if self.kind() == Kind::Number {
            return Ok(self.leaf(E::Number(self.token().number)));
        }
        let mut digits = self.list();
        digits.extend(self.source(self.token().span).iter().filter(|byte| !matches!(byte, b'_' | b'n')));
        Ok(self.leaf(E::BigInt(digits.into_bump_slice())))
    }

    pub(super) fn string_literal(&mut self) -> Parse<Text<'a>> {
        if self.kind() != Kind::String {
            return self.unexpected();
        }
        self.check_legacy_literal()?;
        let text = self.token_text();
        self.advance();
        Ok(text)
    }

    #[inline(never)]
    pub(super) fn regular_expression(&mut self) -> Parse<Expr<'a>> {
        let Some(close) = self.state.scanner.regular_expression() else {
            return fail(self.token().span, "Invalid regular expression: missing /");
        };
        let span = self.token().span;
        let pattern = self.source(Span { start: span.start + 1, end: close });
        let flags = self.source(Span { start: close + 1, end: span.end });
        /// What checking a pattern may take for each byte of it.
        const PATTERN_COST: usize = 64;
        if !self.state.options.limits.supervisor.allows(pattern.len() * PATTERN_COST) {
            self.state.is_stopped = true;
            return self.unexpected();
        }
        (self.state.options.validate_regexp)(&wtf8::to_utf16(pattern), &String::from_utf8_lossy(flags))
            .or_else(|message| fail(span, message))?;
        Ok(self.leaf(E::RegExp(self.arena.alloc(RegExp { pattern, flags }))))
    }

    #[inline(never)]
    pub(super) fn template(&mut self, is_tagged: bool) -> Parse<&'a Template<'a>> {
        let (mut chunks, mut substitutions) = (self.list(), self.list());
        loop {
            let Some(chunk) = self.state.scanner.template_chunk() else {
                let end = self.state.scanner.source.len() as u32;
                return fail(Span { start: end, end }, "Unexpected end of input");
            };
            let cooked = match chunk.problem {
                Some(problem) if !is_tagged => return fail(problem.span, problem.message),
                Some(_) => None,
                None => Some(&*self.arena.alloc_slice_copy(&self.state.scanner.buffer)),
            };
            chunks.push(TemplateChunk { cooked, raw: self.with_line_feeds(self.source(chunk.span)), span: chunk.span });
            self.advance();
            if chunk.is_last {
                let (chunks, substitutions) = (chunks.into_bump_slice(), substitutions.into_bump_slice());
                return Ok(self.arena.alloc(Template { chunks, substitutions }));
            }
            substitutions.push(self.expression()?);
            if self.kind() != Kind::RightBrace {
                return fail(self.token().span, "Missing } in template expression");
            }
        }
    }

    /// `text` with each CR and CR LF as one LF.
    fn with_line_feeds(&self, text: Text<'a>) -> Text<'a> {
        if !text.contains(&b'\r') {
            return text;
        }
        let mut normalized = self.list();
        for (index, &byte) in text.iter().enumerate() {
            if !text[index..].starts_with(b"\r\n") {
                normalized.push(if byte == b'\r' { b'\n' } else { byte });
            }
        }
        normalized.into_bump_slice()
    }

    /// `[`, elements that `element` parses with elisions between them, and `]`.
    pub(super) fn bracketed(&mut self, mut element: impl FnMut(&mut Self) -> Parse<Expr<'a>>) -> Parse<Expr<'a>> {
        let start = self.start();
        self.advance();
        let (mut elements, mut trailing_comma) = (self.list(), false);
        while !self.eat(Kind::RightBracket) {
            if self.kind() == Kind::Comma {
                elements.push(self.leaf(E::Hole));
                continue;
            }
            elements.push(element(self)?);
            trailing_comma = self.separator(Kind::RightBracket)?;
        }
        Ok(self.node(start, E::Array { elements: elements.into_bump_slice(), trailing_comma }))
    }

    /// `{`, properties that `property` parses, and `}`.
    pub(super) fn braced(&mut self, mut property: impl FnMut(&mut Self) -> Parse<Property<'a>>) -> Parse<Expr<'a>> {
        let start = self.start();
        self.advance();
        let (mut properties, mut trailing_comma) = (self.list(), false);
        while !self.eat(Kind::RightBrace) {
            properties.push(property(self)?);
            trailing_comma = self.separator(Kind::RightBrace)?;
        }
        Ok(self.node(start, E::Object { properties: properties.into_bump_slice(), trailing_comma }))
    }

    /// Consumes the comma after an item, which only the last before `close` may lack. Says whether there was one.
    #[inline]
    pub(super) fn separator(&mut self, close: Kind) -> Parse<bool> {
        if self.kind() == close { Ok(false) } else { self.expect(Kind::Comma).map(|()| true) }
    }

    #[inline(never)]
    pub(super) fn array_literal(&mut self) -> Parse<Expr<'a>> {
        self.bracketed(|parser| parser.element(true))
    }

    #[inline(never)]
    pub(super) fn object_literal(&mut self) -> Parse<Expr<'a>> {
        let mut has_prototype = false;
        self.braced(|parser| {
            let span = parser.token().span;
            let property = parser.property()?;
            if property.sets_prototype() && std::mem::replace(&mut has_prototype, true) {
                let message = "Duplicate __proto__ fields are not allowed in object literals";
                parser.state.unless_pattern.get_or_insert(Problem { span, message });
            }
            Ok(property)
        })
    }

    fn property(&mut self) -> Parse<Property<'a>> {
        if self.eat(Kind::Ellipsis) {
            return Ok(Property::Spread(self.assignment(In::Allowed)?));
        }
        let head = self.property_head(false)?;
        if let Some(kind) = head.method {
            return Ok(Property::Method(self.method(&head, kind)?));
        }
        let shorthand = !self.eat(Kind::Colon);
        let value = if shorthand { self.shorthand(&head.key_token)? } else { self.assignment_or_pattern(In::Allowed)? };
        Ok(Property::Value { key: head.key, value, shorthand, span: self.span_from(head.start) })
    }

    fn shorthand(&mut self, key: &Token) -> Parse<Expr<'a>> {
        if key.kind != Kind::Identifier {
            return self.unexpected();
        }
        self.check_identifier(key.name, key.span)?;
        let target = self.reference(key.name, key.span)?;
        if self.kind() != Kind::Assign {
            return Ok(target);
        }
        let problem = Problem { span: self.token().span, message: "Invalid shorthand property initializer" };
        self.state.unless_pattern.get_or_insert(problem);
        self.check_simple_target(target, false, problem.message)?;
        self.with_default(target)
    }

    pub(super) fn method(&mut self, head: &PropertyHead<'a>, kind: MethodKind) -> Parse<Method<'a>> {
        let function_kind = match kind {
            MethodKind::Method => FunctionKind::Method,
            MethodKind::Getter => FunctionKind::Getter,
            MethodKind::Setter => FunctionKind::Setter,
        };
        Ok(Method { key: head.key, kind, function: self.function(head.start, function_kind, head.flags, None)? })
    }

    pub(super) fn at_key(&self) -> bool {
        self.kind().is_identifier_name()
            || matches!(self.kind(), Kind::String | Kind::Number | Kind::BigInt | Kind::LeftBracket | Kind::PrivateName)
    }

    pub(super) fn property_head(&mut self, in_class: bool) -> Parse<PropertyHead<'a>> {
        let start = self.start();
        let (mut method, mut flags) = (None, FunctionFlags::empty());
        loop {
            if !matches!(method, Some(MethodKind::Getter | MethodKind::Setter)) && self.eat(Kind::Star) {
                flags |= FunctionFlags::GENERATOR;
                method = Some(MethodKind::Method);
            }
            let key_token = *self.token();
            let key = self.key(in_class)?;
            // What was read as the key is a modifier if another key follows.
            if method.is_none() && (self.at_key() || self.kind() == Kind::Star) {
                if is_word(&key_token, Name::ASYNC) && !self.token().after_newline {
                    flags |= FunctionFlags::ASYNC;
                    method = Some(MethodKind::Method);
                } else if is_word(&key_token, Name::GET) && self.at_key() {
                    method = Some(MethodKind::Getter);
                } else if is_word(&key_token, Name::SET) && self.at_key() {
                    method = Some(MethodKind::Setter);
                }
                if method.is_some() {
                    continue;
                }
            }
            let method = method.or((self.kind() == Kind::LeftParen).then_some(MethodKind::Method));
            return Ok(PropertyHead { start, key, key_token, method, flags });
        }
    }

    pub(super) fn key(&mut self, in_class: bool) -> Parse<Key<'a>> {
        let key = match self.kind() {
            Kind::String => return Ok(Key::Named(self.string_literal()?)),
            Kind::Number | Kind::BigInt => return Ok(Key::Numeric(self.numeric_literal()?)),
            Kind::LeftBracket => {
                self.advance();
                let key = self.assignment(In::Allowed)?;
                self.expect(Kind::RightBracket)?;
                return Ok(Key::Computed(key));
            }
            Kind::PrivateName if in_class => Key::Private(self.token().name),
            kind if kind.is_identifier_name() => Key::Named(self.token_text()),
            _ => return self.unexpected(),
        };
        self.advance();
        Ok(key)
    }
}
