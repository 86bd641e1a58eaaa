const object = {
  a: {
    toJSON() {
      delete object.b;
      Object.defineProperty(object, "c", { get: () => "getter" });
      object.added = 1;
      return 0;
    },
  },
  b: 1,
  c: 2,
};
assertEqual(JSON.stringify(object), '{"a":0,"c":"getter"}');

const array = [{ toJSON: () => (array.length = 0) }, 1];
assertEqual(JSON.stringify(array), "[0,null]");
assertEqual(JSON.stringify({ a: undefined, b: [], c: { d() {} } }, null, 1), '{\n "b": [],\n "c": {}\n}');
