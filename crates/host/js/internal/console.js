// The methods of `console` other than `log` and its kin.
"use strict";

const { log, warn, indent, write, isTerminal, hasColors } = require("native/console");
const { now } = require("native/loop");
const { formatList } = require("internal/format");

const GROUP_INDENTATION = 2;

/** @type {Map<string, number>} */
const counts = new Map();
/** When each label's time began. @type {Map<string, number>} */
const starts = new Map();

/** @type {(value: unknown, options: object) => string} */
const inspect = (value, options) => require("internal/inspect").inspect(value, { colors: hasColors(1), ...options });

/** @param {string} message */
const complain = (message) => require("process").emitWarning(message);

/** @param {number} milliseconds */
function duration(milliseconds) {
  if (milliseconds < 1000) return `${Number(milliseconds.toFixed(3))}ms`;
  if (milliseconds < 60_000) return `${(milliseconds / 1000).toFixed(3)}s`;
  const minutes = Math.floor(milliseconds / 60_000);
  const seconds = ((milliseconds % 60_000) / 1000).toFixed(3).padStart(6, "0");
  if (minutes < 60) return `${minutes}:${seconds} (m:ss.mmm)`;
  return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}:${seconds} (h:mm:ss.mmm)`;
}

/** @type {(method: string, label: string, values: unknown[]) => void} */
function logTime(method, label, values) {
  if (starts.has(label)) log("%s: %s", label, duration(now() - starts.get(label)), ...values);
  else complain(`No such label '${label}' for console.${method}()`);
}

/** @param {any} value */
function cell(value) {
  const isCrowded =
    typeof value === "object" && value !== null && !Array.isArray(value) && Object.keys(value).length > 2;
  return inspect(value, { depth: isCrowded ? -1 : 0, maxArrayLength: 3, breakLength: Infinity });
}

/**
 * Each column starts with its heading, and has holes for empty cells.
 * @type {(data: any, wanted?: string[]) => string[][]}
 */
function columnsOf(data, wanted) {
  const [copy, hasEntries] = require("native/reflection").copyIterator(data) ?? [data, data instanceof Map];
  if (copy !== data || data instanceof Map || data instanceof Set) {
    const items = [...copy];
    const indices = ["(iteration index)", ...items.map((_, index) => cell(index))];
    if (!hasEntries) return [indices, ["Values", ...items.map((item) => cell(item))]];
    return [indices, ["Key", ...items.map(([key]) => cell(key))], ["Values", ...items.map(([, value]) => cell(value))]];
  }
  const [rows, named, values] = [Object.keys(data), { __proto__: null }, ["Values"]];
  rows.forEach((row, index) => {
    const item = data[row];
    const isPrimitive = Object(item) !== item;
    if (isPrimitive && wanted === undefined) values[index + 1] = cell(item);
    for (const key of wanted ?? (isPrimitive ? [] : Object.keys(item))) {
      (named[key] ??= [key])[index + 1] = !isPrimitive && Object.hasOwn(item, key) ? cell(item[key]) : "";
    }
  });
  return [["(index)", ...rows], ...Object.values(named), ...(values.length > 1 ? [values] : [])];
}

/** @param {string[][]} columns */
function drawTable(columns) {
  const { widthOf } = require("internal/layout");
  const widths = columns.map((cells) => cells.reduce((widest, text) => Math.max(widest, widthOf(`${text}`)), 0));
  const rule = (/** @type {string} */ [left, middle, right]) =>
    left + widths.map((width) => "─".repeat(width + 2)).join(middle) + right;
  const pad = (/** @type {string} */ text, /** @type {number} */ column) =>
    text + " ".repeat(widths[column] - widthOf(text));
  const [heading, ...rows] = columns[0].map(
    (_, row) => `│ ${columns.map((cells, column) => pad(`${cells[row] ?? ""}`, column)).join(" │ ")} │`,
  );
  return [rule("┌┬┐"), heading, rule("├┼┤"), ...rows, rule("└┴┘")].join("\n");
}

/** @param {unknown[]} labels */
function group(...labels) {
  if (labels.length > 0) log(...labels);
  indent(GROUP_INDENTATION);
}

module.exports = {
  /** @type {(value: unknown, options?: object) => void} */
  dir: (value, options) => log(inspect(value, { customInspect: false, ...options })),
  time(label = "default") {
    if (starts.has(`${label}`)) complain(`Label '${label}' already exists for console.time()`);
    else starts.set(`${label}`, now());
  },
  timeLog: (label = "default", /** @type {unknown[]} */ ...values) => logTime("timeLog", `${label}`, values),
  timeEnd(label = "default") {
    logTime("timeEnd", `${label}`, []);
    starts.delete(`${label}`);
  },
  /** @param {unknown[]} values */
  trace(...values) {
    const trace = { name: "Trace", message: formatList({ colors: hasColors(2) }, values) };
    Error.captureStackTrace(trace, module.exports.trace);
    warn(trace.stack.replace(/\n {4}at .*trace \(<anonymous>\)/, ""));
  },
  /** @param {unknown} condition @param {unknown[]} values */
  assert(condition, ...values) {
    if (condition) return;
    if (typeof values[0] === "string") warn(`Assertion failed: ${values[0]}`, ...values.slice(1));
    else warn("Assertion failed", ...values);
  },
  clear() {
    if (isTerminal(1)) write(1, "\u001b[1;1H\u001b[0J");
  },
  count(label = "default") {
    counts.set(`${label}`, (counts.get(`${label}`) ?? 0) + 1);
    log(`${label}: ${counts.get(`${label}`)}`);
  },
  countReset(label = "default") {
    if (!counts.delete(`${label}`)) complain(`Count for '${label}' does not exist`);
  },
  group,
  groupCollapsed: group,
  groupEnd: () => indent(-GROUP_INDENTATION),
  /** @param {unknown} data @param {string[]} [columns] */
  table(data, columns) {
    if (columns !== undefined && !Array.isArray(columns)) {
      throw require("internal/errors").wrongType("properties", "an instance of Array", columns);
    }
    log(typeof data === "object" && data !== null ? drawTable(columnsOf(data, columns)) : data);
  },
};
