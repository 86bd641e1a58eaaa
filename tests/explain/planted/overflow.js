// message: `hash * 31` expected a 32-bit integer, got an overflow, a fraction or -0 from 2000000000 and 31
// advice: `Math.imul`
function mix(hash) {
  const product = hash * 31; // here
  // fix: const product = Math.imul(hash, 31);
  return product | 0;
}
for (let i = 0; i < 5000; i++) mix(i);
console.log(mix(2000000000));
