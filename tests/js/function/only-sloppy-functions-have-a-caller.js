assertEqual(function () {}.caller, null);
assertEqual(function () {}.arguments, null);
assertThrows(TypeError, () => (() => {}).caller);
assertThrows(TypeError, () => class {}.arguments);
