// Shows a log of any size by keeping only the pages near the visible part. One loop makes every change.

const POLL_MS = 100;
const RETRY_MS = 2000;
const WHOLE = 4; // a log of this many pages is kept whole
const LOAD_SCREENS = 2;
const KEEP_SCREENS = 5;

const colour = (value) => (typeof value === "number" ? `var(--ansi-${value})` : value);

/** A step cannot know the theme, so its colours give way wherever they could not be read. */
function colours(fg, bg) {
  const exact = typeof fg === "string";
  if (bg !== null) {
    const color = exact && typeof bg === "string" ? fg : `oklch(from ${colour(bg)} round(1.1 - l, 1) 0 0)`;
    return { color, backgroundColor: colour(bg) };
  }
  if (exact) return { color: `light-dark(oklch(from ${fg} min(l, 0.52) c h), oklch(from ${fg} max(l, 0.7) c h))` };
  return { color: colour(fg) };
}

function createSpan([text, classes, fg, bg], look) {
  const span = Object.assign(document.createElement("span"), { look, className: classes.join(" ") });
  Object.assign(span.style, classes.includes("inverse") ? colours(bg, fg ?? 15) : colours(fg, bg));
  if (classes.includes("stderr")) span.title = "stderr";
  span.append(text);
  return span;
}

/** Marks the stderr that starts a line. A span that starts in mid-line is cut where the next line begins. */
function* withBars(spans) {
  let midLine = false;
  for (const [text, classes, ...paint] of spans) {
    let start = text.length;
    if (classes.includes("stderr")) start = midLine ? text.indexOf("\n") + 1 || text.length : 0;
    if (start > 0) yield [text.slice(0, start), classes, ...paint];
    if (start < text.length) yield [text.slice(start), [...classes, "barred"], ...paint];
    midLine = !text.endsWith("\n");
  }
}

/** Touches only the text that differs, so that a selection survives new output. */
function patch(page, data) {
  page.index = data.page;
  page.size = data.size;
  page.final = !data.running || data.page < data.pages - 1;
  const old = [...page.children];
  const spans = [...withBars(data.spans)];
  spans.forEach((span, position) => {
    const [text, ...style] = span;
    const look = String(style);
    const kept = old[position];
    if (!kept) return page.append(createSpan(span, look));
    if (kept.look !== look) return kept.replaceWith(createSpan(span, look));
    const node = kept.firstChild;
    let same = 0;
    while (same < text.length && text[same] === node.data[same]) same++;
    if (node.data !== text) node.replaceData(same, node.length - same, text.slice(same));
  });
  for (const span of old.slice(spans.length)) span.remove();
  return page;
}

export class LogWindow {
  follow = true;
  running = true;
  count = 1;
  edits = 0; // rises whenever the text on show changes
  #wanted = { page: -1 };
  #polledAt = 0;
  #top = 0;
  #wake = () => {};

