//! What a handler is, which instructions have one, and how machine code calls them.
//!
//! A handler reads its operands and returns the result, a test's boolean, or `undefined`. Its caller writes the
//! destination or jumps. The current frame is `vm.top_frame`; operands may lie elsewhere, when optimized code calls.

#![expect(unsafe_code)]

use smallblock_bytecode::{ConstantIndex, Opcode, Operation, Register, Source, Sources, opcode as op};

use crate::cell::Gc;
use crate::feedback::Vector;
use crate::frame::Frame;
use crate::function::FunctionData;
use crate::key::PropertyKey;
use crate::{Completion, Value, Vm};

/// Calls a macro with the instructions that have handlers, by what follows them. `Suspend` has one too.
macro_rules! for_each_handler {
    ($apply:ident) => {
        $apply! {
            values: Move LoadConstant Add Subtract Multiply Divide Remainder Exponentiate BitAnd BitOr BitXor ShiftLeft
                ShiftRight ShiftRightUnsigned Negate BitNot Increment Decrement ToNumber ToNumeric ToString ToPropertyKey
                Not TypeOf ToThis Catch InstanceOf In LoadEnvironment NewEnvironment CopyEnvironment GetVariable
                GetSettledVariable GetCell GetGlobal GetGlobalOrUndefined GetProperty GetElement GetPrivate Delete
                NewObject NewArray CloneArray NewRegExp NewClosure GetTemplate CallRuntime LoadNewTarget GetPrototype
                ArgumentCount GetArgument NewArguments NewRest IteratorOpen IteratorStep IteratorStepOrDefer
                ForInOpen ForInStep;
            effects: Clear Throw SetVariable SetCell CheckInitialized SetGlobal SetProperty DefineProperty SetElement
                DefineElement SetPrivate DefinePrivate Append IteratorClose Stop;
            tests: JumpIfEqual JumpIfStrictEqual JumpIfLess JumpIfLessOrEqual JumpIfGreater JumpIfGreaterOrEqual
                JumpIfTruthy JumpIfNullish JumpIfHole JumpIfObject JumpIfApply JumpIfTypeOf JumpIfReturning;
        }
    };
}
pub(super) use for_each_handler;

pub(super) trait Execute: Operation {
    fn execute(self, vm: &mut Vm, at: Context) -> Completion;
}

/// Declares handlers, as `Opcode(operands, vm, at) => result;`.
macro_rules! handlers {
    ($($name:ident($operands:pat, $vm:pat, $at:pat) => $body:expr;)*) => {$(
        impl $crate::interpreter::handlers::Execute for smallblock_bytecode::opcode::$name {
            #[inline(always)]
            fn execute(self, $vm: &mut $crate::Vm, $at: $crate::interpreter::handlers::Context) -> $crate::Completion {
                let $operands = self;
                $body
            }
        }
    )*};
}
pub(super) use handlers;

/// An instruction that is being executed.
#[derive(Clone, Copy)]
pub(super) struct Context {
    pub registers: Frame,
    pub data: Gc<FunctionData>,
    pub vector: Vector,
    code: *const u16,
    pub offset: u32,
}

impl Context {
    #[inline(always)]
    pub fn new(registers: Frame, data: Gc<FunctionData>, offset: u32) -> Self {
        Self { registers, data, vector: data.vector.get(), code: data.words.get(), offset }
    }

    #[inline(always)]
    pub fn words<'a>(self, count: usize) -> &'a [u16] {
        // SAFETY: the offset is that of an instruction of at least `count` words, in code that `data` keeps alive.
        unsafe { std::slice::from_raw_parts(self.code.add(self.offset as usize), count) }
    }

    #[inline(always)]
    pub fn opcode(self) -> Opcode {
        // SAFETY: an instruction begins with its opcode.
        unsafe { std::mem::transmute(self.words(1)[0]) }
    }

    #[inline(always)]
    pub fn decode<T: Operation>(self) -> T {
        T::read(self.words(T::WORDS))
    }

    #[inline(always)]
    pub fn skip<T: Operation>(&mut self) {
        self.offset += T::WORDS as u32;
    }

    /// Every test begins as `JumpIfTruthy` does.
    #[inline(always)]
    pub fn branch<T: Operation>(&mut self, outcome: bool) {
        let test = self.decode::<op::JumpIfTruthy>().0;
        if outcome == (test.when != 0) {
            // A real branch lets the processor run ahead, which a conditional move would not.
            std::hint::black_box(());
            self.offset = test.target.0;
        } else {
            self.skip::<T>();
        }
    }

    /// A destination is always the first operand.
    #[inline(always)]
    pub fn set_destination(self, value: Value) {
        self.registers.set(Register(self.words(2)[1]), value);
    }

    /// Finishes the instruction whose callee has returned. After a deoptimization that may be a property access.
    #[inline(always)]
    pub fn complete_call(&mut self, result: Value) {
        if !matches!(self.opcode(), Opcode::SetProperty | Opcode::SetElement) {
            self.set_destination(result);
        }
        self.offset += self.opcode().words() as u32;
    }

    #[inline(always)]
    pub fn read(self, source: Source) -> Value {
        let index = source.signed_index();
        Frame(if index < 0 { self.vector.0 } else { self.registers.0 }).values(index, 1)[0]
    }

    #[inline(always)]
    pub fn read_all<'a>(self, sources: Sources) -> &'a [Value] {
        self.registers.values(sources.first.index() as isize, sources.count.into())
    }

    /// A string constant that is not an index.
    #[inline(always)]
    pub fn name(self, index: ConstantIndex) -> PropertyKey {
        PropertyKey::from_raw(self.vector.constant(index))
    }
}

/// A handler, as machine code calls it. `frame` has its site set. `None` is a throw.
pub type Handler =
    extern "C" fn(vm: &mut Vm, frame: Frame, registers: Frame, data: Gc<FunctionData>, offset: u32) -> Option<Value>;

extern "C" fn handle<T: Execute>(
    vm: &mut Vm,
    frame: Frame,
    registers: Frame,
    data: Gc<FunctionData>,
    offset: u32,
) -> Option<Value> {
    vm.top_frame = frame;
    let at = Context::new(registers, data, offset);
    at.decode::<T>().execute(vm, at).ok()
}

/// `None` for jumps that test nothing, loops, calls and `Return`.
pub fn handler_of(opcode: Opcode) -> Option<Handler> {
    macro_rules! select {
        ($($group:ident: $($name:ident)*;)*) => {
            match opcode {
                $($(Opcode::$name => Some(handle::<op::$name>),)*)*
                Opcode::Suspend => Some(handle::<op::Suspend>),
                _ => None,
            }
        };
    }
    for_each_handler!(select)
}
