// What clicks do. Templates declare it with data attributes; nothing here knows a route.

import { api, copy, download, send } from "./api.js";
import { reporting, toast } from "./toast.js";
import { go, select } from "./view.js";

export function on(type, selector, handler) {
  const guarded = reporting(handler);
  document.addEventListener(type, (event) => {
    const target = event.target.closest?.(selector);
    if (target && target.ariaDisabled !== "true") guarded(target, event);
  });
}

on("click", "a[href^='?']", (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (link.closest("#rows")) return;
  const { tab } = link.dataset;
  const step = new URLSearchParams(location.search).get("step");
  go(tab ? `?${new URLSearchParams({ tab, ...(step && { step }) })}` : link.getAttribute("href"));
});

on("click", "[data-post]", async ({ dataset: { post, body, method, then } }) => {
  await send(post, body && JSON.parse(body), method);
  if (then) await send(then);
});

on("click", "#rows tr", (row) => select(row.dataset.key));

on("click", "[data-copy], [data-copy-from]", async ({ dataset }) => {
  await copy(dataset.copy ?? (await (await api(dataset.copyFrom)).text()));
  toast(`Copied ${dataset.what}`);
});

on("click", "[data-download]", ({ dataset }) => download(dataset.download, dataset.name));

on("click", "[data-dialog]", ({ dataset }) => {
  const dialog = document.getElementById(dataset.dialog);
  dialog.querySelector("[role=alert]")?.replaceChildren();
  dialog.showModal();
});
on("click", "[data-close]", (button) => button.closest("dialog").close());
on("click", "#zoom", () => document.body.classList.toggle("zoomed"));

on("click", "#theme", () => {
  const dark = getComputedStyle(document.body).colorScheme === "dark";
  localStorage.theme = document.documentElement.dataset.theme = dark ? "light" : "dark";
});
