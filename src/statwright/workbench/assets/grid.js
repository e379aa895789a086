// A grid of any length and width. Only the cells in view exist.

import { h, newId, show } from "./dom.js";

/** @import {Child} from "./dom.js" */
/** @import {RowSource} from "./rows.js" */

const [ROW, HEAD] = [28, 92];
// Browsers refuse taller elements, so beyond this a pixel of scrolling passes several rows.
const TALLEST = 8_000_000;

/**
 * @typedef {object} GridHooks
 * @property {(column: number) => Child[]} header
 * @property {(column: number) => unknown} headerFacts what that header depends on
 * @property {(column: number) => void} open
 * @property {(column: number) => void} sort
 * @property {((position: number, column: number, text: string) => void)} correct
 */

/** @param {string} text A number with many decimals is shown rounded, and whole on hover. */
function shortened(text) {
  const [whole, decimals = ""] = text.split(".");
  if (decimals.length < 7 || !/^\d+$/.test(decimals) || text.includes(":")) return text;
  return whole.length > 4 ? Number(text).toFixed(2) : Number(text).toPrecision(6);
}

export class Grid {
  /** @param {GridHooks} hooks */
  constructor(hooks) {
    this.hooks = hooks;
    /** @type {RowSource | null} */
    this.source = null;
    this.edges = [0];
    /** @type {Map<string, number>} those that the user has dragged */
    this.widths = new Map();
    this.gutter = 48;
    /** How many pixels of rows lie above the view. */
    this.offset = 0;
    /** The header is row -1. */
    this.active = { row: 0, column: 0 };
    this.activeId = newId();
    this.isEditable = true;
    this.head = h("div", { class: "head", role: "row", "aria-rowindex": 1 });
    this.body = h("div", { class: "rows", role: "rowgroup" });
    this.window = h("div", "window", this.body, this.head);
    this.extent = h("div", "extent", this.window);
    const named = {
      role: "grid",
      tabindex: 0,
      "aria-label": "Data",
      "aria-activedescendant": this.activeId,
    };
    this.element = h("div", { class: "sheet", ...named }, this.extent);
    this.element.addEventListener("scroll", () => this.scrolled());
    this.element.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    this.element.addEventListener("keydown", (event) => this.press(event));
    this.body.addEventListener("mousedown", (event) => this.point(event));
    new ResizeObserver(() => this.draw()).observe(this.element);
  }

  /** @param {RowSource} source */
  use(source) {
    this.source = source;
    this.edges = [0];
    for (const { name, type, longest } of source.columns) {
      const letters = type === "number" ? Math.min(longest, 13) : longest;
      const fitting = Math.min(Math.max(7.4 * name.length + 62, 7.8 * letters + 24, 112), 340);
      const width = this.widths.get(name) ?? fitting;
      this.edges.push(this.edges[this.edges.length - 1] + Math.round(width));
    }
    this.active.column = Math.min(this.active.column, source.columns.length - 1);
    this.draw();
  }

  get height() {
    return this.element.clientHeight - HEAD;
  }

  /** How far the rows can move, and how far the scroll bar can. */
  get travel() {
    const whole = (this.source?.total ?? 0) * ROW;
    const beyond = (/** @type {number} */ pixels) => Math.max(pixels - this.height, 0);
    return { rows: beyond(whole), bar: beyond(Math.min(whole, TALLEST)) };
  }

  scrolled() {
    const { rows, bar } = this.travel;
    const { scrollTop } = this.element;
    const isOurs = rows > bar && Math.abs(scrollTop - (this.offset * bar) / rows) < 1.5;
    if (!isOurs) this.offset = bar && (scrollTop * rows) / bar;
    this.window.querySelector("input")?.blur();
    this.draw();
  }

  /** @param {number} offset */
  moveTo(offset) {
    const { rows, bar } = this.travel;
    this.offset = Math.max(0, Math.min(offset, rows));
    this.element.scrollTop = rows && (this.offset * bar) / rows;
    this.draw();
  }

