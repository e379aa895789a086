// What the user can do to the project, from wherever they do it.

import { outcomeOf } from "./answers.js";
import { moved } from "./dom.js";
import { analysisJob, stepForm, verbForm } from "./jobs.js";
import { toast } from "./popups.js";
import { change, history, refresh, state, undo, watch } from "./store.js";

/** @import {Entry, Options, Panel, Step} from "./types.js" */

/** @param {Panel} panel */
export function openPanel(panel) {
  const left = state.panel;
  if (left.kind === "step" && panel !== left && isUnsaved(left)) {
    const { close } = toast("That step was not applied.", {
      action: { label: "Back to it", run: () => openPanel(left) },
    });
    offer = { after: history.past.at(-1), close };
  }
  state.panel = panel;
  if (panel.kind === "entry") reveal("results");
  else if (panel.kind !== "overview") reveal("data");
  refresh();
}

/** @param {{index: number, draft: Step}} panel */
function isUnsaved({ index, draft }) {
  const isApplied = JSON.stringify(draft) === JSON.stringify(state.project.steps[index]);
  return !isApplied && Object.keys(draft).length > 1;
}

export const closePanel = () => openPanel({ kind: "overview" });

/** @param {"data" | "results"} view */
export function reveal(view) {
  if (state.view !== "both") state.view = view;
  refresh();
}

/** @type {{after: unknown, close: () => void} | null} */
let offer = null;
// After a later change, that button would undo the wrong one.
watch(() => history.past.at(-1) === offer?.after || offer?.close());

/** @param {string} message */
export function undoable(message) {
  const { close } = toast(message, { action: { label: "Undo", run: undo } });
  offer = { after: history.past.at(-1), close };
}

/** @param {string} id */
export const entryOf = (id) => state.project.analyses.find((entry) => entry.id === id);

/** @param {Entry} entry */
export function titleOf(entry) {
  const own = entry.title || outcomeOf(analysisJob(entry))?.answer?.title;
  if (entry.question) {
    const { outcome, others } = entry.question;
    return own || [outcome, others.join(", ")].filter(Boolean).join(" by ") || "A question";
  }
  return own || (entry.verb ? (verbForm(entry.verb)?.label ?? entry.verb) : "Text");
}

/**
 * @param {Partial<Entry>} given
 * @param {string} [after] the entry that it follows, if not the last
 */
export function addEntry(given, after) {
  const id = crypto.randomUUID().slice(0, 8);
  const entry = { verb: "", options: {}, question: null, title: "", note: "", ...given, id };
  change("adding an analysis", ({ analyses }) => {
    const at = after ? analyses.findIndex((one) => one.id === after) + 1 : analyses.length;
    analyses.splice(at, 0, entry);
  });
  openPanel({ kind: "entry", id, field: "" });
}

export const ask = (outcome = "") => addEntry({ question: { outcome, others: [] } });

/**
 * @param {string} id
 * @param {Partial<Entry>} changes
 */
export function editEntry(id, changes, run = "") {
  const edit = (/** @type {Entry} */ one) => one.id === id && Object.assign(one, changes);
  change("the change to an analysis", ({ analyses }) => analyses.map(edit), run && `${id} ${run}`);
}

/**
 * An entry's verb and options, which for a question are those that were chosen for it.
 * @param {Entry} entry
 */
export function callOf(entry) {
  const { verb, options } = outcomeOf(analysisJob(entry))?.answer?.fitting[0] ?? entry;
  return { verb, options };
}

/** @param {Entry} entry */
export function removeEntry(entry) {
  const title = titleOf(entry);
  change("deleting an analysis", (project) => {
    project.analyses = project.analyses.filter((one) => one.id !== entry.id);
  });
  undoable(`Deleted “${title}”.`);
}

/**
 * @param {number} from
 * @param {number} to
 */
export function moveEntry(from, to) {
  if (to < 0 || to >= state.project.analyses.length) return;
  change("moving an analysis", (project) => {
    project.analyses = moved(project.analyses, from, to);
  });
}

/** @param {Step} step */
export const stepLabel = (step) => stepForm(step.do)?.label ?? step.do;

/** @param {Step} draft */
export function draftStep(draft) {
  openPanel({ kind: "step", index: state.project.steps.length, is_new: true, draft });
}

/** @param {Step} step */
export function addStep(step) {
  change(`the step “${stepLabel(step)}”`, ({ steps }) => steps.push(step));
  undoable(`Added the step “${stepLabel(step)}”.`);
}

/**
 * Options with one set, or with undefined taken out.
 * @param {Options} options
 * @param {string} name
 * @param {any} value
 * @returns {Options}
 */
export function withOption(options, name, value) {
  const entries = Object.entries({ ...options, [name]: value });
  return Object.fromEntries(entries.filter(([, one]) => !isEmpty(one)));
}

/** @param {any} value */
export function isEmpty(value) {
  if (value === undefined || value === null || value === "") return true;
  return typeof value === "object" && !Object.keys(value).length;
}

/**
 * @param {"reading" | "roles"} part
 * @param {Options} options
 */
export function setPart(part, options, run = "") {
  const label = part === "reading" ? "the change to reading" : "the change of roles";
  change(label, (project) => Object.assign(project, { [part]: options }), run);
}
