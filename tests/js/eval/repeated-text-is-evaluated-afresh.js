const tag = (strings) => strings;
const evaluate = (text, x) => eval(text);
assertEqual(evaluate('tag`a`') !== evaluate('tag`a`'), true);

const closures = [];
for (let i = 0; i < 2000; i++) closures.push(evaluate('let own = x; () => own++', i));
closures.forEach((closure, i) => assertEqual(closure(), i));
assertEqual((0, eval)('typeof x') + evaluate('typeof x', 1), 'undefinednumber');
