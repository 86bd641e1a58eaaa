// Starts a program that listens on loopback, and attaches to it.
"use strict";

const { spawn } = require("node:child_process");
const { once } = require("node:events");
const path = require("node:path");
const nodeTest = require("node:test");
const CDP = require("chrome-remote-interface");

const SMALLBLOCK = /** @type {string} */ (process.env.SMALLBLOCK);
const PATIENCE = 20_000;

/** @typedef {{ method: string, params: any }} Event */

/** One session, which keeps every event until it is asked for. */
class Client {
  /** @type {Event[]} */
  events = [];

  /** @param {any} connection */
  constructor(connection) {
    this.connection = connection;
    connection.on("event", (/** @type {Event} */ event) => this.events.push(event));
  }

  /** @type {(method: string, params?: object) => Promise<any>} */
  send = (method, params) => this.connection.send(method, params);

  /** The error that a request is answered with. @type {(method: string, params?: object) => Promise<any>} */
  refusal = (method, params) =>
    this.send(method, params).then(
      () => Promise.reject(new Error(`${method} succeeded`)),
      (error) => error.response,
    );

  /** Takes the oldest such event. @type {(method: string, accepts?: (params: any) => boolean) => Promise<any>} */
  async next(method, accepts = () => true) {
    for (;;) {
      const index = this.events.findIndex((event) => event.method === method && accepts(event.params));
      if (index >= 0) return this.events.splice(index, 1)[0].params;
      await once(this.connection, "event");
    }
  }

  /** Sends a request that lets the script run, and gives its next pause. @type {(method: string, params?: object) => Promise<any>} */
  async pauseAfter(method, params) {
    await this.send(method, params);
    return this.next("Debugger.paused");
  }

  /** Enables both main domains, and gives the pause of `--inspect-brk`. */
  async start() {
    await Promise.all([this.send("Runtime.enable"), this.send("Debugger.enable")]);
    return this.pauseAfter("Runtime.runIfWaitingForDebugger");
  }

  /** @param {string} expression @param {object} [options] */
  async value(expression, options) {
    const { result, exceptionDetails } = await this.send("Runtime.evaluate", {
      expression,
      returnByValue: true,
      ...options,
    });
    if (exceptionDetails) throw new Error(result.description);
    return result.value;
  }

  /** A scope's variables, each as its value, its description, or `null` in its dead zone. @param {any} scope */
  async variables(scope) {
    const { result } = await this.send("Runtime.getProperties", {
      objectId: scope.object.objectId,
      ownProperties: true,
    });
    const shown = (/** @type {any} */ value) => (value ? (value.value ?? value.description ?? value.type) : null);
    return Object.fromEntries(result.map((/** @type {any} */ { name, value }) => [name, shown(value)]));
  }

  close() {
    return this.connection.close();
  }
}

class Debuggee {
  output = "";
  errors = "";
  url = "";

  /** @param {import("node:test").TestContext} test @param {string[]} words @param {string} engine */
  constructor(test, words, engine) {
    this.process = spawn(engine, words, { cwd: path.join(__dirname, "programs") });
    this.process.stdout.on("data", (text) => (this.output += text));
    this.process.stderr.on("data", (text) => (this.errors += text));
    /** @type {Promise<number>} */
    this.exitCode = once(this.process, "close").then(([code]) => code);
    test.after(() => this.process.kill("SIGKILL"));
  }

  /** Waits until standard error matches. @param {RegExp} pattern */
  async says(pattern) {
    while (!pattern.test(this.errors)) await once(this.process.stderr, "data");
    return /** @type {RegExpExecArray} */ (pattern.exec(this.errors));
  }

  async attach() {
    return new Client(await CDP({ target: this.url, local: true }));
  }
}

/** Returns once it listens. @type {(test: import("node:test").TestContext, words: string[], engine?: string) => Promise<Debuggee>} */
async function launch(test, words, engine = SMALLBLOCK) {
  const debuggee = new Debuggee(test, words, engine);
  [, debuggee.url] = await debuggee.says(/^Debugger listening on (\S+)\n/);
  return debuggee;
}

/** @type {(name: string, body: (test: import("node:test").TestContext) => Promise<void>) => void} */
const test = (name, body) => void nodeTest(name, { timeout: PATIENCE }, body);

module.exports = { Client, SMALLBLOCK, launch, test };
