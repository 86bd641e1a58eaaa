measure('slice and substring', (n) => {
  const w = words(n);
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (w[i].slice(0, 3) === 'key' && w[i].substring(1).length === w[i].length - 1) count++;
    return count;
  };
});

measure('indexOf and includes', (n) => {
  const w = words(n);
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (w[i].indexOf('y') === 2 && !w[i].includes('z')) count++;
    return count;
  };
});

measure('startsWith and endsWith', (n) => {
  const w = words(n);
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (w[i].startsWith('key') && !w[i].endsWith('y')) count++;
    return count;
  };
});

measure('case conversion', (n) => {
  const w = words(n);
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (w[i].toUpperCase().toLowerCase() === w[i]) count++;
    return count;
  };
});

measure('pad and trim', (n) => {
  const w = words(n);
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (w[i].padStart(12).trim() === w[i]) count++;
    return count;
  };
});

measure('template', (n) => {
  const w = words(n);
  const kept = new Array(16);
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if ((kept[i & 15] = `<${w[i]}>${i & 7}`).length === w[i].length + 3) count++;
    return count;
  };
});

measure('split', (n) => {
  const text = words(n).join(' ');
  return () => text.split(' ').length;
});

measure('replaceAll', (n) => {
  const text = words(n).join(' ');
  return () => text.replaceAll('key', 'keys').length - text.length;
});

measure('repeat and search', (n) => {
  return () => `${'a'.repeat(n)}b`.indexOf('ab') + 1;
});

measure('iteration', (n) => {
  const text = 'é'.repeat(n);
  return () => [...text].length;
});

measure('URI coding', (n) => {
  const text = 'é'.repeat(n);
  return () => decodeURIComponent(encodeURIComponent(text)).length;
});

measure('char codes', (n) => {
  const text = prose(n).join(' ');
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (String.fromCharCode(text.charCodeAt(i)) === text[i]) count++;
    return count;
  };
});

measure('normalize', (n) => {
  const text = 'e\u0301'.repeat(n);
  return () => text.normalize().length;
});
