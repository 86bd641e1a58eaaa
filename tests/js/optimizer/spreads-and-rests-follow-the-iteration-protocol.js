const list = (...values) => values.join();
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
  same(spread([i, 2]), `${i},2`);
  same(apply([i, 2]), `${i},2`);
  same(tail([0, i]).join(), `${i}`);
  same(tail([]).length, 0);
  same(pairs([i].entries()), `0:${i} `);
  same(characters(i < 3000 ? 'ab' : 'a😀\ud800'), i < 3000 ? 22 : 43);
}

same(1 in tail([0, 1, , 3]), true);
same(tail('a😀b').join(), '😀,b');
same(apply({ length: 2, 0: 'a', 1: 'b' }), 'a,b');
same(pairs([1, , 3].entries()), '0:1 1:undefined 2:3 ');
same(pairs(new Uint8Array([7, 8]).entries()), '0:7 1:8 ');
same(pairs(new Map([['a', 1]])), 'a:1 ');

const growing = [1];
Object.defineProperty(growing, 1, { get: () => growing.push(3) - 1 });
same(spread(growing), '1,2,3');
same(spread(Object.assign([1], { *[Symbol.iterator]() { yield 9; } })), '9');

const set = new Set([1, 2, 3, 4]), values = set.values();
values.next();
set.delete(3);
same(spread(values), '2,4');
set.add(5);
same(values.next().done, true);
const map = new Map([[1, 'a'], [2, 'b']]);
same([0, ...map.keys(), ...map.values(), ...map].join(' '), '0 1 2 a b 1,a 2,b');
