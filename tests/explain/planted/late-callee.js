// message: `rule(value)` expected the function `keep`, got the function `negate`
// advice: a call of its own
const keep = (value) => value, negate = (value) => -value;
const apply = (rule, value) => 1 + rule(value); // here
for (let i = 0; i < 5000; i++) apply(keep, i);
console.log(apply(negate, 3));
// fix: console.log(1 + negate(3));
