//! Hidden classes. Objects that gained the same properties in the same order share a shape.
//!
//! A shape outside dictionary mode never changes, so a cache that has checked an object's shape id may trust its
//! kind, its prototype, and every offset that it read from that shape. An id is reused only after a full collection has
//! found no object, cache or code that names it.

use std::cell::{Cell, RefCell};
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use hashbrown::HashMap;

use crate::Value;
use crate::cell::Kind;
use crate::gc::Tracer;
use crate::key::PropertyKey;
use crate::object::{Attributes, Object, Slots};
use crate::record::Record;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[repr(transparent)]
pub struct ShapeId(pub u32);

impl ShapeId {
    /// Matches no value.
    pub const NONE: Self = Self(0);
    pub const STRING: Self = Self(1);
    pub const SYMBOL: Self = Self(2);
    pub const BIGINT: Self = Self(3);
    pub const NUMBER: Self = Self(4);
    pub const BOOLEAN: Self = Self(5);
    const FIRST_OBJECT: Self = Self(6);

    /// What caches compare: primitives have a shape per type, and `null` and `undefined` one that is never cached.
    #[inline(always)]
    pub fn of(value: Value) -> Self {
        match value.as_cell() {
            Some(cell) => cell.shape(),
            None if value.is_number() => Self::NUMBER,
            None if value.is_nullish() => Self(u32::MAX),
            None => Self::BOOLEAN,
        }
    }

    #[inline]
    pub fn is_primitive(self) -> bool {
        self < Self::FIRST_OBJECT
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    Fast,
    /// A function whose `length`, `name` and `prototype` have not been made yet.
    Unmaterialized,
    /// The properties are in the object's own table, and other such objects share the shape.
    Dictionary,
    /// As `Dictionary`, but one object has the shape, so caches may use its property cells.
    Watched,
}

/// What a tree of shapes has in common.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Root {
    /// An object or `null`.
    pub prototype: Value,
    pub kind: Kind,
    pub mode: Mode,
    pub inline_capacity: u8,
    pub is_extensible: bool,
}

/// One word, which is quicker to hash than five fields.
impl Hash for Root {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(
            self.prototype.bits() ^ u64::from(self.inline_capacity) << 56 ^ (self.kind as u64) << 48 ^ self.mode as u64,
        );
    }
}

/// Where a property's value is, as a byte offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    Inline(u16),
    /// In the object's `Slots`.
    OutOfLine(u16),
}

type Edge = (PropertyKey, Attributes);

/// The properties along one path of the tree. Each shape on the path uses a prefix.
#[derive(Default)]
struct Properties {
    list: Vec<Edge>,
    /// Covers as much of the list as it has entries.
    index: HashMap<PropertyKey, u16>,
}

#[derive(Default)]
enum Transitions {
    #[default]
    None,
    One(Edge, ShapeId),
    Many(Box<HashMap<Edge, ShapeId>>),
}

pub struct Shape {
    pub root: Root,
    pub count: u16,
    parent: ShapeId,
    properties: Rc<RefCell<Properties>>,
    transitions: Transitions,
    /// The enumerable string keys, once something has asked.
    pub(crate) enumerable_keys: Option<Record>,
    /// The shape of the last object that one of this shape was spread into, before and after it gained every property.
    pub(crate) last_spread: Option<(ShapeId, ShapeId)>,
    /// Whether a cache overwrites the properties of some object of this shape.
    pub is_overwritten: Cell<bool>,
    is_free: bool,
}

const RECENT_ROOTS: usize = 64;
const LONGEST_LINEAR_SEARCH: u16 = 12;
/// Roughly what a shape occupies, with its share of the properties.
pub(crate) const SHAPE_SIZE: usize = size_of::<Shape>() + 96;

impl Shape {
    #[inline]
    pub fn find(&self, key: PropertyKey) -> Option<(u16, Attributes)> {
        let properties = &mut *self.properties.borrow_mut();
        let index = if self.count <= LONGEST_LINEAR_SEARCH {
            properties.list[..usize::from(self.count)].iter().position(|edge| edge.0 == key)? as u16
        } else {
            for index in properties.index.len()..properties.list.len() {
                properties.index.insert(properties.list[index].0, index as u16);
            }
            properties.index.get(&key).copied().filter(|&index| index < self.count)?
        };
        Some((index, properties.list[usize::from(index)].1))
    }

