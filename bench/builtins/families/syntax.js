measure('object destructuring', (n) => {
  const r = records(n);
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) {
      const { id, missing = 1, ...rest } = r[i];
      if (id + missing === i + 1 && rest.score === i / 4) count++;
    }
    return count;
  };
});

measure('array destructuring', (n) => {
  const triples = range(n).map((i) => [i, 1, 2]);
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) {
      const [first, ...rest] = triples[i];
      let [a, b] = rest;
      [a, b] = [b, a];
      if (first + a === i + 2) count++;
    }
    return count;
  };
});

measure('try and finally', (n) => {
  let depth = 0;
  function guarded(x) {
    try {
      depth++;
      return x + depth;
    } finally {
      depth--;
    }
  }
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (guarded(i) === i + 1) count++;
    return count;
  };
});

measure('closures in loops', (n) => {
  const kept = new Array(16);
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if ((kept[i & 15] = () => i)() === i) count++;
    return count;
  };
});

measure('optional chains', (n) => {
  const items = range(n).map((i) => (i & 1 ? { inner: { get: () => i } } : {}));
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if ((items[i].inner?.get?.() ?? i) === i) count++;
    return count;
  };
});

measure('switch on strings', (n) => {
  const operators = range(n).map((i) => ['add', 'subtract', 'negate', 'keep'][i & 3]);
  function code(operator) {
    switch (operator) {
      case 'add': return 0;
      case 'subtract': return 1;
      case 'negate': return 2;
      default: return 3;
    }
  }
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (code(operators[i]) === (i & 3)) count++;
    return count;
  };
});

measure('for-in', (n) => {
  const r = records(n);
  return () => {
    let count = 0;
    for (const record of r) for (const key in record) if (record[key] === record.name) count++;
    return count;
  };
});

measure('computed keys', (n) => {
  const w = words(8);
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (({ [w[i & 7]]: i })[w[i & 7]] === i) count++;
    return count;
  };
});

measure('tagged templates', (n) => {
  const tag = (strings, ...values) => strings.length + values[0];
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (tag`a${i}b` === i + 2) count++;
    return count;
  };
});

measure('yield*', (n) => {
  function* inner() { for (let i = 0; i < n; i++) yield 1; }
  function* outer() { yield* inner(); }
  return () => {
    let count = 0;
    for (const one of outer()) count += one;
    return count;
  };
});

measure('accessors', (n) => {
  const box = { stored: 0, get value() { return this.stored; }, set value(value) { this.stored = value; } };
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if ((box.value = i) === box.value) count++;
    return count;
  };
});

measure('default and rest parameters', (n) => {
  const sum = (a, { scale = 1 } = {}, ...more) => a * scale + more.length;
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if ((i & 1 ? sum(i) : sum(i - 1, { scale: 1 }, 0)) === i) count++;
    return count;
  };
});

measure('in, typeof and delete', (n) => {
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) {
      const object = { kept: i, dropped: 'x' };
      if (delete object.dropped && !('dropped' in object) && typeof object.kept === 'number') count++;
    }
    return count;
  };
});

measure('labels and logical assignment', (n) => {
  return () => {
    const totals = {};
    outer: for (let i = 0; i < n; i++) {
      for (let j = 0; ; j++) {
        totals.count ??= 0;
        if (j === (i & 3)) {
          totals.count += 1 ** j;
          continue outer;
        }
      }
    }
    return totals.count;
  };
});

// As text, so that an engine without the syntax can run the rest.
if (Symbol.dispose) {
  measure('using', (n) => {
    const hold = new Function('resource', 'using held = resource;');
    return () => {
      let count = 0;
      const resource = { [Symbol.dispose]() { count++; } };
      for (let i = 0; i < n; i++) hold(resource);
      return count;
    };
  });
}
