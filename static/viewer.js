// `<solo-output data-attempt="ID">`, the output viewer: its toolbar and keys.

import { api } from "./api.js";
import { LogSearch } from "./viewer-search.js";
import { LogWindow } from "./viewer-window.js";

const COPY_LIMIT = 20e6;
const TEMPLATE = `
  <div class="viewer-bar">
    <input type="search" placeholder="Search output" aria-label="Search output" maxlength="1000" spellcheck="false">
    <span class="viewer-found" role="status"></span>
    <button name="previous" title="Previous match (Shift+Enter)" aria-label="Previous match" hidden>↑</button>
    <button name="next" title="Next match (Enter)" aria-label="Next match" hidden>↓</button>
    <span class="viewer-size"></span>
    <input type="range" min="0" aria-label="Position in the output" hidden>
    <button name="top" title="Jump to the start (Home)">Top</button>
    <button name="end" title="Jump to the end (End)">End</button>
    <button name="follow" title="Keep the newest output in view">Follow</button>
    <button name="wrap" title="Wrap long lines">Wrap</button>
    <button name="copy" data-what="the output">Copy</button>
    <button name="download">Download</button>
  </div>
  <p class="viewer-note" hidden></p>
  <div class="viewer-log" role="region" aria-label="Output" tabindex="0"></div>`;

const bytes = new Intl.NumberFormat("en", { notation: "compact", style: "unit", unit: "byte", unitDisplay: "narrow" });

function noteOn(log) {
  if (log.error) return `The output could not be read: ${log.error}`;
  if (log.pruned) return "This output was pruned to save space. Replay the step to see it again.";
  if (log.size !== 0) return "";
  return log.running ? "No output yet." : "The step printed nothing.";
}

function mount(element, attemptId) {
  const base = `/api/attempts/${attemptId}`;
  const root = document.createElement("div");
  root.className = "viewer";
  root.innerHTML = TEMPLATE;
  element.replaceChildren(root);
  const [box, slider, found, size, note, scroller] = [
    "[type=search]", "[type=range]", ".viewer-found", ".viewer-size", ".viewer-note", ".viewer-log",
  ].map((selector) => root.querySelector(selector));
  const buttons = Object.fromEntries([...root.querySelectorAll("button")].map((button) => [button.name, button]));

  async function get(route, parameters) {
    return (await api(`${base}/${route}?${new URLSearchParams(parameters)}`)).json();
  }

  const log = new LogWindow(scroller, (page) => get("log", { page }), update);
  const search = new LogSearch(log, (q, page) => get("search", { q, page }), draw);

  function update() {
    search.update();
    draw();
  }

  function draw() {
    note.textContent = noteOn(log);
    note.hidden = !note.textContent;
    size.textContent = log.size ? bytes.format(log.size) : "";
    if (found.textContent !== search.summary) found.textContent = search.summary;
    buttons.previous.hidden = buttons.next.hidden = !search.total;
    buttons.follow.ariaPressed = log.follow;
    buttons.copy.disabled = log.size > COPY_LIMIT;
    buttons.copy.title = buttons.copy.disabled ? "Too large for the clipboard: download it" : "";
    slider.hidden = log.whole;
    slider.max = log.count - 1;
    if (!slider.matches(":active")) slider.value = log.position;
  }

  function wrap(on) {
    buttons.wrap.ariaPressed = localStorage.wrap = on;
    log.reflow(() => scroller.classList.toggle("wrapped", on));
  }

  const actions = {
    previous: () => search.step(-1),
    next: () => search.step(1),
    top: () => log.jump(0),
    end: () => log.toEnd(),
    follow: () => (log.follow ? log.stay() : log.toEnd()),
    wrap: () => wrap(buttons.wrap.ariaPressed !== "true"),
  };
  for (const [name, button] of Object.entries(buttons)) {
    Object.assign(button, { type: "button", className: "button quiet", onclick: actions[name] });
  }
  buttons.copy.dataset.copyFrom = `${base}/output?format=plain`;
  Object.assign(buttons.download.dataset, { download: `${base}/output?format=raw`, name: `attempt-${attemptId}.log` });
  slider.oninput = () => log.jump(slider.valueAsNumber);
  box.oninput = () => search.find(box.value);
  box.onkeydown = (event) => {
    if (event.key === "Enter" && !event.isComposing) search.step(event.shiftKey ? -1 : 1);
  };
  scroller.onkeydown = (event) => {
    const action = { Home: actions.top, End: actions.end }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  };
  wrap(localStorage.wrap !== "false");
  draw();

  const refresh = () => log.refresh();
  // The panel fires this after each redraw, so also when a step ends and when the server is back.
  document.addEventListener("solo:view", refresh);
  return function unmount() {
    document.removeEventListener("solo:view", refresh);
    search.find("");
    log.close();
  };
}

class Output extends HTMLElement {
  static observedAttributes = ["data-attempt"];

  attributeChangedCallback(name, old, value) {
    if (this.unmount && old !== value) this.connectedCallback();
  }

  connectedCallback() {
    this.unmount?.();
    this.unmount = mount(this, this.dataset.attempt);
  }

  disconnectedCallback() {
    this.unmount();
    this.unmount = null;
  }
}

customElements.define("solo-output", Output);
