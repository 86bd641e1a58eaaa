//! Bounds each int32, and removes the overflow and bounds checks that then cannot fail.
//!
//! A node's range holds wherever the node is defined. Dominating comparisons narrow it further at a use.

use smallblock_masm::{Condition, Width};
use smallblock_vm::Kind;

use super::control::Dominators;
use super::graph::{BlockId, Graph, NodeId};
use super::knowledge::Knowledge;
use super::operation::{IntOperator, Memory, Operation, Operator, Representation, Test};

/// Both ends are included. They may lie outside the int32s, for a result that has not wrapped yet.
#[derive(Clone, Copy)]
struct Range {
    low: i64,
    high: i64,
}

impl Range {
    const ANY: Self = Self::new(i32::MIN as i64, i32::MAX as i64);
    const NATURAL: Self = Self::new(0, i32::MAX as i64);

    const fn new(low: i64, high: i64) -> Self {
        Self { low, high }
    }

    fn fits(self) -> bool {
        self.low >= Self::ANY.low && self.high <= Self::ANY.high
    }

    fn and(self, other: Self) -> Self {
        Self::new(self.low.max(other.low), self.high.min(other.high))
    }

    fn or(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// For an operation that is monotonic in each operand.
    fn corners(self, other: Self, operation: fn(i64, i64) -> i64) -> Self {
        let corners = [self.low, self.high].map(|left| [other.low, other.high].map(|right| operation(left, right)));
        corners.into_iter().flatten().map(|it| Self::new(it, it)).reduce(Self::or).unwrap_or(Self::ANY)
    }
}

#[derive(Clone, Copy)]
enum Fact {
    Within(Range),
    Less(NodeId),
}

struct Pass<'a> {
    graph: &'a mut Graph,
    dominators: Dominators,
    ranges: Vec<Range>,
    facts: Knowledge<Fact, 16>,
    block: BlockId,
}

pub fn remove_checks(graph: &mut Graph) {
    let (dominators, ranges) = (Dominators::of(graph), vec![Range::ANY; graph.nodes.len()]);
    let mut pass = Pass { graph, dominators, ranges, facts: Knowledge::new(), block: BlockId(0) };
    for block in pass.graph.block_ids() {
        pass.enter(block);
        let mut nodes = std::mem::take(&mut pass.graph[block].nodes);
        nodes.retain(|&node| pass.is_needed(node));
        pass.graph[block].nodes = nodes;
    }
}

