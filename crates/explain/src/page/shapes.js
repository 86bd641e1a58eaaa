// The tree of shapes, from left to right. A run of shapes that nothing branches from is one box.

const MOST_BOXES = 400;
const BOX = { width: 158, height: 38, across: 196, down: 48, margin: 16 };

/** @typedef {{shapes: number[], children: Box[], depth: number, y: number}} Box */

/** @param {number} index Gives it and its ancestors, the root first. */
function lineage(index) {
  const shapes = [index];
  for (let next = data.shapes[index].parent; next !== null; next = data.shapes[next].parent) shapes.push(next);
  return shapes.reverse();
}

/** The shapes that the program made, by their class, with the most numerous first. */
function shapesByClass() {
  /** @type {Map<string, number[]>} */
  const classes = new Map();
  /** @type {string[]} */
  const names = [];
  data.shapes.forEach(({ parent, label, origin }, index) => {
    const name = (names[index] = parent === null ? label : names[parent]);
    if (origin && !classes.get(name)?.push(index)) classes.set(name, [index]);
  });
  return [...classes].sort((a, b) => b[1].length - a[1].length);
}

/**
 * The boxes that lead to some shapes, as many as fit, and whether that is all of them.
 * @type {(wanted: number[], marked: number[]) => {roots: Box[], isWhole: boolean}}
 */
function boxesFor(wanted, marked) {
  /** @type {Map<number | null, Set<number>>} */
  const children = new Map();
  for (const shape of wanted.flatMap(lineage)) {
    const { parent } = data.shapes[shape];
    children.set(parent, (children.get(parent) ?? new Set()).add(shape));
  }
  /** @type {Box} */
  const top = { shapes: [], children: [], depth: -1, y: 0 };
  const queue = [top];
  for (const box of queue) {
    for (const first of children.get(box.shapes.at(-1) ?? null) ?? []) {
      if (queue.length > MOST_BOXES) return { roots: top.children, isWhole: false };
      const shapes = [first];
      for (
        let last = first;
        box !== top && children.get(last)?.size === 1 && !marked.includes(last);
        shapes.push(last)
      ) {
        [last] = children.get(last) ?? [];
      }
      const child = { shapes, children: [], depth: box.depth + 1, y: 0 };
      box.children.push(child);
      queue.push(child);
    }
  }
  return { roots: top.children, isWhole: true };
}

/** @type {(box: Box, x: number, isMarked: boolean, open: (spot: Spot) => void) => SVGElement} */
function drawBox({ shapes, depth, y }, x, isMarked, open) {
  const labels = shapes.map((shape) => data.shapes[shape].label).join(', ');
  const { origin } = data.shapes[shapes[shapes.length - 1]];
  const box = svg(
    'g',
    { class: `box ${depth ? '' : 'root'} ${isMarked ? 'chosen' : ''}`, transform: `translate(${x} ${y})` },
    svg('title', {}, labels),
    svg('rect', { width: BOX.width, height: BOX.height, rx: 7 }),
    svg('text', { class: 'keys', x: 9, y: origin ? 16 : 23 }, shortened(depth ? `+ ${labels}` : labels, 19)),
  );
  if (!origin) return box;
  const [script, line] = origin;
  const place = `${shortened(data.scripts[script].name.replace(/.*[/\\]/, ''), 16)}:${line}`;
  return filled(box, {}, [svg('text', { class: 'action', x: 9, y: 31, click: () => open({ script, line }) }, place)]);
}

/** @type {(wanted: number[], marked: number[], open: (spot: Spot) => void) => void} */
function drawShapes(wanted, marked, open) {
  const { roots, isWhole } = boxesFor(wanted, marked);
  const picture = svg('svg', {});
  let [rows, right] = [0, 0];
  const draw = (/** @type {Box} */ box) => {
    const x = BOX.margin + box.depth * BOX.across;
    box.children.forEach(draw);
    box.y = box.children[0]?.y ?? BOX.margin + rows++ * BOX.down;
    right = Math.max(right, x + BOX.width);
    for (const { y } of box.children) {
      const [start, end, middle] = [x + BOX.width, x + BOX.across, x + (BOX.width + BOX.across) / 2];
      const [from, to] = [box.y + BOX.height / 2, y + BOX.height / 2];
      picture.append(svg('path', { d: `M${start} ${from}C${middle} ${from} ${middle} ${to} ${end} ${to}` }));
    }
    picture.append(drawBox(box, x, marked.includes(box.shapes[box.shapes.length - 1]), open));
  };
  roots.forEach(draw);
  filled(picture, { width: right + BOX.margin, height: rows * BOX.down + 2 * BOX.margin }, []);
  const remark = !roots.length
    ? 'The program made no shapes.'
    : isWhole
      ? ''
      : `The ${MOST_BOXES} boxes nearest the roots.`;
  part('shapes').replaceChildren(remark && html('p', { class: 'empty' }, remark), picture);
}
