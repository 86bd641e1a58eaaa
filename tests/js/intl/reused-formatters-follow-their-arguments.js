const date = new Date(2024, 1, 3, 14, 5, 6);
for (let round = 0; round < 2; round++) {
  assertEqual(date.toLocaleDateString("en"), "2/3/2024");
  assertEqual(date.toLocaleTimeString("en"), "2:05:06 PM");
  assertEqual(date.toLocaleDateString("de"), "3.2.2024");
  assertEqual("ä".localeCompare("z", "de"), -1);
  assertEqual("ä".localeCompare("z", "sv"), 1);
  assertEqual("a10".localeCompare("a9", "en"), -1);
  assertEqual("a10".localeCompare("a9", "en-u-kn"), 1);
  assertThrows(RangeError, () => (1).toLocaleString("not a tag"));
}

const options = { maximumFractionDigits: 1 };
assertEqual((0.25).toLocaleString("en", options), "0.3");
options.maximumFractionDigits = 2;
assertEqual((0.25).toLocaleString("en", options), "0.25");
