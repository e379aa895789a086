// The panels that are forms: for a question, a verb, a step, the reading options and the roles.

import { addEntry, closePanel, editEntry, entryOf, setPart, stepLabel } from "./actions.js";
import { refusal } from "./advice.js";
import { outcomeOf } from "./answers.js";
import { button, h, icon, show } from "./dom.js";
import { findingCard } from "./findings.js";
import { optionsForm } from "./form.js";
import { analysisJob, drafting, tableAfter, unfilled, verbForm } from "./jobs.js";
import { change, refresh, state } from "./store.js";

/** @import {Known} from "./jobs.js" */
/** @import {Entry, Field, Form, Options, Panel, Question, View} from "./types.js" */
/** @typedef {View & {focus?: (field: string) => void}} FormView */

const MEASURED = ["number", "category", "ordinal", "date"];
const COLUMN = {
  kind: "column",
  group: "",
  keys: null,
  takes_numbers: false,
  choices: [],
  types: MEASURED,
  is_required: false,
  default: null,
};
/** @type {Field[]} */
const QUESTION = [
  {
    ...COLUMN,
    name: "outcome",
    depth: 0,
    label: "Outcome",
    help: "What you want to describe, explain or predict.",
  },
  {
    ...COLUMN,
    name: "others",
    depth: 1,
    label: "What may go with it",
    help: "Groups to compare, or columns that it may depend on.",
  },
];

/** @param {Form} form */
function about({ summary, about: more }) {
  return more === summary
    ? h("p", "quiet", summary)
    : h(
        "details",
        "about",
        h("summary", {}, summary),
        more.split("\n\n").map((text) => h("p", {}, text)),
      );
}

/**
 * @param {string} id
 * @returns {FormView}
 */
export function questionPanel(id) {
  const entry = () => /** @type {Entry} */ (entryOf(id));
  const options = () => {
    const { outcome, others } = /** @type {Question} */ (entry().question);
    return { ...(outcome && { outcome }), ...(others.length > 0 && { others }) };
  };
  const onchange = (/** @type {Options} */ { outcome = "", others = [] }) =>
    editEntry(id, { question: { outcome, others } });
  const form = optionsForm({ fields: QUESTION, options, onchange, table: tableAfter });
  const chosen = h("div", "stack");

  function update() {
    form.update();
    const job = analysisJob(entry());
    const outcome = outcomeOf(job);
    chosen.inert = Boolean(job && !outcome);
    if (chosen.inert) return;
    const [best, ...others] = outcome?.answer?.fitting ?? [];
    show(chosen, [best, others], () => {
      if (!best) return [];
      const adjust = () =>
        editEntry(id, { verb: best.verb, options: best.options, question: null });
      const offers = others.map(({ verb, options: own, offer }) =>
        button(offer, () => addEntry({ verb, options: own }, id), {
          class: "button small",
          icon: "plus",
        }),
      );
      return [
        h(
          "div",
          "reason",
          h("b", "row", icon("check"), verbForm(best.verb)?.label),
          h("p", {}, best.reason),
          button("Adjust its options", adjust, { class: "link" }),
        ),
        offers.length > 0 && [h("h3", {}, "You might also"), h("div", "row wraps", offers)],
      ];
    });
  }

  return { element: h("div", "stack", form.element, chosen), update, focus: form.focus };
}

/**
 * @param {string} id
 * @param {Form} verb
 * @returns {FormView}
 */
export function verbPanel(id, verb) {
  // With no table, the fields for typed figures are the ones to show.
  const fields =
    state.project.data === null
      ? verb.fields
          .filter(({ kind }) => kind !== "column")
          .map((field) => (field.group === "Typed figures" ? { ...field, group: "" } : field))
      : verb.fields;
  const form = optionsForm({
    fields,
    options: () => entryOf(id)?.options ?? {},
    onchange: (options, changed) =>
      editEntry(
        id,
        { options },
        fields.some(({ name, kind }) => name === changed && /number|text|formula/.test(kind))
          ? changed
          : "",
      ),
    table: tableAfter,
    periods: true,
    unfolded: !verb.takes_table,
  });
  return { ...form, element: h("div", "stack", about(verb), form.element) };
}

/**
 * @param {"reading" | "roles"} part
 * @param {Field[]} fields
 * @returns {FormView}
 */
export function partPanel(part, fields) {
  const form = optionsForm({
    fields,
    options: () => state.project[part],
    onchange: (options) => setPart(part, options),
    table: () => tableAfter(part === "reading" ? [] : undefined),
  });
  const intro = {
    reading: "All of this is found from the file. Set only what was read wrong.",
    roles:
      "What is evident is found and used. What you set here goes to every analysis that can take it.",
  };
  return { ...form, element: h("div", "stack", h("p", "quiet", intro[part]), form.element) };
}

/**
 * @param {Extract<Panel, {kind: "step"}>} panel
 * @param {Form} step
 * @returns {FormView}
 */
export function stepPanel(panel, step) {
  const form = optionsForm({
    fields: step.fields,
    options: () => panel.draft,
    onchange: (options) => {
      panel.draft = { ...options, do: step.name };
      refresh();
    },
    table: () => tableAfter(state.project.steps.slice(0, panel.index)),
  });
  const apply = () => {
    if (unfilled(step, panel.draft).length) return form.focus(unfilled(step, panel.draft)[0].name);
    change(`the step “${stepLabel(panel.draft)}”`, ({ steps }) =>
      steps.splice(panel.index, panel.is_new ? 0 : 1, panel.draft),
    );
    closePanel();
  };
  const effect = h("div", { class: "stack", role: "status" });
  const confirm = button(panel.is_new ? "Add the step" : "Apply", apply, {
    class: "button primary",
  });

  /** @param {Known | null | undefined} after */
  function preview(after) {
    const failure = after?.outcome?.error ?? after?.outline?.failure;
    if (!after)
      return h(
        "p",
        "quiet",
        `Fill in ${unfilled(step, panel.draft)
          .map(({ label }) => `“${label}”`)
          .join(" and ")}.`,
      );
    if (failure) return refusal(failure, after.job);
    if (!after.outline) return h("span", "spinner");
    const earlier = new Set(drafting()?.before.outline?.findings.map(({ message }) => message));
    const added = after.outline.findings.filter(({ message }) => !earlier.has(message));
    return [
      h("p", "row clean", icon("check"), after.outline.steps[panel.index]),
      added.map((finding) => findingCard(finding, after.outline?.advice ?? [])),
    ];
  }

  function update() {
    form.update();
    const after = drafting()?.after;
    show(effect, [panel.draft, after?.job?.key, Boolean(after?.outcome)], () => preview(after));
    confirm.disabled = Boolean(after?.outcome?.error ?? after?.outline?.failure);
  }

  const footer = h(
    "footer",
    "stack",
    effect,
    h("div", "row", confirm, button("Cancel", closePanel)),
  );
  return {
    element: h("div", "stack", about(step), form.element, footer),
    update,
    focus: form.focus,
  };
}
