//! Programs that get hot, and then change under the optimizer's feet.

use super::grammar::{Grammar, Random};

pub const PRELUDE: &str = include_str!("hot.js");

const VARIABLES: &[&str] = &["a", "b", "x", "y", "x", "y", "n", "captured"];
const CONSTANTS: &[&str] = &[
    "0",
    "1",
    "2",
    "3",
    "-1",
    "7",
    "31",
    "255",
    "1000003",
    "0.5",
    "-0",
    "2147483647",
    "-2147483648",
    "4294967295",
    "'a'",
    "''",
    "true",
    "null",
    "undefined",
    "NaN",
    "g",
    "lexical",
    "1",
    "2",
    "4",
];
const NAMES: &[&str] = &["x", "y", "z", "w", "x", "y", "w"];
const OPERATORS: &[&str] = &[
    "+", "+", "-", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", ">>>", "<", "<=", ">", ">=", "==", "!=", "===",
    "!==", "&&", "||",
];
const ARRAYS: &[&str] =
    &["list", "holey", "ints", "bytes", "words", "floats", "v", "v", "(c ? list : floats)", "(c & 1 ? ints : words)"];
const OBJECTS: &[&str] = &[
    "o",
    "o",
    "o",
    "shared",
    "plain",
    "a",
    "new Point($e, $v)",
    "new Pixel($v, $e)",
    "new Passive($v)",
    "new Old($v)",
    "({ x: $e, y: $v })",
    "(c ? o : shared)",
];
const BIGINTS: &[&str] = &["1n", "-3n", "62n", "0n", "0x7fffffffffffffffn", "BigInt(c << 30) ** 2n"];
const BIGINT_OPERATORS: &[&str] = &["+", "-", "*", "/", "%", "&", "^"];
const INDICES: &[&str] = &["0", "1", "c", "c", "c + 1", "c - 1", "$v & 3", "$v & 7"];
const EXPRESSIONS: &[&str] = &[
    "$v",
    "$k",
    "short($e $b $e)",
    "short($e $b $e)",
    "($v $n $k)",
    "($v $n $e)",
    "($e $n $v)",
    "(+$v + +$v + 1 | 0)",
    "(($v | 0) + ($v >>> 0) - c >>> 0)",
    "(c + $v + c & 255)",
    "-($e)",
    "~$v",
    "!$e",
    "+($e)",
    "typeof $v",
    "(typeof $v === 'number')",
    "($e ?? $e)",
    "($e ? $e : $e)",
    "$v++",
    "--$v",
    "$o.$p",
    "$o.$p",
    "$o?.m?.($e)",
    "$o.m($v)",
    "$o['$p']",
    "$a[$i]",
    "$a[$i]",
    "$a.length",
    "'text'[$i]",
    "'te€t'.charCodeAt($i)",
    "'text'.charAt($i)",
    "('ab'[c] $b 'b')",
    "short(`${$e}.${$v}`)",
    "($v instanceof Point)",
    "('$p' in $o)",
    "$o.hasOwnProperty('$p')",
    "Array.isArray($v)",
    "isNaN($e)",
    "Math.abs($e)",
    "Math.floor($e)",
    "Math.round($e)",
    "Math.ceil($e)",
    "Math.min($e, $e)",
    "Math.max($v, $e, $k)",
    "Math.sqrt($e)",
    "Math.imul($v, $e)",
    "Math.clz32($e)",
    "Math.fround($e)",
    "String.fromCharCode(97 + c)",
    "$f($e, $e, c)",
    "$f($v)",
    "$f.call(o, $v, $e)",
    "identity($e)",
    "tick($e)",
    "tick($v)",
    "forward($e)",
    "forward($v, $e)",
    "gather($v, $e)",
    "gather(...v)",
    "pair($e, $v)[c & 1]",
    "(() => $e)()",
    "(function () { return this; }).call($o).$p",
    "arguments[c]",
    "arguments.length",
    "table.get($v)",
    "table.has($e)",
    "list.pop()",
    "v.push($v)",
    "count($v).next().value",
    "inner($e)",
    "$a.map((item, at) => short(item + $e))[c]",
    "$a.filter((item) => item $b $e).length",
    "$a.reduce((sum, item) => short(sum $n item), $e)",
    "$a.findIndex(function (item) { return this.x $b item; }, o)",
    "$a.some((item) => $e)",
    "(($i) in $a)",
    "$f.bind(o, $v)($e, c)",
    "Number(BigInt(c) * $l $m $l)",
    "(BigInt(n | 0) - $l < $l)",
    "view.getInt16($i, $e)",
    "view.getUint32($i)",
    "view.setUint16($i, $e, c & 1)",
    // The bits of a NaN are open to engines.
    "view.setFloat32($i, +($e) || 0.5, true)",
    "short(`<${$v}>${c}`).endsWith('>1')",
    "(($v & 0xffff) * ($v >> 16) + ($v >>> 24))",
    "Settings.$p",
    "gather(...$a)",
    "gather.apply(null, $a)",
    "gather`a${$v}`",
];
const STATEMENTS: &[&str] = &[
    "$v = $e;",
    "$v = $e;",
    "$v = $e;",
    "$v = short($v + $e);",
    "note($e);",
    "note($e);",
    "g = $e;",
    "lexical = $v;",
    "$o.$p = $e;",
    "o.$p = $v;",
    "o = $o;",
    "o.x = $v - 1;",
    "$a[$i] = $e;",
    "$a[$i] = $v;",
    "list.push($v);",
    "v = [$v, $e];",
    "table.set($v, $e);",
    "if ($e) { $s }",
    "if ($e) { $s } else { $s }",
    "if (c === 3) { $s $s }",
    "for (let i = 0; i < c + 1; i++) { $s n = n + i | 0; }",
    "for (let i = 0; i < 3; i++) { $s if ($e) continue; $s if ($e) break; }",
    "{ let i = 0; do { $s } while (++i < 2); }",
    "for (let i = 0; i < 2; i++) { inner = (d) => i + d; $s }",
    "{ let i = 0; for (const item of $a) { x = item; $s if (++i > 3) break; } }",
    "for (const key in $o) { note(key); $s }",
    "for (const item of count($v)) { y = item; $s }",
    "[x, y] = [y, x];",
    "{ let i = 0; $a.forEach((item) => { if (++i > 3) return; y = item; $s }); }",
    "{ let i = 0; for (const [key, item] of table) { x = key; y = item; $s if (++i > 2) break; } }",
    "for (const letter of c > 2 ? 'a😀' : 'ab') { y = letter; $s }",
    "for (const item of (function* () { y = yield $v; try { yield $v; } finally { n++; } })()) { x = item; $s }",
    "if (c === 3) Settings.$p = $v;",
    "[x, y = 1] = pair($e, $v);",
    "({ x, y } = $o);",
    "{ const both = [$v, $v]; both[c & 1] = $e; x = gather(...both); }",
    "{ const [, ...rest] = $a; v = rest; }",
    "{ let i = 0; for (const [at, item] of $a.entries()) { x = at; y = item; $s if (++i > 3) break; } }",
    "try { $s $s } catch (error) { x = 1; $s }",
    "try { $s } finally { $s }",
    "try { if ($e) throw $v; $s } catch (error) { note(error instanceof Error || error); }",
    "switch ($e) { case 0: $s case 1: $s break; case 2: case 3: case 4: n++; break; default: $s }",
    "if ($e) return $e;",
    "delete o.$p;",
    "{ const p = { x: $v, y: 0 }; for (let i = 0; i < c; i++) { p.y = p.y + i; $s } if ($e) p.x = $e; y = p.x; n = p.y; }",
];

