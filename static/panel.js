// The panel's entry point: applies the server's updates to the page.

import "./agent.js";
import "./clock.js";
import "./forms.js";
import "./keys.js";
import "./viewer.js";
import { morphChildren, parse } from "./morph.js";
import { follow } from "./stream.js";
import { drawTimeline, orderRows, patchRow, rowOf } from "./table.js";
import { currentStep, currentTab, load, refresh, select, suggest } from "./view.js";

const icon = document.querySelector("link[rel=icon]");
const table = document.querySelector("#steps table");
let page;
// Once the user has picked a step or a failure has shown itself, a run moves the selection no more.
let settled = false;

if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;

document.getElementById("rows").addEventListener("click", (event) => {
  settled = page.status === "running" && !event.target.closest("button");
});

function isBusy() {
  return document.activeElement.matches("#view :is(input, textarea, select)") || !getSelection().isCollapsed;
}

function showPage(next) {
  const fresh = page && Object.keys(next.failures).find((attempt) => !(attempt in page.failures));
  if (fresh && !settled && !isBusy()) {
    select(next.failures[fresh]);
    settled = true;
  }
  if (next.status !== "running") settled = false;
  for (const [name, on] of Object.entries(next.table)) table.classList.toggle(name, on);
  suggest(next.suggested);
  if (!page) requestAnimationFrame(() => rowOf(currentStep())?.scrollIntoView({ block: "nearest" }));
  page = next;
}

function showLink(link) {
  if (document.body.dataset.link === link) return;
  document.body.dataset.link = link;
  if (link !== "live") showTitle("Disconnected · solo", "idle");
}

function showTitle(title, status) {
  document.title = title;
  const address = `/static/icons/${status}.svg`;
  if (icon.getAttribute("href") !== address) icon.href = address;
}

function apply(update) {
  showTitle(update.page.title, update.page.icon);
  if (document.hidden) return;
  for (const [id, html] of Object.entries(update.regions)) morphChildren(document.getElementById(id), parse(html));
  for (const [key, html] of Object.entries(update.rows)) patchRow(key, html);
  if (update.order) orderRows(update.order);
  drawTimeline();
  showPage(update.page);
  if (page.status !== "running") load();
  else refresh(currentTab() !== "steps" || currentStep() in update.rows);
}

follow("/panel/stream", apply, showLink);
