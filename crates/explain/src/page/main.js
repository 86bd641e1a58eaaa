// The figures, the lists of findings and functions, and the ways between the page's parts.

const MOST_ENTRIES = 500;

const classes = shapesByClass();
const codeView = new CodeView((finding) => {
  control('filter').value = '';
  chooseFinding(finding);
  showEntries(0);
  document.querySelector('.entry.chosen')?.scrollIntoView({ block: 'nearest' });
});
/** @type {Finding | undefined} */
let chosenFinding;
let sideTab = 0;

function showFigures() {
  const { pipeline: code, inlineCaches: caches, collections: pauses } = report;
  const figures = [
    [time(report.durationMs), `${time(report.compilingMs)} compiling`],
    [count(code.scripts, 'script'), `${code.cachedScripts} from the cache`],
    [`${count(code.functionsRun, 'function')} ran`, `${code.functionsNeverCompiled} never compiled`],
    [
      `${code.optimizedCompilations} optimized`,
      `${code.baselineCompilations} baseline, ${code.discardedCompilations} discarded`,
    ],
    [`${caches.monomorphic} monomorphic`, `${caches.polymorphic} polymorphic, ${caches.megamorphic} megamorphic`],
    [
      count(pauses.minor + pauses.full, 'collection'),
      `${time(pauses.totalPauseMs)} paused, ${time(pauses.longestPauseMs)} at most`,
    ],
  ];
  part('figures').append(
    ...figures.map(([figure, detail]) => html('div', {}, html('dt', {}, figure), html('dd', {}, detail))),
  );
  part('title').textContent = data.title;
  document.title = `${data.title}: smallblock explain`;
}

/** @param {number} tab Zero for the code, and one for the shapes. */
function showMain(tab) {
  showTabs('main-tabs', ['Code', 'Shapes'], tab, showMain);
  part('code').hidden = part('scripts').hidden = tab !== 0;
  part('shapes').hidden = part('trees').hidden = tab !== 1;
  if (tab === 0) return;
  const marked = chosenFinding?.shapes.map(({ index }) => index) ?? [];
  drawShapes(classes[Number(control('trees').value)]?.[1] ?? marked, marked, openCode);
}

/** @type {(spot: Spot, listings?: Listings) => void} */
function openCode(spot, listings) {
  showMain(0);
  codeView.show(spot, listings);
}

/** @param {Finding | undefined} finding */
function chooseFinding(finding) {
  chosenFinding = finding;
  const options = classes.map(([name, shapes], value) =>
    html('option', { value }, `${shortened(name, 60)} (${shapes.length})`),
  );
  const own = finding?.shapes.length ? html('option', { value: -1 }, 'Those of the chosen finding') : '';
  part('trees').replaceChildren();
  filled(part('trees'), {}, [own, ...options]);
  if (finding) openCode(finding.place);
}

/** @type {(choose: () => void, isChosen: boolean, ...children: (Node | string)[]) => HTMLElement} */
function entry(choose, isChosen, ...children) {
  const click = () => {
    document.querySelector('.entry.chosen')?.classList.remove('chosen');
    element.classList.add('chosen');
    choose();
  };
  const keydown = (/** @type {Event} */ event) =>
    event.target === element && /** @type {KeyboardEvent} */ (event).key === 'Enter' && click();
  const element = html('div', { class: `entry ${isChosen ? 'chosen' : ''}`, tabindex: 0, click, keydown }, ...children);
  return element;
}

/** @param {Finding} finding */
function findingEntry(finding) {
  const { kind, place, also, shapes } = finding;
  /** @type {(words: string, places: Place[]) => (Node | string)[]} */
  const links = (words, places) =>
    places
      .slice(0, 8)
      .flatMap((other, index) => [
        index ? ', ' : words,
        link(`${other.script === place.script ? 'line ' : `${other.file}:`}${other.line}`, () => openCode(other)),
      ]);
  const elsewhere = [...new Map(also.map((other) => [other.line, other])).values()].filter(
    ({ line }) => line !== place.line,
  );
  return entry(
    () => chooseFinding(finding),
    finding === chosenFinding,
    html(
      'div',
      { class: 'head' },
      html('span', { class: `tag ${kind}` }, kind),
      html('span', { class: 'name faint', title: place.file }, `${finding.function}, line ${place.line}`),
      html('span', { class: 'faint', title: 'The time in the function' }, time(finding.functionMs)),
    ),
    html('p', {}, ...prose(finding.message)),
    html(
      'div',
      { class: 'more' },
      ...shapes.map(({ description, madeAt }) =>
        html('p', {}, html('code', {}, description), ...links(' at ', madeAt)),
      ),
      shapes.length
        ? html(
            'p',
            {},
            link('Draw these shapes', () => (chooseFinding(finding), showMain(1))),
          )
        : '',
      elsewhere.length ? html('p', {}, ...links('Likewise at ', elsewhere)) : '',
      html('p', { class: 'advice' }, ...prose(finding.advice)),
    ),
  );
}

/** @param {HotFunction} hot */
function functionEntry({ index, name, place, ownMs, totalMs, tier, tierSinceMs }) {
  return entry(
    () => openCode(place, data.functions[index]),
    false,
    html(
      'div',
      { class: 'head' },
      html('b', { class: 'name' }, name),
      html('span', { class: `tag ${tier}` }, `${tier} from ${time(tierSinceMs)}`),
      time(ownMs),
    ),
    html('div', { class: 'faint' }, `${place.file}:${place.line}, ${time(totalMs)} with its calls`),
    html('div', { class: `meter ${tier}`, style: `width: ${(100 * ownMs) / (report.functions[0].ownMs || 1)}%` }),
  );
}

/** @param {number} tab Zero for the findings, and one for the functions. */
function showEntries(tab) {
  showTabs(
    'side-tabs',
    [`Findings ${data.findingCount}`, `Functions ${report.functions.length}`],
    (sideTab = tab),
    showEntries,
  );
  const wanted = control('filter').value.toLowerCase();
  const matches = (/** @type {string[]} */ ...texts) => texts.join(' ').toLowerCase().includes(wanted);
  const entries =
    tab === 0
      ? report.findings.filter((it) => matches(it.kind, it.function, it.message, it.place.file)).map(findingEntry)
      : report.functions
          .filter((it) => matches(it.name, it.tier, it.place.file))
          .slice(0, MOST_ENTRIES)
          .map(functionEntry);
  const isCut = tab === 0 ? data.findingCount > report.findings.length : entries.length === MOST_ENTRIES;
  const remark = isCut ? 'Those that cost less are in the output of --json.' : entries.length ? '' : 'None.';
  part('entries').replaceChildren(...entries, remark && html('p', { class: 'empty' }, remark));
}

showFigures();
drawTimeline(openCode);
addEventListener('resize', () => drawTimeline(openCode));
part('filter').addEventListener('input', () => showEntries(sideTab));
part('trees').addEventListener('change', () => showMain(1));
showMain(0);
chooseFinding(report.findings[0]);
showEntries(chosenFinding ? 0 : 1);
if (!chosenFinding && data.scripts.length) {
  openCode(
    report.functions[0]?.place ?? {
      script: Math.max(
        0,
        data.scripts.findIndex(({ isOwn }) => isOwn),
      ),
      line: 1,
    },
  );
}
