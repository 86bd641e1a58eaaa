const nest = (innermost, wrap, length = 100000) => Array.from({ length }).reduce(wrap, innermost);

assertThrows(RangeError, () => nest({}, (target) => new Proxy(target, {}), 400000).missing);
assertThrows(RangeError, () => nest([].values(), (iterator) => iterator.drop(0)).next());
const heir = {};
Object.setPrototypeOf(heir, new Proxy(heir, {}));
assertThrows(RangeError, () => heir.missing);
assertThrows(RangeError, () => 'missing' in heir);
assertThrows(RangeError, () => (heir.missing = 1));
assertThrows(RangeError, () => heir instanceof Error);
assertThrows(RangeError, () => Error.prototype.isPrototypeOf(heir));
assertThrows(RangeError, () => Object.prototype.__lookupGetter__.call(heir, 'missing'));
assertThrows(RangeError, () => { for (const key in heir); });
const cyclic = [];
cyclic.push(cyclic);
assertThrows(RangeError, () => cyclic.flat(Infinity));
