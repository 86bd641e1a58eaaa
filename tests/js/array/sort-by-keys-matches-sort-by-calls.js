// The default order, and a comparator that only subtracts, sort without comparing through calls.
let state = 1;
const random = (limit) => (state = (state * 48271) % 0x7fffffff) % limit;

const pick = (choices) => choices[random(choices.length)];
const list = (length, make) => Array.from({ length }, make);

function check(items, comparator, reference = comparator) {
  const expected = items.toSorted((a, b) => reference(a, b));
  assert(items.toSorted(comparator).every((item, index) => Object.is(item, expected[index])), `${comparator} on ${items.length}`);
}

const byText = (a, b) => (String(a) < String(b) ? -1 : String(a) > String(b) ? 1 : 0);
const text = (letters) => 'a long shared prefix, '.slice(0, pick([0, 0, 4, 10, 22])) + list(random(8), () => pick(letters)).join('');
const edges = [0, -0, 1, -1, 0.5, Infinity, -Infinity, 5e-324, 2 ** 31, -(2 ** 31), 1e300];

for (const length of [2, 3, 17, 64, 150]) {
  check(list(length, () => text('a\0ÿ')), undefined, byText);
  check(list(length, () => text('a\0ÿ\u0100\uffff')), undefined, byText);
  check(list(length, () => pick([random(30), `${random(30)}`, [random(30)], -2147483648, 0.5, null, 'λ'])), undefined, byText);
  for (const number of [() => random(20) - 5, () => random(1e9) / 7, () => pick(edges), () => 3]) {
    check(list(length, number), (a, b) => a - b);
    check(list(length, number), function (a, b) { return b - a; });
    check(list(length, () => ({ x: number(), y: number() })), (a, b) => b.x - a.x);
    check(list(length, () => ({ x: number(), y: number() })), (a, b) => a.x - b.y);
    check(list(length, () => [0, number()]), (a, b) => a[1] - b[1]);
    for (const Type of [Int8Array, Uint32Array, Float32Array, Float64Array]) {
      check(Type.from(list(length, number)), (a, b) => a - b);
      check(Type.from(list(length, number)), (a, b) => b - a);
    }
  }
  check(list(length, () => text('ab')), (a, b) => a.length - b.length);
  check(list(length, () => list(random(5), () => 0)), (a, b) => b.length - a.length);
  check(list(length, () => pick([1, 2, NaN, '3', null])), (a, b) => a - b);
  check(Float64Array.from(list(length, () => pick([1, 2, NaN]))), (a, b) => a - b);
}

let reads = 0;
const watched = [{ x: 2 }, { get x() { return ++reads; } }, new Proxy({}, { get: () => -++reads })];
const count = (comparator) => ((reads = 0), watched.toSorted(comparator), reads);
assertEqual(count((a, b) => a.x - b.x), count((a, b) => +(a.x - b.x)));
assertThrows(TypeError, () => BigInt64Array.of(2n, 1n).sort((a, b) => a - b));
assertEqual([2, 1].sort(async (a, b) => a - b).join(), '2,1');

// Long leads in a merge are found by searching.
const records = list(600, (_, index) => ({ index, key: random(9) ? index % 200 >> 2 : random(50) }));
records.sort((a, b) => Math.sign(a.key - b.key)).reduce((a, b) => (assert(a.key < b.key || (a.key === b.key && a.index < b.index)), b));
assertEqual(new Set(records).size, 600);
