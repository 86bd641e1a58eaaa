// message: `x + y` expected integers, got a string ("7")
// advice: Convert the value before it gets here
function add(x, y) {
  return x + y; // here
}
for (let i = 0; i < 5000; i++) add(i, 1);
console.log(Number(add(0, '7')));
// fix: console.log(add(0, Number('7')));
