// Each call gets hot on its first input, so that optimized code meets the others.
const view = new DataView(new Uint8Array([1, 2, 3, 4]).buffer, 1);
const long = Array.from({ length: 40 }, (_, i) => i + 0.5 - 0.5);
const tag = (value) => Object.prototype.toString.call(value);
const cases = [
  [(x) => 'abcdef'.slice(x), [1, 'bcdef'], [-2.5, 'ef'], [NaN, 'abcdef'], ['4', 'ef'], [{ valueOf: () => 5 }, 'f']],
  [(x) => 'a1null'.indexOf(x), ['l', 4], [1, 1], [null, 2], ['', 0], ['llx', -1], ['\u0100', -1]],
  [(x) => long.indexOf(x), [3, 3], [33, 33], [-0, 0], [NaN, -1], ['3', -1], [3.5, -1]],
  [(x) => [1, , NaN].includes(x), [1, true], [undefined, true], [NaN, true], [null, false]],
  [(x) => Object.keys(x).join(), [{ a: 1 }, 'a'], [{ a: 1, 0: 1 }, '0,a'], ['xy', '0,1']],
  [(x) => view.getUint16(x), [0, 0x203], [1, 0x304], [1.5, 0x304], [undefined, 0x203]],
  [tag, [{}, '[object Object]'], [null, '[object Null]'], [1, '[object Number]'], [Math, '[object Math]']],
  [tag, [[], '[object Array]'], [1n, '[object BigInt]'], [new Int8Array(), '[object Int8Array]']],
  [(x) => String(x), [1, '1'], [undefined, 'undefined'], [Symbol('s'), 'Symbol(s)']],
  [(x) => Number(x), ['12', 12], [3n, 3], [undefined, NaN], ['', 0]],
  [(x) => parseInt(x, 16), ['ff', 255], [10, 16], [null, NaN], [['a'], 10]],
  [(x) => typeof Object(x).valueOf(), [{}, 'object'], [null, 'object'], ['a', 'string']],
  [(x) => Number.isInteger(x), [1, true], [1e300, true], [0.5, false], [Infinity, false], ['1', false]],
];
for (const [call, ...pairs] of cases) {
  for (let i = 0; i < 1500; i++) call(pairs[0][0]);
  for (const [input, expected] of pairs) assertEqual(call(input), expected);
}
