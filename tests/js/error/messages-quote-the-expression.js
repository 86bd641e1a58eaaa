const holder = { inner: {}, one: () => 1 };
let missing;

assertThrows(TypeError, () => holder.inner.run(), "holder.inner.run is not a function");
assertThrows(TypeError, () => holder.one(")", [2])(), "holder.one(...) is not a function");
assertThrows(TypeError, () => (0, holder.run)(), "(0 , holder.run) is not a function");
assertThrows(TypeError, () => new holder.one(), "holder.one is not a constructor");
assertThrows(TypeError, () => [...holder.inner], "holder.inner is not iterable");
assertThrows(TypeError, () => [1].map("text"), 'string "text" is not a function');
assertThrows(
  TypeError,
  () => {
    const { first } = missing;
  },
  "Cannot destructure property 'first' of 'missing' as it is undefined.",
);
