// The annotated source, and beside it the listings of the function at the chosen line.

const LONGEST_LINE = 400;
const KEYWORDS = new Set(
  `async await break case catch class const continue default delete do else export extends false finally for function if
  import in instanceof let new null of return static super switch this throw true try typeof undefined var void while
  yield`.split(/\s+/),
);
const TOKEN = /\/\/.*|\/\*.*?\*\/|(["'`])(?:\\.|(?!\1).)*\1|[\w$]+|[-+*%&|^<>=!]+|[^]/g;

/**
 * @typedef {{lines: string[], isUncompiled: Uint8Array, hottest: number, findings: Map<number, Mark[]>,
 *   functions: Map<number, HotFunction>}} Annotated Findings and functions are by line.
 * @typedef {{column: number, finding: Finding}} Mark
 */

/** @param {number} index */
function annotate(index) {
  const { text, uncompiled, heat } = data.scripts[index];
  const lines = text.split(/\r\n|[\n\r\u2028\u2029]/);
  const hottest = Object.values(heat).reduce((most, next) => Math.max(most, next), 0);
  /** @type {Annotated} */
  const script = {
    lines,
    hottest,
    isUncompiled: new Uint8Array(lines.length + 1),
    findings: new Map(),
    functions: new Map(),
  };
  for (const [first, last] of uncompiled) script.isUncompiled.fill(1, first + 1, last);
  for (const finding of report.findings.filter(({ place }) => place.script === index).reverse()) {
    for (const { line, column } of [finding.place, ...finding.also]) {
      script.findings.set(line, [...(script.findings.get(line) ?? []), { column, finding }]);
    }
  }
  for (const hot of report.functions.filter(({ place }) => place.script === index).reverse()) {
    if (hot.name !== '(top level)') script.functions.set(hot.place.line, hot);
  }
  return script;
}

/** @param {string} token */
function classOf(token) {
  if (KEYWORDS.has(token)) return 'keyword';
  if (/^\d/.test(token)) return 'digits';
  return token.length < 2 ? '' : /^["'`]/.test(token) ? 'string' : token[0] === '/' ? 'comment' : '';
}

/** @type {(line: string, column: number, findings?: Mark[]) => (Node | string)[]} */
function highlighted(line, column, findings) {
  const start = line.length > LONGEST_LINE ? Math.max(0, column - 40) : 0;
  const tokens = Array.from(line.slice(start, start + LONGEST_LINE).matchAll(TOKEN), ({ 0: token, index }) => {
    const finding = findings?.findLast((mark) => mark.column === start + index + 1)?.finding;
    if (finding) return html('mark', { class: finding.kind, title: finding.message }, token);
    return classOf(token) ? html('span', { class: classOf(token) }, token) : token;
  });
  return [start > 0 ? '…' : '', ...tokens, line.length > start + LONGEST_LINE ? '…' : ''];
}

/**
 * The innermost function that ran and has the place, or with no column, any of the line.
 * @param {Spot} spot
 */
function functionAt({ script, line, column }) {
  /** @type {(a: Point, b: Point) => number} */
  const compare = (a, b) => a[0] - b[0] || a[1] - b[1];
  const around = data.functions.filter(
    (it) =>
      it.script === script &&
      compare(it.start, [line, column ?? Infinity]) <= 0 &&
      compare(it.end, [line, column ?? 0]) > 0,
  );
  return around.sort((a, b) => compare(a.start, b.start) || compare(b.end, a.end)).at(-1);
}

class CodeView {
  source = new Rows(part('source'));
  listing = new Rows(part('listing'));
  /** @type {Annotated[]} */
  scripts = [];
  title = 'Bytecode';

  /** @param {(finding: Finding) => void} openFinding */
  constructor(openFinding) {
    this.openFinding = openFinding;
    const options = data.scripts.map(({ name }, value) => html('option', { value }, shortened(name, 90)));
    const isOwn = (/** @type {unknown} */ _, /** @type {number} */ index) => data.scripts[index].isOwn;
    const others = html('optgroup', { label: 'Built in' }, ...options.filter((option, index) => !isOwn(option, index)));
    filled(part('scripts'), { change: () => this.show({ script: Number(control('scripts').value), line: 1 }) }, [
      ...options.filter(isOwn),
      others,
    ]);
  }

  /**
   * @param {Spot} spot
   * @param {Listings} [listings] Those to show, which may have inlined the spot.
   */
  show(spot, listings = functionAt(spot)) {
    const script = (this.scripts[spot.script] ??= annotate(spot.script));
    control('scripts').value = String(spot.script);
    part('source').style.setProperty('--digits', String(String(script.lines.length).length));
    this.source.show(script.lines.length, (index) => this.sourceRow(script, spot, index + 1), spot.line - 1);
    this.showListing(spot, listings);
  }

  /** @type {(script: Annotated, spot: Spot, line: number) => HTMLElement} */
  sourceRow(script, spot, line) {
    const [findings, hot] = [script.findings.get(line), script.functions.get(line)];
    const heat = data.scripts[spot.script].heat[line];
    const warmth = heat ? { style: `--heat: ${Math.sqrt(heat / script.hottest)}`, title: time(heat) } : undefined;
    const byKind = new Map(findings?.map(({ finding }) => [finding.kind, finding]));
    const tags = Array.from(byKind, ([kind, finding]) =>
      filled(
        link(kind, () => this.openFinding(finding)),
        { class: `tag ${kind}`, title: finding.message },
        [],
      ),
    );
    const state = `${line === spot.line ? 'chosen' : ''} ${script.isUncompiled[line] ? 'uncompiled' : ''}`;
    // Redrawing would drop a selection that the click has ended.
    const click = () => getSelection()?.isCollapsed !== false && this.show({ script: spot.script, line });
    return html(
      'div',
      { class: `row ${state}`, click },
      html('span', { class: 'number', ...warmth }, String(line)),
      ...highlighted(script.lines[line - 1], line === spot.line ? (spot.column ?? 0) : 0, findings),
      hot ? html('span', { class: `tag ${hot.tier}` }, `${hot.tier}, ${time(hot.ownMs)}`) : '',
      ...tags,
    );
  }

  /** @type {(spot: Spot, listings?: Listings) => void} */
  showListing(spot, listings) {
    const views = listings?.views ?? [];
    const chosen = Math.max(
      0,
      views.findIndex(({ title }) => title === this.title),
    );
    const { note, rows } = views[chosen] ?? { note: '', rows: [] };
    showTabs(
      'views',
      views.map(({ title }) => title),
      chosen,
      (index) => {
        this.title = views[index].title;
        this.showListing(spot, listings);
      },
    );
    part('function').textContent = listings?.name ?? '';
    part('note').textContent = !listings
      ? 'Nothing here ran.'
      : listings.isComplete
        ? note
        : 'The page has no room for all of this function. Use smallblock dump.';
    const isChosen = (/** @type {Row} */ row) => row[2] === spot.script && row[3] === spot.line;
    this.listing.show(
      rows.length,
      (index) => {
        const [style, text, script, line] = rows[index];
        const click = () => line && getSelection()?.isCollapsed !== false && this.show({ script, line }, listings);
        return html('div', { class: `row ${style} ${isChosen(rows[index]) ? 'chosen' : ''}`, click }, text);
      },
      this.rows === rows && this.isInSight(rows, isChosen) ? -1 : Math.max(0, rows.findIndex(isChosen)),
    );
    /** @type {Row[] | undefined} */
    this.rows = rows;
  }

  /** @type {(rows: Row[], isWanted: (row: Row) => boolean) => boolean} */
  isInSight(rows, isWanted) {
    const { scrollTop, clientHeight } = this.listing.viewport;
    return rows.slice(scrollTop / ROW_HEIGHT, (scrollTop + clientHeight) / ROW_HEIGHT).some(isWanted);
  }
}
