// message: `point.x` is polymorphic: it saw 2 shapes with the same properties in different orders
// advice: Create the properties in the same order everywhere, as in `{x, y}`.
function norm(point) {
  return point.x * point.x + point.y * point.y; // here
}
const first = { x: 1, y: 2 }; // made
const second = { y: 3, x: 4 }; // made
// fix: const second = { x: 4, y: 3 };
console.log(norm(first) + norm(second));
