const list = (...values) => values;
for (const length of [0, 15, 16, 17, 1000]) {
  const values = Array.from({ length }, (_, i) => i);
  assertEqual(list.apply(null, values), values);
  assertEqual(list.apply(null, { ...values, length }), values);
  assertEqual(list.bind(null, ...values)("last"), [...values, "last"]);
}
assertEqual(list.apply(null, [1, , 3]), [1, undefined, 3]);
assertEqual(list.apply(null, { length: -1 }), []);
assertThrows(RangeError, () => list.apply(null, { length: 2 ** 30 }));
