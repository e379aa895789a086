// The open project: its changes, their history, and saving each one.

import { call, Refusal } from "./api.js";

/** @import {Panel, Project, Standing} from "./types.js" */

const MOST_UNDONE = 200;
const PULSE_MS = 1500;

export const state = {
  desk: "",
  project: /** @type {Project} */ ({}),
  standing: /** @type {Standing} */ ({}),
  /** @type {Refusal | null} what keeps the project from being saved */
  trouble: null,
  /** @type {"data" | "both" | "results"} */
  view: "data",
  /** @type {Panel} */
  panel: { kind: "overview" },
};

/** @type {(() => void)[]} */
const watchers = [];
let isRefreshDue = false;

/** @param {() => void} watcher */
export function watch(watcher) {
  watchers.push(watcher);
}

/** Bring the page up to date, once for all the changes of this turn. */
export function refresh() {
  if (isRefreshDue) return;
  isRefreshDue = true;
  queueMicrotask(() => {
    isRefreshDue = false;
    for (const watcher of watchers) watcher();
  });
}

/** @typedef {{project: Project, label: string}} Moment */
export const history = { past: /** @type {Moment[]} */ ([]), future: /** @type {Moment[]} */ ([]) };
let lastRun = { name: "", time: 0 };

/**
 * Change the project. Changes of one `run`, such as keystrokes, are undone together.
 * @param {string} label as it reads after "Undo"
 * @param {(project: Project) => unknown} edit
 */
export function change(label, edit, run = "") {
  const next = structuredClone(state.project);
  edit(next);
  if (JSON.stringify(next) === JSON.stringify(state.project)) return;
  const goesOn = run && run === lastRun.name && Date.now() - lastRun.time < 2000;
  if (!goesOn)
    history.past = [...history.past.slice(-MOST_UNDONE), { project: state.project, label }];
  lastRun = { name: run, time: Date.now() };
  history.future = [];
  adopt(next);
}

/**
 * Note where a file is, or its checksum. Undo leaves that alone.
 * @param {string} name
 * @param {{place: string, sha256: string}} file
 */
export function noteFile(name, file) {
  state.project = { ...state.project, files: { ...state.project.files, [name]: file } };
  // Merely looking at a file leaves no project behind.
  if (state.standing.revision) save();
  refresh();
}

/**
 * @param {Moment[]} from
 * @param {Moment[]} to
 */
function travel(from, to) {
  const moment = from.pop();
  if (!moment) return;
  to.push({ project: state.project, label: moment.label });
  lastRun = { name: "", time: 0 };
  if (state.panel.kind === "step") state.panel = { kind: "overview" };
  adopt({ ...moment.project, files: { ...moment.project.files, ...state.project.files } });
}

export const undo = () => travel(history.past, history.future);
export const redo = () => travel(history.future, history.past);

/** @param {Project} project */
function adopt(project) {
  state.project = project;
  save();
  refresh();
}

/**
 * The files that this part of a project names.
 * @param {Partial<Project>} part
 */
export function filesIn(part) {
  const text = JSON.stringify({ ...part, files: null });
  const named = Object.entries(state.project.files);
  return named.filter(([name]) => text.includes(JSON.stringify(name)));
}

/** The project without the files that only its history names. */
export function toStore() {
  return { ...state.project, files: Object.fromEntries(filesIn(state.project)) };
}

let isDirty = false;
/** @type {Promise<void> | null} */
let saving = null;

export const isSaved = () => !isDirty && !saving;

/** Save now, or after the save that is under way. */
export function save() {
  isDirty = true;
  saving ??= saveUntilClean().finally(() => {
    saving = null;
    refresh();
  });
  return saving;
}

export const settled = () => saving ?? Promise.resolve();

async function saveUntilClean() {
  while (isDirty) {
    isDirty = false;
    const given = { desk: state.desk, revision: state.standing.revision, project: toStore() };
    try {
      state.standing = await call("save", given);
      state.trouble = null;
    } catch (error) {
      isDirty = true;
      state.trouble = error instanceof Refusal ? error : new Refusal();
      return;
    }
  }
}

/** @param {string} desk */
export async function load(desk) {
  const { project, ...standing } = await call("pulse", { desk });
  Object.assign(state, { desk, project, standing, trouble: null });
  history.past = [];
  history.future = [];
  isDirty = false;
  refresh();
}

/** Notice files that have changed, and take up what another tab has saved. */
async function pulse() {
  if (saving || state.trouble?.status === 409) return;
  if (isDirty) return save();
  const before = state.standing;
  try {
    const { project, ...standing } = await call("pulse", {
      desk: state.desk,
      revision: before.revision,
    });
    if (!isSaved() || state.standing !== before) return;
    Object.assign(state, { standing, trouble: null });
    if (project) {
      state.project = project;
      // Undoing would otherwise take back the other tab's work unseen.
      Object.assign(history, { past: [], future: [] });
      if (state.panel.kind === "step") state.panel = { kind: "overview" };
    }
  } catch (error) {
    state.trouble = error instanceof Refusal ? error : new Refusal();
  }
  refresh();
}

export function keepInTouch() {
  setInterval(() => document.hidden || pulse(), PULSE_MS);
  addEventListener("focus", pulse);
  addEventListener("beforeunload", (event) => isSaved() || event.preventDefault());
}

/**
 * Leave for another project, or for the start page.
 * @param {string} desk
 */
export async function goTo(desk) {
  await settled();
  location.hash = desk;
}

/** Let go of changes that were saved elsewhere, or that the user has given up. */
export function discard() {
  isDirty = false;
}
