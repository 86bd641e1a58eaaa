// Puts values of every type through the probes of values.c.
const addon = require(process.argv[2]);

const names = new Map([[globalThis, "global"]]);
for (const type of [Object, Array, Function, Number, String, Boolean, Symbol, BigInt]) {
  names.set(type.prototype, `${type.name}.prototype`);
}

function show(value) {
  if (names.has(value)) return names.get(value);
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "symbol") return Symbol.keyFor(value) ? `Symbol.for(${value.description})` : value.toString();
  if (typeof value === "function") return `function ${value.name}`;
  if (Object(value) !== value) return Object.is(value, -0) ? "-0" : String(value);
  if (Array.isArray(value)) return `[${value.map(show).join(" ")}]`;
  if (value instanceof Error) return `${value.name}(${value.message}${"code" in value ? `; ${value.code}` : ""})`;
  const type = Buffer.isBuffer(value) ? "Buffer" : Object.prototype.toString.call(value).slice(8, -1);
  if (type === "Date") return `Date(${+value})`;
  if (type === "DataView") return `DataView(${value.byteOffset} ${value.byteLength})`;
  if (type.endsWith("ArrayBuffer")) return `${type}(${value.detached ? "detached" : new Uint8Array(value).join(" ")})`;
  return ArrayBuffer.isView(value) ? `${type}(${Array.prototype.join.call(value, " ")})` : type;
}

function attempt(work) {
  try {
    return work();
  } catch (error) {
    return ["caught", error];
  }
}

function fail() {
  throw new Error("boom");
}

const bytes = (length = 4) => Uint8Array.from({ length }, (_, index) => index + 1).buffer;
const detached = (buffer) => (buffer.transfer(), buffer);
const makers = {
  undefined: () => undefined,
  null: () => null,
  true: () => true,
  number: () => -1.5,
  string: () => "ab",
  symbol: () => Symbol("s"),
  bigint: () => -5n,
  object: () => ({ é: 1, 0: 2, key: 3 }),
  frozen: () => Object.freeze({ é: 1, 0: 2, key: 3 }),
  array: () => [7, 8],
  function: () => function f(a, b) { "use strict"; return [this, a, b]; },
  arrow: () => () => fail(),
  error: () => new RangeError("r"),
  date: () => new Date(5),
  promise: () => Promise.resolve(),
  external: () => addon.create_external()[0],
  arraybuffer: bytes,
  detached: () => detached(bytes()),
  shared: () => new SharedArrayBuffer(2),
  typed: () => new Int16Array(bytes(), 2),
  sharedTyped: () => new Int8Array(new SharedArrayBuffer(2)),
  dataview: () => new DataView(bytes(), 1, 2),
  buffer: () => Buffer.from(bytes()),
};

const say = (label, work) => console.log(`${label}: ${show(attempt(work))}`);

// One line for each outcome, with the types that have it. The commonest is "the rest".
function survey(label, probe, types = Object.keys(makers)) {
  const outcomes = Map.groupBy(types, (type) => show(probe(makers[type]())));
  const commonest = [...outcomes.values()].reduce((most, types) => (types.length > most.length ? types : most));
  console.log(label);
  for (const [outcome, types] of outcomes) console.log(`  ${types === commonest ? "the rest" : types}: ${outcome}`);
}

