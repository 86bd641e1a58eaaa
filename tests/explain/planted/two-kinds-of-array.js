// message: `values[0]` expected to index `Array`, got `Int32Array`
// advice: one kind of array
const first = (values) => values[0]; // here
for (let i = 0; i < 5000; i++) first([i]);
console.log(first(Int32Array.of(4)));
// fix: console.log(first(Array.of(4)));
