"use strict";

const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const { once } = require("node:events");
const net = require("node:net");
const CDP = require("chrome-remote-interface");
const WebSocket = require("ws");
const { SMALLBLOCK, launch, test } = require("./debuggee.cjs");

const UPGRADE =
  "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n";

/** Sends a request to the debuggee's own port, and gives the status. @type {(url: string, request: string) => Promise<number>} */
async function status(url, request) {
  const socket = net.connect(Number(new URL(url).port), "127.0.0.1");
  socket.write(request);
  const [response] = await once(socket, "data");
  socket.destroy();
  return Number(String(response).split(" ")[1]);
}

test("a client finds the program on loopback, under a random path", async (context) => {
  const [one, other] = await Promise.all([0, 1].map(() => launch(context, ["--inspect=0", "values.js"])));
  assert.match(one.url, /^ws:\/\/127\.0\.0\.1:\d+\/[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/);
  assert.notEqual(new URL(one.url).pathname, new URL(other.url).pathname);
  const address = { host: "127.0.0.1", port: Number(new URL(one.url).port) };
  const [{ type, title, url, webSocketDebuggerUrl }] = await CDP.List(address);
  assert.deepEqual([type, title, webSocketDebuggerUrl], ["node", "values.js", one.url]);
  assert.match(url, /^file:\/\/\/.*\/programs\/values\.js$/);
  assert.match((await CDP.Version(address)).Browser, /^smallblock\/v/);
  const client = await CDP({ ...address, local: true });
  assert.equal((await client.Runtime.evaluate({ expression: "1 + 1" })).result.value, 2);
  await client.close();
  await one.says(/Debugger attached\.\n[^]*Debugger ending on ws:/);
});

test("a foreign host name or a wrong path is refused", async (context) => {
  const { url } = await launch(context, ["--inspect=0", "values.js"]);
  const { pathname } = new URL(url);
  const get = (/** @type {string} */ path, /** @type {string} */ headers) =>
    status(url, `GET ${path} HTTP/1.1\r\n${headers}\r\n`);
  for (const host of ["localhost", "LOCALHOST:1", "127.0.0.1:9229", "[::1]:9229", "[::1]"]) {
    assert.equal(await get("/json", `Host: ${host}\r\n`), 200, host);
    assert.equal(await get(pathname, `Host: ${host}\r\n${UPGRADE}`), 101, host);
  }
  const foreign = [
    "example.test",
    "localhost.example.test",
    "127.0.0.1.example.test:80",
    "localhost:example.test",
    "0.0.0.0",
    "[::]",
    "",
  ];
  for (const headers of [
    ...foreign.map((host) => `Host: ${host}\r\n`),
    "",
    "Host: localhost\r\nHost: example.test\r\n",
  ]) {
    assert.equal(await get("/json", headers), 400, headers);
    assert.equal(await get(pathname, headers + UPGRADE), 400, headers);
  }
  for (const path of ["/", pathname.slice(0, -1), `${pathname}0`])
    assert.equal(await get(path, `Host: localhost\r\n${UPGRADE}`), 400);
  assert.equal(await get("/nothing", "Host: localhost\r\n"), 404);
  assert.equal(await status(url, "\0\r\n\r\n"), 400);
});

test("a malformed message gets an error, and the session carries on", async (context) => {
  const socket = new WebSocket((await launch(context, ["--inspect=0", "values.js"])).url);
  await once(socket, "open");
  const ask = async (/** @type {string} */ text) => (socket.send(text), JSON.parse((await once(socket, "message"))[0]));
  assert.equal((await ask("{")).error.code, -32700);
  socket.ping();
  await once(socket, "pong");
  const expression = `"${"x".repeat(1 << 20)}"`;
  const { result } = await ask(JSON.stringify({ id: 1, method: "Runtime.evaluate", params: { expression } }));
  assert.equal(result.result.value.length, 1 << 20);
  socket.close();
  await once(socket, "close");
});

test("the server neither keeps a program alive nor stops it from running", async (context) => {
  const { port } = new URL((await launch(context, ["--inspect=0", "values.js"])).url);
  const run = (/** @type {string} */ option) => spawnSync(SMALLBLOCK, [option, "-p", "1 + 1"], { encoding: "utf8" });
  const [free, taken, wrong] = ["--inspect=localhost:0", `--inspect-brk=${port}`, "--inspect=70000"].map(run);
  assert.deepEqual([free.status, free.stdout], [0, "2\n"]);
  assert.deepEqual([taken.status, taken.stdout], [0, "2\n"]);
  assert.equal(taken.stderr, `Starting inspector on 127.0.0.1:${port} failed: address already in use\n`);
  assert.equal(wrong.status, 9);
});
