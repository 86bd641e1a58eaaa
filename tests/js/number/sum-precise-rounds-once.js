assertEqual(Math.sumPrecise([1e308, 1e308, 0.1, -1e308, -1e308]), 0.1);
assertEqual(Math.sumPrecise([-1, -(2 ** -53)]), -1);
assertEqual(Math.sumPrecise([-1, -(2 ** -53), -5e-324]), -1 - 2 ** -52);
assertEqual([[], [-0], [1, -1], [Infinity, -Infinity]].map((list) => Math.sumPrecise(list)), [-0, -0, 0, NaN]);
