// The operation for a sort of `items`, whose order is checked against the least and the greatest of them.
function sorting(items, compare) {
  const order = compare ?? ((x, y) => (`${x}` < `${y}` ? -1 : 1));
  const least = items.reduce((best, item) => (order(item, best) < 0 ? item : best));
  const greatest = items.reduce((best, item) => (order(item, best) < 0 ? best : item));
  return () => {
    const sorted = items.toSorted(compare);
    return sorted[0] === least && sorted[sorted.length - 1] === greatest ? sorted.length : 0;
  };
}

measure('integers', (n) => sorting(random(n), (x, y) => x - y));
measure('fractions, descending', (n) => sorting(random(n).map((x) => x / 7), (x, y) => y - x));
measure('interleaved runs', (n) => sorting(shuffled(n), (x, y) => x - y));
measure('nearly in order', (n) => sorting(random(n).map((x, i) => (x % 50 ? i : x % n)), (x, y) => x - y));
measure('records by a field', (n) => sorting(random(n, 1000).map((age) => ({ age })), (x, y) => x.age - y.age));
measure('words', (n) => sorting(prose(n)));
measure('paths', (n) => sorting(prose(n).map((word, i) => ['/usr/share/doc', word, i].join('/'))));
measure('words by a function', (n) => sorting(prose(n), (x, y) => (x < y ? -1 : x > y ? 1 : 0)));
measure('integers as strings', (n) => sorting(random(n)));

measure('typed integers', (n) => {
  const a = Int32Array.from(random(n));
  const least = a.reduce((x, y) => Math.min(x, y));
  return () => (a.toSorted()[0] === least ? n : 0);
});

measure('typed, by a function', (n) => sorting(Float64Array.from(random(n)), (x, y) => y - x));