impl Pass<'_> {
    fn enter(&mut self, block: BlockId) {
        self.block = block;
        for index in 0..self.graph[block].phis.len() {
            let phi = self.graph[block].phis[index];
            if self.graph[phi].representation == Representation::Int32 {
                self.ranges[phi.index()] = self.merged(phi);
            }
        }
        if let [from] = self.graph[block].predecessors[..]
            && let Some(&branch) = self.graph[from].nodes.last()
            && let Operation::Branch(Test::Int(condition)) = self.graph[branch].operation
        {
            self.learn(branch, if self.graph[from].successors[0] == block { condition } else { condition.negate() });
        }
    }

    /// A loop's counter that only rises, or only falls, keeps one of the bounds that it starts with.
    fn merged(&self, phi: NodeId) -> Range {
        let edges = self.graph[phi].inputs.iter().zip(&self.graph[self.block].predecessors);
        let first = self.own_range(self.graph[phi].inputs[0]);
        edges.fold(first, |all, (&input, &from)| {
            let node = &self.graph[input];
            let step = || self.graph.int_of(node.inputs[1]).filter(|_| node.inputs[0] == phi);
            let is_rising = match node.operation {
                _ if from < self.block || self.graph.int_of(input).is_some() => return all.or(self.own_range(input)),
                Operation::Checked(Operator::Add) => step().map(|step| step >= 0),
                Operation::Checked(Operator::Subtract) => step().map(|step| step < 0),
                _ => None,
            };
            match is_rising {
                Some(true) => Range::new(all.low, Range::ANY.high),
                Some(false) => Range::new(Range::ANY.low, all.high),
                None => Range::ANY,
            }
        })
    }

    fn facts(&self, node: NodeId) -> impl Iterator<Item = Fact> {
        self.facts.of(node, self.block, &self.dominators)
    }

    fn own_range(&self, node: NodeId) -> Range {
        self.graph.int_of(node).map_or(self.ranges[node.index()], |int| Range::new(int.into(), int.into()))
    }

    fn range(&self, node: NodeId) -> Range {
        self.facts(node).fold(self.own_range(node), |range, fact| match fact {
            Fact::Within(known) => range.and(known),
            Fact::Less(_) => range,
        })
    }

    fn note(&mut self, node: NodeId, fact: Fact) {
        if self.graph.int_of(node).is_none() {
            self.facts.note(node, self.block, fact);
        }
    }

    fn learn(&mut self, test: NodeId, condition: Condition) {
        let [left, right] = [0, 1].map(|index| self.graph[test].inputs[index]);
        let (lesser, greater, gap) = match condition {
            Condition::Less => (left, right, 1),
            Condition::LessOrEqual => (left, right, 0),
            Condition::Greater => (right, left, 1),
            Condition::GreaterOrEqual => (right, left, 0),
            Condition::Below if self.range(right).low >= 0 => {
                self.note(left, Fact::Within(Range::NATURAL));
                (left, right, 1)
            }
            _ => return,
        };
        let (low, high) = (self.range(lesser).low, self.range(greater).high);
        self.note(lesser, Fact::Within(Range::new(Range::ANY.low, high - gap)));
        self.note(greater, Fact::Within(Range::new(low + gap, Range::ANY.high)));
        if gap == 1 {
            self.note(lesser, Fact::Less(greater));
        }
    }

    fn holds(&self, condition: Condition, [left, right]: [NodeId; 2]) -> bool {
        let (first, second) = (self.range(left), self.range(right));
        let is_less =
            || first.high < second.low || self.facts(left).any(|it| matches!(it, Fact::Less(n) if n == right));
        match condition {
            Condition::Below => first.low >= 0 && is_less(),
            Condition::GreaterOrEqual => first.low >= second.high,
            _ => false,
        }
    }

    fn is_needed(&mut self, id: NodeId) -> bool {
        let (node, representation) = (&self.graph[id], self.graph[id].representation);
        let operands = || [0, 1].map(|index| node.inputs[index]);
        let range = match node.operation {
            Operation::Guard(Test::Int(condition), true) => {
                return !self.holds(condition, operands()) && {
                    self.learn(id, condition);
                    true
                };
            }
            _ if representation != Representation::Int32 => return true,
            Operation::Checked(operator) => {
                let ranges = operands().map(|it| self.range(it));
                self.checked(id, operator, ranges)
            }
            Operation::Int(operator) => wrapping(operator, operands().map(|it| self.range(it))),
            Operation::CodeUnit | Operation::LoadElement(Kind::Uint16Array) => Range::new(0, u16::MAX.into()),
            Operation::LoadElement(Kind::Uint8Array | Kind::Uint8ClampedArray) => Range::new(0, u8::MAX.into()),
            Operation::LoadElement(Kind::Int8Array | Kind::Int16Array) => Range::new(i16::MIN.into(), i16::MAX.into()),
            // Capacities, and the lengths of strings and views.
            Operation::Load(field)
                if field.width == Width::W32 && [Memory::STORAGE, Memory::IMMUTABLE].contains(&field.memory) =>
            {
                Range::NATURAL
            }
            Operation::ArgumentCount => Range::NATURAL,
            _ => Range::ANY,
        };
        self.ranges[id.index()] = if range.fits() && range.low <= range.high { range } else { Range::ANY };
        true
    }

    fn checked(&mut self, id: NodeId, operator: Operator, [left, right]: [Range; 2]) -> Range {
        let unchecked = match operator {
            Operator::Add => IntOperator::Add,
            Operator::Subtract => IntOperator::Subtract,
            Operator::Multiply => IntOperator::Multiply,
            Operator::Remainder if right.low > 0 => {
                return Range::new(left.low.min(0).max(-right.high), right.high - 1);
            }
            _ => return Range::ANY,
        };
        let may_be_negative_zero =
            operator == Operator::Multiply && left.low.min(right.low) < 0 && left.low.max(right.low) <= 0;
        let range = wrapping(unchecked, [left, right]);
        if range.fits() && !may_be_negative_zero {
            (self.graph[id].operation, self.graph[id].exit) = (Operation::Int(unchecked), None);
        }
        range.and(Range::ANY)
    }
}

/// The range of a result before it wraps.
fn wrapping(operator: IntOperator, [left, right]: [Range; 2]) -> Range {
    let is_count = right.low >= 0 && right.high < 32;
    let naturals = [left, right].into_iter().filter(|it| it.low >= 0).map(|it| it.high);
    match operator {
        IntOperator::Add => left.corners(right, |left, right| left + right),
        IntOperator::Subtract => left.corners(right, |left, right| left - right),
        IntOperator::Multiply => left.corners(right, |left, right| left * right),
        IntOperator::Min => left.corners(right, i64::min),
        IntOperator::Max => left.corners(right, i64::max),
        IntOperator::And | IntOperator::MinUnsigned => naturals.min().map_or(Range::ANY, |high| Range::new(0, high)),
        IntOperator::Or | IntOperator::Xor if left.low.min(right.low) >= 0 => {
            Range::new(0, (left.high.max(right.high).max(0) as u64 + 1).next_power_of_two() as i64 - 1)
        }
        IntOperator::ShiftLeft if is_count => left.corners(right, |left, right| left << (right & 31)),
        IntOperator::ShiftRight if is_count => left.corners(right, |left, right| left >> (right & 31)),
        IntOperator::ShiftRightUnsigned if is_count && right.low > 0 => {
            Range::new(0, (if left.low >= 0 { left.high } else { u32::MAX.into() }) >> (right.low & 31))
        }
        _ => Range::ANY,
    }
}
