// `TextEncoder` and `TextDecoder`. <https://encoding.spec.whatwg.org/#api>
"use strict";

const native = require("native/encoding");
const { classOf } = require("native/reflection");
const { bytesOf, writingTo } = require("internal/encodings");
const { CUSTOM_INSPECT, codedError, wrongType, checkType } = require("internal/errors");

const UTF8 = 0;

class TextEncoder {
  get encoding() {
    return "utf-8";
  }

  encode(text = "") {
    return new Uint8Array(native.encode(`${text}`, UTF8));
  }

  /** @param {string} text @param {Uint8Array} target */
  encodeInto(text, target) {
    if (classOf(target) !== "Uint8Array") throw wrongType("dest", "an instance of Uint8Array", target);
    // No more units than bytes can fit. One more keeps the last pair whole.
    const start = checkType(text, "string", "src").slice(0, target.length + 1);
    const written = writingTo(target, (bytes) => native.encodeInto(start, UTF8, bytes));
    let read = 0;
    for (let index = 0; index < written; index++) read += ((target[index] & 0xc0) !== 0x80) + (target[index] >= 0xf0);
    return { read, written };
  }

  [CUSTOM_INSPECT]() {
    return { encoding: this.encoding };
  }
}

class TextDecoder {
  #encoding;
  #fatal;
  #ignoreBOM;
  /** While a stream is open. @type {object | undefined} */
  #decoder;

  /** @param {string} label @param {{ fatal?: boolean, ignoreBOM?: boolean }} [options] */
  constructor(label = "utf-8", options) {
    this.#encoding = native.labelled(`${label}`);
    if (this.#encoding === null)
      throw codedError(RangeError, "ERR_ENCODING_NOT_SUPPORTED", `The "${label}" encoding is not supported`);
    this.#fatal = Boolean(options?.fatal);
    this.#ignoreBOM = Boolean(options?.ignoreBOM);
  }

  get encoding() {
    return this.#encoding;
  }

  get fatal() {
    return this.#fatal;
  }

  get ignoreBOM() {
    return this.#ignoreBOM;
  }

  /** @param {ArrayBufferView | ArrayBufferLike} input @param {{ stream?: boolean }} [options] */
  decode(input = new Uint8Array(), options) {
    if (!ArrayBuffer.isView(input) && !classOf(input).endsWith("ArrayBuffer")) {
      throw wrongType("input", "an instance of SharedArrayBuffer, ArrayBuffer or ArrayBufferView", input);
    }
    const [decoder, isLast] = [this.#decoder ?? native.newDecoder(this.#encoding, this.#ignoreBOM), !options?.stream];
    this.#decoder = isLast ? undefined : decoder;
    const text = native.feed(decoder, bytesOf(input), isLast, this.#fatal);
    if (text !== undefined) return text;
    throw codedError(
      TypeError,
      "ERR_ENCODING_INVALID_ENCODED_DATA",
      `The encoded data was not valid for encoding ${this.#encoding}`,
    );
  }

  /** @param {number} _ @param {object} options @param {Function} inspect */
  [CUSTOM_INSPECT](_, options, inspect) {
    return `TextDecoder ${inspect({ encoding: this.encoding, fatal: this.fatal, ignoreBOM: this.ignoreBOM }, options)}`;
  }
}

for (const { prototype, name } of [TextEncoder, TextDecoder]) {
  Object.defineProperty(prototype, Symbol.toStringTag, { value: name, configurable: true });
}

module.exports = { TextEncoder, TextDecoder };
