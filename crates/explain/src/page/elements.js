// Building the page. Strings only ever become text nodes or attribute values.

const ROW_HEIGHT = 19;

/** @typedef {Record<string, string | number | ((event: Event) => void)>} Attributes A function listens for that event. */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name, value);
    else element.setAttribute(name, String(value));
  }
  for (const child of children) element.append(child);
  return element;
}

/** @type {(tag: string, attributes: Attributes, ...children: (Node | string)[]) => HTMLElement} */
const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes: Attributes, ...children: (Node | string)[]) => SVGElement} */
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

/** @param {string} id */
const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
const control = (id) => /** @type {HTMLSelectElement | HTMLInputElement} */ (part(id));

/** @param {number} milliseconds */
const time = (milliseconds) =>
  milliseconds >= 1000
    ? `${(milliseconds / 1000).toFixed(2)} s`
    : `${milliseconds.toFixed(milliseconds < 100 ? 1 : 0)} ms`;

/** @type {(number: number, noun: string) => string} */
const count = (number, noun) => `${number} ${noun}${number === 1 ? '' : 's'}`;

/** @type {(text: string, length: number) => string} */
const shortened = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);

/** @param {string} sentence Its code is in backticks. */
const prose = (sentence) => sentence.split('`').map((piece, index) => (index % 2 ? html('code', {}, piece) : piece));

/** @type {(label: string, action: () => void) => HTMLElement} */
const link = (label, action) =>
  html('button', { class: 'link', click: (event) => (event.stopPropagation(), action()) }, label);

/** @type {(id: string, labels: string[], chosen: number, choose: (index: number) => void) => void} */
function showTabs(id, labels, chosen, choose) {
  const tabs = labels.map((label, index) =>
    html('button', { 'aria-pressed': String(index === chosen), click: () => choose(index) }, label),
  );
  part(id).replaceChildren(...tabs);
}

/** A list of any length, of which only the rows in sight exist. */
class Rows {
  /** @param {HTMLElement} viewport */
  constructor(viewport) {
    this.viewport = viewport;
    this.content = viewport.appendChild(html('div', {}));
    this.count = 0;
    /** @type {(index: number) => HTMLElement} */
    this.render = () => html('div', {});
    viewport.addEventListener('scroll', () => this.draw());
    new ResizeObserver(() => this.draw()).observe(viewport);
  }

  /**
   * @param {number} count
   * @param {(index: number) => HTMLElement} render
   * @param {number} wanted A row to bring into sight, unless it is negative.
   */
  show(count, render, wanted) {
    const { viewport } = this;
    [this.count, this.render] = [count, render];
    this.content.style.cssText = `height: ${count * ROW_HEIGHT}px`;
    const top = wanted * ROW_HEIGHT - viewport.scrollTop;
    if (wanted >= 0 && (top < 0 || top > viewport.clientHeight - 2 * ROW_HEIGHT)) {
      viewport.scrollTo(0, (wanted - Math.floor(viewport.clientHeight / ROW_HEIGHT / 3)) * ROW_HEIGHT);
    }
    this.draw();
  }

  draw() {
    const first = Math.max(0, Math.floor(this.viewport.scrollTop / ROW_HEIGHT) - 10);
    const length = Math.max(0, Math.min(this.count - first, Math.ceil(this.viewport.clientHeight / ROW_HEIGHT) + 20));
    this.content.style.paddingTop = `${first * ROW_HEIGHT}px`;
    this.content.replaceChildren(...Array.from({ length }, (_, index) => this.render(first + index)));
  }
}
