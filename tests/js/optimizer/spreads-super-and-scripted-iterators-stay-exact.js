const hot = (action) => Array.from({ length: 1500 }, (_, i) => action(i)).at(-1);

const list = (...values) => values;
function relay(change, ...rest) {
  if (change) rest[0] = "changed";
  return [list(0, ...rest, 9), list.apply(null, rest), new Array(2).length, [...rest, ...rest].at(-1)];
}
assertEqual(hot(() => relay(false, 1, 2)), [[0, 1, 2, 9], [1, 2], 2, 2]);
assertEqual(hot((i) => relay(i % 2, 1)), [[0, "changed", 9], ["changed"], 2, "changed"]);

const pushed = (array) => [array.push(1, 2, 3), array.at(-4)];
assertEqual(hot(() => pushed([0])), [4, 0]);
assertEqual(pushed([]), [3, undefined]);
assertThrows(TypeError, () => pushed(Object.freeze([])));

class Base {
  name() {
    return "base";
  }
}
class Child extends Base {
  name() {
    return super.name();
  }
}
const child = new Child();
assertEqual(hot(() => child.name()), "base");
Base.prototype.name = () => "replaced";
assertEqual(hot(() => child.name()), "replaced");
Object.setPrototypeOf(Child.prototype, { get name() { return () => this === child; } });
assertEqual(child.name(), true);

let closed = 0;
const counter = (step) => {
  let count = 0;
  return { [Symbol.iterator]() { return this; }, next: () => step(count++), return: () => (closed++, {}) };
};
function sum(iterable) {
  let total = 0;
  for (const value of iterable) if ((total += value) > 50) break;
  return total;
}
assertEqual(hot(() => sum(counter((n) => ({ value: n, done: n > 3 })))), 6);
assertThrows(TypeError, () => sum(counter(() => 1)), "Iterator result 1 is not an object");
assertThrows(RangeError, () => sum(counter(() => ({ get value() { throw new RangeError(); } }))));
assertEqual(closed, 0);
assertEqual([sum(counter(() => ({ value: 51 }))), closed, sum([1, 2])], [51, 1, 3]);

const total = (iterable) => {
  let all = 0;
  for (const value of iterable) all += value;
  return all;
};
assertEqual(hot(() => total(Int8Array.of(1, 2))), 3);
assertEqual(total(Object.defineProperty([1], 1, { get: () => 5 }).values()), 6);
