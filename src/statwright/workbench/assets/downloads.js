// What leaves the workbench: files, code, and results on the clipboard.

import { titleOf } from "./actions.js";
import { jobOf } from "./answers.js";
import { work } from "./api.js";
import { button, h } from "./dom.js";
import { dataPart, entryPart } from "./jobs.js";
import { dialog, toast } from "./popups.js";
import { state, toStore } from "./store.js";

/** @import {Download, Entry, Job} from "./types.js" */

/** @param {string} title */
const stemOf = (title) =>
  title
    .replace(/[^\p{L}\p{N}\p{M} _-]+/gu, " ")
    .trim()
    .slice(0, 60) || "results";

/**
 * Run a job that the user waits for, with its progress and a way to cancel it.
 * @template T
 * @param {Job<T>} job
 * @param {string} doing
 */
async function awaited(job, doing) {
  const stop = new AbortController();
  const notice = toast(`${doing}…`, {
    stays: true,
    action: { label: "Cancel", run: () => stop.abort() },
  });
  const tell = (/** @type {string} */ progress) => notice.say(`${doing}: ${progress}`);
  const { answer, error } = await work(state.desk, job, stop.signal, tell);
  notice.close();
  if (error) toast(error.message);
  return answer;
}

/** @param {Job<string>} job */
async function download(job) {
  const key = await awaited(job, `Writing ${job.given.name}`);
  if (key) h("a", { href: `downloads/${key}`, download: "" }).click();
}

/** @param {string} ending */
export function saveDocument(ending) {
  const name = stemOf(state.project.title) + ending;
  return download(jobOf(ending === ".py" ? "save_script" : "save_document", toStore(), { name }));
}

/** @param {string} ending */
export function saveTable(ending) {
  const name = `${stemOf(state.project.title)}-prepared${ending}`;
  return download(jobOf("save_table", dataPart(), { name }));
}

/**
 * @param {Entry} entry
 * @param {string} ending
 */
export function saveResult(entry, ending) {
  return download(
    jobOf("save_result", entryPart(entry), { name: stemOf(titleOf(entry)) + ending }),
  );
}

/**
 * A file that the verb itself writes, such as scores or a model.
 * @param {Entry} entry
 * @param {Download} written
 */
export function saveWritten(entry, { name: option, help, ending }) {
  dialog("Download", (close) => {
    const value = stemOf(titleOf(entry)) + ending;
    const name = h("input", { "aria-label": "File name", value, autofocus: true });
    const submit = () => {
      close();
      download(jobOf("save_result", entryPart(entry), { name: name.value, option }));
    };
    name.addEventListener("keydown", ({ key }) => key === "Enter" && submit());
    const go = button("Download", submit, { class: "button primary" });
    return [h("p", "quiet", help), h("footer", {}, name, go)];
  });
}

/** @param {Entry} entry */
export async function showCode(entry) {
  /** @type {{python: string, command: string} | undefined} */
  const code = await awaited(jobOf("code", entryPart(entry)), "Writing the code");
  if (!code) return;
  const part = (/** @type {string} */ title, /** @type {string} */ text) => {
    const copy = () => navigator.clipboard.writeText(text).then(() => toast("Copied."));
    const copying = button("Copy", copy, { icon: "copy", "aria-label": `Copy the ${title}` });
    const shown = h("pre", { tabindex: 0, "aria-label": title }, text);
    return h("section", {}, h("header", {}, h("h3", {}, title), copying), shown);
  };
  const parts = [part("Python", code.python), part("Command", code.command)];
  dialog("The same analysis as code", () => parts, "wide code");
}
