// A sticky attempt at each position does not use the search for candidates.
let seed = 1;
const pick = (choices) => choices[((seed = (seed * 48271) % 2147483647) >> 4) % choices.length];
const some = (count, choices) => Array.from({ length: count }, () => pick(choices)).join('');
for (let round = 0; round < 300; round++) {
  const source = some(1 + (round % 5), ['a', 'b', '[ab]', '[,;b]', '.', '\\0', ';', '\\w']);
  const text = some(20 + (round % 90), round % 2 ? 'abB,; \0' : 'abB,; \0\u6100\u3b00\u0161');
  const flags = pick(['', 'i']);
  const sticky = new RegExp(source, `${flags}y`);
  const expected = [];
  for (let at = 0; at < text.length; at++) {
    sticky.lastIndex = at;
    if (!sticky.test(text)) continue;
    expected.push(at);
    at = sticky.lastIndex - 1;
  }
  const found = [...text.matchAll(new RegExp(source, `${flags}g`))].map((match) => match.index);
  assertEqual(found.join(), expected.join());
}
