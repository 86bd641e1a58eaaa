//! The calls and variables of a paused script.

use smallblock_bytecode::FunctionInfo;
use smallblock_bytecode::debug::ScopeView;
use smallblock_bytecode::syntax::scope::ScopeKind as Kind;
use smallblock_vm::debugger::{self, Reason, ScriptId};
use smallblock_vm::error::source::Position;
use smallblock_vm::object::own;
use smallblock_vm::{self as vm, Intrinsic, Vm};

use super::Point;
use crate::isolate::IsolateId;
use crate::{Error, Function, HandleScope, Local, Object, Result, Value};

/// Lent to [`Debugger::paused`](super::Debugger::paused). Frames are numbered from the innermost, which is 0. Builtins have
/// none, and a call that was optimized or inlined is like any other.
pub struct Pause {
    pause: debugger::Pause,
    frames: Vec<debugger::CallFrame>,
    isolate: IsolateId,
}

#[derive(Clone, Copy, Debug)]
pub enum PauseReason<'s> {
    /// A step has ended, or a pause was requested. There may be a breakpoint here too.
    Step,
    Breakpoint,
    DebuggerStatement,
    Exception {
        value: Local<'s, Value>,
        is_caught: bool,
    },
}

#[derive(Clone, Debug)]
pub struct CallFrame<'s> {
    pub function: Local<'s, Function>,
    /// As a stack trace has it, which may be empty.
    pub name: String,
    pub script: ScriptId,
    pub point: Point,
    pub function_start: Point,
    pub function_end: Point,
    /// What the function is about to return, if it is.
    pub result: Option<Local<'s, Value>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    Local,
    Block,
    Catch,
    With,
    Eval,
    Closure,
    Module,
    /// The `let`, `const` and classes of all classic scripts.
    Script,
    Global,
}

#[derive(Clone, Debug)]
pub struct Scope<'s> {
    pub kind: ScopeKind,
    /// The function that it belongs to, if that has a name.
    pub name: String,
    /// A scope around the function has only those that some closure uses.
    pub variables: Vec<Variable<'s>>,
    /// Its properties are variables too: the global object, that of a `with`, or the one for what `eval` has declared.
    pub object: Option<Local<'s, Object>>,
}

#[derive(Clone, Debug)]
pub struct Variable<'s> {
    pub name: String,
    /// `None` in its dead zone.
    pub value: Option<Local<'s, Value>>,
}

/// The current context's top-level `let`, `const` and classes.
pub fn script_variables<'s>(scope: &mut HandleScope<'s>) -> Vec<Variable<'s>> {
    let lexicals = scope.vm.realm().lexicals();
    variables_in(scope, lexicals)
}

fn variables_in<'s>(scope: &mut HandleScope<'s>, lexicals: vm::Object) -> Vec<Variable<'s>> {
    let keys = own::stored_keys(scope.vm, lexicals);
    let variable = |(key, _): (vm::PropertyKey, _)| {
        let value = own::get(scope.vm, lexicals, key).and_then(|property| property.value.present());
        Variable { name: key.to_string(), value: value.map(|value| scope.hold(value)) }
    };
    keys.into_iter().map(variable).collect()
}

/// The scopes that are worth showing, with the two parts of a module's as one.
fn shown_scopes(frame: debugger::CallFrame) -> Vec<(ScopeKind, ScopeView)> {
    let mut shown = Vec::<(ScopeKind, ScopeView)>::new();
    for view in frame.scopes() {
        let kind = match (view.kind, view.owner.is_some()) {
            (Kind::Script, _) => continue,
            (Kind::Module, _) => ScopeKind::Module,
            (Kind::With, _) => ScopeKind::With,
            (Kind::Catch, _) => ScopeKind::Catch,
            (Kind::Eval, _) => ScopeKind::Eval,
            (Kind::Function | Kind::Arrow | Kind::Initializer, false) => ScopeKind::Local,
            (Kind::Function | Kind::Arrow | Kind::Initializer | Kind::Body, true) => ScopeKind::Closure,
            (Kind::Block | Kind::Switch | Kind::Class | Kind::Body, _) => ScopeKind::Block,
        };
        match shown.last_mut() {
            Some((ScopeKind::Module, module)) if kind == ScopeKind::Module => module.variables.extend(view.variables),
            _ if kind != ScopeKind::Local && view.variables.is_empty() && view.object.is_none() => {}
            _ => shown.push((kind, view)),
        }
    }
    shown
}

impl Pause {
    pub(super) fn new(scope: &HandleScope, pause: debugger::Pause) -> Self {
        Self { pause, frames: debugger::call_frames(scope.vm), isolate: scope.isolate }
    }

    fn check(&self, scope: &HandleScope) {
        assert!(self.isolate == scope.isolate, "a pause was used with another isolate");
    }

