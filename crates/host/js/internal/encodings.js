// The names of `Buffer`'s encodings, and their numbers for Rust.
"use strict";

const NAMES = ["utf8", "latin1", "ascii", "utf16le", "hex", "base64", "base64url"];
const ALIASES = { "utf-8": 0, binary: 1, "utf-16le": 3, ucs2: 3, "ucs-2": 3 };
const NUMBERS = new Map([...NAMES.map((name, index) => [name, index]), ...Object.entries(ALIASES)]);

/** @type {(name: unknown) => number | undefined} */
const findEncoding = (name) =>
  NUMBERS.get(name) ?? (typeof name === "string" ? NUMBERS.get(name.toLowerCase()) : undefined);

/** No name means UTF-8. @param {unknown} name */
function encodingOf(name) {
  const number = name ? findEncoding(name) : 0;
  if (number !== undefined) return number;
  throw require("internal/errors").codedError(TypeError, "ERR_UNKNOWN_ENCODING", `Unknown encoding: ${name}`);
}

/**
 * The bytes of a view or a buffer, copied only if other threads can reach them.
 * @param {ArrayBufferView | ArrayBufferLike} source
 */
function bytesOf(source) {
  const bytes = ArrayBuffer.isView(source)
    ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength)
    : new Uint8Array(source);
  return bytes.buffer instanceof ArrayBuffer ? bytes : bytes.slice();
}

/**
 * Lets Rust write to a view, by way of a copy if other threads can reach it.
 * @param {Uint8Array} target
 * @param {(bytes: Uint8Array) => number} write Gives how many bytes it wrote.
 */
function writingTo(target, write) {
  if (target.buffer instanceof ArrayBuffer) return write(target);
  const copy = new Uint8Array(target.length);
  const count = write(copy);
  target.set(copy.subarray(0, count));
  return count;
}

module.exports = { NAMES, findEncoding, encodingOf, bytesOf, writingTo };
