//! Import and export declarations.

use std::collections::HashSet;

use super::expressions::In;
use super::{Parse, Parser, RESERVED_WORD, fail, is_word};
use crate::ast::{
    Export, Expr, ExpressionKind, Import, ModuleLinks, ModuleRequest, Property, Span, Statement, StatementKind, Text,
};
use crate::names::Name;
use crate::scope::VariableKind;
use crate::token::{Kind, Token};

const DEFAULT: Text<'static> = b"default";

/// Calls `visit` with each name that a binding pattern declares.
fn bound_names(target: Expr<'_>, mut visit: impl FnMut(Name, Span)) {
    let mut pending = vec![target];
    while let Some(target) = pending.pop() {
        match target.kind {
            ExpressionKind::Identifier(name) => visit(name, target.span),
            ExpressionKind::Assign { target, .. } | ExpressionKind::Spread(target) => pending.push(target),
            ExpressionKind::Array { elements, .. } => pending.extend(elements),
            ExpressionKind::Object { properties, .. } => {
                pending.extend(properties.iter().filter_map(|property| match *property {
                    Property::Value { value, .. } | Property::Spread(value) => Some(value),
                    Property::Method(_) => None,
                }));
            }
            _ => {}
        }
    }
}

impl<'a> Parser<'_, '_, 'a> {
    pub(super) fn module_items(&mut self, links: &mut ModuleLinks<'a>) -> Parse<&'a [Statement<'a>]> {
        let mut body = self.list();
        while self.kind() != Kind::End {
            let start = self.start();
            let kind = if self.eat(Kind::Export) {
                self.export_declaration(links)?
            } else if self.kind() == Kind::Import && !matches!(self.peek().kind, Kind::LeftParen | Kind::Dot) {
                self.import_declaration(links)?
            } else {
                self.statement_list_item()?.kind
            };
            body.push(Statement { kind, span: self.span_from(start) });
        }
        self.check_exports(&links.exports)?;
        Ok(body.into_bump_slice())
    }

    fn check_exports(&mut self, exports: &[Export<'a>]) -> Parse<()> {
        let mut seen = HashSet::new();
        for export in exports {
            if let Export::Local { exported, span, .. } | Export::Indirect { exported, span, .. } = *export
                && !seen.insert(exported)
            {
                return fail(span, format!("Duplicate export of '{}'", String::from_utf8_lossy(exported)));
            }
            if let Export::Local { local, span, .. } = *export
                && self.state.scopes.local(local).is_none()
            {
                return fail(span, format!("Export '{}' is not defined in module", self.names().display(local)));
            }
        }
        Ok(())
    }

    fn name_or_string(&mut self) -> Parse<Text<'a>> {
        if !self.kind().is_identifier_name() {
            return self.string_literal();
        }
        let text = self.token_text();
        self.advance();
        Ok(text)
    }

    fn export_name(&mut self) -> Parse<Text<'a>> {
        let span = self.token().span;
        let text = self.name_or_string()?;
        if str::from_utf8(text).is_err() {
            return fail(span, "Invalid module export name: contains unpaired surrogate");
        }
        Ok(text)
    }

    /// A specifier with its attributes and the end of the declaration. Returns the index of the request.
    fn module_request(&mut self, links: &mut ModuleLinks<'a>) -> Parse<u32> {
        let specifier = self.string_literal()?;
        let (mut attributes, mut keys) = (self.list(), HashSet::new());
        if self.eat(Kind::With) {
            self.expect(Kind::LeftBrace)?;
            while !self.eat(Kind::RightBrace) {
                let key_span = self.token().span;
                let key = self.name_or_string()?;
                if !keys.insert(key) {
                    let key = String::from_utf8_lossy(key);
                    return fail(key_span, format!("Import attributes has duplicate key '{key}'"));
                }
                self.expect(Kind::Colon)?;
                attributes.push((key, self.string_literal()?));
                self.separator(Kind::RightBrace)?;
            }
        }
        self.semicolon()?;
        attributes.sort_unstable();
        links.requests.push(ModuleRequest { specifier, attributes: attributes.into_bump_slice(), is_source: false });
        Ok(links.requests.len() as u32 - 1)
    }

