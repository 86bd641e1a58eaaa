// `URL` and `URLSearchParams`. <https://url.spec.whatwg.org/#api>
"use strict";

const { parseUrl, getUrlPart, setUrlPart, parseForm, serializeForm } = require("native/web");
const { CUSTOM_INSPECT, codedError } = require("internal/errors");

/** In the order that Rust numbers them. */
const PARTS = [
  "href",
  "protocol",
  "username",
  "password",
  "host",
  "hostname",
  "port",
  "pathname",
  "search",
  "hash",
  "origin",
];
const [HREF, SEARCH] = [PARTS.indexOf("href"), PARTS.indexOf("search")];

/** @param {unknown} value */
const toText = (value) => `${value}`.toWellFormed();
/** @param {string} query @returns {string[][]} */
const parseQuery = (query) => parseForm(query.startsWith("?") ? query.slice(1) : query);

/**
 * Makes a list the query of a URL's record, as that now is.
 * @type {(list: URLSearchParams, record: object) => URLSearchParams}
 */
let attach;

class URLSearchParams {
  /** @type {string[][]} */
  #pairs = [];
  /** @type {object | undefined} */
  #record;

  static {
    attach = (list, record) => {
      [list.#record, list.#pairs] = [record, parseQuery(getUrlPart(record, SEARCH))];
      return list;
    };
  }

  /** @param {any} initial A query, pairs, or an object. */
  constructor(initial = "") {
    if (Object(initial) !== initial) this.#pairs = parseQuery(`${initial}`);
    else
      this.#pairs = Array.from(initial[Symbol.iterator] ? initial : Object.entries(initial), (pair) => {
        const texts = Object(pair) === pair ? Array.from(pair, toText) : [];
        if (texts.length === 2) return texts;
        throw codedError(TypeError, "ERR_INVALID_TUPLE", "Each query pair must be an iterable [name, value] tuple");
      });
  }

  /** @param {string[][]} pairs */
  #update(pairs) {
    this.#pairs = pairs;
    if (this.#record) setUrlPart(this.#record, SEARCH, serializeForm(pairs));
  }

  /** @param {unknown} name @param {unknown} [value] @returns {(pair: string[]) => boolean} */
  static #matcher(name, value) {
    const [wantedName, wantedValue] = [toText(name), value === undefined ? value : toText(value)];
    return (pair) => pair[0] === wantedName && (wantedValue === undefined || pair[1] === wantedValue);
  }

  get size() {
    return this.#pairs.length;
  }

  /** @param {string} name @param {string} value */
  append(name, value) {
    this.#pairs.push([toText(name), toText(value)]);
    this.#update(this.#pairs);
  }

  /** @param {string} name @param {string} [value] */
  delete(name, value) {
    const matches = URLSearchParams.#matcher(name, value);
    this.#update(this.#pairs.filter((pair) => !matches(pair)));
  }

  /** @param {string} name */
  get(name) {
    return this.#pairs.find(URLSearchParams.#matcher(name))?.[1] ?? null;
  }

  /** @param {string} name */
  getAll(name) {
    return this.#pairs.filter(URLSearchParams.#matcher(name)).map((pair) => pair[1]);
  }

  /** @param {string} name @param {string} [value] */
  has(name, value) {
    return this.#pairs.some(URLSearchParams.#matcher(name, value));
  }

  /** @param {string} name @param {string} value */
  set(name, value) {
    const pair = [toText(name), toText(value)];
    const first = this.#pairs.findIndex(([other]) => other === pair[0]);
    this.#update(this.#pairs.filter(([other]) => other !== pair[0]).toSpliced(first < 0 ? Infinity : first, 0, pair));
  }

  sort() {
    this.#update(this.#pairs.sort(([a], [b]) => (a < b ? -1 : +(a > b))));
  }

  *entries() {
    for (let index = 0; index < this.#pairs.length; index++) yield [...this.#pairs[index]];
  }

  keys() {
    return this.entries().map((pair) => pair[0]);
  }

  values() {
    return this.entries().map((pair) => pair[1]);
  }

  /** @param {Function} callback @param {unknown} [receiver] */
  forEach(callback, receiver) {
    for (const [name, value] of this.entries()) callback.call(receiver, value, name, this);
  }

  toString() {
    return serializeForm(this.#pairs);
  }

  /** @param {number} depth @param {any} options @param {Function} inspect */
  [CUSTOM_INSPECT](depth, options, inspect) {
    if (depth < 0) return options.stylize("[Object]", "special");
    const parts = this.#pairs.map((pair) => pair.map((text) => inspect(text, options)).join(" => "));
    const isLong = require("internal/layout").stripEscapes(parts.join(", ")).length > options.breakLength;
    return `URLSearchParams {${parts.length === 0 ? "" : isLong ? `\n  ${parts.join(",\n  ")} ` : ` ${parts.join(", ")} `}}`;
  }
}
Object.defineProperty(URLSearchParams.prototype, Symbol.iterator, {
  value: URLSearchParams.prototype.entries,
  writable: true,
  configurable: true,
});

/** @type {(input: unknown, base?: unknown) => object | undefined} */
const parse = (input, base) => parseUrl(`${input}`, base === undefined ? null : `${base}`);

/** @type {(input: unknown, base?: unknown) => never} */
function fail(input, base) {
  throw Object.assign(
    codedError(TypeError, "ERR_INVALID_URL", "Invalid URL"),
    { input: `${input}` },
    base === undefined || { base: `${base}` },
  );
}

class URL {
  #record;
  /** @type {URLSearchParams | undefined} */
  #list;

  /** @param {string | URL} input @param {string | URL} [base] */
  constructor(input, base) {
    this.#record = parse(input, base) ?? fail(input, base);
  }

  /** @param {string | URL} input @param {string | URL} [base] */
  static canParse(input, base) {
    return parse(input, base) !== undefined;
  }

  /** @param {string | URL} input @param {string | URL} [base] */
  static parse(input, base) {
    return URL.canParse(input, base) ? new URL(input, base) : null;
  }

  static {
    PARTS.forEach((name, part) => {
      /** @this {URL} */
      function get() {
        return getUrlPart(this.#record, part);
      }
      /** @this {URL} @param {unknown} value */
      function set(value) {
        if (part === HREF && !URL.canParse(value)) fail(value);
        setUrlPart(this.#record, part, `${value}`);
        if (this.#list && (part === HREF || part === SEARCH)) attach(this.#list, this.#record);
      }
      Object.defineProperty(this.prototype, name, {
        get,
        set: name === "origin" ? undefined : set,
        enumerable: true,
        configurable: true,
      });
    });
  }

  get searchParams() {
    return (this.#list ??= attach(new URLSearchParams(), this.#record));
  }

  toString() {
    return getUrlPart(this.#record, HREF);
  }

  toJSON() {
    return getUrlPart(this.#record, HREF);
  }

  /** @param {number} depth @param {object} options @param {Function} inspect */
  [CUSTOM_INSPECT](depth, options, inspect) {
    if (depth < 0) return this;
    const names = ["href", "origin", ...PARTS.slice(1, SEARCH + 1), "searchParams", "hash"];
    return `${this.constructor.name} ${inspect(Object.fromEntries(names.map((name) => [name, this[name]])), options)}`;
  }
}

for (const { prototype, name } of [URL, URLSearchParams]) {
  Object.defineProperty(prototype, Symbol.toStringTag, { value: name, configurable: true });
}

module.exports = { URL, URLSearchParams };
