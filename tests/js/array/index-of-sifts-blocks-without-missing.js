const wanted = [7, -7, 7.5, 2 ** 40, 1 + 2 ** -40, {}, null, true, Symbol.iterator];
for (const value of wanted) {
  for (const filler of [1, 1 + 2 ** -41, 'text']) {
    for (const index of [0, 1, 7, 8, 15, 16, 18]) {
      const array = new Array(19).fill(filler);
      assertEqual(array.includes(value), false);
      array[index] = value;
      assertEqual(array.indexOf(value), index);
      assertEqual(array.lastIndexOf(value), index);
    }
  }
}

// An integer may be stored as a double.
const halves = Array.from({ length: 40 }, (_, i) => i * 0.5);
assertEqual(halves.indexOf(9), 18);
