// Drives lifetime.c.
const addon = require(process.argv[2]);

const say = (label, value) => console.log(`${label}: ${JSON.stringify(value)}`);
const turn = () => new Promise((resolve) => setTimeout(resolve, 0));
const outcomeOf = (start) => new Promise(start);

async function finalizers() {
  say("reference to a primitive", addon.make_references());
  const isDone = () => addon.finalized_kinds().slice(0, 4).every(Boolean) && addon.cleared_references()[0];
  for (let round = 0; round < 2000 && !isDone(); round++) {
    for (let count = 0; count < 20; count++) addon.make_garbage();
    globalThis.pressure = Array.from({ length: 20000 }, () => ({}));
    await turn();
  }
  say("finalized", addon.finalized_kinds());
  say("cleared", addon.cleared_references());
}

async function work() {
  say("work queued three times", await outcomeOf((done) => addon.work(done, 3)));
  const outcomes = [];
  await outcomeOf((done) => say("cancelling", addon.cancel((outcome) => outcomes.push(outcome) === 5 && done())));
  say("outcomes", outcomes.sort());
  process.once("uncaughtException", (error) => say("uncaught", error.message));
  await outcomeOf((done) => addon.work(() => { done(); throw new Error("from a completion"); }, 1));
}

async function threadsafeFunctions() {
  let sum = 0;
  await outcomeOf((done) => addon.stream((value) => (sum += value), done));
  say("streamed", sum);
  for (const delivers of [1, 0]) {
    const events = [];
    const each = (value) => (events.push(value), queueMicrotask(() => events.push("job")));
    await outcomeOf((done) => say("calling", addon.call_twice(each, done, delivers)));
    say("delivered", events);
  }
  await outcomeOf((done) => addon.call_twice(() => { throw new Error("only a warning"); }, done, 1));
  await outcomeOf((done) => say("aborting", addon.abort_queue(() => console.log("not reached"), done)));
  await turn();
  say("undelivered", addon.undelivered());
}

async function main() {
  await finalizers();
  await work();
  await threadsafeFunctions();
  const fatal = outcomeOf((done) => process.once("uncaughtException", done));
  addon.fatal_exception(new Error("fatal"));
  say("fatal exception", (await fatal).message);
  say("preparing", addon.prepare_shutdown(globalThis));
  process.on("exit", () => console.log("exit event"));
}

if (process.argv[3] === "fatal_error") addon.fatal_error();
main();
