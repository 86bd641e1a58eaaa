//! Compiled functions. They are immutable but for their hints, `Send + Sync` and hold no heap pointer, so isolates can share them.

use std::fmt;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use smallblock_syntax::wtf8;

use crate::cache::Stored;
use crate::generator::Deferred;
use crate::opcode::{Jump, JumpIfTruthy, Test};
use crate::positions::Positions;
use crate::{Instruction, Offset, Opcode, Operation};

/// The contents of a JavaScript string. It is `Utf16` only if some unit exceeds 255.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Text {
    Latin1(Box<[u8]>),
    Utf16(Box<[u16]>),
}

impl Text {
    pub fn from_wtf8(bytes: &[u8]) -> Self {
        if bytes.is_ascii() {
            return Self::Latin1(bytes.into());
        }
        let units = wtf8::to_utf16(bytes);
        let narrow: Result<_, _> = units.iter().map(|&unit| u8::try_from(unit)).collect();
        narrow.map_or_else(|_| Self::Utf16(units.into()), Self::Latin1)
    }

    fn size(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Latin1(bytes) => bytes.len(),
                Self::Utf16(units) => size_of_val(&**units),
            }
    }
}

/// Shows a lone surrogate as U+FFFD.
impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&match self {
            Self::Latin1(bytes) => bytes.iter().map(|&byte| char::from(byte)).collect(),
            Self::Utf16(units) => String::from_utf16_lossy(units),
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    Undefined,
    Null,
    Hole,
    Boolean(bool),
    Number(f64),
    String(Text),
    /// Digits without prefix, separators or suffix.
    BigInt {
        digits: Box<str>,
        radix: u32,
    },
    /// Primitives and holes. As a `Source` it is an array that scripts must never see.
    Array(Box<[Constant]>),
    Keys(Box<[Text]>),
    Template {
        cooked: Box<[Option<Text>]>,
        raw: Box<[Text]>,
    },
}

impl Constant {
    fn size(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Undefined | Self::Null | Self::Hole | Self::Boolean(_) | Self::Number(_) => 0,
                Self::String(text) => text.size(),
                Self::BigInt { digits, .. } => digits.len(),
                Self::Array(elements) => elements.iter().map(Self::size).sum(),
                Self::Keys(keys) => keys.iter().map(Text::size).sum(),
                Self::Template { cooked, raw } => cooked.iter().flatten().chain(raw).map(Text::size).sum(),
            }
    }
}

/// One script, module or evaluated string.
#[derive(Debug)]
pub struct SourceFile {
    pub name: Box<str>,
    /// WTF-8. All positions are byte offsets into it.
    pub text: Box<[u8]>,
    /// How many bytes the host has put before the first line, which columns do not count.
    pub prologue: u32,
    /// For an evaluated string, where it was first compiled.
    pub origin: OnceLock<EvalOrigin>,
    /// Whether its code is made for a debugger. Such code belongs to one isolate, and is never cached.
    pub is_debuggable: bool,
    fingerprint: OnceLock<u128>,
    compiled_bytes: AtomicUsize,
}

impl SourceFile {
    pub fn new(name: &str, text: impl Into<Box<[u8]>>) -> Arc<Self> {
        Self::with_prologue(name, text, 0)
    }

    pub fn with_prologue(name: &str, text: impl Into<Box<[u8]>>, prologue: u32) -> Arc<Self> {
        Self::make(name, text.into(), prologue, false)
    }

    pub fn debuggable_copy(&self) -> Arc<Self> {
        Self::make(&self.name, self.text.clone(), self.prologue, true)
    }

    fn make(name: &str, text: Box<[u8]>, prologue: u32, is_debuggable: bool) -> Arc<Self> {
        Arc::new(Self {
            name: name.into(),
            text,
            prologue,
            origin: OnceLock::new(),
            is_debuggable,
            fingerprint: OnceLock::new(),
            compiled_bytes: AtomicUsize::new(0),
        })
    }

    /// A hash of the text that is the same in every process. It does not resist deliberate collisions.
    pub fn fingerprint(&self) -> u128 {
        *self.fingerprint.get_or_init(|| twox_hash::XxHash3_128::oneshot(&self.text))
    }