    fn import_declaration(&mut self, links: &mut ModuleLinks<'a>) -> Parse<StatementKind<'a>> {
        self.advance();
        let mut is_source = false;
        if self.kind() != Kind::String {
            let has_default = self.kind() == Kind::Identifier;
            if has_default {
                let may_be_phase = self.at_word(Name::SOURCE);
                let mut binding = self.identifier()?;
                let is_binding =
                    self.kind() != Kind::Identifier || self.at_word(Name::FROM) && self.peek().kind == Kind::String;
                is_source = may_be_phase && !is_binding;
                if is_source {
                    binding = self.identifier()?;
                }
                self.declare_import(links, binding, Some(DEFAULT))?;
            }
            if !has_default || !is_source && self.eat(Kind::Comma) {
                self.named_imports(links)?;
            }
            self.expect_word(Name::FROM)?;
        }
        let request = self.module_request(links)?;
        links.requests[request as usize].is_source = is_source;
        Ok(StatementKind::ModuleLink)
    }

    fn named_imports(&mut self, links: &mut ModuleLinks<'a>) -> Parse<()> {
        if self.eat(Kind::Star) {
            self.expect_word(Name::AS)?;
            return self.import_binding(links, None);
        }
        self.expect(Kind::LeftBrace)?;
        while !self.eat(Kind::RightBrace) {
            let imported = if self.kind() == Kind::Identifier && !is_word(&self.peek(), Name::AS) {
                self.token_text()
            } else {
                let imported = self.export_name()?;
                self.expect_word(Name::AS)?;
                imported
            };
            self.import_binding(links, Some(imported))?;
            self.separator(Kind::RightBrace)?;
        }
        Ok(())
    }

    fn import_binding(&mut self, links: &mut ModuleLinks<'a>, imported: Option<Text<'a>>) -> Parse<()> {
        let binding = self.identifier()?;
        self.declare_import(links, binding, imported)
    }

    fn declare_import(
        &mut self,
        links: &mut ModuleLinks<'a>,
        (local, span): (Name, Span),
        imported: Option<Text<'a>>,
    ) -> Parse<()> {
        self.declare(local, span, VariableKind::Import)?;
        links.imports.push(Import { request: links.requests.len() as u32, imported, local });
        Ok(())
    }

    fn export_declaration(&mut self, links: &mut ModuleLinks<'a>) -> Parse<StatementKind<'a>> {
        let span = self.token().span;
        if self.eat(Kind::Default) {
            return self.export_default(links, span);
        }
        if self.eat(Kind::LeftBrace) {
            return self.export_list(links);
        }
        if self.eat(Kind::Star) {
            let exported = if self.eat_word(Name::AS) { Some(self.export_name()?) } else { None };
            self.expect_word(Name::FROM)?;
            let request = self.module_request(links)?;
            let indirect = |exported| Export::Indirect { exported, request, imported: None, span };
            links.exports.push(exported.map_or(Export::Star { request }, indirect));
            return Ok(StatementKind::ModuleLink);
        }
        let declares = self.declaration_ahead(false).is_some_and(|kind| !kind.is_using())
            || matches!(self.kind(), Kind::Function | Kind::Class)
            || self.at_async_function();
        if !declares {
            return self.unexpected();
        }
        let statement = self.statement_list_item()?;
        let mut export = |local, span| {
            links.exports.push(Export::Local {
                exported: self.arena.alloc_slice_copy(self.names().text(local)),
                local,
                span,
            });
        };
        match statement.kind {
            StatementKind::Declaration(declaration) => {
                declaration.declarators.iter().for_each(|declarator| bound_names(declarator.target, &mut export));
            }
            kind => declared_name(kind).into_iter().for_each(|name| export(name, span)),
        }
        Ok(StatementKind::Export(self.arena.alloc(statement)))
    }

    fn export_default(&mut self, links: &mut ModuleLinks<'a>, span: Span) -> Parse<StatementKind<'a>> {
        let start = self.start();
        let kind = if self.kind() == Kind::Function || self.at_async_function() {
            self.function_declaration(true)?
        } else if self.kind() == Kind::Class {
            self.class_declaration(true)?
        } else {
            let value = self.assignment(In::Allowed)?;
            self.semicolon()?;
            StatementKind::ExportDefault(value)
        };
        let local = declared_name(kind);
        links.exports.push(Export::Local { exported: DEFAULT, local: local.unwrap_or(Name::DEFAULT_EXPORT), span });
        if local.is_some() {
            return Ok(StatementKind::Export(self.arena.alloc(Statement { kind, span: self.span_from(start) })));
        }
        // A second default export is reported as a duplicate export.
        let _ = self.state.scopes.declare(Name::DEFAULT_EXPORT, VariableKind::Const, start);
        Ok(kind)
    }

    fn export_list(&mut self, links: &mut ModuleLinks<'a>) -> Parse<StatementKind<'a>> {
        let mut items: Vec<(Token, Text<'a>, Text<'a>)> = Vec::new();
        while !self.eat(Kind::RightBrace) {
            let token = *self.token();
            let source = self.export_name()?;
            items.push((token, source, if self.eat_word(Name::AS) { self.export_name()? } else { source }));
            self.separator(Kind::RightBrace)?;
        }
        let request = if self.eat_word(Name::FROM) { Some(self.module_request(links)?) } else { None };
        if request.is_none() {
            self.semicolon()?;
        }
        for (Token { kind, name, span, .. }, source, exported) in items {
            links.exports.push(match (request, kind) {
                (Some(request), _) => Export::Indirect { exported, request, imported: Some(source), span },
                (None, Kind::Identifier) => Export::Local { exported, local: name, span },
                (None, Kind::String) => return fail(span, "Invalid module export name without 'from' clause"),
                (None, _) => return fail(span, RESERVED_WORD),
            });
        }
        Ok(StatementKind::ModuleLink)
    }
}

fn declared_name(declaration: StatementKind<'_>) -> Option<Name> {
    match declaration {
        StatementKind::Function(function) => function.name,
        StatementKind::Class(class) => class.name,
        _ => None,
    }
}
