// `Buffer`: a `Uint8Array` with encodings and fixed-width numbers.
"use strict";

const native = require("native/encoding");
const { classOf, namedKeys } = require("native/reflection");
const { NAMES, findEncoding, encodingOf, bytesOf, writingTo } = require("internal/encodings");
const {
  CUSTOM_INSPECT,
  codedError,
  wrongType,
  wrongValue,
  outOfRange,
  checkType,
  checkInteger,
} = require("internal/errors");

const MAX_LENGTH = Number.MAX_SAFE_INTEGER;
const MAX_STRING_LENGTH = 2 ** 29 - 24;
const INSPECT_MAX_BYTES = 50;

/** What makes instances. `Buffer` shares its prototype, and can also be called without `new`. */
class Bytes extends Uint8Array {}

/** @param {any} value @param {any} [encodingOrOffset] @param {number} [length] */
function Buffer(value, encodingOrOffset, length) {
  return typeof value === "number" ? Buffer.alloc(value) : Buffer.from(value, encodingOrOffset, length);
}
Buffer.prototype = Bytes.prototype;
Buffer.prototype.constructor = Buffer;
Object.setPrototypeOf(Buffer, Uint8Array);
Object.defineProperty(Buffer, Symbol.species, { value: Bytes, configurable: true });

/** @param {unknown} value */
const isAnyArrayBuffer = (value) => classOf(value).endsWith("ArrayBuffer");

/** @type {(value: any, name: string) => Uint8Array} */
function checkBytes(value, name) {
  if (value instanceof Uint8Array) return value;
  throw wrongType(name, "an instance of Buffer or Uint8Array", value);
}

/** @param {number} size */
function allocate(size) {
  if (!(checkType(size, "number", "size") >= 0 && size <= MAX_LENGTH))
    throw outOfRange("size", `>= 0 && <= ${MAX_LENGTH}`, size);
  return new Bytes(size);
}

/**
 * Negative positions are zero, unlike those of `subarray`.
 * @type {(bytes: Uint8Array, start?: number, end?: number) => Uint8Array}
 */
const clamped = (bytes, start = 0, end = bytes.length) => bytes.subarray(Math.max(start, 0), Math.max(end, 0));

/** @type {(a: Uint8Array, b: Uint8Array) => number} */
const compare = (a, b) => native.compare(bytesOf(a), bytesOf(b));

Object.assign(Buffer, {
  poolSize: 8192,
  /** @param {any} value @param {any} [encodingOrOffset] @param {number} [length] @returns {Bytes} */
  from(value, encodingOrOffset, length) {
    if (typeof value === "string") {
      return new Bytes(native.encode(value, encodingOf(typeof encodingOrOffset === "string" && encodingOrOffset)));
    }
    if (isAnyArrayBuffer(value)) return new Bytes(value, encodingOrOffset, length);
    if (typeof value === "object" && value !== null) {
      if (value instanceof String) return Buffer.from(value.valueOf(), encodingOrOffset);
      if (value.length !== undefined) return new Bytes(typeof value.length === "number" ? value : 0);
      if (value.type === "Buffer" && Array.isArray(value.data)) return new Bytes(value.data);
      if (value[Symbol.toPrimitive]) return Buffer.from(`${value}`, encodingOrOffset);
    }
    throw wrongType(
      "value",
      "of type string or an instance of Buffer, ArrayBuffer, or Array or an Array-like Object",
      value,
    );
  },
  of: (/** @type {number[]} */ ...bytes) => new Bytes(bytes),
  /** @type {(size: number, fill?: any, encoding?: string) => Bytes} */
  alloc: (size, fill, encoding) =>
    fill && size > 0 ? allocate(size).fill(fill, 0, undefined, encoding) : allocate(size),
  allocUnsafe: (/** @type {number} */ size) => allocate(size),
  allocUnsafeSlow: (/** @type {number} */ size) => allocate(size),
  isBuffer: (/** @type {unknown} */ value) => value instanceof Buffer,
  isEncoding: (/** @type {unknown} */ name) => findEncoding(name) !== undefined,
  /** @type {(a: Uint8Array, b: Uint8Array) => number} */
  compare: (a, b) => compare(checkBytes(a, "buf1"), checkBytes(b, "buf2")),
  /** @param {any} value @param {string} [encoding] */
  byteLength(value, encoding) {
    if (ArrayBuffer.isView(value) || isAnyArrayBuffer(value)) return value.byteLength;
    if (typeof value !== "string")
      throw wrongType("string", "of type string or an instance of Buffer or ArrayBuffer", value);
    const number = findEncoding(encoding) ?? 0;
    return number === 0 ? native.utf8Length(value) : native.encode(value, number).byteLength;
  },
  /** @param {Uint8Array[]} list @param {number} [length] */
  concat(list, length) {
    if (!Array.isArray(list)) throw wrongType("list", "an instance of Array", list);
    const total = list.reduce((sum, part, index) => sum + checkBytes(part, `list[${index}]`).length, 0);
    const all = allocate(list.length === 0 ? 0 : (length ?? total));
    let offset = 0;
    for (const part of list) {
      const fitting = offset + part.length > all.length ? part.subarray(0, all.length - offset) : part;
      all.set(fitting, offset);
      offset += fitting.length;
    }
    return all;
  },
});

