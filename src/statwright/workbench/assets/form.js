// A form for a verb's or a step's options: the common ones first, and the others folded by group.

import { withOption } from "./actions.js";
import { h, newId } from "./dom.js";
import { control } from "./fields.js";

/** @import {Known} from "./jobs.js" */
/** @import {Field, Options} from "./types.js" */

/**
 * @param {object} how
 * @param {Field[]} how.fields
 * @param {() => Options} how.options as they now stand, which undo or advice may change
 * @param {(options: Options, changed: string) => void} how.onchange
 * @param {() => Known} how.table
 * @param {boolean} [how.periods]
 * @param {boolean} [how.unfolded]
 */
export function optionsForm({ fields, options, onchange, table, periods, unfolded }) {
  const element = h("div", "form");
  /** @type {Map<string, HTMLElement>} */
  const rows = new Map();
  let drawnFor = "";
  /** @type {unknown} */
  let offeredFrom;
  const listsLevels = fields.some((field) => field.keys === "level");
  const standing = (own = options()) =>
    JSON.stringify([own, Boolean(listsLevels ? table().profiles : table().job)]);
  const names = (/** @type {string} */ column) =>
    Object.values(options())
      .flat()
      .some((value) => value === column || (/~/.test(value) && value.includes(column)));

  /** @param {Field} field */
  function row(field) {
    const id = newId();
    const set = (/** @type {any} */ value) => {
      const next = withOption(options(), field.name, value === field.default ? undefined : value);
      const applicable = Object.entries(next).filter(([name]) => applies(name, next));
      const own = Object.fromEntries(applicable);
      // A control shows what it has just passed on, but that may bear on the others.
      const bears =
        applicable.length < Object.keys(next).length || (listsLevels && field.kind === "column");
      if (!bears) drawnFor = standing(own);
      onchange(own, field.name);
    };
    const own = control({
      field,
      value: options()[field.name],
      id,
      set,
      around: { table, names, periods },
    });
    const label = h("label", { for: id }, field.label);
    const help = field.help && h("p", { class: "help", id: `${id}-help` }, field.help);
    const parts = field.kind === "switch" ? [h("div", "row", own, label)] : [label, own];
    const whole = h("div", { class: "field", "data-option": field.name }, parts, help);
    if (help) whole.querySelector(`#${id}`)?.setAttribute("aria-describedby", help.id);
    rows.set(field.name, whole);
    return whole;
  }

  /**
   * Some options of a step go with only some of its methods.
   * @param {string} name
   * @param {Options} own
   */
  function applies(name, own) {
    const methods = fields.find((field) => field.name === name)?.with_methods;
    const usual = fields.find((field) => field.name === "method")?.default;
    return !methods?.length || methods.includes(own.method ?? usual);
  }

  function draw() {
    const opened = [...element.querySelectorAll("details[open] > summary")].map(
      (one) => one.textContent,
    );
    const focused = element.querySelector(".field:focus-within")?.getAttribute("data-option");
    const groups = Map.groupBy(fields, ({ group }) =>
      group === "Options" ? "More options" : group,
    );
    const common = (groups.get("") ?? []).map(row);
    groups.delete("");
    const folded = [...groups].map(([title, own]) => {
      const open =
        unfolded || opened.includes(title) || own.some((field) => field.name in options());
      return h("details", { open }, h("summary", {}, title), own.map(row));
    });
    element.replaceChildren(...common, ...folded);
    if (focused) focus(focused);
  }

  function update() {
    const { outline, profiles } = table();
    if (offeredFrom !== (profiles ?? outline)) {
      offeredFrom = profiles ?? outline;
      for (const input of element.querySelectorAll("[role=combobox]"))
        input.dispatchEvent(new Event("offers"));
    }
    if (drawnFor !== standing()) {
      drawnFor = standing();
      draw();
    }
    for (const [name, own] of rows) own.hidden = !applies(name, options());
  }

  /** @param {string} name or none, for the first field that is still empty */
  function focus(name) {
    const empty = fields.find((field) => !field.group && !(field.name in options()));
    const own = rows.get(name || (empty?.name ?? ""));
    own?.closest("details")?.setAttribute("open", "");
    /** @type {HTMLElement | null | undefined} */
    const first = own?.querySelector("input, select, textarea, .button");
    first?.focus();
  }

  return { element, update, focus };
}