  constructor(scroller, load, onChange) {
    Object.assign(this, { scroller, load, onChange });
    scroller.onscroll = () => {
      this.#noticeScroll();
      this.#wake();
    };
    this.resizes = new ResizeObserver(() => this.reflow());
    this.resizes.observe(scroller);
    queueMicrotask(() => this.#work());
  }

  get pages() {
    return [...this.scroller.children];
  }

  get whole() {
    return this.count <= WHOLE;
  }

  get position() {
    return this.follow ? this.count - 1 : (this.#topPage()?.index ?? 0);
  }

  /** Shows a page from its start, or calls `place` to choose the scroll position. */
  jump(page, place) {
    this.follow = page < 0;
    this.#wanted = { page, place };
    this.#wake();
  }

  toEnd() {
    this.jump(-1);
  }

  stay() {
    this.follow = false;
    this.#wake();
  }

  /** Looks for new output, or tries again after an error, without waiting for the next poll. */
  refresh() {
    this.#polledAt = 0;
    this.#wake();
  }

  reflow(change = () => {}) {
    this.#keepingPlace(change);
    this.#wake();
  }

  close() {
    this.closed = true;
    this.resizes.disconnect();
    this.#wake();
  }

  async #work() {
    while (!this.closed) {
      const woken = new Promise((wake) => (this.#wake = wake));
      let rest;
      try {
        rest = (await this.#step()) ? 0 : this.running && POLL_MS;
        this.error = null;
      } catch (error) {
        this.error = error.message;
        rest = RETRY_MS;
      }
      if (!this.closed) this.onChange();
      const timer = rest !== false && setTimeout(this.#wake, rest);
      await woken;
      clearTimeout(timer);
    }
  }

  /** Does the most urgent thing, and says whether there was one. */
  async #step() {
    const { scrollTop, scrollHeight, clientHeight, firstChild: first, lastChild: last } = this.scroller;
    const near = (distance) => this.whole || distance < LOAD_SCREENS * clientHeight;
    if (this.#wanted) await this.#jump(this.#wanted);
    else if (this.running && !document.hidden && performance.now() - this.#polledAt >= POLL_MS) await this.#poll(last);
    else if (last.index < this.count - 1 && near(scrollHeight - scrollTop - clientHeight)) await this.#append(last);
    else if (first.index > 0 && near(scrollTop)) await this.#prepend(first);
    else return false;
    this.#trim();
    return true;
  }

  async #fetch(page) {
    const data = await this.load(page);
    Object.assign(this, { count: data.pages, size: data.size, pruned: data.pruned });
    // Only the last page's reply may end the polling, or the final lines could be missed.
    if (page < 0) [this.running, this.#polledAt] = [data.running, performance.now()];
    return data;
  }

  async #jump(wanted) {
    let page = this.pages.find((each) => each.index === wanted.page && each.final);
    if (!page) page = this.#showOnly(await this.#fetch(wanted.page));
    if (this.#wanted === wanted) this.#wanted = null;
    this.scroller.scrollTop = this.follow ? this.scroller.scrollHeight : page.offsetTop;
    wanted.place?.();
    this.#top = this.scroller.scrollTop;
  }

  async #poll(last) {
    const data = await this.#fetch(-1);
    this.#noticeScroll();
    if (data.page === last.index && (data.size !== last.size || !data.running)) {
      this.#edit(() => patch(last, data));
    } else if (this.follow && !this.whole && data.page > last.index + 2) {
      this.#edit(() => this.#showOnly(data));
    }
  }

  async #append(last) {
    const data = await this.#fetch(last.final ? last.index + 1 : last.index);
    this.#edit(() => (last.final ? this.scroller.append(this.#create(data)) : patch(last, data)));
  }

  async #prepend(first) {
    const data = await this.#fetch(first.index - 1);
    this.#edit(() => this.scroller.prepend(this.#create(data)));
  }

  #create(data) {
    return patch(document.createElement("div"), data);
  }

  #showOnly(data) {
    this.scroller.replaceChildren(this.#create(data));
    this.edits++;
    return this.scroller.firstChild;
  }

  #trim() {
    const { scrollTop, clientHeight } = this.scroller;
    const margin = KEEP_SCREENS * clientHeight;
    const far = this.pages.filter(
      (page) => page.offsetTop + page.offsetHeight < scrollTop - margin || page.offsetTop > scrollTop + margin,
    );
    if (far.length && !this.whole) this.#edit(() => far.forEach((page) => page.remove()));
  }

  #edit(change) {
    this.#keepingPlace(change);
    this.edits++;
  }

  #keepingPlace(change) {
    this.#noticeScroll();
    const { scroller } = this;
    const anchor = this.#topPage();
    const offset = anchor && scroller.scrollTop - anchor.offsetTop;
    change();
    const top = this.follow || !anchor ? scroller.scrollHeight : anchor.offsetTop + offset;
    // Setting it needlessly would cut a smooth scroll short.
    if (Math.abs(top - scroller.scrollTop) >= 1) scroller.scrollTop = top;
    this.#top = scroller.scrollTop;
  }

  #topPage() {
    return this.pages.findLast((page) => page.offsetTop <= this.scroller.scrollTop) ?? this.scroller.firstChild;
  }

  /** Scrolling away from the end stops following, and scrolling back to it starts again. */
  #noticeScroll() {
    const { scrollTop, scrollHeight, clientHeight, lastChild } = this.scroller;
    if (Math.abs(scrollTop - this.#top) < 1 || this.#wanted) return;
    const atBottom = scrollHeight - scrollTop - clientHeight < 2;
    this.follow = atBottom && (this.follow || lastChild.index === this.count - 1);
    this.#top = scrollTop;
  }
}
