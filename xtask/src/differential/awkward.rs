//! Programs that call builtins with arguments that tamper with the receiver, watch every step, or are out of range.

use super::grammar::{Grammar, Random};
use super::international;

pub const PRELUDE: &str = include_str!("builtins.js");
const PROBES: usize = 4;

/// These depend on the time, on chance or on the thread.
const UNREPEATABLE: &[&str] = &[
    "Math.random",
    "Date.now",
    "Date",
    "Atomics.wait",
    "Atomics.waitAsync",
    "Intl.DateTimeFormat.prototype.formatToParts",
];
/// Engines may differ in the results of functions whose paths end so, or in the steps that they take.
const OPEN_TO_ENGINES: &[&str] = &[
    "sort",
    "toSorted",
    "LocaleString",
    "LocaleDateString",
    "LocaleTimeString",
    "localeCompare",
    "LocaleLowerCase",
    "LocaleUpperCase",
    "StackTrace",
    "sin",
    "cos",
    "tan",
    "sinh",
    "cosh",
    "tanh",
    "atan2",
    "exp",
    "expm1",
    "log",
    "log1p",
    "log2",
    "log10",
    "cbrt",
    "hypot",
    "pow",
    "Function.prototype.toString",
];
/// V8 departs from the specification in the functions whose paths start so, for lengths over 2³², for views that are
/// resized, for counts of 2⁵³ or more, and in the order of its steps.
const ODD_IN_V8: &[&str] = &[
    "Array.prototype.join",
    "Array.prototype.toString",
    "ArrayBuffer.prototype.resize",
    "Atomics.",
    "RegExp.prototype.__lookupGetter__(\"flags\")",
    "TypedArray.prototype.with",
    "Iterator.prototype.take",
    "Iterator.prototype.drop",
];

const ARRAYS: &[&str] = &[
    "[3, 1, 2, 5, 4]",
    "[3, 1, 2, 5, 4]",
    "[1.5, , 'a', , null]",
    "[[1, [2]], {}, $a]",
    "Array.from({ length: 40 }, (_, i) => 40 - i)",
    "Object.freeze([1, 2])",
    "Object.assign([1, 2], { 3000: 1 })",
    "(function () { return arguments; })(1, 2, 3)",
    "(function (a, b) { b = 9; return arguments; })(1, 2, 3)",
    "({ length: $n, 0: 'a', 2: 'c' })",
    "watched([3, 1, , 2], $e)",
    "watched({ length: 2 ** 53 + 2, [2 ** 53 - 2]: 1 })",
    "withSpecies([1, 2, 3], $e, $y)",
];
const VIEWS: &[&str] = &[
    "filled(new Uint8Array(8))",
    "filled(new Float64Array(resizable()))",
    "filled(new Int16Array(resizable(), 4, 6))",
    "filled(new Uint8Array(resizable(), 2))",
    "filled(new BigInt64Array(resizable()))",
    "filled(new Float16Array(5))",
    "filled(new Int32Array(new SharedArrayBuffer(16)))",
    "withSpecies(filled(new Uint8Array(resizable())), $e, filled(new Uint8Array($s)))",
];
const BUFFERS: &[&str] = &[
    "resizable()",
    "new ArrayBuffer(9)",
    "withSpecies(resizable(), $e, new ArrayBuffer($s))",
    "new SharedArrayBuffer(8, { maxByteLength: 16 })",
];
const STRINGS: &[&str] = &[
    "''",
    "'abcabc'",
    "'a,b c'",
    "'é€😀\\ud800'",
    "'ab'.repeat(20) + 'c'",
    "'12.5e1'",
    "'%e2%82%'",
    "'$$&$$1$$<n>'",
    "'{\"a\":[1,{}]}'",
    "'g'",
    "'AAEC'",
];
const PATTERNS: &[&str] =
    &["/b/", "/(?<n>a)|(b)/dg", "/(?:)/gu", "/\\w/y", "Object.assign(/./g, { lastIndex: converting($e, $s) })"];
const COLLECTIONS: &[&str] =
    &["new Set([1, 2, 'a'])", "({ size: $n, has: calling($e, true), keys: () => yielding($e, [2, 5]) })"];
const SMALL: &[&str] = &["0", "1", "2", "3", "8", "40"];
const NUMBERS: &[&str] = &["$s", "$s", "$s", "-1", "-0", "-3", "1.5", "NaN", "-Infinity", "-(2 ** 31)", "-(2 ** 53)"];
const HUGE: &[&str] = &["2 ** 53 - 1", "2 ** 53", "1e21", "Infinity"];
const EFFECTS: &[&str] =
    &["none", "shrink", "shrink", "empty", "grow", "detach", "freeze", "punch", "trap", "recompile", "fail"];
