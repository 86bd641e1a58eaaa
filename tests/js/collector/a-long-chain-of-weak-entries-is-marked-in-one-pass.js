// Each value is the key of the entry before it, which is the worst order for a collector that goes round until nothing changes.
const LENGTH = 200_000;
const map = new WeakMap();
let key = {};
for (let i = 0; i < LENGTH; i++) {
  const earlier = {};
  map.set(earlier, key);
  key = earlier;
}

// Enough that survives to bring on a full collection.
const kept = [];
for (let i = 0; i < 64; i++) kept.push(new Array(1 << 17).fill(i));

let count = 0;
while ((key = map.get(key))) count++;
assertEqual(count, LENGTH);
