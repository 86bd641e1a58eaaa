const { setTimeout: sleep, setImmediate: turn } = require("timers/promises");
const log = (text) => () => console.log(text);

process.on("exit", (code) => console.log("exit", code));
process.once("beforeExit", () => setTimeout(log("after beforeExit")));
process.on("uncaughtException", (error, origin) => console.log(origin, error.message));
process.on("unhandledRejection", (reason, promise) => console.log("rejected", reason, promise instanceof Promise));

Promise.resolve().then(() => (console.log("job"), process.nextTick(log("tick from a job"))));
queueMicrotask(log("microtask"));
process.nextTick(console.log, "tick", 1);
Promise.reject(1);
const late = Promise.reject(2);
process.nextTick(() => late.catch(log("caught in time")));
setTimeout(log("never"), 1e6).unref();
clearTimeout(+setTimeout(log("never")));

(async () => {
  await sleep(1);
  setImmediate(() => (console.log("immediate 1"), process.nextTick(log("its tick")), setImmediate(log("immediate 3"))));
  setImmediate(log("immediate 2"));
  clearImmediate(setImmediate(log("never")));
  (await turn(), await turn());
  setTimeout(() => (console.log("first"), Promise.resolve().then(log("between timers"))), 2);
  setTimeout(() => {
    throw new Error("from a timer");
  }, 2);
  setTimeout(console.log, 2, "third", 3);
  await sleep(2);
  let count = 0;
  await new Promise((resolve) =>
    setInterval(function () {
      console.log("interval", ++count);
      if (count < 2) setTimeout(log("inside the interval"), 1);
      else (clearInterval(this), resolve());
    }, 1),
  );
  const timer = setTimeout(() => (console.log("refreshed", count), count++ < 3 && timer.refresh()));
  console.log(
    timer.hasRef(),
    await require("util")
      .promisify(setTimeout)(0, "value")
      .then(() => "slept"),
  );
})();
