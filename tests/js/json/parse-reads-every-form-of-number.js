assertEqual(JSON.parse("[0, -0, 0.5, 1, 10, -7, 1e2, 1E-2, 0e+0]"), [0, -0, 0.5, 1, 10, -7, 100, 0.01, 0]);
assertEqual([JSON.parse("0"), JSON.parse('{"a":0,"b":[1]}').b], [0, [1]]);
for (const text of ["01", "-", "1.", "1e"]) assertThrows(SyntaxError, () => JSON.parse(text));
