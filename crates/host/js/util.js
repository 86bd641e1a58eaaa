"use strict";

const { inspect } = require("internal/inspect");
const { formatList } = require("internal/format");
const { stripEscapes } = require("internal/layout");
const { codedError, wrongType, wrongValue, checkType } = require("internal/errors");

const PROMISIFIED = Symbol.for("nodejs.util.promisify.custom");

/** @param {unknown[]} values */
const format = (...values) => formatList({}, values);

/** @param {any} original */
function promisify(original) {
  if (checkType(original, "function", "original")[PROMISIFIED]) return original[PROMISIFIED];
  function promised(/** @type {unknown[]} */ ...values) {
    return new Promise((resolve, reject) =>
      original.call(this, ...values, (/** @type {unknown} */ error, /** @type {unknown} */ value) =>
        error ? reject(error) : resolve(value),
      ),
    );
  }
  Object.defineProperty(promised, PROMISIFIED, { value: promised, configurable: true });
  return Object.defineProperties(promised, Object.getOwnPropertyDescriptors(original));
}
promisify.custom = PROMISIFIED;

/** @param {(...values: unknown[]) => Promise<unknown>} original */
function callbackify(original) {
  checkType(original, "function", "original");
  const { queueTick } = require("native/loop");
  const falsy = (/** @type {unknown} */ reason) =>
    Object.assign(codedError(Error, "ERR_FALSY_VALUE_REJECTION", "Promise was rejected with falsy value"), { reason });
  return function (/** @type {any[]} */ ...values) {
    const callback = checkType(values.pop(), "function", "callback");
    original.apply(this, values).then(
      (value) => queueTick(() => callback.call(this, null, value)),
      (reason) => queueTick(() => callback.call(this, reason || falsy(reason))),
    );
  };
}

/** @param {Function} Class @param {Function} Parent */
function inherits(Class, Parent) {
  if (Parent?.prototype === undefined) throw wrongType("superCtor", "of type function", Parent);
  Object.defineProperty(Class, "super_", { value: Parent, writable: true, configurable: true });
  Object.setPrototypeOf(Class.prototype, Parent.prototype);
}

/** @param {Function} original @param {string} message @param {string} [code] */
function deprecate(original, message, code) {
  let hasWarned = false;
  function deprecated(/** @type {unknown[]} */ ...values) {
    if (!hasWarned) require("process").emitWarning(message, "DeprecationWarning", code);
    hasWarned = true;
    return new.target ? Reflect.construct(original, values, new.target) : original.apply(this, values);
  }
  if (original.prototype) deprecated.prototype = original.prototype;
  return Object.setPrototypeOf(deprecated, original);
}

/** @param {string} section */
function debuglog(section) {
  const { env = {}, pid } = globalThis.process ?? {};
  const matches = (/** @type {string} */ pattern) =>
    new RegExp(`^${pattern.split("*").map(RegExp.escape).join(".*")}$`, "i").test(section);
  const enabled = (env.NODE_DEBUG ?? "").split(",").some(matches);
  const log = (/** @type {unknown[]} */ ...values) => {
    if (enabled) require("native/console").warn(`${section.toUpperCase()} ${pid}: ${format(...values)}`);
  };
  return Object.assign(log, { enabled });
}

/**
 * @param {string | string[]} styles
 * @param {string} text
 * @param {{ validateStream?: boolean, stream?: { fd?: number } }} options
 */
function styleText(styles, text, { validateStream = true, stream } = {}) {
  const codes = [styles]
    .flat()
    .filter((name) => name !== "none")
    .map((name) => {
      if (inspect.colors[name]) return inspect.colors[name];
      throw wrongValue("format", name);
    });
  checkType(text, "string", "text");
  if (validateStream && !require("native/console").hasColors(stream?.fd ?? 1)) return text;
  return codes.reduceRight((inner, [start, end]) => `\u001b[${start}m${inner}\u001b[${end}m`, text);
}

module.exports = {
  inspect,
  format,
  /** @type {(options: object, ...values: unknown[]) => string} */
  formatWithOptions: (options, ...values) => formatList(options, values),
  promisify,
  callbackify,
  inherits,
  deprecate,
  debuglog,
  styleText,
  stripVTControlCharacters: (/** @type {string} */ text) => stripEscapes(checkType(text, "string", "str")),
  toUSVString: (/** @type {unknown} */ text) => `${text}`.toWellFormed(),
  isArray: Array.isArray,
  /** @type {(a: unknown, b: unknown) => boolean} */
  isDeepStrictEqual: (a, b) => require("internal/equality").areEqual(a, b, true),
  get parseArgs() {
    return require("internal/parse-args").parseArgs;
  },
  get types() {
    return require("util/types");
  },
  get TextEncoder() {
    return require("internal/text").TextEncoder;
  },
  get TextDecoder() {
    return require("internal/text").TextDecoder;
  },
};