/** @type {(buffer: Bytes, value: any, offset: any, encoding: string | undefined, isBackward: boolean) => number} */
function search(buffer, value, offset, encoding, isBackward) {
  if (typeof offset === "string") [offset, encoding] = [undefined, offset];
  const needle =
    typeof value === "number"
      ? Buffer.of(value)
      : typeof value === "string"
        ? Buffer.from(value, encoding)
        : checkBytes(value, "value");
  let start = Number.isNaN(+offset) ? (isBackward ? buffer.length : 0) : Math.trunc(offset);
  if (start < 0) start += buffer.length;
  if (isBackward)
    return start < 0 ? -1 : native.find(bytesOf(buffer.subarray(0, start + needle.length)), bytesOf(needle), true);
  start = Math.min(Math.max(start, 0), buffer.length);
  const found = native.find(bytesOf(buffer.subarray(start)), bytesOf(needle), false);
  return found < 0 ? -1 : start + found;
}

Object.assign(Buffer.prototype, {
  /** @param {string} [encoding] @param {number} [start] @param {number} [end] */
  toString(encoding, start, end) {
    return native.decode(
      bytesOf(start === undefined && end === undefined ? this : clamped(this, start, end)),
      encodingOf(encoding),
    );
  },
  toJSON() {
    return { type: "Buffer", data: Array.from(this) };
  },
  /** @param {string} text @param {any[]} rest Any of an offset, a length and an encoding. */
  write(text, ...rest) {
    const encoding = rest.find((value) => typeof value === "string");
    const [offset = 0, length = this.length] = rest.filter((value) => typeof value !== "string");
    const target = this.subarray(
      checkInteger(offset, "offset", 0, this.length),
      offset + checkInteger(length, "length"),
    );
    return writingTo(target, (bytes) =>
      native.encodeInto(checkType(text, "string", "string"), encodingOf(encoding), bytes),
    );
  },
  /** @param {any} value @param {any[]} rest Any of a start, an end and an encoding. */
  fill(value, ...rest) {
    const encoding = rest.find((other) => typeof other === "string");
    const [start = 0, end = this.length] = rest.filter((other) => typeof other !== "string");
    const target = this.subarray(checkInteger(start, "offset"), checkInteger(end, "end", 0, this.length));
    if (value === "" || (typeof value !== "string" && !ArrayBuffer.isView(value)))
      return Uint8Array.prototype.fill.call(this, value, start, end);
    const pattern = typeof value === "string" ? Buffer.from(value, encoding) : bytesOf(value);
    if (pattern.length === 0) throw wrongValue("value", value);
    target.set(pattern.subarray(0, target.length));
    for (let filled = pattern.length; filled < target.length; filled *= 2) target.copyWithin(filled, 0, filled);
    return this;
  },
  /** @param {Uint8Array} target */
  copy(target, targetStart = 0, start = 0, end = this.length) {
    const room = checkBytes(target, "target").length - checkInteger(Math.trunc(targetStart) || 0, "targetStart");
    const source = this.subarray(
      checkInteger(Math.trunc(start) || 0, "sourceStart", 0, this.length),
      Math.max(0, Math.min(end, start + room)),
    );
    if (source.length > 0) target.set(source, targetStart);
    return source.length;
  },
  /** @param {number} [start] @param {number} [end] */
  slice(start, end) {
    return this.subarray(start, end);
  },
  /** @param {Uint8Array} other */
  equals(other) {
    return compare(this, checkBytes(other, "otherBuffer")) === 0;
  },
  /** @param {Uint8Array} target @param {number[]} bounds The target's start and end, and then this one's. */
  compare(target, ...bounds) {
    return compare(clamped(this, bounds[2], bounds[3]), clamped(checkBytes(target, "target"), bounds[0], bounds[1]));
  },
  /** @param {any} value @param {number | string} [offset] @param {string} [encoding] */
  indexOf(value, offset, encoding) {
    return search(this, value, offset, encoding, false);
  },
  /** @param {any} value @param {number | string} [offset] @param {string} [encoding] */
  lastIndexOf(value, offset, encoding) {
    return search(this, value, offset, encoding, true);
  },
  /** @param {any} value @param {number | string} [offset] @param {string} [encoding] */
  includes(value, offset, encoding) {
    return search(this, value, offset, encoding, false) >= 0;
  },
  /** @param {number} _ @param {object} options @param {Function} inspect */
  [CUSTOM_INSPECT](_, options, inspect) {
    const rest = this.length - INSPECT_MAX_BYTES;
    const shown = this.toString("hex", 0, INSPECT_MAX_BYTES).replace(/..(?=.)/g, "$& ");
    const bytes = shown + (rest > 0 ? ` ... ${rest} more byte${rest > 1 ? "s" : ""}` : "");
    const properties = Object.fromEntries(namedKeys(this).map((/** @type {string} */ key) => [key, this[key]]));
    const extra = inspect(properties, { ...options, breakLength: Infinity, compact: true }).slice(2, -2);
    return `<Buffer ${[bytes, extra].filter(Boolean).join(", ")}>`;
  },
});

