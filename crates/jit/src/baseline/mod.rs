//! The baseline compiler: one pass over bytecode, on the interpreter's own frames.
//!
//! Common instructions get a fast path, in line or in a stub. Everything else, and every slow path, is the interpreter's
//! handler. The code embeds no heap pointer: it finds constants and feedback through `VECTOR`.

mod operators;

use smallblock_bytecode::opcode::{Call, KeyedLoad, KeyedStore, NamedStore, Switch, VariableLoad};
use smallblock_bytecode::{
    Destination, Feedback, FunctionCode, Instruction, Offset, Opcode, Place, Register, Source, Window,
};
use smallblock_masm::Condition::{AboveOrEqual, Equal};
use smallblock_masm::Width::{W32, W64};
use smallblock_masm::registers::ARGUMENTS;
use smallblock_masm::{Address, Gpr, Label};
use smallblock_vm::cache::StoreMode;
use smallblock_vm::feedback::Vector;
use smallblock_vm::function::FunctionData;
use smallblock_vm::record::Environment;
use smallblock_vm::{Function, Kind, Record, Value, Vm};

use crate::convention::{DATA, FRAME, Masm, NEW_FRAME, RESULT, SPARE, VECTOR, address_of, at, bits, slot};
use crate::listing::{Note, Notes};
use crate::stubs::{self, KEY, MODE, Preserving, RECEIVER, SITE, Stub, VALUE};
use crate::{runtime, tiering};

/// Code that is not installed yet.
pub struct Compiled {
    pub bytes: Vec<u8>,
    /// By bytecode offset, in order: where a frame continues at a `Catch`, and where one is taken over at a `Loop` or
    /// after a `Suspend`.
    pub entries: Vec<(Offset, u32)>,
    pub notes: Notes,
}

/// Code that goes after the function's body.
enum Deferred {
    /// Runs an instruction's handler, and goes on from there.
    Handler {
        entry: Label,
        offset: Offset,
        resume: Label,
    },
    /// A loop, or a function's entry if there is no offset, has spent the budget.
    Hot {
        entry: Label,
        offset: Option<Offset>,
        resume: Label,
    },
    Poll {
        entry: Label,
        offset: Offset,
        resume: Label,
    },
    SwitchIndex {
        entry: Label,
        retry: Label,
        default: Label,
    },
    Resumption {
        offset: Offset,
        resume: Label,
    },
}

struct Compiler<'a> {
    masm: Masm,
    code: &'a FunctionCode,
    is_strict: bool,
    /// By offset, for jump targets.
    labels: Vec<Option<Label>>,
    /// For each `Loop`, by its offset: the end of its last backward jump.
    loop_ends: Vec<(Offset, Offset)>,
    deferred: Vec<Deferred>,
    entries: Vec<(Offset, u32)>,
    unwind: Label,
    offset: Offset,
}

pub fn compile(data: &FunctionData, takes_notes: bool) -> Compiled {
    let (mut masm, code) = (Masm::new(takes_notes), data.code());
    let (unwind, labels) = (masm.label(), vec![None; code.words.len() + 1]);
    let (deferred, entries, loop_ends) = (Vec::new(), Vec::new(), code.loops());
    let mut compiler = Compiler {
        masm,
        code,
        is_strict: data.is_strict,
        labels,
        loop_ends,
        deferred,
        entries,
        unwind,
        offset: Offset(0),
    };
    compiler.function();
    compiler.entries.sort_unstable();
    Compiled { notes: compiler.masm.take_notes(), bytes: compiler.masm.finish(), entries: compiler.entries }
}

fn operand(source: Source) -> Address {
    match source.place() {
        Place::Register(register) => slot(register.index()),
        Place::Constant(index) => Address::new(VECTOR, Vector::constant_offset(index)),
    }
}

fn feedback<const WORDS: u32>(slot: Feedback<WORDS>) -> Address {
    at(VECTOR, slot.0 as usize * 8)
}

