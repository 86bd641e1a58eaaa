//! Writes programs from a grammar. Each statement is one line that the rest do not need, so any can be left out.

const PRELUDE: &str = include_str!("prelude.js");
const FUNCTIONS: usize = 6;
const DEEPEST: usize = 6;

// In a production, `$` and a letter stand for another: see `Generator::expand`.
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
    "view.setFloat32($i, $e, true)",
    "short(`<${$v}>${c}`).endsWith('>1')",
    "(($v & 0xffff) * ($v >> 16) + ($v >>> 24))",
    "Settings.$p",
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
    "try { $s $s } catch (error) { x = 1; $s }",
    "try { $s } finally { $s }",
    "try { if ($e) throw $v; $s } catch (error) { note(error instanceof Error || error); }",
    "switch ($e) { case 0: $s case 1: $s break; case 2: case 3: case 4: n++; break; default: $s }",
    "if ($e) return $e;",
    "delete o.$p;",
    "{ const p = { x: $v, y: 0 }; for (let i = 0; i < c; i++) { p.y = p.y + i; $s } if ($e) p.x = $e; y = p.x; n = p.y; }",
];

pub struct Program {
    pub seed: u64,
    /// For each function, its statements.
    pub functions: Vec<Vec<String>>,
}

struct Generator {
    state: u64,
    /// How many functions there are to call.
    defined: usize,
}

impl Generator {
    fn below(&mut self, limit: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) as usize % limit
    }

    fn expand(&mut self, productions: &[&str], depth: usize) -> String {
        let mut pieces = productions[self.below(productions.len())].split('$');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let is_deep = self.below(DEEPEST) < depth;
            let (symbol, rest) = piece.split_at(1);
            let productions = match symbol {
                "e" if is_deep => &["$v", "$v", "$k"],
                "s" if is_deep => &STATEMENTS[..5],
                "o" if is_deep => &OBJECTS[..5],
                "e" => EXPRESSIONS,
                "s" => STATEMENTS,
                "o" => OBJECTS,
                "v" => VARIABLES,
                "k" => CONSTANTS,
                "p" => NAMES,
                "a" => ARRAYS,
                "i" => INDICES,
                "b" => OPERATORS,
                "l" => BIGINTS,
                "m" => BIGINT_OPERATORS,
                "n" => &OPERATORS[2..],
                "f" if self.defined > 0 => &[&*format!("f{}", self.below(self.defined))],
                "f" => &["identity"],
                _ => &[],
            };
            if productions.is_empty() {
                text.extend(["$", piece])
            } else {
                text.extend([&*self.expand(productions, depth + 1), rest])
            }
        }
        text
    }
}

impl Program {
    pub fn generate(seed: u64) -> Self {
        let mut generator = Generator { state: seed.wrapping_mul(0x9e37_79b9_7f4a_7c15), defined: 0 };
        let function = |defined| {
            generator.defined = defined;
            (0..2 + generator.below(8)).map(|_| generator.expand(STATEMENTS, 0)).collect()
        };
        Self { seed, functions: (0..FUNCTIONS).map(function).collect() }
    }

    pub fn source(&self) -> String {
        let mut source = PRELUDE.to_owned();
        for (index, statements) in self.functions.iter().enumerate() {
            let strictness = if (self.seed as usize + index).is_multiple_of(2) { "'use strict';" } else { "" };
            source += &format!("function f{index}(a, b, third) {{ {strictness}\n");
            source += "  const c = third & 3; let x = a, y = 1, n = 0, captured = b, o = new Point(a, b), v = [b, 2], inner = (d) => captured = d;\n";
            statements.iter().for_each(|statement| source += &format!("  {statement}\n"));
            source += "  if (c === 1) note(o.y), note(n), note(captured), note(y);\n  return x;\n}\n";
        }
        source
            + &format!(
                "run({}, [{}]);\n",
                self.seed,
                (0..FUNCTIONS).map(|index| format!("f{index}")).collect::<Vec<_>>().join(", ")
            )
    }
}
