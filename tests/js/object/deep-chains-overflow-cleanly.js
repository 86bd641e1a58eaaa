const nest = (innermost, wrap) => Array.from({ length: 100000 }).reduce(wrap, innermost);

assertThrows(RangeError, () => nest({}, (target) => new Proxy(target, {})).missing);
assertThrows(RangeError, () => nest([].values(), (iterator) => iterator.drop(0)).next());
const cyclic = [];
cyclic.push(cyclic);
assertThrows(RangeError, () => cyclic.flat(Infinity));
