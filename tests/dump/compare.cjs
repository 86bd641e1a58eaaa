// Reads lines of [file, isModule, tree], and prints where each tree first differs from acorn's.
// Its arguments are acorn's folder and the file of lines. A source that acorn rejects is passed over.
const { readFileSync } = require("fs");
const acorn = require(process.argv[2]);

function difference(expected, actual, place) {
  if (expected instanceof RegExp) expected = {};
  if (typeof expected === "bigint" || expected === Infinity) expected = null;
  if (Object(expected) !== expected || Object(actual) !== actual) {
    return expected === actual ? undefined : `${place} is ${actual}, not ${expected}`;
  }
  if (expected.type) place = `${expected.type} at ${expected.start}`;
  for (const key of new Set([...Object.keys(expected), ...Object.keys(actual)])) {
    const found = difference(expected[key], actual[key], `${place}.${key}`);
    if (found) return found;
  }
}

let equal = 0;
for (const line of readFileSync(process.argv[3], "utf8").trim().split("\n")) {
  const [file, isModule, actual] = JSON.parse(line);
  let expected;
  try {
    expected = acorn.parse(readFileSync(file, "utf8"), { ecmaVersion: "latest", sourceType: isModule ? "module" : "script" });
  } catch {
    continue;
  }
  const found = difference(expected, actual, "the tree");
  if (found) console.log(`${file}: ${found}`);
  else equal++;
}
console.log(equal);
