//! Scope analysis, done while parsing.
//!
//! Uses of names pile up on one stack. When a scope closes it claims those that it declares and leaves one copy of
//! each other name for the scopes around it. Closed scopes do not point outward, so an arrow function can adopt what
//! was parsed as an expression just by opening its scope at an earlier height of the stack.

use std::cell::Cell;

use bumpalo::Bump;

use crate::names::Name;
use crate::scope::{Reference, Scope, ScopeKind, Usage, Variable, VariableKind};

/// Where a declaration is among the open scopes. Depths count from 1; 0 is nowhere.
#[derive(Clone, Copy, Default)]
struct Place {
    depth: u32,
    index: u32,
}

#[derive(Clone, Copy, Default)]
struct NameState {
    innermost: Place,
    /// Where on the stack of references this name was last kept. May be stale, so it is checked before use.
    kept_at: u32,
}

struct Declared {
    variable: Variable,
    shadowed: Place,
    /// The position of the last `var` that declared this variable.
    last_var: Option<u32>,
}

struct OpenScope {
    kind: ScopeKind,
    start: u32,
    var_depth: u32,
    first_reference: usize,
    first_block_function: usize,
    declared: Vec<Declared>,
}

/// A function in a block of sloppy code, which gets a `var` too unless that would clash with a declaration.
struct BlockFunction {
    name: Name,
    start: u32,
    has_left_its_block: bool,
}

/// The name is already declared in a way that excludes this declaration.
pub(crate) struct Conflict;

#[derive(Default)]
pub(crate) struct ScopeBuilder {
    /// Entries beyond `depth` are kept for their allocations.
    open: Vec<OpenScope>,
    depth: u32,
    by_name: Vec<NameState>,
    block_functions: Vec<BlockFunction>,
    pub references: Vec<Reference>,
}

thread_local! {
    /// `by_name` is as long as a whole source's name table, too long to clear for each function that is compiled.
    static SPARE: Cell<Option<ScopeBuilder>> = const { Cell::new(None) };
}

impl ScopeBuilder {
    pub(crate) fn acquire() -> Self {
        SPARE.try_with(Cell::take).ok().flatten().unwrap_or_default()
    }

    /// Keeps the builder for the thread's next parse, if no scope was left open by an error.
    pub(crate) fn release(mut self) {
        if self.depth == 0 {
            self.references.clear();
            let _ = SPARE.try_with(|spare| spare.set(Some(self)));
        }
    }

    #[inline]
    pub(crate) fn refer(&mut self, name: Name, usage: Usage) {
        self.references.push(Reference { name, usage });
    }

    pub(crate) fn open(&mut self, kind: ScopeKind, start: u32) {
        self.open_adopting(kind, start, self.references.len());
    }

    /// Opens a scope that contains the references from `first_reference` on.
    pub(crate) fn open_adopting(&mut self, kind: ScopeKind, start: u32, first_reference: usize) {
        let var_depth = if kind.holds_vars() { self.depth + 1 } else { self.current().var_depth };
        let first_block_function = self.block_functions.len();
        let mut scope =
            OpenScope { kind, start, var_depth, first_reference, first_block_function, declared: Vec::new() };
        match self.open.get_mut(self.depth as usize) {
            Some(spare) => {
                std::mem::swap(&mut scope.declared, &mut spare.declared);
                *spare = scope;
            }
            None => self.open.push(scope),
        }
        self.depth += 1;
    }

    fn scope(&self, depth: u32) -> &OpenScope {
        &self.open[depth as usize - 1]
    }

    fn current(&self) -> &OpenScope {
        self.scope(self.depth)
    }

    pub(crate) fn kind(&self) -> ScopeKind {
        self.current().kind
    }

    #[inline]
    fn state(&mut self, name: Name) -> &mut NameState {
        if name.index() >= self.by_name.len() {
            self.by_name.resize((name.index() + 1).next_power_of_two(), NameState::default());
        }
        &mut self.by_name[name.index()]
    }

    fn at(&mut self, place: Place) -> &mut Declared {
        &mut self.open[place.depth as usize - 1].declared[place.index as usize]
    }

    /// The current scope's variable of this name.
    pub(crate) fn local(&mut self, name: Name) -> Option<&mut Variable> {
        let place = self.state(name).innermost;
        (place.depth == self.depth).then(|| &mut self.at(place).variable)
    }

    fn push(&mut self, depth: u32, name: Name, kind: VariableKind, shadowed: Place) -> Place {
        let declared = &mut self.open[depth as usize - 1].declared;
        let variable = Variable { name, kind, usage: Usage::empty(), initialized_at: 0 };
        declared.push(Declared { variable, shadowed, last_var: None });
        Place { depth, index: declared.len() as u32 - 1 }
    }

