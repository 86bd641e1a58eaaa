function crunch(n) {
  let hash = n;
  for (let i = 0; i < 1e5; i++) hash = Math.imul(hash, 31) ^ i;
  return hash;
}
function work(milliseconds) {
  let total = 0;
  for (const end = Date.now() + milliseconds; Date.now() < end; ) total ^= crunch(total);
  return total;
}
work(300);
