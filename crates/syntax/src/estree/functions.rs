//! Functions and classes.

use std::sync::Arc;

use super::{Walk, Walker};
use crate::ast::{
    Class, ClassMember, ClassMemberKind, Function, FunctionCode, Key, Method, MethodKind, Span, Statement,
    StatementKind,
};
use crate::token::Kind;
use crate::{FunctionFlags, FunctionKind, FunctionRecord, Name};

/// Whether the source spells the name.
fn is_written(name: &Name) -> bool {
    *name != Name::DEFAULT_EXPORT
}

impl Walker<'_> {
    pub(super) fn record(&self, function: &Function) -> Arc<FunctionRecord> {
        self.records[function.record as usize].clone()
    }

    pub(super) fn function(&mut self, function: &Function) -> Walk {
        let record = self.record(function);
        let (kind, start) = match record.kind {
            FunctionKind::Declaration => ("FunctionDeclaration", record.span.start),
            FunctionKind::Expression => ("FunctionExpression", record.span.start),
            FunctionKind::Arrow => ("ArrowFunctionExpression", record.span.start),
            _ => ("FunctionExpression", record.parameters_start),
        };
        self.node_at(kind, Span { start, ..record.span }, |walker| {
            walker.field("id").optional(function.name.filter(is_written), |walker, _| {
                walker.skip_past(Kind::Function);
                walker.eat(Kind::Star);
                walker.name()
            })?;
            walker.flag("generator", record.flags.contains(FunctionFlags::GENERATOR));
            walker.flag("async", record.flags.contains(FunctionFlags::ASYNC));
            walker.code(&record, function.code.expect("the parse was in full"))
        })
    }

    fn code(&mut self, record: &FunctionRecord, code: &FunctionCode) -> Walk {
        self.field("params").list(code.parameters, |walker, parameter| walker.pattern(parameter))?;
        self.skip_to(record.body_start);
        self.flag("expression", self.kind() != Kind::LeftBrace);
        match *code.body {
            [Statement { kind: StatementKind::Return(Some(value)), .. }] if self.kind() != Kind::LeftBrace => {
                self.field("body").expression(value)
            }
            _ => self.field("body").braced(code.body, true),
        }
    }

    /// The fields of a method whose first token, `static` apart, is the current one. `plain` is the `kind` of an ordinary one.
    pub(super) fn method(&mut self, method: &Method, plain: &str) -> Walk {
        let kind = match method.kind {
            MethodKind::Method => plain,
            MethodKind::Getter => "get",
            MethodKind::Setter => "set",
        };
        self.word("kind", kind);
        if method.kind != MethodKind::Method || self.record(method.function).flags.contains(FunctionFlags::ASYNC) {
            self.advance();
        }
        self.eat(Kind::Star);
        self.key(method.key)?;
        self.field("value").function(method.function)
    }

    /// The fields of a class whose keyword is the current token.
    pub(super) fn class(&mut self, class: &Class) -> Walk {
        self.advance();
        self.field("id").optional(class.name.filter(is_written), |walker, _| walker.name())?;
        self.field("superClass").optional(class.heritage, Self::expression)?;
        self.skip_until(Kind::LeftBrace);
        // The tree keeps the constructor apart from the other members.
        let constructor = class.constructor.map(|function| {
            let method = Method { key: Key::Named(b"constructor"), kind: MethodKind::Method, function };
            ClassMember { kind: ClassMemberKind::Method(method), is_static: false, span: self.record(function).span }
        });
        let mut members = Vec::from_iter(class.members.iter().chain(&constructor));
        members.sort_by_key(|member| member.span.start);
        self.field("body")
            .node_at("ClassBody", class.span, |walker| walker.field("body").list(members, Self::class_member))
    }

    fn class_member(&mut self, member: &ClassMember) -> Walk {
        let pass_static = |walker: &mut Self| {
            walker.flag("static", member.is_static);
            if member.is_static {
                walker.advance();
            }
        };
        match member.kind {
            ClassMemberKind::Method(method) => self.node_at("MethodDefinition", member.span, |walker| {
                pass_static(walker);
                let is_constructor = !member.is_static && matches!(method.key, Key::Named(b"constructor"));
                walker.method(&method, if is_constructor { "constructor" } else { "method" })
            }),
            ClassMemberKind::Field { key, initializer } => self.node_at("PropertyDefinition", member.span, |walker| {
                pass_static(walker);
                walker.key(key)?;
                walker.field("value").optional(initializer, |walker, (_, value)| walker.expression(value))
            }),
            ClassMemberKind::StaticBlock(block) => {
                self.node_at("StaticBlock", member.span, |walker| walker.body(block.body, false))
            }
        }
    }
}
