//! Steps. One that stays in a function arms only that function's stops, so what it calls runs at full speed.

use smallblock_bytecode::debug::StopKind;

use super::{arm, discard_optimized_code, state, update_limit};
use crate::cell::Gc;
use crate::function::FunctionData;
use crate::gc::Tracer;
use crate::{Value, Vm, frame};

/// How a paused script goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resume {
    Continue,
    /// To the next statement that runs.
    StepInto,
    /// To the next statement of this call, across any `await` or `yield`, or else to where it returns.
    StepOver,
    /// To the first statement after this call has ended.
    StepOut,
    /// As if there had been no pause, as for a breakpoint whose condition is false: a step that was under way goes on.
    Ignore,
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    how: Resume,
    data: Gc<FunctionData>,
    place: Place,
}

/// Tells the call that is being stepped from others of the same function.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// How many functions are running, with it as the innermost.
    Depth(usize),
    Suspended(Value),
}

impl Step {
    pub fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(self.data);
        if let Place::Suspended(coroutine) = self.place {
            tracer.visit(coroutine);
        }
    }

    pub fn watches(&self, data: Gc<FunctionData>, kind: StopKind) -> bool {
        data == self.data && (self.how != Resume::StepOut || kind != StopKind::Statement)
    }
}

fn depth(vm: &Vm) -> usize {
    frame::activations(vm).count()
}

fn set(vm: &mut Vm, step: Option<Step>, pauses_anywhere: bool) {
    if step.is_some() || pauses_anywhere {
        discard_optimized_code(vm);
    }
    state(vm).pauses_anywhere = pauses_anywhere;
    let old = std::mem::replace(&mut state(vm).step, step);
    old.into_iter().chain(step).for_each(|step| arm(vm, step.data));
    update_limit(vm);
}

/// The top frame goes on from a pause. It `is_leaving` if it is about to return or is throwing.
pub(super) fn begin(vm: &mut Vm, how: Resume, is_leaving: bool) {
    match how {
        Resume::Ignore => {}
        Resume::Continue => set(vm, None, false),
        _ if is_leaving => set(vm, None, true),
        _ => {
            let step = Step { how, data: vm.top_frame.data(), place: Place::Depth(depth(vm)) };
            set(vm, Some(step), how == Resume::StepInto);
        }
    }
}

/// The step, if the top frame is its call.
fn own_step(vm: &mut Vm) -> Option<Step> {
    let step = state(vm).step.filter(|step| step.data == vm.top_frame.data())?;
    matches!(step.place, Place::Depth(own) if depth(vm) <= own).then_some(step)
}

/// The top frame is at a stop. Says whether that ends a step.
pub(super) fn reach(vm: &mut Vm, kind: StopKind, operand: Value) -> bool {
    let (own, pauses_anywhere) = (own_step(vm), state(vm).pauses_anywhere);
    let suspended = state(vm).step.filter(|step| step.place == Place::Suspended(operand));
    match (kind, own, suspended) {
        (StopKind::Suspend, Some(step), _) => set(vm, Some(Step { place: Place::Suspended(operand), ..step }), false),
        (StopKind::Resume, _, Some(step)) => begin(vm, step.how, false),
        (StopKind::Return, Some(Step { how: Resume::StepOut, .. }), _) => set(vm, None, true),
        _ => return pauses_anywhere || own.is_some_and(|step| step.how != Resume::StepOut),
    }
    pauses_anywhere
}

/// A throw has come to the top frame. If that is being stepped, the step ends wherever the throw is caught.
pub(super) fn unwind(vm: &mut Vm) {
    let frame = vm.top_frame;
    let is_awaiting = |step: &Step| step.data == frame.data() && matches!(step.place, Place::Suspended(_));
    let Some(step) = own_step(vm).or(state(vm).step.filter(is_awaiting)) else { return };
    let stays = super::is_in_try(vm, step.data, smallblock_bytecode::Offset(frame.site()));
    begin(vm, step.how, !stays);
}
