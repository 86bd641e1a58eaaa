// The sizes share it, so that the second does not repeat the texts of the first.
let serial = 0;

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

measure('sticky tokens', (n) => {
  const text = prose(n).join(' ');
  const token = /\s*(?:(\d+)|([a-z]+))/y;
  return () => {
    let count = 0;
    while (token.exec(text)) count++;
    return count;
  };
});

measure('Unicode properties and lookbehind', (n) => {
  const text = prose(n, 'оеаинтсрвлкмдпуяыь').join(' ');
  return () => text.match(/(?<!\p{L})\p{L}+/giu).length;
});

measure('new pattern', (n) => {
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (new RegExp(`^id-${++serial}(\\.\\w+)?$`).test(`id-${serial}.txt`)) count++;
    return count;
  };
}, [10, 1000]);
