// The worker's answers, each kept under all that it depends on. So none can pass for another's.

import { work } from "./api.js";
import { filesIn, refresh, state } from "./store.js";

/** @import {Job, Options, Outcome, Project} from "./types.js" */

const MOST_KEPT = 300;
/** @type {Map<string, Outcome<any>>} */
const outcomes = new Map();
/** @type {{job: Job<any>, stop: AbortController, progress: string} | null} */
let running = null;

/**
 * @param {string} job
 * @param {Partial<Project>} [part] what it needs of the project
 * @param {Options} [given]
 * @returns {Job<any>}
 */
export function jobOf(job, part = {}, given = {}) {
  const named = filesIn(part).map(([name, { place }]) => /** @type {const} */ ([name, place]));
  const files = Object.fromEntries(named.map(([name, place]) => [name, { place, sha256: "" }]));
  const stamps = named.map(([, place]) => state.standing.stamps[place]);
  const project = { files, ...part };
  return { job, project, given, key: JSON.stringify([job, project, given, stamps]) };
}

/**
 * @template T
 * @param {Job<T> | null} job
 * @returns {Outcome<T> | undefined}
 */
export function outcomeOf(job) {
  return job ? outcomes.get(job.key) : undefined;
}

/** @param {Job<any>} job which has no outcome yet */
export function progressOf(job) {
  if (running?.job.key === job.key) return running.progress || "Working";
  return "Waiting its turn";
}

/** @param {Job<any>} job */
export function cancel(job) {
  outcomes.set(job.key, { is_cancelled: true });
  refresh();
}

/** @param {Job<any>} [job] by default, every one that was refused */
export function retry(job) {
  for (const [key, outcome] of outcomes) {
    const failed = outcome.error || outcome.answer?.failure;
    if (job ? key === job.key : failed) outcomes.delete(key);
  }
  refresh();
}

/**
 * Run the first of these jobs that has no outcome. One that is no longer wanted is cancelled.
 * @param {Job<any>[]} wanted
 */
export function schedule(wanted) {
  const open = wanted.filter((job) => !outcomes.has(job.key));
  const [next] = open;
  if (running) {
    const { key, can_wait } = running.job;
    if (open.some((job) => job.key === key) && !(can_wait && !next.can_wait)) return;
    running.stop.abort();
    running = null;
  }
  if (!next) return forgetAllBut(wanted);
  const own = { job: next, stop: new AbortController(), progress: "" };
  running = own;
  const tell = (/** @type {string} */ progress) => {
    own.progress = progress;
    refresh();
  };
  work(state.desk, next, own.stop.signal, tell).then((outcome) => {
    if (running !== own) return;
    running = null;
    outcomes.set(next.key, outcome);
    refresh();
  });
}

/** @param {Job<any>[]} wanted */
function forgetAllBut(wanted) {
  const keys = new Set(wanted.map((job) => job.key));
  for (const key of outcomes.keys()) {
    if (outcomes.size <= MOST_KEPT + keys.size) return;
    if (!keys.has(key)) outcomes.delete(key);
  }
}
