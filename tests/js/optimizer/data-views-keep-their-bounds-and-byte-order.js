const view = new DataView(new ArrayBuffer(24), 3, 16);
const samples = { Int8: -5, Uint8: 250, Int16: -300, Uint16: 65000, Int32: -70000, Uint32: 4e9, Float32: 1.5, Float64: -0.1 };
for (const [name, value] of Object.entries(samples)) {
  const size = name.match(/\d+/) / 8;
  for (const order of ["", ", true", ", little"]) {
    const source = `view.set${name}(at, value${order}); return view.get${name}(at${order});`;
    const roundTrip = new Function("view", "at", "value", "little", source);
    for (let i = 0; i < 1200; i++) {
      const little = order === ", true" || (order !== "" && i % 2 === 0);
      assertEqual(roundTrip(view, i % 8, value, little), value);
      const bytes = [...new Uint8Array(globalThis[`${name}Array`].of(value).buffer)];
      if (i > 1190) assertEqual([...new Uint8Array(view.buffer, 3 + (i % 8), size)], little ? bytes : bytes.reverse());
    }
    assertEqual(roundTrip(view, 16 - size, value), value);
    assertThrows(RangeError, () => roundTrip(view, 17 - size, value));
    assertThrows(RangeError, () => roundTrip(view, -1, value));
  }
}
