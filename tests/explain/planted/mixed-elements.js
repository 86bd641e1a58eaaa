// message: `list[index]` expected an element like the earlier ones, got a string ("3")
// advice: elements of this array to one type
const list = [1, 2, '3'];
// fix: const list = [1, 2, 3];
const half = (list, index) => list[index] >> 1; // here
for (let i = 0; i < 5000; i++) half(list, i & 1);
console.log(half(list, 2));
