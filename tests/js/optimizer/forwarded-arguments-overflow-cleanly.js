function forward() {
  return arguments.length > 1 ? forward.apply(this, arguments) : arguments[0] ? forward.apply(this, arguments) : 0;
}
for (let i = 0; i < 20; i++) {
  assertThrows(RangeError, () => forward(1, 2));
  assertEqual(forward(0), 0);
}
for (const count of [1000, 60000, 120000]) assertThrows(RangeError, () => forward.apply(null, new Array(count).fill(1)));
