// Added to the page of hostile.js. It uses the page as a reader would, and leaves what it saw as the body's text.

/** @param {string} selector */
const texts = (selector) => Array.from(document.querySelectorAll(selector), (element) => element.textContent ?? '');

/** @type {(selector: string, text: string) => void} */
function click(selector, text) {
  const element = Array.from(document.querySelectorAll(selector)).find((it) => it.textContent?.includes(text));
  if (!element) throw new Error(`no ${selector} has ${text}`);
  element.dispatchEvent(new MouseEvent('click', { bubbles: true }));
}

/** @type {Record<string, unknown>} */
const seen = {};
try {
  click('.entry', 'polymorphic');
  seen.firstLine = texts('#source .row')[0];
  seen.findingLine = texts('#source .chosen .number');
  seen.bytecode = texts('#listing .chosen');
  click('#views button', 'Optimized');
  seen.machineCode = texts('#listing .chosen');
  click('.entry.chosen button', 'Draw these shapes');
  seen.markedShapes = texts('#shapes .chosen title');
  click('#shapes .chosen .action', ':7');
  seen.originLine = texts('#source .chosen .number');
  click('#views button', 'Bytecode');
  click('#listing .source', '; 6 |');
  seen.listingLine = texts('#source .chosen .number');
  click('#timeline rect.deoptimization', '`item.id`');
  seen.deoptimizationLine = texts('#source .chosen .number');
  seen.lanes = texts('#timeline rect.optimizer');
  click('#side-tabs button', 'Functions');
  seen.functions = texts('.entry .name');
  seen.injected = document.querySelectorAll('img, #injected').length;
  seen.title = document.title;
} catch (error) {
  seen.error = String(error);
}
document.body.textContent = encodeURIComponent(JSON.stringify(seen));
