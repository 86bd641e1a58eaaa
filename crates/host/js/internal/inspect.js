// `util.inspect`: any value as text, in the form that Node gives it.
"use strict";

const { classOf, namedKeys, proxyParts, settlement, copyIterator } = require("native/reflection");
const { inColumns, arrange } = require("internal/layout");

const CUSTOM = Symbol.for("nodejs.util.inspect.custom");
const { getPrototypeOf, getOwnPropertyDescriptor, hasOwn } = Object;
const isEnumerable = Function.prototype.call.bind(Object.prototype.propertyIsEnumerable);
const TypedArray = getPrototypeOf(Int8Array);

/**
 * Reads through a built-in getter, which a subclass cannot change.
 * @type {(Class: Function, name: string, object: object) => any}
 */
const slot = (Class, name, object) => Reflect.get(Class.prototype, name, object);

const defaults = {
  showHidden: false,
  depth: 2,
  colors: false,
  customInspect: true,
  showProxy: false,
  maxArrayLength: 100,
  maxStringLength: 10000,
  breakLength: 80,
  compact: 3,
  sorted: false,
  getters: false,
  numericSeparator: false,
};

/** The codes that start and end each style. @type {Record<string, [number, number]>} */
const colors = { __proto__: null, reset: [0, 0], bold: [1, 22], dim: [2, 22], italic: [3, 23], underline: [4, 24] };
Object.assign(colors, { blink: [5, 25], inverse: [7, 27], hidden: [8, 28], strikethrough: [9, 29] });
["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"].forEach((name, index) => {
  const background = `bg${name[0].toUpperCase()}${name.slice(1)}`;
  colors[name] = [30 + index, 39];
  colors[background] = [40 + index, 49];
  colors[index === 0 ? "gray" : `${name}Bright`] = [90 + index, 39];
  colors[index === 0 ? "bgGray" : `${background}Bright`] = [100 + index, 49];
});
colors.grey = colors.gray;

const styles = {
  __proto__: null,
  special: "cyan",
  number: "yellow",
  bigint: "yellow",
  boolean: "yellow",
  undefined: "grey",
  null: "bold",
  string: "green",
  symbol: "green",
  date: "magenta",
  regexp: "red",
  module: "underline",
};

/** @type {(text: string, style: string) => string} */
function colorize(text, style) {
  const codes = colors[styles[style]];
  return codes ? `\u001b[${codes[0]}m${text}\u001b[${codes[1]}m` : text;
}

const NAMED_ESCAPES = { "\b": "\\b", "\t": "\\t", "\n": "\\n", "\f": "\\f", "\r": "\\r", "\\": "\\\\", "'": "\\'" };

/** @type {(text: string, mark?: string) => string} */
const escape = (text, mark = "'") =>
  text.replace(/[\0-\x1f'\\\x7f-\x9f\ud800-\udfff]/gu, (character) => {
    if (character === "'" && mark !== "'") return character;
    const hex = character.charCodeAt(0).toString(16);
    return NAMED_ESCAPES[character] ?? (hex.length > 2 ? `\\u${hex}` : `\\x${hex.toUpperCase().padStart(2, "0")}`);
  });

/** In whichever quotes need no escape. @param {string} text */
function quote(text) {
  let mark = "'";
  if (text.includes("'")) mark = !text.includes('"') ? '"' : !text.includes("`") && !text.includes("${") ? "`" : "'";
  return mark + escape(text, mark) + mark;
}

/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
/** @param {number} count */
const moreItems = (count) => `... ${counted(count, "more item")}`;

/** @param {string} digits */
function separateDigits(digits) {
  if (/[eIN]/.test(digits)) return digits;
  const [whole, fraction] = digits.split(".");
  return whole.replace(/\B(?=(\d{3})+$)/g, "_") + (fraction ? `.${fraction.replace(/\d{3}(?=\d)/g, "$&_")}` : "");
}

/** @type {(object: object, Class: Function) => boolean} */
function isInstance(object, Class) {
  try {
    return object instanceof Class;
  } catch {
    return false;
  }
}

