// The bytes of U+6100 and U+0161 hold an "a" at an odd offset, or beside a byte that is not zero.
const decoys = "\u6100\u0100\u0161".repeat(20);
assertEqual(decoys.indexOf("a"), -1);
assertEqual(decoys.lastIndexOf("a"), -1);
assertEqual((decoys + "a" + decoys).indexOf("a"), 60);
assertEqual((decoys + "a" + decoys).lastIndexOf("a"), 60);
assertEqual("abc".indexOf("\u0161"), -1);

// A long slice of a wide string stays wide, although it holds only Latin-1.
const plain = "x".repeat(40);
const wide = ("\u0100" + plain).slice(1);
assertEqual(("--" + plain).indexOf(wide), 2);
assert(plain.startsWith(wide));

assertEqual(("a".repeat(200000) + "b").indexOf("a".repeat(50000) + "b"), 150000);
const straddled = "\u0001".repeat(400000), needle = "\u0100".repeat(100000);
assertEqual((straddled + needle + straddled).indexOf(needle), 400000);
assertEqual((straddled + needle + straddled).lastIndexOf(needle), 400000);
