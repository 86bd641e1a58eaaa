const readX = (x) => eval("x");
const readOtherX = (unused, x) => eval("x");
var x = "global";
for (let i = 0; i < 3; i++) assertEqual([readX(i), readOtherX(0, -1), (0, eval)("x")], [i, -1, "global"]);

const template = () => (0, eval)("((strings) => strings)`text`");
assert(template() !== template());
assert(Function("return 1") !== Function("return 1"));

// The same text, with the parameters ending elsewhere.
assertEqual(Function("/*\n) {\n*/", "return 1")(), 1);
assertThrows(SyntaxError, () => Function("/*", "*/\n) {\nreturn 1"));

// Enough sources to turn the cache over.
for (let i = 0; i < 2500; i++) assertEqual(eval(`${i % 1200}`), i % 1200);
