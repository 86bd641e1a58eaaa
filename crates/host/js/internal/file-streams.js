// `fs.createReadStream` and `fs.createWriteStream`.
"use strict";

const fs = require("fs");
const { Buffer } = require("buffer");
const { Readable, Writable } = require("internal/streams");
const { queueTick } = require("native/loop");

/** @param {any} stream @param {unknown} path @param {Record<string, any>} options @param {string} flags */
function open(stream, path, options, flags) {
  Object.assign(stream, {
    path,
    fd: options.fd ?? null,
    close: (/** @type {Function} */ callback = () => {}) => stream.once("close", callback).destroy(),
  });
  try {
    stream.fd ??= fs.openSync(path, options.flags ?? flags, options.mode);
    queueTick(() => (stream.emit("open", stream.fd), stream.emit("ready")));
  } catch (error) {
    if (error.syscall === undefined) throw error;
    stream.destroy(error);
  }
  return stream;
}

/** @param {{ fd: number | null }} stream @param {Record<string, any>} options */
function close(stream, options) {
  if (stream.fd === null || options.autoClose === false) return;
  fs.closeSync(stream.fd);
  stream.fd = null;
}

/** @param {unknown} path @param {Record<string, any>} options */
function reading(path, options) {
  const { start, end = Infinity, highWaterMark = 1 << 16, encoding } = options;
  let position = start ?? 0;
  /** @param {Function} receive */
  function fetch(receive) {
    const chunk = Buffer.alloc(Math.max(0, Math.min(highWaterMark, end + 1 - position)));
    fs.read(
      stream.fd,
      chunk,
      0,
      chunk.length,
      start === undefined ? null : position,
      (/** @type {Error?} */ error, count = 0) => {
        position += count;
        receive(error, chunk.subarray(0, count));
      },
    );
  }
  const stream = new Readable({ fetch, close: () => close(stream, options) });
  return open(encoding ? stream.setEncoding(encoding) : stream, path, options, "r");
}

/** @param {unknown} path @param {Record<string, any>} options */
function writing(path, options) {
  let position = options.start;
  /** @param {string | Uint8Array} data */
  function write(data) {
    const count = fs.writeSync(stream.fd, typeof data === "string" ? Buffer.from(data, options.encoding) : data, {
      position,
    });
    if (position !== undefined) position += count;
  }
  const stream = new Writable({ write, close: () => close(stream, options) });
  return open(stream, path, options, "w");
}

module.exports = { reading, writing };
