// What the event loop calls to raise the events of `process`.
"use strict";

const process = require("process");

let isExiting = false;

module.exports = {
  /** Returns whether a listener took the error. @param {unknown} error @param {string} origin */
  uncaught(error, origin) {
    process.emit("uncaughtExceptionMonitor", error, origin);
    return process.emit("uncaughtException", error, origin);
  },
  /** @type {(reason: unknown, promise: Promise<unknown>) => boolean} */
  rejected: (reason, promise) => process.emit("unhandledRejection", reason, promise),
  idle: () => process.emit("beforeExit", process.exitCode ?? 0),
  /**
   * Returns the exit code.
   * @param {number} fallback
   * @param {boolean} isForced Whether it replaces the program's own.
   */
  exiting(fallback, isForced) {
    if (isForced || (fallback !== 0 && process.exitCode === undefined)) process.exitCode = fallback;
    if (!isExiting) {
      isExiting = true;
      process.emit("exit", process.exitCode ?? 0);
    }
    return process.exitCode ?? 0;
  },
  /** @param {number} number */
  signalled(number) {
    const signals = require("native/process").signalNumbers();
    const name = Object.keys(signals).find((candidate) => signals[candidate] === number);
    process.emit(name, name, number);
  },
};
