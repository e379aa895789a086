// What the page needs from the worker, as the project now stands.

import { jobOf, outcomeOf } from "./answers.js";
import { filesIn, state } from "./store.js";

/**
 * @import {Analysed, Audit, Entry, Form, Forms, Job, Outline, Profile, Project, Step, Structure}
 *   from "./types.js"
 */

/** @returns {Forms | undefined} */
export const forms = () => outcomeOf(jobOf("forms"))?.answer;

/** @param {string} name */
export const verbForm = (name) => forms()?.verbs.find((form) => form.name === name);

/** @param {string} name */
export const stepForm = (name) => forms()?.steps.find((form) => form.name === name);

/**
 * What the table depends on.
 * @returns {Partial<Project>}
 */
export function dataPart(steps = state.project.steps) {
  const { data, reading, roles } = state.project;
  const counts = steps.length && roles.counts_in ? { counts_in: roles.counts_in } : {};
  return { data, reading, steps, roles: counts };
}

/** @returns {Job<Outline> | null} */
function tableJob(steps = state.project.steps) {
  return state.project.data === null ? null : jobOf("table", dataPart(steps));
}

/**
 * All that is known of the table after these steps, or after as many as succeed.
 * @param {Step[]} steps
 */
export function tableAfter(steps = state.project.steps) {
  const job = tableJob(steps);
  const outcome = outcomeOf(job);
  const outline = outcome?.answer;
  const part = dataPart(steps.slice(0, outline?.steps.length));
  const withRoles = { ...part, roles: state.project.roles };
  const later = (/** @type {string} */ name, own = part) => (outline ? jobOf(name, own) : null);
  /** @type {Job<Profile[]> | null} */
  const profilesJob = later("profiles");
  /** @type {Job<Structure> | null} */
  const structureJob = later("structure", withRoles);
  /** @type {Job<Audit> | null} */
  const auditJob = later("audit", withRoles);
  return {
    job,
    outcome,
    outline,
    part,
    profilesJob,
    structureJob,
    auditJob,
    profiles: outcomeOf(profilesJob)?.answer,
    structure: outcomeOf(structureJob)?.answer,
    audit: outcomeOf(auditJob)?.answer,
  };
}

/** @typedef {ReturnType<typeof tableAfter>} Known */

/**
 * The required fields that have no value.
 * @param {Form | undefined} form
 * @param {Record<string, any>} options
 */
export function unfilled(form, options) {
  return form?.fields.filter((field) => field.is_required && !(field.name in options)) ?? [];
}

/** While a step is being written: the table before it, and after it once it is filled in. */
export function drafting() {
  if (state.panel.kind !== "step") return null;
  const { index, draft } = state.panel;
  const steps = state.project.steps.slice(0, index);
  const form = stepForm(draft.do);
  const isWhole = form && !unfilled(form, draft).length;
  return { before: tableAfter(steps), after: isWhole ? tableAfter([...steps, draft]) : null };
}

/** The table in the grid, which previews a step that is being written. */
export function tableShown() {
  const draft = drafting();
  if (!draft) return tableAfter();
  return draft.after?.outline && !draft.after.outline.failure ? draft.after : draft.before;
}

/** @param {Entry} entry */
export function usesTable({ verb, question }) {
  return Boolean(question || verbForm(verb)?.takes_table);
}

/**
 * What one analysis depends on, which its title and its note are no part of.
 * @param {Entry} entry
 * @returns {Partial<Project>}
 */
export function entryPart(entry) {
  const analyses = [{ ...entry, id: "", title: "", note: "" }];
  return usesTable(entry) ? { ...dataPart(), roles: state.project.roles, analyses } : { analyses };
}

/**
 * @param {Entry} entry
 * @returns {Job<Analysed> | null}
 */
export function analysisJob(entry) {
  const isAsked = entry.question ? entry.question.outcome : entry.verb;
  return isAsked && forms() ? jobOf("analysis", entryPart(entry)) : null;
}

/**
 * @param {string} name one of the project's files
 * @returns {Job<string>}
 */
export const checksumJob = (name) => jobOf("checksum", { data: name }, { name });

/** In order of urgency. */
export function wanted() {
  const [own, shown, draft] = [tableAfter(), tableShown(), drafting()];
  const chosen = state.panel.kind === "entry" ? state.panel.id : "";
  const entries = state.project.analyses.toSorted(
    (a, b) => +(b.id === chosen) - +(a.id === chosen),
  );
  // A table that the user has stopped from being read must not be read for an analysis.
  const runnable = entries.filter((entry) => !(own.outcome?.is_cancelled && usesTable(entry)));
  const urgent = [
    own.job,
    draft?.before.job,
    draft?.after?.job,
    draft?.before.profilesJob,
    shown.profilesJob,
    jobOf("forms"),
    shown.structureJob,
    ...runnable.map(analysisJob),
  ];
  const idle = [own.auditJob, ...filesIn(state.project).map(([name]) => checksumJob(name))];
  const patient = idle.map(
    (job) => job && !own.outcome?.is_cancelled && { ...job, can_wait: true },
  );
  return /** @type {Job<any>[]} */ ([...urgent, ...patient].filter(Boolean));
}
