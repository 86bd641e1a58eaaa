measure('fields and super', (n) => {
  class Point {
    z = 0;
    constructor(x) { this.x = x; }
    sum() { return this.x + this.z; }
  }
  class Pixel extends Point {
    alpha = 1;
    sum() { return super.sum() + this.alpha; }
  }
  const kept = new Array(16);
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if ((kept[i & 15] = new Pixel(i)).sum() === i + 1) count++;
    return count;
  };
});

measure('private members', (n) => {
  class Counter {
    #value;
    constructor(value) { this.#value = value; }
    #step() { return ++this.#value; }
    get next() { return this.#step(); }
    static is(object) { return #value in object; }
  }
  const kept = new Array(16);
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) {
      const counter = (kept[i & 15] = new Counter(i));
      if (Counter.is(counter) && counter.next === i + 1) count++;
    }
    return count;
  };
});

measure('polymorphic calls and instanceof', (n) => {
  class Shape {}
  const classes = range(4).map((k) => class extends Shape { kind() { return k; } });
  const shapes = range(n).map((i) => new classes[i & 3]());
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (shapes[i] instanceof Shape && shapes[i].kind() === (i & 3)) count++;
    return count;
  };
});

measure('definition', (n) => {
  class Base {}
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) {
      const Made = class extends Base {
        static id = i;
        get id() { return Made.id; }
      };
      if (new Made().id === i) count++;
    }
    return count;
  };
}, [10, 1000]);
