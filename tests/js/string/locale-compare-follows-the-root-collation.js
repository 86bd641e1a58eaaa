const sorted = [" ", "_", "-", "$", "10", "9", "a", "A", "\u00e1", "ab", "aB", "Ab", "b"];
assertEqual(sorted.toReversed().sort((a, b) => a.localeCompare(b)), sorted);
assertEqual("a\x01".localeCompare("a"), 0);
assertEqual("a\u0301".localeCompare("\u00e1"), 0);
