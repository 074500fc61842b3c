const relative = new Intl.RelativeTimeFormat("en", { style: "narrow" });
const UNITS = [["day", 86400], ["hour", 3600], ["minute", 60], ["second", 1]];

/** `<solo-time at="ISO date">` reads "5m ago"; with `elapsed` it is a stopwatch. */
class Time extends HTMLElement {
  static observedAttributes = ["at"];

  attributeChangedCallback() {
    if (this.isConnected) this.connectedCallback();
  }

  connectedCallback() {
    clearTimeout(this.timer);
    const at = new Date(this.getAttribute("at"));
    const seconds = Math.max(0, (Date.now() - at) / 1000);
    const elapsed = this.hasAttribute("elapsed");
    const [unit, size] = UNITS.find(([, size]) => seconds >= size) ?? [];
    const ago = seconds < 5 ? "just now" : relative.format(-Math.floor(seconds / size), unit);
    const text = elapsed ? `${seconds.toFixed(1)} s` : ago;
    if (this.textContent !== text) this.textContent = text;
    this.title = at.toLocaleString();
    this.timer = setTimeout(() => this.connectedCallback(), elapsed ? 100 : 5000);
  }

  disconnectedCallback() {
    clearTimeout(this.timer);
  }
}

customElements.define("solo-time", Time);
