// Errors with Node's codes, and the checks of arguments that throw them.

/** The key of an object's own way to be inspected. */
const CUSTOM_INSPECT = Symbol.for("nodejs.util.inspect.custom");

/**
 * @param {ErrorConstructor} Class
 * @param {string} code
 * @param {string} message
 * @returns {Error & { code: string }}
 */
function codedError(Class, code, message) {
  const error = Object.assign(new Class(message), { code });
  Error.captureStackTrace(error, codedError);
  return error;
}

/** @param {unknown} value */
const brief = (value) =>
  require("internal/inspect").inspect(value, { depth: 0, maxStringLength: 100, breakLength: Infinity });

/** @param {unknown} value */
function describe(value) {
  if (value == null) return `${value}`;
  if (typeof value === "function") return `function ${value.name}`;
  if (typeof value !== "object") return `type ${typeof value} (${brief(value)})`;
  return value.constructor?.name ? `an instance of ${value.constructor.name}` : brief(value);
}

/** @type {(name: string, expected: string, value: unknown) => Error} */
const wrongType = (name, expected, value) =>
  codedError(
    TypeError,
    "ERR_INVALID_ARG_TYPE",
    `The "${name}" argument must be ${expected}. Received ${describe(value)}`,
  );

/** @type {(name: string, value: unknown, problem?: string) => Error} */
const wrongValue = (name, value, problem = "is invalid") =>
  codedError(TypeError, "ERR_INVALID_ARG_VALUE", `The argument '${name}' ${problem}. Received ${brief(value)}`);

/** @type {(name: string, range: string, value: unknown) => Error} */
const outOfRange = (name, range, value) =>
  codedError(
    RangeError,
    "ERR_OUT_OF_RANGE",
    `The value of "${name}" is out of range. It must be ${range}. Received ${brief(value)}`,
  );

/** @type {(what: string) => Error} */
const unsupported = (what) =>
  codedError(Error, "ERR_FEATURE_UNAVAILABLE_ON_PLATFORM", `Smallblock does not have ${what}`);

/**
 * @template T
 * @param {T} value
 * @param {"string" | "function" | "number"} type
 * @param {string} name
 */
function checkType(value, type, name) {
  if (typeof value !== type) throw wrongType(name, `of type ${type}`, value);
  return value;
}

/** @type {(value: any, name: string, min?: number, max?: number) => number} */
function checkInteger(value, name, min = 0, max = Number.MAX_SAFE_INTEGER) {
  if (!Number.isInteger(checkType(value, "number", name))) throw outOfRange(name, "an integer", value);
  if (value < min || value > max) throw outOfRange(name, `>= ${min} && <= ${max}`, value);
  return value;
}

module.exports = {
  CUSTOM_INSPECT,
  codedError,
  wrongType,
  wrongValue,
  outOfRange,
  unsupported,
  checkType,
  checkInteger,
};
