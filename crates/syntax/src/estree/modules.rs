//! Imports and exports. The tree keeps what they link and not how they are written, so that is read from their tokens.

use super::{Walk, Walker};
use crate::Name;
use crate::ast::{Span, Statement, StatementKind as S};
use crate::token::Kind;

impl Walker<'_> {
    pub(super) fn module_item(&mut self, &Statement { kind, span }: &Statement) -> Walk {
        match (kind, self.kind(), self.scanner.peek().kind) {
            (S::ExportDefault(value), ..) => {
                self.node_at("ExportDefaultDeclaration", span, |walker| walker.field("declaration").expression(value))
            }
            (S::Export(inner), _, Kind::Default) => {
                self.node_at("ExportDefaultDeclaration", span, |walker| walker.field("declaration").statement(inner))
            }
            (S::Export(inner), ..) => self.node_at("ExportNamedDeclaration", span, |walker| {
                walker.field("declaration").statement(inner)?;
                walker.field("specifiers").array(|_| Ok(()))?;
                walker.request(span)
            }),
            (_, Kind::Import, _) => self.node_at("ImportDeclaration", span, |walker| walker.import(span)),
            (_, _, Kind::Star) => self.node_at("ExportAllDeclaration", span, |walker| {
                walker.skip_past(Kind::Star);
                let is_named = walker.eat_as();
                walker.field("exported").optional(is_named.then_some(()), |walker, ()| walker.name())?;
                walker.request(span)
            }),
            _ => self.node_at("ExportNamedDeclaration", span, |walker| {
                walker.field("declaration").optional(None, Self::statement)?;
                walker
                    .field("specifiers")
                    .array(|walker| walker.specifiers("ExportSpecifier", ["local", "exported"]))?;
                walker.request(span)
            }),
        }
    }

    /// The field that the proposal of source phase imports adds.
    pub(super) fn source_phase(&mut self, is_source: bool) {
        if is_source {
            self.word("phase", "source");
        }
    }

    fn eat_as(&mut self) -> bool {
        self.scanner.token.name == Name::AS && self.eat(Kind::Identifier)
    }

    fn import(&mut self, span: Span) -> Walk {
        self.advance();
        // Only `source name from` is three names in a row.
        let is_source = (0..3).all(|distance| self.scanner.look_ahead(distance).kind == Kind::Identifier);
        self.source_phase(is_source);
        if is_source {
            self.advance();
        }
        self.field("specifiers").array(|walker| {
            if walker.kind() == Kind::Identifier {
                walker.node("ImportDefaultSpecifier", |walker| walker.field("local").name())?;
                walker.eat(Kind::Comma);
            }
            match walker.kind() {
                Kind::Star => walker.node("ImportNamespaceSpecifier", |walker| {
                    walker.skip_past(Kind::Identifier);
                    walker.field("local").name()
                }),
                Kind::LeftBrace => walker.specifiers("ImportSpecifier", ["imported", "local"]),
                _ => Ok(()),
            }
        })?;
        self.request(span)
    }

    /// A node for each item between the next braces.
    fn items(&mut self, kind: &'static str, fields: impl Fn(&mut Self) -> Walk) -> Walk {
        self.skip_past(Kind::LeftBrace);
        while !self.eat(Kind::RightBrace) {
            self.node(kind, &fields)?;
            self.eat(Kind::Comma);
        }
        Ok(())
    }

    /// Without `as`, one name serves both fields.
    fn specifiers(&mut self, kind: &'static str, [first, second]: [&'static str; 2]) -> Walk {
        self.items(kind, |walker| {
            if walker.scanner.peek().kind == Kind::Identifier {
                walker.field(first).name()?;
                walker.advance();
            } else {
                walker.field(first).peek_name();
            }
            walker.field(second).name()
        })
    }

    /// The fields `source` and `attributes`, from what is left of the declaration.
    fn request(&mut self, span: Span) -> Walk {
        let is_within = |walker: &Self| walker.start() < span.end;
        self.skip_while(|walker| is_within(walker) && walker.kind() != Kind::String);
        let has_source = is_within(self);
        self.field("source").optional(has_source.then_some(()), |walker, ()| walker.name())?;
        self.field("attributes").array(|walker| match walker.kind() {
            Kind::With if is_within(walker) => walker.items("ImportAttribute", |walker| {
                walker.field("key").name()?;
                walker.advance();
                walker.field("value").name()
            }),
            _ => Ok(()),
        })
    }
}
