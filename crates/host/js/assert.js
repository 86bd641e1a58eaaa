"use strict";

const { areEqual } = require("internal/equality");
const { wrongType, checkType } = require("internal/errors");

/** @typedef {string | Error} Message */

/** @param {unknown} value */
const show = (value) =>
  require("internal/inspect").inspect(value, {
    compact: false,
    depth: 1000,
    maxArrayLength: Infinity,
    breakLength: Infinity,
    sorted: true,
  });

/**
 * Marks the lines between what the two texts share at their start and at their end.
 * @param {string} actual
 * @param {string} expected
 */
function difference(actual, expected) {
  const [added, removed] = [actual.split("\n"), expected.split("\n")];
  const [before, after] = [[], []];
  while (added.length > 0 && added[0] === removed[0]) before.push(`  ${(removed.shift(), added.shift())}`);
  while (added.length > 0 && added.at(-1) === removed.at(-1)) after.unshift(`  ${(removed.pop(), added.pop())}`);
  const lines = [...before, ...added.map((line) => `+ ${line}`), ...removed.map((line) => `- ${line}`), ...after];
  return `+ actual - expected\n\n${lines.join("\n")}\n`;
}

/** @param {unknown} actual @param {unknown} expected @param {string} operator */
function explain(actual, expected, operator) {
  const [left, right] = [show(actual), show(expected)];
  const relation = /deep/i.test(operator) ? "deep-equal" : "equal";
  if (operator === "strictEqual" || operator === "deepStrictEqual") {
    if (left === right) return `Values have same structure but are not reference-equal:\n\n${left}\n`;
    const isShort = left.length + right.length <= 12 && Object(actual) !== actual && Object(expected) !== expected;
    return `Expected values to be strictly ${relation}:\n${isShort ? `\n${left} !== ${right}\n` : difference(left, right)}`;
  }
  const gap = left.includes("\n") || left.length > 5 ? "\n\n" : " ";
  if (operator === "notStrictEqual") return `Expected "actual" to be strictly unequal to:${gap}${left}`;
  if (operator === "notDeepStrictEqual") return `Expected "actual" not to be strictly deep-equal to:${gap}${left}`;
  if (operator === "deepEqual")
    return `Expected values to be loosely deep-equal:\n\n${left}\n\nshould loosely deep-equal\n\n${right}`;
  if (operator === "notDeepEqual") return `Expected "actual" not to be loosely deep-equal to:\n\n${left}`;
  return `${left} ${operator} ${right}`;
}

class AssertionError extends Error {
  /**
   * @param {{ message?: string, actual?: unknown, expected?: unknown, operator?: string, stackStartFn?: Function }}
   * options
   */
  constructor({ message, actual, expected, operator, stackStartFn }) {
    super(message ?? explain(actual, expected, operator));
    Object.assign(this, { generatedMessage: message == null, code: "ERR_ASSERTION", actual, expected, operator });
    Object.defineProperty(this, "name", { value: "AssertionError", writable: true, configurable: true });
    Error.captureStackTrace(this, stackStartFn ?? new.target);
    this.stack = `${this.stack}`.replace(/^AssertionError/, "$& [ERR_ASSERTION]");
  }
}

/** @param {Message | undefined} message The caller's. @param {Record<string, any>} details @returns {never} */
function raise(message, { generated, ...details }) {
  if (message instanceof Error) throw message;
  throw Object.assign(new AssertionError({ ...details, message: message ?? generated }), {
    generatedMessage: message == null,
  });
}

/** @param {unknown} value @param {Message} [message] */
function ok(value, message) {
  if (!value)
    raise(message, {
      generated: "The expression evaluated to a falsy value",
      actual: value,
      expected: true,
      operator: "==",
      stackStartFn: ok,
    });
}

/** @param {string} operator @param {(actual: any, expected: any) => boolean} holds */
const comparison = (operator, holds) =>
  /** @param {unknown} actual @param {unknown} expected @param {Message} [message] */
  function compare(actual, expected, message) {
    if (!holds(actual, expected)) raise(message, { actual, expected, operator, stackStartFn: compare });
  };

/** @param {string} operator @param {boolean} shouldMatch */
const matching = (operator, shouldMatch) =>
  /** @param {string} actual @param {RegExp} expected @param {Message} [message] */
  function match(actual, expected, message) {
    if (!(expected instanceof RegExp)) throw wrongType("regexp", "an instance of RegExp", expected);
    if (typeof actual === "string" && expected.test(actual) === shouldMatch) return;
    const generated = `The input ${shouldMatch ? "did not match" : "was expected to not match"} the regular expression ${expected}. Input:\n\n${show(actual)}\n`;
    raise(message, { generated, actual, expected, operator, stackStartFn: match });
  };

/**
 * How a thrown value differs from a class, a pattern, a test or some properties, if it does.
 * @param {any} error
 * @param {any} expected
 */