  /** @param {WheelEvent} event */
  wheel(event) {
    const { rows, bar } = this.travel;
    if (rows === bar || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    this.element.scrollLeft += event.deltaX;
    this.moveTo(this.offset + event.deltaY * (event.deltaMode ? ROW : 1));
  }

  /**
   * Make a cell the active one, and bring it into view.
   * @param {number} row
   * @param {number} column
   */
  select(row, column = this.active.column, inMiddle = false) {
    if (!this.source) return;
    const clamp = (/** @type {number[]} */ ...three) => three.sort((a, b) => a - b)[1];
    this.active = {
      row: clamp(-1, row, this.source.total - 1),
      column: clamp(0, column, this.source.columns.length - 1),
    };
    const [left, right] = this.edges.slice(this.active.column);
    const room = this.element.clientWidth - this.gutter;
    this.element.scrollLeft = clamp(right - room, this.element.scrollLeft, left);
    const top = this.active.row * ROW;
    const nearest = row < 0 ? this.offset : clamp(top + ROW - this.height, this.offset, top);
    this.moveTo(inMiddle ? top - this.height / 2 : nearest);
  }

  /** @param {MouseEvent} event */
  point(event) {
    const cell = /** @type {Element} */ (event.target).closest("[role=gridcell]");
    if (!cell) return;
    event.preventDefault();
    const [row, column] = [
      Number(cell.parentElement?.ariaRowIndex) - 2,
      Number(cell.ariaColIndex) - 2,
    ];
    this.element.focus();
    this.select(row, column);
    if (event.detail === 2) this.edit();
  }

  /**
   * @param {MouseEvent} event
   * @param {number} column
   */
  resize(event, column) {
    event.preventDefault();
    const [source, ended] = [/** @type {RowSource} */ (this.source), new AbortController()];
    const left = event.clientX - (this.edges[column + 1] - this.edges[column]);
    const follow = (/** @type {MouseEvent} */ { clientX }) => {
      this.widths.set(source.columns[column].name, Math.max(clientX - left, 64));
      this.use(source);
    };
    addEventListener("mousemove", follow, { signal: ended.signal });
    addEventListener("mouseup", () => ended.abort(), { once: true });
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (event.target !== this.element) return;
    const { row, column } = this.active;
    const [far, page] = [event.ctrlKey || event.metaKey, Math.floor(this.height / ROW)];
    const by = far ? Infinity : 1;
    /** @type {Record<string, number[]>} */
    const moves = {
      ArrowUp: [far ? 0 : row - 1, column],
      ArrowDown: [row + by, column],
      ArrowLeft: [row, column - by],
      ArrowRight: [row, column + by],
      PageUp: [Math.max(row - page, 0), column],
      PageDown: [row + page, column],
      Home: [far ? 0 : row, 0],
      End: far ? [Infinity, column] : [row, Infinity],
    };
    const { key } = event;
    if (Object.hasOwn(moves, key)) this.select(moves[key][0], moves[key][1]);
    else if (row < 0 && key === "Enter") this.hooks.open(column);
    else if (row < 0 && key === " ") this.hooks.sort(column);
    else if (row < 0) return;
    else if (key === "Enter" || key === "F2") this.edit();
    else if (far && key === "c")
      navigator.clipboard.writeText(this.source?.cell(row, column)?.text ?? "");
    else return;
    event.preventDefault();
  }

  edit() {
    const { row, column } = this.active;
    this.select(row);
    const cell = this.source?.cell(row, column);
    if (!cell || !this.isEditable) return;
    const input = h("input", {
      class: "editor",
      "aria-label": "New value",
      value: cell.text ?? "",
    });
    const left = this.gutter + this.edges[column] - this.element.scrollLeft;
    const width = this.edges[column + 1] - this.edges[column];
    input.style.cssText = `left: ${left}px; top: ${HEAD + row * ROW - this.offset}px; width: ${width}px`;
    input.addEventListener("keydown", (event) => {
      if (event.key === "Escape") input.value = cell.text ?? "";
      else if (event.key !== "Enter") return;
      event.preventDefault();
      this.element.focus();
    });
    const finish = () => {
      input.remove();
      if (input.value !== (cell.text ?? ""))
        this.hooks.correct(cell.position, column, input.value.trim());
    };
    input.addEventListener("blur", finish, { once: true });
    // Bringing the cell into view may scroll, which would end the edit.
    requestAnimationFrame(() => {
      this.window.append(input);
      input.focus({ preventScroll: true });
      input.select();
    });
  }

  draw() {
    const { source, element, edges } = this;
    if (!source || !element.clientHeight) return;
    const { clientWidth, clientHeight, scrollLeft } = element;
    const shown = [...source.columns.keys()].filter(
      (at) => edges[at + 1] > scrollLeft && edges[at] < scrollLeft + clientWidth,
    );
    this.offset = Math.min(this.offset, this.travel.rows);
    const first = Math.floor(this.offset / ROW);
    // The rows that were there stay, dimmed, until the first of the new ones have come.
    source.cell(first, shown[0] ?? 0);
    element.ariaBusy = String(!source.isLoaded);
    if (!source.isLoaded) return;
    this.gutter = Math.max(this.gutter, 8 * source.total.toLocaleString("en").length + 20);
    element.ariaRowCount = String(source.total + 1);
    element.ariaColCount = String(source.columns.length + 1);
    const [width, height] = [
      this.gutter + edges[edges.length - 1],
      HEAD + Math.min(source.total * ROW, TALLEST),
    ];
    this.extent.style.cssText = `width: ${width}px; height: ${height}px`;
    this.window.style.cssText = `width: ${clientWidth}px; height: ${clientHeight}px; --left: ${scrollLeft}px; --gutter: ${this.gutter}px`;
    this.body.style.top = `${HEAD + first * ROW - this.offset}px`;
    const count = Math.min(Math.ceil(this.height / ROW) + 1, source.total - first);
    this.body.replaceChildren(
      ...Array.from({ length: count }, (_, at) => this.row(source, first + at, shown)),
    );
    const facts = [
      shown.map((at) => [edges[at], edges[at + 1], this.hooks.headerFacts(at)]),
      this.active.row < 0 && this.active,
    ];
    const header = (/** @type {number} */ at) =>
      this.cell(-1, at, "columnheader", "", [
        ...this.hooks.header(at),
        h("span", {
          class: "edge",
          onmousedown: (/** @type {MouseEvent} */ event) => this.resize(event, at),
        }),
      ]);
    show(this.head, facts, () => [
      h("div", { class: "gutter", role: "columnheader", "aria-label": "Row" }),
      shown.map(header),
    ]);
  }

  /**
   * @param {RowSource} source
   * @param {number} row
   * @param {number[]} shown
   */
  row(source, row, shown) {
    const found = shown.map((column) => source.cell(row, column));
    const cells = shown.map((column, at) => {
      const text = found[at]?.text;
      const kind = text === null ? "gap" : source.columns[column].type;
      const cell = this.cell(row, column, "gridcell", kind, [
        kind === "number" && text ? shortened(text) : text,
      ]);
      if (text && text.length > 10) cell.title = text;
      if (text === null) cell.ariaLabel = "missing";
      return cell;
    });
    const number = found[0] && (found[0].position + 1).toLocaleString("en");
    return h(
      "div",
      { role: "row", "aria-rowindex": row + 2 },
      h("div", { class: "gutter", role: "rowheader" }, number),
      cells,
    );
  }

  /**
   * @param {number} row
   * @param {number} column
   * @param {string} role
   * @param {string} kind
   * @param {Child[]} content
   */
  cell(row, column, role, kind, content) {
    const isActive = row === this.active.row && column === this.active.column;
    const place = {
      "--at": `${this.edges[column]}px`,
      "--width": `${this.edges[column + 1] - this.edges[column]}px`,
    };
    const own = {
      role,
      class: `cell ${kind}`,
      "aria-colindex": column + 2,
      id: isActive && this.activeId,
    };
    return h("div", { ...own, ...place }, content);
  }
}
