//! Entering scopes, and resolving names to registers, environment slots or globals.
//!
//! Each environment has a register of its own for as long as its scope is open, so jumps out of a scope undo nothing.
//! Control enters a scope only at its top, so outside a `switch` a register variable is in its dead zone exactly
//! where its declaration has not been generated yet.

use std::sync::Arc;

use foldhash::HashMap;
use smallblock_syntax::Name;
use smallblock_syntax::scope::{Scope, ScopeKind, Usage, Variable, VariableKind};

use super::Generator;
use super::builder::Literal;
use super::layout::{Layout, Link, MAX_DEPTH, Role, Sighting, Slot, UNKNOWN_POSITION, chain};
use super::outline::Entered;
use crate::opcode as op;
use crate::{CompileError, Destination, Destinations, FunctionKind, Register, Source};

/// Once a frame is this large, further variables go to environments. Liveness takes a bit for each, at each instruction.
const MAX_VARIABLE_REGISTERS: usize = 2048;

/// The slots of the instance and static brands, in the environment of a class that has private methods.
pub(super) const BRAND_SLOTS: u32 = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Readiness {
    Initialized,
    /// It holds the hole if it is in its dead zone.
    Unknown,
    /// It is in its dead zone, and its register holds nothing.
    Uninitialized,
}

#[derive(Clone, Copy)]
pub(super) struct Address {
    pub environment: Source,
    pub depth: u16,
    pub slot: u32,
    pub is_settled: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Storage {
    Register(Register),
    Slot(Address),
    Cell(Address),
    Global,
}

#[derive(Clone, Copy)]
pub(super) struct Binding {
    pub name: Name,
    pub kind: VariableKind,
    pub storage: Storage,
    pub readiness: Readiness,
}

pub(super) struct Resolution {
    /// The variables holding the `with` and `eval` objects to search first, innermost first.
    pub objects: Vec<Binding>,
    pub binding: Binding,
}

/// The scopes and the environment that a closure captures.
#[derive(Clone)]
pub(super) struct Enclosure {
    pub link: Option<Link>,
    pub environment: Source,
}

pub(super) struct OpenScope<'a> {
    pub kind: ScopeKind,
    pub block_functions: &'a [u32],
    pub locals: HashMap<Name, Binding>,
    pub layout: Option<(Arc<Layout>, Source)>,
    object: Option<Name>,
    first_register: usize,
    outlined: Option<Entered<'a>>,
    /// Its index in the `DebugInfo`.
    pub description: Option<usize>,
}

/// What a function or program has decided about one of its variables before its scope is entered.
#[derive(Clone, Copy)]
pub(super) enum Placement {
    Ordinary,
    /// It is stored outside this scope.
    Elsewhere,
    /// Its first value is in this register.
    Arrives(Register),
    /// It needs a slot, and is written in ways that scope analysis does not see.
    Aliased,
}

impl Sighting<'_> {
    pub(super) fn binding(&self, name: Name, slot: Slot, environment: Source) -> Binding {
        let is_cell = self.layout.role == Role::Cells;
        let address = Address { environment, depth: self.depth, slot: slot.index, is_settled: slot.is_settled };
        Binding {
            name,
            kind: slot.kind,
            storage: if is_cell { Storage::Cell(address) } else { Storage::Slot(address) },
            readiness: if self.position >= slot.initialized_at { Readiness::Initialized } else { Readiness::Unknown },
        }
    }
}

impl OpenScope<'_> {
    pub(super) fn find(&self, name: Name, position: u32) -> Option<Binding> {
        self.locals.get(&name).copied().or_else(|| self.find_slot(name, position))
    }

    pub(super) fn find_slot(&self, name: Name, position: u32) -> Option<Binding> {
        let (layout, environment) = self.layout.as_ref()?;
        Some(Sighting { layout, depth: 0, position }.binding(name, *layout.slots.get(&name)?, *environment))
    }
}

/// Looks in one scope, noting its object if that could hide what is found here or further out.
fn search(
    name: Name,
    object: Option<Name>,
    objects: &mut Vec<Binding>,
    find: impl Fn(Name) -> Option<Binding>,
) -> Option<Binding> {
    let found = find(name);
    if object.is_some() && found.is_none_or(|binding| binding.kind == VariableKind::OwnName) {
        objects.extend(object.and_then(find));
    }
    found
}

