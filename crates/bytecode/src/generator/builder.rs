//! Collects one function's instructions, constants and tables.
//!
//! Instructions that control cannot reach are dropped as they are emitted. Registers are a stack: whatever is
//! allocated after a mark is freed by releasing that mark, so nothing live lies above a call's window.

use std::sync::Arc;

use foldhash::HashMap;
use smallblock_syntax::Name;
use smallblock_syntax::ast::Span;

use crate::debug::DebugInfo;
use crate::opcode::{self as op, Binary, Comparison, Plain, Test, Unary};
use crate::positions::PositionsBuilder;
use crate::{
    Constant, ConstantIndex, Destination, ErrorClass, EvalScope, Feedback, FunctionCode, FunctionInfo, Handler,
    JumpTable, Offset, Opcode, Operation, Register, Runtime, Source, Sources, Text,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Label(u32);

#[derive(Clone, Copy, Default)]
struct LabelState {
    offset: u32,
    uses: u32,
}

/// Constants that are shared by all their uses in a function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Literal<'a> {
    Undefined,
    Null,
    Hole,
    Boolean(bool),
    NumberBits(u64),
    String(&'a [u8]),
}

impl Literal<'_> {
    pub(super) fn number(value: impl Into<f64>) -> Self {
        Self::NumberBits(value.into().to_bits())
    }

    pub(super) fn to_constant(self) -> Constant {
        match self {
            Self::Undefined => Constant::Undefined,
            Self::Null => Constant::Null,
            Self::Hole => Constant::Hole,
            Self::Boolean(value) => Constant::Boolean(value),
            Self::NumberBits(bits) => Constant::Number(f64::from_bits(bits)),
            Self::String(text) => Constant::String(Text::from_wtf8(text)),
        }
    }
}

#[derive(Default)]
pub(super) struct Builder<'a> {
    words: Vec<u16>,
    is_unreachable: bool,
    labels: Vec<LabelState>,
    /// The start of each instruction whose target is a label.
    jumps: Vec<(u32, Label)>,
    /// The last offset that something refers to; the code before it may not shrink.
    pinned: u32,
    constants: Vec<Constant>,
    literals: HashMap<Literal<'a>, ConstantIndex>,
    handlers: Vec<Handler>,
    jump_tables: Vec<(i32, Vec<Label>)>,
    positions: PositionsBuilder,
    position: u32,
    feedback_words: u32,
    /// For each allocated register, the variable that it holds.
    registers: Vec<Option<Name>>,
    register_count: usize,
    pub functions: Vec<Arc<FunctionInfo>>,
    pub eval_scopes: Vec<Arc<EvalScope>>,
    pub keeps_arguments: bool,
    pub debug: Option<Box<DebugInfo>>,
}

impl<'a> Builder<'a> {
    pub(super) fn emit<O: Operation>(&mut self, operation: O) {
        if !self.is_unreachable {
            self.positions.record(Offset(self.words.len() as u32), self.position);
            operation.write(&mut self.words);
            self.is_unreachable = matches!(O::OPCODE, Opcode::Jump | Opcode::Switch | Opcode::Return | Opcode::Throw);
        }
    }

    /// Roughly the bytes collected so far. Positions and labels take about twice what the words do.
    pub(super) fn size(&self) -> usize {
        3 * size_of_val(&*self.words)
            + 3 * size_of_val(&*self.constants)
            + self.functions.len() * size_of::<FunctionInfo>()
    }

    pub(super) fn is_reachable(&self) -> bool {
        !self.is_unreachable
    }

    pub(super) fn feedback<const WORDS: u32>(&mut self) -> Feedback<WORDS> {
        if self.is_unreachable { Feedback(0) } else { Feedback::allocate(&mut self.feedback_words) }
    }

    /// Gives the source position of the instructions that follow.
    pub(super) fn at(&mut self, position: u32) {
        self.position = position;
    }

    pub(super) fn position(&self) -> u32 {
        self.position
    }

    /// Gives the expression that an error in the next instruction quotes.
    pub(super) fn about(&mut self, subject: Span) {
        if !self.is_unreachable {
            let offset = self.here();
            self.positions.record_subject(offset, subject.start..subject.end);
        }
    }

    pub(super) fn here(&mut self) -> Offset {
        self.pinned = self.words.len() as u32;
        Offset(self.pinned)
    }

    /// In debuggable code, records something about the offset of the next instruction.
    #[inline]
    pub(super) fn note(&mut self, record: impl FnOnce(&mut DebugInfo, Offset)) {
        if let Some(mut debug) = self.debug.take() {
            record(&mut debug, self.here());
            self.debug = Some(debug);
        }
    }

    /// Marks the `Catch` that was just emitted as the start of a `catch` clause.
    pub(super) fn note_catch_clause(&mut self) {
        if let Some(debug) = self.debug.as_mut().filter(|_| !self.is_unreachable) {
            debug.catch_clauses.extend(self.handlers.last().map(|handler| handler.target));
        }
    }

