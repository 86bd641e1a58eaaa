measure('map, filter and reduce', (n) => {
  const a = range(n);
  return () => a.map((x) => x * 2).filter((x) => x % 2 === 0).reduce((sum) => sum + 1, 0);
});

measure('indexOf and includes', (n) => {
  const a = range(n);
  return () => (a.includes(-1) ? 0 : a.indexOf(n - 1) + 1);
});

measure('slice and concat', (n) => {
  const a = range(n);
  return () => a.slice(1).concat([0]).length;
});

measure('push and pop', (n) => {
  return () => {
    const a = [];
    for (let i = 0; i < n; i++) a.push(i);
    let count = 0;
    while (a.pop() !== undefined) count++;
    return count;
  };
});

measure('new and fill', (n) => {
  return () => new Array(n).fill(1).length;
});

measure('from and spread', (n) => {
  const a = range(n);
  return () => [...Array.from(a, (x) => x + 1)][n - 1];
});

measure('join', (n) => {
  const a = range(n).map((i) => i % 10);
  return () => a.join('').length;
});

measure('flat', (n) => {
  const a = range(n / 2).map((i) => [i, i]);
  return () => a.flat().length;
});

measure('reverse and splice', (n) => {
  const a = range(n);
  return () => a.toReversed().splice(0, n)[0] + 1;
});

measure('sort numbers', (n) => {
  const a = shuffled(n);
  return () => a.toSorted((x, y) => x - y)[n - 1] + 1;
});

measure('sort strings', (n) => {
  const a = shuffled(n).map((i) => `${n + i}`);
  return () => a.toSorted()[0] - 0;
});
