function listing(items, change) {
  let text = "";
  for (const [key, value] of items) {
    change?.(key);
    text = `${text}${key}=${value};`;
  }
  return text;
}
const fresh = () => new Map([["a", 1], ["b", 2]]);
for (let i = 0; i < 1500; i++) assertEqual(listing(fresh(), () => {}), "a=1;b=2;");
const growing = fresh();
assertEqual(listing(growing, (key) => key.length < 4 && growing.set(`${key}é`, 0).delete("b")), "a=1;aé=0;aéé=0;aééé=0;");
assertEqual(listing(new Set(["xy"])), "x=y;");
assertEqual(listing(new Map([["😀", "z".repeat(200)]])).length, 204);

function firstTwo(iterable) {
  const [first, second] = iterable;
  return [first, second];
}
for (let i = 0; i < 1500; i++) assertEqual(firstTwo(i % 2 ? "😀bc" : new Set(["😀", "b"])), ["😀", "b"]);
assertEqual(firstTwo(""), [undefined, undefined]);

const many = new Function("x", `return \`${"${x++},".repeat(40)}\``);
for (let i = 0; i < 700; i++) assertEqual(many(0), `${[...Array(40).keys()]},`);

const letters = (text) => {
  const all = [];
  for (const letter of text) all.push(letter);
  return all;
};
for (let i = 0; i < 1500; i++) assertEqual(letters("aé€"), ["a", "é", "€"]);
assertEqual(letters("a😀\ud83d"), ["a", "😀", "\ud83d"]);
assertEqual(letters([1]), [1]);

const affixes = (text) => [text.startsWith("ab"), text.endsWith("b€"), text.endsWith("")];
for (let i = 0; i < 1500; i++) assertEqual(affixes(i % 2 ? "ab€" : "ab" + "x".repeat(30)), [true, i % 2 === 1, true]);
assertEqual(affixes("a"), [false, false, true]);
