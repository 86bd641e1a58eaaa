//! What a debugger needs to know of a function. Only the code of a debuggable source has it.
//!
//! Such code has a `Stop` before each statement, and gives every variable a value as its scope opens. Liveness then keeps
//! each variable for as long as it is in scope, so every tier can show it.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use smallblock_syntax::scope::{ScopeKind, VariableKind};
use smallblock_syntax::{Context, Name, Names};

use crate::generator::{Layout, Link, Role, Slot, UNKNOWN_POSITION, chain};
use crate::{EvalScope, Offset, Register};

/// What a `Stop` comes before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u16)]
pub enum StopKind {
    Statement,
    /// The `debugger` statement.
    Debugger,
    /// The operand is the result.
    Return,
    /// The operand of these two is the coroutine. They serve stepping, and nothing pauses at them.
    Suspend,
    Resume,
}

impl StopKind {
    pub fn of(word: u16) -> Self {
        let all = [Self::Debugger, Self::Return, Self::Suspend, Self::Resume];
        all.into_iter().find(|&kind| kind as u16 == word).unwrap_or(Self::Statement)
    }

    pub fn can_pause(self) -> bool {
        !matches!(self, Self::Suspend | Self::Resume)
    }
}

/// A scope of the function itself.
#[derive(Debug)]
pub(crate) struct OwnScope {
    pub kind: ScopeKind,
    pub outer: Option<usize>,
    pub locals: Vec<(Name, VariableKind, Register)>,
    pub environment: Option<(Arc<Layout>, Register)>,
}

#[derive(Debug)]
pub struct DebugInfo {
    pub(crate) scopes: Vec<OwnScope>,
    /// The innermost scope from each offset on, ascending.
    pub(crate) runs: Vec<(Offset, Option<usize>)>,
    pub(crate) outer: Option<Link>,
    pub(crate) names: Arc<Names>,
    /// Whether the frame's own `this` is the one that the source means.
    pub(crate) has_receiver: bool,
    pub(crate) is_strict: bool,
    pub in_module: bool,
    /// The handlers that are the source's `catch` clauses.
    pub catch_clauses: Vec<Offset>,
    /// The instructions that are its `throw` statements.
    pub throw_statements: Vec<Offset>,
}

/// Where a frame finds an environment.
#[derive(Clone, Copy)]
pub enum EnvironmentPlace {
    Register(Register),
    /// So many parents out from the one that the closure captured.
    Captured(u16),
}

#[derive(Clone, Copy)]
pub enum VariablePlace {
    Register(Register),
    Slot(EnvironmentPlace, u32),
    /// The slot holds a module's cell.
    Cell(EnvironmentPlace, u32),
}

pub struct ScopeView {
    pub kind: ScopeKind,
    /// For a scope around the function: the name of the function that it belongs to.
    pub owner: Option<String>,
    /// Those that a source can name.
    pub variables: Vec<(String, VariablePlace)>,
    /// The object of a `with`, or the one that holds what `eval` has declared.
    pub object: Option<VariablePlace>,
    pub this: Option<VariablePlace>,
}

/// How to evaluate code in a frame: over a new environment, with copies of `registers` in its slots.
pub struct Evaluation {
    pub scope: Arc<EvalScope>,
    pub parent: EnvironmentPlace,
    pub registers: Vec<Register>,
}

impl ScopeView {
    fn new(kind: ScopeKind, owner: Option<String>) -> Self {
        Self { kind, owner, variables: Vec::new(), object: None, this: None }
    }

    fn add(&mut self, names: &Names, name: Name, place: VariablePlace) {
        match name {
            Name::THIS => self.this = Some(place),
            Name::WITH_OBJECT | Name::EVAL_VARIABLES => self.object = Some(place),
            _ if matches!(names.text(name), [b'.' | b'#' | b'*', ..]) => {}
            _ => self.variables.push((names.display(name).into(), place)),
        }
    }