for (const size of [2, 4, 8]) {
  Buffer.prototype[`swap${size * 8}`] = function () {
    if (this.length % size !== 0)
      throw codedError(RangeError, "ERR_INVALID_BUFFER_SIZE", `Buffer size must be a multiple of ${size * 8}-bits`);
    for (let start = 0; start < this.length; start += size) this.subarray(start, start + size).reverse();
    return this;
  };
}

NAMES.forEach((name, number) => {
  Buffer.prototype[`${name === "utf16le" ? "ucs2" : name}Slice`] = function (
    /** @type {number} */ start,
    /** @type {number} */ end,
  ) {
    return native.decode(bytesOf(clamped(this, start, end)), number);
  };
});

// Every fixed-width number passes through this, least significant byte first.
const scratch = new DataView(new ArrayBuffer(8));

/** @type {(buffer: Bytes, offset: number, size: number) => void} */
function checkOffset(buffer, offset, size) {
  if (typeof offset === "number" && buffer[offset] !== undefined && offset + size <= buffer.length) return;
  if (buffer.length < size)
    throw codedError(RangeError, "ERR_BUFFER_OUT_OF_BOUNDS", "Attempt to access memory outside buffer bounds");
  throw outOfRange(
    "offset",
    Number.isInteger(checkType(offset, "number", "offset")) ? `>= 0 and <= ${buffer.length - size}` : "an integer",
    offset,
  );
}