    pub(super) fn label(&mut self) -> Label {
        self.labels.push(LabelState::default());
        Label(self.labels.len() as u32 - 1)
    }

    pub(super) fn bind(&mut self, label: Label) {
        if let Some(&(start, target)) = self.jumps.last()
            && target == label
            && start >= self.pinned
            && self.words[start as usize] == Opcode::Jump as u16
            && start as usize + op::Jump::WORDS == self.words.len()
        {
            self.jumps.pop();
            self.words.truncate(start as usize);
        }
        self.labels[label.0 as usize].offset = self.here().0;
        self.is_unreachable &= self.labels[label.0 as usize].uses == 0;
    }

    /// Emits an instruction whose target is `label`.
    pub(super) fn branch<O: Operation>(&mut self, label: Label, operation: impl FnOnce(Offset) -> O) {
        if !self.is_unreachable {
            self.labels[label.0 as usize].uses += 1;
            self.jumps.push((self.words.len() as u32, label));
            self.emit(operation(Offset(0)));
        }
    }

    pub(super) fn jump(&mut self, label: Label) {
        self.branch(label, |target| op::Jump { target });
    }

    pub(super) fn test<O: Operation>(
        &mut self,
        make: fn(Test) -> O,
        operand: impl Into<Source>,
        when: bool,
        label: Label,
    ) {
        self.branch(label, |target| make(Test { target, when: when.into(), operand: operand.into() }));
    }

    pub(super) fn compare<O: Operation>(
        &mut self,
        make: fn(Comparison) -> O,
        (left, right): (Source, Source),
        when: bool,
        label: Label,
    ) {
        let feedback = self.feedback();
        self.branch(label, |target| make(Comparison { target, when: when.into(), left, right, feedback }));
    }

    /// Jumps if whether `value` is `literal` equals `when`.
    pub(super) fn compare_to(&mut self, value: impl Into<Source>, literal: Literal<'a>, when: bool, label: Label) {
        let right = self.literal(literal);
        self.compare(op::JumpIfStrictEqual, (value.into(), right), when, label);
    }

    pub(super) fn switch(&mut self, operand: Source, low: i32, cases: Vec<Label>, default: Label) {
        if !self.is_unreachable {
            cases.iter().for_each(|case| self.labels[case.0 as usize].uses += 1);
            let table = self.jump_tables.len() as u32;
            self.jump_tables.push((low, cases));
            self.branch(default, |target| op::Switch { target, operand, table });
        }
    }

    pub(super) fn loop_header(&mut self) -> Label {
        let header = self.label();
        self.bind(header);
        let feedback = self.feedback();
        self.emit(op::Loop { feedback });
        header
    }

    /// Starts the handler of `range`. Control must not fall into it.
    pub(super) fn catch(&mut self, range: std::ops::Range<Offset>, thrown: Register) {
        if !range.is_empty() {
            let target = self.here();
            self.handlers.push(Handler { start: range.start, end: range.end, target });
            self.is_unreachable = false;
            self.emit(op::Catch { destination: Destination(thrown) });
        }
    }

    /// The number of registers in use, as a mark to release later.
    pub(super) fn mark(&self) -> usize {
        self.registers.len()
    }

    /// Frees the registers from `mark` on, or allocates those up to it.
    pub(super) fn release(&mut self, mark: usize) {
        self.registers.resize(mark, None);
        self.register_count = self.register_count.max(mark);
    }

    /// The register with this index. One beyond the limit stands in for another, and `finish` rejects the function.
    pub(super) fn register(index: usize) -> Register {
        Register(index.min(Register::LIMIT - 1) as u16)
    }

    pub(super) fn temporary(&mut self) -> Register {
        self.release(self.mark() + 1);
        Self::register(self.mark() - 1)
    }

    pub(super) fn or_temporary(&mut self, hint: Option<Register>) -> Register {
        hint.unwrap_or_else(|| self.temporary())
    }

    /// The registers allocated since `mark`.
    pub(super) fn since(&self, mark: usize) -> Sources {
        Sources { first: Self::register(mark), count: (self.mark() - mark) as u16 }
    }

    pub(super) fn name_register(&mut self, register: Register, name: Name) {
        self.registers[register.index()] = Some(name);
    }

    pub(super) fn variable_in(&self, register: Register) -> Option<Name> {
        self.registers.get(register.index()).copied().flatten()
    }

    /// `register`, unless it holds a variable and so may only receive a final result.
    pub(super) fn spare(&self, register: Register) -> Option<Register> {
        self.variable_in(register).is_none().then_some(register)
    }

    /// A register in which to build up a value meant for `destination`.
    pub(super) fn scratch(&mut self, destination: Register) -> Register {
        self.or_temporary(self.spare(destination))
    }

    pub(super) fn constant(&mut self, constant: Constant) -> ConstantIndex {
        self.constants.push(constant);
        ConstantIndex(self.constants.len() as u32 - 1)
    }

