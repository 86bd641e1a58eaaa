const deque = [];
for (let i = 1; i <= 3000; i++) {
  deque.unshift({ n: -i });
  deque.push({ n: i - 1 });
  deque.unshift(deque.shift());
  if (i % 7 === 0) deque.splice(2, 0, ...deque.splice(2, 3));
}
assertEqual(deque.length, 6000);
assert(deque.every(({ n }, i) => n === i - 3000));
