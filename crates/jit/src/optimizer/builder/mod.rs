//! Turns bytecode and its feedback into a graph, inlining as it goes. This is the only part that reads the heap.
//!
//! Lowering an instruction ends each path through it with `complete`, or with an exit. Every guard of an instruction
//! comes before its first effect, because a failed guard starts the instruction again in the interpreter. Handlers are
//! not compiled: a throw that the function catches leaves optimized code.

mod arithmetic;
mod bigints;
mod builtins;
mod calls;
mod conditions;
mod coroutines;
mod elements;
mod flow;
mod instructions;
mod iteration;
mod library;
mod objects;
mod properties;
mod spreads;
mod variables;

use smallblock_bytecode::{FunctionCode, Instruction, Offset, Place, Register, Source};
use smallblock_masm::Condition;
use smallblock_vm::cell::Gc;
use smallblock_vm::frame::Frame;
use smallblock_vm::function::FunctionData;
use smallblock_vm::object::PropertyCell;
use smallblock_vm::{ShapeId, Value, Vm, debugger};

use self::flow::{Path, Pending};
use super::exits::ExitKind;
use super::graph::{BlockId, Entry, FrameState, Graph, NodeId, StateId};
use super::operation::{Field, IntOperator, Memory, Operation, Representation, Test};
use super::types::Type;
use crate::code::{Body, Dependency, MachineCode, References, Serial};
use crate::hints::Hints;

/// After this many recompilations for reaching new code, instructions that have never run are compiled too.
const MOST_SURPRISES: u32 = 2;
/// An instruction whose guesses have failed this often is no longer guessed at.
const MOST_FAILURES: usize = 2;

/// A call whose callee is being inlined.
struct InlinedCall {
    caller: StateId,
    callee: NodeId,
    this: NodeId,
    new_target: Option<NodeId>,
    arguments: Vec<NodeId>,
    /// The paths that have returned, each with its result.
    returns: Vec<(Path, NodeId)>,
}

/// The function whose bytecode is being read, and the place in it.
struct Activation {
    data: Gc<FunctionData>,
    body: u16,
    call: Option<InlinedCall>,
    /// How often it runs for each run of the compiled function.
    frequency: f32,
    failures: Vec<Offset>,
    loops: Vec<(Offset, Offset)>,
    /// The paths that have jumped to each offset and wait to be merged.
    pending: Pending,
    offset: Offset,
    next: Offset,
    destination: Option<Register>,
    /// The frame state before the current instruction, once something has needed it.
    state: Option<StateId>,
}

impl Activation {
    fn move_to(&mut self, offset: Offset) -> Instruction {
        let (instruction, next) = self.data.code().instruction_at(offset);
        (self.offset, self.next, self.destination, self.state) = (offset, next, instruction.destination(), None);
        instruction
    }

    fn new(data: Gc<FunctionData>, body: u16, call: Option<InlinedCall>, frequency: f32) -> Self {
        let failures = MachineCode::of(&data, |code| code.failures.clone());
        let (loops, pending, offset) = (data.code().loops(), Pending::default(), Offset(0));
        Self {
            data,
            body,
            call,
            frequency,
            failures,
            loops,
            pending,
            offset,
            next: offset,
            destination: None,
            state: None,
        }
    }
}

struct Builder<'a> {
    vm: &'a mut Vm,
    graph: Graph,
    references: References,
    activation: Activation,
    /// The functions that the current one is inlined in.
    callers: Vec<Gc<FunctionData>>,
    path: Path,
    /// Whether an instruction that has never run becomes an exit.
    prunes: bool,
    is_peeling: bool,
    inlined_words: usize,
}

/// The builder recurses into loops. No function that is short enough to inline can have too many.
pub fn nests_too_deeply(code: &FunctionCode) -> bool {
    const DEEPEST: usize = 100;
    let mut ends = Vec::new();
    code.loops().into_iter().any(|(header, end)| {
        ends.retain(|&outer| outer > header);
        ends.push(end);
        ends.len() > DEEPEST
    })
}

