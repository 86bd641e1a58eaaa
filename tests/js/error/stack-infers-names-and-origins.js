const framesOf = (error) => error.stack.split("\n    at ").slice(1).map((it) => it.replace(/[^ (]*\.js:\d+:\d+/, "here"));
const top = (error) => framesOf(error)[0];

const holder = { inner: {} };
const key = "chosen";
holder.inner.method = function () { return new Error(); };
holder[key] = function () { return new Error(); };
holder.alias = function own() { return new Error(); };
function Shape() { this.field = () => new Error(); }
Shape.prototype.area = function () { return new Error(); };

assertEqual(holder.inner.method.name, "");
assertEqual(top(holder.inner.method()), "holder.inner.method (here)");
assertEqual(top(holder.chosen()), "holder.<computed> [as chosen] (here)");
assertEqual(top(holder.alias()), "Object.own [as alias] (here)");
assertEqual(top(new Shape().area()), "Shape.area (here)");
assertEqual(top(new Shape().field()), "Shape.field (here)");
const fallback = holder.missing || function () { return new Error(); };
assertEqual([fallback.name, top(fallback())], ["", "fallback (here)"]);

function evaluate(source) { return eval(source); }
assertEqual(top(evaluate("new Error()")), "eval (eval at evaluate (here), <anonymous>:1:1)");
assertEqual(top(evaluate("eval(' new Error()')")), "eval (eval at <anonymous> (eval at evaluate (here)), <anonymous>:1:2)");
assertEqual(top(new Function("return new Error()")()), "eval (eval at <anonymous> (here), <anonymous>:3:8)");
assertEqual(top(evaluate("new Error()\n//# sourceURL=given\n")), "eval (given:1:1)");

async function fail() { await 0; return new Error(); }
const service = { async load() { return await fail().then((error) => error); } };
(async function main() {
  assertEqual(framesOf(await service.load()), ["fail (here)", "async Object.load (here)", "async main (here)"]);
  assertEqual(framesOf((await Promise.all([1, fail()]))[1]), ["fail (here)", "async main (here)"]);
})();
