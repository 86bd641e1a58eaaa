//! `throwOnSideEffect`. Clients evaluate as the user types or hovers, and must change nothing by it.
//!
//! An expression is run only once it is known to call nothing: it may read variables and data properties, and apply
//! operators to primitives. Both sides of a condition must pass.

use smallblock::debug::{Scope, ScopeKind, script_variables};
use smallblock::{HandleScope, IntoJs, Local, Object, PropertyContent, Proxy, Result, Value};

use super::syntax::{items, kind, statements};
use crate::protocol::Json;
use crate::remote::lineage;

/// What is known of the value of an expression that has no effects.
#[derive(Clone, Copy)]
enum Known<'s> {
    Exactly(Local<'s, Value>),
    Primitive,
    /// Perhaps an object, whose conversion could run anything.
    Nothing,
}

/// Where an expression is to run.
pub struct Surroundings<'s> {
    pub this: Local<'s, Value>,
    /// Innermost first, and the global one last.
    pub scopes: Vec<Scope<'s>>,
}

impl<'s> Surroundings<'s> {
    pub fn global(scope: &mut HandleScope<'s>) -> Self {
        let (global, variables) = (scope.global(), script_variables(scope));
        let scopes = vec![Scope { kind: ScopeKind::Global, name: String::new(), variables, object: Some(global) }];
        Self { this: global.as_value(), scopes }
    }
}

/// Fails if the text has a syntax error.
pub fn is_pure<'s>(scope: &mut HandleScope<'s>, text: &str, around: Surroundings<'s>) -> Result<bool> {
    let Some(statements) = statements(scope, text, false)? else { return Ok(false) };
    Ok(statements.iter().all(|statement| match kind(statement) {
        "ExpressionStatement" => around.check(scope, &statement["expression"]).is_some(),
        other => other == "EmptyStatement",
    }))
}

impl<'s> Surroundings<'s> {
    /// `None` if the expression may have an effect.
    fn check(&self, scope: &mut HandleScope<'s>, node: &Json) -> Option<Known<'s>> {
        let operator = node["operator"].as_str().unwrap_or_default();
        match kind(node) {
            "Literal" => Some(match &node["value"] {
                _ if node["regex"].is_object() => Known::Nothing,
                Json::String(text) if !text.contains('\u{fffd}') => Known::Exactly(text.into_js(scope).ok()?),
                Json::Number(number) => Known::Exactly(number.as_f64().into_js(scope).ok()?),
                _ => Known::Primitive,
            }),
            "ThisExpression" => Some(Known::Exactly(self.this)),
            "Identifier" => self.variable(scope, node["name"].as_str()?),
            "ChainExpression" => self.check(scope, &node["expression"]),
            "MemberExpression" => self.member(scope, node),
            "UnaryExpression" => match operator {
                "!" | "typeof" | "void" => self.check(scope, &node["argument"]).map(|_| Known::Primitive),
                "delete" => None,
                _ => self.primitives(scope, [&node["argument"]]),
            },
            "BinaryExpression" => match operator {
                "===" | "!==" => self.any_of(scope, [&node["left"], &node["right"]]).map(|_| Known::Primitive),
                _ => self.primitives(scope, [&node["left"], &node["right"]]),
            },
            "LogicalExpression" => self.any_of(scope, [&node["left"], &node["right"]]),
            "ConditionalExpression" => {
                self.check(scope, &node["test"])?;
                self.any_of(scope, [&node["consequent"], &node["alternate"]])
            }
            "SequenceExpression" => self.any_of(scope, items(&node["expressions"])),
            "TemplateLiteral" => self.primitives(scope, items(&node["expressions"])),
            "ArrayExpression" => {
                self.any_of(scope, items(&node["elements"]).iter().filter(|it| !it.is_null())).map(|_| Known::Nothing)
            }
            "ObjectExpression" => {
                let members = items(&node["properties"]);
                let is_plain = |member: &Json| kind(member) == "Property" && member["computed"] == false;
                members.iter().all(is_plain).then_some(())?;
                self.any_of(scope, members.iter().map(|member| &member["value"])).map(|_| Known::Nothing)
            }
            "FunctionExpression" | "ArrowFunctionExpression" => Some(Known::Nothing),
            _ => None,
        }
    }

    /// What is known of a value that is one of these.
    fn any_of<'n>(&self, scope: &mut HandleScope<'s>, nodes: impl IntoIterator<Item = &'n Json>) -> Option<Known<'s>> {
        nodes.into_iter().try_fold(Known::Primitive, |so_far, node| {
            Some(match self.check(scope, node)? {
                Known::Exactly(value) if value.is::<Object>() => Known::Nothing,
                Known::Nothing => Known::Nothing,
                _ => so_far,
            })
        })
    }

    fn primitives<'n>(
        &self,
        scope: &mut HandleScope<'s>,
        nodes: impl IntoIterator<Item = &'n Json>,
    ) -> Option<Known<'s>> {
        self.any_of(scope, nodes).filter(|known| matches!(known, Known::Primitive))
    }

    fn variable(&self, scope: &mut HandleScope<'s>, name: &str) -> Option<Known<'s>> {
        for Scope { kind, variables, object, .. } in &self.scopes {
            if let Some(variable) = variables.iter().find(|variable| variable.name == name) {
                return Some(variable.value.map_or(Known::Primitive, Known::Exactly));
            }
            match (kind, *object) {
                // A frame may have it without listing it.
                _ if name == "arguments" && *kind == ScopeKind::Local => return Some(Known::Nothing),
                (_, None) => {}
                (ScopeKind::Global, Some(global)) => {
                    return name.into_js(scope).ok().and_then(|key| read(scope, global, key));
                }
                // Even looking for a name in the object of a `with` may run a script.
                _ => break,
            }
        }
        None
    }

    fn member(&self, scope: &mut HandleScope<'s>, node: &Json) -> Option<Known<'s>> {
        let Known::Exactly(holder) = self.check(scope, &node["object"])? else { return None };
        let key = match (node["computed"] == true, &node["property"]) {
            (false, name) if kind(name) == "Identifier" => name["name"].as_str()?.into_js(scope).ok()?,
            (false, _) => return None,
            (true, key) => match self.check(scope, key)? {
                Known::Exactly(key) if !key.is::<Object>() => key,
                _ => return None,
            },
        };
        if holder.is_null() || holder.is_undefined() {
            return Some(Known::Primitive);
        }
        let holder = holder.to_object(scope).ok()?;
        read(scope, holder, key)
    }
}

/// `None` if reading the property would call a getter or a trap.
fn read<'s>(scope: &mut HandleScope<'s>, object: Local<'s, Object>, key: Local<Value>) -> Option<Known<'s>> {
    let levels = lineage(scope, object).ok()?;
    for level in &levels {
        match level.own_property(scope, key).ok()?.map(|descriptor| descriptor.content) {
            Some(PropertyContent::Data { value, .. }) => return Some(Known::Exactly(value)),
            Some(PropertyContent::Accessor { .. }) => return None,
            None => {}
        }
    }
    (!levels.last()?.prototype(scope).ok()?.is::<Proxy>()).then(|| Known::Exactly(Value::undefined(scope)))
}
