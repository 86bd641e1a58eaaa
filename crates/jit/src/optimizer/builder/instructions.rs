//! Sends each instruction to its lowering, and leaves the rest to the interpreter's handlers.

use smallblock_bytecode::{Instruction, Register, Runtime};
use smallblock_vm::Value;
use smallblock_vm::cache::StoreMode;
use smallblock_vm::feedback::Types;
use smallblock_vm::interpreter::handlers::handler_of;
use smallblock_vm::operators::{Arithmetic, Relation};

use super::Builder;
use crate::convention::address_of;
use crate::optimizer::exits::ExitKind;
use crate::optimizer::graph::{HandlerCall, NodeId};
use crate::optimizer::operation::{Operation, Representation, Test};
use crate::optimizer::types::Type;
use crate::runtime;

impl Builder<'_> {
    pub(super) fn lower(&mut self, instruction: Instruction) {
        if self.vm.options.stress_deopt && self.activation.offset.0.is_multiple_of(3) {
            self.force_exits();
        }
        let (data, assignment) = (self.activation.data, StoreMode::assignment(self.activation.data.is_strict));
        match instruction {
            Instruction::Move(it) => self.complete_with(|this| this.read(it.0.operand)),
            Instruction::LoadConstant(it) => self.complete_with(|this| this.constant(data.constant(it.constant))),
            Instruction::Clear(it) => {
                let undefined = self.constant(Value::UNDEFINED);
                it.registers.0.iter().for_each(|register| self.path.registers[register.index()] = undefined);
                self.proceed();
            }

            Instruction::Add(it) => self.binary(it.0, Arithmetic::Add),
            Instruction::Subtract(it) => self.binary(it.0, Arithmetic::Subtract),
            Instruction::Multiply(it) => self.binary(it.0, Arithmetic::Multiply),
            Instruction::Divide(it) => self.binary(it.0, Arithmetic::Divide),
            Instruction::Remainder(it) => self.binary(it.0, Arithmetic::Remainder),
            Instruction::Exponentiate(it) => self.binary(it.0, Arithmetic::Exponentiate),
            Instruction::BitAnd(it) => self.binary(it.0, Arithmetic::BitAnd),
            Instruction::BitOr(it) => self.binary(it.0, Arithmetic::BitOr),
            Instruction::BitXor(it) => self.binary(it.0, Arithmetic::BitXor),
            Instruction::ShiftLeft(it) => self.binary(it.0, Arithmetic::ShiftLeft),
            Instruction::ShiftRight(it) => self.binary(it.0, Arithmetic::ShiftRight),
            Instruction::ShiftRightUnsigned(it) => self.binary(it.0, Arithmetic::ShiftRightUnsigned),
            Instruction::Negate(it) => self.unary(it.0, Arithmetic::Multiply, -1),
            Instruction::BitNot(it) => self.unary(it.0, Arithmetic::BitXor, -1),
            Instruction::Increment(it) => self.unary(it.0, Arithmetic::Add, 1),
            Instruction::Decrement(it) => self.unary(it.0, Arithmetic::Subtract, 1),
            Instruction::ToNumber(it) => self.convert_to_number(it.0),
            Instruction::ToNumeric(it) => self.convert_to_number(it.0),
            Instruction::ToString(it) => self.convert_to_string(it.0),
            Instruction::ToPropertyKey(it) => {
                self.convert_unless(it.0.operand, Type::STRING | Type::NUMBER | Type::SYMBOL)
            }
            Instruction::ToThis(it) => self.convert_this(it.0),
            Instruction::Not(it) => {
                let operand = self.read(it.0.operand);
                self.complete_with_test(Test::Truthy, &[operand], false);
            }
            Instruction::TypeOf(it) => self.complete_with(|this| {
                let operand = this.read(it.0.operand);
                this.add(Operation::TypeOf, &[operand], Representation::Tagged, Type::STRING)
            }),

            Instruction::JumpIfEqual(it) => self.compare(it.0, Relation::Equal),
            Instruction::JumpIfStrictEqual(it) => self.compare(it.0, Relation::StrictEqual),
            Instruction::JumpIfLess(it) => self.compare(it.0, Relation::Less),
            Instruction::JumpIfLessOrEqual(it) => self.compare(it.0, Relation::LessOrEqual),
            Instruction::JumpIfGreater(it) => self.compare(it.0, Relation::Greater),
            Instruction::JumpIfGreaterOrEqual(it) => self.compare(it.0, Relation::GreaterOrEqual),
            Instruction::JumpIfApply(it) => self.jump_if_apply(it.0),
            Instruction::Jump(it) => self.go_to(it.target),
            Instruction::Switch(it) => self.switch(it),
            Instruction::Stop(it) if data.vector.get().cached(it.feedback) == Some(Value::TRUE) => {
                self.exit(ExitKind::Deliberate)
            }
            Instruction::Loop(_) | Instruction::Stop(_) => self.proceed(),
            Instruction::Return(it) => {
                let result = self.read(it.value);
                self.leave(result);
            }
            Instruction::Throw(_) | Instruction::Catch(_) => self.exit(ExitKind::Deliberate),
            Instruction::In(it) => self.has_element(it.0),
            Instruction::InstanceOf(it) => self.instance_of(it),

            Instruction::LoadEnvironment(_) => self.complete_with(Self::environment),
            Instruction::NewEnvironment(it) => self.new_environment(it),
            Instruction::CopyEnvironment(it) => self.copy_environment(it),
            Instruction::GetVariable(it) => self.get_variable(it.0, false),
            Instruction::GetSettledVariable(it) => self.get_variable(it.0, true),
            Instruction::SetVariable(it) => self.set_variable(it),
            Instruction::GetCell(it) => self.get_cell(it.0),
            Instruction::CheckInitialized(it) => self.check(it.value, Type::HOLE),
            Instruction::GetGlobal(it) => self.get_global(it.0),
            Instruction::GetGlobalOrUndefined(it) => self.get_global(it.0),
            Instruction::SetGlobal(it) => self.set_global(it),

            Instruction::GetProperty(it) => self.get_property(it.0),
            Instruction::SetProperty(it) => self.set_property(it.0, assignment),
            Instruction::DefineProperty(it) => self.set_property(it.0, StoreMode::Define),
            Instruction::GetElement(it) => self.get_element(it.0),
            Instruction::GetPrivate(it) => self.get_element(it.0),
            Instruction::SetElement(it) => self.set_element(it.0, assignment),
            Instruction::DefineElement(it) => self.set_element(it.0, StoreMode::Define),
            Instruction::SetPrivate(it) => self.set_element(it.0, StoreMode::SetPrivate),
            Instruction::DefinePrivate(it) => self.set_element(it.0, StoreMode::DefinePrivate),
            Instruction::GetPrototype(it) => self.get_prototype(it.0),

            Instruction::NewObject(it) => self.new_object(it),
            Instruction::NewArray(it) => {
                self.complete_with(|this| this.new_array(&it.values.iter().map(|it| this.get(it)).collect::<Vec<_>>()))
            }
            Instruction::CloneArray(it) => self.clone_array(it),
            Instruction::NewClosure(it) => self.new_closure(it),
            Instruction::IteratorOpen(it) => self.open_iterator(it.0),
            Instruction::IteratorStep(it) => self.step_iterator(it.0),
            Instruction::IteratorStepOrDefer(it) => self.step_iterator(it.0),
            Instruction::ForInOpen(it)
                if data.vector.get().types(it.0.feedback) == Types::IDENTITY && self.failures() == 0 =>
            {
                let subject = self.read(it.0.operand);
                self.complete_with(|this| {
                    this.call_quickly(address_of!(runtime::open_keys), &[subject], Type::INTERNAL)
                });
            }
            Instruction::ForInStep(it) if self.failures() == 0 => self.complete_with(|this| {
                let record = this.read(it.0.operand);
                this.call_quickly(address_of!(runtime::next_key), &[record], Type::STRING | Type::HOLE)
            }),
            Instruction::IteratorClose(it) => self.close_iterator(it),

            Instruction::Call(it) => self.call_site(it.callee, Ok(it.this), Some(it.window), it.feedback),
            Instruction::Construct(it) => self.call_site(it.callee, Err(it.new_target), Some(it.window), it.feedback),
            Instruction::CallForwarding(it) => self.call_site(it.callee, Ok(it.this), None, it.feedback),
            Instruction::ConstructForwarding(it) => self.call_site(it.callee, Err(it.new_target), None, it.feedback),
            Instruction::CallRuntime(it) if it.function == Runtime::ThrowError => self.exit(ExitKind::Deliberate),
            Instruction::CallRuntime(it) if it.function == Runtime::CheckDestructurable => {
                self.check(it.arguments.first.into(), Type::NULLISH)
            }
            Instruction::CallRuntime(it) if it.function == Runtime::Concatenate && self.failures() == 0 => {
                let pieces: Vec<NodeId> = it.arguments.iter().map(|register| self.get(register)).collect();
                self.complete_with(|this| {
                    this.call_with_list(address_of!(runtime::concatenate_all), &pieces, Type::STRING)
                });
            }
            Instruction::CallRuntime(it) if self.coroutine_runtime(it) => {}
            Instruction::CallRuntime(it)
                if matches!(it.function, Runtime::AppendSpread | Runtime::Spread | Runtime::CallWithArray) =>
            {
                self.spread(it)
            }
            Instruction::CallRuntime(it) if it.function == Runtime::GetSuper => self.get_super(it),
            Instruction::CallRuntime(it) if it.function == Runtime::HasPrivate && self.failures() == 0 => {
                let inputs: Vec<NodeId> = it.arguments.iter().map(|register| self.get(register)).collect();
                self.complete_with(|this| this.call_quickly(address_of!(runtime::has_private), &inputs, Type::BOOLEAN));
            }
            Instruction::CallRuntime(it) if it.function == Runtime::AppendRest && self.rest_of_array(it) => {}
            Instruction::GetTemplate(it) => match data.vector.get().cached(it.feedback) {
                Some(strings) => self.complete_with_value(strings),
                None => self.unexplored(Self::generic),
            },
            Instruction::Append(it) => self.append(it),
            Instruction::LoadNewTarget(_) => self.complete_with(Self::new_target),
            Instruction::ArgumentCount(_) => self.complete_with(Self::argument_count),
            Instruction::GetArgument(it) => self.get_argument(it.0),
            Instruction::NewArguments(it) => self.new_arguments(it),
            Instruction::NewRest(it) => self.new_rest(it),
            Instruction::Suspend(it) => self.suspend(it),
            Instruction::JumpIfReturning(it) => self.jump_if_returning(it.0),
            _ => match self.simple_test(instruction) {
                Some((test, operand)) => self.jump_if(test, &[operand]),
                None => self.generic(),
            },
        }
        debug_assert!(!self.path.is_live(), "{instruction:?} left a path open");
    }

    pub(super) fn complete_with(&mut self, result: impl FnOnce(&mut Self) -> NodeId) {
        let result = result(self);
        self.complete(result);
    }

    /// For an instruction that has never run.
    pub(super) fn unexplored(&mut self, lower: impl FnOnce(&mut Self)) {
        if self.prunes {
            return self.exit(ExitKind::Unexplored);
        }
        self.chill();
        lower(self);
    }

    /// Has the interpreter's handler do the instruction.
    pub(super) fn generic(&mut self) {
        let (instruction, mut registers) = (self.instruction(), Vec::new());
        instruction.for_each_read(|register| registers.push(register));
        let ty = match instruction {
            Instruction::Delete(_) => Type::BOOLEAN,
            Instruction::NewRest(_) | Instruction::CloneArray(_) => Type::ARRAY,
            Instruction::ToThis(_) | Instruction::NewRegExp(_) => Type::OBJECT,
            _ => Type::all(),
        };
        let result = self.call_handler(registers, ty);
        if self.activation.data.code().test_at(self.activation.offset).is_none() {
            return self.complete(result);
        }
        let truth = self.constant(Value::TRUE);
        self.jump_if(Test::Same, &[result, truth]);
    }

    fn call_handler(&mut self, registers: Vec<Register>, ty: Type) -> NodeId {
        let function = handler_of(self.instruction().opcode()).expect("whatever is not lowered has a handler") as usize;
        let inputs: Vec<NodeId> = registers.iter().map(|&register| self.get(register)).collect();
        let (data, offset, registers) =
            (self.activation.data.address(), self.activation.offset, registers.iter().map(|it| it.0).collect());
        self.graph.handlers.push(HandlerCall { function, data, offset, registers });
        self.call_out(Operation::Handler(self.graph.handlers.len() as u32 - 1), &inputs, ty)
    }

    /// An instruction that only throws, if its operand is of the type.
    fn check(&mut self, operand: smallblock_bytecode::Source, forbidden: Type) {
        let operand = self.read(operand);
        if self.decide(Test::Is(forbidden), &[operand]) != Some(false) {
            let guard = self.effect(Operation::Guard(Test::Is(forbidden), false), &[operand]);
            self.attach_exit(guard, ExitKind::Deliberate);
        }
        self.complete_with(|this| this.constant(Value::UNDEFINED));
    }

    /// A conversion that leaves values of the type as they are.
    fn convert_unless(&mut self, operand: smallblock_bytecode::Source, unchanged: Type) {
        let operand = self.read(operand);
        if self.when(Test::Is(unchanged), &[operand], true, |this| this.complete(operand)) {
            self.generic();
        }
    }
}