    /// The bytes of the text, and of all that has been compiled or loaded for it.
    #[inline]
    pub fn footprint(&self) -> usize {
        size_of::<Self>() + self.text.len() + self.compiled_bytes.load(Ordering::Relaxed)
    }

    pub(crate) fn grow(&self, bytes: usize) {
        self.compiled_bytes.fetch_add(bytes, Ordering::Relaxed);
    }
}

/// The call in a named source that led to `eval` or a `Function` constructor.
#[derive(Clone, Debug)]
pub struct EvalOrigin {
    pub caller: Arc<FunctionInfo>,
    pub offset: Offset,
    /// The names of the evaluated functions that lie between, outermost first.
    pub through: Vec<Text>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    /// Returns its completion value, as `Eval` does.
    Script,
    Eval,
    Module,
    Normal,
    Arrow,
    /// Also getters, setters, field initializers and static blocks.
    Method,
    /// Class constructors test `LoadNewTarget` themselves, and throw when called without `new`.
    BaseConstructor,
    DerivedConstructor,
}

/// What is known of a function before it is compiled: V8's SharedFunctionInfo.
#[derive(Debug)]
pub struct FunctionInfo {
    pub source: Arc<SourceFile>,
    /// The range that `toString` shows; for a class constructor, the whole class.
    pub span: std::ops::Range<u32>,
    /// The `name` property, whether declared or taken from the context, with any `get ` or `set `.
    pub name: Text,
    /// What stack traces call a function without a name: the property that it is assigned to, such as `a.b`.
    pub inferred_name: Option<Text>,
    /// The `length` property.
    pub length: u16,
    pub kind: FunctionKind,
    pub is_strict: bool,
    /// For a module, whether it has a top-level `await`.
    pub is_async: bool,
    pub is_generator: bool,
    /// Whether the parameters are plain names without defaults.
    pub has_simple_parameters: bool,
    pub(crate) code: OnceLock<Arc<FunctionCode>>,
    pub(crate) recipe: Recipe,
}

/// How a function gets its code.
#[derive(Debug)]
pub(crate) enum Recipe {
    /// It was generated along with the enclosing function.
    None,
    Deferred(Deferred),
    Stored(Stored),
}

impl FunctionInfo {
    /// The name in stack traces, which may be empty.
    pub fn debug_name(&self) -> &Text {
        self.inferred_name.as_ref().unwrap_or(&self.name)
    }
}

/// A range of instructions, and the `Catch` that a throw in it goes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handler {
    pub start: Offset,
    pub end: Offset,
    pub target: Offset,
}

/// Targets for the integers from `low` on.
#[derive(Clone, Debug)]
pub struct JumpTable {
    pub low: i32,
    pub targets: Box<[Offset]>,
}

#[derive(Debug)]
pub struct FunctionCode {
    pub words: Box<[u16]>,
    pub constants: Box<[Constant]>,
    pub functions: Box<[Arc<FunctionInfo>]>,
    /// Inner ranges come before the ranges that contain them.
    pub handlers: Box<[Handler]>,
    pub jump_tables: Box<[JumpTable]>,
    pub eval_scopes: Box<[Arc<crate::EvalScope>]>,
    pub positions: Positions,
    pub debug: Option<Box<crate::debug::DebugInfo>>,
    /// Formal parameters, not counting a rest parameter.
    pub parameter_count: u16,
    /// The frame's size, from its header to the end of its highest call window.
    pub register_count: u16,
    pub feedback_words: u32,
    /// Whether the function reads its actual arguments, which the VM then preserves.
    pub keeps_arguments: bool,
    /// How many distinct `this.name = ...` the body has, plus a constructor's fields: sizes new instances.
    pub expected_properties: u16,
    /// What runs have learned about the function, which the code cache saves and restores. The bits mean nothing here,
    /// and may change speed but never results. Setting a new one makes the cached entry worth writing again.
    pub hints: AtomicU32,
}

