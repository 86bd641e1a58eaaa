const nest = (innermost, wrap) => Array.from({ length: 100000 }).reduce(wrap, innermost);

assertThrows(RangeError, () => nest({}, (target) => new Proxy(target, {})).missing);
assertThrows(RangeError, () => nest([].values(), (iterator) => iterator.drop(0)).next());
const heir = {};
Object.setPrototypeOf(heir, new Proxy(heir, {}));
assertThrows(RangeError, () => heir.missing);
assertThrows(RangeError, () => 'missing' in heir);
assertThrows(RangeError, () => (heir.missing = 1));
const cyclic = [];
cyclic.push(cyclic);
assertThrows(RangeError, () => cyclic.flat(Infinity));
