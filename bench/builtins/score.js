// Comes last in a timed script.
runCases(3, 80);
