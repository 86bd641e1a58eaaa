// Keeps about 500 MB of small objects alive while replacing them, then lets them go.
// Run it with `--statistics`, and read `longest_pause` and `live_bytes`.

/** @typedef {{ id: number, next: Link | null }} Link */

const CHAINS = 2_000_000;
const LENGTH = 8;

/** @type {(id: number) => Link | null} */
function chain(id) {
  let head = null;
  for (let i = 0; i < LENGTH; i++) head = { id, next: head };
  return head;
}

const chains = new Array(CHAINS).fill(null);
let longestGap = 0;
let last = Date.now();
for (let step = 0; step < 5 * CHAINS; step++) {
  // A stride that is coprime to the count scatters neighbours over the heap.
  chains[(step * 1_000_003) % CHAINS] = chain(step);
  if (step % 256 === 0) {
    const now = Date.now();
    longestGap = Math.max(longestGap, now - last);
    last = now;
  }
}
console.log(`longest gap: ${longestGap} ms`);
