//! The journal as plain data. Records name each other by their index in the [`Journal`]'s lists.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::tiers::Tier;

/// What an isolate has done with its scripts. Times count from `started`, and each list is in order of first mention.
#[derive(Clone, Debug)]
pub struct Journal {
    pub started: Instant,
    pub scripts: Vec<Script>,
    /// Those that have run.
    pub functions: Vec<Function>,
    pub shapes: Vec<Shape>,
    pub accesses: Vec<Access>,
    pub dictionaries: Vec<Dictionary>,
    pub compilations: Vec<Compilation>,
    pub deoptimizations: Vec<Deoptimization>,
    pub pauses: Vec<Pause>,
    /// When the script's own thread was parsing, or generating bytecode or machine code.
    pub compiling: Vec<Range<Duration>>,
}

macro_rules! indices {
    ($($name:ident: $list:ident of $record:ident,)*) => {$(
        #[doc = concat!("An index into [`Journal::", stringify!($list), "`].")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub usize);

        impl std::ops::Index<$name> for Journal {
            type Output = $record;

            fn index(&self, index: $name) -> &$record {
                &self.$list[index.0]
            }
        }
    )*};
}

indices! {
    ScriptIndex: scripts of Script,
    FunctionIndex: functions of Function,
    ShapeIndex: shapes of Shape,
    CompilationIndex: compilations of Compilation,
}

/// A script, a module or an evaluated string.
#[derive(Clone, Debug)]
pub struct Script {
    /// Empty for an evaluated string.
    pub name: String,
    /// WTF-8, without the function that the host may have wrapped it in. Positions are byte offsets into it.
    pub text: Arc<[u8]>,
    /// Whether it is part of the standard library.
    pub is_builtin: bool,
    /// Whether its bytecode came from the process's cache or the host's.
    pub is_cached: bool,
    /// The functions that have no bytecode yet. Those inside them are not listed.
    pub uncompiled: Vec<Range<u32>>,
}

#[derive(Clone, Debug)]
pub struct Function {
    /// As in stack traces. It may be empty.
    pub name: String,
    pub script: ScriptIndex,
    pub span: Range<u32>,
    /// Whether it is the code outside any of the script's functions.
    pub is_top_level: bool,
    pub first_run: Duration,
    /// Empty for an evaluated string that has been freed, which happens only under a heap limit.
    pub bytecode: Vec<Line>,
}

/// An instruction of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub function: FunctionIndex,
    /// In the bytecode.
    pub offset: u32,
    /// In the script.
    pub position: u32,
}

/// A line of a listing, and the instruction that it comes from.
#[derive(Clone, Debug)]
pub struct Line {
    pub text: String,
    pub site: Option<Site>,
}

/// A hidden class. It has its parent's properties, and one more.
#[derive(Clone, Debug)]
pub struct Shape {
    pub parent: Option<ShapeIndex>,
    /// The last property, if it has a parent.
    pub key: String,
    /// Whether that is an enumerable, writable and configurable value, as assignment makes.
    pub is_plain: bool,
    /// The name of the prototype's constructor, or else of the kind of value, such as `Object`, `Map` or `string`.
    pub class: String,
    /// Equal for shapes with the same prototype.
    pub prototype: usize,
    pub storage: Storage,
    pub is_extensible: bool,
    /// The first few literals, assignments and calls that gave an object this shape.
    pub origins: Vec<Site>,
}

/// Where the values of a shape keep their properties.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// They are not objects.
    Primitive,
    /// At fixed offsets, of which this many are in the object itself.
    Slots { inline: u8 },
    /// In a hash table, so the shape lists none.
    Dictionary,
    /// As a dictionary, by the engine's choice: the one object of this shape is a prototype, a class or a namespace.
    Watched,
}

/// The inline cache of an instruction that always names the same property.
#[derive(Clone, Debug)]
pub struct Access {
    pub site: Site,
    pub key: String,
    /// The most that it has held at once, oldest first. With them is the one that made it megamorphic.
    pub shapes: Vec<ShapeIndex>,
    /// How often it had to look the property up, until it became megamorphic.
    pub misses: u32,
    pub is_megamorphic: bool,
}