impl<'a> Generator<'a> {
    pub(super) fn resolve(&self, name: Name, position: u32) -> Resolution {
        let mut objects = Vec::new();
        let mut inner = self.scopes.iter().rev();
        let binding = inner
            .find_map(|scope| search(name, scope.object, &mut objects, |name| scope.find(name, position)))
            .or_else(|| {
                chain(self.outer.as_ref())
                    .find_map(|seen| search(name, seen.layout.object, &mut objects, |name| self.find_outer(seen, name)))
            })
            .unwrap_or(Binding {
                name,
                kind: VariableKind::Var,
                storage: Storage::Global,
                readiness: Readiness::Initialized,
            });
        Resolution { objects, binding }
    }

    /// Whether any scope around here has a `with` or `eval` object.
    pub(super) fn may_search_objects(&self) -> bool {
        self.scopes.iter().any(|scope| scope.object.is_some())
            || chain(self.outer.as_ref()).any(|seen| seen.layout.object.is_some())
    }

    pub(super) fn find_outer(&self, seen: Sighting<'_>, name: Name) -> Option<Binding> {
        Some(seen.binding(name, seen.layout.find(name, self.unit.names)?, self.outer_environment))
    }

    /// Resolves a name that no object can hide: a declaration's own, a private name or an implicit variable.
    pub(super) fn binding(&self, name: Name) -> Binding {
        self.resolve(name, 0).binding
    }

    /// What a closure made at `position` captures.
    pub(super) fn enclosure(&self, position: Option<u32>) -> Enclosure {
        match self.scopes.iter().rev().find_map(|scope| scope.layout.as_ref()) {
            Some((layout, environment)) => Enclosure {
                link: Some(Link { layout: layout.clone(), created_at: position }),
                environment: *environment,
            },
            None => Enclosure { link: self.outer.clone(), environment: self.outer_environment },
        }
    }

    pub(super) fn new_layout(&mut self, role: Role, slots: HashMap<Name, Slot>, size: u32) -> Arc<Layout> {
        let mut layout = Layout::new(role, slots, size, self.unit.names.clone(), self.enclosure(None).link);
        layout.owner = self.is_debuggable().then(|| self.info.debug_name().to_string().into());
        if layout.depth > MAX_DEPTH {
            self.fail(CompileError::TooDeep);
        }
        self.unit.budget.keep(layout.size());
        Arc::new(layout)
    }

    pub(super) fn new_environment(&mut self, size: u32, holes: u32) -> Source {
        let (parent, register) = (self.enclosure(None).environment, self.code.temporary());
        self.code.emit(op::NewEnvironment { destination: Destination(register), parent, size, holes });
        register.into()
    }

    /// Opens a scope without variables of its own, other than those in `layout`.
    pub(super) fn push_scope(&mut self, kind: ScopeKind, layout: Option<(Arc<Layout>, Source)>) {
        let (locals, first_register) = (HashMap::default(), self.code.mark());
        self.scopes.push(OpenScope {
            kind,
            block_functions: &[],
            locals,
            layout,
            object: None,
            first_register,
            outlined: None,
            description: None,
        });
    }

    pub(super) fn leave_scope(&mut self) {
        if let Some(scope) = self.scopes.pop() {
            self.code.release(scope.first_register);
            self.note_innermost_scope();
        }
    }

    pub(super) fn in_scope(&mut self, scope: &Scope<'a>, generate: impl FnOnce(&mut Self)) {
        self.enter_scope(scope, Role::Scope(scope.kind), |_| Placement::Ordinary);
        generate(self);
        self.leave_scope();
    }

    /// Opens a scope whose variables are never initialized nor captured.
    pub(super) fn enter_dead_zone(&mut self, scope: &Scope<'a>) {
        self.push_scope(scope.kind, None);
        for variable in scope.variables {
            let register = self.code.temporary();
            self.add_local(variable, register, Readiness::Uninitialized);
        }
    }

    fn add_local(&mut self, variable: &Variable, register: Register, readiness: Readiness) {
        let Variable { name, kind, .. } = *variable;
        self.code.name_register(register, name);
        if let Some(scope) = self.scopes.last_mut() {
            scope.locals.insert(name, Binding { name, kind, storage: Storage::Register(register), readiness });
            if matches!(name, Name::WITH_OBJECT | Name::EVAL_VARIABLES) {
                scope.object = Some(name);
            }
        }
    }

    /// Where the variable's dead zone ends; 0 if it has none.
    pub(super) fn dead_zone_end(&self, variable: &Variable, role: Role) -> u32 {
        match (variable.kind, role) {
            (VariableKind::Let | VariableKind::Const, Role::Scope(ScopeKind::Switch)) | (VariableKind::Import, _) => {
                UNKNOWN_POSITION
            }
            (VariableKind::Let | VariableKind::Const, _) | (VariableKind::Parameter, Role::Parameters) => {
                variable.initialized_at.max(1)
            }
            _ if variable.name == Name::THIS && self.info.kind == FunctionKind::DerivedConstructor => UNKNOWN_POSITION,
            _ => 0,
        }
    }