function mismatch(error, expected) {
  if (expected instanceof RegExp)
    return (
      !expected.test(error) &&
      `The input did not match the regular expression ${expected}. Input:\n\n${show(String(error))}\n`
    );
  if (typeof expected === "function") {
    if (expected.prototype !== undefined && error instanceof expected) return false;
    if (expected === Error || Error.isPrototypeOf(expected))
      return `The error is expected to be an instance of "${expected.name}". Received ${show(error)}`;
    return (
      expected.call({}, error) !== true && `The validation function is expected to return "true". Caught ${show(error)}`
    );
  }
  const keys = [...Object.keys(expected), ...(expected instanceof Error ? ["name", "message"] : [])];
  const differs = (/** @type {string} */ key) =>
    expected[key] instanceof RegExp && typeof error?.[key] === "string"
      ? !expected[key].test(error[key])
      : !areEqual(error?.[key], expected[key], true);
  const pick = (/** @type {any} */ object) => Object.fromEntries(keys.map((key) => [key, object?.[key]]));
  return keys.some(differs) && explain(pick(error), pick(expected), "deepStrictEqual");
}

/**
 * @param {string} operator
 * @param {unknown[]} caught Empty if nothing was thrown.
 * @param {any} expected
 * @param {Message} [message]
 */
function judge(operator, caught, expected, message) {
  if (typeof expected === "string") [expected, message] = [undefined, expected];
  const [actual, noun] = [caught[0], /throw/i.test(operator) ? "exception" : "rejection"];
  const [details, ending] = [
    { actual, expected, operator, stackStartFn: assert[operator] },
    message ? `: ${message}` : ".",
  ];
  const problem = caught.length > 0 && expected != null && mismatch(actual, expected);
  if (operator.startsWith("doesNot")) {
    if (problem) throw actual;
    if (caught.length > 0) raise(`Got unwanted ${noun}${ending}\nActual message: "${actual?.message}"`, details);
  } else if (caught.length === 0) {
    raise(`Missing expected ${noun}${expected?.name ? ` (${expected.name})` : ""}${ending}`, details);
  } else if (problem) {
    raise(message, { ...details, generated: problem });
  }
}

/** @param {Function} action */
function thrownBy(action) {
  checkType(action, "function", "fn");
  try {
    action();
    return [];
  } catch (error) {
    return [error];
  }
}

/** @param {Promise<unknown> | (() => Promise<unknown>)} source */
async function rejectionOf(source) {
  const promise = typeof source === "function" ? source() : source;
  if (typeof promise?.then !== "function")
    throw wrongType("promiseFn", "of type function or an instance of Promise", source);
  return promise.then(
    () => [],
    (error) => [error],
  );
}

/** @type {(a: unknown, b: unknown) => boolean} */
const isLooselyEqual = (a, b) => a == b || Object.is(a, b);

/** @typedef {(source: any, expected?: unknown, message?: Message) => void | Promise<void>} ErrorCheck */

const assert = Object.assign(ok, {
  AssertionError,
  ok,
  equal: comparison("==", isLooselyEqual),
  notEqual: comparison("!=", (a, b) => !isLooselyEqual(a, b)),
  strictEqual: comparison("strictEqual", Object.is),
  notStrictEqual: comparison("notStrictEqual", (a, b) => !Object.is(a, b)),
  deepEqual: comparison("deepEqual", (a, b) => areEqual(a, b, false)),
  notDeepEqual: comparison("notDeepEqual", (a, b) => !areEqual(a, b, false)),
  deepStrictEqual: comparison("deepStrictEqual", (a, b) => areEqual(a, b, true)),
  notDeepStrictEqual: comparison("notDeepStrictEqual", (a, b) => !areEqual(a, b, true)),
  match: matching("match", true),
  doesNotMatch: matching("doesNotMatch", false),
  /** @type {ErrorCheck} */
  throws: (action, ...rest) => judge("throws", thrownBy(action), ...rest),
  /** @type {ErrorCheck} */
  doesNotThrow: (action, ...rest) => judge("doesNotThrow", thrownBy(action), ...rest),
  /** @type {ErrorCheck} */
  rejects: async (source, ...rest) => judge("rejects", await rejectionOf(source), ...rest),
  /** @type {ErrorCheck} */
  doesNotReject: async (source, ...rest) => judge("doesNotReject", await rejectionOf(source), ...rest),
  fail: (/** @type {Message} */ message) =>
    raise(message, { generated: "Failed", operator: "fail", stackStartFn: assert.fail }),
  /** @param {any} value */
  ifError(value) {
    if (value == null) return;
    raise(`ifError got unwanted exception: ${value.message || show(value)}`, {
      actual: value,
      expected: null,
      operator: "ifError",
      stackStartFn: assert.ifError,
    });
  },
});

const strict = Object.assign(
  (/** @type {unknown} */ value, /** @type {Message} */ message) => ok(value, message),
  assert,
  {
    equal: assert.strictEqual,
    notEqual: assert.notStrictEqual,
    deepEqual: assert.deepStrictEqual,
    notDeepEqual: assert.notDeepStrictEqual,
  },
);
assert.strict = strict.strict = strict;

module.exports = assert;
