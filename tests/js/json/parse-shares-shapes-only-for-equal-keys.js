const text = '[{"a":1,"b":2},{"b":3,"a":4},{"a":5,"a":6},{"a":7},{"a":8,"0":9},{"a":1,"0":2},{"axxb":1},{"ayxb":2}]';
assertEqual(JSON.stringify(JSON.parse(text)), text.replace('"a":5,', "").replace(/("a":\d),("0":\d)/g, "$2,$1"));

const many = JSON.stringify(Object.fromEntries(Array.from({ length: 300 }, (_, i) => ["k" + i, i])));
assertEqual(JSON.stringify(JSON.parse(`[${many},${many}]`)), `[${many},${many}]`);

const deep = JSON.parse("[".repeat(20000) + "]".repeat(20000));
assertEqual(deep.length, 1);
