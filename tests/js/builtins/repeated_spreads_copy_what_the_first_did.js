const sources = [
  [{ a: 1, b: 2, c: 3, d: 4, e: 5, f: 6, g: 7 }, '{"z":0,"a":1,"b":2,"c":3,"d":4,"e":5,"f":6,"g":7}'],
  [{ a: 1, z: 2 }, '{"z":2,"a":1}'],
  [{ a: 1 }, '{"z":0,"a":1}'],
  [{ a: 1, 0: 2 }, '{"0":2,"z":0,"a":1}'],
  [Object.defineProperty({ a: 1 }, 'hidden', { value: 2 }), '{"z":0,"a":1}'],
  [{ get a() { return 3; } }, '{"z":0,"a":3}'],
  [Object.freeze({ a: 1 }), '{"z":0,"a":1}'],
];
for (let round = 0; round < 3; round++) {
  for (const [source, expected] of sources) {
    const copy = { z: 0, ...source };
    assertEqual(JSON.stringify(copy), expected);
    assert(Object.getOwnPropertyDescriptor(copy, 'a').writable);
  }
}