/// The graph of the frame's function, from its beginning or else from `start`.
pub fn build(vm: &mut Vm, frame: Frame, start: Option<Offset>, serial: Serial) -> (Graph, References) {
    let data = frame.data();
    let code = data.code();
    let entry = match start {
        None => Entry::Call { parameters: code.parameter_count, keeps_arguments: code.keeps_arguments },
        Some(_) => Entry::Takeover { registers: code.register_count },
    };
    let mut graph = Graph::new(entry, serial.first_site());
    graph.wants_listing = vm.options.trace.graphs || vm.options.trace.journal;
    graph.disabled_passes = vm.options.disabled_passes;
    let undefined = graph.constant(Value::UNDEFINED.bits(), Representation::Tagged, Type::UNDEFINED);
    let mut builder = Builder {
        vm,
        graph,
        references: References {
            bodies: vec![Body { data, argument_count: 0, is_construct: false }],
            ..References::default()
        },
        activation: Activation::new(data, 0, None, 1.0),
        callers: Vec::new(),
        path: Path::at_entry(vec![undefined; code.register_count.into()]),
        prunes: MachineCode::of(&data, |code| {
            // Calls in code that never runs would cost a loop more than another compilation does.
            let is_forewarned = Hints::of(&data).contains(Hints::SURPRISED) && data.code().loops().is_empty();
            code.surprises < MOST_SURPRISES && (code.surprises > 0 || !is_forewarned)
        }),
        is_peeling: false,
        inlined_words: 0,
    };
    builder.enter(frame, start);
    builder.walk_function(start.unwrap_or(Offset(0)));
    let Builder { graph, mut references, .. } = builder;
    references.shapes.extend(graph.shape_sets.iter().flat_map(|set| &set.0));
    references.shapes.sort_unstable();
    references.shapes.dedup();
    (graph, references)
}

