// The objects that stand for timers. Their queues are the event loop's.
"use strict";

const { setDispatcher, start, cancel, setReferenced, queueJob } = require("native/loop");

const TIMERS = 0;
const IMMEDIATES = 1;
const LONGEST_DELAY = 2 ** 31 - 1;

/** The timers that have been turned into numbers. @type {Map<number, Timeout>} */
const byNumber = new Map();
let lastNumber = 0;

/** @param {unknown} callback */
function checkCallback(callback) {
  if (typeof callback !== "function")
    throw require("internal/errors").wrongType("callback", "of type function", callback);
}

class Timeout {
  /** Its id in the queue, or zero while it is in none. */
  #id = 0;
  #number = 0;
  #isReferenced = true;
  #isCleared = false;
  #callback;
  #values;
  #delay;
  #repeats;

  /** @param {Function} callback @param {unknown} delay @param {unknown[]} values @param {boolean} repeats */
  constructor(callback, delay, values, repeats) {
    checkCallback(callback);
    delay *= 1;
    this.#delay = delay >= 1 && delay <= LONGEST_DELAY ? Math.trunc(delay) : 1;
    this.#callback = callback;
    this.#values = values;
    this.#repeats = repeats;
    this.#start(false);
  }

  /** @param {boolean} isRepeat */
  #start(isRepeat) {
    this.#id = start(TIMERS, this, this.#delay, isRepeat);
    if (!this.#isReferenced) setReferenced(TIMERS, this.#id, false);
  }

  /** @param {Timeout} timer */
  static fire(timer) {
    timer.#id = 0;
    try {
      Reflect.apply(timer.#callback, timer, timer.#values);
    } finally {
      if (timer.#id === 0 && timer.#repeats && !timer.#isCleared) timer.#start(true);
      if (timer.#id === 0 && timer.#number !== 0) byNumber.delete(timer.#number);
    }
  }

  ref() {
    setReferenced(TIMERS, this.#id, (this.#isReferenced = true));
    return this;
  }

  unref() {
    setReferenced(TIMERS, this.#id, (this.#isReferenced = false));
    return this;
  }

  hasRef() {
    return this.#isReferenced;
  }

  refresh() {
    cancel(TIMERS, this.#id);
    if (!this.#isCleared) this.#start(false);
    return this;
  }

  close() {
    cancel(TIMERS, this.#id);
    this.#isCleared = true;
    if (this.#number !== 0) byNumber.delete(this.#number);
    return this;
  }

  [Symbol.toPrimitive]() {
    this.#number ||= ++lastNumber;
    if (!this.#isCleared) byNumber.set(this.#number, this);
    return this.#number;
  }

  [Symbol.dispose]() {
    this.close();
  }
}

class Immediate {
  #id;
  #isReferenced = true;
  #callback;
  #values;

  /** @param {Function} callback @param {unknown[]} values */
  constructor(callback, values) {
    checkCallback(callback);
    this.#callback = callback;
    this.#values = values;
    this.#id = start(IMMEDIATES, this);
  }

  /** @param {Immediate} immediate */
  static fire(immediate) {
    immediate.#isReferenced = false;
    Reflect.apply(immediate.#callback, immediate, immediate.#values);
  }

  ref() {
    setReferenced(IMMEDIATES, this.#id, (this.#isReferenced = true));
    return this;
  }

  unref() {
    setReferenced(IMMEDIATES, this.#id, (this.#isReferenced = false));
    return this;
  }

  hasRef() {
    return this.#isReferenced;
  }

  [Symbol.dispose]() {
    cancel(IMMEDIATES, this.#id);
  }
}

setDispatcher((/** @type {Timeout | Immediate} */ target) =>
  target instanceof Timeout ? Timeout.fire(target) : Immediate.fire(target),
);

/** @param {unknown} timer */
function clear(timer) {
  if (timer instanceof Timeout) timer.close();
  else if (typeof timer === "number" || typeof timer === "string") byNumber.get(+timer)?.close();
}

module.exports = {
  /** @type {(callback: Function, delay?: number, ...values: unknown[]) => Timeout} */
  setTimeout: (callback, delay, ...values) => new Timeout(callback, delay, values, false),
  /** @type {(callback: Function, delay?: number, ...values: unknown[]) => Timeout} */
  setInterval: (callback, delay, ...values) => new Timeout(callback, delay, values, true),
  /** @type {(callback: Function, ...values: unknown[]) => Immediate} */
  setImmediate: (callback, ...values) => new Immediate(callback, values),
  clearTimeout: (/** @type {unknown} */ timer) => clear(timer),
  clearInterval: (/** @type {unknown} */ timer) => clear(timer),
  /** @param {unknown} immediate */
  clearImmediate(immediate) {
    if (immediate instanceof Immediate) immediate[Symbol.dispose]();
  },
  /** @param {Function} callback */
  queueMicrotask(callback) {
    checkCallback(callback);
    queueJob(callback);
  },
};

for (const name of ["setTimeout", "setImmediate"]) {
  const get = () => require("timers/promises")[name];
  Object.defineProperty(module.exports[name], Symbol.for("nodejs.util.promisify.custom"), { get });
}
