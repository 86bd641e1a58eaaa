// message: `counts[word] = i` put 1 object in dictionary mode, by adding `word20`
// advice: Use a `Map`
const counts = {};
// fix: const counts = new Map();
for (let i = 0; i < 100; i++) {
  const word = 'word' + i;
  counts[word] = i; // here, made
  // fix: counts.set(word, i);
}
console.log(counts.word7);
// fix: console.log(counts.get('word7'));
