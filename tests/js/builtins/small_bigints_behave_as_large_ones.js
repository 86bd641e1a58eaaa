const SCALE = 1n << 200n;
const values = [0n, 1n, 7n, 2n ** 63n, 2n ** 64n - 1n].flatMap((value) => [value, -value]);
for (const a of values) {
  for (const b of values) {
    const [x, y] = [a * SCALE, b * SCALE];
    const pairs = [[a + b, x + y], [a - b, x - y], [a * b, x * b], [a & b, x & y], [a | b, x | y], [a ^ b, x ^ y]];
    if (b) pairs.push([a % b, x % y], [a / b, (x / y) * SCALE]);
    for (const [small, large] of pairs) assertEqual(small * SCALE, large);
  }
  for (const count of [0n, 1n, 63n, 64n, 127n, 128n]) {
    assertEqual(a << count, a * 2n ** count);
    assertEqual(a >> count, (a * SCALE) >> (count + 200n));
  }
}
