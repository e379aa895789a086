// The document of results. What is out of date is dimmed, and says so, until it is replaced.

import {
  addEntry,
  ask,
  callOf,
  editEntry,
  entryOf,
  moveEntry,
  openPanel,
  removeEntry,
  titleOf,
} from "./actions.js";
import { refusal, withButtons } from "./advice.js";
import { cancel, outcomeOf, progressOf, retry } from "./answers.js";
import { copyResult } from "./clipboard.js";
import { button, h, icon, iconButton, show } from "./dom.js";
import { saveResult, saveWritten, showCode } from "./downloads.js";
import { analysisJob, tableAfter, usesTable, verbForm } from "./jobs.js";
import { openPalette } from "./palette.js";
import { menu, toast } from "./popups.js";
import { state } from "./store.js";

/** @import {Analysed, Entry, View} from "./types.js" */

/** @type {Promise<unknown> | undefined} */
let vega;

/** The charts' library is large, so the first screen does not wait for it. */
export function loadCharts() {
  vega ??= new Promise((onload) => document.head.append(h("script", { src: "vega.js", onload })));
  return vega;
}

/**
 * The blocks as the pages' own templates wrote them, which escape all text.
 * @param {Analysed} answer
 * @param {string} id
 */
function blocks({ html = "", advice = [], next_steps = [], has_charts }, id) {
  const element = h("div", "statwright");
  element.innerHTML = html;
  for (const text of element.querySelectorAll(".finding > span")) {
    const step = next_steps.find(({ message }) => message === text.textContent);
    const follow = () => step && addEntry({ verb: step.verb, options: step.options }, id);
    if (step) text.append(" ", button(step.offer, follow, { class: "advice" }));
  }
  // Several results may have the same anchor.
  element.addEventListener("click", (event) => {
    const anchor = /** @type {Element} */ (event.target).closest("a")?.getAttribute("href");
    if (!anchor?.startsWith("#")) return;
    event.preventDefault();
    globalThis.revealBlock(element.querySelector(`[id="${CSS.escape(anchor.slice(1))}"]`));
  });
  const draw = () => globalThis.enliven(element, { lazily: true });
  // The words and the tables are painted before the charts are drawn.
  requestAnimationFrame(() =>
    setTimeout(() => element.isConnected && (has_charts ? loadCharts().then(draw) : draw())),
  );
  return withButtons(element, advice, id);
}

/**
 * @param {Entry} entry
 * @param {() => void} annotate
 */
function menuFor(entry, annotate) {
  const at = state.project.analyses.indexOf(entry);
  const answer = outcomeOf(analysisJob(entry))?.answer;
  const isDone = Boolean(answer?.html);
  const saving = (/** @type {string} */ label, /** @type {string} */ ending) =>
    isDone && { label: `Download as ${label}`, run: () => saveResult(entry, ending) };
  const written = (verbForm(callOf(entry).verb)?.downloads ?? []).map((download) => {
    const label = `${download.help
      .split(/[,.:(]| as | to /)[0]
      .replace(/^\w+/, "Download")
      .trim()}…`;
    return isDone && { label, run: () => saveWritten(entry, download) };
  });
  return [
    { label: entry.note ? "Edit the note" : "Add a note", run: annotate },
    { label: "Duplicate", run: () => addEntry(entry, entry.id) },
    { label: "Move up", run: () => moveEntry(at, at - 1), is_off: at === 0 },
    {
      label: "Move down",
      run: () => moveEntry(at, at + 1),
      is_off: entry === state.project.analyses.at(-1),
    },
    isDone && null,
    saving("Word", ".docx"),
    Boolean(answer?.has_charts) && saving("a picture", ".png"),
    saving("JSON", ".json"),
    ...written,
    null,
    { label: "Delete", run: () => removeEntry(entry) },
  ];
}

/**
 * @param {string} id
 * @returns {View}
 */