impl Builder<'_> {
    fn enter(&mut self, frame: Frame, start: Option<Offset>) {
        let (data, offset) = (self.activation.data, start.unwrap_or(Offset(0)));
        let live = data.liveness().before(offset).iter().filter(|&it| it != Register::CALLEE);
        for register in live.chain([Register::CALLEE]) {
            let ty = match register {
                Register::CALLEE => Type::CALLABLE,
                _ if start.is_some() || register == Register::THIS && data.is_derived => Type::all(),
                _ => Type::VISIBLE,
            };
            self.path.registers[register.index()] =
                self.add(Operation::Slot(register.0), &[], Representation::Tagged, ty);
        }
        self.activation.offset = offset;
        if let Some(cell) = debugger::assumption(self.vm) {
            self.assume(cell);
            self.poll_for_debugger();
        }
        // The one closure of a function has constant surroundings.
        if data.closure_count.get() == 1 {
            self.path.registers[Register::CALLEE.index()] =
                self.expect(self.get(Register::CALLEE), frame.callee().into());
        }
    }

    fn add(&mut self, operation: Operation, inputs: &[NodeId], representation: Representation, ty: Type) -> NodeId {
        let (block, node) = (self.block(), self.graph.add(operation, inputs, representation, ty));
        self.graph[block].nodes.push(node);
        if self.graph.wants_listing {
            self.graph.origins.insert(node, (self.activation.body, self.activation.offset));
        }
        node
    }

    /// An operation that yields a number, and exits only if it is a check.
    fn number(&mut self, operation: Operation, inputs: &[NodeId], representation: Representation) -> NodeId {
        self.graph.fold(operation, inputs).unwrap_or_else(|| {
            let node = self.add(operation, inputs, representation, Type::NUMBER);
            let source = inputs.first().map(|&input| self.graph[input].representation);
            let may_fail = match operation {
                Operation::ToFloat { .. } | Operation::Truncate => source == Some(Representation::Tagged),
                _ => matches!(operation, Operation::ToInt32 | Operation::Checked(_)),
            };
            if may_fail {
                self.attach_exit(node, ExitKind::Guess);
            }
            node
        })
    }

    fn effect(&mut self, operation: Operation, inputs: &[NodeId]) -> NodeId {
        self.add(operation, inputs, Representation::None, Type::all())
    }

    fn attach_exit(&mut self, node: NodeId, kind: ExitKind) {
        let state = self.activation.state.unwrap_or_else(|| self.frame_state(false));
        self.activation.state = Some(state);
        self.graph[node].exit = Some((state, kind));
    }

    fn guard(&mut self, test: Test, inputs: &[NodeId], expected: bool) {
        if self.decide(test, inputs) != Some(expected) {
            let node = self.effect(Operation::Guard(test, expected), inputs);
            self.attach_exit(node, ExitKind::Guess);
        }
    }

    /// Guards that a node has the bits of a value, and returns the constant.
    fn expect(&mut self, node: NodeId, value: Value) -> NodeId {
        let constant = self.constant(value);
        self.guard(Test::Same, &[node, constant], true);
        constant
    }

    fn decide(&self, test: Test, inputs: &[NodeId]) -> Option<bool> {
        self.graph.decide(test, inputs, |node| self.graph[node].ty)
    }

    /// Calls a function like `Native::quick`.
    fn call_quickly(&mut self, function: usize, inputs: &[NodeId], ty: Type) -> NodeId {
        let node = self.add(Operation::Quick(function), inputs, Representation::Tagged, ty);
        self.attach_exit(node, ExitKind::Guess);
        node
    }

    /// As `call_quickly`, for a function that takes the address and number of the inputs.
    fn call_with_list(&mut self, function: usize, inputs: &[NodeId], ty: Type) -> NodeId {
        let node = self.add(Operation::QuickList(function), inputs, Representation::Tagged, ty);
        self.attach_exit(node, ExitKind::Guess);
        node
    }

    /// A call that may do anything.
    fn call_out(&mut self, operation: Operation, inputs: &[NodeId], ty: Type) -> NodeId {
        let node = self.add(operation, inputs, Representation::Tagged, ty);
        self.graph[node].exit = Some((self.frame_state(true), ExitKind::AfterCall));
        self.path.forget();
        node
    }

    fn frame_state(&mut self, is_in_call: bool) -> StateId {
        let Activation { data, body, offset, ref call, .. } = self.activation;
        let mut values = smallvec::SmallVec::<[NodeId; 14]>::new();
        if let Some(call) = call {
            values.extend([call.callee, call.this].into_iter().chain(call.new_target));
            values.extend(call.arguments.iter().copied().filter(|_| data.keeps_arguments.get()));
        }
        values.extend(data.saved_registers(offset, is_in_call).map(|register| self.get(register)));
        self.graph.states.push(FrameState {
            parent: call.as_ref().map(|call| call.caller),
            body,
            offset,
            is_in_call,
            values,
        });
        StateId(self.graph.states.len() as u32 - 1)
    }

    /// Ends the path by leaving the instruction to the interpreter.
    fn exit(&mut self, kind: ExitKind) {
        let node = self.terminate(Operation::Exit, &[], 0);
        self.attach_exit(node.1, kind);
        self.graph[node.0].is_cold = true;
        self.path.end();
    }

    /// Under stress, exits now and then for no reason.
    fn force_exits(&mut self) {
        const PERIOD: i32 = 23;
        let (data, counter) =
            (self.constant(self.references.bodies[0].data.into()), Field::int(FunctionData::CALLS, Memory::OTHER));
        let [zero, one, period] = [0, 1, PERIOD].map(|value| self.graph.int(value));
        let old = self.load_int(data, counter);
        let new = self.number(Operation::Int(IntOperator::Add), &[old, one], Representation::Int32);
        self.effect(Operation::Store(counter), &[data, new]);
        let phase = self.number(
            Operation::Checked(super::operation::Operator::Remainder),
            &[new, period],
            Representation::Int32,
        );
        let guard = self.effect(Operation::Guard(Test::Int(Condition::NotEqual), true), &[phase, zero]);
        self.attach_exit(guard, ExitKind::Forced);
    }

    /// How often guesses at the current instruction have cost optimized code.
    fn failures(&self) -> usize {
        self.activation.failures.iter().filter(|&&offset| offset == self.activation.offset).count()
    }

    fn may_guess(&self) -> bool {
        self.failures() < MOST_FAILURES
    }

    fn instruction(&self) -> Instruction {
        self.activation.data.code().instruction_at(self.activation.offset).0
    }

    fn constant(&mut self, value: Value) -> NodeId {
        match (value.as_exact_int(), value.as_number()) {
            (Some(int), _) => self.graph.int(int),
            (_, Some(number)) => self.graph.float(number),
            _ => {
                let count = self.graph.nodes.len();
                let node = self.graph.constant(value.bits(), Representation::Tagged, Type::of(value));
                self.references.values.extend((value.is_cell() && node.index() >= count).then_some(value));
                node
            }
        }
    }

    #[expect(unsafe_code)]
    fn value_of(&self, node: NodeId) -> Option<Value> {
        let bits =
            self.graph.boxed_bits_of(node).filter(|_| self.graph[node].representation != Representation::Word)?;
        // SAFETY: such constants are made from values, which the references keep alive.
        Some(unsafe { Value::from_bits(bits) })
    }

    fn get(&self, register: Register) -> NodeId {
        self.path.registers[register.index()]
    }

    fn read(&mut self, source: Source) -> NodeId {
        match source.place() {
            Place::Register(register) => self.get(register),
            Place::Constant(index) => self.constant(self.activation.data.constant(index)),
        }
    }

    fn depend(&mut self, cell: PropertyCell, value: Option<Value>) {
        let dependency = Dependency { cell, value };
        if !self.references.dependencies.contains(&dependency) {
            self.references.dependencies.push(dependency);
        }
    }

    /// Relies on a fact that holds while its cell lives, if it does.
    fn assume(&mut self, cell: PropertyCell) -> bool {
        (!cell.is_dead()).then(|| self.depend(cell, None)).is_some()
    }

    /// Relies on what a cell holds, if it is constant.
    fn fold_cell(&mut self, cell: PropertyCell) -> Option<Value> {
        let value = cell.value().present().filter(|_| cell.is_constant())?;
        self.depend(cell, Some(value));
        Some(value)
    }

    fn keep_shape(&mut self, shape: ShapeId) -> ShapeId {
        self.references.shapes.push(shape);
        shape
    }

    fn load(&mut self, cell: NodeId, field: Field, ty: Type) -> NodeId {
        match self.graph[cell].operation {
            Operation::Allocate(_) if field.memory == Memory::IMMUTABLE => {
                self.graph[cell].inputs[field.offset as usize / 8 - 1]
            }
            _ => self.add(Operation::Load(field), &[cell], Representation::Tagged, ty),
        }
    }

    fn load_int(&mut self, cell: NodeId, field: Field) -> NodeId {
        self.number(Operation::Load(field), &[cell], Representation::Int32)
    }

    fn load_word(&mut self, cell: NodeId, field: Field) -> NodeId {
        self.add(Operation::Load(field), &[cell], Representation::Word, Type::INTERNAL)
    }

    /// Stores a value, with the barrier.
    fn store(&mut self, cell: NodeId, field: Field, value: NodeId) {
        self.effect(Operation::Store(field), &[cell, value]);
        self.barrier(cell, value);
    }

    fn barrier(&mut self, owner: NodeId, value: NodeId) {
        if self.graph[value].ty.intersects(Type::CELL) {
            self.effect(Operation::Barrier, &[owner, value]);
        }
    }

    /// Ends the current block, with room for its successors.
    fn terminate(&mut self, operation: Operation, inputs: &[NodeId], successors: usize) -> (BlockId, NodeId) {
        let (node, block) = (self.effect(operation, inputs), self.block());
        self.graph[block].successors.resize(successors, block);
        (block, node)
    }
}
