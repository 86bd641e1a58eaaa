// Decodes bytes that come in pieces, holding back a character until all of it has come.
"use strict";

const { Buffer } = require("buffer");
const { NAMES, encodingOf, bytesOf } = require("internal/encodings");

/** How many bytes at the end may belong with later ones. @param {Uint8Array} bytes @param {string} encoding */
function unfinished(bytes, encoding) {
  if (encoding.startsWith("base64")) return bytes.length % 3;
  if (encoding === "utf16le") {
    const odd = bytes.length % 2;
    return (bytes[bytes.length - odd - 1] & 0xfc) === 0xd8 ? odd + 2 : odd;
  }
  for (let count = 1; encoding === "utf8" && count <= 3; count++) {
    const needed = Math.clz32(~(bytes[bytes.length - count] << 24));
    if (needed !== 1) return needed > count && needed <= 4 ? count : 0;
  }
  return 0;
}

class StringDecoder {
  #held = Buffer.alloc(0);

  /** @param {string} [encoding] */
  constructor(encoding) {
    this.encoding = NAMES[encodingOf(encoding)];
  }

  /** @param {ArrayBufferView | string} chunk */
  write(chunk) {
    if (typeof chunk === "string") return chunk;
    const bytes = Buffer.concat([this.#held, bytesOf(chunk)]);
    const end = bytes.length - unfinished(bytes, this.encoding);
    this.#held = bytes.subarray(end);
    return bytes.toString(this.encoding, 0, end);
  }

  /** @param {ArrayBufferView | string} chunk */
  end(chunk = "") {
    const text = this.write(chunk) + this.#held.toString(this.encoding);
    this.#held = Buffer.alloc(0);
    return text;
  }
}

module.exports = { StringDecoder };
