// Each failure happens three small calls deep: first in the interpreter, then where the optimizer has inlined them.
const failures = [
  ["v.a.b", { a: { b: 1 } }, {}],
  ["v.a.b = 1", { a: { b: 1 } }, { a: null }],
  ["v.f()", { f() {} }, { f: 1 }],
  ["new v.F()", { F: function () {} }, { F: () => {} }],
  ["{ const [x] = v; }", [1], 1],
  ["{ const { x } = v; }", { x: 1 }, null],
  ["for (const x of v);", [1], {}],
  ["v + 1", 1, 1n],
  ["'x' in v", {}, 1],
  ["v.toFixed(v)", 1, 101],
  ["v.x", { x: 1 }, { get x() { throw new Error("getter"); } }],
  ["if (v) throw new Error('rare')", false, true],
  ["if (v) late; let late", false, true],
  ["if (v) missing", false, true],
];

function stackOf(outer, value) {
  try {
    outer(value);
  } catch (error) {
    return error.stack.split("\n").slice(0, 6).join("\n");
  }
  throw new Error("nothing was thrown");
}

for (const [statement, good, bad] of failures) {
  const outer = new Function(`
    function inner(v) { ${statement}; }
    class Middle { constructor(v) { this.step(v); } step(v) { inner(v); } }
    return function outer(v) { new Middle(v); };`)();
  const frames = (stack) => stack.slice(0, stack.indexOf("\n", stack.indexOf("at outer")) >>> 0);
  const cold = frames(stackOf(outer, bad));
  assert(/at inner .*\n.*at Middle.step .*\n.*at new Middle .*\n.*at outer /.test(cold), cold);
  for (let i = 1; i <= 20000; i++) {
    outer(good);
    if (i % 2000 === 0) assertEqual(frames(stackOf(outer, bad)), cold);
  }
}

// A trace that is captured without leaving optimized code.
const capture = () => new Error("here");
const holder = { pass: () => capture(), call() { return this.pass(); } };
let first;
for (let i = 0; i < 30000; i++) {
  const error = holder.call();
  if (i % 1000 === 0) assertEqual(error.stack, (first ??= error.stack));
}
