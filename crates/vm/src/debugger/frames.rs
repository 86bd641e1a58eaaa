//! The variables of running functions, in whichever tier.

use smallblock_bytecode::debug::{EnvironmentPlace, ScopeView, VariablePlace};
use smallblock_bytecode::{Offset, Register};

use super::discard_optimized_code;
use crate::frame::Frame;
use crate::object::PropertyCell;
use crate::record::{Environment, Record};
use crate::{Completion, Function, Intrinsic, Value, Vm, interpreter, script};

/// A call of a debuggable function. It must not outlive the pause in which it was found.
#[derive(Clone, Copy)]
pub struct CallFrame {
    pub function: Function,
    pub offset: Offset,
    frame: Frame,
    /// In an optimized frame, how many inlined calls lie within this one.
    depth: Option<usize>,
}

/// Innermost first.
pub fn call_frames(vm: &Vm) -> Vec<CallFrame> {
    let mut found = Vec::new();
    for frame in vm.top_frame.and_callers().filter(|frame| frame.data().is_linked()) {
        match vm.tiers.filter(|_| frame.site() & Frame::OPTIMIZED_SITE != 0) {
            None => {
                found.push(CallFrame { function: frame.callee(), offset: Offset(frame.site()), frame, depth: None })
            }
            Some(tiers) => found.extend((tiers.activations)(vm, frame).iter().zip(0..).filter_map(|(it, depth)| {
                Some(CallFrame { function: it.function, offset: it.offset?, frame, depth: Some(depth) })
            })),
        }
    }
    found.retain(|call| call.function.data().code().debug.is_some());
    found
}

impl CallFrame {
    /// Reads a register, and writes it if there is a new value.
    fn exchange(self, vm: &mut Vm, register: Register, new: Option<Value>) -> Value {
        let Some((depth, tiers)) = self.depth.zip(vm.tiers) else {
            let old = self.frame.get(register);
            self.frame.set(register, new.unwrap_or(old));
            return old;
        };
        discard_optimized_code(vm);
        let entry = (tiers.registers)(vm, self.frame, depth).iter_mut().find(|entry| entry.0 == register);
        entry.map_or(Value::UNDEFINED, |(_, value)| std::mem::replace(value, new.unwrap_or(*value)))
    }

    fn environment(self, vm: &mut Vm, place: EnvironmentPlace) -> Value {
        match place {
            EnvironmentPlace::Register(register) => self.exchange(vm, register, None),
            EnvironmentPlace::Captured(0) => self.function.environment(),
            EnvironmentPlace::Captured(depth) => interpreter::environment(self.function.environment(), depth).into(),
        }
    }

    fn slot(self, vm: &mut Vm, place: EnvironmentPlace, index: u32) -> Option<(Record, usize)> {
        Some((self.environment(vm, place).cast()?, Environment::FIRST_SLOT + index as usize))
    }

    fn cell(self, vm: &mut Vm, place: EnvironmentPlace, index: u32) -> Option<PropertyCell> {
        self.slot(vm, place, index).and_then(|(environment, index)| environment.get(index).cast())
    }

    /// Innermost first.
    pub fn scopes(self) -> Vec<ScopeView> {
        self.function.data().code().debug.as_ref().map_or_else(Vec::new, |debug| debug.scopes_at(self.offset))
    }

    /// `None` in the variable's dead zone.
    pub fn get(self, vm: &mut Vm, place: VariablePlace) -> Option<Value> {
        match place {
            VariablePlace::Register(register) => self.exchange(vm, register, None),
            VariablePlace::Slot(place, index) => self.slot(vm, place, index).map(|(it, index)| it.get(index))?,
            VariablePlace::Cell(place, index) => self.cell(vm, place, index)?.value(),
        }
        .present()
    }

    pub fn set(self, vm: &mut Vm, place: VariablePlace, value: Value) {
        match place {
            VariablePlace::Register(register) => _ = self.exchange(vm, register, Some(value)),
            VariablePlace::Slot(place, index) => {
                self.slot(vm, place, index).inspect(|&(environment, index)| environment.set(vm, index, value));
            }
            VariablePlace::Cell(place, index) => _ = self.cell(vm, place, index).inspect(|it| it.assign(vm, value)),
        }
        // Optimized code may have folded the variable.
        discard_optimized_code(vm);
    }

    /// `None` before a derived constructor has called `super`.
    pub fn this(self, vm: &mut Vm) -> Option<Value> {
        let (data, scopes) = (self.function.data(), self.scopes());
        let global = vm.in_realm(data.realm, |vm| vm.intrinsic(Intrinsic::Global)).into();
        let in_module = data.code().debug.as_ref().is_some_and(|debug| debug.in_module);
        match scopes.iter().find_map(|scope| scope.this) {
            Some(place) => self.get(vm, place).map(|it| if it.is_nullish() && !data.is_strict { global } else { it }),
            None => Some(if in_module { Value::UNDEFINED } else { global }),
        }
    }

    /// Runs code as a direct `eval` would here.
    pub fn evaluate(self, vm: &mut Vm, code: &str) -> Completion {
        let data = self.function.data();
        let Some(debug) = &data.code().debug else { return Ok(Value::UNDEFINED) };
        let evaluation = debug.evaluation_at(self.offset);
        let parent = self.environment(vm, evaluation.parent);
        let copies = Environment::create(vm, parent, evaluation.registers.len() + 1, 0);
        let slots = || (Environment::FIRST_SLOT..).zip(evaluation.registers.iter().copied());
        for (index, register) in slots() {
            let value =
                if register == Register::THIS { self.this(vm) } else { Some(self.exchange(vm, register, None)) };
            copies.set(vm, index, value.unwrap_or(Value::HOLE));
        }
        let result = vm.in_realm(data.realm, |vm| script::evaluate_unseen(vm, code, copies.into(), &evaluation.scope));
        for (index, register) in slots().filter(|slot| slot.1 > Register::THIS) {
            self.exchange(vm, register, Some(copies.get(index)));
        }
        discard_optimized_code(vm);
        result
    }
}
