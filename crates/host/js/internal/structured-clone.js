// <https://html.spec.whatwg.org/multipage/structured-data.html#structured-cloning>
"use strict";

const { classOf } = require("native/reflection");

const TypedArray = Object.getPrototypeOf(Int8Array);
const ERRORS = { __proto__: null, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError };

/**
 * Reads through a built-in getter, which a subclass cannot change.
 * @type {(Class: Function, name: string, object: object) => any}
 */
const slot = (Class, name, object) => Reflect.get(Class.prototype, name, object);

/** @param {string} message @returns {never} */
function refuse(message) {
  throw new (require("internal/web").DOMException)(message, "DataCloneError");
}

/** @param {ArrayBuffer} buffer */
function copyBuffer(buffer) {
  if (buffer.detached) refuse("An ArrayBuffer is detached and could not be cloned.");
  const copy = new ArrayBuffer(
    buffer.byteLength,
    buffer.resizable ? { maxByteLength: buffer.maxByteLength } : undefined,
  );
  new Uint8Array(copy).set(new Uint8Array(buffer));
  return copy;
}

/**
 * An object of the same kind, without the values that may lead back to it.
 * @param {any} value
 * @param {string} kind
 * @param {Map<object, object>} copies
 */
function startCopy(value, kind, copies) {
  switch (kind) {
    case "Object":
      return {};
    case "Array":
      return new Array(value.length);
    case "Map":
      return new Map();
    case "Set":
      return new Set();
    case "Date":
      return new Date(Date.prototype.getTime.call(value));
    case "RegExp":
      return new RegExp(slot(RegExp, "source", value), slot(RegExp, "flags", value));
    case "Boolean":
    case "Number":
    case "String":
    case "BigInt":
      return Object(globalThis[kind].prototype.valueOf.call(value));
    case "ArrayBuffer":
      return copyBuffer(value);
    case "SharedArrayBuffer":
      return value;
    case "Error": {
      const message = Object.getOwnPropertyDescriptor(value, "message")?.value;
      return Object.assign(new (ERRORS[value.name] ?? Error)(message), { stack: value.stack });
    }
  }
  if (!ArrayBuffer.isView(value)) {
    refuse(
      `${kind === "Function" ? value : `#<${kind === "Proxy" ? "Object" : value.constructor?.name || kind}>`} could not be cloned.`,
    );
  }
  const [Class, size] = kind === "DataView" ? [DataView, "byteLength"] : [TypedArray, "length"];
  return new globalThis[kind](
    clone(slot(Class, "buffer", value), copies),
    slot(Class, "byteOffset", value),
    slot(Class, size, value),
  );
}

/** @param {any} value @param {Map<object, object>} copies @returns {any} */
function clone(value, copies) {
  if (typeof value === "symbol") refuse(`${value.toString()} could not be cloned.`);
  if (typeof value !== "function" && (typeof value !== "object" || value === null)) return value;
  if (copies.has(value)) return copies.get(value);
  const kind = classOf(value);
  const copy = startCopy(value, kind, copies);
  copies.set(value, copy);
  if (kind === "Map") {
    for (const [key, item] of [...Map.prototype.entries.call(value)]) copy.set(clone(key, copies), clone(item, copies));
  } else if (kind === "Set") {
    for (const item of [...Set.prototype.values.call(value)]) copy.add(clone(item, copies));
  } else if (kind === "Error" && Object.hasOwn(value, "cause")) {
    Object.defineProperty(copy, "cause", { value: clone(value.cause, copies), writable: true, configurable: true });
  } else if (kind === "Object" || kind === "Array") {
    for (const key of Object.keys(value)) {
      if (!Object.hasOwn(value, key)) continue;
      const item = clone(value[key], copies);
      // Assignment would find an inherited setter, such as that of `__proto__`.
      if (key in copy)
        Object.defineProperty(copy, key, { value: item, writable: true, enumerable: true, configurable: true });
      else copy[key] = item;
    }
  }
  return copy;
}

/** @param {unknown} value @param {{ transfer?: Iterable<ArrayBuffer> }} [options] */
function structuredClone(value, options) {
  if (arguments.length === 0)
    throw require("internal/errors").codedError(
      TypeError,
      "ERR_MISSING_ARGS",
      'The "value" argument must be specified',
    );
  const transferred = [...(options?.transfer ?? [])];
  const isTransferable = (/** @type {any} */ buffer) => classOf(buffer) === "ArrayBuffer" && !buffer.detached;
  if (!transferred.every(isTransferable) || new Set(transferred).size < transferred.length)
    refuse("Found invalid object in transferList.");
  const copy = clone(value, new Map());
  for (const buffer of transferred) buffer.transfer(0);
  return copy;
}

module.exports = { structuredClone };
