//! A graph as text. On the main thread it can read the heap, to name constants and shapes.

use hashbrown::HashMap;
use smallblock_bytecode::Offset;
use smallblock_vm::cell::Header;
use smallblock_vm::journal::{name_of_shape, name_of_value};
use smallblock_vm::{ShapeId, Value, Vm};

use super::exits::ExitKind;
use super::graph::{BlockId, Graph, NodeId};
use super::operation::{Field, Memory, Operation, Representation, Test};
use super::types::Type;
use crate::code::References;

/// Text, and the body and instruction that it comes from.
type Line = (String, Option<(u16, Offset)>);

const TYPE_NAMES: [(Type, &str); 5] = [
    (Type::CELL, "cell"),
    (Type::OBJECT, "object"),
    (Type::ODDBALL, "oddball"),
    (Type::BOOLEAN, "boolean"),
    (Type::NULLISH, "nullish"),
];

const MEMORY_NAMES: [(Memory, &str); 5] = [
    (Memory::SHAPE, "shape"),
    (Memory::SLOTS, "slots"),
    (Memory::STORAGE, "storage"),
    (Memory::LENGTH, "length"),
    (Memory::ELEMENTS, "elements"),
];

pub struct Printer<'a> {
    graph: &'a Graph,
    heap: Option<(&'a Vm, &'a References)>,
    values: HashMap<u64, Value>,
}

fn type_name(ty: Type) -> String {
    let parts = || Vec::from_iter(ty.iter_names().map(|(name, _)| name.to_lowercase())).join("|");
    TYPE_NAMES.iter().find(|it| it.0 == ty).map_or_else(parts, |it| it.1.into())
}

fn field_name(field: Field) -> String {
    let memory = MEMORY_NAMES.iter().find(|it| it.0 == field.memory);
    format!("+{}{}", field.offset, memory.map_or_else(String::new, |it| format!(" {}", it.1)))
}

impl std::fmt::Display for Graph {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        Printer { graph: self, heap: None, values: HashMap::new() }
            .lines()
            .try_for_each(|line| writeln!(out, "{}", line.0))
    }
}

impl<'a> Printer<'a> {
    pub fn new(vm: &'a Vm, graph: &'a Graph, references: &'a References) -> Self {
        let values = references.cells().chain(Type::SINGLETONS.map(|it| it.1));
        Self { graph, heap: Some((vm, references)), values: values.map(|value| (value.bits(), value)).collect() }
    }

    pub fn lines(&self) -> impl Iterator<Item = Line> {
        let blocks = self.graph.block_ids().filter(|&block| !self.graph[block].nodes.is_empty());
        blocks.flat_map(|block| {
            let nodes = self.graph[block].phis.iter().chain(&self.graph[block].nodes).map(|&node| self.node(node));
            [(self.heading(block), None)].into_iter().chain(nodes.map(|(text, origin)| (format!("  {text}"), origin)))
        })
    }

    fn heading(&self, id: BlockId) -> String {
        let list = |word: &str, blocks: &[BlockId]| {
            let names = blocks.iter().map(|block| format!(" b{}", block.0));
            String::from_iter((!blocks.is_empty()).then(|| format!(" {word}")).into_iter().chain(names))
        };
        let block = &self.graph[id];
        let (from, to) = (list("from", &block.predecessors), list("to", &block.successors));
        format!("b{}:{}{from}{to}", id.0, if block.is_cold { " cold" } else { "" })
    }

    pub fn node(&self, id: NodeId) -> Line {
        let (node, origin) = (&self.graph[id], self.graph.origins.get(&id).copied());
        let mut text = match node.representation {
            Representation::None => String::new(),
            representation => format!("v{}:{} = ", id.0, format!("{representation:?}").to_lowercase()),
        };
        text += &self.operation(node.operation);
        for (index, &input) in node.inputs.iter().enumerate() {
            text += if index == 0 { " " } else { ", " };
            text += &self.input(input);
        }
        match node.exit {
            None | Some((_, ExitKind::AfterCall)) => {}
            Some((_, ExitKind::Unexplored)) => text += " (never ran)",
            Some((state, _)) if node.operation == Operation::Exit => {
                text += &format!(" @{}", self.graph[state].offset.0)
            }
            Some((state, _)) => text += &format!(" or exit @{}", self.graph[state].offset.0),
        }
        (text, origin)
    }

    fn input(&self, input: NodeId) -> String {
        let is_tagged = self.graph[input].representation == Representation::Tagged;
        let boxed = || self.graph.bits_of(input).filter(|_| is_tagged).and_then(Value::number_from_bits);
        match (self.graph.number_of(input).or_else(boxed), self.graph.bits_of(input)) {
            (Some(number), _) => number.to_string(),
            (_, Some(bits)) => self.constant(bits),
            _ => format!("v{}", input.0),
        }
    }

    fn constant(&self, bits: u64) -> String {
        let known = self.values.get(&bits).zip(self.heap);
        known.map_or_else(|| format!("{bits:#x}"), |(&value, (vm, _))| name_of_value(vm, value))
    }

    fn shape(&self, shape: ShapeId) -> String {
        self.heap.map_or_else(|| format!("#{}", shape.0), |(vm, _)| name_of_shape(vm, shape))
    }

    fn test(&self, test: Test) -> String {
        match test {
            Test::Is(ty) => format!("Is({})", type_name(ty)),
            Test::Shapes(set) => {
                format!(
                    "Shape({})",
                    Vec::from_iter(self.graph.shapes(set).iter().map(|&it| self.shape(it))).join(" | ")
                )
            }
            _ => format!("{test:?}"),
        }
    }

    /// Addresses are left out, or replaced by names.
    fn operation(&self, operation: Operation) -> String {
        match operation {
            Operation::Slot(register) => {
                format!("Slot({})", smallblock_bytecode::register_name(smallblock_bytecode::Register(register)))
            }
            Operation::ToFloat { takes_oddballs: false } => "ToFloat".into(),
            Operation::ToFloat { .. } => "ToFloat(oddballs too)".into(),
            Operation::Load(field) => format!("Load({})", field_name(field)),
            Operation::Store(field) => format!("Store({})", field_name(field)),
            Operation::Allocate(header) => match Header::kind_in(header) {
                kind if kind.is_object() => format!("Allocate({})", self.shape(Header::shape_in(header))),
                kind => format!("Allocate({kind:?})"),
            },
            Operation::Poll(_) => "Poll".into(),
            Operation::NewArray(_) => "NewArray".into(),
            Operation::Guard(test, expected) => {
                format!("Guard {}{}", if expected { "" } else { "not " }, self.test(test))
            }
            Operation::Branch(test) => format!("Branch {}", self.test(test)),
            Operation::Call { data, is_construct, .. } => {
                let target = if data == 0 { "unknown".into() } else { self.constant(data as u64) };
                format!("{}({target})", if is_construct { "Construct" } else { "Call" })
            }
            Operation::Cache { stub, .. } => format!("Cache({stub:?})"),
            Operation::FloatCall(_) => "FloatCall".into(),
            Operation::Runtime { .. } => "Runtime".into(),
            Operation::Quick(_) | Operation::QuickList(_) => "Quick".into(),
            Operation::Handler(index) => {
                let call = &self.graph.handlers[index as usize];
                let body = self.heap.and_then(|(_, it)| it.bodies.iter().find(|body| body.data.address() == call.data));
                body.map_or("Handler".into(), |it| format!("Handler({:?})", it.data.code().opcode_at(call.offset)))
            }
            _ => format!("{operation:?}"),
        }
    }
}
