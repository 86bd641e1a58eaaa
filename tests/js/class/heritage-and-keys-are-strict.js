const frozen = Object.freeze({ key: 1 });
assertThrows(TypeError, () => class extends (delete frozen.key, Object) {});
assertThrows(TypeError, () => class { [frozen.key = 2]() {} });
assertThrows(ReferenceError, () => class extends (undeclared = Object) {});
assertThrows(TypeError, () => class { [NaN = 1]() {} });
assertThrows(TypeError, () => { with (frozen) (class { [key = 2]() {} }); });

var declared;
let lexical;
(class extends (declared = lexical = Object) {});
assertEqual([declared, lexical, delete frozen.key], [Object, Object, false]);