/// Any of these can be walked to its end.
const SAFE: &[&str] = &["[1, 2]", "({})", "Object.freeze([])", "filled(new Uint8Array(2))", "watched([], $e)"];
const ARGUMENTS: &[&str] = &[
    "$n",
    "$n",
    "$h",
    "$t",
    "$t",
    "undefined",
    "null",
    "true",
    "5n",
    "Symbol.iterator",
    "$r",
    "subject",
    "subject",
    "converting($e, $n)",
    "converting($e, $n)",
    "converting($e, $n)",
    "converting($e, $h)",
    "converting($e, $t)",
    "converting($e, 5n)",
    "calling($e, $n)",
    "calling($e, $n)",
    "calling($e, $t)",
    "calling($e, $y)",
    "(a, b) => a > b ? 1 : a < b ? -1 : 0",
    "yielding($e, [[1, 2], [3, 4]])",
    "({ value: 1, get writable() { $e(); } })",
    "revoked()",
];
const RECEIVERS: &[&str] = &[
    "$l",
    "$v",
    "$b",
    "$t",
    "$p",
    "$c",
    "$n",
    "({ a: 1, get b() { return $e(), 2; } })",
    "watched({ a: 1 }, $e)",
    "new Map([[1, 2], ['a', 3]])",
    "new Date(8e11)",
    "new DataView(resizable(), 2)",
    "yielding($e, [1, 2, 3])",
    "calling($e, 1)",
];

/// What the methods of each class are mostly called on.
const INSTANCES: &[(&str, &str)] = &[
    ("Array", "$l"),
    ("TypedArray", "$v"),
    ("Uint8Array", "filled(new Uint8Array(resizable()))"),
    ("ArrayBuffer", "$b"),
    ("SharedArrayBuffer", "$b"),
    ("DataView", "new DataView(resizable(), $s)"),
    ("String", "$t"),
    ("RegExp", "$p"),
    ("Number", "$n"),
    ("BigInt", "-77n"),
    ("Date", "new Date(8e11)"),
    ("Map", "new Map([[1, 2], ['a', 3]])"),
    ("Set", "new Set([1, 2, 3])"),
    ("WeakMap", "new WeakMap()"),
    ("WeakSet", "new WeakSet()"),
    ("Iterator", "yielding($e, [1, [2], 3])"),
    ("Function", "calling($e, 1)"),
    ("Promise", "Promise.resolve(1)"),
    ("DisposableStack", "new DisposableStack()"),
    ("AsyncDisposableStack", "new AsyncDisposableStack()"),
];

struct Awkward;

impl Grammar for Awkward {
    fn choose(&self, symbol: char, is_deep: bool, random: &mut Random) -> Option<String> {
        let productions = match symbol {
            'a' if is_deep => &ARGUMENTS[..9],
            'a' => ARGUMENTS,
            'r' => RECEIVERS,
            'l' => ARRAYS,
            'v' => VIEWS,
            'b' => BUFFERS,
            't' => STRINGS,
            'p' => PATTERNS,
            'c' => COLLECTIONS,
            's' => SMALL,
            'n' => NUMBERS,
            'h' => HUGE,
            'y' => SAFE,
            'e' => return Some(format!("effects.{}", random.pick(EFFECTS))),
            _ => return international::productions(symbol).map(|productions| random.pick(&productions).into()),
        };
        Some(random.pick(productions).into())
    }
}

pub fn is_comparable(path: &str, with_another_engine: bool) -> bool {
    let may_differ =
        OPEN_TO_ENGINES.iter().any(|end| path.ends_with(end)) || ODD_IN_V8.iter().any(|it| path.starts_with(it));
    let is_unrepeatable = UNREPEATABLE.contains(&path) || path.starts_with("Temporal.Now");
    !(is_unrepeatable || with_another_engine && (may_differ || is_international(path)))
}

fn is_international(path: &str) -> bool {
    path.starts_with("Intl") || path.starts_with("Temporal")
}

/// One line each. `builtins` are paths, such as `Array.prototype.at`.
pub fn probes(seed: u64, builtins: &[String]) -> Vec<String> {
    let random = &mut Random::new(seed);
    let probe = |_| {
        let path = &builtins[random.below(builtins.len())];
        let arguments = ["", "$a", "$a", "$a, $a", "$a, $a", "$a, $a, $a"][random.below(6)];
        let arguments = if is_international(path) { arguments.replace("$a", "$A") } else { arguments.into() };
        let call = match path.split_once(".prototype") {
            Some((class, _)) => {
                let usual = INSTANCES
                    .iter()
                    .chain(international::INSTANCES)
                    .find(|it| it.0 == class)
                    .filter(|_| random.below(8) > 0);
                format!("{path}.call(on({}), {arguments})", usual.map_or("$r", |it| it.1))
            }
            None if path.starts_with("TypedArray.") => {
                format!("Int16Array{}(on($r), {arguments})", &path["TypedArray".len()..])
            }
            None if is_international(path) => {
                let is_class = path.rsplit('.').next().is_some_and(|name| name.starts_with(char::is_uppercase));
                format!("{}{path}($A, {arguments})", if is_class { "new " } else { "" })
            }
            None if path.starts_with("Atomics") => format!("{path}(on($v), {arguments})"),
            None if !path.contains('.') && random.below(4) > 0 => {
                format!("new {path}(on({}), {arguments})", random.pick(&["$r", "$a"]))
            }
            None => format!("{path}(on({}), {arguments})", random.pick(&["$r", "$a"])),
        };
        format!("() => {},", Awkward.expand(&call, 0, random))
    };
    (0..PROBES).map(probe).collect()
}
