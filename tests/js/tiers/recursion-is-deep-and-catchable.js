let depth;
class Chain {
  constructor() {
    depth++;
    this.next = new Chain();
  }
}
const recursions = {
  plain: function plain(a, b) {
    depth++;
    return plain(b, a) + 1;
  },
  method() {
    depth++;
    return this.method() + 1;
  },
  variadic: function variadic(...rest) {
    depth++;
    return variadic(rest.length) + 1;
  },
  construct: () => new Chain(),
};

// Later rounds run in whatever tier the earlier ones earned.
for (let round = 0; round < 4; round++) {
  for (const name in recursions) {
    depth = 0;
    assertThrows(RangeError, () => recursions[name](), "Maximum call stack size exceeded");
    assert(depth >= 10000, `${name} overflowed at ${depth} frames`);
  }
}
