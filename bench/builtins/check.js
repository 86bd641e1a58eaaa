// Comes last in a checking script: one batch of each case.
runCases(1, 0);
