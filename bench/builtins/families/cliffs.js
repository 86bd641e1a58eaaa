cliff('append to a string', (n) => {
  return () => {
    let text = '';
    for (let i = 0; i < n; i++) text += 'ab';
    return text.lastIndexOf('b') / 2 + 0.5;
  };
});

cliff('append and read', (n) => {
  return () => {
    let text = '';
    let count = 0;
    for (let i = 0; i < n; i++) if ((text += 'x').length > i && (i % 100 !== 0 || text[i] === 'x')) count++;
    return count;
  };
});

cliff('slice off the front', (n) => {
  const whole = 'word '.repeat(n);
  return () => {
    let text = whole;
    let count = 0;
    for (; /^\w+ /.test(text); count++) text = text.slice(5);
    return count;
  };
});

cliff('shift', (n) => {
  const whole = range(n);
  return () => {
    const a = whole.slice(0, 10_000);
    let count = 0;
    for (let i = 0; i < n; i++) if (a.push(i + a.length) > 0 && a.shift() === i) count++;
    return count;
  };
});

cliff('delete from a Map while iterating', (n) => {
  const pairs = [...range(n).entries()];
  return () => {
    const map = new Map(pairs);
    let count = 0;
    for (const key of map.keys()) if (map.delete(key)) count++;
    return count;
  };
});

cliff('evict the oldest of a Map', (n) => {
  const map = new Map(range(1000).entries());
  let next = 1000;
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (map.delete(map.set(next++, i).keys().next().value)) count++;
    return count;
  };
});

cliff('delete from an object while iterating', (n) => {
  const w = words(n);
  return () => {
    const object = {};
    for (const word of w) object[word] = 1;
    let count = 0;
    for (const key in object) if (delete object[key]) count++;
    return count;
  };
});

cliff('sparse array', (n) => {
  return () => {
    const a = [];
    for (let i = 0; i < n; i++) a[i * 5000] = i;
    let count = 0;
    for (let i = 0; i < n; i++) if (a[i * 5000] === i) count++;
    return count;
  };
});

cliff('fill an array backwards', (n) => {
  return () => {
    const a = [];
    for (let i = n - 1; i >= 0; i--) a[i] = i;
    let count = 0;
    for (let i = 0; i < n; i++) if (a[i] === i) count++;
    return count;
  };
});

cliff('scan megabytes', (n) => {
  const text = `${'lorem ipsum '.repeat(4)}a@b.org `.repeat(n);
  return () => text.match(/\w+@\w+\.org/g).length;
});

cliff('one match over megabytes', (n) => {
  const text = `/*${'twenty units of text'.repeat(n)}*/`;
  return () => /\/\*([^]*?)\*\//.exec(text)[1].length / 20;
});
