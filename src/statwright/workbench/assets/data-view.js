// The data: what a row is, any question about it, and the grid.

import { addStep, openPanel, reveal, setPart } from "./actions.js";
import { refusal, withButtons } from "./advice.js";
import { cancel, jobOf, progressOf, retry } from "./answers.js";
import { work } from "./api.js";
import { button, counted, h, icon, iconButton, show } from "./dom.js";
import { chooseFile, replaceData } from "./files.js";
import { Grid } from "./grid.js";
import { forms, tableShown } from "./jobs.js";
import { toast } from "./popups.js";
import { RowSource } from "./rows.js";
import { history, refresh, state, undo } from "./store.js";

/** @import {Known} from "./jobs.js" */
/** @import {Order} from "./rows.js" */
/** @import {Profile, View} from "./types.js" */

/** @type {Order} */
let order = {};
/** @type {Known} what the grid shows, which while the next table is made is the last one */
let table;
/** @type {(() => void) | null} */
let onceLoaded = null;
let sourceKey = "";

const columnAt = (/** @type {number} */ at) => /** @type {RowSource} */ (grid.source).columns[at];
const grid = new Grid({
  header,
  headerFacts: (at) => [columnAt(at), table.profiles?.[at], findingsOn(at), order, isOpen(at)],
  open: (at) => openPanel({ kind: "column", name: columnAt(at).name }),
  sort: sortBy,
  correct,
});
const search = h("input", {
  type: "search",
  placeholder: "Search",
  "aria-label": "Search the data",
});

const isOpen = (/** @type {number} */ at) =>
  state.panel.kind === "column" && state.panel.name === columnAt(at).name;

/** @param {number} at */
function findingsOn(at) {
  const every = (table.audit ?? table.outline)?.findings ?? [];
  return every.filter(
    ({ columns, severity }) => severity !== "note" && columns.includes(columnAt(at).name),
  );
}

/** @param {Profile | undefined} profile */
export function bars(profile) {
  const bar = (/** @type {Profile["bars"][0]} */ { height, tip }) =>
    h("i", { title: tip, "--height": `${height && Math.max(100 * height, 4)}%` });
  return h("span", { class: "distribution", "aria-hidden": true }, profile?.bars.map(bar));
}

/** @param {number} at */
function header(at) {
  const { name, type, unit } = columnAt(at);
  const [profile, found] = [table.profiles?.[at], findingsOn(at)];
  const mark =
    found[0] &&
    h(
      "span",
      { class: found[0].severity, title: found.map((one) => one.message).join("\n\n") },
      icon("alert"),
    );
  const gaps = profile?.n_missing
    ? h("span", "gaps", `${profile.n_missing.toLocaleString("en")} missing`)
    : null;
  const opener = h(
    "button",
    {
      type: "button",
      class: `column is-${type}`,
      tabindex: -1,
      title: `${name}: ${type}`,
      "aria-pressed": isOpen(at),
      onclick: () => grid.hooks.open(at),
    },
    h("span", "name", icon(type), h("b", {}, name), mark),
    bars(profile),
    h("small", {}, profile ? `${profile.caption} ${unit ?? ""}` : type),
    h("small", {}, gaps),
  );
  const isSorted = order.sort === name;
  const arrow = isSorted ? (order.descending ? "down" : "up") : "sort";
  return [
    opener,
    iconButton(arrow, `Sort by ${name}`, () => sortBy(at), {
      tabindex: -1,
      "aria-pressed": isSorted,
    }),
  ];
}

/** @param {Order} next */
function reorder(next) {
  order = next;
  grid.moveTo(0);
  refresh();
}

/** @param {number} at Up, down, and then as the table has it. */
function sortBy(at) {
  const { name } = columnAt(at);
  const isSame = order.sort === name;
  reorder(
    isSame && order.descending
      ? { search: order.search }
      : { ...order, sort: name, descending: isSame },
  );
}

/**
 * @param {number} position
 * @param {number} at
 * @param {string} text
 */
async function correct(position, at, text) {
  const { name: column, type } = columnAt(at);
  if (type === "number" && text && !Number.isFinite(Number(text)) && !/^\d+:\d\d/.test(text)) {
    return toast(`${column} holds numbers, such as 12.5. To leave a gap, empty the cell.`);
  }
  const { answer, error } = await work(state.desk, jobOf("cell", table.part, { position, column }));
  if (error) return toast(error.message);
  const isDuration = type === "number" && text.includes(":");
  const value = isDuration
    ? String(text.split(":").reduce((sum, part) => 60 * sum + Number(part), 0))
    : text;
  return addStep({
    do: "correct",
    column,
    row: answer.row,
    ...(value && { value }),
    was: answer.was,
  });
}

/**
 * @param {number} row counted from 1
 * @param {string} [name] a column to show with it
 */
export function showRow(row, name) {
  reveal("data");
  search.value = "";
  order = {};
  onceLoaded = () => {
    const at = grid.source?.columns.findIndex((column) => column.name === name) ?? -1;
    grid.select(row - 1, at < 0 ? undefined : at, true);
    grid.element.focus();
  };
}

