measure('then', (n) => {
  return () => {
    let promise = Promise.resolve(0);
    for (let i = 0; i < n; i++) promise = promise.then((x) => x + 1);
    return promise;
  };
});

measure('await', (n) => {
  const next = async (x) => x + 1;
  return async () => {
    let count = 0;
    for (let i = 0; i < n; i++) count = await next(count);
    return count;
  };
});

measure('all', (n) => {
  const a = range(n);
  return () => Promise.all(a.map((x) => new Promise((resolve) => resolve(x)))).then((all) => all[n - 1] + 1);
});
