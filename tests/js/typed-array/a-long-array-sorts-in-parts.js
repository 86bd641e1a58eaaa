for (const [Type, make] of [
  [Float64Array, (i) => Math.sin(i)],
  [Uint8Array, (i) => (i % 5 ? 0 : i)],
  [Int32Array, (i) => -i],
]) {
  const array = new Type(600_000);
  for (let i = 0; i < array.length; i++) array[i] = make(i);
  const checksum = () => array.reduce((sum, n) => (sum + ((n * 1000) | 0)) | 0, 0);
  const before = checksum();
  array.sort();
  assertEqual(checksum(), before);
  for (let i = 1; i < array.length; i++) if (array[i - 1] > array[i]) assert(false);
}