const few = ["undefined", "number", "string", "symbol", "object", "frozen", "array", "function"];
for (const name of `type_of is_array is_arraybuffer is_sharedarraybuffer is_detached_arraybuffer is_buffer is_dataview
  is_typedarray is_date is_error is_promise get_value_bool get_double get_date get_array_length get_bigint get_external
  to_bool create_symbol reference arraybuffer_info buffer_info typedarray_info dataview_info detach`.split(/\s+/)) {
  survey(name, addon[name]);
}
for (const name of ["wrap", "type_tag", "to_number", "to_object", "get_prototype", "names", "throw_value", "run_script", "construct"]) {
  survey(name, addon[name], few);
}
survey("to_string", addon.to_string, few.slice(0, -1));
survey("call", (it) => addon.call(it, 1, 2, 3), [...few, "arrow"]);
survey("make_callback", (it) => addon.make_callback(makers.function(), it, 2), few.slice(0, 2));
say("construct an arrow", () => addon.construct(() => {}).map((it) => it.name ?? it));
survey("instance_of", (it) => addon.instance_of({}, it), few);
survey("strict_equals", (it) => addon.strict_equals(it, "a".concat("b")), few);
survey("create_errors", (it) => addon.create_errors("message", it), few);
survey("define_properties", (it) => addon.define_properties(it, "value"), few);
survey("define_properties by key", (it) => addon.define_properties({}, it), few);
survey("has_own by key", (it) => addon.has_own({ ab: 1 }, it), few);
survey("get_property by key", (it) => addon.get_property({ ab: 1, "7,8": 2 }, it), few);
survey("create_typedarray", (it) => addon.create_typedarray(it, 0, 0, 0));
survey("create_dataview", (it) => addon.create_dataview(it, 0, 1));
survey("view_buffer", (it) => addon.view_buffer(it, 1, 2), ["object", "arraybuffer", "typed"]);
survey("set_prototype", (it) => [addon.set_prototype(it, Array.prototype), it instanceof Array], ["undefined", "object"]);
say("create_object", () => addon.create_object(Array.prototype, "k", 1).map((it) => [Object.getPrototypeOf(it), it.k]));
say("create_object with a bad key", () => addon.create_object(null, 1, 1));

const traps = ["get", "set", "has", "deleteProperty", "ownKeys", "getOwnPropertyDescriptor", "defineProperty", "preventExtensions"];
makers.hostile = () => new Proxy({}, Object.fromEntries(traps.map((trap) => [trap, fail])));
const holders = ["undefined", "string", "object", "frozen", "hostile"];
for (const name of `get_property get_named get_element has_property has_own has_named has_element delete_property
  delete_element`.split(/\s+/)) {
  survey(name, (it) => addon[name](it, name.endsWith("element") ? 0 : "key"), holders);
}
for (const [name, key] of [["set_property", "key"], ["set_named", "é"], ["set_element", 2 ** 32 - 1]]) {
  survey(name, (it) => [addon[name](it, key, "new"), attempt(() => it?.[key])], holders);
}
for (const name of ["freeze", "seal"]) {
  survey(name, (it) => [addon[name](it), attempt(() => [Object.isSealed(it), Object.isFrozen(it)])], holders.slice(0, -1));
}
for (const name of ["freeze", "names", "to_number", "to_string", "wrap"]) say(`hostile ${name}`, () => addon[name](makers.hostile()));
say("hostile define_properties", () => addon.define_properties(makers.hostile(), "value"));
say("hostile instance_of", () => addon.instance_of({}, Object.defineProperty(() => {}, Symbol.hasInstance, { value: fail })));

const keyed = Object.create(Object.assign(Object.create(null), { inherited: 1, hidden: 1, 1: 1 }), {
  plain: { value: 1, writable: true, enumerable: true, configurable: true },
  hidden: { value: 1, writable: true },
  5: { value: 1, enumerable: true },
  accessor: { get: fail, configurable: true },
  [Symbol("s")]: { value: 1, enumerable: true },
});
say("names", () => addon.names(keyed));
for (const [mode, filter, conversion] of [[0, 0, 0], [0, 2, 1], [1, 0, 1], [1, 1, 0], [1, 4, 0], [1, 8, 0], [1, 16, 0], [2, 0, 0]]) {
  say(`all_names ${mode} ${filter} ${conversion}`, () => addon.all_names(keyed, mode, filter, conversion));
}

