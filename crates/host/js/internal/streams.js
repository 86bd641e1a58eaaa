// Just enough of streams for standard input and output and for files. Writes are done at once, so there is no back-pressure.
"use strict";

const EventEmitter = require("events");
const { queueTick } = require("native/loop");

/** @typedef {(error: Error | null, chunk?: Uint8Array) => void} Receiver An empty chunk is the end. */

class Readable extends EventEmitter {
  readable = true;
  destroyed = false;
  /** @type {boolean | null} */
  readableFlowing = null;
  #source;
  /** @type {any} */
  #decoder;
  /** What has been fetched and not yet delivered. @type {(string | Uint8Array)[]} */
  #waiting = [];
  #isFetching = false;
  #hasEnded = false;

  /** @param {{ fetch(receive: Receiver): void, hold?(isWanted: boolean): void, close?(): void }} source */
  constructor(source) {
    super();
    this.#source = source;
  }

  /** Delivers what it can, and fetches more if anyone wants it. */
  #advance() {
    while (this.readableFlowing && this.#waiting.length > 0) this.emit("data", this.#waiting.shift());
    const isWanted =
      !this.destroyed && this.#waiting.length === 0 && (this.readableFlowing || this.listenerCount("readable") > 0);
    this.#source.hold?.(isWanted && !this.#hasEnded);
    if (isWanted && this.#hasEnded) {
      this.readable = false;
      this.destroy();
      this.emit("end");
    } else if (isWanted && !this.#isFetching) {
      this.#isFetching = true;
      this.#source.fetch((error, chunk) => (error ? this.destroy(error) : this.#receive(chunk)));
    }
  }

  /** @param {Uint8Array} chunk */
  #receive(chunk) {
    this.#isFetching = false;
    this.#hasEnded = chunk.length === 0;
    const data = this.#decoder?.[this.#hasEnded ? "end" : "write"](chunk) ?? chunk;
    if (data.length > 0) this.#waiting.push(data);
    if (!this.destroyed) this.emit("readable");
    this.#advance();
  }

  /** @param {string | symbol} name @param {Function} listener */
  on(name, listener) {
    super.on(name, listener);
    if (name === "data" && this.readableFlowing !== false) this.resume();
    if (name === "readable") queueTick(() => this.#advance());
    return this;
  }

  /** @param {string | symbol} name @param {Function} listener */
  addListener(name, listener) {
    return this.on(name, listener);
  }

  /** @param {number} [size] */
  read(size) {
    if (size !== undefined) throw require("internal/errors").unsupported("the size argument of a stream's read()");
    const data = this.#waiting.shift() ?? null;
    if (data !== null) this.emit("data", data);
    queueTick(() => this.#advance());
    return data;
  }

  /** @param {string} encoding */
  setEncoding(encoding) {
    this.#decoder = new (require("string_decoder").StringDecoder)(encoding);
    return this;
  }

  resume() {
    this.readableFlowing = true;
    queueTick(() => this.#advance());
    return this;
  }

  pause() {
    this.readableFlowing = false;
    this.#source.hold?.(false);
    return this;
  }

  isPaused() {
    return this.readableFlowing === false;
  }

  /** @param {any} destination */
  pipe(destination, { end = true } = {}) {
    if (end && !destination._isStdio) this.once("end", () => destination.end());
    this.on("data", (/** @type {unknown} */ chunk) => destination.write(chunk)).resume();
    return destination;
  }

  /** @param {Error} [error] */
  destroy(error) {
    this.#waiting = [];
    this.#source.hold?.(false);
    return finish(this, error, () => this.#source.close?.());
  }

  async *[Symbol.asyncIterator]() {
    const signals = EventEmitter.on(this, "readable", { close: ["close"] });
    try {
      if (!this.destroyed) for await (const _ of signals) while (this.#waiting.length > 0) yield this.read();
    } finally {
      this.destroy();
    }
  }
}

/** @type {<T extends Readable | Writable>(stream: T, error: Error | undefined, close: () => void) => T} */
function finish(stream, error, close) {
  if (stream.destroyed) return stream;
  stream.destroyed = true;
  close();
  if (error) queueTick(() => stream.emit("error", error));
  queueTick(() => stream.emit("close"));
  return stream;
}

class Writable extends EventEmitter {
  writable = true;
  writableEnded = false;
  destroyed = false;
  #sink;

  /** @param {{ write(data: string | Uint8Array): void, close?(): void }} sink A string is UTF-8. */
  constructor(sink) {
    super();
    this.#sink = sink;
  }

  /** @param {string | Uint8Array} data @param {string | Function} [encoding] @param {Function} [callback] */
  write(data, encoding, callback) {
    if (typeof encoding === "function") [encoding, callback] = [undefined, encoding];
    if (typeof data !== "string" && !ArrayBuffer.isView(data)) {
      throw require("internal/errors").wrongType(
        "chunk",
        "of type string or an instance of Buffer, TypedArray, or DataView",
        data,
      );
    }
    if (encoding && typeof data === "string") data = require("buffer").Buffer.from(data, encoding);
    let failure = null;
    try {
      if (this.writableEnded)
        throw require("internal/errors").codedError(Error, "ERR_STREAM_WRITE_AFTER_END", "write after end");
      this.#sink.write(data);
    } catch (error) {
      failure = error;
    }
    if (typeof callback === "function") queueTick(() => callback(failure));
    if (failure) this.destroy(failure);
    return !failure;
  }

  /** @param {any[]} values Any of data, its encoding and a callback. */
  end(...values) {
    const callback = typeof values.at(-1) === "function" ? values.pop() : undefined;
    if (values[0] != null) this.write(...values);
    this.writableEnded = true;
    this.writable = false;
    queueTick(() => {
      callback?.();
      if (!this.destroyed) this.emit("finish");
      this.destroy();
    });
    return this;
  }

  cork() {}

  uncork() {}

  /** @param {Error} [error] */
  destroy(error) {
    return finish(this, error, () => this.#sink.close?.());
  }
}

module.exports = { Readable, Writable };
