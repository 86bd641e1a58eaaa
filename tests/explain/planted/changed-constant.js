// message: `globalThis.scale = 3` changed `scale`, which optimized code took for constant
// advice: pass the value as an argument
globalThis.scale = 2;
const scaled = (value) => value * scale;
// fix: const scaled = (value, scale) => value * scale;
for (let i = 0; i < 5000; i++) scaled(i, 2);
globalThis.scale = 3; // here
// fix:
console.log(scaled(5, 3));
