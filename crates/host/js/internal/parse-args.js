// `util.parseArgs`.
"use strict";

const { codedError } = require("internal/errors");

/** @typedef {{ type: "string" | "boolean", short?: string, multiple?: boolean, default?: unknown }} Option */
/**
 * @typedef {{ kind: string, index: number, name?: string, rawName?: string, value?: string, inlineValue?: boolean }}
 * Token
 */

/** @param {string[]} words @param {Map<string, Option>} options @returns {Token[]} */
function tokenize(words, options) {
  const tokens = [];
  for (let next = 0, isPastOptions = false; next < words.length;) {
    const [index, word] = [next, words[next++]];
    /** @type {(name: string, rawName: string, inline?: string) => void} */
    const add = (name, rawName, inline) => {
      const value = inline ?? (options.get(name)?.type === "string" ? words[next++] : undefined);
      tokens.push({
        kind: "option",
        name,
        rawName,
        index,
        value,
        inlineValue: value === undefined ? undefined : inline !== undefined,
      });
    };
    if (isPastOptions || word === "-" || word[0] !== "-") {
      tokens.push({ kind: "positional", index, value: word });
    } else if (word === "--") {
      isPastOptions = true;
      tokens.push({ kind: "option-terminator", index });
    } else if (word[1] === "-") {
      const [, rawName, inline] = word.match(/^(--.[^=]*)(?:=(.*))?$/s);
      add(rawName.slice(2), rawName, inline);
    } else {
      for (let at = 1; at < word.length; at++) {
        const name = [...options].find(([, option]) => option.short === word[at])?.[0] ?? word[at];
        const takesRest = options.get(name)?.type === "string" && at + 1 < word.length;
        add(name, `-${word[at]}`, takesRest ? word.slice(at + 1) : undefined);
        if (takesRest) break;
      }
    }
  }
  return tokens;
}

/** @param {Token} token @param {Option | undefined} option */
function checkOption({ name, rawName, value, inlineValue }, option) {
  if (!option) throw codedError(TypeError, "ERR_PARSE_ARGS_UNKNOWN_OPTION", `Unknown option '${rawName}'`);
  const names = `${option.short ? `-${option.short}, ` : ""}--${name}`;
  let problem;
  if (option.type === "boolean") problem = value !== undefined && `Option '${names}' does not take an argument`;
  else if (value === undefined) problem = `Option '${names} <value>' argument missing`;
  else problem = !inlineValue && /^-./.test(value) && `Option '${rawName}' argument is ambiguous.`;
  if (problem) throw codedError(TypeError, "ERR_PARSE_ARGS_INVALID_OPTION_VALUE", problem);
}

/**
 * @param {{ args?: string[], options?: Record<string, Option>, strict?: boolean, allowPositionals?: boolean,
 * allowNegative?: boolean, tokens?: boolean }} config
 */
function parseArgs(config = {}) {
  const { args = require("process").argv.slice(2), strict = true, allowPositionals = !strict, allowNegative } = config;
  const options = new Map(Object.entries(config.options ?? {}));
  const [tokens, values, positionals] = [tokenize(args, options), Object.create(null), []];
  for (const token of tokens) {
    if (token.kind === "positional" && !allowPositionals) {
      const message = `Unexpected argument '${token.value}'. This command does not take positional arguments`;
      throw codedError(TypeError, "ERR_PARSE_ARGS_UNEXPECTED_POSITIONAL", message);
    }
    if (token.kind === "positional") positionals.push(token.value);
    if (token.kind !== "option") continue;
    const isNegated =
      allowNegative && token.name.startsWith("no-") && options.get(token.name.slice(3))?.type !== "string";
    if (isNegated) token.name = token.name.slice(3);
    if (strict) checkOption(token, options.get(token.name));
    const value = token.value ?? !isNegated;
    if (options.get(token.name)?.multiple) (values[token.name] ??= []).push(value);
    else values[token.name] = value;
  }
  for (const [name, option] of options) if (option.default !== undefined) values[name] ??= option.default;
  return config.tokens ? { values, positionals, tokens } : { values, positionals };
}

module.exports = { parseArgs };
