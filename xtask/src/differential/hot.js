// Comes first in a generated program. `run` heats each function, then changes its inputs and the world around it.
var digest = 0, clock = 0, g = 1, fuse = -1;
let lexical = 2;

function show(value, depth = 0) {
  if (typeof value === "function") return "function";
  if (typeof value !== "object" || value === null) return typeof value + (Object.is(value, -0) ? "-0" : String(value));
  if (depth > 1) return "object";
  const names = Object.keys(value).slice(0, 8);
  return `{${names.map((name) => name + show(Object.getOwnPropertyDescriptor(value, name).value, depth + 1))}}`;
}
function note(value) {
  const text = show(value);
  for (let i = 0; i < text.length && i < 200; i++) digest = (Math.imul(digest, 31) + text.charCodeAt(i)) | 0;
  return value;
}
function short(value) {
  return typeof value === "string" ? value.slice(0, 40) : typeof value === "bigint" ? value % 1000n : value;
}

class Point {
  #hidden = 1;
  constructor(x, y) { this.x = x; this.y = y; }
  get z() { return this.x; }
  set z(value) { this.y = value; }
  m(a) { return a + this.#hidden; }
}
class Pixel extends Point {
  constructor(x, y) { super(y, x); this.w = x; }
  m(a) { return super.m(a) * 2; }
}
class Passive extends Point {}
function Old(x) { this.x = x; if (x === 3) return { x: 4 }; }
Old.prototype.m = function (a) { return arguments.length > 1 ? arguments[1] : a; };
Old.prototype.y = 7;
function forward() { return Old.prototype.m.apply(this, arguments); }
function gather(first, ...rest) { return rest.length ? rest[rest.length - 1] : first; }
function pair(a, b) { return [a, b]; }
function* count(a) { try { for (let i = 0; i < 2; i++) a = (yield a) ?? i; } finally { clock++; } }
var identity = (a) => a;

var list = [1, 2, 3, 4], holey = [1.5, , 3], table = new Map(), shared = new Point(1, 2), plain = { x: 1, y: 2 };
const view = new DataView(new ArrayBuffer(8)), Settings = { x: 1, y: 0.5, z: 'z' };
var ints = new Int32Array(4), bytes = new Uint8ClampedArray(4), words = new Uint32Array(4), floats = new Float64Array(4);

const changes = [
  () => { Old.prototype.m = (a) => "m" + typeof a; },
  () => { Point.prototype.m = function () { return this.y; }; },
  () => { Object.defineProperty(Old.prototype, "x", { get() { return clock++; }, set() {}, configurable: true }); },
  () => { Object.prototype.w = 0.5; },
  () => { Array.prototype[1] = "inherited"; },
  () => { identity = (a) => [a]; },
  () => { Object.setPrototypeOf(shared, Old.prototype); },
  () => { delete plain.x; },
  () => { Object.freeze(plain); },
  () => { list.length = 1; },
  () => { Object.freeze(holey); },
  () => { ints.buffer.detached || ints.buffer.transfer(); },
  () => { Math.abs = (a) => a; },
  () => { Old.prototype = { m: forward.call, y: "y" }; },
  () => { Array.prototype[Symbol.iterator] = function* () { yield this[1]; yield 0; }; },
  () => { g = "g"; lexical = -0; },
];
let change = 0;
// Changes the world from inside a call, now and then.
function tick(value) {
  if (--fuse === 0) changes[change % changes.length]();
  return value;
}

const awkward = [0, -0, -1, 1.5, 2 ** 31 - 1, -(2 ** 31), 2 ** 32, 1e21, NaN, Infinity, "", "1", "é€", "text", true, false,
  null, undefined, 5n, list, holey, ints, floats, shared, plain, new Pixel(1, 2), new Old(2), identity,
  { valueOf: () => tick(3) }, new Proxy({}, { get: (_, key) => (key === "x" ? 9 : undefined) })];

/** @param {number} seed @param {number} calls @param {Function[]} functions @returns {string} */
function run(seed, calls, functions) {
  const oddCalls = Math.min(50, calls >> 1);
  let transcript = "";
  const random = (limit) => (seed = (Math.imul(seed, 1103515245) + 12345) >>> 0, (seed >>> 8) % limit);
  const kinds = [() => random(5), () => random(5), () => random(200) - 100, () => random(9) / 4, () => random(2 ** 24) * 128,
    () => "abc"[random(3)], () => new Point(random(5), 1), () => (random(2) ? new Pixel(1, 2) : new Old(1)), () => [random(4), 1, 2]];
  for (let index = 0; index < functions.length; index++) {
    let a = kinds[random(kinds.length)], b = kinds[random(5)];
    for (let phase = 0; phase < 4; phase++) {
      for (let i = 0; i < calls; i++) {
        const isOdd = phase > 0 && i > calls - oddCalls;
        if (phase > 1 && i === calls - oddCalls - 1 && random(3) === 0) (change = random(100), fuse = 1 + random(3));
        try {
          note(functions[index](isOdd && random(2) ? awkward[random(awkward.length)] : a(), isOdd && random(2) ? awkward[random(awkward.length)] : b(), i & 3));
        } catch (error) {
          note(error instanceof Error ? error.name : error);
        }
        tick();
        if (list.length > 20 && !Object.isFrozen(list)) list.length = 4;
        if (table.size > 20) table.clear();
      }
      transcript += `${index} ${phase} ${note(g) === lexical} ${note(clock)} ${digest} | `;
      if (random(2)) a = kinds[random(kinds.length)];
    }
  }
  return transcript;
}
