// Each scenario runs against Smallblock and against the Node that runs this file, and must see the same.
"use strict";

const assert = require("node:assert/strict");
const { Client, SMALLBLOCK, launch, test } = require("./debuggee.cjs");

/** Members whose values are each engine's own. */
const ARBITRARY = new Set(["objectId", "scriptId", "exceptionId", "timestamp"]);

/** @param {unknown} reply */
function normalize(reply) {
  const replace = (/** @type {string} */ name, /** @type {any} */ value) => {
    if (ARBITRARY.has(name)) return typeof value;
    // Each engine has frames of its own beneath a program's.
    if (name === "callFrames") return value.slice(0, 1);
    // V8 calls its own getters for a preview.
    if (name === "properties") return value.filter((/** @type {any} */ property) => property.name !== "size");
    return typeof value === "string" ? value.replace(/\n {4}at [^]*/, "") : value;
  };
  return JSON.parse(JSON.stringify(reply, replace));
}

/** @typedef {(label: string, reply: unknown) => void} Note */

/** @type {(name: string, words: string[], scenario: (client: Client, note: Note, debuggee: any) => Promise<void>) => void} */
function compare(name, words, scenario) {
  test(name, async (context) => {
    const transcribe = async (/** @type {string} */ engine) => {
      /** @type {[string, unknown][]} */
      const transcript = [];
      const debuggee = await launch(context, words, engine);
      await scenario(await debuggee.attach(), (label, reply) => transcript.push([label, normalize(reply)]), debuggee);
      return transcript;
    };
    const [ours, theirs] = await Promise.all([SMALLBLOCK, process.execPath].map(transcribe));
    assert.notEqual(theirs.length, 0);
    theirs.forEach((entry, index) => assert.deepEqual(ours[index], entry));
  });
}

/** @param {Client} client */
async function awaitValues(client) {
  await client.send("Runtime.enable");
  return client.next("Runtime.consoleAPICalled");
}

const PRIMITIVES = [
  "undefined",
  "null",
  "true",
  "1.5",
  "-0",
  "NaN",
  "-1 / 0",
  "2 ** 70",
  "2n ** 70n",
  "'é😀'",
  "Symbol('s')",
];
const OBJECTS = [
  "({ a: 1, b: 'two', c: null, d: [1], e() {}, f: 6 })",
  "({ get a() { return 1; }, set b(_) {}, [Symbol('c')]: 'x'.repeat(200) + 'y' })",
  "Object.create(null)",
  "({ [Symbol.toStringTag]: 'Tagged' })",
  "new Point(1, 2)",
  "[1, , 'three']",
  "Object.assign(Array(3).fill(0), { extra: true })",
  "new Map([[1, { a: 1 }], ['k', 2]])",
  "new Set([1, 2, 3, 4, 5, 6])",
  "new Set()",
  "new WeakMap([[Point, 1]])",
  "new Date(NaN)",
  "Promise.resolve(1)",
  "new Promise(() => {})",
  "new Proxy({ a: 1 }, {})",
  "new Number(3)",
];
const OTHER_OBJECTS = [
  "new Date(0)",
  "/a\\/b/gi",
  "new TypeError('wrong')",
  "new Uint8Array(2)",
  "new ArrayBuffer(4)",
  "new DataView(new ArrayBuffer(4))",
  "new Map([[1, 2]]).keys()",
  "new WeakRef(Point)",
  "(function* walk() {})()",
  "(function () { return arguments; })(1)",
  "(a, b) => a + b",
  "Point",
  "Point.prototype",
  "Math.max",
  "Math",
  "Point.bind(null, 1)",
  "globalThis",
];

