"use strict";

const frozen = Object.freeze({ a: 1 });
const getterOnly = { get a() {} };

assertThrows(TypeError, () => (frozen.a = 2), "Cannot assign to read only property 'a' of object '#<Object>'");
assertThrows(TypeError, () => (frozen.b = 2), "Cannot add property b, object is not extensible");
assertThrows(TypeError, () => (getterOnly.a = 2), "Cannot set property a of #<Object> which has only a getter");
assertThrows(TypeError, () => ("text".a = 2), "Cannot create property 'a' on string 'text'");
assertThrows(TypeError, () => delete [].length, "Cannot delete property 'length' of [object Array]");
