// Arranges the inspected parts of an object on lines, as Node does.
"use strict";

const { textWidth } = require("native/reflection");

const ESCAPES = /[\u001b\u009b](?:\[[0-?]*[ -/]*[@-~]|\][^\u0007\u001b]*(?:\u0007|\u001b\\))/g;
/** What a comma and a space add to a cell. */
const SEPARATOR = 2;

/** @param {string} text */
const stripEscapes = (text) => (text.includes("\u001b") ? text.replace(ESCAPES, "") : text);

/** In a terminal's columns. @param {string} text */
const widthOf = (text) => textWidth(stripEscapes(text));

/**
 * @typedef {object} Layout
 * @property {number} breakLength
 * @property {number | boolean} compact
 * @property {number} indentation
 */

/**
 * Sets the short elements of a long list in columns, aiming for a block that looks about square.
 * @param {Layout} layout
 * @param {string[]} cells
 * @param {boolean} hasRemark Whether the last cell says how many elements are left out.
 * @param {boolean} isNumeric
 */
function inColumns(layout, cells, hasRemark, isNumeric) {
  const widths = (hasRemark ? cells.slice(0, -1) : cells).map(widthOf);
  const count = widths.length;
  const widest = widths.reduce((a, b) => Math.max(a, b), 0);
  const total = widths.reduce((sum, width) => sum + width + SEPARATOR, 0);
  const slot = widest + SEPARATOR;
  const isEven = total / slot > 5 || widest <= 6;
  if (slot * 3 + layout.indentation >= layout.breakLength || !isEven) return cells;

  const biasedSlot = Math.max(slot - 3 - Math.sqrt(slot - total / cells.length), 1);
  const square = Math.round(Math.sqrt(2.5 * biasedSlot * count) / biasedSlot);
  const columns = Math.min(
    square,
    Math.floor((layout.breakLength - layout.indentation) / slot),
    layout.compact * 4,
    15,
  );
  if (columns <= 1) return cells;

  const columnWidths = Array(columns).fill(0);
  widths.forEach((width, index) => (columnWidths[index % columns] = Math.max(columnWidths[index % columns], width)));
  const rows = [];
  for (let first = 0; first < count; first += columns) {
    const row = cells.slice(first, Math.min(first + columns, count));
    const padded = row.map((cell, column) => {
      const gap = " ".repeat(columnWidths[column] - widths[first + column]);
      const isLast = column === row.length - 1;
      return isNumeric ? gap + cell + (isLast ? "" : ", ") : cell + (isLast ? "" : `, ${gap}`);
    });
    rows.push(padded.join(""));
  }
  return hasRemark ? [...rows, cells.at(-1)] : rows;
}

/** @type {(layout: Layout, parts: string[], used: number, base: string) => boolean} */
function fitsOnOneLine(layout, parts, used, base) {
  let length = parts.length + used;
  for (const part of parts) length += stripEscapes(part).length;
  return length <= layout.breakLength && !base.includes("\n");
}

/**
 * @param {Layout} layout
 * @param {string[]} parts
 * @param {{ base: string, open: string, close: string }} frame
 * @param {boolean} mayJoin Whether the object is shallow enough for one line, and has not been set in columns.
 */
function arrange(layout, parts, { base, open, close }, mayJoin) {
  const margin = `\n${" ".repeat(layout.indentation)}`;
  if (layout.compact === true) {
    const head = base ? `${open} ${base}` : open;
    if (fitsOnOneLine(layout, parts, 0, base)) return `${head} ${parts.join(", ")} ${close}`;
    return `${head}${head.length === 1 ? " " : `${margin}  `}${parts.join(`,${margin}  `)} ${close}`;
  }
  const head = base ? `${base} ${open}` : open;
  if (
    mayJoin &&
    fitsOnOneLine(layout, parts, parts.length + layout.indentation + open.length + base.length + 10, base)
  ) {
    const line = parts.join(", ");
    if (!line.includes("\n")) return `${head} ${line} ${close}`;
  }
  return `${head}${margin}  ${parts.join(`,${margin}  `)}${margin}${close}`;
}

module.exports = { stripEscapes, widthOf, inColumns, arrange };
