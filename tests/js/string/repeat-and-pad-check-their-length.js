for (const count of [0, 1, 2, 1365, 1366, 2731, 10001]) {
  assertEqual("ab\u0100".repeat(count), Array(count + 1).join("ab\u0100"));
}
assertEqual("x".padStart(10001, "abc").slice(-6), "cabcax");
assertEqual("x".padEnd(9000, "a".repeat(5000) + "b").indexOf("b"), 5001);
assertEqual("ab".repeat(2 ** 27).length, 2 ** 28);
assertEqual("".repeat(2 ** 40), "");
assertThrows(RangeError, () => "ab".repeat(2 ** 29), "Invalid string length");
assertThrows(RangeError, () => "a".padEnd(2 ** 53), "Invalid string length");