    /// The key and attributes of the property at `index`, which is below `count`.
    #[inline]
    pub fn property(&self, index: u16) -> (PropertyKey, Attributes) {
        self.properties.borrow().list[usize::from(index)]
    }

    #[inline(always)]
    pub fn location(&self, index: u16) -> Location {
        match index.checked_sub(self.root.inline_capacity.into()) {
            None => Location::Inline(Object::size(self.root.kind, index.into()) as u16),
            Some(index) => Location::OutOfLine(Slots::offset_of(index.into()) as u16),
        }
    }

    /// The size of an object that is made with this shape.
    #[inline]
    pub fn object_size(&self) -> usize {
        Object::size(self.root.kind, self.root.inline_capacity.into())
    }

    #[inline]
    pub fn is_dictionary(&self) -> bool {
        matches!(self.root.mode, Mode::Dictionary | Mode::Watched)
    }

    #[inline]
    pub(crate) fn parent(&self) -> ShapeId {
        self.parent
    }

    #[inline]
    pub(crate) fn transition(&self, edge: Edge) -> Option<ShapeId> {
        match &self.transitions {
            Transitions::None => None,
            Transitions::One(only, shape) => (*only == edge).then_some(*shape),
            Transitions::Many(all) => all.get(&edge).copied(),
        }
    }

    pub(crate) fn transition_count(&self) -> usize {
        match &self.transitions {
            Transitions::None => 0,
            Transitions::One(..) => 1,
            Transitions::Many(all) => all.len(),
        }
    }

    fn children(&self) -> Vec<ShapeId> {
        match &self.transitions {
            Transitions::None => Vec::new(),
            Transitions::One(_, shape) => vec![*shape],
            Transitions::Many(all) => all.values().copied().collect(),
        }
    }
}

bitflags::bitflags! {
    /// What the latest marking of the old generation knows of a shape.
    #[derive(Clone, Copy)]
    struct Marks: u8 {
        const LIVE = 1;
        /// Code or a cache was found to name it.
        const NAMED = 2;
        /// It has been stored somewhere since the marking began.
        const KEPT = 4;
        /// Code may have named it when the marking began. Machine code gives objects such shapes without a barrier.
        const WAS_NAMED = 8;
    }
}

#[repr(C)]
pub struct Shapes {
    /// `prototypes.as_ptr()`, for machine code.
    prototype_table: *const Value,
    prototypes: Vec<Value>,
    all: Vec<Shape>,
    marks: Vec<Cell<Marks>>,
    roots: HashMap<Root, ShapeId>,
    /// Entries of `roots` by prototype and kind, or `NONE`.
    recent_roots: [ShapeId; RECENT_ROOTS],
    free: Vec<ShapeId>,
    /// Made since the last collection. A minor collection keeps them all.
    young: Vec<ShapeId>,
}

impl std::ops::Index<ShapeId> for Shapes {
    type Output = Shape;

    #[inline(always)]
    fn index(&self, id: ShapeId) -> &Shape {
        &self.all[id.0 as usize]
    }
}

impl Shapes {
    /// Where the pointer to each shape's prototype, by id, is.
    pub const PROTOTYPE_TABLE: usize = std::mem::offset_of!(Self, prototype_table);

    pub(crate) fn new() -> Self {
        let mut shapes = Self {
            prototype_table: std::ptr::null(),
            prototypes: Vec::new(),
            all: Vec::new(),
            marks: Vec::new(),
            roots: HashMap::new(),
            recent_roots: [ShapeId::NONE; _],
            free: Vec::new(),
            young: Vec::new(),
        };
        for kind in [Kind::Storage, Kind::String, Kind::Symbol, Kind::BigInt, Kind::Storage, Kind::Storage] {
            shapes.unshared(Root {
                prototype: Value::NULL,
                kind,
                mode: Mode::Fast,
                inline_capacity: 0,
                is_extensible: false,
            });
        }
        shapes
    }

    fn insert(&mut self, root: Root, parent: ShapeId, count: u16, properties: Rc<RefCell<Properties>>) -> ShapeId {
        let transitions = Transitions::None;
        let shape = Shape {
            root,
            count,
            parent,
            properties,
            transitions,
            enumerable_keys: None,
            last_spread: None,
            is_overwritten: Cell::new(false),
            is_free: false,
        };
        let id = self.free.pop().unwrap_or(ShapeId(self.all.len() as u32));
        if let Some(old) = self.all.get_mut(id.0 as usize) {
            *old = shape;
            self.marks[id.0 as usize].set(Marks::empty());
            self.prototypes[id.0 as usize] = root.prototype;
        } else {
            self.all.push(shape);
            self.marks.push(Cell::new(Marks::empty()));
            self.prototypes.push(root.prototype);
            self.prototype_table = self.prototypes.as_ptr();
        }
        self.young.push(id);
        id
    }