    fn intern(&mut self, literal: Literal<'a>) -> ConstantIndex {
        *self.literals.entry(literal).or_insert_with(|| {
            self.constants.push(literal.to_constant());
            ConstantIndex(self.constants.len() as u32 - 1)
        })
    }

    pub(super) fn string(&mut self, text: &'a [u8]) -> ConstantIndex {
        self.intern(Literal::String(text))
    }

    /// The constant as an operand, which takes a temporary if it is out of an operand's reach.
    fn source(&mut self, constant: ConstantIndex) -> Source {
        Source::constant(constant).unwrap_or_else(|| {
            let register = self.temporary();
            self.emit(op::LoadConstant { destination: Destination(register), constant });
            register.into()
        })
    }

    pub(super) fn literal(&mut self, literal: Literal<'a>) -> Source {
        let index = self.intern(literal);
        self.source(index)
    }

    pub(super) fn unshared(&mut self, constant: Constant) -> Source {
        let index = self.constant(constant);
        self.source(index)
    }

    pub(super) fn undefined(&mut self) -> Source {
        self.literal(Literal::Undefined)
    }

    pub(super) fn set(&mut self, destination: Register, literal: Literal<'a>) {
        let constant = self.intern(literal);
        match Source::constant(constant) {
            Some(source) => self.copy(destination, source),
            None => self.emit(op::LoadConstant { destination: Destination(destination), constant }),
        }
    }

    pub(super) fn copy(&mut self, destination: Register, source: impl Into<Source>) {
        let source = source.into();
        if source != destination.into() {
            self.plain(op::Move, destination, source);
        }
    }

    pub(super) fn copied(&mut self, source: impl Into<Source>) -> Register {
        let register = self.temporary();
        self.copy(register, source);
        register
    }

    pub(super) fn plain<O: Operation>(
        &mut self,
        make: fn(Plain) -> O,
        destination: Register,
        operand: impl Into<Source>,
    ) {
        self.emit(make(Plain { destination: Destination(destination), operand: operand.into() }));
    }

    pub(super) fn unary<O: Operation>(
        &mut self,
        make: fn(Unary) -> O,
        destination: Register,
        operand: impl Into<Source>,
    ) {
        let feedback = self.feedback();
        self.emit(make(Unary { destination: Destination(destination), operand: operand.into(), feedback }));
    }

    pub(super) fn binary<O: Operation>(
        &mut self,
        make: fn(Binary) -> O,
        destination: Register,
        (left, right): (Source, Source),
    ) {
        let feedback = self.feedback();
        self.emit(make(Binary { destination: Destination(destination), left, right, feedback }));
    }

    /// Calls a rare operation, with its result in `destination` if that is wanted.
    pub(super) fn runtime(&mut self, function: Runtime, arguments: &[Source], destination: Option<Register>) {
        self.runtime_about(function, arguments, destination, None);
    }

    pub(super) fn runtime_about(
        &mut self,
        function: Runtime,
        arguments: &[Source],
        destination: Option<Register>,
        subject: Option<Span>,
    ) {
        let mark = self.mark();
        for &argument in arguments {
            self.copied(argument);
        }
        let arguments = self.since(mark);
        self.release(mark);
        let destination = Destination(self.or_temporary(destination));
        if let Some(subject) = subject {
            self.about(subject);
        }
        self.emit(op::CallRuntime { destination, function, arguments });
        self.release(mark);
    }

    pub(super) fn throw_error(&mut self, class: ErrorClass, message: &str) {
        let class = self.literal(Literal::number(class as u8));
        let message = self.unshared(Constant::String(Text::from_wtf8(message.as_bytes())));
        self.runtime(Runtime::ThrowError, &[class, message], None);
        self.is_unreachable = true;
    }

    /// `None` if the function needs more registers than a frame can have.
    pub(super) fn finish(mut self, parameter_count: u16, expected_properties: u16) -> Option<FunctionCode> {
        if self.register_count >= Register::LIMIT {
            return None;
        }
        let offset_of = |label: Label| self.labels[label.0 as usize].offset;
        for &(start, label) in &self.jumps {
            let offset = offset_of(label);
            self.words[start as usize + 1..][..2].copy_from_slice(&[offset as u16, (offset >> 16) as u16]);
        }
        let table = |(low, cases): &(i32, Vec<Label>)| JumpTable {
            low: *low,
            targets: cases.iter().map(|&case| Offset(offset_of(case))).collect(),
        };
        Some(FunctionCode {
            jump_tables: self.jump_tables.iter().map(table).collect(),
            words: self.words.into(),
            constants: self.constants.into(),
            functions: self.functions.into(),
            handlers: self.handlers.into(),
            eval_scopes: self.eval_scopes.into(),
            positions: self.positions.finish(),
            debug: self.debug,
            parameter_count,
            register_count: self.register_count as u16,
            feedback_words: self.feedback_words,
            keeps_arguments: self.keeps_arguments,
            expected_properties,
            hints: Default::default(),
        })
    }
}
