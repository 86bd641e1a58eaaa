const cyclic = [1, 2];
cyclic.push([cyclic, 3]);
assertEqual(cyclic.join("-"), "1-2-,3");

const failing = [Symbol()];
assertThrows(TypeError, () => failing.join());
failing[0] = 1;
assertEqual(failing.join(), "1");

assertEqual(["a".repeat(30) + "b".repeat(30), "\u0100", ""].join("+").slice(58), "bb+\u0100+");
assertThrows(RangeError, () => new Array(2 ** 20).fill("").join("x".repeat(2 ** 20)), "Invalid string length");
