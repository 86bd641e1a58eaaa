"use strict";

const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { Client, SMALLBLOCK, launch, test } = require("./debuggee.cjs");

/** @param {any} profile Of `busy.js`. */
function checkProfile({ nodes, samples, timeDeltas, startTime, endTime }) {
  const sum = (/** @type {number[]} */ numbers) => numbers.reduce((a, b) => a + b, 0);
  const named = (/** @type {string} */ name) =>
    nodes.filter((/** @type {any} */ node) => node.callFrame.functionName === name);
  const [[root], [work], [crunch, ...duplicates]] = ["(root)", "work", "crunch"].map(named);
  assert.deepEqual([root, duplicates], [nodes[0], []]);
  assert.ok(work.children.includes(crunch.id));
  assert.match(crunch.callFrame.url, /^file:.*busy\.js$/);
  assert.deepEqual([crunch.callFrame.lineNumber, work.callFrame.lineNumber], [0, 5]);
  assert.ok(crunch.hitCount > work.hitCount, `${crunch.hitCount} and ${work.hitCount}`);
  assert.equal(crunch.hitCount, samples.filter((/** @type {number} */ id) => id === crunch.id).length);
  assert.equal(crunch.hitCount, sum(crunch.positionTicks.map((/** @type {any} */ line) => line.ticks)));
  assert.equal(samples.length, timeDeltas.length);
  assert.ok(sum(timeDeltas) <= endTime - startTime && endTime - startTime >= 299_000);
}

test("--cpu-prof writes a file", async (context) => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "smallblock-"));
  context.after(() => fs.rmSync(folder, { recursive: true }));
  const run = (/** @type {string[]} */ ...words) => spawnSync(SMALLBLOCK, ["--cpu-prof", ...words], { cwd: folder });
  const { pid } = run(path.join(__dirname, "programs/busy.js"));
  const [name] = fs.readdirSync(folder);
  assert.match(name, new RegExp(`^CPU\\.\\d{8}\\.\\d{6}\\.${pid}\\.0\\.001\\.cpuprofile$`));
  checkProfile(JSON.parse(fs.readFileSync(path.join(folder, name), "utf8")));
  assert.equal(run("--cpu-prof-dir=a/b", "--cpu-prof-name=c", "-e", "process.chdir('/'); process.exit(4)").status, 4);
  assert.deepEqual(fs.readdirSync(path.join(folder, "a/b")), ["c"]);
});

test("a client records a profile", async (context) => {
  const client = await (await launch(context, ["--inspect-wait=0", "busy.js"])).attach();
  await Promise.all(
    ["Runtime.enable", "Profiler.enable", "Profiler.start", "Runtime.runIfWaitingForDebugger"].map((it) =>
      client.send(it),
    ),
  );
  await client.next("Runtime.executionContextDestroyed");
  checkProfile((await client.send("Profiler.stop")).profile);
  assert.equal((await client.refusal("Profiler.stop")).message, "No recording profiles found");
});

/** @typedef {{ type: string, name: string, id: number, size: number, edges: { type: string, name: string | number, to: Node }[] }} Node */

/** Reads a snapshot by its own description of its fields. @type {(client: Client) => Promise<Node[]>} */
async function takeSnapshot(client) {
  client.events.length = 0;
  await client.send("HeapProfiler.takeHeapSnapshot");
  const { snapshot, nodes, edges, strings } = JSON.parse(
    client.events.map((event) => event.params.chunk ?? "").join(""),
  );
  const { node_fields, node_types, edge_types } = snapshot.meta;
  assert.deepEqual([nodes.length, edges.length], [snapshot.node_count * node_fields.length, snapshot.edge_count * 3]);
  const all = Array.from({ length: snapshot.node_count }, () => /** @type {Node} */ ({}));
  let next = 0;
  const readEdge = () => {
    const [type, name, to] = [edge_types[0][edges[next++]], edges[next++], all[edges[next++] / node_fields.length]];
    return { type, name: type === "element" || type === "hidden" ? name : strings[name], to };
  };
  all.forEach((node, index) => {
    const field = (/** @type {string} */ name) => nodes[index * node_fields.length + node_fields.indexOf(name)];
    Object.assign(node, { type: node_types[0][field("type")], name: strings[field("name")], id: field("id") });
    Object.assign(node, { size: field("self_size"), edges: Array.from({ length: field("edge_count") }, readEdge) });
  });
  assert.equal(next, edges.length);
  return all;
}

test("a heap snapshot shows what holds an object", async (context) => {
  const client = await (await launch(context, ["--inspect=0", "values.js"])).attach();
  await Promise.all([client.send("Runtime.enable"), client.next("Runtime.consoleAPICalled")]);
  await client.value(`globalThis.leak = { points: [new Point("é".repeat(9), new ArrayBuffer(1e6))] };
    leak.closure = ((captured) => () => captured)(new Point());
    leak.weak = new WeakRef(leak.points);
    for (let i = 0; i < 1e4; i++) new Point();`);
  await Promise.all(["leak", "leak"].map((expression) => client.send("Runtime.evaluate", { expression })));
  const nodes = await takeSnapshot(client);
  const follow = (/** @type {Node} */ from, /** @type {(string | number)[]} */ ...names) =>
    names.reduce(
      (node, name) => (node.edges.find((edge) => edge.name === name) ?? assert.fail(`no edge ${name}`)).to,
      from,
    );
  const leak = follow(/** @type {Node} */ (nodes[0].edges.find((edge) => edge.to.name === "global")?.to), "leak");
  const point = follow(leak, "points", 0);
  assert.deepEqual([point.type, point.name, follow(point, "x").name], ["object", "Point", "é".repeat(9)]);
  assert.ok(follow(point, "y").edges.some((edge) => edge.to.size >= 1e6));
  assert.equal(follow(leak, "closure", "context", "captured").name, "Point");
  assert.deepEqual(
    follow(leak, "weak", "table").edges.map((edge) => edge.type),
    ["weak"],
  );
  assert.ok(nodes.filter((node) => node.type === "object" && node.name === "Point").length < 100);
  assert.equal(new Set(nodes.map((node) => node.id)).size, nodes.length);
  // DevTools cannot load a root with two edges to one node.
  assert.equal(new Set(nodes[0].edges.map((edge) => edge.to)).size, nodes[0].edges.length);

  const { objectId } = (await client.send("Runtime.evaluate", { expression: "leak.points[0]" })).result;
  assert.deepEqual(await client.send("HeapProfiler.getHeapObjectId", { objectId }), {
    heapSnapshotObjectId: `${point.id}`,
  });
  assert.equal((await takeSnapshot(client)).find((node) => node.id === point.id)?.name, "Point");
});
