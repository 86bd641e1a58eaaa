// message: `sequence.length` is polymorphic: it saw 2 shapes of different types
// advice: one type of value
const sequences = ['ab', ['c']];
// fix: const sequences = [['a', 'b'], ['c']];
for (const sequence of sequences) console.log(sequence.length); // here
