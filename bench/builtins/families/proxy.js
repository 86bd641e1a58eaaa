measure('get and set', (n) => {
  const proxy = new Proxy({ x: 0 }, { get: (target, key) => target[key], set: Reflect.set });
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if ((proxy.x = i) === proxy.x) count++;
    return count;
  };
});

measure('call', (n) => {
  const proxy = new Proxy((x) => x, { apply: Reflect.apply });
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (proxy(i) === i) count++;
    return count;
  };
});

measure('keys', (n) => {
  const proxy = new Proxy(dictionary(n), { ownKeys: Reflect.ownKeys });
  return () => Object.keys(proxy).length;
});

measure('indices', (n) => {
  const proxy = new Proxy(range(n), { get: (target, key) => target[key] });
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (proxy[i] === i) count++;
    return count;
  };
});

measure('Reflect', (n) => {
  const r = records(n);
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (Reflect.has(r[i], 'id') && Reflect.get(r[i], 'id') === i) count++;
    return count;
  };
});
