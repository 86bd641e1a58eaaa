// message: `list[index]` expected an index below the length, 3, got 3
// advice: Compare the index with the length
const at = (list, index) => list[index]; // here
// fix: const at = (list, index) => (index < list.length ? list[index] : undefined);
const list = [1, 2, 3];
for (let i = 0; i < 5000; i++) at(list, i % 3);
console.log(at(list, 3));
