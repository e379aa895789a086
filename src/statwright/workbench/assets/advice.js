// A message's advice as buttons, in the place of the phrases that stand for it.

import {
  addEntry,
  callOf,
  editEntry,
  entryOf,
  openPanel,
  setPart,
  undoable,
  withOption,
} from "./actions.js";
import { outcomeOf, retry } from "./answers.js";
import { button, h } from "./dom.js";
import { saveResult, saveWritten } from "./downloads.js";
import { allow, chooseFile, relocate } from "./files.js";
import { analysisJob, forms, verbForm } from "./jobs.js";
import { state } from "./store.js";

/** @import {Advice, Entry, Failure, Job, Options} from "./types.js" */

/**
 * @param {Options} options
 * @param {Advice} advice
 */
function following(options, { option, value }, addsToLists = false) {
  const old = options[option];
  if (Array.isArray(value)) {
    return withOption(
      options,
      option,
      addsToLists ? [...new Set([...(old ?? []), ...value])] : value,
    );
  }
  return withOption(options, option, typeof value === "object" ? { ...old, ...value } : value);
}

/**
 * What to do about an option of one analysis, if it is that analysis's own.
 * @param {Advice} advice
 * @param {Entry} entry
 */
function actionOnEntry(advice, entry) {
  const { verb, options } = callOf(entry);
  const form = verbForm(verb);
  const download = form?.downloads?.find((one) => one.name === advice.option);
  if (advice.option === "json") return () => saveResult(entry, ".json");
  if (download) return () => saveWritten(entry, download);
  if (!form?.fields.some((field) => field.name === advice.option)) return null;
  return () => {
    const changed = advice.value === null ? options : following(options, advice);
    editEntry(entry.id, { verb, options: changed, question: null });
    openPanel({ kind: "entry", id: entry.id, field: advice.option });
  };
}

/**
 * Another analysis, with those of this one's options that it takes.
 * @param {Advice} advice
 * @param {Entry | undefined} entry
 */
function actionOnVerb(advice, entry) {
  const form = verbForm(advice.verb);
  if (!form) return null;
  return () => {
    const own = Object.entries(entry ? callOf(entry).options : {});
    const carried = own.flatMap(([name, value]) => {
      const field = form.fields.find((one) => one.name === name && one.kind !== "choice");
      if (!field) return [];
      const several = [value].flat();
      return [[name, field.depth || field.keys ? value : several[0]]];
    });
    const options = Object.fromEntries(carried);
    const changed = advice.value === null ? options : following(options, advice);
    const next = { verb: advice.verb, options: changed, question: null };
    // An analysis that was refused gives way, and one that has a result stays.
    if (entry && outcomeOf(analysisJob(entry))?.answer?.failure) editEntry(entry.id, next);
    else addEntry(next, entry?.id);
  };
}

/**
 * @param {Advice} advice
 * @param {string} [id] of the analysis that gave it
 */
function actionFor(advice, id) {
  const entry = id ? entryOf(id) : undefined;
  if (advice.verb) return actionOnVerb(advice, entry);
  const own = entry && actionOnEntry(advice, entry);
  if (own) return own;
  const parts = /** @type {const} */ (["reading", "roles"]);
  const part = parts.find((name) => forms()?.[name].some((one) => one.name === advice.option));
  if (!part) return null;
  if (advice.value === null) return () => openPanel({ kind: part, field: advice.option });
  return () => {
    setPart(part, following(state.project[part], advice, true));
    undoable(`Set ${advice.phrase} for the whole project.`);
  };
}

/**
 * Turn each of the phrases within an element into a button that follows it.
 * @param {HTMLElement} element
 * @param {Advice[]} advised
 * @param {string} [id]
 */
export function withButtons(element, advised, id) {
  for (const advice of advised.filter((one) => actionFor(one, id))) {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    const texts = [];
    while (walker.nextNode()) texts.push(/** @type {Text} */ (walker.currentNode));
    for (const text of texts) {
      const [first, ...rest] = text.data.split(advice.phrase);
      if (!rest.length || text.parentElement?.closest("script, button")) continue;
      const properties = {
        class: advice.option && advice.value === null ? "advice open" : "advice",
      };
      const follow = () => actionFor(advice, id)?.();
      const own = () => button(advice.phrase.slice(1, -1), follow, properties);
      text.replaceWith(first, ...rest.flatMap((after) => [own(), after]));
    }
  }
  return element;
}

/**
 * A refusal, with whatever would get past it.
 * @param {Failure} failure
 * @param {Job<any> | null} job
 * @param {string} [id]
 */
export function refusal({ message, advice, asks_for, file_gone, may_pass }, job, id) {
  const primary = { class: "button primary" };
  const name = Object.entries(state.project.files).find(([, one]) => one.place === asks_for)?.[0];
  const lost = file_gone ?? name;
  const find = () => chooseFile(`Find ${lost}`, (place) => relocate(String(lost), place));
  const ways = [
    asks_for && button("Allow it", () => allow(asks_for), primary),
    lost && button(asks_for ? "Choose another file…" : "Find it…", find, asks_for ? {} : primary),
    may_pass && job && button("Try again", () => retry(job)),
  ].filter(Boolean);
  const text = withButtons(h("p", {}, message), advice ?? [], id);
  return h("div", "refusal", text, ways.length > 0 && h("div", "row", ways));
}
