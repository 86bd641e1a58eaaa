// Converting an argument can recompile the regular expression.
let regexp = /a/g;
assertEqual("ab".replace(regexp, { toString: () => (regexp.compile("b", "g"), "-") }), "a-");

// A replacement function cannot change which matches are replaced.
regexp = /(a)/g;
assertEqual("aab".replace(regexp, (_, a) => (regexp.compile("(b)(c)?"), a + a)), "aaaab");

assertThrows(TypeError, () => "a".replace(Object.freeze(/a/g), ""));

regexp = /a/;
regexp.exec = () => null;
assertEqual([regexp.test("a"), "a".match(regexp), "a".search(regexp)], [false, null, -1]);

const { exec } = RegExp.prototype;
let calls = 0;
RegExp.prototype.exec = function (text) {
  calls++;
  return exec.call(this, text);
};
assertEqual("a-b".split(/-/), ["a", "b"]);
assertEqual("aa".replace(/a/g, "$&$&"), "aaaa");
assertEqual(calls, 6);
