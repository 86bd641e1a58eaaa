measure('Map set', (n) => {
  const w = words(n);
  return () => {
    const map = new Map();
    for (let i = 0; i < n; i++) map.set(w[i], i);
    return map.size;
  };
});

measure('Map get', (n) => {
  const w = words(n);
  const map = new Map(w.map((word, i) => [word, i]));
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (map.get(w[i]) === i) count++;
    return count;
  };
});

measure('Map iteration', (n) => {
  const map = new Map(range(n).entries());
  return () => {
    let count = 0;
    for (const [key, value] of map) if (key === value) count++;
    return count;
  };
});

measure('Set from an array', (n) => {
  const a = shuffled(n);
  return () => new Set(a).size;
});

measure('Set union', (n) => {
  const a = new Set(range(n));
  const b = new Set(range(n / 2));
  return () => b.union(a).size;
});

measure('WeakMap', (n) => {
  const r = records(n);
  return () => {
    const map = new WeakMap();
    let count = 0;
    for (let i = 0; i < n; i++) if (map.set(r[i], i).get(r[i]) === i) count++;
    return count;
  };
});

measure('groupBy', (n) => {
  const r = records(n);
  return () => Map.groupBy(r, (record) => record.id & 1).get(0).length + Object.groupBy(r, (record) => record.id & 1)[1].length;
});

measure('WeakRef', (n) => {
  const r = records(n);
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (new WeakRef(r[i]).deref() === r[i]) count++;
    return count;
  };
}, [10, 1000]);
