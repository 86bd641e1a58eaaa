// Keys that differ only in their highest bits, in their lowest, or alike in both halves.
const COUNT = 100_000;
const bits = new DataView(new ArrayBuffer(8));
const double = (high, low) => (bits.setUint32(0, 0x40000000 | high), bits.setUint32(4, low), bits.getFloat64(0));
for (const key of [(i) => double(i << 10, 0), (i) => double(0, i), (i) => double(i << 10, i << 10), (i) => i << 14, (i) => BigInt(i) << 47n]) {
  const set = new Set();
  for (let i = 0; i < COUNT; i++) set.add(key(i));
  assertEqual(set.size, COUNT);
}
