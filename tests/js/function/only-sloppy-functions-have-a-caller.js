assertEqual(function () {}.caller, null);
assertEqual(function () {}.arguments, null);
assertThrows(TypeError, () => (() => {}).caller);
assertThrows(TypeError, () => class {}.arguments);

function who() {
  return who.caller;
}
function sloppy() {
  return [who(), [0].map(who)[0], eval("who()")];
}
function strict() {
  "use strict";
  return who();
}
function given(first) {
  return Array.from(given.arguments);
}
function pass(value) {
  return given(value, 2, 3);
}
for (let i = 0; i < 5000; i++) {
  assertEqual([who(), strict(), sloppy()], [null, null, [sloppy, sloppy, sloppy]]);
  assertEqual(pass(i), [i, 2, 3]);
}
