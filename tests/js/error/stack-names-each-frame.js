const namesIn = (error) => [...error.stack.matchAll(/^    at (.*) \(/gm)].map((match) => match[1]);

class Failure extends Error {}
class Widget {
  constructor() {
    this.error = new Failure("no");
  }
  static make() {
    return [0].map(function each() {
      return new Widget();
    })[0];
  }
}
assertEqual(namesIn(Widget.make().error).slice(0, 4), ["new Widget", "each", "Array.map", "Widget.make"]);

function hidden(target) {
  Error.captureStackTrace(target, hidden);
  return target;
}
function shown() {
  return hidden({});
}
assertEqual(namesIn(shown())[0], "shown");
assertThrows(TypeError, () => Error.captureStackTrace(Object.freeze({})));

const assigned = new Error();
assigned.stack = 1;
assertEqual(assigned.stack, 1);

Error.prepareStackTrace = (error, sites) => [sites[0].getLineNumber(), sites[0].getColumnNumber(), typeof new Error().stack];
assertEqual(["😀", new Error()][1].stack, [31, 20, "string"]);
delete Error.prepareStackTrace;

Error.stackTraceLimit = 0;
assertEqual(new RangeError("bare").stack, "RangeError: bare");
Error.stackTraceLimit = undefined;
assertEqual(new Error().stack, undefined);
