const plain = /(\d+)(?<unit>px)?/d;
const global = /\d/g;
const run = (pattern, text) => [pattern.test(text), pattern.exec(text)];

for (let i = 0; i < 3000; i++) {
  const [isFound, match] = run(plain, i % 3 ? `at ${i}px` : 'none');
  assertEqual(isFound, i % 3 !== 0);
  if (isFound) assertEqual([match[1], RegExp.$1, match.groups.unit, match.indices[0][0]].join(), `${i},${i},px,3`);
  else assertEqual(match, null);
}

assertEqual(run(global, '12')[1][0], '2');
assertEqual(global.lastIndex, 2);
assertEqual(run(plain, { toString: () => '7' })[1][0], '7');

let reads = 0;
plain.lastIndex = { valueOf: () => reads++ };
run(plain, '1');
assertEqual(reads, 2);
