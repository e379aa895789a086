// The first page: a file to drop or to choose, recent projects, and example data.

import { call } from "./api.js";
import { button, counted, h, icon } from "./dom.js";
import { acceptDrops, chooseFile, copied, openPlace } from "./files.js";

/**
 * @typedef {{path: string, title: string, data: string | null, n_analyses: number,
 *   time: number}} Recent
 * @typedef {{version: string, first: string | null, recent: Recent[], largest_upload: number,
 *   examples: {name: string, about: string}[]}} Start
 */

/**
 * @param {string} kind
 * @param {string} title
 * @param {string} about
 * @param {() => unknown} onclick
 */
function item(kind, title, about, onclick) {
  return h(
    "li",
    {},
    h(
      "button",
      { type: "button", onclick },
      icon(kind),
      h("div", {}, h("b", {}, title), h("small", {}, about)),
    ),
  );
}

/** @param {Recent} project */
function recentItem({ path, title, data, n_analyses, time }) {
  const when = new Date(1000 * time).toLocaleString("en-GB", {
    dateStyle: "medium",
    timeStyle: "short",
  });
  const facts = [data?.split(/[\\/]/).at(-1), counted(n_analyses, "analysis", "analyses"), when];
  return item("chart", title || "Untitled", facts.filter(Boolean).join(" · "), () =>
    openPlace(path),
  );
}

/** @param {Start} start */
export function startPage({ recent, examples, version, largest_upload }) {
  acceptDrops(async (file) => openPlace(await copied(file)));
  const browse = button("Browse…", () => chooseFile("Open a table or a project", openPlace), {
    class: "button primary",
    icon: "folder",
  });
  const tries = examples.map(({ name, about }) =>
    item("file", name, about, async () => openPlace(await call("example", { name }))),
  );
  const calculator = item(
    "number",
    "No data",
    "Power, distributions, and tests on typed figures.",
    () => openPlace(null),
  );
  return h(
    "main",
    "start",
    h("h1", "row", h("span", "logo", icon("chart")), "Statwright"),
    h("p", "quiet", "From a messy table to a defensible answer. Your data stay on this computer."),
    h(
      "div",
      "drop",
      h("h2", {}, "Drop a file here"),
      h(
        "p",
        "quiet",
        `CSV, Excel, SPSS, Stata, Parquet, JSON and others, up to ${largest_upload / 1e9} GB. Browse opens any size.`,
      ),
      browse,
    ),
    h(
      "div",
      "lists",
      recent.length > 0 &&
        h("section", {}, h("h2", {}, "Recent projects"), h("ul", {}, recent.map(recentItem))),
      h("section", {}, h("h2", {}, "Try it on"), h("ul", {}, tries, calculator)),
    ),
    h("small", {}, `Version ${version}`),
  );
}
