// The sizes share it, so that the second does not repeat the texts of the first.
let serial = 0;

measure('direct, same text', (n) => {
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (eval('i + 1') === i + 1) count++;
    return count;
  };
}, [10, 1000]);

measure('indirect, new text', (n) => {
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if ((0, eval)(`${++serial} + 1`) === serial + 1) count++;
    return count;
  };
}, [10, 1000]);

measure('new Function, same text', (n) => {
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (new Function('a', 'b', 'return a + b')(i, 1) === i + 1) count++;
    return count;
  };
}, [10, 1000]);

measure('new Function, new text', (n) => {
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (new Function('a', `return a + ${++serial}`)(1) === serial + 1) count++;
    return count;
  };
}, [10, 1000]);

measure('with', (n) => {
  const scope = { step: 1 };
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) with (scope) count += step;
    return count;
  };
});