/**
 * How an object is shown around its properties.
 * @typedef {object} Form
 * @property {string} [base] What comes before the braces, and stands alone if there is nothing to put in them.
 * @property {string} [prefix] What comes before the braces in any case.
 * @property {() => string[]} [items] What comes before the properties.
 * @property {boolean} [isList]
 * @property {boolean} [isEmpty] Whether `items` would give nothing.
 */

/** An object, and what it is called. */
class Subject {
  /** @param {any} value @param {string} kind @param {string | null} name @param {(string | symbol)[]} keys */
  constructor(value, kind, name, keys) {
    const tag = value[Symbol.toStringTag];
    const isListed = typeof tag === "string" && keys.includes(Symbol.toStringTag);
    this.value = value;
    this.kind = kind;
    this.name = name;
    this.keys = keys;
    this.tag = typeof tag === "string" && !isListed && tag !== name ? tag : "";
  }

  /** Such as `Map(2) [Tag] `. @param {string} fallback @param {string} size */
  title(fallback, size = "") {
    const { name, tag } = this;
    if (name === null) return `[${fallback}${size}: null prototype] ${tag && tag !== fallback ? `[${tag}] ` : ""}`;
    const start = name.indexOf(tag);
    const isImplied = start >= 0 && !/[a-z]/.test(name[start + tag.length] ?? "");
    return `${name}${size} ${tag && !isImplied ? `[${tag}] ` : ""}`;
  }
}

class Inspector {
  indentation = 0;
  /** The level of the object that was opened last. */
  lastLevel = 0;
  /** The objects that are being shown, outermost first. @type {object[]} */
  path = [];
  /** The numbers of the objects that cycles lead to. @type {Map<object, number> | undefined} */
  cycles;

  /** @param {typeof defaults & { stylize?: typeof colorize }} options */
  constructor(options) {
    this.options = options;
    this.depth = options.depth ?? Infinity;
    this.maxItems = Math.max(0, options.maxArrayLength ?? Infinity);
    this.breakLength = options.breakLength;
    this.compact = options.compact;
    this.style = options.colors ? colorize : (options.stylize ?? ((/** @type {string} */ text) => text));
  }

  /** @param {any} value @param {number} level @returns {string} */
  show(value, level) {
    const kind = (typeof value === "object" && value !== null) || typeof value === "function" ? classOf(value) : "";
    if (kind === "") return this.primitive(value);
    if (kind === "Proxy" && this.options.showProxy) return this.proxy(value, level);
    let target = value;
    while (classOf(target) === "Proxy") target = proxyParts(target)[0];
    if (target === null) return this.style("<Revoked Proxy>", "special");
    const customized = this.customized(value, target, level);
    if (customized !== undefined || kind !== "Proxy") return customized ?? this.object(value, kind, level);
    return this.style("Proxy(", "special") + this.object(target, classOf(target), level) + this.style(")", "special");
  }

  /** As `show`, further from the margin. @param {unknown} value @param {number} level */
  nested(value, level, step = 2) {
    this.indentation += step;
    const text = this.show(value, level + 1);
    this.indentation -= step;
    return text;
  }

  /** @param {any} value @returns {string} */
  primitive(value) {
    const type = value === null ? "null" : typeof value;
    if (type === "string") return this.string(value);
    const isNumeric = type === "number" || type === "bigint";
    const text = Object.is(value, -0) ? "-0" : String(value);
    const digits = isNumeric && this.options.numericSeparator ? separateDigits(text) : text;
    return this.style(type === "bigint" ? `${digits}n` : digits, type);
  }

  /** @param {string} whole */
  string(whole) {
    const text = whole.slice(0, this.options.maxStringLength ?? Infinity);
    const rest = text.length < whole.length ? `... ${counted(whole.length - text.length, "more character")}` : "";
    const isLong = this.compact !== true && text.length > 16 && text.length > this.breakLength - this.indentation - 4;
    const lines = isLong ? text.split(/(?<=\n)/) : [text];
    return (
      lines.map((line) => this.style(quote(line), "string")).join(` +\n${" ".repeat(this.indentation + 2)}`) + rest
    );
  }

