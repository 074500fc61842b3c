// The panel's entry point: applies the server's updates to the page.

import "./agent.js";
import "./clock.js";
import "./forms.js";
import "./keys.js";
import "./viewer.js";
import { morphChildren, parse } from "./morph.js";
import { follow } from "./stream.js";
import { drawTimeline, orderRows, patchRow } from "./table.js";
import { currentStep, currentTab, refresh, select, suggest } from "./view.js";

const icon = document.querySelector("link[rel=icon]");
let page = {};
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
  const isNewFailure = next.failure && next.failure.attempt !== page.failure?.attempt && page.status;
  if (isNewFailure && !settled && !isBusy()) {
    select(next.failure.key, currentTab());
    settled = true;
  }
  if (next.status !== "running") settled = false;
  document.querySelector("#steps table").classList.toggle("titled", next.titled);
  suggest(next.suggested);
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
  for (const [id, html] of Object.entries(update.regions)) morphChildren(document.getElementById(id), parse(html));
  for (const [key, html] of Object.entries(update.rows)) patchRow(key, html);
  if (update.order) orderRows(update.order);
  drawTimeline();
  const reloaded = update.page.revision !== page.revision || Boolean(update.order);
  showPage(update.page);
  showTitle(page.title, page.icon);
  refresh(reloaded || currentTab() !== "steps" || currentStep() in update.rows);
}

follow("/panel/stream", apply, showLink);
