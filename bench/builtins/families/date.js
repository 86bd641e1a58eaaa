measure('fields', (n) => {
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (new Date(i * 864e5).getUTCDay() === (i + 4) % 7) count++;
    return count;
  };
});

measure('local fields', (n) => {
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (new Date(2020, 0, 1 + (i % 28), 12).getDate() === 1 + (i % 28)) count++;
    return count;
  };
});

measure('print and parse', (n) => {
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (Date.parse(new Date(i * 1e7).toISOString()) === i * 1e7) count++;
    return count;
  };
});

measure('copy and set', (n) => {
  const start = new Date(2020, 0, 15, 12);
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) {
      const date = new Date(start);
      date.setMonth(i % 12);
      date.setHours(0, 0, 0, 0);
      if (date.getMonth() === i % 12 && date > 0) count++;
    }
    return count;
  };
});
