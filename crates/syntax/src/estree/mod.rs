//! A source as tokens, and as the JSON tree of the ESTree standard.
//!
//! The engine's tree leaves out what running needs not: the places of names and braces, the form of imports. So that the
//! parser pays nothing for them, a walker here follows the tree with a scanner of its own, which it keeps just ahead of what
//! it has written. Only the tree tells a regular expression from a division, so the same walk lists the tokens.

mod expressions;
mod functions;
mod json;
mod modules;
mod statements;

use std::sync::Arc;

pub use json::Json;
use json::Value;

use crate::ast::Span;
use crate::scanner::Scanner;
use crate::token::Kind;
use crate::{Arena, Error, FunctionRecord, Goal, Limits, Options, parse_in_full, wtf8};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// Also a contextual keyword, and any name of a property.
    Identifier,
    Keyword,
    PrivateName,
    Punctuator,
    Number,
    BigInt,
    String,
    RegExp,
    /// A stretch of a template, with the delimiters at its ends.
    Template,
}

pub struct Description {
    pub tokens: Vec<(TokenKind, Span)>,
    pub tree: Json,
}

pub fn describe(source: &[u8], is_module: bool, options: Options) -> Result<Description, Error> {
    let arena = Arena::new();
    let parsed = parse_in_full(&arena, source, if is_module { Goal::Module } else { Goal::Script }, options)?;
    let mut walker = Walker {
        scanner: Scanner::new(source, parsed.names, is_module),
        records: parsed.functions,
        limits: options.limits,
        tokens: Vec::new(),
        json: Json::new(wtf8::Utf16Offsets::new(source)),
    };
    walker.scanner.start();
    let program = walker.json.open_node("Program", 0);
    walker.body(parsed.root.block.body, true)?;
    walker.word("sourceType", if is_module { "module" } else { "script" });
    walker.json.close_node(program, source.len() as u32);
    Ok(Description { tokens: walker.tokens, tree: walker.json })
}

/// The source has been checked, so only a limit can make a walk fail.
type Walk = Result<(), Error>;

struct Walker<'s> {
    scanner: Scanner<'s>,
    records: Vec<Arc<FunctionRecord>>,
    limits: Limits<'s>,
    tokens: Vec<(TokenKind, Span)>,
    json: Json,
}

impl<'s> Walker<'s> {
    fn kind(&self) -> Kind {
        self.scanner.token.kind
    }

    fn start(&self) -> u32 {
        self.scanner.token.span.start
    }

    fn source(&self, span: Span) -> &'s [u8] {
        &self.scanner.source[span.start as usize..span.end as usize]
    }

    fn advance_as(&mut self, kind: TokenKind) {
        self.tokens.push((kind, self.scanner.token.span));
        self.scanner.advance();
    }

    fn advance(&mut self) {
        self.advance_as(match self.kind() {
            Kind::Identifier => TokenKind::Identifier,
            Kind::PrivateName => TokenKind::PrivateName,
            Kind::Number => TokenKind::Number,
            Kind::BigInt => TokenKind::BigInt,
            Kind::String => TokenKind::String,
            kind if kind.is_identifier_name() => TokenKind::Keyword,
            _ => TokenKind::Punctuator,
        });
    }

    fn eat(&mut self, kind: Kind) -> bool {
        let is_found = self.kind() == kind;
        if is_found {
            self.advance();
        }
        is_found
    }

    /// Passes keywords and punctuation that no node of their own stands for.
    fn skip_while(&mut self, condition: impl Fn(&Self) -> bool) {
        while !matches!(self.kind(), Kind::End | Kind::Illegal) && condition(self) {
            self.advance();
        }
    }

    fn skip_to(&mut self, position: u32) {
        self.skip_while(|walker| walker.start() < position);
    }

    fn skip_until(&mut self, kind: Kind) {
        self.skip_while(|walker| walker.kind() != kind);
    }

    fn skip_past(&mut self, kind: Kind) {
        self.skip_until(kind);
        self.advance();
    }

    /// An expression's span leaves out its parentheses, but that of a node that ends with it does not.
    fn skip_closing_parentheses(&mut self) {
        self.skip_while(|walker| walker.kind() == Kind::RightParen);
    }

    /// Names the next value.
    fn field(&mut self, name: &'static str) -> &mut Self {
        self.json.next_field = name;
        self
    }

    fn flag(&mut self, name: &'static str, value: bool) {
        self.field(name).json.push(Value::Boolean(value));
    }

    fn word(&mut self, name: &'static str, value: &str) {
        self.field(name).json.push_text(value.as_bytes());
    }

    /// A node from the current token through the last that `fields` passes.
    fn node(&mut self, kind: &'static str, fields: impl FnOnce(&mut Self) -> Walk) -> Walk {
        if self.limits.stack.is_exceeded() {
            return Err(Error::too_deep(self.scanner.token.span));
        }
        let node = self.json.open_node(kind, self.start());
        fields(self)?;
        self.json.close_node(node, self.scanner.previous_end);
        Ok(())
    }

    fn node_at(&mut self, kind: &'static str, span: Span, fields: impl FnOnce(&mut Self) -> Walk) -> Walk {
        self.skip_to(span.start);
        self.node(kind, |walker| fields(walker).map(|()| walker.skip_to(span.end)))
    }

    fn array(&mut self, items: impl FnOnce(&mut Self) -> Walk) -> Walk {
        self.json.push(Value::Array);
        items(self).map(|()| self.json.push(Value::EndArray))
    }

    fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut each: impl FnMut(&mut Self, T) -> Walk) -> Walk {
        self.array(|walker| items.into_iter().try_for_each(|item| each(walker, item)))
    }

    fn optional<T>(&mut self, item: Option<T>, present: impl FnOnce(&mut Self, T) -> Walk) -> Walk {
        match item {
            Some(item) => return present(self, item),
            None => self.json.push(Value::Null),
        }
        Ok(())
    }

    /// Writes the current token, a name or a string, without passing it.
    fn peek_name(&mut self) {
        let token = self.scanner.token;
        let raw = self.source(token.span);
        let (kind, field, plain) = match token.kind {
            Kind::String => ("Literal", "value", &raw[1..raw.len() - 1]),
            Kind::PrivateName => ("PrivateIdentifier", "name", raw),
            _ => ("Identifier", "name", raw),
        };
        let node = self.json.open_node(kind, token.span.start);
        self.json.next_field = field;
        let text = if token.escaped { &self.scanner.buffer } else { plain };
        self.json.push_text(&text[usize::from(token.kind == Kind::PrivateName)..]);
        if token.kind == Kind::String {
            self.field("raw").json.push_text(raw);
        }
        self.json.close_node(node, token.span.end);
    }

    /// The current token, a name or a string.
    fn name(&mut self) -> Walk {
        self.peek_name();
        if self.kind().is_identifier_name() {
            self.advance_as(TokenKind::Identifier)
        } else {
            self.advance()
        }
        Ok(())
    }
}
