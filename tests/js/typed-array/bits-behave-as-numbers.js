for (const Floats of [Float16Array, Float32Array, Float64Array]) {
  const array = new Floats([NaN, 1, 0, -0, -Infinity, -2, Infinity]);
  assertEqual([array.indexOf(-0), array.lastIndexOf(0), array.indexOf(NaN), array.includes(NaN)], [2, 3, -1, true]);
  assertEqual([...array.sort()], [-Infinity, -2, -0, 0, 1, Infinity, NaN]);
}

const negativeNaN = new Float64Array(new BigInt64Array([-1n, 0n]).buffer);
assertEqual([...negativeNaN.sort()], [0, NaN]);

assertEqual([...new Int8Array([5, -128, 127, -1]).sort()], [-128, -1, 5, 127]);
assertEqual([257, 1.5, 1n, "1", 1].map((value) => new Uint8Array([1]).indexOf(value)), [-1, -1, -1, -1, 0]);
assertEqual([...new Uint8ClampedArray(new Int8Array([-1, 1]))], [0, 1]);

const bytes = new Uint8Array([1, 2, 3, 4, 0, 0, 0, 0]);
const words = new Uint16Array(bytes.buffer);
words.set(bytes.subarray(0, 4));
assertEqual([...words], [1, 2, 3, 4]);
