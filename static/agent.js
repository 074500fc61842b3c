// The Triggers and Ask tabs.

import { on } from "./actions.js";
import { send } from "./api.js";
import { refresh } from "./view.js";

async function submit(form, extra) {
  await send(form.dataset.send, { ...Object.fromEntries(new FormData(form)), ...extra });
  refresh(true);
}

on("submit", "form[data-send]", (form, event) => {
  event.preventDefault();
  return submit(form);
});
on("click", "[data-heuristic]", ({ form }) => submit(form, { heuristic: true }));

on("keydown", "#prompt", ({ form }, event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});

on("change", "#evals", ({ form, value }) => {
  if (value) form.elements.prompt.value = value;
});

// A model's replies change no step, so the stream is silent about them.
let timer;
document.addEventListener("solo:view", () => {
  clearTimeout(timer);
  if (document.querySelector("[data-poll]")) timer = setTimeout(() => refresh(true), 400);
});
