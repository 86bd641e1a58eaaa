"use strict";

const assert = require("node:assert/strict");
const { launch, test } = require("./debuggee.cjs");

/** @param {any} pause */
const placeOf = ({ callFrames: [{ functionName, location }] }) => [functionName, location.lineNumber];

test("a hot loop answers, pauses, and has its variables changed", async (context) => {
  const debuggee = await launch(context, ["--inspect=0", "hot.js"]);
  await debuggee.says(/warm/);
  const client = await debuggee.attach();
  assert.equal(await client.value("isDone"), false);
  await client.send("Debugger.enable");
  assert.match(placeOf(await client.pauseAfter("Debugger.pause"))[0], /^(spin|square)$/);
  const { breakpointId } = await client.send("Debugger.setBreakpointByUrl", {
    urlRegex: "[hH]ot\\.js($|\\?)",
    lineNumber: 3,
  });
  const [square, spin] = (await client.pauseAfter("Debugger.resume")).callFrames;
  const [{ n, result }, { round }] = [
    await client.variables(square.scopeChain[0]),
    await client.variables(spin.scopeChain[0]),
  ];
  assert.deepEqual([n, result, round >= 3e6], [round & 1023, n * n, true]);
  await client.send("Debugger.removeBreakpoint", { breakpointId });
  const location = { ...spin.location, lineNumber: 11, columnNumber: 0 };
  await client.value("isDone = true");
  const [{ callFrameId }] = (await client.pauseAfter("Debugger.continueToLocation", { location })).callFrames;
  await client.send("Debugger.evaluateOnCallFrame", { callFrameId, expression: "total = 'changed'" });
  await client.close();
  assert.deepEqual([await debuggee.exitCode, debuggee.output], [0, "changed\n"]);
});

test("modules show dead zones, and take breakpoints before they load", async (context) => {
  const client = await (await launch(context, ["--inspect-brk=0", "main.mjs"])).attach();
  const start = await client.start();
  assert.deepEqual(placeOf(start), ["", 0]);
  const [module] = start.callFrames[0].scopeChain;
  assert.deepEqual(
    [module.type, await client.variables(module)],
    ["module", { before: null, twice: null, after: null }],
  );
  const { url, isModule } = await client.next("Debugger.scriptParsed", (script) => script.url.endsWith("main.mjs"));
  const set = await client.send("Debugger.setBreakpointByUrl", {
    url: url.replace("main.mjs", "twice.mjs"),
    lineNumber: 1,
  });
  assert.deepEqual([isModule, set.locations], [true, []]);
  const hit = await client.pauseAfter("Debugger.resume");
  const { breakpointId, location } = await client.next("Debugger.breakpointResolved");
  assert.deepEqual(
    [placeOf(hit), hit.hitBreakpoints, hit.callFrames[0].location],
    [["twice", 1], [breakpointId], location],
  );
  const { locations } = await client.send("Debugger.getPossibleBreakpoints", { start: { ...location, lineNumber: 0 } });
  assert.deepEqual(locations[0], location);
  assert.ok(locations.some((/** @type {any} */ it) => it.type === "return"));
});

test("steps pass over ignored scripts and the host's own", async (context) => {
  const client = await (await launch(context, ["--inspect-brk=0", "main.mjs"])).attach();
  const { location } = (await client.start()).callFrames[0];
  await client.send("Debugger.setBlackboxPatterns", { patterns: ["(?<!/main)\\.mjs$"] });
  await client.pauseAfter("Debugger.continueToLocation", { location: { ...location, lineNumber: 2, columnNumber: 0 } });
  const { callFrames } = await client.pauseAfter("Debugger.stepInto");
  assert.deepEqual([callFrames[0].location.scriptId, callFrames[0].location.lineNumber], [location.scriptId, 3]);
});

test("a logpoint prints, and breakpoints can be muted", async (context) => {
  const debuggee = await launch(context, ["--inspect-brk=0", "shop.js"]);
  const client = await debuggee.attach();
  await client.start();
  await client.send("Debugger.setBreakpointByUrl", {
    urlRegex: "shop",
    lineNumber: 17,
    condition: "console.log(count)",
  });
  await client.send("Debugger.setBreakpointByUrl", { urlRegex: "shop", lineNumber: 19 });
  await client.pauseAfter("Debugger.resume");
  assert.equal((await client.next("Runtime.consoleAPICalled")).args[0].value, 1);
  await client.send("Debugger.setBreakpointsActive", { active: false });
  await client.send("Debugger.resume");
  await client.next("Runtime.executionContextDestroyed");
  assert.equal(client.events.filter((event) => event.method === "Debugger.paused").length, 0);
  await client.close();
  assert.deepEqual([await debuggee.exitCode, debuggee.output], [1, "1\n2\n3\n"]);
});

test("two clients share a pause, and each has its own breakpoints", async (context) => {
  const debuggee = await launch(context, ["--inspect-brk=0", "shop.js"]);
  const [first, second] = [await debuggee.attach(), await debuggee.attach()];
  await first.start();
  assert.deepEqual(placeOf(await second.pauseAfter("Debugger.enable")), ["", 0]);
  await first.send("Debugger.setBreakpointByUrl", { urlRegex: "shop", lineNumber: 2 });
  for (const client of [first, second])
    await client.send("Debugger.setBreakpointByUrl", { urlRegex: "shop", lineNumber: 5 });
  await first.send("Debugger.disable");
  assert.deepEqual(placeOf(await second.pauseAfter("Debugger.resume")), ["add", 5]);
});

test("an endless evaluation can be paused and ended", async (context) => {
  const debuggee = await launch(context, ["--inspect-wait=0", "-e", "globalThis.Point = class Point {}"]);
  const client = await debuggee.attach();
  await Promise.all(
    ["Runtime.enable", "Debugger.enable", "Runtime.runIfWaitingForDebugger"].map((it) => client.send(it)),
  );
  // An evaluation that interrupts a script cannot be interrupted itself, so the program must have ended.
  await client.next("Runtime.executionContextDestroyed");
  const endless = client.refusal("Runtime.evaluate", { expression: "console.error('looping'); for (;;);" });
  await debuggee.says(/looping/);
  await client.pauseAfter("Debugger.pause");
  await client.send("Debugger.resume");
  await client.send("Runtime.terminateExecution");
  assert.equal((await endless).message, "Execution was terminated");
  assert.equal(await client.value("Point.name"), "Point");
});

test("a client can end the program", async (context) => {
  for (const option of ["--inspect=0", "--inspect-brk=0"]) {
    const debuggee = await launch(context, [option, "values.js"]);
    const client = await debuggee.attach();
    if (option === "--inspect-brk=0") await client.start();
    await client.send("NodeRuntime.notifyWhenWaitingForDisconnect", { enabled: true });
    await client.refusal("Runtime.evaluate", { expression: "process.exit(3)" });
    await client.next("NodeRuntime.waitingForDisconnect");
    await client.close();
    assert.equal(await debuggee.exitCode, 3);
  }
});
