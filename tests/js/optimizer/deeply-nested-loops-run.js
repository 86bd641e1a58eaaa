for (const depth of [90, 400]) {
  const heads = Array.from({ length: depth }, (_, i) => `for (let i${i} = 0; i${i} < 1; i${i}++)`).join(" ");
  const nested = new Function(`let sum = 0; for (let n = 0; n < 2000; n++) ${heads} sum++; return sum;`);
  assertEqual(nested(), 2000);
}
