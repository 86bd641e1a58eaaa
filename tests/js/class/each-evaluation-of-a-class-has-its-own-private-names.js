const make = () => class extends (function (object) { return object; }) {
  #value = 1;
  shown = 2;
  static write(object, value) { return (object.#value = value); }
  static has(object) { return #value in object; }
};
const classes = [make(), make(), make()];
for (let i = 0; i < 3000; i++) {
  const [Own, Other] = [classes[i % 3], classes[(i + 1) % 3]];
  const object = new Own({ [`key${i % 12}`]: 0, set shown(_) { throw new Error('a field is defined, not assigned'); } });
  assertEqual(object.shown, 2);
  assertEqual(Own.write(object, i), i);
  assertEqual(Own.has(object) && !Other.has(object), true);
  if (i % 100 === 0) {
    assertThrows(TypeError, () => Other.write(object, 0));
    assertThrows(TypeError, () => new Own(object));
  }
}
