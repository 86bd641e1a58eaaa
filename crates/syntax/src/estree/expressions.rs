//! Expressions and patterns.

use super::json::Value;
use super::{TokenKind, Walk, Walker};
use crate::ast::{Expr, ExpressionKind as E, Key, MethodKind, Property, Template, radix_and_digits};
use crate::token::Kind;

/// The engine's tree has one form for a literal and for the pattern that looks like it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Value,
    Target,
}

fn node_type(kind: E, role: Role) -> &'static str {
    match (kind, role) {
        (E::Array { .. }, Role::Target) => "ArrayPattern",
        (E::Object { .. }, Role::Target) => "ObjectPattern",
        (E::Assign { .. }, Role::Target) => "AssignmentPattern",
        (E::Spread(_), Role::Target) => "RestElement",
        (E::Array { .. }, _) => "ArrayExpression",
        (E::Object { .. }, _) => "ObjectExpression",
        (E::Assign { .. } | E::CompoundAssign { .. } | E::LogicalAssign { .. }, _) => "AssignmentExpression",
        (E::Spread(_), _) => "SpreadElement",
        (E::Null | E::Boolean(_) | E::Number(_) | E::BigInt(_) | E::RegExp(_), _) => "Literal",
        (E::TaggedTemplate { .. }, _) => "TaggedTemplateExpression",
        (E::This, _) => "ThisExpression",
        (E::Super, _) => "Super",
        (E::NewTarget | E::ImportMeta, _) => "MetaProperty",
        (E::Class(_), _) => "ClassExpression",
        (E::Member { .. } | E::Index { .. } | E::PrivateMember { .. }, _) => "MemberExpression",
        (E::Call { .. } | E::Eval { .. }, _) => "CallExpression",
        (E::New { .. }, _) => "NewExpression",
        (E::Import { .. }, _) => "ImportExpression",
        (E::OptionalChain(_), _) => "ChainExpression",
        (E::Unary { .. }, _) => "UnaryExpression",
        (E::Update { .. }, _) => "UpdateExpression",
        (E::Binary { .. } | E::PrivateIn { .. }, _) => "BinaryExpression",
        (E::Logical { .. }, _) => "LogicalExpression",
        (E::Conditional { .. }, _) => "ConditionalExpression",
        (E::Sequence(_), _) => "SequenceExpression",
        (E::Yield(_) | E::YieldAll(_), _) => "YieldExpression",
        (E::Await(_), _) => "AwaitExpression",
        (E::Identifier(_) | E::String(_) | E::Template(_) | E::Function(_) | E::Hole | E::ArrowHead { .. }, _) => {
            unreachable!("these are written as a whole, or are in no finished tree")
        }
    }
}

/// A BigInt literal's digits in base ten.
fn decimal(literal: &[u8]) -> String {
    const LIMB: u64 = 10u64.pow(18);
    let (radix, digits) = radix_and_digits(literal);
    if radix == 10 {
        return String::from_utf8_lossy(digits).into();
    }
    let mut limbs = vec![0];
    for mut carry in digits.iter().filter_map(|&digit| char::from(digit).to_digit(16)).map(u64::from) {
        for limb in &mut limbs {
            let sum = *limb * u64::from(radix) + carry;
            (*limb, carry) = (sum % LIMB, sum / LIMB);
        }
        limbs.extend((carry > 0).then_some(carry));
    }
    let top = limbs.pop().unwrap_or(0).to_string();
    limbs.iter().rev().fold(top, |text, limb| text + &format!("{limb:018}"))
}

