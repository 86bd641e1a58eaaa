measure('new and description', (n) => {
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (Symbol('tag').description === 'tag') count++;
    return count;
  };
});

measure('registry', (n) => {
  const w = words(64);
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (Symbol.keyFor(Symbol.for(w[i & 63])) === w[i & 63]) count++;
    return count;
  };
});

measure('toPrimitive', (n) => {
  const amounts = range(n).map((value) => ({ value, [Symbol.toPrimitive]() { return this.value; } }));
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (+amounts[i] === i) count++;
    return count;
  };
});
