measure('new and fill', (n) => {
  return () => new Float64Array(n).fill(n)[n - 1];
});

measure('set and subarray', (n) => {
  const from = Int32Array.from(range(n));
  const to = new Int32Array(n + 1);
  return () => {
    to.set(from, 1);
    return to.subarray(1)[n - 1] + 1;
  };
});

measure('from an array', (n) => {
  const a = range(n);
  return () => new Uint32Array(a)[n - 1] + 1;
});

measure('map', (n) => {
  const a = Int32Array.from(range(n));
  return () => a.map((x) => x + 1)[n - 1];
});

measure('sort', (n) => {
  const a = Float64Array.from(shuffled(n));
  return () => a.toSorted()[n - 1] + 1;
});

measure('DataView', (n) => {
  const view = new DataView(new ArrayBuffer(n * 4));
  return () => {
    for (let i = 0; i < n; i++) view.setInt32(i * 4, i, true);
    let count = 0;
    for (let i = 0; i < n; i++) if (view.getInt32(i * 4, true) === i) count++;
    return count;
  };
});

measure('indexOf, slice and reverse', (n) => {
  const a = Int32Array.from(range(n));
  return () => a.slice().reverse().indexOf(0) + 1;
});

measure('Atomics', (n) => {
  const counter = new Int32Array(new SharedArrayBuffer(4));
  return () => {
    Atomics.store(counter, 0, 0);
    for (let i = 0; i < n; i++) Atomics.add(counter, 0, 1);
    return Atomics.load(counter, 0);
  };
});
