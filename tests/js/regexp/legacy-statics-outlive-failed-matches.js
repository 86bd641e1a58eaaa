const state = () => [RegExp.$1, RegExp.$2, RegExp.lastParen, RegExp.leftContext, RegExp.rightContext, RegExp.input];
/(b)(c)/.test("abcd");
/(x)(x)(x)(x)/.test("none");
assertEqual(state(), ["b", "c", "c", "a", "d", "abcd"]);
"p-q".split(/-/);
assertEqual(state(), ["", "", "", "p", "q", "p-q"]);