  /** @param {object} proxy @param {number} level */
  proxy(proxy, level) {
    const parts = proxyParts(proxy);
    if (parts[0] === null) return this.style("<Revoked Proxy>", "special");
    if (level > this.depth) return this.style("Proxy [Array]", "special");
    const shown = parts.map((/** @type {object} */ part) => this.nested(part, level));
    return arrange(this, shown, { base: "", open: "Proxy [", close: "]" }, this.lastLevel - level - 1 < this.compact);
  }

  /**
   * What an object's own method says, if it has one.
   * @param {object} receiver
   * @param {any} value
   * @param {number} level
   */
  customized(receiver, value, level) {
    const method = this.options.customInspect ? value[CUSTOM] : undefined;
    if (typeof method !== "function" || method === inspect) return undefined;
    if (getOwnPropertyDescriptor(value, "constructor")?.value?.prototype === value) return undefined;
    const depth = this.options.depth === null ? null : this.depth - level;
    const answer = method.call(receiver, depth, { ...this.options, stylize: this.style, depth }, inspect);
    if (answer === receiver) return undefined;
    return typeof answer === "string" ? this.indented(answer) : this.show(answer, level);
  }

  /** @param {string} text */
  indented(text) {
    return this.indentation === 0 ? text : text.replaceAll("\n", `\n${" ".repeat(this.indentation)}`);
  }

  /** `null` for an object without a prototype. @param {object} value @param {number} level @returns {string | null} */
  constructorName(value, level) {
    for (let holder = value; holder !== null; holder = getPrototypeOf(holder)) {
      const Class = getOwnPropertyDescriptor(holder, "constructor")?.value;
      if (typeof Class === "function" && Class.name !== "" && isInstance(value, Class)) return String(Class.name);
    }
    const prototype = getPrototypeOf(value);
    if (prototype === null) return null;
    if (level > this.depth) return "Object <Complex prototype>";
    return `Object <${this.constructorName(prototype, level + 1) ?? inspect(prototype, { ...this.options, customInspect: false, depth: -1 })}>`;
  }

  /** @param {any} value @param {string} kind @returns {(string | symbol)[]} */
  keysOf(value, kind) {
    if (kind === "Module")
      return Reflect.ownKeys(value).filter((key) => this.options.showHidden || typeof key === "string");
    const keys = kind.endsWith("Array") || kind === "String" ? namedKeys(value) : Reflect.ownKeys(value);
    return this.options.showHidden ? keys : keys.filter((/** @type {PropertyKey} */ key) => isEnumerable(value, key));
  }

  /** @param {any} value @param {string} kind @param {number} level */
  object(value, kind, level) {
    if (this.path.includes(value)) {
      this.cycles ??= new Map();
      if (!this.cycles.has(value)) this.cycles.set(value, this.cycles.size + 1);
      return this.style(`[Circular *${this.cycles.get(value)}]`, "special");
    }
    const subject = new Subject(value, kind, this.constructorName(value, level), this.keysOf(value, kind));
    const { base = "", prefix = "", items, isList = false, isEmpty = !items } = this.formOf(subject, level);
    const [open, close] = isList ? [`${prefix}[`, "]"] : [`${prefix}{`, "}"];
    if (isEmpty && subject.keys.length === 0) return base || open + close;
    if (level > this.depth) {
      if (kind === "RegExp") return this.style(base, "regexp");
      const title = subject.title(kind === "Opaque" ? "Object" : kind).slice(0, -1);
      return this.style(subject.name === null ? title : `[${title}]`, "special");
    }

    this.path.push(value);
    this.lastLevel = level;
    const { indentation } = this;
    let listed, properties;
    try {
      listed = items?.() ?? [];
      properties = subject.keys.map((key) => this.property(value, key, level, isList));
    } catch (error) {
      if (!(error instanceof RangeError && error.message === "Maximum call stack size exceeded")) throw error;
      return `[${subject.name}: Inspection interrupted prematurely. Maximum call stack size exceeded.]`;
    } finally {
      this.indentation = indentation;
      this.path.pop();
    }
    const { sorted } = this.options;
    const order = (/** @type {string[]} */ parts) =>
      sorted ? parts.sort(sorted === true ? undefined : sorted) : parts;
    const parts = isList ? listed.concat(order(properties)) : order(listed.concat(properties));

