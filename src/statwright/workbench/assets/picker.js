// A box in which to choose one or more things, by clicking or by typing a few letters.

import { h, icon, iconButton, newId } from "./dom.js";

/** @typedef {{value: any, label: string, type?: string, hint?: string}} Choice */

const MOST_SHOWN = 200;

/**
 * @param {object} how
 * @param {string} how.label
 * @param {any[]} how.values those chosen at first
 * @param {() => Choice[]} how.choices
 * @param {(values: any[]) => void} how.onchange
 * @param {boolean} [how.many]
 * @param {boolean} [how.free] whether any typed text will do
 * @param {boolean} [how.forgets] whether it only passes on a choice, and shows none
 * @param {string} [how.placeholder]
 * @param {string} [how.id]
 */
export function picker({ label, values, choices, onchange, many, free, forgets, placeholder, id }) {
  const listId = newId();
  const input = h("input", {
    id,
    role: "combobox",
    "aria-label": label,
    "aria-controls": listId,
    "aria-expanded": false,
    "aria-autocomplete": "list",
    autocomplete: "off",
    spellcheck: "false",
  });
  const chips = h("span", "chips");
  const list = h("div", {
    class: "choices",
    id: listId,
    role: "listbox",
    "aria-label": label,
    hidden: true,
    tabindex: -1,
  });
  const box = h(
    "div",
    { class: "picker-box", onclick: () => open() },
    chips,
    input,
    !free && icon("open"),
  );
  let [chosen, offered, active] = [values, /** @type {Choice[]} */ ([]), 0];

  function drawChips() {
    const known = new Map(choices().map((choice) => [choice.value, choice]));
    const chip = (/** @type {any} */ value) => {
      const { label: name = String(value), type } = known.get(value) ?? {};
      const remove = iconButton("close", `Remove ${name}`, (event) => {
        event.stopPropagation();
        set(chosen.filter((other) => other !== value));
        input.focus();
      });
      return h(
        "span",
        { class: "chip", title: name },
        type && icon(type),
        h("span", {}, name),
        remove,
      );
    };
    chips.replaceChildren(...chosen.map(chip));
    input.placeholder = chosen.length ? "" : (placeholder ?? "");
  }

  /** @param {any[]} next */
  function set(next) {
    chosen = forgets ? [] : next;
    input.value = "";
    drawChips();
    close();
    onchange(next);
  }

  /** @param {any} value */
  function take(value) {
    set(many ? [...new Set([...chosen, value])] : [value]);
  }

  function open() {
    input.focus();
    const typed = input.value.trim();
    const wanted = typed.toLowerCase();
    const unused = choices().filter((choice) => !chosen.includes(choice.value));
    const fitting = unused.filter((choice) => choice.label.toLowerCase().includes(wanted));
    const exact = fitting.filter((choice) => choice.label.toLowerCase() === wanted);
    const own =
      free && typed && !exact.length ? [{ value: typed, label: typed, hint: "as typed" }] : [];
    offered = [...own, ...new Set([...exact, ...fitting])].slice(0, MOST_SHOWN);
    list.replaceChildren(...offered.map(option));
    if (!offered.length) list.append(h("p", "quiet", free ? "Type a value." : "Nothing fits."));
    if (many && !free && fitting.length > 2) list.append(allOf(fitting));
    list.hidden = false;
    input.ariaExpanded = "true";
    list.scrollIntoView({ block: "nearest" });
    activate(0);
  }

  /** @param {Choice[]} fitting */
  function allOf(fitting) {
    const onclick = () => set([...chosen, ...fitting.map((choice) => choice.value)]);
    return h(
      "div",
      { class: "all", onclick },
      `Add all ${fitting.length}`,
      h("small", {}, "Shift+Enter"),
    );
  }

  /**
   * @param {Choice} choice
   * @param {number} at
   */
  function option({ value, label: name, type, hint }, at) {
    const onclick = () => {
      const { scrollTop } = list;
      take(value);
      // Whoever clicks a second one may well want a third.
      if (chosen.length < 2 || !input.isConnected) return;
      open();
      list.scrollTop = scrollTop;
    };
    const properties = { role: "option", id: `${listId}-${at}`, onclick };
    return h(
      "div",
      properties,
      type && icon(type),
      h("span", {}, name),
      hint && h("small", {}, hint),
    );
  }

  /** @param {number} at */
  function activate(at) {
    active = Math.max(0, Math.min(at, offered.length - 1));
    list.querySelectorAll("[role=option]").forEach((one, place) => {
      one.ariaSelected = String(place === active);
      if (place === active) one.scrollIntoView({ block: "nearest" });
    });
    input.setAttribute("aria-activedescendant", `${listId}-${active}`);
  }

  function close() {
    list.hidden = true;
    input.ariaExpanded = "false";
    input.removeAttribute("aria-activedescendant");
  }

  input.addEventListener("input", open);
  // What there is to choose from may come while the list is open.
  input.addEventListener("offers", () => {
    drawChips();
    if (!list.hidden) open();
  });
  input.addEventListener("blur", () => {
    if (free && input.value.trim()) return take(input.value.trim());
    input.value = "";
    close();
  });
  input.addEventListener("keydown", (event) => {
    const { key } = event;
    if (key === "Backspace" && !input.value && chosen.length) set(chosen.slice(0, -1));
    else if (list.hidden && (key === "ArrowDown" || key === "Enter")) open();
    else if (list.hidden) return;
    else if (key === "ArrowDown" || key === "ArrowUp")
      activate(active + (key === "ArrowUp" ? -1 : 1));
    else if (key === "Enter" && event.shiftKey)
      list.querySelector("div.all")?.dispatchEvent(new Event("click"));
    else if (key === "Enter" && offered.length) take(offered[active].value);
    else if (key === "Escape") close();
    else return;
    event.preventDefault();
  });
  // A click in the list must not take the focus, which would close it first.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  drawChips();
  return h("div", "picker", box, list);
}
