const shrinking = (array, result) => ({ valueOf: () => ((array.length = 1), result) });
const after = (action) => action([1, 2, 3, 4]);

assertEqual(after((a) => a.slice(shrinking(a, 0))), [1, , , ,]);
assertEqual(after((a) => a.splice(shrinking(a, 0), 2)), [1, ,]);
assertEqual(after((a) => a.fill(9, shrinking(a, 2))), [1, , 9, 9]);
assertEqual(after((a) => a.copyWithin(shrinking(a, 2), 0)), [1, , 1]);
assertEqual(after((a) => a.indexOf(3, shrinking(a, 0))), -1);
assertEqual(after((a) => a.includes(undefined, shrinking(a, 0))), true);
assertEqual(after((a) => a.join({ toString: () => ((a.length = 1), "-") })), "1---");
assertEqual(after((a) => a.map((x) => ((a.length = 1), x))), [1, , , ,]);
assertEqual(after((a) => a.sort((x, y) => ((a.length = 0), y - x))), [4, 3, 2, 1]);
