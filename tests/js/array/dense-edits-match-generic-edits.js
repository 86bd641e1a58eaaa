// A proxy takes the generic path, so it is the model for the same edits on a dense array.
let seed = 1;
const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const dense = [];
const model = new Proxy([], {});

for (let round = 0; round < 1500; round++) {
  const items = Array.from({ length: random(4) }, (_, i) => ({ round, i }));
  const [start, end] = [random(24) - 6, random(24) - 6];
  const edit = [
    (a) => a.push(...items),
    (a) => a.unshift(...items),
    (a) => a.pop(),
    (a) => a.shift(),
    (a) => a.splice(start, end % 4, ...items),
    (a) => a.reverse().length,
    (a) => a.fill(round, start, start + 2).length,
    (a) => a.copyWithin(start, end, end + 3).length,
    (a) => a.slice(start, end),
    (a) => a.concat(items, round),
    (a) => [a.indexOf(undefined), a.includes(undefined), a.lastIndexOf(a[start], end)],
    (a) => delete a[Math.abs(start)],
  ][random(12)];
  assertEqual(edit(dense), edit(model));
  assertEqual(dense, model);
  assertEqual(Object.keys(dense), Object.keys(model));
}