impl Compiler<'_> {
    fn function(&mut self) {
        self.masm.note(Note::Section("prologue"));
        let prologue = self.masm.prologue(self.code.parameter_count, self.code.keeps_arguments);
        self.masm.load(W64, VECTOR, at(DATA, FunctionData::VECTOR));
        self.masm.add_to_memory(W32, at(DATA, FunctionData::CALLS), 1);
        self.spend(tiering::call_cost(self.code), None);
        for (offset, instruction) in self.code.instructions() {
            self.offset = offset;
            if let Instruction::Loop(_) = instruction {
                self.label_at(offset);
            }
            self.labels[offset.0 as usize].inspect(|&label| self.masm.bind(label));
            self.masm.note(Note::Instruction(offset));
            self.instruction(instruction);
        }
        while let Some(deferred) = self.deferred.pop() {
            self.emit_deferred(deferred);
        }
        self.masm.note(Note::Section("missing arguments, overflow and throws"));
        self.masm.finish_prologue(prologue);
        self.masm.bind(self.unwind);
        self.masm.jump_stub(Stub::Unwind);
    }

    fn emit_deferred(&mut self, deferred: Deferred) {
        self.masm.note(match deferred {
            Deferred::Handler { offset, .. } | Deferred::Poll { offset, .. } => Note::SlowPath(offset),
            Deferred::Hot { .. } => Note::Section("asking for optimized code"),
            Deferred::SwitchIndex { .. } => Note::Section("converting a switch's index"),
            Deferred::Resumption { .. } => Note::Section("taking over a frame"),
        });
        match deferred {
            Deferred::Handler { entry, offset, resume } => {
                self.masm.bind(entry);
                self.offset = offset;
                self.generic(self.code.instruction_at(offset).0);
                self.masm.jump(resume);
            }
            Deferred::Hot { entry, offset, resume } => {
                self.masm.bind(entry);
                self.masm.set_site(offset.map_or(0, |offset| offset.0));
                self.masm.mov(W64, ARGUMENTS[1], FRAME);
                self.masm.mov(W32, ARGUMENTS[2], u32::from(offset.is_some()));
                self.masm.call_rust(address_of!(tiering::budget_spent));
                self.masm.branch(W64, Equal, RESULT, 0, resume);
                self.masm.jump_to(RESULT);
            }
            Deferred::Poll { entry, offset, resume } => {
                self.masm.bind(entry);
                self.masm.set_site(offset.0);
                self.masm.call_rust(address_of!(runtime::poll));
                self.masm.branch(W64, Equal, RESULT, 0, self.unwind);
                self.masm.jump(resume);
            }
            Deferred::SwitchIndex { entry, retry, default } => {
                self.masm.bind(entry);
                self.masm.branch_number(false, RESULT, default);
                self.masm.call_preserving(Preserving::SwitchIndex, Some(RESULT), RESULT, 0);
                self.masm.jump(retry);
            }
            Deferred::Resumption { offset, resume } => {
                self.entries.push((offset, self.masm.offset() as u32));
                self.masm.link_frame();
                self.masm.load(W64, VECTOR, at(DATA, FunctionData::VECTOR));
                self.masm.jump(resume);
            }
        }
    }

    fn label_at(&mut self, offset: Offset) -> Label {
        *self.labels[offset.0 as usize].get_or_insert_with(|| self.masm.label())
    }

    /// Takes `cost` from the budget of the function in `DATA`.
    fn spend(&mut self, cost: i32, offset: Option<Offset>) {
        let entry = self.masm.label();
        self.masm.add_memory_branch_negative(W32, at(DATA, FunctionData::BUDGET), -cost, entry);
        let resume = self.masm.here();
        self.deferred.push(Deferred::Hot { entry, offset, resume });
    }

    /// Emits a fast path, which branches to the label that it is given to have the handler do the whole instruction.
    fn with_slow_path(&mut self, fast: impl FnOnce(&mut Self, Label)) {
        let entry = self.masm.label();
        fast(self, entry);
        let resume = self.masm.here();
        self.deferred.push(Deferred::Handler { entry, offset: self.offset, resume });
    }

    fn load(&mut self, register: Gpr, source: Source) {
        self.masm.load(W64, register, operand(source));
    }

    fn store(&mut self, destination: Destination, register: Gpr) {
        self.masm.store(W64, slot(destination.0.index()), register);
    }

    fn call_stub(&mut self, stub: Stub) {
        self.masm.set_site(self.offset.0);
        self.masm.call_stub(stub);
    }

    fn generic(&mut self, instruction: Instruction) {
        self.call_stub(Stub::Handler(instruction.opcode()));
        if let Some(destination) = instruction.destination() {
            self.store(Destination(destination), RESULT);
        } else if let Some(test) = self.code.test_at(self.offset) {
            let target = self.label_at(test.target);
            self.masm.branch_value(test.when != 0, RESULT, Value::TRUE, target);
        }
    }

    fn instruction(&mut self, instruction: Instruction) {
        let assignment = StoreMode::assignment(self.is_strict);
        match instruction {
            Instruction::Move(it) => {
                self.load(RESULT, it.0.operand);
                self.store(it.0.destination, RESULT);
            }
            Instruction::Clear(it) => it
                .registers
                .0
                .iter()
                .for_each(|register| self.masm.store(W64, slot(register.index()), bits(Value::UNDEFINED))),
            Instruction::Jump(it) => {
                let target = self.label_at(it.target);
                self.masm.jump(target);
            }
            Instruction::Switch(it) => self.switch(it),
            Instruction::Loop(_) => self.loop_header(),
            Instruction::Return(it) => {
                self.load(RESULT, it.value);
                self.masm.epilogue();
            }
            Instruction::Catch(_) => {
                self.entries.push((self.offset, self.masm.offset() as u32));
                self.generic(instruction);
            }
            Instruction::Suspend(_) => {
                self.call_stub(Stub::Handler(Opcode::Suspend));
                self.masm.epilogue();
                let (offset, resume) = (self.code.instruction_at(self.offset).1, self.masm.here());
                self.deferred.push(Deferred::Resumption { offset, resume });
                self.spend(tiering::call_cost(self.code), Some(offset));
            }

            Instruction::Stop(it) => self.with_slow_path(|this, slow| {
                this.masm.branch_past(Vm::STOP_LIMIT, FRAME, slow);
                this.masm.branch_value(true, feedback(it.feedback), Value::TRUE, slow);
            }),

            Instruction::LoadEnvironment(it) => {
                self.masm.load(W64, RESULT, slot(Register::CALLEE.index()));
                self.masm.load(W64, RESULT, at(RESULT, Function::ENVIRONMENT));
                self.store(it.destination, RESULT);
            }
            Instruction::GetVariable(it) => self.get_variable(it.0),
            Instruction::GetSettledVariable(it) => self.get_variable(it.0),
            Instruction::SetVariable(it) => {
                let variable = self.variable(it.environment, it.depth, it.slot);
                self.load(SPARE[0], it.value);
                self.masm.store(W64, variable, SPARE[0]);
                self.masm.barrier(RESULT, SPARE[0]);
            }
            Instruction::CheckInitialized(it) => {
                self.with_slow_path(|this, slow| this.masm.branch_value(true, operand(it.value), Value::HOLE, slow))
            }
            Instruction::ToThis(it) => self.with_slow_path(|this, slow| {
                this.load(RESULT, it.0.operand);
                this.masm.branch_unless_from(RESULT, Kind::Object, slow);
                this.store(it.0.destination, RESULT);
            }),
            Instruction::GetGlobal(it) => {
                self.masm.lea(SITE, feedback(it.0.feedback));
                self.call_stub(Stub::GetGlobal);
                self.store(it.0.destination, RESULT);
            }

            Instruction::GetProperty(it) => {
                self.masm.load(W64, KEY, Address::new(VECTOR, Vector::constant_offset(it.0.name)));
                self.access(Stub::Load, it.0.object, feedback(it.0.feedback));
                self.store(it.0.destination, RESULT);
            }
            Instruction::SetProperty(it) => self.store_named(it.0, assignment),
            Instruction::DefineProperty(it) => self.store_named(it.0, StoreMode::Define),
            Instruction::GetElement(it) => self.load_keyed(it.0),
            Instruction::GetPrivate(it) => self.load_keyed(it.0),
            Instruction::SetElement(it) => self.store_keyed(it.0, assignment),
            Instruction::DefineElement(it) => self.store_keyed(it.0, StoreMode::Define),
            Instruction::SetPrivate(it) => self.store_keyed(it.0, StoreMode::SetPrivate),
            Instruction::DefinePrivate(it) => self.store_keyed(it.0, StoreMode::DefinePrivate),

            Instruction::Call(it) => self.call(it),
            Instruction::CallForwarding(it) => self.call_slowly(it.destination, None),
            Instruction::Construct(it) => self.call_slowly(it.destination, Some(it.window)),
            Instruction::ConstructForwarding(it) => self.call_slowly(it.destination, Some(it.window)),
            _ => self.operator(instruction),
        }
    }

    fn loop_header(&mut self) {
        let (offset, resume) = (self.offset, self.label_at(self.offset));
        self.deferred.push(Deferred::Resumption { offset, resume });
        let entry = self.masm.label();
        self.masm.branch_past_limit(FRAME, entry);
        let resume = self.masm.here();
        self.deferred.push(Deferred::Poll { entry, offset, resume });
        let end =
            self.loop_ends.binary_search_by_key(&offset, |it| it.0).map_or(offset, |index| self.loop_ends[index].1);
        self.masm.load_data(DATA, FRAME);
        self.spend(tiering::iteration_cost(end.0 - offset.0), Some(offset));
    }

    fn switch(&mut self, it: Switch) {
        let (table, default, entry) =
            (&self.code.jump_tables[it.table as usize], self.label_at(it.target), self.masm.label());
        let targets: Vec<Label> = table.targets.iter().map(|&target| self.label_at(target)).collect();
        self.load(RESULT, it.operand);
        let retry = self.masm.here();
        self.masm.branch_int(false, RESULT, entry);
        self.masm.sub(W32, RESULT, RESULT, table.low);
        self.masm.branch(W32, AboveOrEqual, RESULT, targets.len(), default);
        self.masm.jump_table(RESULT, &targets);
        self.deferred.push(Deferred::SwitchIndex { entry, retry, default });
    }

    /// Leaves the variable's environment in `RESULT`.
    fn variable(&mut self, environment: Source, depth: u16, index: u32) -> Address {
        self.load(RESULT, environment);
        (0..depth).for_each(|_| self.masm.load(W64, RESULT, at(RESULT, Record::offset_of(Environment::PARENT))));
        at(RESULT, Record::offset_of(Environment::FIRST_SLOT + index as usize))
    }

    fn get_variable(&mut self, it: VariableLoad) {
        let variable = self.variable(it.environment, it.depth, it.slot);
        self.masm.load(W64, RESULT, variable);
        self.store(it.destination, RESULT);
    }

    fn access(&mut self, stub: Stub, object: Source, site: Address) {
        self.load(RECEIVER, object);
        self.masm.lea(SITE, site);
        self.call_stub(stub);
    }

    fn store_named(&mut self, it: NamedStore, mode: StoreMode) {
        self.masm.load(W64, KEY, Address::new(VECTOR, Vector::constant_offset(it.name)));
        self.load(VALUE, it.value);
        self.masm.mov(W32, MODE, mode as u32);
        self.access(Stub::Store, it.object, feedback(it.feedback));
    }

    fn load_keyed(&mut self, it: KeyedLoad) {
        self.load(KEY, it.key);
        self.access(Stub::LoadElement, it.object, feedback(it.feedback));
        self.store(it.destination, RESULT);
    }

    fn store_keyed(&mut self, it: KeyedStore, mode: StoreMode) {
        self.load(KEY, it.key);
        self.load(VALUE, it.value);
        self.masm.mov(W32, MODE, mode as u32);
        self.access(Stub::StoreElement, it.object, feedback(it.feedback));
    }

    fn call(&mut self, it: Call) {
        self.load(stubs::CALLEE, it.callee);
        self.load(stubs::THIS, it.this);
        self.masm.lea(NEW_FRAME, slot(it.window.base.index()));
        self.masm.lea(SITE, feedback(it.feedback));
        self.masm.mov(W32, stubs::COUNT, u32::from(it.window.count));
        self.call_stub(Stub::Call);
        self.masm.branch(W64, Equal, RESULT, 0, self.unwind);
        self.store(it.destination, RESULT);
    }

    /// A `new` names its window.
    fn call_slowly(&mut self, destination: Destination, construction: Option<Window>) {
        self.call_stub(Stub::CallSlowly);
        self.masm.branch(W64, Equal, RESULT, 0, self.unwind);
        construction.inspect(|window| self.masm.constructed(slot(window.base.index() + Register::THIS.index())));
        self.store(destination, RESULT);
    }
}
