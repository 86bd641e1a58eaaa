//! Calls: finding the callee, and inlining it.

use smallblock_bytecode::{CallFeedback, Instruction, Offset, Register, Runtime, Source, Window};
use smallblock_vm::cell::Gc;
use smallblock_vm::frame::Frame;
use smallblock_vm::function::FunctionData;
use smallblock_vm::library::Builtin;
use smallblock_vm::{Function, Kind, Value};

use super::{Activation, Builder, InlinedCall};
use crate::code::Body;
use crate::convention::address_of;
use crate::optimizer::graph::NodeId;
use crate::optimizer::operation::{Field, Memory, Operation, Test};
use crate::optimizer::types::Type;
use crate::runtime;

/// In words of bytecode. A function this short is about as long as a call to it.
const SMALL: usize = 80;
const LARGEST_INLINED: usize = 700;
const INLINING_BUDGET: usize = 1600;
/// Small functions are inlined until this much is spent.
const SMALL_INLINING_BUDGET: usize = 5000;
const DEEPEST_INLINING: usize = 6;
const DEEPEST_SMALL_INLINING: usize = 10;
/// Calls are met in the order of the code, so part of the budget is held back for those that are made this often.
const HIGH_FREQUENCY: f32 = 8.0;
const HELD_BACK_BUDGET: usize = 1200;
/// In iterations for each call of its function.
const LONG_LOOP: u32 = 24;
const MOST_INLINED_ARGUMENTS: usize = 32;
/// How often a call must be made, for each run of the compiled function, to be inlined.
const LOWEST_FREQUENCY: f32 = 0.15;
const LOWEST_FREQUENCY_IF_SMALL: f32 = 0.01;

const DATA: Field = Field::word(Function::DATA, Memory::IMMUTABLE);

#[derive(Clone)]
pub struct Invocation {
    pub callee: NodeId,
    /// In a `new`, the hole until the object is made.
    pub this: NodeId,
    pub new_target: Option<NodeId>,
    /// `None` to pass on those of the compiled function's own frame.
    pub arguments: Option<Vec<NodeId>>,
    pub frequency: f32,
}

