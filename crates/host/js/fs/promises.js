// The operations of `fs` as functions that give promises.
"use strict";

const fs = require("fs");

const ON_PATHS =
  `access appendFile chmod copyFile link lstat mkdir mkdtemp readFile readdir readlink realpath rename rm rmdir
  stat symlink truncate unlink utimes writeFile`.split(/\s+/);

/** @param {Function} operation @returns {(...values: unknown[]) => Promise<any>} */
const promised =
  (operation) =>
  (...values) =>
    new Promise((resolve, reject) =>
      operation(...values, (/** @type {Error?} */ error, /** @type {unknown} */ result) =>
        error ? reject(error) : resolve(result),
      ),
    );

const [open, close, read, write] = [fs.open, fs.close, fs.read, fs.write].map(promised);

class FileHandle {
  /** @param {number} fd */
  constructor(fd) {
    this.fd = fd;
  }

  /** @param {ArrayBufferView} buffer @param {unknown[]} rest */
  async read(buffer, ...rest) {
    return { bytesRead: await read(this.fd, buffer, ...rest), buffer };
  }

  /** @param {ArrayBufferView | string} buffer @param {unknown[]} rest */
  async write(buffer, ...rest) {
    return { bytesWritten: await write(this.fd, buffer, ...rest), buffer };
  }

  async close() {
    const { fd } = this;
    this.fd = -1;
    if (fd >= 0) await close(fd);
  }

  [Symbol.asyncDispose]() {
    return this.close();
  }
}

const ON_HANDLES = {
  readFile: "readFile",
  writeFile: "writeFile",
  appendFile: "appendFile",
  stat: "fstat",
  sync: "fsync",
  truncate: "ftruncate",
};
for (const [method, name] of Object.entries(ON_HANDLES)) {
  FileHandle.prototype[method] = function (/** @type {unknown[]} */ ...values) {
    return promised(fs[name])(this.fd, ...values);
  };
}

module.exports = {
  ...Object.fromEntries(ON_PATHS.map((name) => [name, promised(fs[name])])),
  open: async (/** @type {unknown[]} */ ...values) => new FileHandle(await open(...values)),
  constants: fs.constants,
};
