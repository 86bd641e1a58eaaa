// Comes first in a generated program that calls builtins with awkward arguments.

/** The receiver of the call that is under way, which callbacks tamper with. @type {any} */
let subject;
let trail = "";
/** Ends calls that would otherwise go on for 2 ** 53 steps. */
let fuel = 0;

/** @param {string} event */
function step(event) {
  if (--fuel < 0) throw new EvalError("out of fuel");
  trail += event + " ";
}

/** @param {any} value @param {number} depth @returns {string} */
function show(value, depth = 0) {
  if (typeof value === "function") return "function";
  if (typeof value === "string") return value.length + JSON.stringify(value.slice(0, 60));
  if (typeof value !== "object" || value === null) return typeof value + (Object.is(value, -0) ? "-0" : String(value).slice(0, 60));
  if (proxies.has(value)) return "proxy";
  if (depth > 1) return "object";
  if (Object.getPrototypeOf(value)?.toJSON && !(value instanceof Date)) return JSON.stringify(value);
  let text = Array.isArray(value) ? `[${value.length}]` : "";
  if (value instanceof Map || value instanceof Set) text += "entries";
  const isLong = (ArrayBuffer.isView(value) || value instanceof String) && value.length > 100;
  for (const name of isLong ? [] : Object.keys(value).slice(0, 10)) {
    text += `${name}:${show(Object.getOwnPropertyDescriptor(value, name).value, depth + 1)},`;
  }
  return `{${text}}`;
}

const TypedArray = Object.getPrototypeOf(Int8Array);
const proxies = new WeakSet();
/** A proxy that notes every trap. @template {object} T @param {T} target @param {() => void} [effect] @returns {T} */
function watched(target, effect) {
  const handler = {};
  for (const trap of ["get", "set", "has", "deleteProperty", "defineProperty", "ownKeys", "getOwnPropertyDescriptor"]) {
    handler[trap] = (target, key, value) => {
      step(typeof key === "string" ? `${trap}:${key}` : trap);
      if (fuel % 3 === 0) effect?.();
      return trap === "get" ? Reflect.get(target, key) : Reflect[trap](target, key, value);
    };
  }
  const proxy = new Proxy(target, handler);
  proxies.add(proxy);
  return proxy;
}
function revoked() {
  const { proxy, revoke } = Proxy.revocable([], {});
  revoke();
  proxies.add(proxy);
  return proxy;
}

const bufferOf = () => (ArrayBuffer.isView(subject) ? subject.buffer : subject instanceof ArrayBuffer ? subject : undefined);
const resize = (length) => bufferOf()?.resizable && !bufferOf().detached && bufferOf().resize(length);
const isPlain = () => typeof subject === "object" && subject !== null && !proxies.has(subject);
const onArray = (change) => Array.isArray(subject) && !Object.isFrozen(subject) && change(subject);
const effects = {
  none() {},
  shrink: () => isPlain() && (onArray((array) => Reflect.set(array, "length", 1)), resize(3)),
  empty: () => isPlain() && (onArray((array) => Reflect.set(array, "length", 0)), resize(0), subject instanceof Map && Map.prototype.clear.call(subject)),
  grow: () => isPlain() && (onArray((array) => Reflect.set(array, 40, 0.5)), resize(64), subject instanceof Set && Set.prototype.add.call(subject, fuel)),
  detach: () => isPlain() && bufferOf() instanceof ArrayBuffer && !bufferOf().detached && bufferOf().transfer(),
  freeze: () => isPlain() && !ArrayBuffer.isView(subject) && Object.freeze(subject),
  punch: () => isPlain() && Reflect.deleteProperty(subject, 1),
  trap: () => isPlain() && Reflect.defineProperty(subject, 2, { get: () => (step("getter"), 7), configurable: true }),
  recompile: () => isPlain() && subject instanceof RegExp && RegExp.prototype.compile.call(subject, "(b)|c", "y"),
  fail() { throw new URIError("failed"); },
};

/** Converts to `value`, after the effect. @param {() => unknown} effect @param {unknown} value */
const converting = (effect, value) => ({ [Symbol.toPrimitive]: () => (step("convert"), effect(), value) });
/** @param {() => unknown} effect @param {unknown} value */
const calling = (effect, value) => function () { return step("call"), effect(), value; };
/** @param {() => unknown} effect @param {unknown[]} values */
const yielding = (effect, values) => (function* () { for (const value of values) step("yield"), effect(), yield value; })();
/** @param {any} object @param {() => unknown} effect @param {unknown} result */
const withSpecies = (object, effect, result) =>
  Object.defineProperty(object, "constructor", { value: { [Symbol.species]: function () { return step("species"), effect(), result; } } });
const resizable = () => new ArrayBuffer(32, { maxByteLength: 64 });
/** @template {Uint8Array} T @param {T} view @returns {T} */
const filled = (view) => (view.forEach((_, index) => (view[index] = typeof view[0] === "bigint" ? BigInt(9 - index) : 9 - index)), view);
/** @template T @param {T} receiver @returns {T} */
const on = (receiver) => (subject = receiver);

/** Calls each probe often enough for a stressed engine to optimize it. @param {(() => unknown)[]} probes @returns {string} */
function run(probes) {
  let transcript = "";
  for (let round = 0; round < 4; round++) {
    for (const probe of probes) {
      [subject, trail, fuel] = [undefined, "", 60];
      let result;
      try {
        result = probe();
        if (result instanceof Promise) Promise.prototype.then.call(result, undefined, () => {});
      } catch (error) {
        result = error instanceof Error ? error.name : "thrown";
      }
      try {
        transcript += `${show(result)} ${show(subject)} ${trail}| `;
      } catch {
        transcript += "unshowable | ";
      }
    }
  }
  return transcript;
}
