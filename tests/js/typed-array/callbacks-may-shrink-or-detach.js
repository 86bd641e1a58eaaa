const resizable = (...values) => {
  const array = new Int32Array(new ArrayBuffer(values.length * 4, { maxByteLength: 1 << 16 }));
  array.set(values);
  return array;
};
const after = (action, result) => ({ valueOf: () => (action(), result) });

let array = resizable(3, 2, 1);
array.sort((a, b) => (array.buffer.resize(4), a - b));
assertEqual([...array], [1]);

array.buffer.resize(1 << 16);
assertEqual([array[0], array[1], array[2], array.length], [1, 0, 0, 1 << 14]);

array = resizable(1, 2, 3);
array.fill(after(() => array.buffer.resize(8), 7));
assertEqual([...array], [7, 7]);

array = new Float64Array([1, 2]);
array[0] = after(() => array.buffer.transfer(), 5);
assertEqual([array[0], array.length], [undefined, 0]);
assertThrows(TypeError, () => [...array]);

assertThrows(RangeError, () => new Float64Array(2 ** 53 - 1));
