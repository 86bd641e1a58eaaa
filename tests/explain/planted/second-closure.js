// message: The function was optimized for its only closure, and then another was made
// advice: make its closures before it is hot
const adder = (step) => (value) => value + step; // here
const one = adder(1);
// fix: const one = adder(1), two = adder(2);
for (let i = 0; i < 5000; i++) one(i);
const two = adder(2);
// fix:
console.log(two(5));
