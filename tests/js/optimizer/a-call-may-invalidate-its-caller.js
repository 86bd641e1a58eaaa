var scale = (x) => x * 2;
class Box {
  get size() { return 1; }
}
function measure(box, change) {
  const before = scale(box.size);
  change();
  return before + scale(box.size);
}
const changes = [() => {}, function () {}, Math.random, Object];
for (let i = 0; i < 5000; i++) assertEqual(measure(new Box(), changes[i & 3]), 4);
assertEqual(measure(new Box(), () => Object.defineProperty(Box.prototype, "size", { value: 10 })), 22);
for (let i = 0; i < 5000; i++) assertEqual(measure(new Box(), changes[i & 3]), 40);
assertEqual(measure(new Box(), () => (scale = (x) => x)), 30);