struct Hot {
    /// How many functions there are to call.
    defined: usize,
}

impl Grammar for Hot {
    fn choose(&self, symbol: char, is_deep: bool, random: &mut Random) -> Option<String> {
        let productions = match symbol {
            'e' if is_deep => &["$v", "$v", "$k"],
            's' if is_deep => &STATEMENTS[..5],
            'o' if is_deep => &OBJECTS[..5],
            'e' => EXPRESSIONS,
            's' => STATEMENTS,
            'o' => OBJECTS,
            'v' => VARIABLES,
            'k' => CONSTANTS,
            'p' => NAMES,
            'a' => ARRAYS,
            'i' => INDICES,
            'b' => OPERATORS,
            'l' => BIGINTS,
            'm' => BIGINT_OPERATORS,
            'n' => &OPERATORS[2..],
            'f' if self.defined > 0 => return Some(format!("f{}", random.below(self.defined))),
            'f' => &["identity"],
            _ => return None,
        };
        Some(random.pick(productions).into())
    }
}

/// The program's lines, each with whether the rest can do without it. Each function is called `calls` times in each phase.
pub fn lines(seed: u64, functions: usize, calls: usize) -> Vec<(String, bool)> {
    let (random, mut lines) = (&mut Random::new(seed), Vec::new());
    for defined in 0..functions {
        let strictness = if (seed as usize + defined).is_multiple_of(2) { "'use strict';" } else { "" };
        let locals =
            "let x = a, y = 1, n = 0, captured = b, o = new Point(a, b), v = [b, 2], inner = (d) => captured = d;";
        lines.push((
            format!("function f{defined}(a, b, third) {{ {strictness}\n  const c = third & 3; {locals}"),
            false,
        ));
        let statements = 0..2 + random.below(8);
        lines.extend(statements.map(|_| (Hot { defined }.expand("  $s", 0, random), true)));
        lines.push(("  if (c === 1) note(o.y), note(n), note(captured), note(y);\n  return x;\n}".into(), false));
    }
    let names = Vec::from_iter((0..functions).map(|index| format!("f{index}"))).join(", ");
    lines.push((format!("run({seed}, {calls}, [{names}]);"), false));
    lines
}
