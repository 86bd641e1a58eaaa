const hot = (action) => Array.from({ length: 1500 }, (_, i) => action(i)).at(-1);

function summary(list) {
  let visits = 0;
  list.forEach(() => visits++);
  return [
    visits,
    list.map((x) => x * 2),
    list.filter((x) => x > 1),
    list.reduce((sum, x) => sum + x, 0),
    list.reduceRight((text, x) => `${text}${x}`),
    [list.some((x) => x > 2), list.every((x) => x > 0), list.find((x) => x > 1), list.findLastIndex((x) => x < 3)],
  ];
}
assertEqual(hot(() => summary([1, 2, 3])), [3, [2, 4, 6], [2, 3], 6, "321", [true, true, 2, 1]]);
assertEqual(summary([1, , 2.5]), [2, [2, , 5], [2.5], 3.5, "2.51", [true, true, 2.5, 2]]);
assert(!(1 in summary([1, , 2])[1]));
assertThrows(TypeError, () => summary([]), "Reduce of empty array with no initial value");
class Derived extends Array {}
assert(summary(Derived.of(1, 2))[1] instanceof Derived);

function shrinking(cut) {
  const seen = [];
  [1, 2, 3, 4].forEach(function (x, _, list) {
    if (cut) list.pop();
    this.push(x);
  }, seen);
  return seen;
}
assertEqual(hot(() => shrinking(false)), [1, 2, 3, 4]);
assertEqual(shrinking(true), [1, 2]);

const trace = () => [0].map(() => new Error().stack)[0].split("\n").slice(1, 4).map((line) => line.split(" (")[0]);
const cold = trace();
assertEqual(cold.slice(1), ["    at Array.map", "    at trace"]);
assertEqual(hot(trace), cold);

// The result's elements are defined, not assigned.
const doubled = (trap) => [1, 2].map((x) => (trap && Object.defineProperty(Array.prototype, 1, { set() {}, configurable: true }), x * 2));
hot(() => doubled(false));
assertEqual(doubled(true)[1], 4);
