// `DOMException`, `atob`, `btoa`, `crypto` and `performance`.
"use strict";

const { parseBase64, fillRandomly } = require("native/web");
const { now } = require("native/loop");

const MOST_RANDOM_BYTES = 65536;
const LEGACY_CODES = {
  InvalidCharacterError: 5,
  NotFoundError: 8,
  NotSupportedError: 9,
  InvalidStateError: 11,
  SyntaxError: 12,
  TypeMismatchError: 17,
  AbortError: 20,
  QuotaExceededError: 22,
  TimeoutError: 23,
  DataCloneError: 25,
};

class DOMException extends Error {
  #name;

  constructor(message = "", name = "Error") {
    super(`${message}`);
    this.#name = `${name}`;
    Error.captureStackTrace(this, new.target);
  }

  get name() {
    return #name in this ? this.#name : "Error";
  }

  get code() {
    return Object.hasOwn(LEGACY_CODES, this.name) ? LEGACY_CODES[this.name] : 0;
  }
}

/** @param {string} text */
function atob(text) {
  const bytes = parseBase64(`${text}`);
  if (bytes !== undefined) return bytes;
  const isAlphabetWrong = /[^\w+/=\t\n\f\r ]|_/.test(text);
  throw new DOMException(
    isAlphabetWrong ? "Invalid character" : "The string to be decoded is not correctly encoded.",
    "InvalidCharacterError",
  );
}

/** @param {string} text */
function btoa(text) {
  if (/[^\0-\xff]/.test((text = `${text}`))) throw new DOMException("Invalid character", "InvalidCharacterError");
  const { encodingOf } = require("internal/encodings");
  return new Uint8Array(require("native/encoding").encode(text, encodingOf("latin1"))).toBase64();
}

class Crypto {
  /** @param {ArrayBufferView} array */
  getRandomValues(array) {
    if (!/Int|Uint/.test(require("native/reflection").classOf(array))) {
      throw new DOMException("The data argument must be an integer-type TypedArray", "TypeMismatchError");
    }
    if (array.byteLength > MOST_RANDOM_BYTES)
      throw new DOMException("The requested length exceeds 65,536 bytes", "QuotaExceededError");
    return fillRandomly(array);
  }

  randomUUID() {
    const bytes = fillRandomly(new Uint8Array(16));
    bytes[6] = (bytes[6] & 0x0f) | 0x40;
    bytes[8] = (bytes[8] & 0x3f) | 0x80;
    return bytes.toHex().replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  }
}

class Performance {
  timeOrigin = Date.now() - now();

  now() {
    return now();
  }
}

module.exports = { DOMException, atob, btoa, crypto: new Crypto(), performance: new Performance() };
