// `util.format`, which is also how the console prints its arguments.
"use strict";

/** Strings and numbers need none of it. @type {(value: unknown, options?: object) => string} */
const inspect = (value, options) => require("internal/inspect").inspect(value, options);

/** Whether some class that a program wrote says how the object becomes a string. @param {any} object */
function hasOwnConversion(object) {
  for (let holder = object; holder !== null; holder = Object.getPrototypeOf(holder)) {
    const method = [Symbol.toPrimitive, "toString"].find((key) => Object.hasOwn(holder, key));
    if (method === undefined) continue;
    const Class = Object.getOwnPropertyDescriptor(holder, "constructor")?.value;
    const isBuiltin =
      typeof Class === "function" && Function.prototype.toString.call(Class).endsWith("[native code] }");
    return typeof holder[method] === "function" && (holder === object || !isBuiltin);
  }
  return false;
}

/** @type {(value: number | bigint, options: any) => string} */
function number(value, options) {
  if (options?.numericSeparator) return inspect(value, { numericSeparator: true });
  return typeof value === "bigint" ? `${value}n` : Object.is(value, -0) ? "-0" : `${value}`;
}

/** @type {(convert: (value: any) => number) => (value: any, options: object) => string} */
const numeric = (convert) => (value, options) => (typeof value === "symbol" ? "NaN" : number(convert(value), options));

/** @type {Record<string, (value: any, options: object) => string>} */
const CONVERSIONS = {
  s(value, options) {
    if (typeof value === "number" || typeof value === "bigint") return number(value, options);
    if (typeof value !== "object" || value === null || hasOwnConversion(value)) return String(value);
    return inspect(value, { ...options, depth: 0, colors: false, compact: 3 });
  },
  d: numeric((value) => (typeof value === "bigint" ? value : Number(value))),
  i: numeric((value) => (typeof value === "bigint" ? value : parseInt(value))),
  f: numeric(parseFloat),
  j(value) {
    try {
      return `${JSON.stringify(value)}`;
    } catch (error) {
      if (error instanceof TypeError && error.message.includes("circular")) return "[Circular]";
      throw error;
    }
  },
  o: (value, options) => inspect(value, { ...options, showHidden: true, showProxy: true, depth: 4 }),
  O: inspect,
  c: () => "",
};

/** @param {object} options @param {unknown[]} values */
function formatList(options, values) {
  const parts = [];
  let next = 0;
  if (typeof values[0] === "string" && values.length > 1) {
    const substitute = (/** @type {string} */ match) =>
      match === "%%" ? "%" : next < values.length ? CONVERSIONS[match[1]](values[next++], options) : match;
    parts.push(values[next++].replace(/%[%sdifjoOc]/g, substitute));
  }
  for (; next < values.length; next++)
    parts.push(typeof values[next] === "string" ? values[next] : inspect(values[next], options));
  return parts.join(" ");
}

module.exports = { formatList };
