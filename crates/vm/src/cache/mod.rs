//! Inline caches, as data. A lookup yields a [`Plan`]: a shape to check and an action to take.
//!
//! The interpreter executes plans, baseline code's stubs read them, and the optimizer turns them into IR. A site holds
//! one plan inline and chains a few more; after that it uses the isolate's shared table.

mod element;
mod planner;
pub mod shared;
pub mod site;

use std::cell::Cell;
use std::mem::offset_of;

pub use element::{ElementSite, Seen, has_element, load_element, store_element, test_element};
pub(crate) use shared::SharedCache;

use crate::cell::{Gc, Header};
use crate::gc::Tracer;
use crate::object::{Array, Object, PropertyCell};
use crate::record::Accessor;
use crate::shape::{Location, ShapeId};
use crate::{Completion, Value, Vm};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Action {
    /// Read or write the slot at the offset.
    Inline,
    /// Read or write the cell, unless it holds the hole.
    Cell,
    OutOfLine,
    ArrayLength,
    StringLength,
    /// Unless the cell holds the hole, write the slot at the offset and move to the next shape.
    AddInline,
    AddOutOfLine,
    /// Call a half of the accessor that is in the cell, or in the slot.
    CellAccessor,
    InlineAccessor,
    OutOfLineAccessor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum StoreMode {
    Sloppy,
    Strict,
    SetPrivate,
    /// From here on, modes define.
    Define,
    DefinePrivate,
}

impl StoreMode {
    #[inline(always)]
    pub fn assignment(is_strict: bool) -> Self {
        if is_strict { Self::Strict } else { Self::Sloppy }
    }

    #[inline(always)]
    pub fn is_assignment(self) -> bool {
        matches!(self, Self::Sloppy | Self::Strict)
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Plan {
    pub shape: ShapeId,
    pub offset: u16,
    pub action: Action,
    /// In a site's first plan: how often the site has missed, or `MEGAMORPHIC`.
    pub misses: u8,
    pub cell: Option<PropertyCell>,
    /// At a site, the next plan's cell. In the shared table, the key.
    pub link: Option<Value>,
    pub next_shape: ShapeId,
    /// In a site's first plan: whether some access there could not be cached.
    pub has_failed: bool,
}

#[repr(C)]
struct PlanCell {
    header: Header,
    plan: Cell<Plan>,
}

const _: () = assert!(size_of::<Plan>() == 32);

impl Plan {
    pub const SHAPE: usize = offset_of!(Self, shape);
    pub const OFFSET: usize = offset_of!(Self, offset);
    pub const ACTION: usize = offset_of!(Self, action);
    pub const MISSES: usize = offset_of!(Self, misses);
    pub const CELL: usize = offset_of!(Self, cell);
    pub const LINK: usize = offset_of!(Self, link);
    pub const NEXT_SHAPE: usize = offset_of!(Self, next_shape);
    /// Where the plan is in the cell that a link refers to.
    pub const IN_CELL: usize = offset_of!(PlanCell, plan);
    pub const MEGAMORPHIC: u8 = u8::MAX;

    const EMPTY: Self = Self::new(ShapeId::NONE, Action::Inline, 0, None);

    const fn new(shape: ShapeId, action: Action, offset: u16, cell: Option<PropertyCell>) -> Self {
        Self { shape, offset, action, misses: 0, cell, link: None, next_shape: ShapeId::NONE, has_failed: false }
    }

    /// Where the slot is, for an action that has one.
    #[inline(always)]
    pub fn location(&self) -> Location {
        match self.action {
            Action::OutOfLine | Action::AddOutOfLine | Action::OutOfLineAccessor => Location::OutOfLine(self.offset),
            _ => Location::Inline(self.offset),
        }
    }

    /// The value in the plan's cell, unless that holds the hole.
    #[inline(always)]
    fn cell_value(&self) -> Option<Value> {
        self.cell?.value().present()
    }

    pub fn is_stale(&self) -> bool {
        self.cell.is_some_and(PropertyCell::is_dead)
    }

    /// A receiver whose shape matched a plan for a slot.
    #[inline(always)]
    #[expect(unsafe_code)]
    fn object(receiver: Value) -> Object {
        // SAFETY: only objects have the shapes that such plans are made for.
        unsafe { receiver.as_object().unwrap_unchecked() }
    }

    /// What a load finds for a receiver of the plan's shape: a value or an `Accessor`. `None` if the plan is stale.
    #[inline(always)]
    fn find(&self, receiver: Value) -> Option<Value> {
        match self.action {
            Action::Inline => Some(Self::object(receiver).read(Location::Inline(self.offset))),
            Action::Cell | Action::CellAccessor => self.cell_value(),
            Action::ArrayLength => Some(Array::of_layout(Self::object(receiver)).length().into()),
            Action::StringLength => receiver.as_string().map(|string| string.len().into()),
            _ => Some(Self::object(receiver).read(self.location())),
        }
    }

    /// What a load would find now, if the receiver has the plan's shape: a value or an `Accessor`.
    pub fn peek(&self, receiver: Value) -> Option<Value> {
        (ShapeId::of(receiver) == self.shape).then(|| self.find(receiver))?
    }

    #[inline(always)]
    pub fn calls_accessor(&self) -> bool {
        self.action as u8 >= Action::CellAccessor as u8
    }

    #[inline(always)]
    fn load(&self, vm: &mut Vm, receiver: Value) -> Option<Completion> {
        let found = self.find(receiver)?;
        if !self.calls_accessor() {
            return Some(Ok(found));
        }
        Some(
            found
                .cast::<Accessor>()?
                .getter()
                .defined()
                .map_or(Ok(Value::UNDEFINED), |getter| getter.call(vm, receiver, &[])),
        )
    }

    #[inline(always)]
    fn store(&self, vm: &mut Vm, receiver: Value, value: Value) -> Option<Completion<()>> {
        match self.action {
            Action::Inline | Action::OutOfLine => Self::object(receiver).write(vm, self.location(), value),
            Action::AddInline | Action::AddOutOfLine => {
                self.cell_value()?;
                Self::object(receiver).extend(vm, self.next_shape, self.location(), value);
            }
            Action::Cell => self.cell_value().and(self.cell)?.assign(vm, value),
            _ => {
                return Some(
                    self.find(receiver)?.cast::<Accessor>()?.setter().defined()?.call(vm, receiver, &[value]).map(drop),
                );
            }
        }
        Some(Ok(()))
    }

    #[inline(always)]
    #[expect(unsafe_code)]
    fn next<'a>(&self) -> Option<&'a Cell<Plan>> {
        // SAFETY: a site's links are plan cells, which the site keeps alive.
        self.link.map(|link| unsafe { &(*(link.bits() as *const PlanCell)).plan })
    }

    /// A site's plans, starting with this one, newest first.
    pub fn chain(self) -> impl Iterator<Item = Plan> {
        std::iter::successors(Some(self), |plan| plan.next().map(Cell::get)).filter(|plan| plan.shape != ShapeId::NONE)
    }

    /// The barrier for storing the plan.
    fn keep(&self, vm: &mut Vm) {
        [self.shape, self.next_shape].into_iter().for_each(|shape| _ = vm.shapes.keep(shape));
        self.cell.map(Value::from).into_iter().chain(self.link).for_each(|value| crate::gc::keep(vm, value));
    }

    pub(crate) fn trace(&self, tracer: &mut Tracer) {
        tracer.visit_shape(self.shape);
        tracer.visit_shape(self.next_shape);
        self.cell.map(Value::from).into_iter().chain(self.link).for_each(|value| tracer.visit(value));
    }
}

#[expect(unsafe_code)]
pub(crate) fn trace_plan_cell(cell: Gc<Header>, tracer: &mut Tracer) {
    // SAFETY: the caller checked the kind.
    unsafe { Gc::<PlanCell>::from_address(cell.address()) }.plan.get().trace(tracer);
}
