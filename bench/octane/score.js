// Comes last in a scored script: Octane's own timing rules.
runOctane(String);
