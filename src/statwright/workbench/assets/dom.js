// Making elements. Text is only ever set as text.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * An element. A property that starts with "on" is a listener, and any other an attribute.
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {string | Record<string, any>} [properties] or just its class
 * @param {...(Child | Child[])} children
 */
export function h(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  const given = typeof properties === "string" ? { class: properties } : properties;
  for (const [name, value] of Object.entries(given)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (value === false && name.startsWith("aria-")) element.setAttribute(name, "false");
    else if (value === true) element.setAttribute(name, name.startsWith("aria-") ? "true" : "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

/** @param {(Child | Child[])[]} children */
function present(children) {
  return /** @type {(Node | string)[]} */ (children.flat().filter(Boolean));
}

const PATHS = {
  alert: "M8 2.5 14 13H2zM8 6.5v3M8 11.3v.1",
  ask: "M3 2.5h10a1 1 0 0 1 1 1v7a1 1 0 0 1-1 1H7.5L4.5 14v-2.5H3a1 1 0 0 1-1-1v-7a1 1 0 0 1 1-1zM6.5 5.8a1.5 1.5 0 1 1 1.5 1.5v.4M8 9.5v.1",
  back: "M10 3 5 8l5 5",
  category:
    "M5.5 4.5a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7zM10.5 4.5a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7z",
  chart: "M3.5 13V9M8 13V3M12.5 13V6.5",
  check: "m3 8.5 3.2 3.2L13 4.5",
  close: "m4 4 8 8M12 4l-8 8",
  code: "M5.5 4.5 2 8l3.5 3.5M10.5 4.5 14 8l-3.5 3.5",
  copy: "M5.5 5.5h8v8h-8zM10.5 5.5v-3h-8v8h3",
  date: "M2.5 4h11v9.5h-11zM2.5 7h11M5.5 2.5v2M10.5 2.5v2",
  down: "M8 3v10M4 9l4 4 4-4",
  export: "M8 2.5v7.5M5 7.2l3 3 3-3M2.5 11v2.5h11V11",
  file: "M4 2h5l3.5 3.5V14H4zM9 2v3.5h3.5",
  folder: "M2 3.5h4l1.5 1.7H14V13H2z",
  identifier: "M2.5 2.5h5l6 6-5 5-6-6zM5.3 5.3v.1",
  more: "M3.5 8h.1M8 8h.1M12.5 8h.1",
  number: "M6.5 3 5 13M11 3 9.5 13M3.2 6h10M2.8 10h10",
  open: "m4 6 4 4 4-4",
  options: "M2.5 5h11M2.5 11h11M6 3v4M10 9v4",
  ordinal: "M2.5 13V10h3.7V6.5h3.6V3h3.7v10z",
  plus: "M8 3v10M3 8h10",
  prepare: "M2.5 3h11L9.5 8v5l-3-1.5V8z",
  redo: "M10.5 3 13.5 6l-3 3M13.5 6H6a3.5 3.5 0 0 0 0 7h2",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.3 10.3l3.2 3.2",
  sort: "M5 3v10M2.5 10.5 5 13l2.5-2.5M11 13V3M8.5 5.5 11 3l2.5 2.5",
  text: "M3 4h10M3 8h10M3 12h6",
  undo: "M5.5 3 2.5 6l3 3M2.5 6H10a3.5 3.5 0 0 1 0 7H8",
  up: "M8 13V3M4 7l4-4 4 4",
};

/** @param {string} name one of the paths above, among which is each type of column */
export function icon(name) {
  const space = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(space, "svg");
  const path = document.createElementNS(space, "path");
  path.setAttribute("d", PATHS[/** @type {keyof typeof PATHS} */ (name)]);
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("class", `icon is-${name}`);
  svg.setAttribute("aria-hidden", "true");
  svg.append(path);
  return svg;
}

/**
 * @param {string} label
 * @param {(event: MouseEvent) => unknown} onclick
 * @param {Record<string, any>} [properties] with `icon` for one before the label
 */
export function button(label, onclick, { icon: name, ...properties } = {}) {
  const all = { type: "button", class: "button", onclick, ...properties };
  return h("button", all, name && icon(name), label && h("span", {}, label));
}

/**
 * A button whose label is only read out, or shown on hover.
 * @param {string} name
 * @param {string} label
 * @param {(event: MouseEvent) => unknown} onclick
 * @param {Record<string, any>} [properties]
 */
export function iconButton(name, label, onclick, properties = {}) {
  const named = { icon: name, class: "tool", title: label, "aria-label": label };
  return button("", onclick, { ...named, ...properties });
}

/** @type {WeakMap<Element, string>} */
const shown = new WeakMap();

/**
 * Fill an element anew if what it shows has changed. The focus stays on the like-named control.
 * @param {HTMLElement} element
 * @param {unknown} facts all that its content depends on
 * @param {() => Child | (Child | Child[])[]} content
 */
export function show(element, facts, content) {
  const key = JSON.stringify(facts) ?? "";
  if (shown.get(element) === key) return;
  shown.set(element, key);
  const nameOf = (/** @type {Element} */ one) => one.ariaLabel ?? one.textContent;
  const active = document.activeElement;
  const focused = active && active !== element && element.contains(active) && nameOf(active);
  element.replaceChildren(...present([content()].flat()));
  if (!focused) return;
  const controls = element.querySelectorAll("button, input, select, summary");
  const same = [...controls].find((one) => nameOf(one) === focused);
  if (same instanceof HTMLElement) same.focus();
}

let lastId = 0;

export function newId() {
  lastId += 1;
  return `control-${lastId}`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun, plural = `${noun}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
}

/**
 * A list whose items can be dragged to another place.
 * @param {HTMLElement[]} items
 * @param {(from: number, to: number) => void} move
 */
export function draggable(items, move) {
  let from = -1;
  items.forEach((item, at) => {
    item.draggable = true;
    item.addEventListener("dragstart", (event) => {
      from = at;
      event.dataTransfer?.setData("text/plain", "");
    });
    item.addEventListener("dragend", () => {
      from = -1;
    });
    item.addEventListener("dragover", (event) => {
      if (from < 0 || from === at) return;
      event.preventDefault();
      item.dataset.drop = from < at ? "after" : "before";
    });
    item.addEventListener("dragleave", () => delete item.dataset.drop);
    item.addEventListener("drop", () => from >= 0 && move(from, at));
  });
  return items;
}

/**
 * @template T
 * @param {T[]} items
 * @param {number} from
 * @param {number} to
 */
export function moved(items, from, to) {
  return items.toSpliced(from, 1).toSpliced(to, 0, items[from]);
}
