// message: `box.value` is megamorphic: it saw at least 7 shapes that differ in their prototypes
// advice: Make the class or prototype once
const define = () => class Box { value = 1; }; // made
const make = () => new (define())();
// fix: const Box = define(), make = () => new Box();
let total = 0;
for (let i = 0; i < 10; i++) {
  const box = make();
  total += box.value; // here
}
console.log(total);
