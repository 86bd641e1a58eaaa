const many = (count, piece, separator = '') => Array.from({ length: count }, (_, i) => piece(i)).join(separator);
const run = (source, x) => Function('x', source)(x);

assertEqual(run(`return ${many(100_000, () => 'x', '+')}`, 2), 200_000);
assertEqual(run(`return [${many(100_000, () => 'x', ',')}].length`, 0), 100_000);
assertEqual(run(`return {${many(100_000, (i) => `k${i}:x`, ',')}}.k99999`, 7), 7);

const variables = many(70_000, (i) => `var v${i}=x+${i};`);
assertEqual(run(`${variables} return v0 + v69999`, 1), 70_001);
assertEqual(run(`return [...function* () { ${variables} yield v0; yield v69999 }()]`, 1), [1, 70_000]);

assertEqual(run(`switch (x) { ${many(10_000, (i) => `case ${i}: return x + ${i};`)} }`, 9_999), 19_998);
assertEqual(run(`switch (x) { ${many(10_000, (i) => `case "k${i}": return ${i};`)} }`, 'k9999'), 9_999);
assertEqual(run(`return function* () { ${many(30_000, () => 'try { x++ } catch {}')} yield x }().next().value`, 0), 30_000);
