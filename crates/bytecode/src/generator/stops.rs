//! What the code of a debuggable source has in addition: places to stop, and a record of the scopes.

use super::Generator;
use super::scopes::Storage;
use crate::debug::{DebugInfo, OwnScope, StopKind};
use crate::opcode as op;
use crate::{FunctionInfo, FunctionKind, Place, Source};

use super::{Link, Unit};

impl DebugInfo {
    pub(super) fn begin(unit: Unit<'_>, info: &FunctionInfo, outer: &Option<Link>) -> Box<Self> {
        use FunctionKind::{Arrow, Eval, Module, Script};
        Box::new(Self {
            scopes: Vec::new(),
            runs: Vec::new(),
            outer: outer.clone(),
            names: unit.names.clone(),
            has_receiver: !matches!(info.kind, Script | Eval | Module | Arrow),
            is_strict: info.is_strict,
            in_module: unit.in_module,
            catch_clauses: Vec::new(),
            throw_statements: Vec::new(),
        })
    }
}

impl Generator<'_> {
    pub(super) fn is_debuggable(&self) -> bool {
        self.code.debug.is_some()
    }

    /// Before a statement, or a part of one, that starts at `position`.
    #[inline]
    pub(super) fn stop(&mut self, position: u32) {
        self.stop_for(StopKind::Statement, position, None);
    }

    /// Before the function runs off its end.
    pub(super) fn stop_at_end(&mut self, result: Option<Source>) {
        let is_program = matches!(self.info.kind, FunctionKind::Script | FunctionKind::Eval | FunctionKind::Module);
        self.stop_for(StopKind::Return, self.info.span.end - u32::from(!is_program), result);
    }

    #[inline]
    pub(super) fn stop_for(&mut self, kind: StopKind, position: u32, operand: Option<Source>) {
        if self.is_debuggable() {
            self.emit_stop(kind, position, operand);
        }
    }

    #[cold]
    fn emit_stop(&mut self, kind: StopKind, position: u32, operand: Option<Source>) {
        // The script that only wraps a function is the host's.
        if self.info.kind == FunctionKind::Script && self.unit.source.prologue > 0 {
            return;
        }
        let (operand, feedback) = (operand.unwrap_or_else(|| self.code.undefined()), self.code.feedback());
        self.code.at(position);
        self.code.emit(op::Stop { operand, kind: kind as u16, feedback });
    }

    /// Records the innermost scope, all of whose registers now hold values.
    pub(super) fn describe_scope(&mut self) {
        let (Some(debug), [outer @ .., scope]) = (&mut self.code.debug, &mut *self.scopes) else { return };
        let register_of = |storage| if let Storage::Register(register) = storage { Some(register) } else { None };
        let locals = scope.locals.values().filter_map(|it| Some((it.name, it.kind, register_of(it.storage)?)));
        let mut locals = Vec::from_iter(locals);
        locals.sort_by_key(|local| (local.2, local.0));
        let environment = scope.layout.as_ref().and_then(|(layout, source)| match source.place() {
            Place::Register(register) => Some((layout.clone(), register)),
            Place::Constant(_) => None,
        });
        scope.description = Some(debug.scopes.len());
        let outer = outer.iter().rev().find_map(|scope| scope.description);
        debug.scopes.push(OwnScope { kind: scope.kind, outer, locals, environment });
        self.note_innermost_scope();
    }

    pub(super) fn note_innermost_scope(&mut self) {
        let innermost = || self.scopes.iter().rev().find_map(|scope| scope.description);
        self.code.note(|debug, here| debug.runs.push((here, innermost())));
    }
}
