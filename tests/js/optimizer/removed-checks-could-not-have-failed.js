const operands = ["a", "(a & 0xffff)", "(a >> 16)", "(a >>> 1)", "(a >>> 31)", "(a % 7)", "((a & 255) << 23)", "((a & 3) - 1)", "bytes[a & 7]"];
const edges = [0, 1, -1, 65535, -65536, 2 ** 31 - 1, -(2 ** 31)];
const bytes = Int8Array.of(0, 1, -128, 127, 4, 5, 6, -1);
for (const left of operands) {
  const results = operands.flatMap((it) => ["+", "-", "*"].map((operator) => `${left} ${operator} ${it.replace(/\ba\b/, "b")}`));
  const source = `return [${results}, bytes[${left}], a < b ? a + 1 : a - 1];`;
  const [hot, cold] = ["", "// cold"].map((note) => new Function("a", "b", "bytes", source + note));
  for (let i = 0; i < 900; i++) hot(i % 2 ? 0 : 2, 1, bytes);
  for (const a of edges) for (const b of edges) assertEqual(hot(a, b, bytes), cold(a, b, bytes));
}

function total(view, from, step) {
  let sum = 0;
  for (let i = from; i < view.length; i += step) sum += view[i];
  return sum;
}
for (let i = 0; i < 900; i++) total(bytes, 0, 1);
assertEqual(total(bytes, -1, 1), NaN);
