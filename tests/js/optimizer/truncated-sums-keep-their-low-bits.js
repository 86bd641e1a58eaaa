const mix = (a, b, c) => (a + b + 1 + c) | 0;
const exact = (a, b, c) => (a | 0) + (b >>> 0) + c;
for (let i = 0; i < 5000; i++) assertEqual([mix(2 ** 31 - 1, i, 0), exact(i, -1, 1) | 0], [i - 2 ** 31, i]);
assertEqual([mix(2 ** 31 - 1, 1, 0.5), mix(2 ** 31 - 1, 1, "0"), exact(2 ** 31 - 1, -1, "!")], [-2147483647, 10, "6442450942!"]);
