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

measure('find, some and every', (n) => {
  const r = records(n);
  return () => (r.every((x) => x.score >= 0) && !r.some((x) => x.id < 0) ? r.find((x) => x.id === n - 1).id + 1 : 0);
});

measure('flatMap', (n) => {
  const a = range(n / 2);
  return () => a.flatMap((x) => [x, x]).length;
});

measure('indexOf among strings', (n) => {
  const w = words(n);
  const last = `key${n - 1}`;
  return () => w.indexOf(last) + 1;
});

measure('entries', (n) => {
  const a = range(n);
  return () => {
    let count = 0;
    for (const [index, value] of a.entries()) if (index === value) count++;
    return count;
  };
});
