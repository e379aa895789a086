// The bar along the top, and the keys that do the same.

import { ask, closePanel } from "./actions.js";
import { call } from "./api.js";
import { button, h, icon, iconButton } from "./dom.js";
import { saveDocument, saveTable } from "./downloads.js";
import { chooseFile, openPlace, replaceData, saveProjectAs } from "./files.js";
import { openPalette } from "./palette.js";
import { dialog, menu } from "./popups.js";
import { change, goTo, history, isSaved, redo, refresh, settled, state, undo } from "./store.js";

/** @import {View} from "./types.js" */

const VIEWS = /** @type {const} */ ([
  ["data", "Data"],
  ["both", "Both"],
  ["results", "Results"],
]);
const CTRL = navigator.platform.startsWith("Mac") ? "⌘" : "Ctrl";
const KEYS = [
  [`${CTRL} K`, "Search the analyses and steps"],
  ["Alt Q", "Ask a question"],
  ["Alt 1, 2, 3", "Show the data, both, or the results"],
  [`${CTRL} Z`, "Undo, and with Shift redo"],
  ["Esc", "Back to the project"],
  ["Arrows, Page Up and Down", "Move in the grid, and with Ctrl to its ends"],
  ["Enter", "Correct a cell, or in the header open the column"],
  ["Space", "In the header, sort"],
];

/** @param {typeof state.view} view */
function setView(view) {
  state.view = view;
  refresh();
}

async function quit() {
  await settled();
  await call("quit");
  const said = h("p", "quiet", "Your work is saved. You can close this tab.");
  document.body.replaceChildren(
    h("div", "placeholder", h("h2", {}, "The workbench has stopped"), said),
  );
}

function showKeys() {
  const rows = KEYS.flatMap(([keys, does]) => [h("dt", {}, h("kbd", {}, keys)), h("dd", {}, does)]);
  dialog("Keyboard", () => [h("dl", "shortcuts", rows)]);
}

function projectMenu() {
  const { data, files } = state.project;
  return [
    { label: "Start page", run: () => goTo("start") },
    { label: "Open…", run: () => chooseFile("Open a table or a project", openPlace) },
    data !== null && {
      label: "New project on these data",
      run: () => openPlace(files[data].place, true),
    },
    null,
    { label: "Save as…", run: saveProjectAs },
    {
      label: "Run it on another file…",
      run: () => chooseFile("Run the project on another file", replaceData),
    },
    null,
    { label: "Keyboard", run: showKeys },
    { label: "Quit", run: quit },
  ];
}

function exportMenu() {
  const { analyses, data, steps } = state.project;
  const whole = (/** @type {string} */ label, /** @type {string} */ hint) => ({
    label,
    hint,
    run: () => saveDocument(hint),
    is_off: !analyses.length && !steps.length,
  });
  const table = (/** @type {string} */ label, /** @type {string} */ hint) => ({
    label,
    hint,
    run: () => saveTable(hint),
    is_off: data === null,
  });
  return [
    whole("Results for Word", ".docx"),
    whole("Results as a web page", ".html"),
    whole("Everything as a Python script", ".py"),
    null,
    table("Data as CSV", ".csv"),
    table("Data for Excel", ".xlsx"),
    table("Data as Parquet", ".parquet"),
  ];
}

/** @param {KeyboardEvent} event */
function press(event) {
  if (event.defaultPrevented || document.querySelector("dialog[open], .menu:popover-open")) return;
  const { target, code, shiftKey } = event;
  const hasText =
    (target instanceof HTMLInputElement && target.type !== "checkbox") ||
    target instanceof HTMLTextAreaElement;
  const isTyping = hasText && target.value !== "";
  const key = event.ctrlKey || event.metaKey ? event.key.toLowerCase() : "";
  // On some keyboards Alt with a key types a sign.
  const isAlt = event.altKey && !key && !(hasText && CTRL === "⌘");
  const view = VIEWS[["Digit1", "Digit2", "Digit3"].indexOf(code)];
  if (key === "k") openPalette("all");
  else if (key === "s") saveProjectAs();
  else if (key === "z" && !isTyping) (shiftKey ? redo : undo)();
  else if (key === "y" && !isTyping) redo();
  else if (isAlt && view) setView(view[0]);
  else if (isAlt && code === "KeyQ" && state.project.data !== null) ask();
  else if (event.key === "Escape" && !isTyping) closePanel();
  else return;
  event.preventDefault();
}

/** @returns {View} */
export function bar() {
  addEventListener("keydown", press);
  const title = h("input", {
    class: "title",
    "aria-label": "Project title",
    placeholder: "Untitled",
  });
  title.addEventListener("input", () =>
    change("the title", (project) => Object.assign(project, { title: title.value }), "title"),
  );
  const saved = h("small", "saved");
  const views = VIEWS.map(([view, label]) =>
    button(label, () => setView(view), { class: `view-${view}` }),
  );
  const [back, forth] = [iconButton("undo", "Undo", undo), iconButton("redo", "Redo", redo)];
  const popup = { "aria-haspopup": "menu" };
  const needData = [
    button("Prepare", () => openPalette("steps"), { icon: "prepare" }),
    button("Ask a question", () => ask(), { class: "button primary", icon: "ask" }),
  ];
  const home = h(
    "button",
    {
      type: "button",
      class: "brand",
      "aria-label": "Project",
      onclick: menu(projectMenu),
      ...popup,
    },
    h("span", "logo", icon("chart")),
    "Project",
    icon("open"),
  );
  const element = h(
    "header",
    "bar",
    h("div", "row", home, title, saved),
    h("div", { class: "views", role: "group", "aria-label": "Show" }, views),
    h(
      "div",
      "row",
      back,
      forth,
      needData[0],
      button("Analyses", () => openPalette("verbs"), { icon: "chart" }),
      needData[1],
      button("Export", menu(exportMenu), { icon: "export", ...popup }),
    ),
  );

  function update() {
    const { project, standing, trouble } = state;
    if (title.value !== project.title) title.value = project.title;
    document.title = `${project.title || "Untitled"} · Statwright`;
    saved.textContent = isSaved() ? standing.revision && "Saved" : trouble ? "Not saved" : "Saving";
    saved.title = standing.path;
    views.forEach((one, at) => {
      one.ariaPressed = String(VIEWS[at][0] === state.view);
    });
    for (const [tool, moments] of /** @type {const} */ ([
      [back, history.past],
      [forth, history.future],
    ])) {
      tool.ariaDisabled = String(!moments.length);
      tool.title = `${tool.ariaLabel} ${moments.at(-1)?.label ?? ""}`;
    }
    for (const one of needData) one.disabled = project.data === null;
  }

  return { element, update };
}
