//! Immutable descriptions of environments, which inner functions and direct `eval` are compiled against.

use std::sync::Arc;

use foldhash::HashMap;
use smallblock_syntax::scope::{ScopeKind, VariableKind};
use smallblock_syntax::{Name, Names};

/// Bounds the `depth` operand, and the recursion that frees a chain.
pub(super) const MAX_DEPTH: u16 = 4000;

/// An `initialized_at` for variables whose state no source position tells.
pub(crate) const UNKNOWN_POSITION: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    pub index: u32,
    pub kind: VariableKind,
    /// Code at or after this position never finds the variable in its dead zone.
    pub initialized_at: u32,
    pub is_settled: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Scope(ScopeKind),
    /// The parameters of a function whose body has a scope of its own.
    Parameters,
    /// A module's imports and exports. Each slot holds a cell.
    Cells,
    /// What the methods of one class or object literal share: the home object and the field initializer.
    Home,
}

#[derive(Debug)]
pub(crate) struct Layout {
    pub role: Role,
    /// Empty if there is no environment at run time.
    pub slots: HashMap<Name, Slot>,
    pub size: u32,
    /// The variable whose object is searched for names that the scope lacks.
    pub object: Option<Name>,
    pub names: Arc<Names>,
    pub parent: Option<Link>,
    pub depth: u16,
    /// In debuggable code, the name of the function that has the scope.
    pub owner: Option<Box<str>>,
}

impl Layout {
    pub(crate) fn new(
        role: Role,
        slots: HashMap<Name, Slot>,
        size: u32,
        names: Arc<Names>,
        parent: Option<Link>,
    ) -> Self {
        let depth = parent.as_ref().map_or(0, |parent| parent.layout.depth.saturating_add(1));
        let object = [Name::WITH_OBJECT, Name::EVAL_VARIABLES].into_iter().find(|name| slots.contains_key(name));
        Self { role, slots, size, object, names, parent, depth, owner: None }
    }

    pub(crate) fn size(&self) -> usize {
        size_of::<Self>() + self.slots.capacity() * size_of::<(Name, Slot)>()
    }

    /// Finds a name from the table `names`, which for `eval` code is not the layout's own.
    pub(super) fn find(&self, name: Name, names: &Arc<Names>) -> Option<Slot> {
        let is_same = name.is_well_known() || Arc::ptr_eq(names, &self.names);
        self.slots.get(&if is_same { name } else { self.names.find(names.text(name))? }).copied()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Link {
    pub layout: Arc<Layout>,
    /// For a link that leaves a function: the source position at which its closure is made. Nothing in the function
    /// runs earlier, so it decides which outer variables may be in their dead zone.
    pub created_at: Option<u32>,
}

/// A layout as seen from some code inside it.
#[derive(Clone, Copy)]
pub(crate) struct Sighting<'l> {
    pub layout: &'l Layout,
    /// The number of environments in between.
    pub depth: u16,
    pub position: u32,
}

/// The layouts from `link` outward.
pub(crate) fn chain(link: Option<&Link>) -> impl Iterator<Item = Sighting<'_>> {
    fn follow(link: &Link, depth: u16, position: u32) -> Sighting<'_> {
        Sighting { layout: &link.layout, depth, position: link.created_at.unwrap_or(position) }
    }
    std::iter::successors(link.map(|link| follow(link, 0, 0)), |inner| {
        Some(follow(inner.layout.parent.as_ref()?, inner.depth + u16::from(inner.layout.size > 0), inner.position))
    })
}

impl Link {
    /// Whether any scope from here outward has a variable or private name spelled `text`.
    pub(crate) fn declares(&self, text: &[u8]) -> bool {
        chain(Some(self))
            .any(|seen| seen.layout.names.find(text).is_some_and(|name| seen.layout.slots.contains_key(&name)))
    }
}