impl Walker<'_> {
    pub(super) fn expression(&mut self, expression: Expr) -> Walk {
        self.in_role(expression, Role::Value)
    }

    pub(super) fn pattern(&mut self, target: Expr) -> Walk {
        self.in_role(target, Role::Target)
    }

    fn in_role(&mut self, expression: Expr, role: Role) -> Walk {
        self.skip_to(expression.span.start);
        match expression.kind {
            E::Identifier(_) | E::String(_) => self.name(),
            E::Template(template) => self.template(template),
            E::Function(function) => self.function(function),
            E::Hole => self.optional(None, Self::expression),
            kind => self.node_at(node_type(kind, role), expression.span, |walker| walker.fields(expression, role)),
        }
    }

    fn fields(&mut self, expression: Expr, role: Role) -> Walk {
        match expression.kind {
            E::Null | E::Boolean(_) | E::Number(_) | E::BigInt(_) | E::RegExp(_) => self.literal(expression),
            E::TaggedTemplate { tag, template } => {
                self.field("tag").expression(tag)?;
                self.field("quasi").template(template)
            }
            E::NewTarget | E::ImportMeta => {
                self.field("meta").peek_name();
                self.skip_past(Kind::Dot);
                self.field("property").name()
            }
            E::Array { elements, .. } => self.field("elements").list(elements, |walker, it| walker.in_role(it, role)),
            E::Object { properties, .. } => {
                self.field("properties").list(properties, |walker, it| walker.property(it, role))
            }
            E::Spread(operand) | E::Await(operand) => self.field("argument").in_role(operand, role),
            E::Class(class) => self.class(class),
            E::Member { object, optional, .. } | E::PrivateMember { object, optional, .. } => {
                self.member(object, None, optional)
            }
            E::Index { object, key, optional } => self.member(object, Some(key), optional),
            E::Call { callee, arguments, optional } => {
                self.call(callee, arguments).map(|()| self.flag("optional", optional))
            }
            E::Eval { callee, arguments, .. } => self.call(callee, arguments).map(|()| self.flag("optional", false)),
            E::New { callee, arguments } => self.call(callee, arguments),
            E::Import { specifier, options, is_source } => {
                self.source_phase(is_source);
                self.field("source").expression(specifier)?;
                self.field("options").optional(options, Self::expression)
            }
            E::OptionalChain(chain) => self.field("expression").expression(chain),
            E::Unary { operand, .. } | E::Update { prefix: true, target: operand, .. } => {
                self.operator();
                self.flag("prefix", true);
                self.field("argument").expression(operand)
            }
            E::Update { target, .. } => {
                self.field("argument").expression(target)?;
                self.operator();
                self.flag("prefix", false);
                Ok(())
            }
            E::Assign { target, value, .. } if role == Role::Target => {
                self.field("left").pattern(target)?;
                self.field("right").expression(value)
            }
            E::Assign { target, value, .. }
            | E::CompoundAssign { target, value, .. }
            | E::LogicalAssign { target, value, .. } => {
                self.field("left").pattern(target).and_then(|()| self.operator_and_right(value))
            }
            E::Binary { left, right, .. } | E::Logical { left, right, .. } => {
                self.field("left").expression(left).and_then(|()| self.operator_and_right(right))
            }
            E::PrivateIn { object, .. } => self.field("left").name().and_then(|()| self.operator_and_right(object)),
            E::Conditional { test, consequent, alternate } => {
                self.field("test").expression(test)?;
                self.field("consequent").expression(consequent)?;
                self.field("alternate").expression(alternate)
            }
            E::Sequence(items) => self.field("expressions").list(items, |walker, item| walker.expression(item)),
            E::Yield(operand) => self.yielded(operand, false),
            E::YieldAll(operand) => self.yielded(Some(operand), true),
            _ => Ok(()),
        }
    }

    /// JSON has no BigInts or regular expressions. Their `value` is what acorn's command prints.
    fn literal(&mut self, literal: Expr) -> Walk {
        let raw = self.source(literal.span);
        self.field("raw").json.push_text(raw);
        match literal.kind {
            E::Boolean(value) => self.flag("value", value),
            E::Number(value) => self.field("value").json.push(Value::Number(value)),
            E::RegExp(regexp) => {
                self.field("value").json.push_record(&[]);
                self.field("regex")
                    .json
                    .push_record(&[("pattern", Some(regexp.pattern)), ("flags", Some(regexp.flags))]);
                self.scanner.regular_expression();
                self.advance_as(TokenKind::RegExp);
            }
            _ => self.field("value").json.push(Value::Null),
        }
        if let E::BigInt(digits) = literal.kind {
            self.word("bigint", &decimal(digits));
        }
        Ok(())
    }

    fn template(&mut self, template: &Template) -> Walk {
        let pass_chunk = |walker: &mut Self, opening| {
            walker.skip_until(opening);
            walker.scanner.template_chunk();
            walker.advance_as(TokenKind::Template);
        };
        self.skip_until(Kind::Backtick);
        self.node("TemplateLiteral", |walker| {
            pass_chunk(walker, Kind::Backtick);
            walker.field("expressions").list(template.substitutions, |walker, substitution| {
                walker.expression(substitution).map(|()| pass_chunk(walker, Kind::RightBrace))
            })?;
            walker.field("quasis").list(template.chunks.iter().enumerate(), |walker, (index, chunk)| {
                let element = walker.json.open_node("TemplateElement", chunk.span.start);
                walker.field("value").json.push_record(&[("raw", Some(chunk.raw)), ("cooked", chunk.cooked)]);
                walker.flag("tail", index == template.substitutions.len());
                walker.json.close_node(element, chunk.span.end);
                Ok(())
            })
        })
    }

    fn operator(&mut self) {
        self.skip_closing_parentheses();
        let operator = self.source(self.scanner.token.span);
        self.field("operator").json.push_text(operator);
    }

    fn operator_and_right(&mut self, right: Expr) -> Walk {
        self.operator();
        self.field("right").expression(right)
    }

    fn yielded(&mut self, operand: Option<Expr>, delegates: bool) -> Walk {
        self.flag("delegate", delegates);
        self.field("argument").optional(operand, Self::expression)
    }

    fn member(&mut self, object: Expr, key: Option<Expr>, is_optional: bool) -> Walk {
        self.field("object").expression(object)?;
        match key {
            Some(key) => self.field("property").expression(key)?,
            None => {
                self.skip_past(if is_optional { Kind::QuestionDot } else { Kind::Dot });
                self.field("property").name()?;
            }
        }
        self.flag("computed", key.is_some());
        self.flag("optional", is_optional);
        Ok(())
    }

    fn call(&mut self, callee: Expr, arguments: &[Expr]) -> Walk {
        self.field("callee").expression(callee)?;
        self.field("arguments").list(arguments, |walker, argument| walker.expression(argument))
    }

    /// The key that the current token begins.
    pub(super) fn key(&mut self, key: Key) -> Walk {
        self.flag("computed", matches!(key, Key::Computed(_)));
        match key {
            Key::Named(_) | Key::Private(_) => self.field("key").name(),
            Key::Numeric(key) | Key::Computed(key) => self.field("key").expression(key),
        }
    }

    fn property(&mut self, property: &Property, role: Role) -> Walk {
        match *property {
            Property::Spread(operand) => {
                self.skip_until(Kind::Ellipsis);
                self.node(node_type(E::Spread(operand), role), |walker| {
                    walker.field("argument").in_role(operand, role).map(|()| walker.skip_closing_parentheses())
                })
            }
            Property::Value { key, value, shorthand, span } => self.node_at("Property", span, |walker| {
                walker.word("kind", "init");
                walker.flag("method", false);
                walker.flag("shorthand", shorthand);
                if shorthand {
                    walker.flag("computed", false);
                    walker.field("key").peek_name();
                } else {
                    walker.key(key)?;
                }
                walker.field("value").in_role(value, role)
            }),
            Property::Method(method) => self.node_at("Property", self.record(method.function).span, |walker| {
                walker.flag("method", method.kind == MethodKind::Method);
                walker.flag("shorthand", false);
                walker.method(&method, "init")
            }),
        }
    }
}