    fn frame(&self, scope: &HandleScope, index: usize) -> Result<debugger::CallFrame> {
        self.check(scope);
        self.frames.get(index).copied().ok_or_else(|| Error::new("There is no such call frame"))
    }

    pub fn reason<'s>(&self, scope: &mut HandleScope<'s>) -> PauseReason<'s> {
        self.check(scope);
        match self.pause.reason {
            Reason::Step => PauseReason::Step,
            Reason::Breakpoint => PauseReason::Breakpoint,
            Reason::DebuggerStatement => PauseReason::DebuggerStatement,
            Reason::Exception { value, is_caught } => PauseReason::Exception { value: scope.hold(value), is_caught },
        }
    }

    /// Innermost first. There is at least one.
    pub fn frames<'s>(&self, scope: &mut HandleScope<'s>) -> Vec<CallFrame<'s>> {
        self.check(scope);
        let point =
            |vm: &mut Vm, info: &FunctionInfo, offset| Point::of(vm, Position { source: info.source.clone(), offset });
        let describe = |(index, frame): (usize, &debugger::CallFrame)| {
            let info = frame.function.info()?.clone();
            Some(CallFrame {
                function: scope.hold(frame.function),
                name: info.debug_name().to_string(),
                script: debugger::script_of(scope.vm, &info.source).map(|script| script.id).unwrap_or_default(),
                point: Point::of(scope.vm, Position::of(&info, frame.offset)),
                function_start: point(scope.vm, &info, info.span.start),
                function_end: point(scope.vm, &info, info.span.end),
                result: self.pause.result.filter(|_| index == 0).and_then(vm::Value::present).map(|it| scope.hold(it)),
            })
        };
        self.frames.iter().enumerate().filter_map(describe).collect()
    }

    /// `None` in a derived constructor that has not called `super`.
    pub fn this<'s>(&self, scope: &mut HandleScope<'s>, frame: usize) -> Result<Option<Local<'s, Value>>> {
        Ok(self.frame(scope, frame)?.this(scope.vm).map(|this| scope.hold(this)))
    }

    /// Innermost first, and the global one last.
    pub fn scopes<'s>(&self, scope: &mut HandleScope<'s>, frame: usize) -> Result<Vec<Scope<'s>>> {
        let (frame, mut scopes) = (self.frame(scope, frame)?, Vec::new());
        let own_name = frame.function.info().map(|info| info.debug_name().to_string()).unwrap_or_default();
        for (kind, view) in shown_scopes(frame) {
            let mut get = |place| frame.get(scope.vm, place).map(|value| scope.hold::<Value>(value));
            let object = view.object.and_then(&mut get).and_then(|object| object.cast().ok());
            let variables =
                view.variables.into_iter().map(|(name, place)| Variable { name, value: get(place) }).collect();
            scopes.push(Scope { kind, name: view.owner.unwrap_or_else(|| own_name.clone()), variables, object });
        }
        let realm = frame.function.data().realm;
        let variables = variables_in(scope, realm.lexicals());
        if !variables.is_empty() {
            scopes.push(Scope { kind: ScopeKind::Script, name: String::new(), variables, object: None });
        }
        let global = scope.vm.in_realm(realm, |vm| vm.intrinsic(Intrinsic::Global));
        let object = Some(scope.hold(global));
        scopes.push(Scope { kind: ScopeKind::Global, name: String::new(), variables: Vec::new(), object });
        Ok(scopes)
    }

    /// Runs code as a direct `eval` in that frame would, but without `super` and `new.target`.
    pub fn evaluate<'s>(&self, scope: &mut HandleScope<'s>, frame: usize, code: &str) -> Result<Local<'s, Value>> {
        let frame = self.frame(scope, frame)?;
        scope.attempt_value(|vm| frame.evaluate(vm, code))
    }

    /// Changes one of the `variables` of the scope at `index` in [`scopes`](Self::scopes), even a constant.
    pub fn set_variable(
        &self,
        scope: &mut HandleScope,
        (frame, index): (usize, usize),
        name: &str,
        value: Local<Value>,
    ) -> Result<()> {
        let (frame, value) = (self.frame(scope, frame)?, value.raw(scope));
        let (shown, missing) =
            (shown_scopes(frame), || Error::new(format_args!("There is no variable {name} in that scope")));
        if index == shown.len() {
            let lexicals = frame.function.data().realm.lexicals();
            let mut keys = own::stored_keys(scope.vm, lexicals).into_iter().map(|entry| entry.0);
            let key = keys.find(|key| key.to_string() == name).ok_or_else(missing)?;
            let binding = own::get(scope.vm, lexicals, key).ok_or_else(missing)?;
            own::put(scope.vm, lexicals, key, vm::Property { value, ..binding });
            return Ok(());
        }
        let variable = shown.get(index).and_then(|(_, view)| view.variables.iter().find(|variable| variable.0 == name));
        frame.set(scope.vm, variable.ok_or_else(missing)?.1, value);
        Ok(())
    }
}
