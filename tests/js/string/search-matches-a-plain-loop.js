// Texts of every length around a block, and long ones so full of false starts that the search changes its method.
let state = 1;
const random = (limit) => (state = (state * 48271) % 0x7fffffff) % limit;

const text = (length, letters) => Array.from({ length }, () => letters[random(letters.length)]).join('');

function check(haystack, needle) {
  const places = [];
  for (let at = 0; at + needle.length <= haystack.length; at++) if (haystack.startsWith(needle, at)) places.push(at);
  assertEqual(haystack.indexOf(needle), places[0] ?? -1);
  assertEqual(haystack.lastIndexOf(needle), places.at(-1) ?? -1);
  assertEqual(haystack.indexOf(needle, 3), places.find((at) => at >= 3) ?? -1);
}

for (const letters of ['ab', 'a\u0161', '\u6100\u0061\u6161']) {
  for (let length = 0; length < 52; length++) {
    for (const size of [1, 2, 5, 18]) {
      const haystack = text(length, letters);
      check(haystack, text(size, letters));
      check(haystack, haystack.slice(-size) || 'a');
    }
  }
  const [one, other] = letters;
  const needle = one.repeat(20) + other + one.repeat(20);
  for (const before of [0, 480, 511, 600]) {
    check(one.repeat(before) + needle + one.repeat(600 - before), needle);
    check(`${'.'.repeat(before)}${letters}${'.'.repeat(600 - before)}`, letters);
  }
  check(one.repeat(600), needle);
}
