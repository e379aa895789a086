// What must not be missed: a project that cannot be saved, and data that have changed.

import { outcomeOf } from "./answers.js";
import { call } from "./api.js";
import { button, h, icon, show } from "./dom.js";
import { checksumJob } from "./jobs.js";
import { discard, filesIn, goTo, isSaved, load, noteFile, state, toStore } from "./store.js";

/** @import {Child} from "./dom.js" */
/** @import {View} from "./types.js" */

/**
 * @param {string} kind
 * @param {string} message
 * @param {Child[]} ways
 */
const notice = (kind, message, ...ways) =>
  h("div", `notice ${kind}`, icon("alert"), h("p", {}, message), ways);

async function keepAsCopy() {
  const desk = await call("copy", { desk: state.desk, project: toStore() });
  discard();
  await goTo(desk);
}

function trouble() {
  if (!state.trouble) return null;
  const { message, status } = state.trouble;
  if (!status)
    return notice("problem", isSaved() ? message : `${message} Your last change was not saved.`);
  const copy = button("Keep mine as a copy", keepAsCopy);
  if (status !== 409) return notice("problem", `The project cannot be saved. ${message}`, copy);
  return notice(
    "problem",
    `${message} Your latest changes are not saved.`,
    copy,
    button("Take the other tab’s", () => load(state.desk)),
  );
}

/** The files whose content is no longer what the project recorded. A first checksum is recorded. */
function changedFiles() {
  return filesIn(state.project).flatMap(([name, { place, sha256 }]) => {
    const now = outcomeOf(checksumJob(name))?.answer;
    const accept = () => noteFile(name, { place, sha256: now ?? "" });
    if (now && !sha256) accept();
    return now && sha256 && now !== sha256 ? [{ name, now, accept }] : [];
  });
}

/** @returns {View} */
export function notices() {
  const element = h("div", { role: "alert" });

  function update() {
    const changed = changedFiles();
    show(element, [changed, state.trouble?.message, state.trouble && isSaved()], () => [
      trouble(),
      changed.map(({ name, accept }) =>
        notice(
          "caution",
          `${name} has changed since this project last used it. The results are from the file as it is now.`,
          button("That is as it should be", accept),
        ),
      ),
    ]);
  }

  return { element, update };
}
