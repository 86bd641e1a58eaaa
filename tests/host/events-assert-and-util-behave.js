const assert = require("assert");
const EventEmitter = require("events");
const util = require("util");
const attempt = (work) => {
  try {
    return work();
  } catch (error) {
    return `${error.code}: ${error.message}`;
  }
};

function Old() {
  EventEmitter.call(this);
}
util.inherits(Old, EventEmitter);
const emitter = new Old();
const first = (value) => (console.log("first", value), emitter.off("x", second));
const second = () => console.log("second");
emitter
  .on("x", first)
  .on("x", second)
  .prependOnceListener("x", () => console.log("once"));
console.log(
  emitter.emit("x", 1),
  emitter.emit("x", 2),
  emitter.emit("y"),
  emitter.listenerCount("x"),
  emitter.eventNames(),
);
console.log(
  attempt(() => emitter.emit("error", "text")),
  emitter.removeAllListeners().eventNames(),
  attempt(() => emitter.on("x")),
);

const cycle = () => {
  const object = { list: [] };
  object.list.push(object);
  return object;
};
for (const [a, b] of [
  [1, "1"],
  [NaN, NaN],
  [0, -0],
  [
    [1, , 2],
    [1, undefined, 2],
  ],
  [{ a: 1 }, Object.assign(Object.create(null), { a: 1 })],
  [cycle(), cycle()],
  [new Set([{}, 1]), new Set([1, {}])],
  [new Map([[1, [1]]]), new Map([[1, [2]]])],
  [new Date(1), new Date(2)],
  [/a/g, /a/],
  [new Error("a"), new Error("b")],
  [Buffer.of(1), Uint8Array.of(1)],
  [[], {}],
  [Object(1), Object(2)],
  [{ a: undefined }, {}],
]) {
  console.log(util.isDeepStrictEqual(a, b), attempt(() => assert.deepEqual(a, b)) === undefined);
}
for (const work of [
  () => assert.strictEqual(1, 2),
  () => assert.equal(1, 2),
  () => assert.notStrictEqual(1, 1),
  () => assert.deepStrictEqual({ a: 1, b: 2 }, { a: 1, b: 3 }),
  () => assert(0, "own"),
  () => assert.fail(),
  () => assert.throws(() => {}, TypeError),
  () => assert.match("a", /b/),
  () => assert.ifError(new Error("e")),
  () => assert.strict.equal("a", "b"),
  () => assert.throws(() => null.x, { name: "TypeError", message: /null/ }),
  () => assert.doesNotThrow(() => assert.fail("inner")),
])
  console.log(attempt(work));

const options = {
  verbose: { type: "boolean", short: "v" },
  out: { type: "string", short: "o", multiple: true },
  mode: { type: "string", default: "m" },
};
console.log(
  util.parseArgs({ args: ["-vofile", "--out=b", "c", "--", "-d"], options, allowPositionals: true }),
  attempt(() => util.parseArgs({ args: ["--no"], options })),
);
console.log(
  util.types.isProxy(new Proxy({}, {})),
  util.types.isTypedArray(Buffer.of()),
  util.types.isDate(Object.create(Date.prototype)),
  util.types.isAsyncFunction(async () => {}),
);
console.log(
  JSON.stringify(util.styleText(["bold", "red"], "x", { validateStream: false })),
  util.stripVTControlCharacters("\x1b[1mx\x1b[22m"),
  util.format("%s:%d", "a", 1, {}),
);
process.env.ADDED = 1;
console.log(
  typeof process.env.ADDED,
  process.env.ABSENT,
  process.argv.length,
  typeof process.hrtime.bigint(),
  `${process}`,
  require("os").EOL === "\n",
);

(async () => {
  await assert.rejects(util.promisify((callback) => callback(new RangeError("r")))(), RangeError);
  process.nextTick(() => (emitter.emit("x", 1, 2), emitter.emit("x", 3), emitter.emit("done")));
  for await (const values of EventEmitter.on(emitter, "x", { close: ["done"] })) console.log(values);
})();