impl FunctionCode {
    /// The bytes that the code occupies, with what it knows of inner functions but without their code.
    pub(crate) fn size(&self) -> usize {
        let function =
            |info: &Arc<FunctionInfo>| size_of::<FunctionInfo>() + info.name.size() + info.debug_name().size();
        size_of::<Self>()
            + size_of_val(&*self.words)
            + size_of_val(&*self.handlers)
            + self.positions.size()
            + self.constants.iter().map(Constant::size).sum::<usize>()
            + self.functions.iter().map(function).sum::<usize>()
            + self.jump_tables.iter().map(|table| size_of_val(&*table.targets)).sum::<usize>()
    }

    /// The instruction at `offset`, and the offset after it.
    #[inline]
    pub fn instruction_at(&self, offset: Offset) -> (Instruction, Offset) {
        let instruction = Instruction::read(&self.words[offset.0 as usize..]);
        (instruction, Offset(offset.0 + instruction.opcode().words() as u32))
    }

    pub fn instructions(&self) -> impl Iterator<Item = (Offset, Instruction)> {
        let mut next = Offset(0);
        std::iter::from_fn(move || {
            let offset = next;
            ((offset.0 as usize) < self.words.len()).then(|| {
                let (instruction, after) = self.instruction_at(offset);
                next = after;
                (offset, instruction)
            })
        })
    }

    /// The target and sense of the conditional jump at `offset`, if that is one. Every test begins as `Test` does.
    #[inline]
    pub fn test_at(&self, offset: Offset) -> Option<Test> {
        self.opcode_at(offset).is_test().then(|| JumpIfTruthy::read(&self.words[offset.0 as usize..]).0)
    }

    #[inline]
    pub fn opcode_at(&self, offset: Offset) -> Opcode {
        Opcode::ALL[usize::from(self.words[offset.0 as usize])]
    }

    /// Each loop's `Loop`, and the end of its last backward jump, in order. A loop that never repeats is left out.
    pub fn loops(&self) -> Vec<(Offset, Offset)> {
        let (mut ends, mut offset) = (std::collections::BTreeMap::new(), 0);
        while let Some(&word) = self.words.get(offset as usize) {
            let opcode = Opcode::ALL[usize::from(word)];
            let next = offset + opcode.words() as u32;
            if opcode == Opcode::Jump || opcode.is_test() {
                let target = Jump::read(&self.words[offset as usize..]).target;
                ends.extend((target.0 <= offset).then_some((target, Offset(next))));
            }
            offset = next;
        }
        ends.into_iter().collect()
    }

    /// Where a throw at `offset` is caught.
    pub fn handler_for(&self, offset: Offset) -> Option<Offset> {
        self.handlers.iter().find(|handler| (handler.start..handler.end).contains(&offset)).map(|it| it.target)
    }

    /// Calls `visit` with every place that `instruction` may jump to.
    pub fn for_each_target(&self, instruction: &Instruction, mut visit: impl FnMut(Offset)) {
        if let Instruction::Switch(switch) = instruction {
            self.jump_tables[switch.table as usize].targets.iter().copied().for_each(&mut visit);
        }
        instruction.target().into_iter().for_each(visit);
    }
}

/// A module's dependencies and bindings.
///
/// The VM closes the module's function over an environment without a parent, with one cell in each slot: first one
/// per import, in order, then `local_cells` for the exported local bindings, each starting as the hole.
#[derive(Debug)]
pub struct ModuleInfo {
    pub function: Arc<FunctionInfo>,
    /// In source order, without repeats.
    pub requests: Box<[ModuleRequest]>,
    pub imports: Box<[Import]>,
    pub local_cells: u32,
    pub exports: Box<[Export]>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModuleRequest {
    pub specifier: Text,
    pub attributes: Box<[(Text, Text)]>,
    /// Whether it is the module's source object that is wanted.
    pub is_source: bool,
}

/// A binding of `ModuleInfo::requests[request]`, or its namespace object when `name` is `None`.
#[derive(Clone, Debug)]
pub struct Import {
    pub request: u32,
    pub name: Option<Text>,
}

#[derive(Clone, Debug)]
pub enum Export {
    /// `slot` is in the environment of cells.
    Local {
        name: Text,
        slot: u32,
    },
    Indirect {
        name: Text,
        import: Import,
    },
    Star {
        request: u32,
    },
}
