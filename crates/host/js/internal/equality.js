// Deep equality, strict and loose, for `assert` and `util`.
"use strict";

const { classOf } = require("native/reflection");

const BOXES = ["BigInt", "Boolean", "Number", "String", "Symbol"];
/** Those whose content cannot be seen, and so are equal only to themselves. */
const OPAQUE = ["WeakMap", "WeakSet", "Promise"];

/** @param {unknown} value */
const isObject = (value) => typeof value === "object" && value !== null;
/** @param {unknown} value */
const kindOf = (value) => (Array.isArray(value) ? "Array" : classOf(value) === "Proxy" ? "Object" : classOf(value));
/** @param {object} value */
const tagOf = (value) => Object.prototype.toString.call(value);

class Comparison {
  /** The pairs that are being compared, which a cycle may take to be equal. @type {Map<object, object[]>} */
  #open = new Map();

  /** @param {boolean} isStrict */
  constructor(isStrict) {
    this.isStrict = isStrict;
  }

  /** @param {any} a @param {any} b @returns {boolean} */
  equal(a, b) {
    if (Object.is(a, b)) return true;
    if (!isObject(a) || !isObject(b)) return !this.isStrict && !isObject(a) && !isObject(b) && a == b;
    if (this.isStrict && Object.getPrototypeOf(a) !== Object.getPrototypeOf(b)) return false;
    if (kindOf(a) !== kindOf(b) || tagOf(a) !== tagOf(b)) return false;
    const partners = this.#open.get(a) ?? [];
    if (partners.includes(b)) return true;
    this.#open.set(a, [...partners, b]);
    const isEqual = this.#sameContent(a, b, kindOf(a)) && this.#sameProperties(a, b);
    this.#open.set(a, partners);
    return isEqual;
  }

  /** @param {any} a @param {any} b @param {string} kind */
  #sameContent(a, b, kind) {
    if (kind === "Array") return a.length === b.length;
    if (kind === "Date") return Object.is(a.getTime(), b.getTime());
    if (kind === "RegExp") return a.source === b.source && a.flags === b.flags && a.lastIndex === b.lastIndex;
    if (kind === "Error") return ["name", "message", "cause", "errors"].every((key) => this.equal(a[key], b[key]));
    if (kind === "Map" || kind === "Set") return a.size === b.size && this.#sameEntries(a, b, kind === "Map");
    if (BOXES.includes(kind)) return Object.is(a.valueOf(), b.valueOf());
    if (kind.startsWith("Float") && !this.isStrict)
      return a.length === b.length && a.every((/** @type {number} */ x, /** @type {number} */ index) => x === b[index]);
    if (ArrayBuffer.isView(a) || kind.endsWith("ArrayBuffer")) {
      const { bytesOf } = require("internal/encodings");
      return require("native/encoding").compare(bytesOf(a), bytesOf(b)) === 0;
    }
    return tagOf(a) === "[object URL]" ? a.href === b.href : !OPAQUE.includes(kind);
  }

  /**
   * Entries with the same key are paired first, and only the rest by search.
   * @param {any} a
   * @param {any} b
   * @param {boolean} isMap
   */
  #sameEntries(a, b, isMap) {
    const paired = new Set([...a.keys()].filter((key) => b.has(key) && (!isMap || this.equal(a.get(key), b.get(key)))));
    const [left, right] = [a, b].map((side) => [...side.entries()].filter(([key]) => !paired.has(key)));
    return left.every(([key, value]) => {
      const index = right.findIndex((other) => this.equal(key, other[0]) && (!isMap || this.equal(value, other[1])));
      return index >= 0 && right.splice(index, 1);
    });
  }

  /** @param {any} a @param {any} b */
  #sameProperties(a, b) {
    const isListed = (/** @type {object} */ object, /** @type {PropertyKey} */ key) =>
      (this.isStrict || typeof key === "string") && Object.prototype.propertyIsEnumerable.call(object, key);
    const allKeys = ArrayBuffer.isView(a) ? require("native/reflection").namedKeys : Reflect.ownKeys;
    const [keys, others] = [a, b].map((object) =>
      allKeys(object).filter((/** @type {PropertyKey} */ key) => isListed(object, key)),
    );
    return (
      keys.length === others.length &&
      keys.every((/** @type {PropertyKey} */ key) => isListed(b, key) && this.equal(a[key], b[key]))
    );
  }
}

/** @type {(a: unknown, b: unknown, isStrict: boolean) => boolean} */
const areEqual = (a, b, isStrict) => new Comparison(isStrict).equal(a, b);

module.exports = { areEqual };
