// The keyboard. A control names its own key in `aria-keyshortcuts`; the key then clicks it.

import { rowOf } from "./table.js";
import { currentStep, currentTab, drawn } from "./view.js";

const MOVES = { j: "nextElementSibling", k: "previousElementSibling" };
const ARROWS = { ArrowDown: "j", ArrowUp: "k" };

function move(direction) {
  const row = rowOf(currentStep())?.[direction];
  if (!row) return;
  if (document.activeElement.closest("#rows")) row.querySelector("a").focus({ preventScroll: true });
  row.click();
}

const controlFor = (key) =>
  document.querySelector(key === "/" ? "#view input[type=search]" : `[aria-keyshortcuts="${CSS.escape(key)}"]`);

async function press(key) {
  // After `j`, an `r` must reach the new step's button and not the one still on screen.
  if (!controlFor(key)?.closest("body > header")) await drawn();
  controlFor(key)?.[key === "/" ? "focus" : "click"]();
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
  if (MOVES[key] && currentTab() === "steps") move(MOVES[key]);
  else if (/^[\w/?]$/.test(key) && !event.repeat) press(key);
  else return;
  event.preventDefault();
});