for (const number of [-0, -1.9, 2 ** 31, 2 ** 32 + 5, 2 ** 63, -1e30, Infinity, NaN]) {
  say(`integers of ${show(number)}`, () => ["get_int32", "get_uint32", "get_int64"].flatMap((name) => addon[name](number)));
}
for (const bigint of [0n, 2n ** 63n, -(2n ** 63n), 2n ** 64n + 3n]) say(`get_bigint ${bigint}`, () => addon.get_bigint(bigint));
for (const encoding of ["latin1", "utf8", "utf16"]) {
  for (const [text, capacity] of [[1, 9], ["abc", 0], ["abc", 3], ["aéb", 3], ["aéb", 9], ["a€😀", 6], ["a\ud801b", 9], ["a\0b", 9]]) {
    say(`${encoding} ${show(text)} ${capacity}`, () => addon[encoding](text, capacity));
  }
}
for (const name of ["constants", "odd_strings", "throw_errors", "scopes", "create_buffers", "bookkeeping"]) say(name, addon[name]);
say("while_pending", () => addon.while_pending(() => {}));
say("null_arguments", () => addon.null_arguments(() => {}));
say("create_date", () => [1234, 9e15].flatMap((time) => addon.create_date(time)));
say("create_array", () => [3, -1].map((length) => addon.create_array(length)[0].length));
say("run_script", () => ["var made = 6; made * 7", "throw 1"].map((source) => addon.run_script(source)));

say("element types", () => Array.from({ length: 13 }, (_, type) => addon.create_typedarray(new ArrayBuffer(16), 8, 1, type)[0]));
say("misplaced typed arrays", () => [[1, 1], [2, 2]].map(([offset, length]) => addon.create_typedarray(bytes(), offset, length, 3)));
say("misaligned memory", () => {
  const words = new Uint32Array(addon.misaligned_buffer()[0]);
  words[1] = 0x500;
  return [words[0], Atomics.add(words, 1, 1), addon.read_outside(5), addon.read_outside(6)];
});

const [echo] = addon.create_function();
const [thrower] = addon.create_thrower();
say("function", () => [echo, thrower, echo.length, echo.prototype.constructor === echo]);
say("plain calls", () => [echo(), echo(1, 2, 3, 4, 5, 6, 7), echo.call(5), echo.call([])]);
say("new", () => [new echo().report, new echo(5) instanceof echo, new echo([1]), Reflect.construct(echo, [], Array).report]);
say("throwing", () => thrower(5));
say("throwing through a script", () => addon.call(() => thrower(6)));
say("endless recursion", () => (function again() { return addon.call(again); })().flat(Infinity).includes("threw"));

const attributes = (object, key) => Object.entries(Object.getOwnPropertyDescriptor(object, key)).map(([name, it]) => `${name}=${show(it)}`).join();
const members = ["method", "accessor", "getter", "value"];
const [Thing] = addon.define_class(undefined, "value");
const defined = {};
addon.define_properties(defined, "value");
for (const [label, object] of Object.entries({ defined, Thing, prototype: Thing.prototype })) {
  for (const key of members) say(`${label}.${key}`, () => attributes(object, key));
}
say("Thing.prototype", () => attributes(Thing, "prototype"));
class Special extends Thing {}
say("instances", () => [new Thing().method(1, 2), new Special().method(), new Special().report, Reflect.ownKeys(new Thing())]);
say("accessors", () => [new Thing().getter, attempt(() => (new Thing().accessor = 4)), Thing.method(), Thing()]);
for (const receiver of [{}, 1, Object.create(new Thing()), new (addon.define_class(undefined, "value")[0])()]) {
  say("foreign receiver", () => Thing.prototype.method.call(receiver));
}
say("external", () => [makers.external()].flatMap((it) => [typeof it, Object.getPrototypeOf(it), Reflect.ownKeys(it)]));

Promise.allSettled([[1, 0], [2, 1], [Promise.resolve(3), 0]].map(([value, rejects]) => addon.settle(value, rejects)[0])).then(
  (outcomes) => say("promises", () => outcomes.map(Object.values)),
);
