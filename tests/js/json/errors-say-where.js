const fails = (text, message) => assertThrows(SyntaxError, () => JSON.parse(text), message);
fails("[", "Unexpected end of JSON input");
fails(undefined, '"undefined" is not valid JSON');
fails('{\n"a":1,}', "Expected double-quoted property name in JSON at position 8 (line 2 column 7)");
fails("[1,2,3,4,5,6,x,7,8,9,0,1,2]", `Unexpected token 'x', ..."2,3,4,5,6,x,7,8,9,0,"... is not valid JSON`);

const loop = { list: [] };
loop.list.push(loop);
const lines = [
  "Converting circular structure to JSON",
  "--> starting at object with constructor 'Object'",
  "|     property 'list' -> object with constructor 'Array'",
  "--- index 0 closes the circle",
];
assertThrows(TypeError, () => JSON.stringify(loop), lines.join("\n    "));
