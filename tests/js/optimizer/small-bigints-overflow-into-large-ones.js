const operators = ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "<", "===", ">="];
const edges = [0n, -1n, 3n, 63n, 64n, -7n, 2n ** 62n, 2n ** 63n - 1n, -(2n ** 63n) + 1n, -(2n ** 63n), 2n ** 64n];
const outcome = (action) => {
  try {
    return action();
  } catch (error) {
    return error.name;
  }
};
for (const operator of operators) {
  const source = `let r = a ${operator} b; if (typeof r === "bigint") r--; return [r, -a];`;
  for (const a of edges) {
    const [hot, cold] = ["", "/* cold */"].map((note) => new Function("a", "b", `${source} ${note} // ${a}`));
    for (let i = 0n; i < 700n; i++) hot(i - 300n, (i & 7n) + 1n);
    for (const b of operator.length === 2 && operator[0] === operator[1] ? edges.slice(0, 6) : edges) {
      assertEqual(outcome(() => hot(a, b)), outcome(() => cold(a, b)));
    }
  }
}

// A BigInt that exists only in a register is made when the code is left.
function scaled(a, other) {
  const product = a * -3n;
  return other.x ? product : 0n;
}
for (let i = 0n; i < 2000n; i++) scaled(i, { x: 0 });
assertEqual(scaled(5n, { y: 0, x: 1 }), -15n);
