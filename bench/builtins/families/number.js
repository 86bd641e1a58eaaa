measure('integers', (n) => {
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (parseInt(String(i * 1001), 10) === i * 1001) count++;
    return count;
  };
});

measure('fractions', (n) => {
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (parseFloat(String(i / 7)) === i / 7) count++;
    return count;
  };
});

measure('toFixed', (n) => {
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (Number((i / 4).toFixed(2)) === i / 4) count++;
    return count;
  };
});

measure('radix', (n) => {
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (parseInt(i.toString(16), 16) === i) count++;
    return count;
  };
});

measure('Math', (n) => {
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (Number.isInteger(Math.floor(Math.hypot(i, Math.random())))) count++;
    return count;
  };
});
