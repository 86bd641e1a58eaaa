const { add } = require("./add.node");

let sum = 0;
for (let i = 0; i < 1e6; i++) sum = add(sum, i);
console.log(sum);
