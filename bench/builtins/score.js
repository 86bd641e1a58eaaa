// Comes last in a timed script.
runCases(4, 15);
