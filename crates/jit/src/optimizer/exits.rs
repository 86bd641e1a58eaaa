//! The tables that say how each exit rebuilds the interpreter's frames.
//!
//! An exit has a recipe for each value of its frames, outermost frame first, and a place for each recipe that is a leaf.
//! Exits with the same frames share recipes.

use hashbrown::HashMap;
use smallblock_bytecode::Offset;
use smallblock_masm::{Fpr, Gpr};

use super::escape::Contents;
use super::graph::{Graph, NodeId, StateId};
use super::operation::{Operation, Operator, Representation};
use super::types::Type;
use crate::code::Serial;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExitKind {
    /// A guess was wrong. The instruction starts again.
    Guess,
    /// The instruction had never run when the code was made.
    Unexplored,
    /// Under stress, an exit that nothing is to be learned from.
    Forced,
    /// The interpreter is to throw, or to stop the script.
    Deliberate,
    /// A call has thrown, or has returned to code that is no longer valid.
    AfterCall,
}

#[derive(Clone, Copy)]
pub enum Recipe {
    Tagged,
    Int32,
    Float,
    /// An index into `Exits::constants`.
    Constant(u16),
    // These take the next recipes as operands.
    Unsigned,
    Sum,
    BigInt,
    Difference,
    Object {
        words: u16,
    },
    /// Takes a header, and then the elements.
    Array {
        words: u16,
    },
    /// An object that this exit has already finished, by its number.
    Again(u16),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    General(Gpr),
    Float(Fpr),
    /// A register of the frame.
    Slot(u16),
}

/// A `FrameState` without its values.
#[derive(Clone, Copy)]
pub struct SavedFrame {
    parent: Option<u32>,
    pub body: u16,
    pub offset: Offset,
    pub is_in_call: bool,
}

/// Indices into the tables of `Exits`.
#[derive(Clone, Copy)]
pub struct Exit {
    /// The innermost.
    pub frame: u32,
    pub recipes: u32,
    pub places: u32,
    /// Where in the machine code it is first needed.
    pub first_use: u32,
    pub kind: ExitKind,
}

#[derive(Default)]
pub struct Exits {
    pub all: Vec<Exit>,
    pub frames: Vec<SavedFrame>,
    pub recipes: Vec<Recipe>,
    pub places: Vec<Place>,
    pub constants: Vec<u64>,
}

impl Exits {
    pub fn at(&self, site: u32) -> Exit {
        self.find(site).expect("each site is an exit's")
    }

    /// As `at`, for a site that may be stale.
    pub fn find(&self, site: u32) -> Option<Exit> {
        self.all.get(site as usize % (1 << Serial::EXIT_BITS)).copied()
    }

    /// The last one that the machine code has before an offset.
    pub fn before(&self, offset: usize) -> Option<Exit> {
        self.all[..self.all.partition_point(|exit| exit.first_use as usize <= offset)].last().copied()
    }

    pub fn shrink(&mut self) {
        self.all.shrink_to_fit();
        self.frames.shrink_to_fit();
        self.recipes.shrink_to_fit();
        self.places.shrink_to_fit();
    }

    /// Innermost first.
    pub fn frames_of(&self, exit: Exit) -> impl Iterator<Item = SavedFrame> {
        std::iter::successors(Some(self.frames[exit.frame as usize]), |frame| Some(self.frames[frame.parent? as usize]))
    }
}

/// What an exit needs, before registers are allocated.
#[derive(Clone)]
pub struct Description {
    pub frame: u32,
    pub recipes: u32,
    leaves: std::ops::Range<usize>,
}

pub struct Descriptions {
    by_node: Vec<Option<Description>>,
    leaves: Vec<NodeId>,
}

impl Descriptions {
    pub fn of(&self, node: NodeId) -> Option<&Description> {
        self.by_node.get(node.index())?.as_ref()
    }

    /// The values that a node's exit reads.
    pub fn leaves(&self, node: NodeId) -> &[NodeId] {
        self.of(node).map_or(&[], |description| &self.leaves[description.leaves.clone()])
    }
}

