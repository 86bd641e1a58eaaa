measure('NumberFormat', (n) => {
  const format = new Intl.NumberFormat('en-US');
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (format.format(1000.5 + i).includes(',')) count++;
    return count;
  };
}, [10, 1000]);

measure('DateTimeFormat', (n) => {
  const format = new Intl.DateTimeFormat('en-US', { timeZone: 'UTC', dateStyle: 'medium' });
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (format.format(i * 1e7).endsWith('1970')) count++;
    return count;
  };
}, [10, 1000]);

measure('toLocaleString', (n) => {
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if ((1000 + i).toLocaleString('en-US').length === 5) count++;
    return count;
  };
}, [10, 1000]);

measure('Collator', (n) => {
  const { compare } = new Intl.Collator('de');
  const w = words(n);
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (compare(w[i], 'Köln') < 0) count++;
    return count;
  };
}, [10, 1000]);

measure('localeCompare', (n) => {
  const w = words(n);
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (w[i].localeCompare('Lock') < 0) count++;
    return count;
  };
}, [10, 1000]);

measure('PluralRules', (n) => {
  const rules = new Intl.PluralRules('en');
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if ((rules.select(i) === 'one') === (i === 1)) count++;
    return count;
  };
}, [10, 1000]);

measure('Segmenter', (n) => {
  const segmenter = new Intl.Segmenter('en');
  const text = 'e\u0301'.repeat(n);
  return () => {
    let count = 0;
    for (const { segment } of segmenter.segment(text)) count += segment.length / 2;
    return count;
  };
}, [10, 1000]);

measure('construction', (n) => {
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (new Intl.NumberFormat('de', { style: 'percent' }).format(1).startsWith('100')) count++;
    return count;
  };
}, [10]);

// Not every engine has it.
if (!globalThis.Intl) cases.length = 0;
