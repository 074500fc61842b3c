// The table of steps. The server sends rows; the browser places them and marks the selected one.

import { morph, parse } from "./morph.js";

const body = document.getElementById("rows");
const rows = new Map();

export const rowOf = (key) => rows.get(key);

export function patchRow(key, html) {
  const row = parse(html).firstElementChild;
  if (rows.has(key)) morph(rows.get(key), row);
  else rows.set(key, row);
}

export function orderRows(keys) {
  const wanted = new Set(keys);
  for (const [key, row] of rows) {
    if (wanted.has(key)) continue;
    row.remove();
    rows.delete(key);
  }
  let cursor = body.firstElementChild;
  for (const key of keys) {
    if (rows.get(key) === cursor) cursor = cursor.nextElementSibling;
    else body.insertBefore(rows.get(key), cursor);
  }
}

export function markSelected(key) {
  const before = body.querySelector("[data-selected]");
  if (before === rows.get(key)) return;
  before?.removeAttribute("data-selected");
  rows.get(key)?.setAttribute("data-selected", "");
}

/** Lays the bars under `root` end to end. Done here so that one step's end does not resend every row. */
export function drawTimeline(root = body) {
  const bars = [...root.querySelectorAll("[data-ms]")];
  const total = bars.reduce((sum, bar) => sum + Number(bar.dataset.ms), 0) || 1;
  let start = 0;
  for (const bar of bars) {
    // Whole percents: most bars then keep their place, and need no new layout.
    bar.style.left = `${Math.min(98, Math.round((100 * start) / total))}%`;
    bar.style.width = `${Math.round((100 * bar.dataset.ms) / total)}%`;
    start += Number(bar.dataset.ms);
  }
}
