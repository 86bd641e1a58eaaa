for (const length of [0, 1, 2, 31, 63, 64, 65, 200, 1500]) {
  for (const keyOf of [(i) => (i * 7919) % 13, (i) => i >> 2, (i) => -i >> 2, (i) => i % 100]) {
    const sorted = Array.from({ length }, (_, i) => ({ key: keyOf(i), i })).sort((a, b) => a.key - b.key);
    assertEqual(new Set(sorted).size, length);
    sorted.slice(1).forEach((b, i) => assert((sorted[i].key - b.key || sorted[i].i - b.i) < 0));
  }
}

assertEqual([10, , undefined, 9, "\u0100", "a"].sort(), [10, 9, "a", "\u0100", undefined, ,]);

// Comparators that never return a negative number are common, and in V8 they change nothing.
assertEqual([3, 1, 2].sort((a, b) => a > b), [3, 1, 2]);

const untouched = [3, 1, 2];
assertThrows(TypeError, () => untouched.sort(() => null.x));
assertEqual(untouched, [3, 1, 2]);
