//! Environments, globals, and what a function was called with.

use smallblock_bytecode::opcode::{
    CopyEnvironment, GlobalLoad, NewArguments, NewEnvironment, NewRest, Plain, SetGlobal, SetVariable, Unary,
    VariableLoad,
};
use smallblock_bytecode::{Register, SiteFeedback, Source};
use smallblock_masm::Condition;
use smallblock_vm::cell::Header;
use smallblock_vm::feedback::Types;
use smallblock_vm::object::PropertyCell;
use smallblock_vm::record::Environment;
use smallblock_vm::{Function, Intrinsic, Kind, Record, Value};

use super::Builder;
use super::objects::LARGEST_INLINE_CELL;
use crate::convention::address_of;
use crate::optimizer::graph::NodeId;
use crate::optimizer::operation::{Field, Memory, Operation, Representation, Test};
use crate::optimizer::types::Type;
use crate::runtime;

const PARENT: Field = Field::word(Record::offset_of(Environment::PARENT), Memory::IMMUTABLE);

pub fn record_field(index: usize) -> Field {
    Field::word(Record::offset_of(index), Memory::variable(index))
}

fn cell_field(cell: PropertyCell) -> Field {
    Field::word(PropertyCell::VALUE, Memory::cell(cell.into()))
}

impl Builder<'_> {
    pub(super) fn environment(&mut self) -> NodeId {
        let callee = self.get(Register::CALLEE);
        match self.value_of(callee).and_then(Value::cast::<Function>) {
            Some(function) => self.constant(function.environment()),
            None => self.load(
                callee,
                Field::word(Function::ENVIRONMENT, Memory::IMMUTABLE),
                Type::INTERNAL | Type::UNDEFINED,
            ),
        }
    }

    fn constant_record(&self, node: NodeId) -> Option<Record> {
        self.value_of(node)?.cast()
    }

    fn outer_environment(&mut self, environment: Source, depth: u16) -> NodeId {
        (0..depth).fold(self.read(environment), |environment, _| match self.constant_record(environment) {
            Some(record) => self.constant(record.get(Environment::PARENT)),
            None => self.load(environment, PARENT, Type::INTERNAL | Type::UNDEFINED),
        })
    }

    pub(super) fn new_record(&mut self, kind: Kind, values: &[NodeId]) -> NodeId {
        self.add(
            Operation::Allocate(Header::new(kind, values.len() as u32, 0).bits()),
            values,
            Representation::Tagged,
            Type::INTERNAL,
        )
    }

    pub(super) fn new_environment(&mut self, it: NewEnvironment) {
        if it.size as usize > LARGEST_INLINE_CELL {
            return self.generic();
        }
        let mut values = vec![self.read(it.parent)];
        values.extend(
            (0..it.size).map(|index| self.constant(if index < it.holes { Value::HOLE } else { Value::UNDEFINED })),
        );
        self.complete_with(|this| this.new_record(Kind::Environment, &values));
    }

    pub(super) fn copy_environment(&mut self, it: CopyEnvironment) {
        if it.size as usize > LARGEST_INLINE_CELL {
            return self.generic();
        }
        let (old, mut values) = (self.read(it.environment), vec![self.outer_environment(it.environment, 1)]);
        values.extend(
            (0..it.size as usize)
                .map(|index| self.load(old, record_field(Environment::FIRST_SLOT + index), Type::all())),
        );
        self.complete_with(|this| this.new_record(Kind::Environment, &values));
    }

    pub(super) fn get_variable(&mut self, it: VariableLoad, is_settled: bool) {
        let (environment, index) =
            (self.outer_environment(it.environment, it.depth), Environment::FIRST_SLOT + it.slot as usize);
        let current = self.constant_record(environment).and_then(|record| record.get(index).present());
        match current.and_then(Value::defined).filter(|_| is_settled) {
            Some(value) => self.complete_with_value(value),
            None => self.complete_with(|this| this.load(environment, record_field(index), Type::all())),
        }
    }

    pub(super) fn set_variable(&mut self, it: SetVariable) {
        let (environment, value) = (self.outer_environment(it.environment, it.depth), self.read(it.value));
        self.store(environment, record_field(Environment::FIRST_SLOT + it.slot as usize), value);
        self.proceed();
    }

    /// The cell is alive, and does not hold the hole.
    pub(super) fn read_cell(&mut self, cell: PropertyCell) -> NodeId {
        if let Some(value) = self.fold_cell(cell) {
            return self.constant(value);
        }
        self.assume(cell);
        let owner = self.constant(cell.into());
        self.load(owner, cell_field(cell), Type::VISIBLE | Type::INTERNAL)
    }

    /// The cell is alive and mutable.
    pub(super) fn write_cell(&mut self, cell: PropertyCell, value: NodeId) {
        self.assume(cell);
        let owner = self.constant(cell.into());
        self.store(owner, cell_field(cell), value);
    }

    pub(super) fn get_cell(&mut self, it: Plain) {
        let cell = self.read(it.operand);
        match self.value_of(cell).and_then(Value::cast::<PropertyCell>).filter(|cell| !cell.value().is_hole()) {
            Some(cell) => self.complete_with(|this| this.read_cell(cell)),
            None => {
                self.complete_with(|this| this.load(cell, Field::word(PropertyCell::VALUE, Memory::OTHER), Type::all()))
            }
        }
    }

    fn global(&mut self, slot: SiteFeedback, access: impl FnOnce(&mut Self, PropertyCell)) {
        let Some(cached) = self.activation.data.vector.get().cached(slot) else {
            return self.unexplored(Self::generic);
        };
        match cached.cast::<PropertyCell>().filter(|cell| !cell.value().is_hole()) {
            Some(cell) => access(self, cell),
            None => self.generic(),
        }
    }

    pub(super) fn get_global(&mut self, it: GlobalLoad) {
        self.global(it.feedback, |this, cell| this.complete_with(|this| this.read_cell(cell)));
    }

    pub(super) fn set_global(&mut self, it: SetGlobal) {
        self.global(it.feedback, |this, cell| {
            let value = this.read(it.value);
            this.write_cell(cell, value);
            this.proceed();
        });
    }

    pub(super) fn convert_this(&mut self, it: Unary) {
        let (this, types) = (self.read(it.operand), self.types(it.feedback, &[]));
        let global = |builder: &mut Self| {
            let global = builder.vm.intrinsic(Intrinsic::Global);
            builder.complete_with_value(global.into());
        };
        if (types.contains(Types::ODDBALL) || Type::NULLISH.contains(self.graph[this].ty))
            && !self.when(Test::Is(Type::NULLISH), &[this], true, global)
        {
            return;
        }
        if !types.contains(Types::OTHER) {
            self.guard(Test::Is(Type::OBJECT), &[this], true);
            return self.complete(this);
        }
        if self.when(Test::Is(Type::OBJECT), &[this], true, |builder| builder.complete(this)) {
            self.generic();
        }
    }

    pub(super) fn new_target(&mut self) -> NodeId {
        match self.activation.call.as_ref().map(|call| call.new_target) {
            Some(target) => target.unwrap_or_else(|| self.constant(Value::UNDEFINED)),
            None => self.add(Operation::NewTarget, &[], Representation::Tagged, Type::CALLABLE | Type::UNDEFINED),
        }
    }

    /// The actual arguments, if the function is inlined.
    pub(super) fn known_arguments(&self) -> Option<Vec<NodeId>> {
        self.activation.call.as_ref().map(|call| call.arguments.clone())
    }

    pub(super) fn argument_count(&mut self) -> NodeId {
        match self.known_arguments() {
            Some(arguments) => self.graph.int(arguments.len() as i32),
            None => self.number(Operation::ArgumentCount, &[], Representation::Int32),
        }
    }

    pub(super) fn get_argument(&mut self, it: Unary) {
        let operand = self.read(it.operand);
        let may_miss = self.types(it.feedback, &[]).contains(Types::OTHER) || self.failures() > 0;
        let miss = |this: &mut Self| this.complete_with_value(Value::HOLE);
        if !self.may_guess() && self.graph[operand].representation != Representation::Int32 {
            return miss(self);
        }
        let (index, count) = (self.int(operand), self.argument_count());
        if !may_miss {
            self.guard(Test::Int(Condition::Below), &[index, count], true);
        } else if !self.when(Test::Int(Condition::Below), &[index, count], false, miss) {
            return;
        }
        let Some(mut arguments) = self.known_arguments() else {
            return self
                .complete_with(|this| this.add(Operation::Argument, &[index], Representation::Tagged, Type::VISIBLE));
        };
        let Some(last) = arguments.pop() else { return miss(self) };
        for (position, argument) in arguments.into_iter().enumerate() {
            let position = self.graph.int(position as i32);
            self.when(Test::Int(Condition::Equal), &[index, position], true, |this| this.complete(argument));
        }
        if self.path.is_live() {
            self.complete(last);
        }
    }

    pub(super) fn new_arguments(&mut self, it: NewArguments) {
        let lower = |this: &mut Self| match this.known_arguments() {
            None => this.generic(),
            Some(arguments) => this.complete_with(|this| {
                let inputs = [&[this.get(Register::CALLEE)], &arguments[..]].concat();
                this.call_with_list(address_of!(runtime::new_arguments), &inputs, Type::OTHER_OBJECT)
            }),
        };
        if self.activation.data.vector.get().types(it.feedback).is_empty() {
            self.unexplored(lower)
        } else {
            lower(self)
        }
    }

    pub(super) fn new_rest(&mut self, it: NewRest) {
        match self.known_arguments() {
            Some(arguments) => {
                self.complete_with(|this| this.new_array(arguments.get(it.first.into()..).unwrap_or_default()))
            }
            None => self.complete_with(|this| {
                let first = this.graph.int(it.first.into());
                this.call_quickly(address_of!(runtime::new_rest), &[first], Type::ARRAY)
            }),
        }
    }
}
