//! The heap as a graph, for tools that look for leaks.
//!
//! The tracer lists every reference, so the graph has what the collector sees and no more. Objects then give names to
//! the references that scripts know. The walk neither allocates in the heap nor writes to it.

#![expect(unsafe_code)]

use std::rc::Rc;
use std::sync::Arc;

use hashbrown::hash_map::Entry;
use hashbrown::{HashMap, HashSet};
use smallblock_heap::{Collection, Marker, State};
use smallblock_platform::stack;

use super::collector::{collect, stack_words};
use super::tracer::{Backlog, Tracer};
use crate::cell::{Gc, Header, Kind};
use crate::function::FunctionData;
use crate::object::dictionary::Dictionary;
use crate::object::{Object, PropertyCell};
use crate::record::{Accessor, Environment, Owned, Payload, Record};
use crate::shape::{SHAPE_SIZE, ShapeId};
use crate::table::Table;
use crate::{Function, PropertyKey, Value, Vm, names};

/// How many units of a string are its name.
const LONGEST_NAME: usize = 1024;

/// What a [`HeapNode`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeapNodeKind {
    /// A group of roots.
    Roots,
    Object,
    Function,
    RegExp,
    String,
    Symbol,
    BigInt,
    /// The captured variables of a scope.
    Environment,
    /// Where an object keeps its properties, elements or entries.
    Storage,
    /// A function's constants, feedback and machine code.
    Code,
    Shape,
    /// Data of the host or of the library, outside the heap.
    Native,
    Internal,
}

/// How one node refers to another. A name is an index into [`HeapGraph::names`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeapLabel {
    Property(u32),
    Element(u32),
    /// A captured variable.
    Variable(u32),
    /// A named reference that scripts cannot see.
    Internal(u32),
    /// The same, with only a number.
    Hidden(u32),
    /// It does not keep its target alive.
    Weak(u32),
}

/// A reference from a [`HeapNode`].
#[derive(Clone, Copy, Debug)]
pub struct HeapEdge {
    pub label: HeapLabel,
    /// An index into [`HeapGraph::nodes`].
    pub target: u32,
}

/// A cell, a shape or a group of roots.
#[derive(Clone, Debug)]
pub struct HeapNode {
    pub kind: HeapNodeKind,
    /// An index into [`HeapGraph::names`]: an object's class, a function's name, or the start of a string.
    pub name: u32,
    /// A cell has the same in every graph of its isolate.
    pub id: u32,
    /// In bytes, without what it refers to.
    pub size: usize,
    /// A range of [`HeapGraph::edges`], which follows that of the node before.
    pub edges: std::ops::Range<usize>,
}

/// Everything that is alive. The first node is the root, and reaches all others.
#[derive(Debug, Default)]
pub struct HeapGraph {
    pub nodes: Vec<HeapNode>,
    pub edges: Vec<HeapEdge>,
    pub names: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    Root,
    Handles,
    Stack,
    Cell(Value),
    Shape(ShapeId),
}

/// The ids that graphs have given out. They keep nothing alive.
#[derive(Default)]
struct Ids {
    given: HashMap<Subject, u32>,
    last: u32,
}

impl Payload for Ids {
    /// A graph has only old cells, which a minor collection does not free.
    fn sweep(&mut self, tracer: &Tracer) {
        if tracer.collection() == Collection::Full {
            self.given.retain(|subject, _| !matches!(*subject, Subject::Cell(cell) if !tracer.is_live(cell)));
        }
    }
}

impl Ids {
    /// Tools take even ids for those of an embedder's nodes.
    fn of(&mut self, subject: Subject) -> u32 {
        *self.given.entry(subject).or_insert_with(|| {
            self.last += 1;
            self.last * 2 - 1
        })
    }
}

/// The value's id, if it has been in a graph. There is no way back, since some objects are for the engine's eyes only.
pub fn id_of(vm: &mut Vm, value: Value) -> Option<u32> {
    vm.extension::<Ids>().given.get(&Subject::Cell(value)).copied()
}