compare("values, previews and properties", ["--inspect=0", "values.js"], async (client, note) => {
  note("a message from before the client came", await awaitValues(client));
  for (const expression of [...PRIMITIVES, ...OBJECTS, "Array(5000).fill(1)"]) {
    note(expression, await client.send("Runtime.evaluate", { expression, generatePreview: true }));
  }
  for (const expression of OTHER_OBJECTS) note(expression, await client.send("Runtime.evaluate", { expression }));
  for (const expression of OBJECTS) {
    const { objectId } = (await client.send("Runtime.evaluate", { expression })).result;
    const reply = await client.send("Runtime.getProperties", { objectId, ownProperties: true });
    const slots = reply.internalProperties?.map((/** @type {any} */ { name, value }) =>
      name === "[[Prototype]]" ? name : [name, value],
    );
    note(`properties of ${expression}`, [
      Object.fromEntries(reply.result.map((/** @type {any} */ it) => [it.name, it])),
      slots,
    ]);
  }
  const { objectId } = (await client.send("Runtime.evaluate", { expression: "new Point(1, 2)" })).result;
  note("private", (await client.send("Runtime.getProperties", { objectId, ownProperties: true })).privateProperties);
  const { result } = await client.send("Runtime.getProperties", { objectId, accessorPropertiesOnly: true });
  note(
    "inherited",
    result.filter((/** @type {any} */ { name }) => name === "length"),
  );
  note("no getter ran", await client.send("Runtime.evaluate", { expression: "globalThis.touched" }));
});

compare("evaluation", ["--inspect=0", "values.js"], async (client, note) => {
  await awaitValues(client);
  const evaluate = (/** @type {string} */ expression, options = {}) =>
    client.send("Runtime.evaluate", { expression, ...options });
  for (const expression of ["({ a: [1, undefined, NaN], b: undefined, f() {} })", "2n", "undefined"]) {
    note(expression, await evaluate(expression, { returnByValue: true }));
  }
  for (const expression of ["{ const a = {}; a.a = a; }", "Symbol()"]) {
    note(expression, await client.refusal("Runtime.evaluate", { expression, returnByValue: true }));
  }
  for (const expression of ["throw 1", "throw { a: 1 }", "null.x", "1 +* 2"]) {
    const { result, exceptionDetails } = await evaluate(expression);
    note(expression, [result.type, result.description, exceptionDetails.text, exceptionDetails.lineNumber]);
  }
  note("later", await evaluate("new Promise((resolve) => setTimeout(resolve, 5, 'late'))", { awaitPromise: true }));
  const rejection = await evaluate("(async () => { await 0; throw 'no'; })()", { awaitPromise: true });
  note("rejected", [rejection.result, rejection.exceptionDetails.text]);
  const promiseObjectId = (await evaluate("Promise.resolve().then(() => [1])")).result.objectId;
  note("awaited", await client.send("Runtime.awaitPromise", { promiseObjectId, returnByValue: true }));
  for (const expression of ["let a = 1; a", "let a = 2; a", "const [b] = await Promise.resolve([a]); b + 1", "b"]) {
    note(expression, await evaluate(expression, { replMode: true }));
  }
  note("names", [...new Set((await client.send("Runtime.globalLexicalScopeNames")).names)]);
  for (const expression of ["a * 2 + Point.name.length", "a = 5", "new Point().length", "a"]) {
    note(expression, (await evaluate(expression, { throwOnSideEffect: true })).result);
  }
  const { objectId } = (await evaluate("({ n: 1 })", { objectGroup: "group" })).result;
  const functionDeclaration = "function (...all) { return [this.n, ...all].map((it) => typeof it + ' ' + it).join(); }";
  const given = [
    { value: [2] },
    { unserializableValue: "-12345678901234567890123n" },
    { unserializableValue: "NaN" },
    { objectId },
    {},
  ];
  note("call", await client.send("Runtime.callFunctionOn", { objectId, functionDeclaration, arguments: given }));
  await client.send("Runtime.releaseObjectGroup", { objectGroup: "group" });
  note("released", await client.refusal("Runtime.getProperties", { objectId }));
  note("unknown", await client.refusal("Runtime.nothing"));
  note("incomplete", (await client.refusal("Runtime.evaluate", {})).code);
  note("no debugger", await client.refusal("Debugger.pause"));
});

