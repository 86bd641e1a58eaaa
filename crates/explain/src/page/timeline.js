// The run from left to right: what the time went to, the tiers of the hottest functions, deoptimizations and collections.

const ACTIVITIES = ['interpreter', 'baseline', 'optimizer', 'builtin', 'compilers', 'collector'];
const CHART = { left: 128, height: 36, lane: 14 };

/** @param {number} width */
function tickStep(width) {
  const rough = (report.durationMs * 110) / width;
  const power = 10 ** Math.floor(Math.log10(rough));
  return power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
}

/** @param {number} width */
function activityBands(width) {
  const { slices } = data.timeline;
  const step = width / slices.length;
  // Each band reaches the floor, and is drawn behind those below it.
  return ACTIVITIES.map((activity, column) => {
    const tops = slices.map((shares) => shares.slice(0, column + 1).reduce((sum, share) => sum + share));
    const outline = tops.map((top) => `V${(CHART.height * (1 - Math.min(top, 1))).toFixed(1)}h${step}`).join('');
    return svg('path', { class: activity, d: `M${CHART.left} ${CHART.height}${outline}V${CHART.height}z` });
  }).reverse();
}

/** @type {(open: (spot: Spot, listings?: Listings) => void) => void} */
function drawTimeline(open) {
  const width = Math.max(part('timeline').clientWidth - CHART.left, 100);
  const end = Math.max(report.durationMs, 0.001);
  const xOf = (/** @type {number} */ moment) => CHART.left + (width * moment) / end;
  const marks = [svg('text', { y: CHART.height / 2 + 4 }, 'Time spent in'), ...activityBands(width)];
  let y = CHART.height + 5;
  /** @type {(start: number, length: number, attributes: Attributes, title: string) => void} */
  const bar = (start, length, attributes, title) => {
    const size = {
      x: Math.min(xOf(start), xOf(end) - 2),
      y,
      width: Math.max(2, (width * length) / end),
      height: CHART.lane - 4,
    };
    marks.push(svg('rect', { ...size, ...attributes }, svg('title', {}, title)));
  };
  /** @type {(label: string, attributes?: Attributes) => void} */
  const endLane = (label, attributes) => {
    marks.push(svg('text', { y: y + 9, ...attributes }, shortened(label, 19)));
    y += CHART.lane;
  };

  for (const { function: index, tiers } of data.timeline.lanes) {
    const listings = data.functions[index];
    tiers.forEach(([start, tier], at) =>
      bar(start, (tiers[at + 1]?.[0] ?? end) - start, { class: tier }, `${listings.name}: ${tier} from ${time(start)}`),
    );
    endLane(listings.name, {
      class: 'action',
      click: () => open({ script: listings.script, line: listings.start[0] }, listings),
    });
  }
  for (const { timeMs, place, message, function: name } of report.deoptimizations) {
    bar(timeMs, 0, { class: 'deoptimization action', click: () => place && open(place) }, `${name}: ${message}`);
  }
  endLane('Deoptimizations');
  for (const [kind, start, length] of data.timeline.pauses)
    bar(start, length, { class: 'collector' }, `${kind}: ${time(length)}`);
  endLane('Collections');

  const step = tickStep(width);
  const ticks = Array.from({ length: Math.ceil((end * (1 - 45 / width)) / step) }, (_, index) => index * step);
  const axis = ticks.flatMap((moment) => [
    svg('line', { x1: xOf(moment), x2: xOf(moment), y2: y + 11 }),
    svg('text', { x: xOf(moment) + 4, y: y + 10 }, `${Number(moment.toPrecision(6))} ms`),
  ]);
  part('timeline').replaceChildren(
    filled(svg('svg', { width: CHART.left + width, height: y + 14 }), {}, [...axis, ...marks]),
  );
  part('legend').replaceChildren(...ACTIVITIES.map((activity) => html('span', { class: activity }, activity)));
}
