// A step's inputs. Each is saved as it is typed, so the final command on screen is the one that will run.

import { on } from "./actions.js";
import { allSent, send } from "./api.js";
import { toast } from "./toast.js";
import { drawn, go, load } from "./view.js";

const saveValue = (name, value) => send("/api/values", { [name]: value });

on("input", "[data-input]", (field) =>
  saveValue(field.dataset.input, field.type === "checkbox" ? String(field.checked) : field.value),
);

/** Runs the selected step if the values typed so far complete it, or else goes to the first that is lacking. */
async function runOrAsk(_, event) {
  event.preventDefault();
  await allSent();
  load();
  await drawn();
  const lacking = document.querySelector("#inputs [aria-required]");
  if (lacking) lacking.focus();
  else document.querySelector("#replay[data-post]")?.click();
}

on("click", "[data-fill]", runOrAsk);
on("submit", "#inputs", runOrAsk);

on("input", "[data-stdin]", ({ dataset, value }) =>
  value ? send(dataset.stdin, new Blob([value])) : send(dataset.stdin, undefined, "DELETE"),
);

/** A picker sends its file to `data-to`; without one, the file keeps its name and fills the input `data-fills`. */
async function upload(picker, file) {
  if (!file) return;
  const { to, fills } = picker.dataset;
  await send(to ?? `/api/files/${encodeURIComponent(file.name)}`, file);
  if (fills) {
    picker.closest(".field").querySelector("[data-input]").value = file.name;
    await saveValue(fills, file.name);
  }
  picker.value = "";
  toast(`Added ${file.name}`);
}

on("change", ".field input[type=file]", (picker) => upload(picker, picker.files[0]));

const DROP_ZONE = ".field:has(input[type=file])";
on("dragover", DROP_ZONE, (zone) => zone.classList.add("dropping"));
on("dragleave", DROP_ZONE, (zone) => zone.classList.remove("dropping"));
on("drop", DROP_ZONE, (zone, event) => {
  zone.classList.remove("dropping");
  return upload(zone.querySelector("input[type=file]"), event.dataTransfer.files[0]);
});
// A file dropped beside its zone must not replace the panel.
for (const type of ["dragover", "drop"]) {
  document.addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}

on("input", "[data-filter]", ({ dataset, value }) => go(`${dataset.filter}&q=${encodeURIComponent(value)}`, true));

/** Posts a form's named fields as JSON. The reply's `message`, if it has one, is shown. */
on("submit", "form[data-submit]", async (form, event) => {
  event.preventDefault();
  const { message } = await (await send(form.dataset.submit, Object.fromEntries(new FormData(form)))).json();
  form.closest("dialog")?.close();
  if (message) toast(message);
});
