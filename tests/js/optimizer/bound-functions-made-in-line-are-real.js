function pair(first, second) {
  return [this.tag, first, second];
}
function make(first, keeps) {
  const bound = pair.bind({ tag: "t" }, first);
  const result = bound(2);
  return keeps.it ? bound : result;
}
for (let i = 0; i < 2000; i++) assertEqual(make(i, { it: false }), ["t", i, 2]);
const kept = make(1, { other: 0, it: true });
assertEqual([kept(3), kept.name, kept.length, new kept(4)], [["t", 1, 3], "bound pair", 1, [undefined, 1, 4]]);
for (let i = 0; i < 2000; i++) make(i, { it: true });
Object.defineProperty(pair, "name", { value: "renamed" });
assertEqual(make(1, { it: true }).name, "bound renamed");
