// Comes last in a checking script: a short, fixed amount of work that still reaches each program's checks.
BenchmarkSuite.config.doWarmup = false;
BenchmarkSuite.config.doDeterministic = true;
BenchmarkSuite.suites.forEach(function (suite) {
  suite.benchmarks.forEach(function (benchmark) {
    // NavierStokes checks only its fifteenth frame.
    var least = suite.name === 'NavierStokes' ? 15 : 1;
    benchmark.deterministicIterations = Math.max(least, Math.ceil(benchmark.deterministicIterations / 50));
    benchmark.minIterations = 1;
    benchmark.rmsResult = null;
  });
});
runOctane(function () {
  return 'ok';
});
