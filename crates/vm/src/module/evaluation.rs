//! Runs a linked graph of modules, some of which may await. <https://tc39.es/ecma262/#sec-moduleevaluation>
//!
//! The search finds cycles as Tarjan's algorithm does, and the modules of one cycle finish together.

use super::{ModuleId, Status, registry};
use crate::coroutine::Resumption;
use crate::library::Native;
use crate::promise::{self, Promise};
use crate::{Completion, Value, Vm, generator};

/// How far a module's evaluation has got.
#[derive(Default)]
pub(super) struct Progress {
    pub error: Option<Value>,
    /// Of the end of the evaluation, if anything has asked for it.
    pub promise: Option<Promise>,
    /// The lowest place on the search's stack that the module is known to reach.
    lowest_reached: usize,
    cycle_root: Option<ModuleId>,
    /// While the module waits, for others or for its own `await`: its turn among those that do.
    async_order: Option<u64>,
    pending_dependencies: usize,
    waiting_parents: Vec<ModuleId>,
}

impl ModuleId {
    fn progress(self, vm: &mut Vm) -> &mut Progress {
        &mut self.get(vm).progress
    }

    fn cycle_root(self, vm: &mut Vm) -> Self {
        self.progress(vm).cycle_root.unwrap_or(self)
    }

    fn awaits(self, vm: &mut Vm) -> bool {
        self.get(vm).code.as_ref().is_some_and(|code| code.function.is_async)
    }

    fn rethrow(self, vm: &mut Vm) -> Completion<()> {
        self.progress(vm).error.map_or(Ok(()), |error| Err(vm.throw(error)))
    }

    fn finish(self, vm: &mut Vm, error: Option<Value>) {
        self.get(vm).status = Status::Evaluated;
        let progress = self.progress(vm);
        (progress.error, progress.async_order) = (error, None);
        progress.promise.inspect(|promise| promise.settle(vm, error.map_or(Ok(Value::UNDEFINED), Err)));
    }

    /// Runs the module's body. One that awaits reports its end through `fulfilled` or `rejected`.
    fn execute(self, vm: &mut Vm) -> Completion<()> {
        static AFTER_BODY: [Native; 2] = [
            Native::new("", 0, |vm, call| {
                fulfilled(vm, ModuleId::from_value(call.capture(0))).map(|()| Value::UNDEFINED)
            }),
            Native::new("", 1, |vm, call| {
                rejected(vm, ModuleId::from_value(call.capture(0)), call.arg(0));
                Ok(Value::UNDEFINED)
            }),
        ];
        let Some(coroutine) = self.get(vm).coroutine.take() else { return Ok(()) };
        if !self.awaits(vm) {
            return coroutine.resume(vm, Resumption::Next, Value::UNDEFINED).map(drop);
        }
        let promise = Promise::new(vm);
        promise.then_native(vm, &AFTER_BODY, &[self.to_value()]);
        coroutine.set_owner(vm, promise.into());
        generator::continue_after_await(vm, coroutine, Ok(Value::UNDEFINED))
    }
}

pub(super) fn evaluate(vm: &mut Vm, module: ModuleId) -> Completion<Promise> {
    let root = module.cycle_root(vm);
    if let Some(promise) = root.progress(vm).promise {
        return Ok(promise);
    }
    let (promise, mut stack) = (Promise::new(vm), Vec::new());
    root.progress(vm).promise = Some(promise);
    let result = visit(vm, root, &mut stack).map(|()| Value::UNDEFINED);
    let outcome = promise::caught(vm, result)?;
    stack.into_iter().for_each(|unfinished| unfinished.finish(vm, outcome.err()));
    if outcome.is_err() || root.get(vm).status == Status::Evaluated {
        promise.settle(vm, outcome);
    }
    Ok(promise)
}

/// <https://tc39.es/ecma262/#sec-innermoduleevaluation>
fn visit(vm: &mut Vm, module: ModuleId, stack: &mut Vec<ModuleId>) -> Completion<()> {
    if module.get(vm).status > Status::Linked {
        return module.rethrow(vm);
    }
    vm.check_native_stack()?;
    let place = stack.len();
    stack.push(module);
    module.get(vm).status = Status::Evaluating;
    module.progress(vm).lowest_reached = place;
    for mut dependency in module.get(vm).dependencies.clone() {
        visit(vm, dependency, stack)?;
        if dependency.get(vm).status == Status::Evaluating {
            let lowest = dependency.progress(vm).lowest_reached.min(module.progress(vm).lowest_reached);
            module.progress(vm).lowest_reached = lowest;
        } else {
            dependency = dependency.cycle_root(vm);
            dependency.rethrow(vm)?;
        }
        if dependency.progress(vm).async_order.is_some() {
            module.progress(vm).pending_dependencies += 1;
            dependency.progress(vm).waiting_parents.push(module);
        }
    }
    let is_ready = module.progress(vm).pending_dependencies == 0;
    if !is_ready || module.awaits(vm) {
        let registry = registry(vm);
        registry.async_count += 1;
        registry.modules[module.0].progress.async_order = Some(registry.async_count);
    }
    if is_ready {
        module.execute(vm)?;
    }
    if module.progress(vm).lowest_reached == place {
        for member in stack.drain(place..) {
            let member = member.get(vm);
            member.status =
                if member.progress.async_order.is_some() { Status::EvaluatingAsync } else { Status::Evaluated };
            member.progress.cycle_root = Some(module);
        }
    }
    Ok(())
}

/// <https://tc39.es/ecma262/#sec-gather-available-ancestors>, in the order in which they are to run.
fn ready_ancestors(vm: &mut Vm, module: ModuleId) -> Vec<ModuleId> {
    let (mut ready, mut finishing) = (Vec::new(), vec![module]);
    while let Some(child) = finishing.pop() {
        for parent in child.progress(vm).waiting_parents.clone() {
            if parent.cycle_root(vm).progress(vm).error.is_none() {
                parent.progress(vm).pending_dependencies -= 1;
                if parent.progress(vm).pending_dependencies == 0 {
                    ready.push(parent);
                    finishing.extend((!parent.awaits(vm)).then_some(parent));
                }
            }
        }
    }
    ready.sort_by_key(|module| module.progress(vm).async_order);
    ready
}

/// <https://tc39.es/ecma262/#sec-async-module-execution-fulfilled>
fn fulfilled(vm: &mut Vm, module: ModuleId) -> Completion<()> {
    if module.get(vm).status == Status::Evaluated {
        return Ok(());
    }
    module.finish(vm, None);
    for ancestor in ready_ancestors(vm, module) {
        if ancestor.get(vm).status != Status::Evaluated {
            let result = ancestor.execute(vm).map(|()| Value::UNDEFINED);
            match promise::caught(vm, result)? {
                Err(error) => rejected(vm, ancestor, error),
                Ok(_) if ancestor.awaits(vm) => {}
                Ok(_) => ancestor.finish(vm, None),
            }
        }
    }
    Ok(())
}

/// <https://tc39.es/ecma262/#sec-async-module-execution-rejected>
fn rejected(vm: &mut Vm, module: ModuleId, error: Value) {
    let mut failing = vec![module];
    while let Some(module) = failing.pop() {
        if module.get(vm).status != Status::Evaluated {
            module.finish(vm, Some(error));
            failing.extend(module.progress(vm).waiting_parents.iter().rev());
        }
    }
}
