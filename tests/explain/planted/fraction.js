// message: `price * 2` expected integers, got 1.5
// advice: let other numbers reach this code from the start
const double = (price) => price * 2; // here
let start = 0;
// fix: let start = double(0.25);
for (let i = 0; i < 5000; i++) double(i);
console.log(double(1.5));
