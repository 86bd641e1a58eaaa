let state = 1;
const random = (limit) => (state = (state * 48271) % 0x7fffffff) % limit;

const texts = ['9007199254740993', '9007199254740993.001', '9007199254740995', '4503599627370496.5', '4503599627370497.5'];
texts.push('9999999999999999999', '0.999999999999999999', '1.000000000000000111', '1.000000000000000112', '-0', '-0.0');
for (let round = 0; round < 1500; round++) {
  const digits = Array.from({ length: 1 + random(21) }, (_, index) => (index ? random(10) : 1 + random(9))).join('');
  const point = random(digits.length + 1);
  texts.push((random(2) ? '-' : '') + (point === digits.length ? digits : `${digits.slice(0, point) || 0}.${digits.slice(point)}`));
}
for (const text of texts) assertEqual(JSON.parse(text), Number(text));
