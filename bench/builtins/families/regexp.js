measure('test', (n) => {
  const w = words(n);
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (/^key\d+$/.test(w[i])) count++;
    return count;
  };
});

measure('exec', (n) => {
  const w = words(n);
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (/([a-z]+)(\d+)/.exec(w[i])[1] === 'key') count++;
    return count;
  };
});

measure('replace once', (n) => {
  const w = words(n);
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (w[i].replace(/e(y)/, '$1').length === w[i].length - 1) count++;
    return count;
  };
});

measure('replace globally', (n) => {
  const text = words(n).join(' ');
  return () => text.length - text.replace(/k[a-z]/g, '_').length;
});

measure('replace by a function', (n) => {
  const text = words(n).join(' ');
  return () => text.replace(/\d+/g, (digits) => `${digits}!`).length - text.length;
});

measure('matchAll', (n) => {
  const text = words(n).join(' ');
  return () => [...text.matchAll(/(?<digits>\d+)/g)].length;
});

measure('split', (n) => {
  const text = words(n).join(', ');
  return () => text.split(/,\s*/).length;
});