/** @type {(buffer: Bytes, offset: number, size: number, isLittle: boolean) => void} */
function load(buffer, offset, size, isLittle) {
  checkOffset(buffer, offset, size);
  for (let index = 0; index < size; index++)
    scratch.setUint8(index, buffer[offset + (isLittle ? index : size - 1 - index)]);
}

/**
 * Gives the offset after the number.
 * @type {(buffer: Bytes, offset: number, size: number, isLittle: boolean) => number}
 */
function store(buffer, offset, size, isLittle) {
  checkOffset(buffer, offset, size);
  for (let index = 0; index < size; index++)
    buffer[offset + (isLittle ? index : size - 1 - index)] = scratch.getUint8(index);
  return offset + size;
}

/** @type {<T extends number | bigint>(value: T, size: number, isSigned: boolean) => T} */
function checkFits(value, size, isSigned) {
  const limit = 2 ** (size * 8 - (isSigned ? 1 : 0));
  if (value >= limit || value < (isSigned ? -limit : 0)) {
    throw outOfRange("value", `>= ${isSigned ? BigInt(-limit) : 0} and <= ${BigInt(limit) - 1n}`, value);
  }
  return value;
}

/**
 * Defines `read` and `write` methods in both byte orders.
 * @type {(name: string, make: (isLittle: boolean) => Function[]) => void}
 */
function defineNumber(name, make) {
  for (const order of name.endsWith("8") ? [""] : ["LE", "BE"]) {
    const [read, write] = make(order === "LE");
    for (const spelling of [name, name.replace("UInt", "Uint")]) {
      Buffer.prototype[`read${spelling}${order}`] = read;
      Buffer.prototype[`write${spelling}${order}`] = write;
    }
  }
}

for (const name of [
  "Int8",
  "UInt8",
  "Int16",
  "UInt16",
  "Int32",
  "UInt32",
  "BigInt64",
  "BigUInt64",
  "Float",
  "Double",
]) {
  const type = { Float: "Float32", Double: "Float64" }[name] ?? name.replace("UInt", "Uint");
  const [get, set, size] = [scratch[`get${type}`], scratch[`set${type}`], type.match(/\d+/)[0] / 8];
  const [isInteger, isSigned] = [name.includes("Int"), !name.includes("U")];
  defineNumber(name, (isLittle) => [
    function (offset = 0) {
      load(this, offset, size, isLittle);
      return get.call(scratch, 0, true);
    },
    function (/** @type {number | bigint} */ value, offset = 0) {
      set.call(scratch, 0, isInteger ? checkFits(value, size, isSigned) : value, true);
      return store(this, offset, size, isLittle);
    },
  ]);
}

for (const isSigned of [true, false]) {
  defineNumber(isSigned ? "Int" : "UInt", (isLittle) => [
    function (/** @type {number} */ offset, /** @type {number} */ size) {
      load(this, offset, checkInteger(size, "byteLength", 1, 6), isLittle);
      return Number(BigInt[isSigned ? "asIntN" : "asUintN"](size * 8, scratch.getBigUint64(0, true)));
    },
    function (/** @type {number} */ value, /** @type {number} */ offset, /** @type {number} */ size) {
      scratch.setBigInt64(
        0,
        BigInt(Math.trunc(checkFits(value, checkInteger(size, "byteLength", 1, 6), isSigned)) || 0),
        true,
      );
      return store(this, offset, size, isLittle);
    },
  ]);
}

module.exports = {
  Buffer,
  atob: (/** @type {string} */ text) => require("internal/web").atob(text),
  btoa: (/** @type {string} */ text) => require("internal/web").btoa(text),
  isUtf8: (/** @type {ArrayBufferView} */ view) =>
    native.feed(native.newDecoder("utf-8", true), bytesOf(view), true, true) !== undefined,
  isAscii: (/** @type {ArrayBufferView} */ view) => bytesOf(view).every((byte) => byte < 0x80),
  constants: { MAX_LENGTH, MAX_STRING_LENGTH },
  kMaxLength: MAX_LENGTH,
  kStringMaxLength: MAX_STRING_LENGTH,
  INSPECT_MAX_BYTES,
};