function card(id) {
  const own = () => /** @type {Entry} */ (entryOf(id));
  const isChosen = () => state.panel.kind === "entry" && state.panel.id === id;
  const title = h("input", { class: "title", "aria-label": "Title" });
  const note = h("textarea", {
    class: "remark",
    rows: 1,
    "aria-label": "Note",
    placeholder: "Write a note…",
  });
  title.addEventListener("input", () => editEntry(id, { title: title.value }, "title"));
  note.addEventListener("input", () => editEntry(id, { note: note.value }, "note"));
  note.addEventListener("blur", update);
  const annotate = () => {
    note.hidden = false;
    note.focus();
  };
  const [status, body] = [h("div", { class: "status", role: "status" }), h("div", "body")];
  const copy = async () => {
    await copyResult(titleOf(own()), outcomeOf(analysisJob(own()))?.answer?.html ?? "", body);
    toast("Copied, with its tables and charts.");
  };
  const needResult = [
    iconButton("copy", "Copy", copy),
    iconButton("code", "Show as code", () => showCode(own())),
  ];
  const options = iconButton("options", "Edit the options", () =>
    openPanel({ kind: "entry", id, field: "" }),
  );
  const more = iconButton(
    "more",
    "More",
    menu(() => menuFor(own(), annotate)),
    { "aria-haspopup": "menu" },
  );
  const element = h(
    "article",
    "entry",
    h("header", {}, title, status, options, needResult, more),
    note,
    body,
  );
  element.addEventListener("click", ({ target }) => {
    const isControl = /** @type {Element} */ (target).closest("button, a, summary");
    if (!isChosen() && !isControl && entryOf(id)) openPanel({ kind: "entry", id });
  });

  function update() {
    const entry = entryOf(id);
    if (!entry) return;
    const isText = !entry.verb && !entry.question;
    const job = analysisJob(entry);
    const isHeld = usesTable(entry) && tableAfter().outcome?.is_cancelled;
    const outcome = isHeld ? { is_cancelled: true } : outcomeOf(job);
    const isDue = !isText && !outcome && !(entry.question && !entry.question.outcome);
    if (title.value !== entry.title) title.value = entry.title;
    if (note.value !== entry.note) note.value = entry.note;
    if (!isDue || !title.placeholder)
      title.placeholder = isText ? "Heading" : titleOf({ ...entry, title: "" });
    note.hidden = !(isText || entry.note || note.matches(":focus"));
    element.ariaLabel = entry.title || title.placeholder;
    element.ariaCurrent = String(isChosen());
    element.ariaBusy = String(isDue);
    element.classList.toggle("is-text", isText);
    body.inert = isDue;
    for (const tool of needResult) tool.disabled = !outcome?.answer?.html;
    const progress = isDue && (job ? progressOf(job) : "Starting");
    if (!status.children.length) {
      const stop = () => cancel(/** @type {any} */ (analysisJob(own())));
      status.append(
        h("span", "spinner"),
        h("span"),
        button("Cancel", stop, { class: "link", disabled: !job }),
      );
    }
    status.hidden = !isDue;
    status.children[1].textContent = progress ? `${progress}…` : "";
    status.children[2].toggleAttribute("disabled", !job);
    if (isDue || isText) return;
    show(body, [job?.key, outcome?.error, outcome?.is_cancelled], () => {
      const failure = outcome?.error ?? outcome?.answer?.failure;
      if (failure) return refusal(failure, job, id);
      if (outcome?.answer) return blocks(outcome.answer, id);
      if (!job)
        return h("p", "quiet", "Choose an outcome, and the analysis that fits appears here.");
      const again = () => retry((isHeld && tableAfter().job) || job);
      return h("div", "row", h("p", "quiet", "This was cancelled."), button("Run it", again));
    });
  }

  return { element, update };
}

function invitation() {
  const hasData = state.project.data !== null;
  return [
    icon("ask"),
    h("h2", {}, hasData ? "What would you like to know?" : "What would you like to work out?"),
    h(
      "p",
      "quiet",
      hasData
        ? "Choose an outcome and what may go with it. You get the analysis that fits, with the reason."
        : "Power, distributions, simulations and tests on typed figures need no data.",
    ),
    h(
      "div",
      "row",
      hasData && button("Ask a question", () => ask(), { class: "button primary" }),
      button("Browse the analyses", () => openPalette("verbs")),
    ),
  ];
}

/** @returns {View} */
export function resultsView() {
  /** @type {Map<string, View>} */
  const cards = new Map();
  const [list, empty] = [h("div", "document"), h("div", "placeholder")];
  const adding = h(
    "div",
    "row adding",
    button("Analysis", () => openPalette("verbs"), {
      class: "link",
      icon: "plus",
      "aria-label": "Add an analysis",
    }),
    button("Text", () => addEntry({}), { class: "link", icon: "plus", "aria-label": "Add text" }),
  );
  const element = h("section", { class: "results", "aria-label": "Results" }, list, adding, empty);
  let seenPanel = state.panel;

  function update() {
    const ids = state.project.analyses.map((entry) => entry.id);
    for (const [id, view] of cards)
      if (!ids.includes(id) && cards.delete(id)) view.element.remove();
    ids.forEach((id, at) => {
      const view = cards.get(id) ?? card(id);
      cards.set(id, view);
      if (list.children[at] !== view.element)
        list.insertBefore(view.element, list.children[at] ?? null);
      view.update();
    });
    empty.hidden = ids.length > 0;
    adding.hidden = !empty.hidden;
    show(empty, state.project.data, invitation);
    const { panel } = state;
    if (panel !== seenPanel && panel.kind === "entry" && panel.field === "") {
      const chosen = cards.get(panel.id)?.element;
      chosen?.scrollIntoView({ block: "start" });
      if (chosen?.matches(".is-text")) chosen.querySelector("input")?.focus();
    }
    seenPanel = panel;
  }

  return { element, update };
}