/// The objects that one instruction has turned into hash tables.
#[derive(Clone, Debug)]
pub struct Dictionary {
    pub site: Site,
    pub cause: DictionaryCause,
    /// The property that did it to the first object, and the shape that this had.
    pub key: String,
    pub shape: ShapeIndex,
    pub count: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DictionaryCause {
    /// A property other than the last was deleted.
    Deleted,
    /// The object had too many properties, or its shape too many successors.
    Grown,
    /// A property of a large object got other attributes.
    Reconfigured,
    /// An element lay far past the others, or had unusual attributes.
    Sparse,
}

/// Machine code that was installed.
#[derive(Clone, Debug)]
pub struct Compilation {
    pub function: FunctionIndex,
    pub tier: Tier,
    pub installed: Duration,
    pub discarded: Option<Duration>,
    /// Where it takes over a running call, unless it runs the function from its start.
    pub entry: Option<Site>,
    pub inlined: Vec<FunctionIndex>,
    pub listing: Listing,
}

/// What a compiler made.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    /// The optimizer's graph, as it was emitted.
    pub graph: Vec<Line>,
    /// Instructions for this machine. After the last note, a trap separates them from any data.
    pub bytes: Vec<u8>,
    /// In order: what the instructions from each offset on are for.
    pub notes: Vec<(usize, Line)>,
    /// The shared routine that the instruction at each offset goes to.
    pub stubs: Vec<(usize, String)>,
    /// The names of the addresses that the instructions hold.
    pub symbols: Vec<(u64, String)>,
}

/// Optimized code has met what it was not made for.
#[derive(Clone, Debug)]
pub struct Deoptimization {
    pub time: Duration,
    pub compilation: CompilationIndex,
    /// The guess, or the change to what was taken for constant. The host's changes have none.
    pub site: Option<Site>,
    pub guess: Guess,
    /// How often the code has left here. The guess describes the first time.
    pub count: u32,
}

/// What optimized code relied on, and what it got.
#[derive(Clone, Debug, PartialEq)]
pub enum Guess {
    /// The instruction had never run, and was left out.
    Unreached,
    /// An operator's operands would be of these types, such as `integers`.
    Types {
        expected: Vec<&'static str>,
        got: Sample,
    },
    /// The result of these integers would be a 32-bit integer too.
    IntegerResult {
        operands: Vec<Sample>,
    },
    Shapes {
        expected: Vec<ShapeIndex>,
        got: Sample,
    },
    Callee {
        expected: String,
        got: Sample,
    },
    /// A builtin's fast path would take the arguments.
    Arguments {
        callee: String,
        got: Vec<Sample>,
    },
    /// What is indexed would be of these kinds.
    Indexed {
        expected: Vec<String>,
        got: Sample,
    },
    /// A computed key would be this name, or with none, an integer.
    Key {
        expected: Option<String>,
        got: Sample,
    },
    /// There would be an element at the index.
    Present {
        index: i32,
        length: usize,
    },
    /// The element would be of the type that its use needs.
    Element {
        got: Sample,
    },
    /// A loop, spread or pattern would iterate over the same kind of thing as before.
    Iterated {
        got: Sample,
    },
    /// The function would have only one closure.
    OneClosure,
    /// A property or variable would keep its value, or stay absent.
    Constant {
        key: Option<String>,
    },
    /// No prototype would have an element.
    BarePrototypes,
    /// No prototype would get another prototype.
    PrototypeChains,
    /// No array buffer would be detached.
    AttachedBuffers,
    /// The feedback no longer tells what was expected of these operands.
    Other {
        operands: Vec<Sample>,
    },
}

/// A value, as it was.
#[derive(Clone, Debug, PartialEq)]
pub enum Sample {
    Undefined,
    Null,
    Boolean(bool),
    Number(f64),
    /// Its first characters.
    String(String),
    Symbol,
    BigInt,
    /// By its name, which may be empty.
    Function(String),
    Object(ShapeIndex),
    /// Nothing that a script can see.
    Internal,
}

/// A time when the collector kept the script waiting.
#[derive(Clone, Copy, Debug)]
pub struct Pause {
    pub kind: PauseKind,
    pub start: Duration,
    pub duration: Duration,
    /// What was live after the latest collection.
    pub live_bytes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PauseKind {
    Minor,
    /// A step in marking or sweeping the old generation.
    Increment,
    /// It freed old cells too.
    Full,
}
