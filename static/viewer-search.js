// Searches the whole log. The server counts the matches on each page; those on show are found again here, to mark them.

const TYPING_MS = 120;
const MARKS = 300; // on each side of the current match: thousands would stall painting

/** The ranges where the query occurs in these pages, each with the page on which it starts. */
function occurrences(pages, query) {
  const nodes = pages.flatMap((page) => [...page.children].map((span) => span.firstChild));
  const text = nodes.map((node) => node.data).join("");
  let [index, start] = [0, 0];
  function locate(offset, inclusive) {
    while (offset >= start + nodes[index].length + inclusive) start += nodes[index++].length;
    return [nodes[index], offset - start];
  }
  const pattern = new RegExp(query.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"), "giu");
  return [...text.matchAll(pattern)].map((match) => {
    const [startContainer, startOffset] = locate(match.index, 0);
    const [endContainer, endOffset] = locate(match.index + match[0].length, 1);
    const range = new StaticRange({ startContainer, startOffset, endContainer, endOffset });
    return { page: startContainer.parentNode.parentNode.index, range };
  });
}

export class LogSearch {
  #search = null;

  constructor(log, load, onChange) {
    Object.assign(this, { log, load, onChange });
  }

  get total() {
    return this.#search?.counts.reduce((sum, [, count]) => sum + count, 0) ?? 0;
  }

  get summary() {
    const search = this.#search;
    if (!search) return "";
    if (search.error) return `Search failed: ${search.error}`;
    const partial = search.size === undefined;
    if (!this.total) return partial ? "Searching…" : "No matches";
    return `${(search.current + 1).toLocaleString()} of ${this.total.toLocaleString()}${partial ? "+" : ""}`;
  }

  find(query) {
    this.#search = query ? { query, counts: [], current: -1, from: 0, busy: true } : null;
    if (query) setTimeout(this.#scan.bind(this), TYPING_MS, this.#search);
    this.#mark();
    this.onChange();
  }

  step(direction) {
    if (!this.total) return;
    this.#search.current = (this.#search.current + direction + this.total) % this.total;
    this.log.jump(this.#current().page, () => this.#reveal(this.#mark()));
  }

  /** Call when the log has grown or other pages are on show. */
  update() {
    const search = this.#search;
    if (!search) return;
    if (search.edits !== this.log.edits) this.#mark();
    if (!search.busy && !search.error && search.size !== this.log.size) this.#scan(search);
  }

  async #scan(search) {
    search.busy = true;
    const { size, count } = this.log;
    try {
      for (let page = search.from; page !== null && search === this.#search; ) {
        const { matches, next } = await this.load(search.query, page);
        if (search !== this.#search) return;
        search.counts = [...search.counts.filter(([known]) => known < page), ...matches];
        if (search.current < 0) this.step(1);
        this.onChange();
        page = next;
      }
    } catch (error) {
      search.error = error.message;
    }
    // The last two pages may yet change.
    Object.assign(search, { busy: false, size, from: Math.max(0, count - 2) });
    this.update();
    this.onChange();
  }

  #current() {
    let nth = this.#search.current;
    for (const [page, count] of this.#search.counts) {
      if (nth < count) return { page, nth };
      nth -= count;
    }
    return {};
  }

  #mark() {
    const search = this.#search;
    const found = search ? occurrences(this.log.pages, search.query) : [];
    const { page, nth } = search ? this.#current() : {};
    const match = found.filter((each) => each.page === page)[nth];
    const at = found.indexOf(match);
    const all = new Highlight(...found.slice(Math.max(0, at - MARKS), at + MARKS).map((each) => each.range));
    const current = match?.range;
    CSS.highlights.set("match", all).set("current-match", current ? new Highlight(current) : new Highlight());
    if (search) search.edits = this.log.edits;
    return current;
  }

  #reveal(match) {
    if (!match) return;
    const range = new Range();
    range.setStart(match.startContainer, match.startOffset);
    range.setEnd(match.endContainer, match.endOffset);
    const { scroller } = this.log;
    const [at, view] = [range.getBoundingClientRect(), scroller.getBoundingClientRect()];
    const sideways = at.left < view.left || at.right > view.left + scroller.clientWidth;
    scroller.scrollBy(sideways ? at.left - view.left - view.width / 2 : 0, at.top - view.top - view.height / 2);
  }
}