    const frame = { base, open, close };
    if (this.cycles?.has(value)) {
      const mark = this.style(`<ref *${this.cycles.get(value)}>`, "special");
      if (this.compact === true) frame.open = `${mark} ${open}`;
      else frame.base = base ? `${mark} ${base}` : mark;
    }
    const isCompact = typeof this.compact === "number" && this.compact >= 1;
    const isNumber = (/** @type {unknown} */ _, /** @type {number} */ index) =>
      /^(number|bigint)$/.test(typeof value[index]);
    const rows =
      isCompact && isList && parts.length > 6
        ? inColumns(this, parts, parts.length > this.maxItems, parts.every(isNumber))
        : parts;
    return arrange(
      this,
      rows,
      frame,
      isCompact && this.lastLevel - level < this.compact && rows.length === parts.length,
    );
  }

  /** @param {Subject} subject @param {number} level @returns {Form} */
  formOf(subject, level) {
    const { value, kind, name, tag } = subject;
    const special = (/** @type {string} */ text) => this.style(text, "special");
    switch (kind) {
      case "Array": {
        const prefix = name === "Array" && !tag ? "" : subject.title("Array", `(${value.length})`);
        return { prefix, isList: true, isEmpty: !value.length, items: () => this.elements(value, value.length, level) };
      }
      case "Set":
      case "Map": {
        const Class = kind === "Set" ? Set : Map;
        const size = slot(Class, "size", value);
        const show = (/** @type {unknown[]} */ [key, item]) =>
          this.nested(key, level) + (kind === "Map" ? ` => ${this.nested(item, level)}` : "");
        const items = () => this.limited(Class.prototype.entries.call(value), size, show);
        return { prefix: subject.title(kind, `(${size})`), isEmpty: size === 0, items };
      }
      case "Map Iterator":
      case "Set Iterator": {
        const [copy, hasEntries] = copyIterator(value);
        const rest = [...copy];
        const items = () =>
          this.limited(rest, rest.length, (item) => this.nested(item, hasEntries ? level - 1 : level));
        return { prefix: `[${hasEntries ? kind.replace("Iterator", "Entries") : kind}] `, items };
      }
      case "WeakMap":
      case "WeakSet":
        return { prefix: subject.title(kind), items: () => [special("<items unknown>")] };
      case "Arguments":
        return { prefix: "[Arguments] " };
      case "Promise": {
        const [isRejected, result] = settlement(value) ?? [];
        const settled = () => (isRejected ? `${special("<rejected>")} ` : "") + this.nested(result, level);
        return {
          prefix: subject.title(kind),
          items: () => [isRejected === undefined ? special("<pending>") : settled()],
        };
      }
      case "ArrayBuffer":
      case "SharedArrayBuffer":
        return {
          prefix: subject.title(kind),
          items: () => [this.contents(value), this.field(value, "byteLength", level)],
        };
      case "DataView":
        return {
          prefix: subject.title(kind),
          items: () => ["byteLength", "byteOffset", "buffer"].map((key) => this.field(value, key, level)),
        };
      case "Function":
        return { base: subject.keys.length === 0 ? special(functionTitle(subject)) : functionTitle(subject) };
      case "RegExp":
      case "Date": {
        const isValid = kind === "RegExp" || !Number.isNaN(Date.prototype.getTime.call(value));
        const text =
          kind === "RegExp"
            ? String(new RegExp(value))
            : isValid
              ? Date.prototype.toISOString.call(value)
              : "Invalid Date";
        const base = (subject.title(kind) === `${kind} ` ? "" : subject.title(kind)) + text;
        return { base: subject.keys.length === 0 ? this.style(base, kind.toLowerCase()) : base };
      }
      case "Boolean":
      case "Number":
      case "String":
      case "Symbol":
      case "BigInt": {
        const inner = inspect(globalThis[kind].prototype.valueOf.call(value), { ...this.options, colors: false });
        const base = `[${kind}${name === kind ? "" : ` (${name ?? "null prototype"})`}: ${inner}]${tag ? ` [${tag}]` : ""}`;
        return { base: subject.keys.length === 0 ? this.style(base, kind.toLowerCase()) : base };
      }
      case "Module":
        return { prefix: subject.title(kind), items: () => [] };
    }
    if (kind.endsWith("Array")) {
      const length = slot(TypedArray, "length", value);
      if (this.options.showHidden)
        subject.keys.unshift("BYTES_PER_ELEMENT", "length", "byteLength", "byteOffset", "buffer");
      return {
        prefix: subject.title(kind, `(${length})`),
        isList: true,
        isEmpty: length === 0,
        items: () => this.elements(value, length, level),
      };
    }
    if (kind === "Error" || isInstance(value, Error)) return { base: this.error(subject) };
    return { prefix: name === "Object" && !tag ? "" : subject.title("Object") };
  }

