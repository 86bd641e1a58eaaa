// Under --stress=gc the old generation is marked in small pieces, between these steps.
const SIZE = 9000;
const boxes = Array.from({ length: SIZE }, (_, id) => ({ id }));
const byId = new Map(boxes.map(({ id }) => [id, [id]]));
const notes = new WeakMap(boxes.map((box) => [box, { of: box.id }]));
const cells = [{ held: { id: -1 } }, { held: null }];
const grown = Array.from({ length: 400 }, () => ({}));

for (let step = 0; step < 400; step++) {
  if (step % 3 === 0) boxes.reverse();
  if (step % 3 === 1) boxes.unshift(boxes.pop());
  if (step % 3 === 2) boxes.push(boxes.shift());
  const [from, to] = [cells[step % 2], cells[(step + 1) % 2]];
  [to.held, from.held] = [from.held, null];
  const entry = byId.get(step);
  byId.delete(step);
  byId.set(step, entry);
  // The only code that names these shapes dies at once.
  new Function('object', `object.first${step % 50} = ${step}; object.second = {};`)(grown[step]);
  new Array(2000).fill(step);
}

assertEqual(boxes.reduce((sum, box) => sum + box.id, 0), (SIZE * (SIZE - 1)) / 2);
assert(boxes.every((box) => notes.get(box).of === box.id && byId.get(box.id)[0] === box.id));
assertEqual(cells[0].held.id, -1);
assert(grown.every((object, step) => Object.keys(object).join() === `first${step % 50},second`));
