//! Cheap, conservative questions about expressions that have not been generated yet.
//!
//! Each looks at a bounded number of nodes and assumes the worst beyond them, which keeps generation linear.

use smallblock_syntax::Name;
use smallblock_syntax::ast::{Expr, ExpressionKind as E};

const BUDGET: u32 = 32;

/// Whether `judge` says yes to any node, or the search gives up. Where it says nothing, the node's operands are asked.
fn any_node(expression: Expr<'_>, budget: &mut u32, judge: &impl Fn(Expr<'_>) -> Option<bool>) -> bool {
    let Some(left) = budget.checked_sub(1) else { return true };
    *budget = left;
    if let Some(verdict) = judge(expression) {
        return verdict;
    }
    let mut any = |operands: &[Expr<'_>]| operands.iter().any(|operand| any_node(operand, budget, judge));
    match expression.kind {
        E::Null | E::Boolean(_) | E::Number(_) | E::String(_) | E::Identifier(_) | E::This => false,
        E::Member { object: operand, .. }
        | E::PrivateMember { object: operand, .. }
        | E::Unary { operand, .. }
        | E::Update { target: operand, .. } => any(&[operand]),
        E::Index { object: left, key: right, .. }
        | E::Binary { left, right, .. }
        | E::Logical { left, right, .. }
        | E::Assign { target: left, value: right, .. }
        | E::CompoundAssign { target: left, value: right, .. } => any(&[left, right]),
        E::Conditional { test, consequent, alternate } => any(&[test, consequent, alternate]),
        E::Call { callee, arguments, .. } | E::New { callee, arguments } => any(&[callee]) || any(arguments),
        E::Sequence(items) => any(items),
        _ => true,
    }
}

pub(super) fn may_assign(expression: Expr<'_>, name: Name) -> bool {
    let judge = |node: Expr<'_>| match node.kind {
        _ if !node.assigns => Some(false),
        E::Assign { target, .. } | E::CompoundAssign { target, .. } | E::Update { target, .. }
            if target.is_pattern() || matches!(target.kind, E::Identifier(assigned) if assigned == name) =>
        {
            Some(true)
        }
        _ => None,
    };
    expression.assigns && any_node(expression, &mut { BUDGET }, &judge)
}

/// Whether the expression could make a closure or run a direct `eval`.
pub(super) fn may_capture(expression: Expr<'_>) -> bool {
    any_node(expression, &mut { BUDGET }, &|_| None)
}