    /// Adds a variable that the current scope does not have yet.
    pub(crate) fn add(&mut self, name: Name, kind: VariableKind) -> &mut Variable {
        let shadowed = self.state(name).innermost;
        let place = self.push(self.depth, name, kind, shadowed);
        self.state(name).innermost = place;
        &mut self.at(place).variable
    }

    pub(crate) fn declare(&mut self, name: Name, kind: VariableKind, position: u32) -> Result<(), Conflict> {
        match kind {
            VariableKind::Var | VariableKind::Function => self.declare_var(name, kind, position),
            _ => self.declare_lexical(name, kind, position),
        }
    }

    fn declare_var(&mut self, name: Name, kind: VariableKind, position: u32) -> Result<(), Conflict> {
        let var_depth = self.current().var_depth;
        let (mut place, mut inner) = (self.state(name).innermost, None);
        while place.depth >= var_depth && self.at(place).variable.kind == VariableKind::CatchParameter {
            self.at(place).variable.usage |= Usage::ASSIGNED;
            inner = Some(place);
            place = self.at(place).shadowed;
        }
        if place.depth < var_depth {
            place = self.push(var_depth, name, kind, place);
            match inner {
                Some(inner) => self.at(inner).shadowed = place,
                None => self.state(name).innermost = place,
            }
        } else {
            self.at(place).variable.usage |= Usage::ASSIGNED;
        }
        let declared = self.at(place);
        declared.last_var = Some(position);
        match declared.variable.kind {
            existing if existing.is_lexical() => return Err(Conflict),
            VariableKind::Var => declared.variable.kind = kind,
            _ => {}
        }
        Ok(())
    }

    fn declare_lexical(&mut self, name: Name, kind: VariableKind, position: u32) -> Result<(), Conflict> {
        let mut place = self.state(name).innermost;
        let is_block_function = kind == VariableKind::SloppyBlockFunction;
        if is_block_function {
            self.block_functions.push(BlockFunction { name, start: position, has_left_its_block: false });
        }
        if place.depth == self.depth {
            return if is_block_function && self.at(place).variable.kind == kind { Ok(()) } else { Err(Conflict) };
        }
        if self.is_own_parameter(place) {
            return Err(Conflict);
        }
        let (start, var_depth) = (self.current().start, self.current().var_depth);
        while place.depth >= var_depth {
            let declared = self.at(place);
            if declared.last_var.is_some_and(|position| position >= start) {
                return Err(Conflict);
            }
            if declared.variable.kind != VariableKind::CatchParameter {
                break;
            }
            place = declared.shadowed;
        }
        self.add(name, kind);
        Ok(())
    }

    /// Whether `place` is a parameter of the function or catch clause whose body is the current scope.
    fn is_own_parameter(&self, place: Place) -> bool {
        place.depth != 0
            && place.depth + 1 == self.depth
            && matches!(
                (self.scope(place.depth).kind, self.kind()),
                (_, ScopeKind::Body) | (ScopeKind::Catch, ScopeKind::Block)
            )
    }

    pub(crate) fn declared_count(&self) -> usize {
        self.current().declared.len()
    }

    /// Notes where the current scope's variables from the `first` on have their values.
    pub(crate) fn mark_initialized(&mut self, first: usize, position: u32) {
        for declared in &mut self.open[self.depth as usize - 1].declared[first..] {
            declared.variable.initialized_at = position;
        }
    }