  /** @param {Iterable<any>} items @param {number} count @param {(item: any) => string} show */
  limited(items, count, show) {
    const parts = [];
    for (const item of items) {
      if (parts.length >= this.maxItems) return [...parts, moreItems(count - parts.length)];
      parts.push(show(item));
    }
    return parts;
  }

  /** A run of holes is one item. @param {ArrayLike<unknown>} list @param {number} length @param {number} level */
  elements(list, length, level) {
    const parts = [];
    let index = 0;
    let present;
    while (index < length && parts.length < this.maxItems) {
      const descriptor = getOwnPropertyDescriptor(list, index);
      const start = index++;
      if (descriptor === undefined) {
        present ??= Object.keys(list).map(Number);
        index = present.find((other) => other > start && other < length) ?? length;
      }
      parts.push(
        descriptor
          ? this.content(list, descriptor, level, 2)
          : this.style(`<${counted(index - start, "empty item")}>`, "undefined"),
      );
    }
    return index < length ? [...parts, moreItems(length - index)] : parts;
  }

  /** @param {ArrayBuffer} buffer */
  contents(buffer) {
    if (buffer.detached) return this.style("(detached)", "special");
    const shown = new Uint8Array(buffer, 0, Math.min(this.maxItems, buffer.byteLength));
    const rest =
      shown.length < buffer.byteLength ? ` ... ${counted(buffer.byteLength - shown.length, "more byte")}` : "";
    return `${this.style("[Uint8Contents]", "special")}: <${shown.toHex().replace(/..(?=.)/g, "$& ")}${rest}>`;
  }

  /** An inherited property that is worth showing. @param {any} object @param {string} key @param {number} level */
  field(object, key, level) {
    return `${this.style(`[${key}]`, "string")}: ${this.nested(object[key], level)}`;
  }

