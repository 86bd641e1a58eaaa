//! What each kind of cell refers to.

#![expect(unsafe_code)]

use std::collections::VecDeque;

use smallblock_heap::{Collection, Marker, State};

use crate::cell::{Gc, Header, Kind};
use crate::function::{Function, FunctionData};
use crate::object::{Array, Object};
use crate::realm::Realm;
use crate::record::Owned;
use crate::shape::{ShapeId, Shapes};
use crate::string::JsString;
use crate::table::Table;
use crate::{Value, cache};

/// An old array or table with more entries than this is traced in pieces of this size.
const PIECE: usize = 4096;

/// Whether any internal field is something other than a value. If so, only the first may be one.
#[inline(always)]
pub(crate) fn has_raw_fields(kind: Kind) -> bool {
    kind.has_array_layout() || kind.is_callable() || (Kind::ArrayBuffer..=Kind::BigUint64Array).contains(&kind)
}

/// A large array or table, of which the entries below `end` have yet to be traced.
struct Scan {
    cell: Gc<Header>,
    end: usize,
}

/// What a marking of the old generation carries from one pause to the next.
#[derive(Default)]
pub(super) struct Backlog {
    scans: Vec<Scan>,
    pub weak_tables: Vec<Table>,
}

/// What a cell or root shows its references to.
pub struct Tracer {
    pub(super) marker: Marker,
    pub(super) backlog: Backlog,
    pub(super) shapes: Vec<ShapeId>,
    /// When set, every reference is left on the worklist, to be checked or listed.
    pub(super) is_verifying: bool,
    /// Arrays whose elements are on their way into the cache.
    arrays: VecDeque<Array>,
}

impl Tracer {
    pub(super) fn new(marker: Marker, backlog: Backlog) -> Self {
        Self { marker, backlog, shapes: Vec::new(), is_verifying: false, arrays: VecDeque::new() }
    }

    #[inline(always)]
    pub fn visit(&mut self, value: impl Into<Value>) {
        if let Some(cell) = value.into().as_cell() {
            // SAFETY: a live cell refers only to live cells.
            unsafe { self.marker.mark(cell.address()) };
        }
    }

    #[inline(always)]
    pub(crate) fn visit_leaf(&mut self, cell: Gc<Header>) {
        if self.is_verifying {
            return self.visit(cell);
        }
        // SAFETY: as for `visit`.
        unsafe { self.marker.mark_leaf(cell.address()) };
    }

    /// For a shape that code or a cache names.
    #[inline]
    pub fn visit_shape(&mut self, shape: ShapeId) {
        if self.marks_old() {
            self.shapes.push(shape);
        }
    }

    #[inline(always)]
    pub(crate) fn visit_all(&mut self, values: &[Value]) {
        self.visit_words(values.as_ptr() as usize, 0, size_of_val(values));
    }

    /// Visits the words from byte `start` up to `end` past `base`, each a value or zero.
    #[inline(always)]
    fn visit_words(&mut self, base: usize, start: usize, end: usize) {
        // SAFETY: the range lies within a cell, and a live cell refers only to live cells.
        unsafe {
            let words = std::slice::from_raw_parts((base + start) as *const usize, (end - start) / size_of::<Value>());
            self.marker.mark_among(words, |word| (word != 0) & (word as u64 & Value::NOT_CELL_MASK == 0));
        }
    }

    /// Once marking is over: whether the value survives.
    #[inline]
    pub fn is_live(&self, value: impl Into<Value>) -> bool {
        // SAFETY: nothing is freed until the collection finishes.
        value.into().as_cell().is_none_or(|cell| unsafe { self.marker.survives(cell.address()) })
    }

    /// Once marking is over: what is being freed.
    #[inline]
    pub fn collection(&self) -> Collection {
        self.marker.collection()
    }

    /// Whether references that `keep` was the barrier for are to be visited.
    #[inline]
    pub fn marks_old(&self) -> bool {
        self.marker.marks_old() || self.is_verifying
    }

    /// Whether no tracing is left for a later pause.
    pub(super) fn is_exhausted(&self) -> bool {
        self.marker.is_exhausted() && self.backlog.scans.is_empty()
    }

    #[inline(always)]
    fn visit_elements(&mut self, array: Array, is_recent: bool) {
        const IN_FLIGHT: usize = 8;
        if array.stored().len() > PIECE && !is_recent {
            array.take_rearranged();
            array.trace_storage(self);
            return self.backlog.scans.push(Scan { cell: array.0.header(), end: array.stored().len() });
        }
        array.prefetch_elements();
        self.arrays.push_back(array);
        if self.arrays.len() > IN_FLIGHT || self.is_verifying {
            self.arrays.pop_front().inspect(|&array| self.trace_elements(array));
        }
    }

    #[inline(always)]
    fn trace_elements(&mut self, array: Array) {
        array.trace_storage(self);
        self.visit_all(array.stored());
    }

