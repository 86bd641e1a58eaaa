measure('parse', (n) => {
  const text = JSON.stringify(records(n));
  return () => JSON.parse(text)[n - 1].id + 1;
});

measure('stringify', (n) => {
  const r = records(n);
  const { length } = JSON.stringify(r);
  return () => JSON.stringify(r).length - length + n;
});

measure('escapes', (n) => {
  const text = 'a"\n'.repeat(n);
  return () => JSON.parse(JSON.stringify(text)).length / 3;
});