  /** @param {object} holder @param {PropertyDescriptor} descriptor @param {number} level @param {number} step */
  content(holder, { value, get, set }, level, step) {
    if (!get && !set) return this.nested(value, level, step);
    const label = get && set ? "Getter/Setter" : get ? "Getter" : "Setter";
    const special = (/** @type {string} */ text) => this.style(text, "special");
    if (!get || ![true, set ? "set" : "get"].includes(this.options.getters)) return special(`[${label}]`);
    try {
      value = get.call(holder);
    } catch (error) {
      return `[${label}: <Inspection threw (${error?.message})>]`;
    }
    if (typeof value === "object" && value !== null) return `${special(`[${label}]`)} ${this.nested(value, level)}`;
    return `${special(`[${label}:`)} ${this.nested(value, level)}${special("]")}`;
  }

  /** @param {any} holder @param {string | symbol} key @param {number} level @param {boolean} isInList */
  property(holder, key, level, isInList) {
    let descriptor;
    try {
      descriptor = getOwnPropertyDescriptor(holder, key) ?? { value: holder[key], enumerable: false };
    } catch (error) {
      if (classOf(holder) !== "Module") throw error;
      return `${key}: ${this.style("<uninitialized>", "special")}`;
    }
    const step = this.compact === true && !isInList ? 3 : 2;
    const text = this.content(holder, descriptor, level, step);
    const gap = step === 3 && text.length > this.breakLength ? `\n${" ".repeat(this.indentation + step)}` : " ";
    let name;
    if (typeof key === "symbol") name = this.style(escape(key.toString()), "symbol");
    else if (key === "__proto__") name = "['__proto__']";
    else name = /^[A-Za-z_]\w*$/.test(key) ? key : this.style(quote(key), "string");
    return `${descriptor.enumerable ? name : `[${name}]`}:${gap}${text}`;
  }

  /** It also decides which of the error's keys are shown. @param {Subject} subject */
  error(subject) {
    const { value: error, name: className } = subject;
    let stack = error.stack && typeof error.stack === "string" ? error.stack : Error.prototype.toString.call(error);
    const isRepeated = (/** @type {any} */ key) =>
      ["name", "message", "stack"].includes(key) && typeof error[key] === "string" && stack.includes(error[key]);
    if (!this.options.showHidden) subject.keys = subject.keys.filter((key) => !isRepeated(key));
    if ("cause" in error && !subject.keys.includes("cause")) subject.keys.push("cause");
    if (Array.isArray(error.errors) && hasOwn(error, "errors") && !subject.keys.includes("errors"))
      subject.keys.push("errors");

    // A subclass that sets no name of its own is still called by it.
    const name = String(error.name ?? "Error");
    const title = subject.title("Error").slice(0, -1);
    if (
      name.endsWith("Error") &&
      stack.startsWith(name) &&
      /^[:\n]?$/.test(stack.charAt(name.length)) &&
      title !== name
    ) {
      stack = (title.includes(name) || className === null ? title : `${title} [${name}]`) + stack.slice(name.length);
    }
    const message = typeof error.message === "string" ? error.message : "";
    const hasFrames = stack.includes("\n    at ", Math.max(0, stack.indexOf(message)) + message.length);
    const dimmed = stack.replace(/^ {4}at (?:.*\()?node:.*$/gm, (/** @type {string} */ frame) =>
      this.style(frame, "undefined"),
    );
    return this.indented(hasFrames ? dimmed : `[${stack}]`);
  }
}

/** @param {Subject} subject */
function functionTitle({ value, name: className, tag }) {
  const source = Function.prototype.toString.call(value);
  const suffix = (/** @type {string} */ kind) => (tag && tag !== kind ? ` [${tag}]` : "");
  if (/^class\b(?!\s*\()/.test(source) && source.endsWith("}")) {
    const parent = className === null ? "[null prototype]" : getPrototypeOf(value).name;
    const name = (hasOwn(value, "name") && value.name) || "(anonymous)";
    const metaclass = className !== "Function" && className !== null ? ` [${className}]` : "";
    return `[class ${String(name)}${metaclass}${suffix("")}${parent ? ` extends ${parent}` : ""}]`;
  }
  const kind = /^(Async)?(Generator)?Function$/.test(className) ? className : "Function";
  const name =
    value.name === "" ? " (anonymous)" : `: ${typeof value.name === "string" ? value.name : inspect(value.name)}`;
  const other = className !== kind && className !== null ? ` ${className}` : "";
  return `[${kind}${className === null ? " (null prototype)" : ""}${name}]${other}${suffix(kind)}`;
}

/**
 * @param {unknown} value
 * @param {Partial<typeof defaults> | boolean} [options] Or `showHidden`, which may be followed by `depth` and `colors`.
 * @param {[depth?: number | null, colors?: boolean]} rest
 * @returns {string}
 */
function inspect(value, options, ...rest) {
  const all = { ...defaults };
  if (rest[0] !== undefined) all.depth = rest[0];
  if (rest[1] !== undefined) all.colors = rest[1];
  return new Inspector(Object.assign(all, typeof options === "boolean" ? { showHidden: options } : options)).show(
    value,
    0,
  );
}

Object.assign(inspect, { custom: CUSTOM, colors, styles });
Object.defineProperty(inspect, "defaultOptions", {
  get: () => defaults,
  set: (options) => Object.assign(defaults, options),
});

/** For the report of an uncaught object: all of it, or what an error has beyond its stack. @param {any} thrown */
function describeThrown(thrown) {
  if (classOf(thrown) !== "Error") return inspect(thrown);
  const keys = [...Object.keys(thrown), ...["cause", "errors"].filter((key) => hasOwn(thrown, key))];
  const extra = keys.filter((key) => !["name", "message", "stack"].includes(key));
  return extra.length === 0 ? undefined : inspect(Object.fromEntries(extra.map((key) => [key, thrown[key]])));
}

module.exports = { inspect, describeThrown };