    /// Allocates a scope's registers and environment. `var`s start as `undefined`; the rest is up to the caller.
    pub(super) fn enter_scope(&mut self, scope: &Scope<'a>, role: Role, place: impl Fn(&Variable) -> Placement) {
        self.push_scope(scope.kind, None);
        let mut captured = Vec::new();
        let is_var = |variable: &&Variable| matches!(variable.kind, VariableKind::Var | VariableKind::BlockFunctionVar);
        let first_var = self.code.mark();
        scope.variables.iter().filter(is_var).for_each(|it| self.place_variable(it, role, place(it), &mut captured));
        let vars = self.code.since(first_var);
        if vars.count > 0 {
            self.code.emit(op::Clear { registers: Destinations(vars) });
        }
        for variable in scope.variables.iter().filter(|it| !is_var(it)) {
            self.place_variable(variable, role, place(variable), &mut captured);
        }
        let layout = (!captured.is_empty()).then(|| self.lay_out(role, captured));
        if let Some(open) = self.scopes.last_mut() {
            open.block_functions = scope.block_functions;
            open.object = open.object.or(layout.as_ref().and_then(|(layout, _)| layout.object));
            open.layout = layout;
        }
        self.describe_scope();
        if let Some(entered) = self.unit.outline.and_then(|outline| self.outline_scope(outline, scope, role))
            && let Some(open) = self.scopes.last_mut()
        {
            open.outlined = Some(entered);
        }
    }

    fn place_variable(
        &mut self,
        variable: &Variable,
        role: Role,
        placement: Placement,
        captured: &mut Vec<(Name, Slot)>,
    ) {
        let initialized_at = self.dead_zone_end(variable, role);
        let readiness = match initialized_at {
            0 => Readiness::Initialized,
            UNKNOWN_POSITION => Readiness::Unknown,
            _ => Readiness::Uninitialized,
        };
        let is_captured = variable.usage.contains(Usage::CAPTURED);
        let is_assigned = variable.usage.contains(Usage::ASSIGNED) && variable.kind != VariableKind::Const;
        let mut is_settled = !is_assigned && variable.kind != VariableKind::Arguments;
        match placement {
            Placement::Elsewhere => return,
            Placement::Arrives(register) if !is_captured => return self.add_local(variable, register, readiness),
            // Closures read the slot; the function itself can go on using the register, which stays equal to it.
            Placement::Arrives(register) if is_settled && initialized_at == 0 && !self.is_debuggable() => {
                self.add_local(variable, register, readiness)
            }
            Placement::Ordinary if !is_captured && self.code.mark() < MAX_VARIABLE_REGISTERS => {
                let register = self.code.temporary();
                if readiness == Readiness::Unknown || self.is_debuggable() {
                    self.code.set(register, Literal::Hole);
                }
                return self.add_local(variable, register, readiness);
            }
            Placement::Aliased => is_settled = false,
            Placement::Ordinary | Placement::Arrives(_) => {}
        }
        captured.push((variable.name, Slot { index: 0, kind: variable.kind, initialized_at, is_settled }));
    }

    fn lay_out(&mut self, role: Role, mut captured: Vec<(Name, Slot)>) -> (Arc<Layout>, Source) {
        captured.sort_by_key(|(_, slot)| slot.initialized_at == 0);
        let holes = captured.partition_point(|(_, slot)| slot.initialized_at != 0) as u32;
        let is_branded =
            |kind| matches!(kind, VariableKind::PrivateMethod { .. } | VariableKind::PrivateAccessor { .. });
        let mut size = if captured.iter().any(|(_, slot)| is_branded(slot.kind)) { BRAND_SLOTS } else { 0 };
        for (_, slot) in &mut captured {
            slot.index = size;
            // A private accessor's setter follows its getter.
            size += 1 + u32::from(matches!(slot.kind, VariableKind::PrivateAccessor { .. }));
        }
        (self.new_layout(role, captured.into_iter().collect(), size), self.new_environment(size, holes))
    }

    /// Notes that the declaration of a register variable has run.
    pub(super) fn mark_initialized(&mut self, name: Name) {
        if let Some(local) = self.scopes.iter_mut().rev().find_map(|scope| scope.locals.get_mut(&name)) {
            local.readiness = Readiness::Initialized;
        }
    }
}