impl Builder<'_> {
    /// `receiver` is `this`, or else `new.target`. Without a window, the call forwards the actual arguments.
    pub(super) fn call_site(
        &mut self,
        callee: Source,
        receiver: Result<Source, Source>,
        window: Option<Window>,
        feedback: CallFeedback,
    ) {
        let (data, callee) = (self.activation.data, self.read(callee));
        let site = data.vector.get().call(feedback);
        let frequency = self.activation.frequency * site.count.get() as f32 / data.calls.get().max(1) as f32;
        let arguments = window
            .map(|it| it.arguments().iter().map(|register| self.get(register)).collect())
            .or_else(|| self.known_arguments());
        let (this, new_target) = match receiver {
            Ok(this) => (self.read(this), None),
            Err(new_target) => (self.constant(Value::HOLE), Some(self.read(new_target))),
        };
        let call = Invocation { callee, this, new_target, arguments, frequency };
        match site.target.get() {
            None => self.unexplored(|builder| builder.invoke(call, None)),
            target => self.invoke(call, target),
        }
    }

    /// Ends one of the arms of a lookup. If the call comes straight after, the arm makes it, still knowing the receiver's shape.
    pub(super) fn complete_with_method(&mut self, method: Value, arms: usize) {
        let (data, method) = (self.activation.data, self.constant(method));
        let Activation { offset, next, destination, state, frequency, .. } = self.activation;
        let following = || {
            std::iter::successors(Some(next), |&it| Some(data.code().instruction_at(it).1))
                .map(|it| (it, data.code().instruction_at(it).0))
        };
        let call = following().find(|it| !matches!(it.1, Instruction::Move(_)));
        let Some((site, call @ Instruction::Call(it))) = call else { return self.complete(method) };
        let Some(register) = destination.filter(|&register| it.callee == register.into()) else {
            return self.complete(method);
        };
        self.path.registers[register.index()] = method;
        for (_, instruction) in following() {
            let Instruction::Move(it) = instruction else { break };
            self.path.registers[it.0.destination.0.index()] = self.read(it.0.operand);
        }
        self.activation.frequency /= arms as f32;
        self.activation.move_to(site);
        self.lower(call);
        let activation = &mut self.activation;
        (activation.offset, activation.next, activation.destination, activation.state, activation.frequency) =
            (offset, next, destination, state, frequency);
    }

    /// `seen` is what the site's feedback holds.
    pub(super) fn invoke(&mut self, mut call: Invocation, seen: Option<Value>) {
        let (callee, seen) = (call.callee, seen.filter(|_| self.may_guess()));
        let with_callee = |call: &Invocation, known: NodeId| Invocation {
            callee: known,
            new_target: call.new_target.map(|it| if it == callee { known } else { it }),
            ..call.clone()
        };
        if self.graph[callee].operation == Operation::Phi && seen.and_then(Value::cast::<Function>).is_none() {
            // A polymorphic method call: the lookup has just chosen among these.
            let mut choices = self.graph[callee].inputs.to_vec();
            choices.retain(|&it| self.graph[it].ty == Type::CALLABLE && self.value_of(it).is_some());
            choices.sort_unstable();
            choices.dedup();
            let is_exhaustive = self.graph[callee].ty == Type::CALLABLE
                && self.graph[callee].inputs.iter().all(|it| choices.contains(it));
            call.frequency /= choices.len().max(1) as f32;
            let last = choices.pop_if(|_| is_exhaustive);
            for choice in choices {
                self.when(Test::Same, &[callee, choice], true, |this| this.invoke(with_callee(&call, choice), None));
            }
            if let Some(last) = last {
                return self.invoke(with_callee(&call, last), None);
            }
        }
        if let Some(bindings) =
            self.bindings_of(callee).filter(|_| call.new_target.is_none() && call.arguments.is_some())
        {
            return self.invoke_bound(bindings, call);
        }
        let made_here = matches!(self.graph[callee].operation, Operation::Allocate(_))
            && self.graph[callee].ty == Type::CALLABLE
            && self.bindings_of(callee).is_none();
        let mut data = made_here
            .then(|| self.load(callee, DATA, Type::INTERNAL))
            .and_then(|it| self.value_of(it)?.cast::<Gc<FunctionData>>());
        if self.value_of(callee).is_none() && data.is_none() {
            if let Some(function) = seen.and_then(Value::cast::<Function>) {
                call = with_callee(&call, self.expect(callee, function.into()));
            } else if let Some(shared) = seen.and_then(Value::cast::<Gc<FunctionData>>) {
                self.guard(Test::Is(Type::CALLABLE), &[callee], true);
                let actual = self.load(callee, DATA, Type::INTERNAL);
                self.expect(actual, shared.into());
                data = Some(shared);
            }
        }
        let function = self.value_of(call.callee).and_then(Value::cast::<Function>);
        // `new Array` is the same as `Array`.
        let is_plain_call = |it: Function| {
            call.new_target
                .is_none_or(|target| target == call.callee && Value::from(it).builtin() == Builtin::ArrayConstructor)
        };
        if function.is_some_and(|it| it.kind() != Kind::Function && is_plain_call(it) && self.builtin(it, &call)) {
            return;
        }
        let data = data.or(function.map(Function::data));
        let is_ready = call.new_target.is_none() || self.make_instance(&mut call, function);
        match data.filter(|&data| is_ready && self.should_inline(data, &call)) {
            Some(data) => self.inline(data, call),
            None => self.call(call, data),
        }
    }

    /// `bindings` are the target, `this`, and the first arguments.
    pub(super) fn invoke_bound(&mut self, mut bindings: Vec<NodeId>, call: Invocation) {
        bindings.extend(call.arguments.iter().flatten());
        let arguments = Some(bindings.split_off(2));
        self.invoke(Invocation { callee: bindings[0], this: bindings[1], arguments, ..call }, None);
    }

    /// Gives a `new` its `this`. False if that takes a call, after which nothing but the constructor's may be done.
    fn make_instance(&mut self, call: &mut Invocation, constructor: Option<Function>) -> bool {
        if let Some(constructor) = constructor.filter(|it| it.is_constructor()) {
            if constructor.kind() != Kind::Function || constructor.data().is_derived {
                return true;
            }
            let target = call
                .new_target
                .and_then(|it| self.value_of(it)?.cast::<Function>())
                .filter(|it| it.kind() == Kind::Function);
            if let Some((shape, cell)) = target.and_then(Function::settled_instance_shape) {
                self.fold_cell(cell);
                call.this = self.allocate_object(shape, &[]);
                return true;
            }
        }
        let operation = Operation::Runtime { function: address_of!(runtime::instance_for), completes: false };
        call.this = self.call_out(
            operation,
            &[call.callee, call.new_target.unwrap_or(call.callee)],
            Type::OTHER_OBJECT | Type::HOLE,
        );
        false
    }

    fn call(&mut self, call: Invocation, data: Option<Gc<FunctionData>>) {
        let is_construct = call.new_target.is_some();
        if data.is_none() && !is_construct {
            let is_guarded = self.graph[call.callee].ty != Type::CALLABLE;
            let guard =
                is_guarded.then(|| self.effect(Operation::Guard(Test::Is(Type::CALLABLE), true), &[call.callee]));
            guard.inspect(|&guard| self.attach_exit(guard, crate::optimizer::ExitKind::Deliberate));
        }
        data.inspect(|&data| self.references.values.push(data.into()));
        let operation =
            Operation::Call { data: data.map_or(0, Gc::address), is_construct, forwards: call.arguments.is_none() };
        let inputs: Vec<NodeId> = [call.callee, call.this]
            .into_iter()
            .chain(call.new_target)
            .chain(call.arguments.into_iter().flatten())
            .collect();
        self.complete_with(|this| {
            this.call_out(operation, &inputs, if is_construct { Type::OBJECT } else { Type::VISIBLE })
        });
    }

    fn should_inline(&self, data: Gc<FunctionData>, call: &Invocation) -> bool {
        if !data.is_linked()
            || self.graph.disabled_passes.contains(smallblock_vm::Passes::INLINING)
            || data.realm != self.activation.data.realm
            || call.arguments.as_ref().is_none_or(|it| it.len() > MOST_INLINED_ARGUMENTS)
        {
            return false;
        }
        let (size, recursions) =
            (data.code().words.len(), self.callers.iter().filter(|&&caller| caller == data).count());
        let is_affordable = if size <= SMALL {
            self.inlined_words + size <= SMALL_INLINING_BUDGET && call.frequency >= LOWEST_FREQUENCY_IF_SMALL
        } else {
            size <= LARGEST_INLINED
                && self.inlined_words + size
                    <= INLINING_BUDGET + if call.frequency >= HIGH_FREQUENCY { HELD_BACK_BUDGET } else { 0 }
                && call.frequency >= LOWEST_FREQUENCY
        };
        // These instructions need the function to have a frame of its own.
        let needs_frame = |instruction: Instruction| match instruction {
            Instruction::CallRuntime(it) => matches!(
                it.function,
                Runtime::DirectEval | Runtime::DynamicImport | Runtime::ImportMeta | Runtime::NewCoroutine
            ),
            _ => false,
        };
        // A call to a long loop costs nothing beside it, and the loop does better with a budget of its own. But
        // it may need to be here to know its callback.
        let is_known_function = |&it: &NodeId| self.graph[it].ty == Type::CALLABLE;
        let may_be_long = !call.arguments.iter().flatten().any(is_known_function);
        let is_long = |instruction: Instruction| {
            let Instruction::Call(it) = instruction else { return false };
            may_be_long && data.vector.get().call(it.feedback).count.get() / LONG_LOOP > data.calls.get()
        };
        is_affordable
            && recursions <= usize::from(size <= SMALL) * 2
            && self.callers.len() < if size <= SMALL { DEEPEST_SMALL_INLINING } else { DEEPEST_INLINING }
            && self.references.bodies.len() < u16::MAX.into()
            && !data.code().instructions().any(|it| needs_frame(it.1) || is_long(it.1))
    }

    fn inline(
        &mut self,
        data: Gc<FunctionData>,
        Invocation { callee, this, new_target, arguments, frequency }: Invocation,
    ) {
        let (code, arguments) = (data.code(), arguments.unwrap_or_default());
        self.inlined_words += code.words.len();
        self.references.bodies.push(Body { data, argument_count: arguments.len(), is_construct: new_target.is_some() });
        let mut registers = vec![self.constant(Value::UNDEFINED); code.register_count.into()];
        (registers[Register::CALLEE.index()], registers[Register::THIS.index()]) = (callee, this);
        registers[Frame::PREFIX..][..code.parameter_count.into()]
            .iter_mut()
            .zip(&arguments)
            .for_each(|(register, &argument)| *register = argument);

        let call =
            InlinedCall { caller: self.frame_state(true), callee, this, new_target, arguments, returns: Vec::new() };
        let inlined = Activation::new(data, self.references.bodies.len() as u16 - 1, Some(call), frequency);
        let (caller, caller_registers) =
            (std::mem::replace(&mut self.activation, inlined), std::mem::replace(&mut self.path.registers, registers));
        self.callers.push(caller.data);
        self.walk_function(Offset(0));
        self.callers.pop();

        for (path, result) in
            std::mem::replace(&mut self.activation, caller).call.into_iter().flat_map(|call| call.returns)
        {
            self.path = path;
            self.path.registers.clone_from(&caller_registers);
            let is_base_construction = new_target.is_some() && !data.is_derived;
            if !is_base_construction
                || self.when(Test::Is(Type::OBJECT), &[result], false, |builder| builder.complete(this))
            {
                self.complete(result);
            }
        }
    }
}
