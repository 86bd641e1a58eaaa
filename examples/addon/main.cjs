// Usage: smallblock main.cjs PATH/TO/addon.node
const { add, Counter, countPrimes } = require(require("path").resolve(process.argv[2]));

console.log(add(2, 3));

const counter = new Counter();
console.log(counter.next(), counter.next());

try {
  add("2", 3);
} catch (error) {
  console.log(String(error));
}

countPrimes(10000).then((primes) => console.log(primes));
