function  sum ( a, /* second */ b = 1, ...rest ) { return this.base + a + b; }
assertEqual([sum.name, sum.length], ["sum", 1]);
assertEqual(sum.toString(), "function  sum ( a, /* second */ b = 1, ...rest ) { return this.base + a + b; }");
assertEqual(Math.max.toString(), "function max() { [native code] }");

sum.note = "own";
assertEqual(Object.keys(sum), ["note"]);

const bound = sum.bind({ base: 100 }, 10);
assertEqual([bound.name, bound.length, bound(2)], ["bound sum", 0, 112]);
assertEqual([sum.call({ base: 1 }, 2), sum.apply({ base: 1 }, [2, 3])], [4, 6]);
