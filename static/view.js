// What the user is looking at: a tab, a step, a pane, a file. It lives in the address, so that
// reloading and the back button work, and the server draws it from the same query.

import { api } from "./api.js";
import { morphChildren, parse } from "./morph.js";
import { drawTimeline, markSelected, rowOf } from "./table.js";
import { toast } from "./toast.js";

const PATIENCE_MS = 60;

const element = document.getElementById("view");
let suggested;
let shown;
let turns = 0;
let drawing;
let timer;
let cost = 0;

const query = () => new URLSearchParams(location.search);
export const currentTab = () => query().get("tab") ?? "steps";

/** The step the user chose; until they choose, the one the server suggests. */
export function currentStep() {
  const chosen = query().get("step");
  return rowOf(chosen) ? chosen : suggested;
}

export function suggest(key) {
  suggested = key;
}

export function go(search, replace = false) {
  history[replace ? "replaceState" : "pushState"](null, "", `${location.pathname}${search}`);
  if (address() !== shown) load();
}

/** Selects a step and keeps the open pane. */
export function select(key) {
  const wanted = query();
  if (currentTab() === "steps") for (const name of ["attempt", "against", "before", "path", "q"]) wanted.delete(name);
  wanted.set("step", key);
  go(`?${wanted}`, true);
  rowOf(key)?.scrollIntoView({ block: "nearest" });
}

function address() {
  const wanted = query();
  if (currentStep()) wanted.set("step", currentStep());
  wanted.sort();
  return `/panel/view?${wanted}`;
}

function markPlace() {
  markSelected(currentStep());
  document.body.dataset.tab = currentTab();
  for (const link of document.querySelectorAll("#tabs a")) {
    link.ariaCurrent = link.dataset.tab === currentTab() ? "page" : null;
  }
}

async function draw() {
  const turn = ++turns;
  try {
    const html = await (await api((shown = address()))).text();
    if (turn !== turns) return;
    morphChildren(element, parse(html));
    for (const timeline of element.querySelectorAll(".timeline")) drawTimeline(timeline);
    element.dispatchEvent(new CustomEvent("solo:view", { bubbles: true }));
  } catch (error) {
    // A lost connection has a banner of its own.
    if (!(error instanceof TypeError)) toast(error.message, true);
  }
}

/** Resolves once the screen shows what the user last asked for. */
export async function drawn() {
  for (let seen; seen !== drawing; ) await (seen = drawing);
}

export async function load() {
  timer = clearTimeout(timer);
  markPlace();
  const started = performance.now();
  await (drawing = draw());
  cost = performance.now() - started;
}

/**
 * Redraws during a run, if an update `touched` the view or moved the selection. It waits a little, so that
 * a quick step is drawn once, finished, and a heavy view cannot slow the run down.
 */
export function refresh(touched) {
  markPlace();
  if (touched || shown !== address()) timer ??= setTimeout(load, Math.max(PATIENCE_MS, 2 * cost));
}

addEventListener("popstate", () => shown && shown !== address() && load());

// Working with the suggested step chooses it, so that it does not change under the user's hands.
for (const type of ["focusin", "click"]) {
  element.addEventListener(type, ({ target }) => {
    if (target.closest(".detail") && !query().get("step")) select(currentStep());
  });
}
