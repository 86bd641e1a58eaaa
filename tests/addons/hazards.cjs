// Drives hazards.c.
const addon = require(process.argv[2]);

const say = (label, value) => console.log(`${label}: ${JSON.stringify(value)}`);
const intrude = (name) => () => void console.log(`a script ran: ${name}`);

const [buffers, original] = [require("buffer"), Buffer];
Object.defineProperty(buffers, "Buffer", { get: () => (intrude("Buffer")(), original), configurable: true });
const made = addon.make_buffers();
Object.defineProperty(buffers, "Buffer", { value: original });
say("buffers", made.map((it) => Buffer.isBuffer(it) && it.toString()));

const proxy = new Proxy([], { getPrototypeOf: intrude("getPrototypeOf"), get: intrude("get") });
say("prototype of a proxy", addon.get_prototype(proxy));
const accessors = Object.fromEntries(["name", "message", "stack", "constructor"].map((key) => [key, { get: intrude(key) }]));
for (const thrown of [proxy, Object.create(proxy), Object.create(null, accessors)]) {
  say("thrown", addon.throw_value(thrown)[1] === thrown);
}
say("error", addon.create_error("made")[0].message);

for (const bits of [2n ** 64n - 1n, 0xfffen << 48n, (0xfffcn << 48n) + 8n]) {
  say("NaN", addon.double_from_bits(new BigUint64Array([bits])).map(String));
}
say("result in place of the argument", addon.call_in_place((it) => it + 1, 1));

const plain = { key: 1 };
for (const object of [plain, [1], new Uint8Array(1), new Proxy({}, {}), Object.freeze({}), function () {}, new String("a")]) {
  say("wrapped", [...addon.wrap(object), ...addon.is_wrapped(object)]);
}
const copiers = [(it) => ({ ...it }), ({ ...rest }) => rest, (it) => Object.assign({}, it), Object.create, structuredClone];
say("wrapped copies", copiers.map((copy) => Array.from({ length: 2000 }, () => addon.is_wrapped(copy(plain))[0]).includes(1)));

addon.name_a_context_at_shutdown({ toString: intrude("toString") });
addon.produce_until_closed(() => {});
process.on("exit", () => addon.work_then_hook(intrude("thread-safe function")));
