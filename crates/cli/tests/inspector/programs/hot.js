globalThis.isDone = false;
function square(n) {
  const result = n * n;
  return result;
}
function spin() {
  let total = 0;
  for (let round = 0; !globalThis.isDone; round++) {
    total = (total + square(round & 1023)) | 0;
    if (round === 3e6) console.error("warm");
  }
  return total;
}
console.log(spin());