    #[inline(always)]
    pub fn prototype(&self, id: ShapeId) -> Value {
        self.prototypes[id.0 as usize]
    }

    /// A new shape without properties.
    pub(crate) fn unshared(&mut self, root: Root) -> ShapeId {
        self.insert(root, ShapeId::NONE, 0, Rc::default())
    }

    /// The shape without properties that all who ask for `root` share.
    #[inline(always)]
    pub(crate) fn shared(&mut self, root: Root) -> ShapeId {
        let place = (root.prototype.bits() as usize >> 4 ^ root.kind as usize) % RECENT_ROOTS;
        let recent = self.recent_roots[place];
        if recent == ShapeId::NONE || self[recent].root != root {
            self.recent_roots[place] = self.look_up_shared(root);
        }
        self.recent_roots[place]
    }

    fn look_up_shared(&mut self, root: Root) -> ShapeId {
        self.roots.get(&root).copied().unwrap_or_else(|| {
            let id = self.unshared(root);
            self.roots.insert(root, id);
            id
        })
    }

    /// The shape with one more property, which `from` lacks.
    #[inline]
    pub fn add(&mut self, from: ShapeId, key: PropertyKey, attributes: Attributes) -> ShapeId {
        self[from].transition((key, attributes)).unwrap_or_else(|| self.branch(from, (key, attributes)))
    }

    fn branch(&mut self, from: ShapeId, edge: Edge) -> ShapeId {
        let (root, count, mut properties) = (self[from].root, self[from].count, self[from].properties.clone());
        if properties.borrow().list.len() > count.into() {
            let list = properties.borrow().list[..count.into()].to_vec();
            properties = Rc::new(RefCell::new(Properties { list, index: HashMap::new() }));
        }
        properties.borrow_mut().list.push(edge);
        let id = self.insert(root, from, count + 1, properties);
        let transitions = &mut self.all[from.0 as usize].transitions;
        match transitions {
            Transitions::None => *transitions = Transitions::One(edge, id),
            Transitions::One(first, shape) => {
                *transitions = Transitions::Many(Box::new([(*first, *shape), (edge, id)].into_iter().collect()));
            }
            Transitions::Many(all) => drop(all.insert(edge, id)),
        }
        id
    }

    /// The shape with the properties of `from`, their attributes changed by `change`, under another root.
    pub(crate) fn replay(
        &mut self,
        from: ShapeId,
        root: Root,
        change: impl Fn(PropertyKey, Attributes) -> Attributes,
    ) -> ShapeId {
        (0..self[from].count).fold(self.shared(root), |shape, index| {
            let (key, attributes) = self[from].property(index);
            self.add(shape, key, change(key, attributes))
        })
    }

    /// Gives up the inline slots that no shape under the unshared `root` uses. No offset changes.
    pub(crate) fn trim(&mut self, root: ShapeId) {
        let mut tree = vec![root];
        let mut next = 0;
        while let Some(&shape) = tree.get(next) {
            tree.extend(self[shape].children());
            next += 1;
        }
        let needed = tree.iter().map(|&shape| self[shape].count).max().unwrap_or(0);
        let capacity = Object::rounded_capacity(needed.into()).min(self[root].root.inline_capacity);
        tree.into_iter().for_each(|shape| self.all[shape.0 as usize].root.inline_capacity = capacity);
    }

    /// Changes the prototype of a watched object, whose shape is its own.
    pub(crate) fn set_watched_prototype(&mut self, id: ShapeId, prototype: Value) {
        self.all[id.0 as usize].root.prototype = prototype;
        self.prototypes[id.0 as usize] = prototype;
        self.young.push(id);
    }

    pub(crate) fn set_enumerable_keys(&mut self, id: ShapeId, keys: Record) {
        self.all[id.0 as usize].enumerable_keys = Some(keys);
        self.young.push(id);
    }

    pub(crate) fn set_last_spread(&mut self, id: ShapeId, before: ShapeId, after: ShapeId) {
        self.all[id.0 as usize].last_spread = Some((before, after));
    }

