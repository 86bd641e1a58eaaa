class Pair {
  constructor(a, b) {
    this.a = a;
    this.b = b;
  }
}
// The last round leaves optimized code while objects that were never allocated are in use.
function work(n, last) {
  let total = 0;
  const inner = { n }, pair = new Pair(inner, inner), list = [pair, n + 0.5], add = (x) => (total += x);
  for (let i = 0; i < 3; i++) {
    add(i);
    pair.b = i === 2 ? inner : i;
  }
  if (last) return [pair.a === pair.b, list[0] === pair, list[1], list.push(1), add(1), pair instanceof Pair];
  return total;
}
for (let i = 0; i < 5000; i++) assertEqual(work(i, false), 3);
assertEqual(work(7, true), [true, true, 7.5, 3, 4, true]);