compare("the console", ["--inspect=0", "values.js"], async (client, note) => {
  await awaitValues(client);
  const calls = [
    "warn('%d', 1)",
    "assert(true)",
    "assert(false, 'm')",
    "count()",
    "group()",
    "groupEnd()",
    "log()",
    "table([{ a: 1 }])",
  ];
  for (const call of calls) {
    client.events.length = 0;
    await client.value(`console.${call}`);
    // For some methods Node goes on to report the text that it prints.
    note(
      call,
      client.events.slice(0, 1).map(({ params }) => [params.type, params.args]),
    );
  }
});

compare("a debugging session", ["--inspect-brk=0", "shop.js"], async (client, note, debuggee) => {
  const notePause = (/** @type {string} */ label, /** @type {any} */ pause) => {
    const [{ functionName, location, this: receiver, returnValue }] = pause.callFrames;
    note(label, [functionName, location.lineNumber, receiver.className, returnValue, pause.hitBreakpoints]);
    return pause;
  };
  note("reason", notePause("start", await client.start()).reason);
  const script = await client.next("Debugger.scriptParsed", ({ url }) => url.endsWith("shop.js"));
  const { scriptId, url, sourceMapURL, hash, length, endLine, isModule } = script;
  note("script", { url, sourceMapURL, hash, length, endLine, isModule });
  note("source", await client.send("Debugger.getScriptSource", { scriptId }));
  note("search", await client.send("Debugger.searchInContent", { scriptId, query: "CART.ADD(" }));

  const breakpoint = { url, lineNumber: 8, condition: "count === 2" };
  const { breakpointId, locations } = await client.send("Debugger.setBreakpointByUrl", breakpoint);
  note("breakpoint", [breakpointId, locations.map((/** @type {any} */ it) => it.lineNumber)]);
  note("twice", await client.refusal("Debugger.setBreakpointByUrl", breakpoint));
  const [frame, caller] = notePause("hit", await client.pauseAfter("Debugger.resume")).callFrames;
  const { callFrameId, scopeChain } = frame;
  note("caller", caller.location.lineNumber);
  for (const scope of scopeChain.slice(0, -1))
    note(scope.type, [scope.name, Object.keys(await client.variables(scope)).sort()]);
  note("last scope", scopeChain.at(-1).type);
  note(
    "in the frame",
    await client.send("Debugger.evaluateOnCallFrame", { callFrameId, expression: "owner + cost + line.name" }),
  );
  note(
    "in its caller",
    await client.send("Debugger.evaluateOnCallFrame", { callFrameId: caller.callFrameId, expression: "count" }),
  );
  await client.send("Debugger.setVariableValue", {
    callFrameId,
    scopeNumber: 0,
    variableName: "line",
    newValue: { value: "new" },
  });
  notePause("over", await client.pauseAfter("Debugger.stepOver"));
  const pushed = {
    callFrameId: notePause("over again", await client.pauseAfter("Debugger.stepOver")).callFrames[0].callFrameId,
  };
  note("pushed", await client.send("Debugger.evaluateOnCallFrame", { ...pushed, expression: "lines[1]" }));
  notePause("returning", await client.pauseAfter("Debugger.stepOver"));
  notePause("out", await client.pauseAfter("Debugger.stepOut"));
  notePause(
    "to a line",
    await client.pauseAfter("Debugger.continueToLocation", { location: { scriptId, lineNumber: 17 } }),
  );
  notePause("into", await client.pauseAfter("Debugger.stepInto"));

  for (const state of ["all", "uncaught"]) {
    await client.send("Debugger.setPauseOnExceptions", { state });
    const { reason, data } = notePause(state, await client.pauseAfter("Debugger.resume"));
    note(state, [reason, data.description, data.uncaught]);
    if (state === "all") note("statement", notePause("statement", await client.pauseAfter("Debugger.resume")).reason);
  }
  await client.send("Debugger.resume");
  const { text, lineNumber, exception } = (await client.next("Runtime.exceptionThrown")).exceptionDetails;
  note("uncaught", [text, lineNumber, exception.description]);
  await client.next("Runtime.executionContextDestroyed");
  await debuggee.says(/Waiting for the debugger to disconnect\.\.\.\n/);
  await client.close();
  note("exit", [await debuggee.exitCode, debuggee.errors.match(/^(Debugger \w+|Waiting.*)/gm)]);
});
