// The part of the interactive session that works with values. It is the body of a function with three parameters:
//
// - `run(source: string): unknown` runs a classic script.
// - `check(source: string): boolean | undefined` says whether more text may mend a script, unless that is valid.
// - `done(): void` brings the prompt back.

const { inspect, types } = require("node:util");
const { stdout } = process;
const exit = process.exit;
const options = { colors: stdout.isTTY === true && stdout.hasColors(), showProxy: true };
const NAMES = /[\p{ID_Start}_$][\p{ID_Continue}$]*/gu;

/** The words of all entries. No reflection lists the global `let` and `class` bindings, so completion tries these. */
const words = new Set();
/** Stands for the entry that is being awaited. @type {object | undefined} */
let awaited;
const latest = { _: undefined, _error: undefined };

for (const name of Object.keys(latest)) {
  const set = (/** @type {unknown} */ value) =>
    Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
  Object.defineProperty(globalThis, name, { get: () => latest[name], set, configurable: true });
}

/** @param {string} source */
const isValid = (source) => check(source) === undefined;

/** @param {string} body */
const asyncCall = (body) => `(async () => { ${body}\n})()`;

/** @param {string} entry */
function isUnfinished(entry) {
  if (isValid(entry) || isValid(`(${entry}\n)`)) return false;
  const mayAwait = /\bawait\b/.test(entry);
  if (mayAwait && isValid(asyncCall(entry))) return false;
  const start = mayAwait ? `async () => { ${entry}` : entry;
  return check(start) || (entry.includes("/*") && check(`${start}*/`) !== false);
}

/**
 * A script that runs an entry inside an async function. It gives a promise of the entry's value, and of a function that
 * evaluates code among the entry's declarations.
 * @param {string} entry
 */
function wrapAwait(entry) {
  const finish = (/** @type {string} */ body, /** @type {string} */ value) =>
    asyncCall(`${body}\n;return [(${value}\n), function () { return eval(arguments[0]); }];`);
  const code = entry.replace(/[\s;]+$/, "");
  const starts = [0, ...Array.from(code.matchAll(/;/g), (match) => match.index + 1)];
  const expressions = starts.filter((start) => !/^\s*(async\s+)?(function|class)\b/.test(code.slice(start)));
  return [...expressions.map((start) => finish(code.slice(0, start), code.slice(start))), finish(entry, "void 0")].find(
    isValid,
  );
}

/**
 * Makes globals of what an awaited entry declared.
 * @param {string} entry
 * @param {(code: string, value?: unknown) => unknown} evaluateInside
 */
function publish(entry, evaluateInside) {
  for (const name of new Set(entry.match(NAMES))) {
    // A name is one of the entry's own if it cannot be declared again.
    if (!isValid(asyncCall(`let ${name};`)) || isValid(asyncCall(`${entry}\n;let ${name};`))) continue;
    const get = () => evaluateInside(name);
    const set = (/** @type {unknown} */ value) => evaluateInside(`${name} = arguments[1]`, value);
    if (!Reflect.defineProperty(globalThis, name, { get, set, configurable: true })) globalThis[name] = get();
  }
}

/** @param {unknown} value */
function show(value) {
  latest._ = value;
  stdout.write(`${inspect(value, options)}\n`);
}

/** @param {unknown} thrown */
function report(thrown) {
  latest._error = thrown;
  const text = inspect(thrown, options);
  // Frames say nothing until some function is among them.
  const framed = /\n[^\n]*    at (?:[^\n]*\(node:|node:|REPL:)[^\n]*?( \{)?(?=\n|$)/g;
  stdout.write(`Uncaught ${types.isNativeError(thrown) ? text.replace(framed, "$1") : text}\n`);
  if (awaited === undefined) done();
}

/** @param {string} entry */
function evaluate(entry) {
  for (const word of entry.match(NAMES) ?? []) words.add(word);
  // `{ a: 1 }` is meant as an object, and `await (x)` is not meant as a call.
  const source = /^\s*\{/.test(entry) && !/;\s*$/.test(entry) && isValid(`(${entry}\n)`) ? `(${entry}\n)` : entry;
  const mayAwait = /\bawait\b/.test(entry) && !isValid(`class C { static { ${source}\n} }`);
  const wrapped = mayAwait ? wrapAwait(source) : undefined;
  if (wrapped === undefined) {
    show(run(source));
    return done();
  }
  const token = (awaited = {});
  const settle = (/** @type {() => void} */ work) => {
    if (awaited !== token) return;
    awaited = undefined;
    work();
    done();
  };
  run(wrapped).then(
    ([value, evaluateInside]) => settle(() => (publish(entry, evaluateInside), show(value))),
    (/** @type {unknown} */ error) => settle(() => report(error)),
  );
}

function interrupted() {
  awaited = undefined;
  stdout.write("\nUncaught Error: Script execution was interrupted by `SIGINT`\n");
  done();
}

/** @param {string} chain Names with dots between, or nothing for the global scope. */
function namesIn(chain) {
  const isBound = (/** @type {string} */ word) =>
    isValid(`var ${word}`) && run(`try { ${word}; true } catch { false }`);
  const names = chain === "" ? [...words].filter(isBound) : [];
  const owner = chain === "" ? globalThis : run(chain);
  for (let object = owner == null ? null : Object(owner); object !== null; object = Object.getPrototypeOf(object)) {
    const isIndexed = Array.isArray(object) || ArrayBuffer.isView(object);
    if (!isIndexed || object.length < 1000)
      names.push(...Object.getOwnPropertyNames(object).filter((name) => !/^\d/.test(name)));
  }
  return names;
}

return { isUnfinished, evaluate, report, interrupted, namesIn, leave: () => exit() };