/// Collects, and describes what is left. A context has been entered.
pub fn take(vm: &mut Vm) -> HeapGraph {
    collect(vm, Collection::Full);
    let mut tracer = Tracer::new(vm.heap.verifier(), Backlog::default());
    tracer.is_verifying = true;
    vm.trace_roots(&mut tracer);
    let handles = referred(&mut tracer).collect();
    let stack = stack::with_registers_spilled(|native_top| {
        let words = vm.current_stacks().into_iter().flat_map(|stacks| stack_words(vm, stacks, native_top));
        words.filter_map(|word| vm.heap.cell_around(word)).map(cell_at).collect()
    });
    let ids = std::mem::take(vm.extension::<Ids>());
    let mut walk = Walk { vm, tracer, ids, handles, stack, graph: Builder::default() };
    walk.graph.index_of(Subject::Root);
    while let Some(&subject) = walk.graph.subjects.get(walk.graph.result.nodes.len()) {
        walk.add(subject);
    }
    let Walk { ids, graph, .. } = walk;
    *vm.extension() = ids;
    graph.finish()
}

fn cell_at(address: usize) -> Subject {
    // SAFETY: the address is that of a cell that a root leads to, and the walk frees none.
    Subject::Cell(unsafe { Gc::<Header>::from_address(address) }.into())
}

/// What the tracer has been shown since it was last asked.
fn referred(tracer: &mut Tracer) -> impl Iterator<Item = Subject> {
    let shapes = tracer.shapes.drain(..).filter(|shape| !shape.is_primitive()).map(Subject::Shape);
    tracer.marker.take_referred().map(cell_at).chain(shapes)
}

#[derive(Default)]
struct Builder {
    result: HeapGraph,
    /// By index. Those beyond the last node have yet to be described.
    subjects: Vec<Subject>,
    indices: HashMap<Subject, u32>,
    names: HashMap<String, u32>,
    /// What the node in hand has an edge to.
    linked: HashSet<Subject>,
}

impl Builder {
    fn index_of(&mut self, subject: Subject) -> u32 {
        *self.indices.entry(subject).or_insert_with(|| {
            self.subjects.push(subject);
            self.subjects.len() as u32 - 1
        })
    }

    fn name(&mut self, text: &str) -> u32 {
        let next = self.names.len() as u32;
        *self.names.entry_ref(text).or_insert(next)
    }

    fn link(&mut self, label: HeapLabel, subject: Subject) {
        if !matches!(subject, Subject::Cell(value) if !value.is_cell()) {
            let target = self.index_of(subject);
            self.result.edges.push(HeapEdge { label, target });
            self.linked.insert(subject);
        }
    }

    fn link_named(&mut self, label: fn(u32) -> HeapLabel, name: &str, value: Value) {
        if value.is_cell() {
            let label = label(self.name(name));
            self.link(label, Subject::Cell(value));
        }
    }

    /// Only the closures over an environment know what its slots are called.
    fn name_variables(&mut self) {
        let (mut by_function, mut by_environment) = (HashMap::new(), HashMap::new());
        for subject in &self.subjects {
            let Subject::Cell(value) = *subject else { continue };
            let Some((function, info)) = value.cast().and_then(|it: Function| Some((it, it.info()?.clone()))) else {
                continue;
            };
            let parent = |environment: &Record| environment.get(Environment::PARENT).cast();
            for (depth, environment) in std::iter::successors(function.environment().cast(), parent).enumerate() {
                let Entry::Vacant(entry) = by_environment.entry(Subject::Cell(environment.into())) else { break };
                let names = by_function.entry((Arc::as_ptr(&info), depth));
                let Some(names) = names.or_insert_with(|| info.captured_names(depth).map(Rc::new)) else { break };
                entry.insert(names.clone());
            }
        }
        for index in 0..self.subjects.len() {
            let names = by_environment.get(&self.subjects[index]);
            for edge in self.result.nodes[index].edges.clone() {
                let HeapLabel::Variable(slot) = self.result.edges[edge].label else { continue };
                let name = match names.and_then(|names| names.get(slot as usize)).filter(|name| !name.is_empty()) {
                    Some(name) => self.name(name),
                    None => self.name(&format!("slot {slot}")),
                };
                self.result.edges[edge].label = HeapLabel::Variable(name);
            }
        }
    }

    fn finish(mut self) -> HeapGraph {
        self.name_variables();
        self.result.names = vec![String::new(); self.names.len()];
        self.names.into_iter().for_each(|(text, index)| self.result.names[index as usize] = text);
        self.result
    }
}

struct Walk<'v> {
    vm: &'v Vm,
    tracer: Tracer,
    ids: Ids,
    handles: Vec<Subject>,
    stack: Vec<Subject>,
    graph: Builder,
}

