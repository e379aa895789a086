// The searchable menu of every analysis and every step.

import { addEntry, draftStep } from "./actions.js";
import { h, icon, newId } from "./dom.js";
import { forms } from "./jobs.js";
import { dialog } from "./popups.js";
import { state, watch } from "./store.js";

/** @import {Form} from "./types.js" */
/** @typedef {{form: Form, is_step: boolean}} Item */
/** @typedef {"verbs" | "steps" | "all"} Scope */

const TITLES = { verbs: "Analyses", steps: "Prepare the data", all: "Analyses and steps" };

/** @param {string} text */
const wordsIn = (text) =>
  text
    .toLowerCase()
    .split(/[^\p{L}\p{N}]+/u)
    .filter(Boolean);

/**
 * How well a form answers the search: by its name most, and by its description least.
 * @param {Form} form
 * @param {string[]} wanted
 */
function score({ name, label, summary, about, section, fields }, wanted) {
  const choices = fields.flatMap((field) => field.choices.map((choice) => choice.label));
  const texts = [`${name} ${label}`, `${summary} ${section}`, `${about} ${choices.join(" ")}`].map(
    wordsIn,
  );
  // "regression" is to find "regress", and "clust" "cluster".
  const fits = (/** @type {string} */ word, /** @type {string} */ own) =>
    own === word ||
    (word.length > 1 && own.startsWith(word)) ||
    (own.length > 3 && word.startsWith(own));
  const ranks = wanted.map((word) =>
    texts.findIndex((text) => text.some((own) => fits(word, own))),
  );
  if (ranks.includes(-1)) return -Infinity;
  const isExact = [name, label].some((own) => wordsIn(own).join() === wanted.join());
  return (isExact ? 10 : 0) - ranks.reduce((sum, rank) => sum + rank, 0);
}

/**
 * @param {Scope} scope
 * @param {string} search
 * @returns {Item[]}
 */
function itemsFor(scope, search) {
  const hasData = state.project.data !== null;
  const verbs = (scope !== "steps" && forms()?.verbs) || [];
  const steps = (scope !== "verbs" && hasData && forms()?.steps) || [];
  const items = [
    ...verbs
      .filter((form) => hasData || !form.needs_table)
      .map((form) => ({ form, is_step: false })),
    ...steps.map((form) => ({ form, is_step: true })),
  ];
  const wanted = wordsIn(search);
  if (!wanted.length) return items;
  const scored = items.map((item) => ({ ...item, score: score(item.form, wanted) }));
  return scored.filter((item) => item.score > -Infinity).sort((a, b) => b.score - a.score);
}

/** @type {(() => void) | null} fills a menu that was opened before the forms had come */
let waiting = null;
watch(() => {
  if (!forms()) return;
  waiting?.();
  waiting = null;
});

/** @param {Scope} scope */
export function openPalette(scope) {
  const id = newId();
  const placeholder =
    scope === "steps"
      ? "Search: filter, recode, reshape…"
      : "Search: t-test, ANOVA, logistic, power…";
  const combo = {
    role: "combobox",
    "aria-expanded": true,
    "aria-controls": id,
    "aria-label": "Search",
  };
  const input = h("input", { ...combo, placeholder, autofocus: true, spellcheck: "false" });
  const list = h("div", {
    class: "palette-list",
    role: "listbox",
    id,
    "aria-label": TITLES[scope],
    tabindex: -1,
  });
  const box = dialog(
    TITLES[scope],
    () => [h("label", "search", icon("search"), input), list],
    "wide palette",
  );
  let [items, active] = [/** @type {Item[]} */ ([]), 0];

  const take = (/** @type {Item} */ { form, is_step }) => {
    box.close();
    if (is_step) draftStep({ do: form.name });
    else addEntry({ verb: form.name });
  };
  const activate = (/** @type {number} */ at) => {
    active = Math.max(0, Math.min(at, items.length - 1));
    list.querySelector("[aria-selected=true]")?.removeAttribute("aria-selected");
    const chosen = list.querySelectorAll("[role=option]")[active];
    chosen?.setAttribute("aria-selected", "true");
    chosen?.scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", `${id}-${active}`);
  };
  const draw = () => {
    items = itemsFor(scope, input.value);
    const rows = items.flatMap((item, at) => {
      const { label, summary, section } = item.form;
      const starts = !input.value && section !== items[at - 1]?.form.section;
      const properties = { role: "option", id: `${id}-${at}`, onclick: () => take(item) };
      const row = h(
        "div",
        properties,
        h("b", {}, label),
        h("span", {}, summary),
        input.value && h("small", {}, item.is_step ? "Step" : section),
      );
      return starts ? [h("h3", { role: "presentation" }, section), row] : [row];
    });
    list.replaceChildren(
      ...(rows.length ? rows : [h("p", "quiet", forms() ? "Nothing by that name." : "Loading…")]),
    );
    activate(0);
  };
  input.addEventListener("input", draw);
  input.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && items.length) take(items[active]);
    else if (event.key === "ArrowDown") activate(active + 1);
    else if (event.key === "ArrowUp") activate(active - 1);
    else return;
    event.preventDefault();
  });
  if (!forms()) waiting = draw;
  draw();
}
