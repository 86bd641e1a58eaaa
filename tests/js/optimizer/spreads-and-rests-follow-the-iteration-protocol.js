const list = (...values) => values.join();
const bytes = new Uint8Array(2);
const spread = (iterable) => list(...iterable);
const apply = (values) => list.apply(null, values);
function tail(iterable) {
  const [, ...rest] = iterable;
  return rest;
}
function pairs(iterable) {
  let text = '';
  for (const [key, value] of iterable) text += `${key}:${value} `;
  return text;
}
function characters(text) {
  let count = 0;
  for (const character of text) count += character.length * 10 + 1;
  return count;
}

for (let i = 0; i < 5000; i++) {
  assertEqual(spread([i, 2]), `${i},2`);
  assertEqual(list(...bytes), '0,0');
  assertEqual(apply([i, 2]), `${i},2`);
  assertEqual(tail([0, i]).join(), `${i}`);
  assertEqual(tail([]).length, 0);
  assertEqual(pairs([i].entries()), `0:${i} `);
  assertEqual(characters(i < 3000 ? 'ab' : 'a😀\ud800'), i < 3000 ? 22 : 43);
}

assertEqual(1 in tail([0, 1, , 3]), true);
assertEqual(tail('a😀b').join(), '😀,b');
assertEqual(apply({ length: 2, 0: 'a', 1: 'b' }), 'a,b');
assertEqual(pairs([1, , 3].entries()), '0:1 1:undefined 2:3 ');
assertEqual(pairs(new Uint8Array([7, 8]).entries()), '0:7 1:8 ');
assertEqual(pairs(new Map([['a', 1]])), 'a:1 ');

const growing = [1];
Object.defineProperty(growing, 1, { get: () => growing.push(3) - 1 });
assertEqual(spread(growing), '1,2,3');
assertEqual(spread(Object.assign([1], { *[Symbol.iterator]() { yield 9; } })), '9');

const set = new Set([1, 2, 3, 4]), values = set.values();
values.next();
set.delete(3);
assertEqual(spread(values), '2,4');
set.add(5);
assertEqual(values.next().done, true);
const map = new Map([[1, 'a'], [2, 'b']]);
assertEqual([0, ...map.keys(), ...map.values(), ...map].join(' '), '0 1 2 a b 1,a 2,b');
