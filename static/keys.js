// The keyboard. A control names its own key in `aria-keyshortcuts`; the key then clicks it.

import { rowOf } from "./table.js";
import { currentStep, currentTab, select } from "./view.js";

const MOVES = { j: "nextElementSibling", k: "previousElementSibling" };
const ARROWS = { ArrowDown: "j", ArrowUp: "k" };

function move(direction) {
  const row = rowOf(currentStep())?.[direction];
  if (!row) return;
  if (document.activeElement.closest("#rows")) row.querySelector("a").focus({ preventScroll: true });
  select(row.dataset.key);
}

document.addEventListener("keydown", (event) => {
  const { target } = event;
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || target.closest("dialog")) return;
  if (target.matches("input, textarea, select")) {
    if (event.key === "Escape") target.blur();
    return;
  }
  // Arrows scroll any other part of the page that has the focus.
  const key = (target.matches("body, #steps *") && ARROWS[event.key]) || event.key;
  const control = document.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}"]`);
  if (MOVES[key] && currentTab() === "steps") move(MOVES[key]);
  else if (key === "/") document.querySelector("#view input[type=search]")?.focus();
  else if (control && !event.repeat) control.click();
  else return;
  event.preventDefault();
});