    pub(crate) fn trace_one(&self, id: ShapeId, tracer: &mut Tracer) {
        let shape = &self[id];
        tracer.visit(shape.root.prototype);
        shape.enumerable_keys.inspect(|&keys| tracer.visit(keys));
        if let Some(last) = shape.count.checked_sub(1) {
            tracer.visit(shape.property(last).0.raw());
        }
    }

    /// Visits what new shapes refer to, for a minor collection.
    pub(crate) fn trace_young(&mut self, tracer: &mut Tracer) {
        self.young.iter().for_each(|&id| self.trace_one(id, tracer));
        self.young.clear();
    }

    #[inline(always)]
    fn raise(&self, id: ShapeId, marks: Marks) {
        self.marks[id.0 as usize].update(|old| old | marks);
    }

    #[inline(always)]
    fn has(&self, id: ShapeId, marks: Marks) -> bool {
        self.marks[id.0 as usize].get().intersects(marks)
    }

    /// The barrier for storing a shape's id in something that is not new.
    #[inline(always)]
    pub fn keep(&self, id: ShapeId) -> ShapeId {
        self.raise(id, Marks::KEPT);
        id
    }

    pub(crate) fn is_free(&self, id: ShapeId) -> bool {
        self[id].is_free
    }

    pub fn count(&self) -> usize {
        self.all.len() - self.free.len()
    }

    pub(crate) fn start_marking(&self) {
        let aged =
            |old: Marks| if old.intersects(Marks::NAMED | Marks::KEPT) { Marks::WAS_NAMED } else { Marks::empty() };
        self.marks.iter().for_each(|marks| marks.update(aged));
    }

    /// Keeps a shape and its ancestors through a full collection.
    #[inline(always)]
    pub(crate) fn mark(&self, id: ShapeId, tracer: &mut Tracer) {
        if !self.has(id, Marks::LIVE) {
            self.mark_lineage(id, tracer);
        }
    }

    fn mark_lineage(&self, mut id: ShapeId, tracer: &mut Tracer) {
        while !id.is_primitive() && !self.has(id, Marks::LIVE) {
            debug_assert!(!self[id].is_free);
            self.raise(id, Marks::LIVE);
            self.trace_one(id, tracer);
            id = self[id].parent;
        }
    }

    pub(crate) fn mark_named(&self, id: ShapeId, tracer: &mut Tracer) {
        self.raise(id, Marks::NAMED);
        self.mark(id, tracer);
    }

    /// At the end of a marking in pieces, marks the shapes that what it has traced may have been given since.
    pub(crate) fn mark_unseen(&self, tracer: &mut Tracer) {
        let ids = || (ShapeId::FIRST_OBJECT.0..self.all.len() as u32).map(ShapeId).filter(|&id| !self[id].is_free);
        ids().filter(|&id| self.has(id, Marks::KEPT)).for_each(|id| self.mark(id, tracer));
        // Machine code moves an object only down its own tree.
        let lineage = |id| std::iter::successors(Some(id), |&id| Some(self[id].parent).filter(|it| !it.is_primitive()));
        ids()
            .filter(|&id| self.has(id, Marks::WAS_NAMED) && lineage(id).any(|id| self.has(id, Marks::LIVE)))
            .for_each(|id| self.mark(id, tracer));
    }

    /// Frees what a full collection did not mark. Returns how many are left.
    pub(crate) fn sweep(&mut self) -> usize {
        let is_live: Vec<bool> = self.marks.iter().map(|marks| marks.get().contains(Marks::LIVE)).collect();
        self.roots.retain(|_, id| is_live[id.0 as usize]);
        self.recent_roots.fill(ShapeId::NONE);
        self.young.clear();
        let empty = self[ShapeId::NONE].properties.clone();
        for (index, shape) in self.all.iter_mut().enumerate().skip(ShapeId::FIRST_OBJECT.0 as usize) {
            shape.last_spread = None;
            match &mut shape.transitions {
                _ if shape.is_free => {}
                _ if !is_live[index] => {
                    (shape.is_free, shape.transitions, shape.properties) = (true, Transitions::None, empty.clone());
                    self.free.push(ShapeId(index as u32));
                }
                Transitions::One(_, child) if !is_live[child.0 as usize] => shape.transitions = Transitions::None,
                Transitions::Many(all) => all.retain(|_, child| is_live[child.0 as usize]),
                _ => {}
            }
        }
        self.all.len() - self.free.len()
    }
}
