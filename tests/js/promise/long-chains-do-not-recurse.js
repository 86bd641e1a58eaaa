const LENGTH = 20_000;

(async () => {
  let chain = Promise.resolve(0);
  for (let i = 0; i < LENGTH; i++) chain = chain.then((count) => count + 1);
  assertEqual(await chain, LENGTH);

  const finished = (async function* () {
    await null;
  })();
  const results = await Promise.all(Array.from({ length: LENGTH }, () => finished.next()));
  assert(results.every((result) => result.done));
})();