    fn add_slots(&mut self, layout: &Layout, environment: EnvironmentPlace) {
        let mut slots = Vec::from_iter(&layout.slots);
        slots.sort_by_key(|(_, slot)| slot.index);
        let place = if layout.role == Role::Cells { VariablePlace::Cell } else { VariablePlace::Slot };
        slots.into_iter().for_each(|(&name, slot)| self.add(&layout.names, name, place(environment, slot.index)));
    }
}

impl DebugInfo {
    /// The index of the innermost scope at an instruction.
    pub(crate) fn scope_at(&self, offset: Offset) -> Option<usize> {
        self.runs[..self.runs.partition_point(|run| run.0 <= offset)].last()?.1
    }

    fn open_scopes(&self, innermost: Option<usize>) -> impl Iterator<Item = &OwnScope> {
        std::iter::successors(innermost, |&index| self.scopes[index].outer).map(|index| &self.scopes[index])
    }

    /// The registers that a debugger may read while that scope is the innermost.
    pub(crate) fn kept_registers(&self, innermost: Option<usize>) -> impl Iterator<Item = Register> {
        let own = self.open_scopes(innermost).flat_map(|scope| {
            scope.locals.iter().map(|local| local.2).chain(scope.environment.as_ref().map(|environment| environment.1))
        });
        own.chain([Register::THIS])
    }

    /// The scopes at an instruction, innermost first, up to the global one.
    pub fn scopes_at(&self, offset: Offset) -> Vec<ScopeView> {
        let mut views = Vec::new();
        for scope in self.open_scopes(self.scope_at(offset)) {
            let mut view = ScopeView::new(scope.kind, None);
            scope.locals.iter().for_each(|it| view.add(&self.names, it.0, VariablePlace::Register(it.2)));
            if let Some((layout, register)) = &scope.environment {
                view.add_slots(layout, EnvironmentPlace::Register(*register));
            }
            views.push(view);
        }
        if let Some(outermost) = views.last_mut().filter(|_| self.has_receiver) {
            outermost.this.get_or_insert(VariablePlace::Register(Register::THIS));
        }
        for seen in chain(self.outer.as_ref()) {
            let kind = match seen.layout.role {
                Role::Scope(kind) => kind,
                Role::Parameters => ScopeKind::Function,
                Role::Cells => ScopeKind::Module,
                Role::Home => continue,
            };
            let mut view = ScopeView::new(kind, Some(seen.layout.owner.as_deref().unwrap_or_default().into()));
            view.add_slots(seen.layout, EnvironmentPlace::Captured(seen.depth));
            views.push(view);
        }
        views
    }

    pub fn evaluation_at(&self, offset: Offset) -> Evaluation {
        let (mut slots, mut registers, mut hidden) = (HashMap::default(), Vec::new(), HashSet::default());
        let mut copy = |hidden: &mut HashSet<Name>, (name, kind, register)| {
            if hidden.insert(name) {
                let index = registers.len() as u32;
                slots.insert(name, Slot { index, kind, initialized_at: UNKNOWN_POSITION, is_settled: false });
                registers.push(register);
            }
        };
        let mut innermost = None;
        for scope in self.open_scopes(self.scope_at(offset)) {
            scope.locals.iter().for_each(|&local| copy(&mut hidden, local));
            hidden.extend(scope.environment.iter().flat_map(|(layout, _)| layout.slots.keys()));
            innermost = innermost.or(scope.environment.as_ref());
        }
        if self.has_receiver {
            copy(&mut hidden, (Name::THIS, VariableKind::Implicit, Register::THIS));
        }
        let (link, parent) = match innermost {
            Some((layout, register)) => {
                (Some(Link { layout: layout.clone(), created_at: None }), EnvironmentPlace::Register(*register))
            }
            None => (self.outer.clone(), EnvironmentPlace::Captured(0)),
        };
        // One spare slot makes sure that the layout has an environment.
        let size = registers.len() as u32 + 1;
        let layout = Layout::new(Role::Scope(ScopeKind::Block), slots, size, self.names.clone(), link);
        let outer = Some(Link { layout: Arc::new(layout), created_at: Some(0) });
        let context = if self.is_strict { Context::STRICT } else { Context::empty() };
        Evaluation { scope: Arc::new(EvalScope { outer, context, in_module: self.in_module }), parent, registers }
    }
}
