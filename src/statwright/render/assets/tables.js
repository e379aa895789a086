// Tables that sort and filter all of their rows, those that are not yet shown too.

/** @typedef {TableLine & {element?: HTMLTableRowElement, words?: string}} LiveLine */

const MORE_ROWS = 500;
const byText = new Intl.Collator(undefined, { numeric: true }).compare;
/** @type {WeakMap<Element, LiveTable>} */
const liveTables = new WeakMap();

/** @param {Element} grid */
function tableIn(grid) {
  const table = liveTables.get(grid) ?? new LiveTable(grid);
  liveTables.set(grid, table);
  return table;
}

class LiveTable {
  /** @param {Element} grid */
  constructor(grid) {
    this.grid = grid;
    this.table = /** @type {HTMLTableElement} */ (grid.querySelector("table"));
    this.headers = [...grid.querySelectorAll("th[scope=col]")];
    /** @type {{keys: TableCell["key"][][], total: number,
     *   rest: {texts: string[], keys: TableCell["key"][]}[]}} */
    const { keys, rest, total } = JSON.parse(grid.querySelector("script")?.textContent ?? "");
    const shown = [...this.table.tBodies[0].rows];
    /** @type {LiveLine[]} */
    this.lines = [
      ...shown.map((element, row) => ({
        cells: [...element.cells].map((cell, at) => ({
          text: cell.textContent,
          key: keys[row][at],
        })),
        kind: element.className,
        element,
      })),
      ...rest.map((row) => ({
        cells: row.texts.map((text, at) => ({ text, key: row.keys[at] })),
        kind: "",
      })),
    ];
    this.isRight = [...(shown[0]?.cells ?? [])].map((cell) => cell.matches(".r"));
    this.total = total;
    this.limit = shown.length;
    this.ordered = this.lines;
    /** @type {Set<LiveLine> | null} */
    this.matching = null;
    this.extent = newElement("p", { className: "muted" });
    this.more = newElement("button", { hidden: true }, "Show more");
    this.more.onclick = () => {
      this.limit += MORE_ROWS;
      this.show();
    };
    const around = grid.closest("section:has(> header), details")?.querySelector("h2, h3, summary");
    const name = this.table.caption?.textContent ?? around?.textContent ?? document.title;
    const buttons = tableOffers(() => this.contents(), name);
    buttons.lastElementChild?.before(this.more);
    grid.append(buttons);
    if (rest.length) {
      for (const line of this.linesBelow(".of-rest")) line.toggleAttribute("hidden", true);
      buttons.before(this.extent);
      this.tell();
    }
    if (grid.classList.toggle("sorts", this.lines.length > 1 && this.headers.length > 0)) {
      for (const at of this.headers.keys()) this.enableSorting(at);
    }
  }

  /**
   * The notes that follow this table and belong to it.
   * @param {string} selector
   */
  linesBelow(selector) {
    const found = [];
    let next = this.grid.nextElementSibling;
    for (; next?.matches(".grid-note, .of-rest, :has(> .of-rest:only-child)"); ) {
      found.push(next.querySelector(".of-rest") ?? next);
      next = next.nextElementSibling;
    }
    return found.filter((line) => line.matches(selector));
  }

  /** What is said when the table has more rows than the page holds. */
  get shortfall() {
    if (this.total === this.lines.length) return "";
    const [held, all] = [this.lines.length, this.total].map((n) => n.toLocaleString("en"));
    return `Search, sorting and copies cover only the first ${held} of the table's ${all} rows.`;
  }

  get chosen() {
    return this.ordered.filter((line) => this.matching?.has(line) ?? true);
  }

  /**
   * Numbers first fall and text first rises. A third click brings back the table's own order.
   * @param {number} at
   */
  enableSorting(at) {
    const header = this.headers[at];
    if (!header.textContent.trim()) return;
    const isNumeric = this.lines.some(({ cells }) => cells[at].key !== null);
    const turns = isNumeric ? ["descending", "ascending"] : ["ascending", "descending"];
    const onclick = () => {
      const next = turns[turns.indexOf(header.ariaSort ?? "") + 1] ?? null;
      for (const other of this.headers) other.ariaSort = other === header ? next : null;
      this.ordered = next ? sortedLines(this.lines, at, next === "ascending" ? 1 : -1) : this.lines;
      this.show();
      this.table.parentElement?.scrollTo({ top: 0 });
    };
    header.append(newElement("button", { onclick }, ...header.childNodes));
  }

  /**
   * Keep the rows that pass the test, or all of them, and count those that passed.
   * @param {((line: LiveLine) => boolean) | null} test
   */
  filter(test) {
    if (!test && !this.matching) return 0;
    this.matching = test && new Set(this.lines.filter(test));
    this.show();
    return this.matching?.size ?? 0;
  }

  show() {
    const rows = this.chosen.slice(0, this.limit).map((line) => {
      const cell = (/** @type {TableCell} */ { text }, /** @type {number} */ at) =>
        newElement("td", { className: this.isRight[at] ? "r" : "" }, text);
      line.element ??= newElement("tr", {}, ...line.cells.map(cell));
      return line.element;
    });
    this.table.tBodies[0].replaceChildren(...rows);
    this.tell();
  }

  tell() {
    const count = this.chosen.length;
    const rows = `${count.toLocaleString("en")}${this.matching ? " matching" : ""} rows`;
    const start = `The first ${this.limit.toLocaleString("en")} of ${rows} are shown.`;
    this.more.hidden = count <= this.limit;
    const cover = this.shortfall || "Search, sorting and copies cover them all.";
    this.extent.textContent = this.more.hidden ? this.shortfall : `${start} ${cover}`;
  }

  /**
   * The rows as they are now sorted and filtered. A header takes in the one that spans it.
   * @returns {TableContents}
   */
  contents() {
    const over = [...(this.table.querySelector(".spanners")?.children ?? [])].flatMap((cell) =>
      Array(Number(cell.getAttribute("colspan"))).fill(cell.textContent),
    );
    const notes = this.linesBelow(":not([hidden])").map((line) => line.textContent);
    return {
      title: this.table.caption?.textContent ?? "",
      headers: this.headers.map((th, at) => [over[at], th.textContent].filter(Boolean).join(": ")),
      isRight: this.isRight,
      lines: this.chosen,
      notes: [...notes, this.shortfall].filter(Boolean),
    };
  }
}

/**
 * Indented rows follow the row that they belong to. Gaps go last, and totals stay below them.
 * @param {LiveLine[]} lines
 * @param {number} at
 * @param {number} sign
 */
function sortedLines(lines, at, sign) {
  const firstTotal = lines.findIndex((line) => line.kind === "total");
  const end = firstTotal < 0 ? lines.length : firstTotal;
  /** @type {{key: number | null, text: string, lines: LiveLine[]}[]} */
  const families = [];
  for (const line of lines.slice(0, end)) {
    const { key, text } = line.cells[at];
    const above = families.at(-1);
    if (above && (line.kind === "indented" || !line.cells[0].text)) above.lines.push(line);
    else families.push({ key: Array.isArray(key) ? key[0] : key, text, lines: [line] });
  }
  families.sort((a, b) => {
    if (a.key !== null && b.key !== null) return sign * (a.key - b.key);
    const gaps = Number(a.key === null) - Number(b.key === null);
    return gaps || Number(!a.text) - Number(!b.text) || sign * byText(a.text, b.text);
  });
  return [...families.flatMap((family) => family.lines), ...lines.slice(end)];
}
