// Takes a library's file and an expression that is true once it has loaded. Prints the microseconds that V8 needs for a
// fresh context that evaluates `true`, and for one that runs both. Each script is compiled once, for all contexts.
const fs = require('node:fs');
const vm = require('node:vm');

const [file, expression, rounds, contexts] = process.argv.slice(2);

function time(...sources) {
  const scripts = sources.map((source) => new vm.Script(source));
  let best = Infinity;
  for (let round = 0; round < rounds; round++) {
    const start = performance.now();
    for (let i = 0; i < contexts; i++) {
      // An ordinary global object, without the interceptors that slow Node's default one.
      const context = vm.createContext(vm.constants.DONT_CONTEXTIFY);
      if (scripts.map((script) => script.runInContext(context)).pop() !== true) throw new Error('wrong result');
    }
    best = Math.min(best, ((performance.now() - start) * 1000) / contexts);
  }
  return best;
}

console.log(`${time('true')} ${time(fs.readFileSync(file, 'utf8'), expression)}`);