#[derive(Default)]
struct Writer {
    exits: Exits,
    leaves: Vec<NodeId>,
    contents: Contents,
    constants: HashMap<u64, u16>,
    frames: HashMap<StateId, u32>,
    /// The objects that the exit being described has finished.
    objects: Vec<NodeId>,
}

/// Describes every exit but for its places, and takes virtual nodes out of their blocks.
pub fn describe(graph: &mut Graph) -> Option<(Exits, Descriptions)> {
    let (mut writer, mut by_node) = (Writer::default(), vec![None; graph.nodes.len()]);
    let mut last: Option<(StateId, Description)> = None;
    for block in graph.block_ids() {
        for node in std::mem::take(&mut graph[block].nodes) {
            if graph[node].is_virtual {
                writer.contents.update(graph, node);
                last = None;
                continue;
            }
            graph[block].nodes.push(node);
            let Some((state, _)) = graph[node].exit else { continue };
            if last.as_ref().is_none_or(|last| last.0 != state) {
                last = Some((state, writer.describe(graph, state)?));
            }
            by_node[node.index()] = last.as_ref().map(|last| last.1.clone());
        }
    }
    Some((writer.exits, Descriptions { by_node, leaves: writer.leaves }))
}

impl Writer {
    fn describe(&mut self, graph: &Graph, state: StateId) -> Option<Description> {
        let (recipes, first_leaf) = (self.exits.recipes.len() as u32, self.leaves.len());
        self.objects.clear();
        let frame = self.frame(graph, state)?;
        Some(Description { frame, recipes, leaves: first_leaf..self.leaves.len() })
    }

    fn frame(&mut self, graph: &Graph, id: StateId) -> Option<u32> {
        let state = &graph[id];
        let parent = match state.parent {
            Some(parent) => Some(self.frame(graph, parent)?),
            None => None,
        };
        state.values.iter().try_for_each(|&value| self.value(graph, value))?;
        Some(*self.frames.entry(id).or_insert_with(|| {
            self.exits.frames.push(SavedFrame {
                parent,
                body: state.body,
                offset: state.offset,
                is_in_call: state.is_in_call,
            });
            self.exits.frames.len() as u32 - 1
        }))
    }

    fn value(&mut self, graph: &Graph, id: NodeId) -> Option<()> {
        let node = &graph[id];
        if let Some(bits) = graph.boxed_bits_of(id) {
            let next = u16::try_from(self.exits.constants.len()).ok()?;
            let index = *self.constants.entry(bits).or_insert(next);
            self.exits.constants.extend((index == next).then_some(bits));
            self.exits.recipes.push(Recipe::Constant(index));
        } else if let Some(index) = self.objects.iter().position(|&object| object == id) {
            self.exits.recipes.push(Recipe::Again(index.try_into().ok()?));
        } else if let Some(words) = self.contents.of(id).map(<[NodeId]>::to_vec) {
            let count = words.len() as u16;
            self.exits.recipes.push(if node.ty == Type::ARRAY {
                Recipe::Array { words: count }
            } else {
                Recipe::Object { words: count }
            });
            words.into_iter().try_for_each(|word| self.value(graph, word))?;
            self.objects.push(id);
        } else if node.is_virtual {
            self.exits.recipes.extend(match node.operation {
                Operation::Unsigned => Some(Recipe::Unsigned),
                Operation::NewBigInt => Some(Recipe::BigInt),
                Operation::Float(Operator::Add) => Some(Recipe::Sum),
                Operation::Float(_) => Some(Recipe::Difference),
                _ => None,
            });
            node.inputs.iter().try_for_each(|&input| self.value(graph, input))?;
        } else {
            self.leaves.push(id);
            self.exits.recipes.push(match node.representation {
                Representation::Int32 => Recipe::Int32,
                Representation::Float => Recipe::Float,
                _ => Recipe::Tagged,
            });
        }
        Some(())
    }
}
