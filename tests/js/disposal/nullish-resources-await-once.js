async function turnsTakenBy(body) {
  let turns = 0;
  const tick = () => ++turns < 9 && Promise.resolve().then(tick);
  Promise.resolve().then(tick);
  const result = await body(() => turns);
  for (let i = 0; i < 10; i++) await 0;
  return result;
}

(async () => {
  const real = { [Symbol.asyncDispose]() {} };
  assertEqual(await turnsTakenBy(async (now) => { { await using a = null; } return now(); }), 1);
  assertEqual(await turnsTakenBy(async (now) => { { await using a = null, b = null; await using c = null; } return now(); }), 1);
  assertEqual(await turnsTakenBy(async (now) => { { await using a = null, b = real, c = null; } return now(); }), 1);
  assertEqual(await turnsTakenBy(async (now) => { { await using a = real, b = real; } return now(); }), 2);
  assertEqual(await turnsTakenBy(async (now) => { x: { using a = null; break x; await using b = null; } return now(); }), 0);

  // The await comes before a synchronous resource is disposed of.
  const order = async (now) => {
    let disposedAt;
    {
      using a = { [Symbol.dispose]: () => (disposedAt = now()) };
      await using b = null;
    }
    return [disposedAt, now()];
  };
  assertEqual(await turnsTakenBy(order), [1, 1]);
})();
