const values = [
  1,
  -0,
  10n,
  NaN,
  "text",
  Symbol("s"),
  null,
  undefined,
  true,
  [],
  {},
  [[]],
  [1, , , 4],
  new Array(5),
  ["a'b", "a\"b'", "\n\x01\ud800"],
  { a: 1, "b-c": 2, $d: 3, [Symbol("e")]: 4, 5: 6 },
  { a: { b: { c: { d: 1 } } } },
  [[[[1]]]],
  Object.create(null),
  Object.assign(Object.create(null), { a: 1 }),
  Object.create({ a: 1 }),
  Object.create(Object.create(null)),
  JSON.parse('{"__proto__":1}'),
  function f() {},
  () => {},
  async function g() {},
  function* h() {},
  async function* i() {},
  class A {},
  class B extends Map {},
  class {},
  Object.assign(function f() {}, { a: 1 }),
  Math.max,
  function f() {}.bind(),
  new (class P {
    x = 1;
    #y;
  })(),
  new (class extends Array {})(2),
  new (class Stack extends Array {})(1, 2),
  new Map(),
  new Map([
    ["a", { b: 1 }],
    [{}, [1]],
  ]),
  new Set([1, "a"]),
  new WeakMap(),
  new WeakSet(),
  new WeakRef({ a: 1 }),
  new Map([[1, 2]]).entries(),
  new Map([[1, 2]]).keys(),
  new Set([1]).values(),
  new Set([1]).entries(),
  new Set().values(),
  [1][Symbol.iterator](),
  (function* () {})(),
  new Date(0),
  new Date(NaN),
  Object.assign(new Date(0), { a: 1 }),
  /a/gi,
  [/a/],
  new Number(-0),
  new String("ab"),
  new Boolean(true),
  Object(Symbol("s")),
  Object(1n),
  Promise.resolve(4),
  new Promise(() => {}),
  new Uint8Array(3),
  new Float64Array([1.5, -0]),
  new BigInt64Array(1),
  new Uint8Array(0),
  new ArrayBuffer(2),
  new SharedArrayBuffer(1),
  new DataView(new ArrayBuffer(2)),
  Buffer.from("hi"),
  Buffer.alloc(60),
  Buffer.alloc(0),
  (function () {
    return arguments;
  })(1, 2),
  { get a() {}, set a(_) {}, get b() {}, set c(_) {} },
  { [Symbol.toStringTag]: "T" },
  new (class X {
    get [Symbol.toStringTag]() {
      return "Y";
    }
  })(),
  new Proxy({ a: 1 }, {}),
  new Proxy([1], {}),
  Object.assign([1], { a: 2 }),
  "x".repeat(100).split(""),
  Array.from({ length: 120 }, (_, i) => i * i),
  Array.from({ length: 30 }, (_, i) => "word".slice(i % 4) + i),
  Array.from({ length: 8 }, (_, i) => ({ i })),
  ["日本語", "é", "😀", "a", "b", "c", "d"],
  { long: "line one is quite long indeed, and it goes on\nline two is also long, and goes on\nthree" },
  { a: "x".repeat(70), b: 1 },
  { a: [1, 2, { b: [3] }], c: new Map([[1, new Set([{ d: 1 }])]]) },
  Math,
  JSON,
  new URL("https://u:p@a.test:8080/p?q=1#h"),
  new URLSearchParams("a=1&b=2"),
  new URLSearchParams(),
  new TextEncoder(),
  { [Symbol.for("nodejs.util.inspect.custom")]: () => "custom" },
  Object.setPrototypeOf([1], null),
  Object.setPrototypeOf(new Set([1]), null),
  Object.setPrototypeOf(function f() {}, null),
];
for (const value of values) console.log(value);

const cyclic = { name: "a", list: [] };
cyclic.list.push(cyclic, { cyclic });
console.log(cyclic);
const rejected = Promise.reject(3);
rejected.catch(() => {});
console.log(rejected);

Error.stackTraceLimit = 0;
class Custom extends Error {}
console.log(new Error("a"), new Custom("b"), [new TypeError("c")]);
console.log(
  Object.assign(new RangeError("a"), { code: "X" }),
  new Error("a", { cause: new Error("b") }),
  new AggregateError([1], "m"),
);

console.log(
  "%s|%s|%s|%s|%s",
  "a",
  1n,
  -0,
  { a: { b: 1 } },
  new (class {
    toString() {
      return "own";
    }
  })(),
);
console.log("%d %i %f %j %O %c. %% %x %s", "1.5", 2.9, "3.5x", { a: [1] }, { a: 1 }, "css");
console.log("%s", "a", "b", 1, {});
console.log("100%", "%%", 1);
console.log("%%");
console.log();

const { inspect } = require("util");
const sample = {
  b: [1, { c: { d: { e: 1 } } }],
  a: "s",
  n: 1234567.891,
  u: undefined,
  z: null,
  get g() {
    return 1;
  },
};
for (const options of [
  { depth: 0 },
  { depth: null },
  { colors: true },
  { compact: false },
  { compact: true },
  { sorted: true },
  { breakLength: 20 },
  { getters: true },
  { numericSeparator: true },
  { maxArrayLength: 1, maxStringLength: 0 },
])
  console.log(inspect(sample, options));
console.log(inspect([1], { showHidden: true }), inspect(new Proxy({}, {}), { showProxy: true }));

console.group("group");
console.log({ a: 1 }, "two\nlines");
console.group();
(console.count(), console.count(), console.countReset(), console.count());
(console.groupEnd(), console.groupEnd(), console.groupEnd());
console.dir({ a: { b: { c: 1 } } }, { depth: 0 });
console.table([{ a: 1, b: "日本" }, { a: 22, c: [1] }, 5]);
console.table({ r: { a: 1, b: 2 } }, ["b"]);
console.table(new Map([["k", 1]]));
console.table(new Set(["v"]));
console.table([[1, 2], [3]]);
console.table(1);
console.assert(false, "%d is wrong", 1);
(console.error("error", 1), console.info("info"));

const write = process.stdout.write;
process.stdout.write = (text) => write.call(process.stdout, text.replace(/[\d.]+m?s/, "TIME"));
(console.time("label"), console.timeLog("label", 1), console.timeEnd("label"));
