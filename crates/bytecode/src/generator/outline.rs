//! A record of the scopes that the generator enters and of where it puts their variables, for tools that show them.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use smallblock_syntax::Name;
use smallblock_syntax::scope::{Scope, ScopeKind, Usage, Variable, VariableKind};

use super::Generator;
use super::layout::{Layout, Role, UNKNOWN_POSITION, chain};
use super::scopes::Storage;
use crate::{Register, Text};

pub struct ScopeOutline {
    pub kind: ScopeKind,
    /// The function that it is, or is in.
    pub function: Text,
    /// Where its function starts, or else the innermost statement that has it.
    pub position: u32,
    /// The index of the scope around it.
    pub outer: Option<usize>,
    /// `None` if entering the scope allocates nothing.
    pub environment: Option<EnvironmentOutline>,
    pub variables: Vec<VariableOutline>,
}

pub struct EnvironmentOutline {
    pub size: u32,
    /// The index of the next scope outward whose environment this one keeps alive.
    pub link: Option<usize>,
}

pub struct VariableOutline {
    pub name: String,
    pub kind: VariableKind,
    pub usage: Usage,
    pub dead_zone: DeadZone,
    /// A parameter that is captured and never assigned has two.
    pub homes: Vec<Home>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DeadZone {
    None,
    Until(u32),
    /// No position ends it, so uses are checked as they run.
    Dynamic,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    Register(Register),
    Slot(u32),
    /// An import's or export's, by its slot among the module's cells.
    Cell(u32),
    Global,
}

/// While there is one, inner functions are generated at once, so scopes arrive outermost first.
#[derive(Default)]
pub(crate) struct Outline {
    pub(crate) scopes: RefCell<Vec<ScopeOutline>>,
    open: RefCell<Vec<usize>>,
    /// The start of the innermost statement.
    statement: Cell<u32>,
    /// Holding each layout keeps its address from being used again.
    layouts: RefCell<Vec<(Arc<Layout>, usize)>>,
}

/// Marks a scope as open for as long as the generator has it so.
pub(super) struct Entered<'a>(&'a Outline);

impl Drop for Entered<'_> {
    fn drop(&mut self) {
        if let Some(index) = self.0.open.borrow_mut().pop() {
            self.0.layouts.borrow_mut().retain(|&(_, owner)| owner != index);
        }
    }
}

/// Lasts as long as a statement is being generated, and holds the start of the one around it.
pub(super) struct InStatement<'a>(&'a Outline, u32);

impl Drop for InStatement<'_> {
    fn drop(&mut self) {
        self.0.statement.set(self.1);
    }
}

impl Outline {
    fn environment(&self, layout: &Arc<Layout>, index: usize) -> EnvironmentOutline {
        let mut layouts = self.layouts.borrow_mut();
        let owner = |outer: &Layout| layouts.iter().find(|known| std::ptr::eq(&*known.0, outer)).map(|known| known.1);
        let link = chain(layout.parent.as_ref()).find_map(|seen| owner(seen.layout));
        layouts.push((layout.clone(), index));
        EnvironmentOutline { size: layout.size, link }
    }
}

impl<'a> Generator<'a> {
    /// Also gives the statement a position of its own, which otherwise only what can throw has.
    #[cold]
    pub(super) fn outline_statement(&mut self, outline: &'a Outline, start: u32) -> InStatement<'a> {
        self.code.at(start);
        InStatement(outline, outline.statement.replace(start))
    }

    /// Records the scope that was just entered, unless it is a block that declares nothing.
    #[cold]
    pub(super) fn outline_scope(&self, outline: &'a Outline, scope: &Scope, role: Role) -> Option<Entered<'a>> {
        let open = self.scopes.last().filter(|_| scope.kind.holds_vars() || !scope.variables.is_empty())?;
        let mut scopes = outline.scopes.borrow_mut();
        let index = scopes.len();
        // The home object belongs to the class or literal, which the function only refers to.
        let variables = scope.variables.iter().filter(|variable| variable.name != Name::HOME_OBJECT);
        let position = match scope.kind {
            ScopeKind::Initializer => self.code.position(),
            kind if kind.holds_vars() => self.info.span.start,
            _ => outline.statement.get(),
        };
        scopes.push(ScopeOutline {
            kind: scope.kind,
            function: self.info.name.clone(),
            position,
            outer: outline.open.borrow().last().copied(),
            environment: open.layout.as_ref().map(|(layout, _)| outline.environment(layout, index)),
            variables: variables.map(|variable| self.outline_variable(variable, role)).collect(),
        });
        outline.open.borrow_mut().push(index);
        Some(Entered(outline))
    }

    fn outline_variable(&self, variable: &Variable, role: Role) -> VariableOutline {
        let Variable { name, kind, usage, .. } = *variable;
        let slot = self.scopes.last().and_then(|scope| scope.find_slot(name, 0));
        let mut homes =
            Vec::from_iter([self.binding(name)].into_iter().chain(slot).map(|binding| match binding.storage {
                Storage::Register(register) => Home::Register(register),
                Storage::Slot(address) => Home::Slot(address.slot),
                Storage::Cell(address) => Home::Cell(address.slot),
                Storage::Global => Home::Global,
            }));
        homes.dedup();
        let dead_zone = match self.dead_zone_end(variable, role) {
            0 => DeadZone::None,
            UNKNOWN_POSITION => DeadZone::Dynamic,
            end => DeadZone::Until(end),
        };
        VariableOutline { name: self.unit.names.display(name).into(), kind, usage, dead_zone, homes }
    }
}
