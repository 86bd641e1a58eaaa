measure('helpers', (n) => {
  const a = range(2 * n + 2);
  return () => a.values().drop(2).filter((x) => x % 2 === 0).map((x) => x / 2).take(n).reduce((_, x) => x);
});

measure('a custom iterable', (n) => {
  const iterable = {
    [Symbol.iterator]() {
      let left = n;
      return { next: () => ({ value: 1, done: left-- === 0 }) };
    },
  };
  return () => {
    let count = 0;
    for (const one of iterable) count += one;
    return count;
  };
});

measure('for-of over a string', (n) => {
  const text = 'a😀'.repeat(n / 2);
  return () => {
    let count = 0;
    for (const character of text) if (character !== '') count++;
    return count;
  };
});

measure('spread of a Set', (n) => {
  const set = new Set(words(n));
  return () => [...set].length;
});