impl Walk<'_> {
    fn add(&mut self, subject: Subject) {
        let first_edge = self.graph.result.edges.len();
        let (kind, name, size, others) = match subject {
            Subject::Root => {
                let global = self.vm.realm().existing(crate::Intrinsic::Global).map(|it| Subject::Cell(it.into()));
                // Tools measure distances from the root's own objects, and a host holds timers and modules by handles.
                let is_object = |it: &Subject| matches!(it, Subject::Cell(value) if value.is_object());
                let held = Vec::from_iter(self.handles.iter().copied().filter(is_object));
                let roots = [Subject::Handles, Subject::Stack].into_iter().chain(global).chain(held);
                for (index, root) in roots.enumerate() {
                    if !self.graph.linked.contains(&root) {
                        self.graph.link(HeapLabel::Element(index as u32 + 1), root);
                    }
                }
                (HeapNodeKind::Roots, String::new(), 0, Vec::new())
            }
            Subject::Handles => (HeapNodeKind::Roots, "(GC roots)".into(), 0, std::mem::take(&mut self.handles)),
            Subject::Stack => (HeapNodeKind::Roots, "(Stack roots)".into(), 0, std::mem::take(&mut self.stack)),
            Subject::Shape(shape) => {
                self.vm.shapes.trace_one(shape, &mut self.tracer);
                self.tracer.visit_shape(self.vm.shapes[shape].parent());
                (HeapNodeKind::Shape, "system / Shape".into(), SHAPE_SIZE, referred(&mut self.tracer).collect())
            }
            Subject::Cell(value) => {
                let (kind, name) = describe(self.vm, value);
                let size = value.as_cell().map_or(0, |cell| self.trace(cell));
                (kind, name, size, referred(&mut self.tracer).collect())
            }
        };
        for (index, other) in others.into_iter().enumerate() {
            if !self.graph.linked.contains(&other) {
                let label = self.label(subject, other).unwrap_or(HeapLabel::Hidden(index as u32));
                self.graph.link(label, other);
            }
        }
        self.graph.linked.clear();
        // Clearing costs as much as the set's capacity.
        self.graph.linked.shrink_to(64);
        let (name, edges) = (self.graph.name(&name), first_edge..self.graph.result.edges.len());
        self.graph.result.nodes.push(HeapNode { kind, name, id: self.ids.of(subject), size, edges });
    }

    /// Links what has a name, shows the tracer all that the cell refers to, and gives its size.
    fn trace(&mut self, cell: Gc<Header>) -> usize {
        if cell.state() == State::STATIC {
            return 0;
        }
        let value = Value::from(cell);
        self.tracer.trace(&self.vm.shapes, cell, true);
        match cell.kind {
            Kind::Environment => value.cast().into_iter().for_each(|it| self.link_variables(it)),
            Kind::WeakTable => value.cast().into_iter().for_each(|it| self.link_weak_keys(it)),
            _ => value.as_object().into_iter().for_each(|it| self.link_properties(it)),
        }
        // SAFETY: the cell is not static.
        let size = unsafe { Marker::size_of(cell.address()) };
        size + value.cast::<Owned>().map_or(0, |owned| owned.0.payload.size())
    }

    fn link_properties(&mut self, object: Object) {
        for (key, value) in stored_properties(self.vm, object).filter(|(_, value)| value.is_cell()) {
            let name = match key.as_symbol() {
                Some(symbol) if symbol.is_private() => symbol.0.description.map_or(key.to_string(), |it| it.to_utf8()),
                _ => key.to_string(),
            };
            match (value.cast::<Accessor>(), key.as_index()) {
                (Some(accessor), _) => {
                    self.graph.link_named(HeapLabel::Property, &format!("get {name}"), accessor.getter());
                    self.graph.link_named(HeapLabel::Property, &format!("set {name}"), accessor.setter());
                }
                (_, Some(index)) => self.graph.link(HeapLabel::Element(index), Subject::Cell(value)),
                _ => self.graph.link_named(HeapLabel::Property, &name, value),
            }
        }
        for (index, &value) in object.elements().iter().flat_map(|it| it.dense(self.vm)).enumerate() {
            self.graph.link(HeapLabel::Element(index as u32), Subject::Cell(value));
        }
        self.graph.link_named(HeapLabel::Property, "__proto__", self.vm.shapes.prototype(object.shape()));
        self.tracer.visit_shape(object.shape());
    }

    /// The labels have slots, until [`Builder::name_variables`].
    fn link_variables(&mut self, environment: Record) {
        self.graph.link_named(HeapLabel::Internal, "previous", environment.get(Environment::PARENT));
        for (slot, value) in environment.iter().skip(Environment::FIRST_SLOT).enumerate() {
            self.graph.link(HeapLabel::Variable(slot as u32), Subject::Cell(value));
        }
    }

    fn link_weak_keys(&mut self, table: Table) {
        for index in table.indices().filter(|_| table.successor().is_none()) {
            self.graph.link_named(HeapLabel::Weak, "key", table.key_at(index));
        }
    }

    /// An object's parts are known by their kinds.
    fn label(&mut self, from: Subject, to: Subject) -> Option<HeapLabel> {
        let name = match (from, to) {
            (Subject::Cell(from), _) if !from.is_object() => return None,
            (Subject::Cell(_), Subject::Shape(_)) => "map",
            (Subject::Cell(_), Subject::Cell(to)) => match to.kind()? {
                Kind::Slots => "properties",
                Kind::Storage => "elements",
                Kind::Table | Kind::WeakTable => "table",
                Kind::Environment => "context",
                Kind::FunctionData => "shared",
                Kind::Owned => "backing_store",
                _ => return None,
            },
            _ => return None,
        };
        Some(HeapLabel::Internal(self.graph.name(name)))
    }
}

