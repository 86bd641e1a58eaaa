measure('small operands', (n) => {
  const a = range(n).map(BigInt);
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (((a[i] * 31n + 7n) & 0xffffffffffn) / 31n === a[i]) count++;
    return count;
  };
});

measure('256-bit operands', (n) => {
  const prime = 2n ** 255n - 19n;
  const a = range(n).map((i) => prime / BigInt(i + 2));
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if ((a[i] * (prime + 1n)) % prime === a[i]) count++;
    return count;
  };
});

measure('multiply and divide digits', (n) => {
  const x = 10n ** BigInt(n) - 1n;
  return () => ((x * x) / x === x ? n : 0);
});

measure('print and parse digits', (n) => {
  const digits = '7'.repeat(n);
  return () => BigInt(digits).toString().length;
});
