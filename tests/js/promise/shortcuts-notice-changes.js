async function countCalls(install, work) {
  let calls = 0;
  const undo = install(() => calls++);
  const done = work();
  await null;
  undo();
  await done;
  return calls;
}

function patchThen(count) {
  const then = Promise.prototype.then;
  Promise.prototype.then = function (...handlers) {
    count();
    return then.apply(this, handlers);
  };
  return () => (Promise.prototype.then = then);
}

(async () => {
  for (let i = 0; i < 20; i++) assertEqual(await Promise.all([i, Promise.resolve(1)]), [i, 1]);

  const own = Object.assign(Promise.resolve(1), { then: (resolve) => resolve(2) });
  assertEqual(await Promise.all([own]), [2]);

  assertEqual(await countCalls(patchThen, () => Promise.all([1, 2])), 2);
  assertEqual(await countCalls(patchThen, () => new Promise((resolve) => resolve(Promise.resolve()))), 1);
})();