/// For a builtin that has not been made yet, it is no cell.
fn stored_at(dictionary: Dictionary, index: usize) -> Value {
    dictionary.cell_at(index).map_or(dictionary.table().value_at(index), PropertyCell::value)
}

fn stored_properties(vm: &Vm, object: Object) -> impl Iterator<Item = (PropertyKey, Value)> {
    let entry = |it: Dictionary, index| (PropertyKey::from_raw(it.table().key_at(index)), stored_at(it, index));
    let entries = Dictionary::of(object).map(|it| it.table().indices().map(move |index| entry(it, index)));
    let shape = &vm.shapes[object.shape()];
    let slots = (0..shape.count).map(move |index| (shape.property(index).0, object.value_at(vm, index)));
    slots.chain(entries.into_iter().flatten())
}

fn function_name(function: Function) -> String {
    match (function.info(), function.given_name()) {
        (Some(info), _) => info.debug_name().to_string(),
        (_, Some(name)) => name.prefix(LONGEST_NAME),
        _ => function.as_native().map_or("", |native| native.name).into(),
    }
}

fn class_name(vm: &Vm, object: Object) -> String {
    if vm.realm().existing(crate::Intrinsic::Global) == Some(object) {
        return "global".into();
    }
    let constructor_of = |prototype: Object| match Dictionary::of(prototype) {
        Some(dictionary) => dictionary.find(names::constructor()).map(|index| stored_at(dictionary, index)),
        None => vm.shapes[prototype.shape()].find(names::constructor()).map(|(it, _)| prototype.value_at(vm, it)),
    };
    let mut prototypes = std::iter::successors(object.direct_prototype(vm), |it| it.direct_prototype(vm));
    let name = prototypes.find_map(constructor_of).and_then(Value::cast).map(function_name);
    name.filter(|name| !name.is_empty() && name != "Object").unwrap_or_else(|| format!("{:?}", object.kind()))
}

fn describe(vm: &Vm, value: Value) -> (HeapNodeKind, String) {
    if let Some(function) = value.cast::<Function>() {
        return (HeapNodeKind::Function, function_name(function));
    }
    if let Some(object) = value.as_object() {
        let kind = if object.kind() == Kind::RegExp { HeapNodeKind::RegExp } else { HeapNodeKind::Object };
        return (kind, class_name(vm, object));
    }
    if let Some(string) = value.as_string() {
        return (HeapNodeKind::String, string.prefix(LONGEST_NAME));
    }
    if let Some(data) = value.cast::<Gc<FunctionData>>() {
        return (HeapNodeKind::Code, data.info.as_ref().map_or(String::new(), |it| it.debug_name().to_string()));
    }
    let kind = value.kind().unwrap_or(Kind::Storage);
    let node = match kind {
        Kind::Symbol => return (HeapNodeKind::Symbol, "symbol".into()),
        Kind::BigInt => return (HeapNodeKind::BigInt, "bigint".into()),
        // Tools know an environment by this name.
        Kind::Environment => return (HeapNodeKind::Environment, "system / Context".into()),
        Kind::Storage | Kind::Slots | Kind::Table | Kind::WeakTable => HeapNodeKind::Storage,
        Kind::Owned => HeapNodeKind::Native,
        _ => HeapNodeKind::Internal,
    };
    (node, format!("system / {kind:?}"))
}
