// Comes last in a checking script: one round of each case.
runCases(1, 0);
