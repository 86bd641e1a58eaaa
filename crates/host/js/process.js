// The global `process`.
"use strict";

const EventEmitter = require("events");
const native = require("native/process");
const { queueTick, now } = require("native/loop");
const { platform, arch } = require("native/os");

const errors = () => require("internal/errors");
const { execArgv, scriptArguments, execPath, argv0, pid, ppid, uid, gid, version } = native.describe();
/** The Node whose behaviour is followed. Packages refuse to start without one. */
const NODE_VERSION = "26.0.0";
const signals = native.signalNumbers();

/** @type {number | undefined} */
let exitCode;
/** @type {string | undefined} */
let workingDirectory;

/** @param {[number, number]} [earlier] */
function hrtime([earlierSeconds, earlierNanoseconds] = [0, 0]) {
  const [seconds, nanoseconds] = native.hrtime();
  const borrowed = nanoseconds < earlierNanoseconds ? 1 : 0;
  return [seconds - earlierSeconds - borrowed, nanoseconds - earlierNanoseconds + borrowed * 1e9];
}
hrtime.bigint = () => {
  const [seconds, nanoseconds] = native.hrtime();
  return BigInt(seconds) * 1_000_000_000n + BigInt(nanoseconds);
};

/** The resident size stands in for the heap's figures. */
function memoryUsage() {
  const rss = native.memory();
  return { rss, heapTotal: rss, heapUsed: rss, external: 0, arrayBuffers: 0 };
}
memoryUsage.rss = native.memory;

/** A copy, in which any value that is assigned becomes a string. */
function environment() {
  const variables = native.environment();
  const prototype = Object.defineProperty({}, Symbol.for("nodejs.util.inspect.custom"), {
    value: () => ({ ...variables }),
  });
  return new Proxy(Object.setPrototypeOf(variables, prototype), {
    set: (_, name, value) => Reflect.set(variables, name, `${value}`),
    getPrototypeOf: () => Object.prototype,
  });
}

const process = Object.assign(new (class process extends EventEmitter {})(), {
  title: "smallblock",
  version: `v${NODE_VERSION}`,
  versions: { node: NODE_VERSION, smallblock: version },
  release: { name: "node" },
  features: {},
  arch: arch(),
  platform: platform(),
  argv: [execPath, ...scriptArguments],
  argv0,
  execArgv,
  execPath,
  pid,
  ppid,
  getuid: () => uid,
  getgid: () => gid,
  hrtime,
  memoryUsage,
  uptime: () => now() / 1000,
  cwd: () => (workingDirectory ??= native.cwd()),
  /** @param {string} directory */
  chdir(directory) {
    native.chdir(errors().checkType(directory, "string", "directory"));
    workingDirectory = undefined;
  },
  /** @param {number | string} [mask] */
  umask(mask) {
    const old = native.umask(typeof mask === "string" ? parseInt(mask, 8) : (mask ?? 0o077));
    if (mask === undefined) native.umask(old);
    return old;
  },
  /** @param {number | string} [code] */
  exit(code) {
    if (code !== undefined) process.exitCode = code;
    require("native/lifecycle").exit(lifecycle.exiting(0, false));
  },
  /** @param {number} id @param {number | string} signal */
  kill(id, signal = "SIGTERM") {
    const number = typeof signal === "number" ? signal : signals[signal];
    if (number === undefined) throw errors().codedError(TypeError, "ERR_UNKNOWN_SIGNAL", `Unknown signal: ${signal}`);
    native.kill(errors().checkInteger(id, "pid", 1, 2 ** 31 - 1), number);
    return true;
  },
  /** @param {Function} callback @param {unknown[]} values */
  nextTick(callback, ...values) {
    if (typeof callback !== "function") throw errors().wrongType("callback", "of type function", callback);
    // A closure for each entry also makes the queue count toward the heap's limit.
    queueTick(values.length === 0 ? () => callback() : () => callback(...values));
  },
  /**
   * @param {string | Error} warning
   * @param {string | { type?: string, code?: string }} [options]
   * @param {string} [code]
   */
  emitWarning(warning, options, code) {
    const details = typeof options === "object" ? { ...options } : { type: options, code };
    if (typeof warning === "string") {
      warning = Object.assign(new Error(warning), {
        name: typeof details.type === "string" ? details.type : "Warning",
      });
      if (typeof details.code === "string") warning.code = details.code;
    }
    if (warning.name !== "DeprecationWarning" || !process.noDeprecation)
      queueTick(() => process.emit("warning", warning));
  },
  /** @type {(module: object, path: string) => void} */
  dlopen: (module, path) => require("native/loader").dlopen(module, path),
  /** @param {string} name */
  getBuiltinModule(name) {
    const bare = name.replace(/^node:/, "");
    return require("native/loader").builtinNames().includes(bare) ? require(bare) : undefined;
  },
});

/** @param {string} name @param {() => unknown} make */
function defineLazily(name, make) {
  const set = (/** @type {unknown} */ value) => Object.defineProperty(process, name, { value, writable: true })[name];
  Object.defineProperty(process, name, { get: () => set(make()), set, enumerable: true, configurable: true });
}

defineLazily("env", environment);
defineLazily("stdout", () => require("internal/stdio").output(1));
defineLazily("stderr", () => require("internal/stdio").output(2));
defineLazily("stdin", () => require("internal/stdio").input());
Object.defineProperty(process, Symbol.toStringTag, { value: "process", writable: true });
Object.defineProperty(process, "exitCode", {
  get: () => exitCode,
  set(code) {
    const number = typeof code === "string" && code !== "" && !Number.isNaN(+code) ? +code : code;
    exitCode = code == null ? undefined : errors().checkInteger(number, "code", Number.MIN_SAFE_INTEGER);
  },
  enumerable: true,
});

process.on(
  "newListener",
  (/** @type {string} */ name) => Object.hasOwn(signals, name) && native.listenForSignal(signals[name], true),
);
process.on("removeListener", (/** @type {string} */ name) => {
  if (Object.hasOwn(signals, name) && process.listenerCount(name) === 0) native.listenForSignal(signals[name], false);
});
process.on("warning", (/** @type {Error & { code?: string }} */ { name, message, code }) =>
  require("native/console").warn(`(smallblock:${pid}) ${code ? `[${code}] ` : ""}${name}: ${message}`),
);

module.exports = process;
const lifecycle = require("internal/lifecycle");
