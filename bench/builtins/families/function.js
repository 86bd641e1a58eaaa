measure('bind', (n) => {
  const add = (a, b) => a + b;
  const bound = new Array(16);
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if ((bound[i & 15] = add.bind(null, i))(1) === i + 1) count++;
    return count;
  };
});

measure('apply and spread', (n) => {
  const a = range(n);
  const last = (...values) => values[values.length - 1];
  return () => (last.apply(null, a) + last(...a)) / 2 + 1;
}, [10, 10_000]);

measure('arguments', (n) => {
  function tail() { return Array.prototype.slice.call(arguments, 1); }
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (tail(0, i)[0] === i) count++;
    return count;
  };
});

measure('generator', (n) => {
  function* upTo() { for (let i = 0; i < n; i++) yield i; }
  return () => upTo().map((x) => x + 1).toArray()[n - 1];
});