    /// Closes the current scope. Its variables are kept only if there is an arena to keep them in.
    #[inline]
    pub(crate) fn close<'a>(&mut self, own_name: Option<Name>, arena: Option<&'a Bump>) -> Scope<'a> {
        let scope = self.current();
        if scope.declared.is_empty() && !scope.kind.holds_vars() {
            let kind = scope.kind;
            self.depth -= 1;
            return Scope { kind, variables: &[], block_functions: &[] };
        }
        self.close_with_variables(own_name, arena)
    }

    fn close_with_variables<'a>(&mut self, own_name: Option<Name>, arena: Option<&'a Bump>) -> Scope<'a> {
        let kind = self.kind();
        let mut scope = Scope { kind, variables: &[], block_functions: &[] };
        let first = self.current().first_block_function;
        if self.block_functions.len() > first {
            self.hoist_block_functions(first);
            if kind.holds_vars() {
                let starts = self.block_functions.drain(first..).map(|function| function.start);
                scope.block_functions = arena.map_or(&[], |arena| arena.alloc_slice_fill_iter(starts));
            }
        }
        self.resolve(own_name);
        if kind == ScopeKind::Body && self.local(Name::ARGUMENTS).is_some_and(|v| v.kind == VariableKind::Var) {
            // The variable starts as a copy of the arguments object.
            self.refer(Name::ARGUMENTS, Usage::ESCAPES);
        }
        self.depth -= 1;
        let declared = &mut self.open[self.depth as usize].declared;
        if let Some(arena) = arena {
            scope.variables = arena.alloc_slice_fill_iter(declared.iter().map(|declared| declared.variable));
        }
        for declared in declared.drain(..) {
            self.by_name[declared.variable.name.index()].innermost = declared.shadowed;
        }
        scope
    }

    /// Drops the block functions that the current scope stops, and gives the rest their `var` if it belongs here.
    fn hoist_block_functions(&mut self, first: usize) {
        let kind = self.kind();
        let mut functions = self.block_functions.split_off(first);
        functions.retain_mut(|function| {
            if !std::mem::replace(&mut function.has_left_its_block, true) {
                return true;
            }
            let name = function.name;
            let mut place = self.state(name).innermost;
            if place.depth == self.depth {
                let declared = self.at(place);
                if declared.variable.kind.is_lexical() || declared.variable.kind == VariableKind::Parameter {
                    return false;
                }
                place = declared.shadowed;
            }
            if !kind.holds_vars() {
                return true;
            }
            let owner = if kind == ScopeKind::Body { self.scope(self.depth - 1).kind } else { kind };
            if self.is_own_parameter(place) || (name == Name::ARGUMENTS && owner == ScopeKind::Function) {
                return false;
            }
            match self.local(name) {
                Some(variable) => variable.usage |= Usage::ASSIGNED,
                None => self.add(name, VariableKind::BlockFunctionVar).usage = Usage::ASSIGNED,
            }
            true
        });
        self.block_functions.append(&mut functions);
    }

    /// The variable that a scope of this kind declares just because `name` is used in it.
    fn implicit_kind(scope: ScopeKind, name: Name) -> Option<VariableKind> {
        use ScopeKind::{Arrow, Body, Function, Initializer};
        match (name, scope) {
            (Name::ARGUMENTS, Function) => Some(VariableKind::Arguments),
            (Name::THIS | Name::NEW_TARGET | Name::HOME_OBJECT | Name::ACTIVE_FUNCTION, Function | Initializer)
            | (Name::EVAL_VARIABLES, Function | Arrow | Body) => Some(VariableKind::Implicit),
            _ => None,
        }
    }

    fn resolve(&mut self, own_name: Option<Name>) {
        let (kind, first) = (self.kind(), self.current().first_reference);
        let leaves_function = matches!(kind, ScopeKind::Function | ScopeKind::Arrow | ScopeKind::Initializer);
        let crossing = if leaves_function { Usage::CAPTURED } else { Usage::empty() };
        let (mut kept, mut passing, mut has_eval) = (first, Usage::empty(), false);
        for index in first..self.references.len() {
            let Reference { name, usage } = self.references[index];
            let state = *self.state(name);
            if state.innermost.depth == self.depth {
                let variable = &mut self.at(state.innermost).variable;
                variable.usage |= usage;
                if name == Name::ARGUMENTS && kind == ScopeKind::Function && variable.kind == VariableKind::Var {
                    variable.kind = VariableKind::Arguments;
                }
                continue;
            }
            if name.is_well_known() {
                has_eval |= name == Name::DIRECT_EVAL;
                if let Some(implicit) = Self::implicit_kind(kind, name) {
                    self.add(name, implicit).usage = usage;
                    continue;
                }
            }
            if Some(name) == own_name {
                self.add(name, VariableKind::OwnName).usage = usage;
                continue;
            }
            passing |= usage;
            match self.references[..kept].get_mut(state.kept_at as usize) {
                Some(earlier) if earlier.name == name && state.kept_at as usize >= first => earlier.usage |= usage,
                _ => {
                    self.references[kept] = Reference { name, usage: usage | crossing };
                    self.by_name[name.index()].kept_at = kept as u32;
                    kept += 1;
                }
            }
        }
        self.references.truncate(kept);
        if let Some(name) = own_name.filter(|&name| has_eval && self.local(name).is_none()) {
            self.add(name, VariableKind::OwnName);
        }
        if has_eval || (kind == ScopeKind::With && passing.contains(Usage::CAPTURED)) {
            for declared in &mut self.open[self.depth as usize - 1].declared {
                declared.variable.usage = Usage::all();
            }
        }
    }
}