    fn visit_table(&mut self, table: Table, is_recent: bool) {
        if let Some(successor) = table.successor() {
            // A replaced table's keys are only compared with the hole from now on.
            self.visit(successor);
        } else if table.0.header().kind == Kind::WeakTable && self.marker.marks_old() {
            self.backlog.weak_tables.push(table);
            let is_young = |value: &Value| value.as_cell().is_some_and(|cell| cell.state() == State::YOUNG);
            if is_recent && self.collection() == Collection::Minor {
                table.contents(0..table.used()).filter(is_young).for_each(|value| self.visit(value));
            }
        } else if table.used() > PIECE && !is_recent {
            self.backlog.scans.push(Scan { cell: table.0.header(), end: table.used() });
        } else {
            table.contents(0..table.used()).for_each(|value| self.visit(value));
        }
    }

    /// Traces the last piece that a scan has not. Removing entries from the front cannot carry one past it.
    fn scan(&mut self, Scan { cell, end }: Scan) {
        let mut start = end.saturating_sub(PIECE);
        if let Some(table) = Value::from(cell).cast::<Table>() {
            table.contents(start..end).filter(|_| table.successor().is_none()).for_each(|value| self.visit(value));
        } else if let Some(array) = Value::from(cell).as_object().filter(|_| cell.kind.has_array_layout()) {
            let (array, mut end) = (Array::of_layout(array), end);
            if array.take_rearranged() {
                (start, end) = (0, usize::MAX);
            }
            let stored = array.stored();
            self.visit_all(&stored[start.min(stored.len())..end.min(stored.len())]);
        }
        self.marker.spend(PIECE / 16);
        self.backlog.scans.extend((start > 0).then_some(Scan { cell, end: start }));
    }

    /// `is_recent` says that the cell may hold the only reference to a young one, and so cannot wait.
    #[inline(always)]
    pub(super) fn trace(&mut self, shapes: &Shapes, cell: Gc<Header>, is_recent: bool) {
        const HEADER: usize = size_of::<Header>();
        let (value, base) = (Value::from(cell), cell.address());
        // SAFETY: cells on the worklist are in the heap.
        let size = || unsafe { Marker::size_of(base) };
        if cell.kind.is_object() && self.marker.marks_old() {
            shapes.mark(cell.shape(), self);
        }
        match cell.kind {
            Kind::Object => self.visit_words(base, HEADER, size()),
            Kind::Storage | Kind::BigInt => {}
            Kind::String => value.cast().into_iter().for_each(|string: JsString| string.trace(self)),
            Kind::Array | Kind::Arguments => {
                value.cast().into_iter().for_each(|object| self.visit_elements(Array::of_layout(object), is_recent));
                self.visit_words(base, HEADER, Object::field_offset(0));
                self.visit_words(base, Array::SIZE, size());
            }
            kind if kind.is_callable() => {
                self.visit_words(base, HEADER, Object::field_offset(3));
                value.cast().and_then(Function::instance_shape).inspect(|&shape| self.visit_shape(shape));
            }
            _ => self.trace_other(cell, size(), is_recent),
        }
    }

    fn trace_other(&mut self, cell: Gc<Header>, size: usize, is_recent: bool) {
        const HEADER: usize = size_of::<Header>();
        let (value, base) = (Value::from(cell), cell.address());
        match cell.kind {
            Kind::Symbol => self.visit_words(base, HEADER, 2 * HEADER),
            Kind::Table | Kind::WeakTable => value.cast().into_iter().for_each(|it| self.visit_table(it, is_recent)),
            Kind::Plan => cache::trace_plan_cell(cell, self),
            Kind::FunctionData => value.cast().into_iter().for_each(|data: Gc<FunctionData>| data.trace(self)),
            Kind::Realm => value.cast().into_iter().for_each(|realm: Realm| realm.trace(self)),
            Kind::Owned => value.cast().into_iter().for_each(|owned: Owned| owned.0.payload.trace(self)),
            kind if has_raw_fields(kind) => {
                self.visit_words(base, HEADER, Object::field_offset(1));
                self.visit_words(base, Object::size(kind, 0), size);
            }
            _ => self.visit_words(base, HEADER, size),
        }
    }

    /// Traces all that this pause is to.
    pub(super) fn drain(&mut self, shapes: &Shapes) {
        self.drain_watching(shapes, |_, _| {});
    }

    /// `watch` is told the address of each cell that is traced.
    #[inline(always)]
    pub(super) fn drain_watching(&mut self, shapes: &Shapes, mut watch: impl FnMut(&mut Self, usize)) {
        loop {
            while let Some((address, is_recent)) = self.marker.pop() {
                watch(self, address);
                // SAFETY: only cells are marked.
                self.trace(shapes, unsafe { Gc::from_address(address) }, is_recent);
            }
            if self.arrays.is_empty() && self.shapes.is_empty() {
                let Some(scan) = self.backlog.scans.pop_if(|_| self.marker.has_budget()) else { return };
                self.scan(scan);
            }
            while let Some(array) = self.arrays.pop_front() {
                self.trace_elements(array);
            }
            while let Some(shape) = self.shapes.pop() {
                shapes.mark_named(shape, self);
            }
        }
    }
}
