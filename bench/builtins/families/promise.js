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

measure('async generator', (n) => {
  async function* ones() { for (let i = 0; i < n; i++) yield 1; }
  return async () => {
    let count = 0;
    for await (const one of ones()) count += one;
    return count;
  };
});

measure('for await over an array', (n) => {
  const ones = new Array(n).fill(1);
  return async () => {
    let count = 0;
    for await (const one of ones) count += one;
    return count;
  };
});

measure('rejection', (n) => {
  const fail = async (value) => { throw value; };
  return async () => {
    let count = 0;
    for (let i = 0; i < n; i++) {
      try {
        await fail(i);
      } catch (thrown) {
        if (thrown === i) count++;
      }
    }
    return count;
  };
}, [10, 10_000]);