/** Give the grid the rows of the table and the order that now hold. */
function feedGrid(/** @type {Known["outline"]} */ outline) {
  if (!outline) {
    // More of the old rows would have the worker make the old table again.
    grid.source?.stop.abort();
    sourceKey = "";
    return;
  }
  const { part, profilesJob } = table;
  if (!outline.columns.some(({ name }) => name === order.sort)) order = { search: order.search };
  const key = JSON.stringify([profilesJob?.key, order]);
  if (key === sourceKey) return grid.draw();
  sourceKey = key;
  const before = new Set(grid.source?.columns.map(({ name }) => name));
  const added = outline.columns.findIndex(({ name }) => !before.has(name));
  if (before.size && added > 0) onceLoaded = () => grid.select(grid.active.row, added);
  grid.source?.stop.abort();
  grid.use(new RowSource(part, outline, order, refresh));
}

/** @param {Known} known */
function questions({ outline, structure }) {
  const asked = (outline?.findings ?? []).filter((finding) => finding.is_question);
  const aboutReading = asked
    .slice(0, 2)
    .map(({ message }) => withButtons(h("p", {}, message), outline?.advice ?? []));
  const aboutRows = (structure?.questions ?? []).map(({ message, answers }) => {
    const reply = (/** @type {typeof answers[0]} */ { label, roles }) =>
      button(label, () => setPart("roles", { ...state.project.roles, ...roles }), {
        class: "advice",
      });
    return h(
      "p",
      {},
      message,
      answers.flatMap((answer) => [" ", reply(answer)]),
    );
  });
  return [...aboutReading, ...aboutRows].map((text) =>
    h("div", "notice question", icon("ask"), text),
  );
}

/**
 * What stands in the grid's place while there is no table.
 * @param {Known} known
 */
function placeholder({ job, outcome }) {
  if (!job) {
    const choose = button("Open a table…", () => chooseFile("Open a table", replaceData), {
      class: "button primary",
    });
    return [
      h("h2", {}, "This project has no data"),
      h("p", "quiet", "The calculators under Analyses need none."),
      choose,
    ];
  }
  if (outcome?.error) {
    const { asks_for, file_gone } = outcome.error;
    const title = asks_for
      ? "May this project open its data?"
      : file_gone
        ? "The data are not where they were"
        : "The file could not be read";
    const ways = [
      history.past.length > 0 && button("Undo the last change", undo, { icon: "undo" }),
      button("Reading options", () => openPanel({ kind: "reading" })),
    ];
    return [
      h("h2", {}, title),
      refusal(outcome.error, job),
      !asks_for && !file_gone && h("div", "row", ways),
    ];
  }
  if (outcome)
    return [h("h2", {}, "Reading was cancelled"), button("Read the file", () => retry(job))];
  return [
    h("span", "spinner"),
    h("p", "quiet", `${progressOf(job)}…`),
    button("Cancel", () => cancel(job)),
  ];
}

/** @returns {View} */
export function dataView() {
  let timer = 0;
  search.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => reorder({ ...order, search: search.value.trim() }), 200);
  });
  const jump = h("input", {
    class: "jump",
    placeholder: "Go to row",
    "aria-label": "Go to row",
    inputmode: "numeric",
  });
  jump.addEventListener("keydown", ({ key }) => {
    const row = Number(jump.value.replace(/\D/g, ""));
    if (key === "Enter" && row) showRow(row);
  });
  const [statement, notices, instead] = [h("div", "statement"), h("div"), h("div", "placeholder")];
  const tools = h("div", "toolbar", statement, h("label", "search", icon("search"), search), jump);
  const element = h(
    "section",
    { class: "data", "aria-label": "Data" },
    tools,
    notices,
    h("div", "stage", grid.element, instead),
  );

  function update() {
    const known = tableShown();
    const { outline, outcome, structure, job } = known;
    if (outline) table = known;
    const hasForms = Boolean(forms());
    instead.hidden = Boolean(outline);
    instead.classList.toggle("passing", Boolean(job && !outcome && grid.source));
    show(
      instead,
      [outline ? null : (outcome ?? (job && progressOf(job))), job?.key, hasForms],
      () => !outline && placeholder(known),
    );
    grid.element.inert = tools.inert = !outline;
    grid.element.hidden = !outline && (!job || Boolean(outcome));
    grid.isEditable = state.panel.kind !== "step" && !outline?.failure;
    feedGrid(outline);
    const source = outline && grid.source?.isLoaded ? grid.source : null;
    const matches = source && order.search && `${counted(source.total, "match", "matches")} in `;
    const size =
      outline &&
      `${matches || ""}${counted(outline.n_rows, "row")}, ${counted(outline.columns.length, "column")}`;
    const roles = button(structure?.sentences.join(" ") ?? "", () => openPanel({ kind: "roles" }), {
      class: "plain",
      title: "Say what a row is",
    });
    show(statement, [size, structure], () => [
      h("b", { role: "status" }, size),
      structure && roles,
    ]);
    const isDraft = state.panel.kind === "step";
    const failure = outline?.failure ?? source?.failure;
    const preview =
      state.panel.kind === "step" && outline && outline.steps.length > state.panel.index;
    show(notices, [failure, isDraft, preview, outline?.findings, structure, hasForms], () => [
      failure && h("div", "notice problem", icon("alert"), refusal(failure, job)),
      isDraft
        ? h(
            "div",
            "notice",
            icon("prepare"),
            h(
              "p",
              {},
              preview ? "A preview of the table after this step." : "The table before this step.",
            ),
          )
        : questions(known),
    ]);
    if (source && onceLoaded) {
      requestAnimationFrame(onceLoaded);
      onceLoaded = null;
    }
  }

  return { element, update };
}
