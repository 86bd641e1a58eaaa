// message: `point.x` expected `{x, y}`, got `{y, x}`
// advice: in the same order everywhere, as in `{x, y}`
const across = (point) => point.x; // here
for (let i = 0; i < 5000; i++) across({ x: i, y: 0 }); // made
console.log(across({ y: 1, x: 2 })); // made
// fix: console.log(across({ x: 2, y: 1 }));
