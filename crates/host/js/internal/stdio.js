// `process.stdout`, `process.stderr` and `process.stdin`.
"use strict";

const { Readable, Writable } = require("internal/streams");
const { write, adopt, isTerminal, hasColors } = require("native/console");

/** @param {1 | 2} fd */
function output(fd) {
  const stream = Object.assign(new Writable({ write: (data) => write(fd, data) }), { fd, _isStdio: true });
  // A standard stream outlives an error, and raises it again in each later callback that writes.
  stream.on("close", () => (stream.destroyed = false));
  if (isTerminal(fd)) {
    const [columns, rows] = require("native/os").windowSize(fd) ?? [];
    const getColorDepth = () => (hasColors(fd) ? 8 : 1);
    Object.assign(stream, { isTTY: true, columns, rows, getColorDepth, hasColors: () => hasColors(fd) });
  }
  adopt(fd, stream);
  return stream;
}

function input() {
  const { readInput, holdInput } = require("native/process");
  const { Buffer } = require("buffer");
  const fetch = (/** @type {Function} */ receive) =>
    readInput((/** @type {Error?} */ error, /** @type {ArrayBuffer?} */ bytes) =>
      receive(error, bytes && Buffer.from(bytes)),
    );
  const isTTY = require("native/os").isTerminal(0) || undefined;
  return Object.assign(new Readable({ fetch, hold: holdInput }), { fd: 0, isTTY });
}

/** Raises an error that the console met. @type {(fd: 1 | 2, error: Error) => void} */
const fail = (fd, error) => require("process")[fd === 1 ? "stdout" : "stderr"].destroy(error);

module.exports = { output, input, fail };
