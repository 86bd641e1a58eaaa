// message: `list[index]` expected an element at index 1, got a hole
// advice: Fill the array when it is made
const at = (list, index) => list[index]; // here
for (let i = 0; i < 5000; i++) at([1, 2, 3], i % 3);
console.log(at(new Array(3), 1));
// fix: console.log(at(new Array(3).fill(undefined), 1));
