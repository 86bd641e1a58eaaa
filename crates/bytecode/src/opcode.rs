//! The opcode table. Encoder, decoder, disassembler, liveness and every tier's dispatch derive from it.
//!
//! An instruction is its opcode word followed by its operands in order. It writes at most one
//! register (but for `Clear`), and a jump's target is its first operand.
//!
//! The *hole* is a value that scripts never see. It marks a binding in its dead zone and the end of an
//! iteration. Only `Move`, the variable, cell and hole instructions, array literals, and the inputs
//! whose description names it may receive it.
//!
//! Every backward jump goes to a `Loop`, and a loop is entered only through its `Loop`: control flow is
//! reducible, a loop's body is the contiguous range from its `Loop` to its last backward jump, and
//! ranges nest. A handler lies after the range that it protects, within the same loops as its `try`.

use crate::Runtime;
use crate::operand::{
    CallFeedback, ConstantIndex, Destination, Destinations, ElementFeedback, Encoding, Offset, Operand,
    PropertyFeedback, SiteFeedback, Source, Sources, TypeFeedback, TypeName, Window,
};

/// Implemented by each instruction's operand struct.
pub trait Operation: Copy {
    const OPCODE: Opcode;
    /// The encoded length, with the opcode.
    const WORDS: usize;
    /// Decodes from words that begin with the opcode.
    fn read(words: &[u16]) -> Self;
    fn write(self, stream: &mut Vec<u16>);
    fn visit(self, visitor: impl FnMut(Operand));
}

/// Operand structs that several opcodes share are declared once, and named by each.
macro_rules! formats {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $type:ty),* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name { $(pub $field: $type),* }

        #[allow(unused_variables, unused_mut, unused_assignments, clippy::ptr_arg)]
        impl $name {
            const OPERAND_WORDS: usize = 0 $(+ <$type as Encoding>::WORDS)*;
            #[inline(always)]
            fn read_operands(words: &[u16]) -> Self {
                let mut at = 1;
                $(let $field = <$type as Encoding>::read(&words[at..]); at += <$type as Encoding>::WORDS;)*
                Self { $($field),* }
            }
            #[inline]
            fn write_operands(self, stream: &mut Vec<u16>) { $(Encoding::write(self.$field, stream);)* }
            #[inline]
            fn visit_operands(self, mut visitor: impl FnMut(Operand)) { $(visitor(self.$field.describe());)* }
        }
    )*};
}

