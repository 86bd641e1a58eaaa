const short = { '"': '\\"', '\\': '\\\\', '\n': '\\n', '\b': '\\b' };
const escape = (unit) => short[unit] ?? `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
const quote = (text) => `"${text.replace(/["\\\0-\x1f\ud800-\udfff]/gu, escape)}"`;

for (const [filler, special] of [['x', '"'], ['ÿ', '\x1f'], [' ', '\n'], ['λ', '\\'], ['λ', '\ud800'], ['x', '😀'], ['\0', '\x7f']]) {
  for (let length = 0; length < 35; length++) {
    for (const at of new Set([0, 2, length >> 1, length - 1, length].filter((at) => at >= 0 && at <= length))) {
      const text = filler.repeat(at) + special + filler.repeat(length - at);
      const json = JSON.stringify({ [text]: text });
      assertEqual(json, `{${quote(text)}:${quote(text)}}`);
      assertEqual(JSON.parse(json)[text], text);
    }
  }
  const long = (filler.repeat(50) + special).repeat(400);
  assertEqual(JSON.stringify([long, 1, long]), `[${quote(long)},1,${quote(long)}]`);
}

const integers = [0, 2 ** 31 - 1, -(2 ** 31), 100000001, 1000000100];
for (let power = 1; power < 2e9; power *= 10) integers.push(power - 1, power, -power, Math.floor(power * 1.234567891));
for (let step = 0; step < 10000; step += 37) integers.push(step * 10001);
assertEqual(JSON.stringify(integers), `[${integers}]`);

assertEqual(JSON.stringify({ a: [1], b: undefined, c: { d: Symbol() } }, null, 'λ.'), '{\nλ."a": [\nλ.λ.1\nλ.],\nλ."c": {}\n}');
assertEqual(JSON.stringify([[1]], null, '0123456789abc'), '[\n0123456789[\n012345678901234567891\n0123456789]\n]');
assertEqual(JSON.stringify(Object.defineProperty({ [Symbol()]: 1, a: 2, get b() { return 3; }, c: 4 }, 'a', { enumerable: false })), '{"b":3,"c":4}');

const fractions = [1e-6, 1e-7, 1.5e-6, 0.1 + 0.2, 999999999.999999, 1e9 + 0.5, 2 ** 31, 1e21, 5e-324, 1.005, 0.100001];
for (let step = 1; step < 1e15; step = Math.ceil(step * 1.37)) fractions.push(step / 100, -step / 1e6, step / 1e7, step / 7);
assertEqual(JSON.stringify(fractions), `[${fractions}]`);
assertEqual(JSON.stringify([-0, NaN]), '[0,null]');
