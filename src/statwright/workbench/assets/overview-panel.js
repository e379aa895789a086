// The project at a glance: its file, its steps, what to check, and its analyses.

import { moveEntry, openPanel, stepLabel, titleOf, undoable } from "./actions.js";
import { outcomeOf } from "./answers.js";
import { button, counted, draggable, h, icon, iconButton, moved, show } from "./dom.js";
import { chooseFile, replaceData } from "./files.js";
import { findingCard } from "./findings.js";
import { forms, tableAfter } from "./jobs.js";
import { openPalette } from "./palette.js";
import { menu } from "./popups.js";
import { change, state } from "./store.js";

/** @import {Child} from "./dom.js" */
/** @import {Known} from "./jobs.js" */
/** @import {Step, View} from "./types.js" */

/**
 * @param {string} title
 * @param {Child} [tool]
 */
const heading = (title, tool) => h("header", {}, h("h2", {}, title), tool);

/** @param {Known} table */
function source({ outline }) {
  const { data, files } = state.project;
  if (data === null) return [];
  const another = () => chooseFile("Run the project on another file", replaceData);
  return [
    heading("Data"),
    h(
      "div",
      { class: "source", title: files[data]?.place },
      icon("file"),
      h("div", {}, h("b", {}, data), h("small", {}, outline?.read_as.join(" · "))),
    ),
    h(
      "div",
      "row wraps",
      button("Reading options", () => openPanel({ kind: "reading" }), { class: "link" }),
      button("Use another file…", another, { class: "link" }),
    ),
  ];
}

/**
 * @param {number} from
 * @param {number} to
 */
function moveStep(from, to) {
  change("moving a step", (project) =>
    Object.assign(project, { steps: moved(project.steps, from, to) }),
  );
}

/** @param {Step} step What the user wrote, where the step's summary does not tell it. */
function gistOf(step) {
  if (step.do === "correct")
    return `Row ${step.row}: ${step.was?.[step.column] || "missing"} → ${step.value ?? "missing"}`;
  return step.where ?? step.expression;
}

/** @param {Known} table */
function steps({ outline, job }) {
  if (!job) return [];
  const all = state.project.steps;
  const items = all.map((step, index) => {
    const label = stepLabel(step);
    const edit = () => openPanel({ kind: "step", index, is_new: false, draft: step });
    const remove = () => {
      change("removing a step", (project) => project.steps.splice(index, 1));
      undoable(`Removed the step “${label}”.`);
    };
    const more = menu(() => [
      { label: "Edit", run: edit },
      { label: "Move up", run: () => moveStep(index, index - 1), is_off: index === 0 },
      {
        label: "Move down",
        run: () => moveStep(index, index + 1),
        is_off: index === all.length - 1,
      },
      null,
      { label: "Remove", run: remove },
    ]);
    const hasFailed = outline?.failure && outline.steps.length === index;
    const summary =
      outline && (outline.steps[index] ?? (hasFailed ? "This step fails." : "Not run."));
    const gist = gistOf(step);
    const text = [h("b", {}, label), gist && h("code", {}, String(gist)), h("small", {}, summary)];
    const tool = iconButton("more", `More for step ${index + 1}`, more, {
      "aria-haspopup": "menu",
    });
    return h(
      "li",
      hasFailed ? "problem" : "",
      h("button", { type: "button", onclick: edit }, text),
      tool,
    );
  });
  const none = h(
    "p",
    "quiet",
    "Filter, compute, recode or reshape. Each step is listed here, and the file is never changed.",
  );
  const add = iconButton("plus", "Add a step", () => openPalette("steps"));
  return [
    heading("Steps", add),
    items.length ? h("ol", "steps", draggable(items, moveStep)) : none,
  ];
}

/** @param {Known} table */
function checks({ outline, audit, auditJob }) {
  if (!outline) return [];
  const { findings, advice } = audit ?? outline;
  const cards = (/** @type {boolean} */ areNotes) =>
    findings
      .filter((one) => (one.severity === "note") === areNotes && !one.is_question)
      .map((one) => findingCard(one, advice));
  const [grave, notes] = [cards(false), cards(true)];
  const failure = outcomeOf(auditJob)?.error?.message;
  const isClean = audit && findings.every(({ severity }) => severity === "note");
  return [
    heading(
      "To check",
      !audit && !failure && h("span", { class: "spinner", title: "Checking the data" }),
    ),
    failure && h("p", "quiet", failure),
    isClean && h("p", "row clean", icon("check"), "The audit found nothing to mend."),
    audit &&
      !isClean &&
      !grave.length &&
      h("p", "quiet", "Only the question above the data is open."),
    grave,
    notes.length > 0 && h("details", {}, h("summary", {}, counted(notes.length, "note")), notes),
  ];
}

function analyses() {
  const items = state.project.analyses.map((entry) => {
    const open = () => openPanel({ kind: "entry", id: entry.id, field: "" });
    const kind = entry.question ? "ask" : entry.verb ? "chart" : "text";
    return h("li", {}, button(titleOf(entry), open, { class: "", icon: kind }));
  });
  const add = iconButton("plus", "Add an analysis", () => openPalette("verbs"));
  return [
    heading("Analyses", add),
    items.length ? h("ul", "outline", draggable(items, moveEntry)) : h("p", "quiet", "None yet."),
  ];
}

/** @returns {View} */
export function overviewPanel() {
  const parts = [h("section"), h("section"), h("section"), h("section")];

  function update() {
    const table = tableAfter();
    const { data, analyses: entries } = state.project;
    const standing = [table.job?.key, Boolean(table.outline), Boolean(forms())];
    show(parts[0], [data, standing], () => source(table));
    show(parts[1], standing, () => steps(table));
    show(
      parts[2],
      entries.map((entry) => [entry.id, titleOf(entry)]),
      analyses,
    );
    show(parts[3], [standing, outcomeOf(table.auditJob)], () => checks(table));
  }

  return { element: h("div", "overview", parts), update };
}