macro_rules! operation {
    ($(#[$doc:meta])* $name:ident { $($fields:tt)* }) => {
        formats!($(#[$doc])* $name { $($fields)* });
        operation!(@implement $name, $name, |it| it, |operands| operands);
    };
    ($(#[$doc:meta])* $name:ident ($format:ident)) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name(pub $format);
        operation!(@implement $name, $format, |it| it.0, |operands| $name(operands));
    };
    (@implement $name:ident, $format:ident, |$it:ident| $unwrap:expr, |$operands:ident| $wrap:expr) => {
        impl Operation for $name {
            const OPCODE: Opcode = Opcode::$name;
            const WORDS: usize = 1 + $format::OPERAND_WORDS;
            #[inline(always)]
            fn read(words: &[u16]) -> Self {
                let $operands = $format::read_operands(words);
                $wrap
            }
            #[inline]
            fn write(self, stream: &mut Vec<u16>) {
                let $it = self;
                stream.push(Opcode::$name as u16);
                $unwrap.write_operands(stream);
            }
            #[inline]
            fn visit(self, visitor: impl FnMut(Operand)) {
                let $it = self;
                $unwrap.visit_operands(visitor);
            }
        }
    };
}

macro_rules! opcodes {
    ($($(#[$doc:meta])* $name:ident $operands:tt)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u16)]
        pub enum Opcode { $($name),* }

        impl Opcode {
            pub const ALL: &[Opcode] = &[$(Opcode::$name),*];

            /// The length of an instruction with this opcode.
            #[inline]
            pub fn words(self) -> usize {
                const WORDS: &[u8] = &[$($name::WORDS as u8),*];
                WORDS[self as usize].into()
            }
        }

        $(operation!($(#[$doc])* $name $operands);)*

        /// A decoded instruction.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Instruction { $($name($name)),* }

        impl Instruction {
            /// Decodes the instruction that `words` begin with.
            pub fn read(words: &[u16]) -> Self {
                match Opcode::ALL[usize::from(words[0])] { $(Opcode::$name => Self::$name($name::read(words))),* }
            }

            #[inline]
            pub fn opcode(&self) -> Opcode {
                match self { $(Self::$name(_) => Opcode::$name),* }
            }

            #[inline]
            pub fn visit(&self, visitor: &mut impl FnMut(Operand)) {
                match self { $(Self::$name(it) => it.visit(visitor)),* }
            }
        }
    };
}

formats! {
    Unary { destination: Destination, operand: Source, feedback: TypeFeedback }
    Binary { destination: Destination, left: Source, right: Source, feedback: TypeFeedback }
    /// An operation on one value that records nothing.
    Plain { destination: Destination, operand: Source }
    /// Jumps if the truth of a test of `operand` equals `when` (0 or 1).
    Test { target: Offset, when: u16, operand: Source }
    /// Jumps if the truth of a comparison equals `when` (0 or 1).
    Comparison { target: Offset, when: u16, left: Source, right: Source, feedback: TypeFeedback }
    /// `name` is a string constant that is not an array index.
    NamedLoad { destination: Destination, object: Source, name: ConstantIndex, feedback: PropertyFeedback }
    NamedStore { object: Source, name: ConstantIndex, value: Source, feedback: PropertyFeedback }
    KeyedLoad { destination: Destination, object: Source, key: Source, feedback: ElementFeedback }
    KeyedStore { object: Source, key: Source, value: Source, feedback: ElementFeedback }
    GlobalLoad { destination: Destination, name: ConstantIndex, feedback: SiteFeedback }
    /// Slot `slot` of the environment that lies `depth` parents out from `environment`.
    VariableLoad { destination: Destination, environment: Source, depth: u16, slot: u32 }
}

opcodes! {
    Move(Plain)
    LoadConstant { destination: Destination, constant: ConstantIndex }
    /// Sets each register to `undefined`.
    Clear { registers: Destinations }

    Add(Binary)
    Subtract(Binary)
    Multiply(Binary)
    Divide(Binary)
    Remainder(Binary)
    Exponentiate(Binary)
    BitAnd(Binary)
    BitOr(Binary)
    BitXor(Binary)
    ShiftLeft(Binary)
    ShiftRight(Binary)
    ShiftRightUnsigned(Binary)
    Negate(Unary)
    BitNot(Unary)
    /// Converts to a number or BigInt, then adds one.
    Increment(Unary)
    Decrement(Unary)
    ToNumber(Unary)
    ToNumeric(Unary)
    /// As a template literal converts. The pieces are then joined by `Add`.
    ToString(Unary)
    /// Yields a string, a symbol, or an unchanged number.
    ToPropertyKey(Unary)
    Not(Plain)
    TypeOf(Plain)
    /// A sloppy function's receiver: the global object for `null` and `undefined`, a wrapper for a primitive.
    ToThis(Unary)

    // A comparison whose value is needed is a jump around two constants.
    JumpIfEqual(Comparison)
    JumpIfStrictEqual(Comparison)
    JumpIfLess(Comparison)
    JumpIfLessOrEqual(Comparison)
    JumpIfGreater(Comparison)
    JumpIfGreaterOrEqual(Comparison)
    JumpIfTruthy(Test)
    /// Also serves `== null`. (`=== undefined` is `JumpIfStrictEqual` with a constant.)
    JumpIfNullish(Test)
    JumpIfHole(Test)
    /// Whether the operand is any object, callable or not.
    JumpIfObject(Test)
    /// Whether the operand is the builtin `Function.prototype.apply`.
    JumpIfApply(Test)
    /// `typeof operand === "name"`.
    JumpIfTypeOf { target: Offset, when: u16, operand: Source, name: TypeName }
    Jump { target: Offset }
    /// Jumps through `FunctionCode::jump_tables[table]` if the operand is a number within the table, else to `target`.
    /// All targets lie ahead.
    Switch { target: Offset, operand: Source, table: u32 }
    /// A loop's header: polls, counts towards tier-up, and is where on-stack replacement enters.
    Loop { feedback: SiteFeedback }
    Return { value: Source }
    Throw { value: Source }
    /// The first instruction of a handler, reached only by a throw. Takes the thrown value.
    Catch { destination: Destination }

    InstanceOf { destination: Destination, value: Source, constructor: Source, feedback: CallFeedback }
    /// `key in object`.
    In(KeyedLoad)

    /// The environment that the running closure captured; `undefined` at a script's top level.
    LoadEnvironment { destination: Destination }
    /// An environment of `size` slots, of which the first `holes` hold the hole and the rest `undefined`.
    NewEnvironment { destination: Destination, parent: Source, size: u32, holes: u32 }
    /// A copy with the same parent, for a loop's next iteration. `size` is as it was made.
    CopyEnvironment { destination: Destination, environment: Source, size: u32 }
    GetVariable(VariableLoad)
    /// `GetVariable` of a slot that never changes again once it holds neither the hole nor `undefined`, so that the
    /// optimizer may fold it: a `const` or class, or any variable or parameter with a single write (its initializer,
    /// hoisted function or argument) that runs at most once per environment and that no `eval` or `arguments` can reach.
    GetSettledVariable(VariableLoad)
    SetVariable { environment: Source, depth: u16, slot: u32, value: Source }
    /// Reads a module's imported or exported binding, given the cell from the module's environment.
    GetCell(Plain)
    SetCell { cell: Source, value: Source }
    /// Throws a `ReferenceError` about `name` if the value is the hole. The name `this` gives the missing-`super()` error.
    CheckInitialized { value: Source, name: ConstantIndex }

    /// A global lexical binding or a property of the global object. Throws if there is none.
    GetGlobal(GlobalLoad)
    /// As `GetGlobal`, but a missing name yields `undefined`: the operand of `typeof`.
    GetGlobalOrUndefined(GlobalLoad)
    SetGlobal { name: ConstantIndex, value: Source, feedback: SiteFeedback }

    // Assignment and deletion are strict or sloppy as the function is; `Runtime::SetStrict` serves class
    // heritage and keys inside sloppy code.
    GetProperty(NamedLoad)
    SetProperty(NamedStore)
    /// Makes a writable, enumerable, configurable own property, as literals and class fields do.
    DefineProperty(NamedStore)
    GetElement(KeyedLoad)
    SetElement(KeyedStore)
    DefineElement(KeyedStore)
    /// `key` is a private name. Throws if the object lacks it. A class with private methods or accessors gives its
    /// instances a brand, which is a private field like any other, and keeps the functions in its scope.
    GetPrivate(KeyedLoad)
    SetPrivate(KeyedStore)
    /// Throws if the object has it already.
    DefinePrivate(KeyedStore)
    Delete { destination: Destination, object: Source, key: Source }

    /// A plain object with one property for each value. `keys` is a `Constant::Keys` of as many distinct names, none an
    /// array index, at most `MAX_LITERAL_VALUES`. `spare` is how many more properties the literal is expected to gain.
    NewObject { destination: Destination, keys: ConstantIndex, values: Sources, spare: u16, feedback: SiteFeedback }
    /// An array of at most `MAX_LITERAL_VALUES` values, which may be holes.
    NewArray { destination: Destination, values: Sources }
    /// A new array with the elements of a `Constant::Array`.
    CloneArray { destination: Destination, elements: ConstantIndex }
    /// Appends a value or a hole to an array under construction.
    Append { array: Source, value: Source }
    /// `pattern` and `flags` are string constants.
    NewRegExp { destination: Destination, pattern: ConstantIndex, flags: ConstantIndex, feedback: SiteFeedback }
    /// A function object for `FunctionCode::functions[function]`. Its `name` comes from its `FunctionInfo`.
    NewClosure { destination: Destination, function: u32, environment: Source, feedback: SiteFeedback }
    /// The frozen strings array of a tagged template, made once per site from a `Constant::Template`.
    GetTemplate { destination: Destination, template: ConstantIndex, feedback: SiteFeedback }

    Call { destination: Destination, callee: Source, this: Source, window: Window, feedback: CallFeedback }
    /// `new` and `super(...)`. A base constructor finds its new object in `this`; a derived one finds the hole. If the
    /// function returns a primitive, the result is the object that it found, so a derived constructor itself sees to it
    /// that it returns an object (`Runtime::DerivedResult`).
    Construct { destination: Destination, callee: Source, new_target: Source, window: Window, feedback: CallFeedback }
    /// `callee.apply(this, arguments)` without the object: passes on the actual arguments. `window.count` is 0.
    CallForwarding { destination: Destination, callee: Source, this: Source, window: Window, feedback: CallFeedback }
    /// As `Construct`, with the actual arguments: a derived class's default constructor.
    ConstructForwarding { destination: Destination, callee: Source, new_target: Source, window: Window, feedback: CallFeedback }
    /// A rare operation, on values in consecutive registers.
    CallRuntime { destination: Destination, function: Runtime, arguments: Sources }
    /// `new.target`; `undefined` in an ordinary call.
    LoadNewTarget { destination: Destination }
    /// The prototype of an ordinary object: a method's home object, or the constructor that calls `super(...)`.
    GetPrototype(Plain)

    // These, the forwarding calls and `Runtime::MapArguments` need `FunctionCode::keeps_arguments`. They see the
    // arguments as passed, whatever is assigned to parameters. A function that only reads `arguments.length` and
    // `arguments[i]` and passes it to `apply` keeps the hole in its `arguments` register, uses these while the hole is
    // there, and makes the object only when `GetArgument` yields the hole or `JumpIfApply` fails. A sloppy function with
    // simple parameters may do so only if it assigns none of them, and for `apply` only if it has none.
    ArgumentCount { destination: Destination }
    /// The hole, unless `operand` is the index of an argument.
    GetArgument(Unary)
    /// An unmapped `arguments` object, whose `callee` is the function if it is sloppy with simple parameters.
    NewArguments { destination: Destination, feedback: SiteFeedback }
    /// An array of the arguments from `first` on.
    NewRest { destination: Destination, first: u16 }

    /// Gets the operand's synchronous iterator and its `next`, and yields an opaque record of them.
    IteratorOpen(Unary)
    /// The next value from a record, or the hole at the end and ever after. The end or a throw marks the record done.
    IteratorStep(Unary)
    /// As `IteratorStep`, but it may yield the hole for an iterator that is not done. Bytecode then calls its `next`, so that
    /// the call can be inlined, and uses the record as an environment: see `IteratorSlot`.
    IteratorStepOrDefer(Unary)
    /// Calls `return` unless the record is done. If `quiet` is 1 (a throw is in flight), swallows errors and ignores the result.
    IteratorClose { record: Source, quiet: u16 }
    /// An opaque record of the keys that `for...in` visits: none for `null` and `undefined`.
    ForInOpen(Unary)
    /// The next key that is still present, or the hole.
    ForInStep(Plain)

    /// Saves the live registers in a coroutine (`Runtime::NewCoroutine`) and leaves the function. `reason` is a
    /// `SuspendReason`. On resumption the destination receives the value sent, or this instruction throws it.
    /// `new.target` and the actual arguments do not survive; the callee and `this` do.
    Suspend { destination: Destination, coroutine: Source, value: Source, reason: u16 }
    /// Whether the coroutine was last resumed by `return(value)`. Tested after each yield.
    JumpIfReturning(Test)

    /// Where a debugger can pause, in debuggable code only. `kind` is a `StopKind`. The feedback holds `true` while it is armed.
    Stop { operand: Source, kind: u16, feedback: SiteFeedback }
}

/// The most values that `NewObject` and `NewArray` take.
pub const MAX_LITERAL_VALUES: u16 = 60;

/// The slots of an iterator's record.
#[derive(Clone, Copy)]
pub enum IteratorSlot {
    Subject,
    /// `undefined` for an iterator that is not done, and the hole once it is.
    Position,
    Next,
}

/// Why a coroutine stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u16)]
pub enum SuspendReason {
    /// A generator has bound its parameters, or a module has hoisted its functions. The value is ignored. The VM
    /// itself completes a generator that gets `return` or `throw` here, so no test follows.
    Start,
    /// Yields the value. An async generator awaits the operand beforehand, and awaits a value sent by `return` afterwards.
    Yield,
    /// A synchronous `yield*` hands on the inner iterator's result object as it is.
    YieldResult,
    /// Awaits the value.
    Await,
}

impl Opcode {
    /// Whether it is a conditional jump.
    #[inline]
    pub fn is_test(self) -> bool {
        (Self::JumpIfEqual as u16..=Self::JumpIfTypeOf as u16).contains(&(self as u16)) || self == Self::JumpIfReturning
    }
}

impl Instruction {
    /// Whether control can reach the following instruction.
    #[inline]
    pub fn falls_through(&self) -> bool {
        match self {
            Self::Jump(_) | Self::Switch(_) | Self::Return(_) | Self::Throw(_) => false,
            Self::CallRuntime(call) => call.function != Runtime::ThrowError,
            _ => true,
        }
    }

    /// The register that receives the result.
    pub fn destination(&self) -> Option<crate::Register> {
        let mut found = None;
        self.visit(&mut |operand| {
            if let Operand::Destination(register) = operand {
                found = Some(register);
            }
        });
        found
    }

    /// Where the instruction may jump, jump tables aside.
    pub fn target(&self) -> Option<Offset> {
        let mut found = None;
        self.visit(&mut |operand| {
            if let Operand::Target(target) = operand {
                found = Some(target);
            }
        });
        found
    }

    /// Calls `read` with each register that the instruction reads.
    pub fn for_each_read(&self, mut read: impl FnMut(crate::Register)) {
        self.visit(&mut |operand| match operand {
            Operand::Source(source) => {
                if let crate::Place::Register(register) = source.place() {
                    read(register);
                }
            }
            Operand::Sources(range) => range.iter().for_each(&mut read),
            Operand::Window(window) => window.arguments().iter().for_each(&mut read),
            _ => {}
        });
    }
}
