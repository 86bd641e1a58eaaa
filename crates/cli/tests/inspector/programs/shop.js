const prices = { apple: 2, pear: 3 };
function makeCart(owner) {
  const lines = [];
  return {
    add(name, count) {
      const cost = prices[name] * count;
      if (cost > 0) {
        let line = { owner, name, cost };
        lines.push(line);
      }
      let later = lines.length;
      return later * 2;
    },
  };
}
const cart = makeCart("Ann");
for (let count = 1; count <= 3; count++) {
  cart.add("apple", count);
}
try {
  cart.add("pear", 1n);
} catch (error) {
  console.warn(error.name);
}
debugger;
throw new RangeError("closed");
//# sourceMappingURL=shop.js.map
