//! Comparisons and other tests.

use smallblock_bytecode::opcode::{self, Comparison, InstanceOf};
use smallblock_bytecode::{Instruction, TYPE_NAMES};
use smallblock_masm::{Condition, FloatCondition};
use smallblock_vm::feedback::Types;
use smallblock_vm::library::Builtin;
use smallblock_vm::object::PropertyCell;
use smallblock_vm::operators::Relation;
use smallblock_vm::{Function, Intrinsic, Kind, Object, PropertyKey, Value, names, symbols};

use super::Builder;
use crate::convention::address_of;
use crate::optimizer::graph::NodeId;
use crate::optimizer::operation::{Operation, Representation, Test};
use crate::optimizer::types::Type;
use crate::runtime;

impl Builder<'_> {
    /// The question and operand of a jump that needs no feedback.
    pub(super) fn simple_test(&mut self, instruction: Instruction) -> Option<(Test, NodeId)> {
        let (test, operand) = match instruction {
            Instruction::JumpIfTruthy(it) => (Test::Truthy, it.0.operand),
            Instruction::JumpIfNullish(it) => (Test::Is(Type::NULLISH), it.0.operand),
            Instruction::JumpIfHole(it) => (Test::Is(Type::HOLE), it.0.operand),
            Instruction::JumpIfObject(it) => (Test::Is(Type::OBJECT), it.0.operand),
            Instruction::JumpIfTypeOf(it) => (Test::Is(Type::named(it.name)), it.operand),
            Instruction::JumpIfStrictEqual(it) => {
                let right = self.read(it.0.right);
                let singleton = Type::SINGLETONS.into_iter().find(|singleton| singleton.0 == self.graph[right].ty)?;
                (Test::Is(singleton.0), it.0.left)
            }
            _ => return None,
        };
        Some((test, self.read(operand)))
    }

    /// Ends the path through the current conditional jump, whose test has come out so.
    fn jump(&mut self, answer: bool) {
        let test =
            self.activation.data.code().test_at(self.activation.offset).expect("the instruction is a conditional jump");
        self.go_to(if answer == (test.when != 0) { test.target } else { self.activation.next });
    }

    pub(super) fn jump_if(&mut self, test: Test, inputs: &[NodeId]) {
        self.when(test, inputs, true, |this| this.jump(true));
        self.jump(false);
    }

    /// Ends the instruction with whether the test gives `answer`. A jump on that boolean then needs no second test.
    pub(super) fn complete_with_test(&mut self, test: Test, inputs: &[NodeId], answer: bool) {
        if self.when(test, inputs, answer, |this| this.complete_with_value(Value::TRUE)) {
            self.complete_with_value(Value::FALSE);
        }
    }

    pub(super) fn complete_with_value(&mut self, value: Value) {
        self.complete_with(|this| this.constant(value));
    }

    pub(super) fn compare(&mut self, it: Comparison, relation: Relation) {
        let operands = [self.read(it.left), self.read(it.right)];
        let (types, known) = (self.types(it.feedback, &operands), operands.map(|it| self.graph[it].ty));
        let (condition, float_condition) = match relation {
            Relation::Equal | Relation::StrictEqual => (Condition::Equal, FloatCondition::Equal),
            Relation::Less => (Condition::Less, FloatCondition::Less),
            Relation::LessOrEqual => (Condition::LessOrEqual, FloatCondition::LessOrEqual),
            Relation::Greater => (Condition::Greater, FloatCondition::Greater),
            Relation::GreaterOrEqual => (Condition::GreaterOrEqual, FloatCondition::GreaterOrEqual),
        };
        let is_equality = condition == Condition::Equal;
        if let [Some(left), Some(right)] = operands.map(|it| self.only_unit(it)) {
            return self.jump_if(Test::Int(condition), &[left, right]);
        }
        let name = self
            .value_of(operands[1])
            .and_then(|value| TYPE_NAMES.into_iter().find(|&it| Value::name_of_type(it) == value));
        if let Some(name) = name.filter(|_| is_equality && self.graph[operands[0]].operation == Operation::TypeOf) {
            return self.jump_if(Test::Is(Type::named(name)), &[self.graph[operands[0]].inputs[0]]);
        }
        if relation == Relation::StrictEqual {
            if let Some((test, operand)) = self.simple_test(self.instruction()) {
                return self.jump_if(test, &[operand]);
            }
            if known.iter().any(|&ty| Type::UNIQUE.contains(ty)) {
                return self.jump_if(Test::Same, &operands);
            }
        }
        let are_numbers = known == [Type::NUMBER; 2];
        let types = if are_numbers { types & (Types::INT | Types::DOUBLE) } else { types };
        let numeric = Types::INT | Types::DOUBLE | if is_equality { Types::empty() } else { Types::ODDBALL };
        let representations = operands.map(|it| self.graph[it].representation);
        if is_equality && types.is_empty() && !are_numbers {
            self.unexplored(|this| {
                if relation == Relation::StrictEqual {
                    this.jump_if(Test::StrictEqual, &operands)
                } else {
                    this.generic()
                }
            });
        } else if representations == [Representation::Int32; 2]
            || Types::INT.contains(types) && !representations.contains(&Representation::Float)
        {
            let operands = operands.map(|it| self.int(it));
            self.jump_if(Test::Int(condition), &operands);
        } else if let [Some(left), Some(right)] = operands.map(|it| self.unsigned_bits(it)) {
            self.jump_if(Test::Int(condition.unsigned()), &[left, right]);
        } else if numeric.contains(types) {
            let operands = operands.map(|it| self.float_operand(it, types | Types::DOUBLE));
            self.jump_if(Test::Float(float_condition), &operands);
        } else if types == Types::BIGINT && self.failures() == 0 {
            self.compare_longs(condition, operands);
        } else if relation == Relation::StrictEqual {
            let has_constant_first = self.value_of(operands[0]).is_some();
            self.jump_if(Test::StrictEqual, &if has_constant_first { [operands[1], operands[0]] } else { operands });
        } else if relation == Relation::Equal {
            self.loosely_equal(operands, types);
        } else if types == Types::STRING {
            let order = self.call_quickly(address_of!(runtime::compare_strings), &operands, Type::NUMBER);
            let inputs = [self.int(order), self.graph.int(0)];
            self.jump_if(Test::Int(condition), &inputs);
        } else {
            self.generic();
        }
    }

    /// The code unit of what is known to be a string of one.
    fn only_unit(&mut self, node: NodeId) -> Option<NodeId> {
        if self.graph[node].operation == Operation::Character {
            return Some(self.graph[node].inputs[0]);
        }
        let unit = self.value_of(node)?.as_string().filter(|string| string.len() == 1)?.unit_at(self.vm, 0)?;
        Some(self.graph.int(unit.into()))
    }

    /// The bits of a number that is known to be a uint32.
    fn unsigned_bits(&mut self, node: NodeId) -> Option<NodeId> {
        let is_unsigned = self.graph[node].operation == Operation::Unsigned
            || self.graph.number_of(node).is_some_and(|it| f64::from(it as u32) == it);
        is_unsigned.then(|| self.truncate(node))
    }

    fn loosely_equal(&mut self, operands: [NodeId; 2], types: Types) {
        let alike = match types {
            Types::STRING => Type::STRING,
            _ if !self.may_guess() => return self.generic(),
            Types::IDENTITY => Type::OBJECT,
            _ if self.failures() == 0
                && operands.iter().any(|&it| Type::BOOLEAN.contains(self.graph[it].ty))
                && types == Types::ODDBALL =>
            {
                Type::BOOLEAN
            }
            _ => {
                // Nullish values equal only each other, whatever else the operands may be.
                let [left, right] = operands;
                if types.contains(Types::ODDBALL) {
                    self.when(Test::Is(Type::NULLISH), &[left], true, |this| {
                        this.jump_if(Test::Is(Type::NULLISH), &[right])
                    });
                    self.when(Test::Is(Type::NULLISH), &[right], true, |this| this.jump(false));
                }
                let alike = match types - Types::ODDBALL {
                    Types::IDENTITY => Type::OBJECT,
                    Types::STRING => Type::STRING,
                    rest if rest.is_empty() => Type::BOOLEAN,
                    _ => Type::NUMBER,
                };
                let unlike = operands.map(|it| self.branch(Test::Is(alike), &[it]));
                if self.path.is_live() {
                    self.jump_if(Test::StrictEqual, &operands);
                }
                self.merge(unlike.into());
                if self.path.is_live() {
                    self.generic();
                }
                return;
            }
        };
        operands.into_iter().for_each(|it| self.guard(Test::Is(alike), &[it], true));
        self.jump_if(if alike == Type::STRING { Test::StrictEqual } else { Test::Same }, &operands);
    }

    pub(super) fn jump_if_apply(&mut self, it: opcode::Test) {
        let operand = self.read(it.operand);
        if let Some(value) = self.value_of(operand) {
            return self.jump(value.builtin() == Builtin::FunctionApply);
        }
        let prototype = self.vm.intrinsic(Intrinsic::FunctionPrototype);
        let apply =
            Value::from(prototype).peek(self.vm, names::apply()).filter(|it| it.builtin() == Builtin::FunctionApply);
        if let Some(apply) = apply.filter(|_| self.failures() == 0) {
            self.expect(operand, apply);
            return self.jump(true);
        }
        self.generic();
    }

    /// Relies on what looking a key up in an object finds, if that is constant.
    pub(super) fn fold_lookup(&mut self, object: Object, key: PropertyKey) -> Option<Value> {
        let cell = PropertyCell::of_lookup(self.vm, object, key)?;
        self.fold_cell(cell)
    }

    pub(super) fn instance_of(&mut self, it: InstanceOf) {
        let (value, constructor) = (self.read(it.value), self.read(it.constructor));
        let seen = self.value_of(constructor).or(self.activation.data.vector.get().call(it.feedback).target.get());
        let function = seen
            .and_then(Value::cast::<Function>)
            .filter(|it| matches!(it.kind(), Kind::Function | Kind::NativeFunction) && self.may_guess());
        let ordinary = function.filter(|&it| {
            self.fold_lookup(*it, symbols::has_instance())
                .is_some_and(|it| it.builtin() == Builtin::FunctionHasInstance)
        });
        let Some((function, prototype)) =
            ordinary.and_then(|it| Some((it, self.fold_lookup(*it, names::prototype())?.as_object()?)))
        else {
            return self.complete_with(|this| {
                this.call_out(
                    Operation::runtime(address_of!(runtime::instance_of)),
                    &[value, constructor],
                    Type::BOOLEAN,
                )
            });
        };
        self.expect(constructor, function.into());
        if self.when(Test::Is(Type::CELL), &[value], false, |this| this.complete_with_value(Value::FALSE)) {
            let prototype = self.constant(prototype.into());
            self.complete_with_test(Test::Inherits, &[value, prototype], true);
        }
    }
}
