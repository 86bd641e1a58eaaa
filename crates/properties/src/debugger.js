var values = [new Map([[1, 2n]]), new Proxy({}, {}), /é/u, new Error("\ud800"), Promise.resolve(1), new Uint8Array(3)];
class Box {
  #size = 1;
  get size() { return this.#size; }
}
function* count(limit) {
  for (let index = 0; index < limit; index++) yield () => index;
}
function work(box, ...rest) {
  const fixed = Symbol("😀");
  let total = 0;
  debugger;
  for (const next of count(2)) total += next() + box.size;
  try {
    with (box) throw size;
  } catch (thrown) {
    return [total, thrown, fixed, rest];
  }
}
work(new Box(), values);
(async () => { await work(new Box()); })();
