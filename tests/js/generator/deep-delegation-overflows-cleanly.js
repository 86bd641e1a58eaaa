function* endless() {
  yield* endless();
}
assertThrows(RangeError, () => [...endless()]);

async function recurse() {
  await recurse();
}
recurse().then(
  () => assert(false),
  (error) => assert(error instanceof RangeError),
);
