const timers = require("internal/timers");

/** @typedef {{ ref?: boolean, signal?: unknown }} Options */

/**
 * @param {Options | undefined} options
 * @param {(callback: () => void) => { unref(): void }} start
 * @param {unknown} value
 */
const after = (options, start, value) =>
  new Promise((resolve) => {
    if (options?.signal !== undefined) throw require("internal/errors").unsupported("the signal option of timers");
    const timer = start(() => resolve(value));
    if (options?.ref === false) timer.unref();
  });

module.exports = {
  /** @type {(delay?: number, value?: unknown, options?: Options) => Promise<unknown>} */
  setTimeout: (delay, value, options) => after(options, (callback) => timers.setTimeout(callback, delay), value),
  /** @type {(value?: unknown, options?: Options) => Promise<unknown>} */
  setImmediate: (value, options) => after(options, timers.setImmediate, value),
};
