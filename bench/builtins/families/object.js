measure('keys', (n) => {
  const o = dictionary(n);
  return () => Object.keys(o).length;
});

measure('entries', (n) => {
  const o = dictionary(n);
  return () => Object.entries(o)[n - 1][1] + 1;
});

measure('fromEntries', (n) => {
  const pairs = Object.entries(dictionary(n));
  return () => Object.fromEntries(pairs)[pairs[n - 1][0]] + 1;
});

measure('assign', (n) => {
  const r = records(n);
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (Object.assign({}, r[i]).id === i) count++;
    return count;
  };
});

measure('spread', (n) => {
  const r = records(n);
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if ({ ...r[i], extra: 1 }.id === i) count++;
    return count;
  };
});

measure('create', (n) => {
  const r = records(2);
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (Object.create(r[i & 1]).id === (i & 1)) count++;
    return count;
  };
});

measure('defineProperty', (n) => {
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (Object.defineProperty({}, 'x', { value: i }).x === i) count++;
    return count;
  };
});

measure('freeze', (n) => {
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (Object.isFrozen(Object.freeze({ i }))) count++;
    return count;
  };
});

measure('hasOwn and getPrototypeOf', (n) => {
  const r = records(n);
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (Object.hasOwn(r[i], 'id') && Object.getPrototypeOf(r[i]) === Object.prototype) count++;
    return count;
  };
});

measure('toString', (n) => {
  const r = records(n);
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (Object.prototype.toString.call(r[i]) === '[object Object]') count++;
    return count;
  };
});
