// Comes before Octane's own files, and gives every engine the same shell functions.
// Octane itself falls back from `performance.now` to `Date.now`, which coarsens only the latency scores.
var print = console.log.bind(console);
var read = function (name) {
  throw new Error('a benchmark tried to read ' + name);
};

// Prints a line `NAME: text` for each result, and `done` only if every check of the program held.
function runOctane(describe) {
  var log = print;
  BenchmarkSuite.RunSuites({
    NotifyResult: function (name, score) {
      log(name + ': ' + describe(score));
    },
    NotifyError: function (name, error) {
      throw error instanceof Error ? error : new Error(name + ': ' + error);
    },
  });
  log('done');
}
