// One column: its type, the order of its levels, its missing codes and its role, changed in place.

import { addStep, ask, closePanel, draftStep, openPanel, setPart, withOption } from "./actions.js";
import { bars } from "./data-view.js";
import { button, draggable, h, iconButton, moved, newId, show } from "./dom.js";
import { findingCard } from "./findings.js";
import { inSql } from "./formulas.js";
import { forms, tableAfter } from "./jobs.js";
import { picker } from "./picker.js";
import { change, state } from "./store.js";

/** @import {Column, Options, Profile, View} from "./types.js" */

const TYPES = {
  number: "Number",
  category: "Category: labels with no rank",
  ordinal: "Ordinal: labels from low to high",
  date: "Date",
  text: "Free text",
  identifier: "Identifier: names the rows",
};

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {string} [help]
 */
function field(label, control, help) {
  const input = control.querySelector("input") ?? control;
  input.id = newId();
  return h(
    "div",
    "field",
    h("label", { for: input.id }, label),
    control,
    help && h("p", "help", help),
  );
}

/**
 * @param {string} label
 * @param {[string, string][]} choices
 * @param {string} value
 * @param {(value: string) => void} onchange
 */
function select(label, choices, value, onchange) {
  const options = choices.map(([own, text]) =>
    h("option", { value: own, selected: own === value }, text),
  );
  const element = h("select", { "aria-label": label }, options);
  element.addEventListener("change", () => onchange(element.value));
  return element;
}

/**
 * Set this column's entry in some reading options, or with undefined take it out.
 * @param {string} name
 * @param {Options} entries
 */
function readAs(name, entries) {
  let { reading } = state.project;
  for (const [option, value] of Object.entries(entries)) {
    reading = withOption(reading, option, withOption(reading[option] ?? {}, name, value));
  }
  setPart("reading", reading);
}

/**
 * A column that is as the file has it is read anew. One that a step made needs another step.
 * @param {Column} column
 * @param {string[]} levels
 * @param {string} type
 */
function retype({ name, is_as_read }, levels, type) {
  const order = type === "ordinal" && levels.length ? levels : undefined;
  if (is_as_read) readAs(name, { types: type, order });
  else if (type !== "ordinal") addStep({ do: "convert", columns: [name], to: type });
  else
    addStep({
      do: "order_levels",
      columns: [name],
      ordinal: true,
      ...(order ? { levels } : { by: "alphabet" }),
    });
}

/**
 * @param {Column} column
 * @param {string[]} levels
 */
function reorder({ name, is_as_read }, levels) {
  if (is_as_read) return readAs(name, { order: levels });
  change("the order of levels", ({ steps }) => {
    const last = steps.at(-1);
    const isOwn =
      last?.do === "order_levels" && last.levels && !last.suffix && String(last.columns) === name;
    if (isOwn) last.levels = levels;
    else steps.push({ do: "order_levels", columns: [name], levels });
  });
}

/**
 * @param {Column} column
 * @param {Profile} profile
 */
function levelList(column, { levels }) {
  const labels = levels.map(({ label }) => label);
  const move = (/** @type {number} */ from, /** @type {number} */ to) =>
    to >= 0 && to < labels.length && reorder(column, moved(labels, from, to));
  const items = levels.map(({ label, count }, at) => {
    const tools = [
      iconButton("up", `Move ${label} up`, () => move(at, at - 1), { "aria-disabled": at === 0 }),
      iconButton("down", `Move ${label} down`, () => move(at, at + 1), {
        "aria-disabled": at === levels.length - 1,
      }),
    ];
    return h("li", {}, h("span", {}, label), h("small", {}, count.toLocaleString("en")), tools);
  });
  const help =
    column.type === "ordinal"
      ? "From lowest to highest."
      : "The first is the reference in a model.";
  return field("Order of levels", h("ol", "levels", draggable(items, move)), help);
}

/**
 * @param {Column} column
 * @param {Profile | undefined} profile
 */
function missingCodes({ name, is_as_read }, profile) {
  const { reading } = state.project;
  /** @type {string[]} */
  const entries = reading.na ?? [];
  const isOwn = (/** @type {string} */ entry) => entry.startsWith(`${name}=`);
  const values = entries.filter(isOwn).map((entry) => entry.slice(name.length + 1));
  const onchange = (/** @type {string[]} */ codes) => {
    const added = codes.filter((code) => !values.includes(code));
    if (added.length && !is_as_read)
      return addStep({ do: "mark_missing", columns: [name], codes: added });
    const na = [
      ...entries.filter((entry) => !isOwn(entry)),
      ...codes.map((code) => `${name}=${code}`),
    ];
    setPart("reading", withOption(reading, "na", na));
  };
  const choices = () => (profile?.levels ?? []).map(({ label }) => ({ value: label, label }));
  const label = "Values that mean missing";
  return field(
    label,
    picker({ label, values, choices, onchange, many: true, free: true, placeholder: "Such as 99" }),
  );
}

/** @param {Column} column */
function role({ name, type }) {
  const { roles } = state.project;
  const fitting = (forms()?.roles ?? []).filter(
    ({ kind, types }) => kind === "column" && (!types.length || types.includes(type)),
  );
  const held = fitting.find((one) => roles[one.name] === name);
  const onchange = (/** @type {string} */ chosen) => {
    const others = withOption(roles, held?.name ?? "", undefined);
    setPart("roles", chosen ? withOption(others, chosen, name) : others);
    // A status means nothing without its duration, nor that without it.
    if (["duration", "status", "start"].includes(chosen))
      openPanel({ kind: "roles", field: chosen === "duration" ? "status" : "duration" });
  };
  const choices = fitting.map((one) => /** @type {[string, string]} */ ([one.name, one.label]));
  return field(
    "Role",
    select("Role", [["", "None, or as found"], ...choices], held?.name ?? "", onchange),
    held?.help,
  );
}

/**
 * @param {Column} column
 * @param {Profile | undefined} profile
 */
function shortcuts({ name, type }, profile) {
  const columns = [name];
  const labels = (profile?.levels ?? []).map(({ label }) => label);
  const small = { class: "button small" };
  const drafts = [
    labels.length > 0 && { label: "Recode", step: { do: "recode", columns } },
    type === "number" && {
      label: "Compute from it",
      step: { do: "derive", expression: inSql(name) },
    },
    type === "number" && {
      label: "Cut into bins",
      step: { do: "bin", columns, bins: 4, suffix: "_bin" },
    },
    type === "ordinal" && { label: "Reverse", step: { do: "reverse", columns } },
    type === "number" &&
      labels.length > 1 && {
        label: "Reverse",
        step: { do: "reverse", columns, limits: [labels[0], labels.at(-1)].map(Number) },
      },
    type === "date" && { label: "Take its parts", step: { do: "date_parts", columns } },
  ].flatMap((one) => (one ? [button(`${one.label}…`, () => draftStep(one.step), small)] : []));
  const isMeasured = type !== "text" && type !== "identifier";
  const remove = () => {
    addStep({ do: "drop", columns });
    closePanel();
  };
  return h(
    "div",
    "row wraps",
    isMeasured && button("Ask about it", () => ask(name), { class: "button small primary" }),
    drafts,
    button("Remove", remove, small),
  );
}

/** @param {string} name */
function renaming(name) {
  const input = h("input", { value: name, "aria-label": "Name" });
  input.addEventListener("change", () => {
    const wanted = input.value.trim();
    if (!wanted || wanted === name) return;
    addStep({ do: "rename", names: { [name]: wanted } });
    openPanel({ kind: "column", name: wanted });
  });
  return field("Name", input);
}

/** @param {string} name */
function labelling(name) {
  const own = new Map(Object.entries(state.project.reading.labels ?? {})).get(name);
  const input = h("input", { value: own, placeholder: "What tables and charts call it" });
  input.addEventListener("change", () => readAs(name, { labels: input.value.trim() }));
  return field("Label", input);
}

/**
 * @param {string} name
 * @returns {View}
 */
export function columnPanel(name) {
  const [portrait, found, settings] = [h("div", "form"), h("div", "stack"), h("div", "form")];

  function update() {
    const { outline, profiles, audit, job, outcome } = tableAfter();
    const at = outline?.columns.findIndex((column) => column.name === name) ?? -1;
    if (outcome && at < 0) return closePanel();
    settings.ariaBusy = String(!profiles);
    // The controls stay as they are until the table has followed them.
    if (!outline || (!profiles && settings.children.length)) return;
    const [column, profile] = [outline.columns[at], profiles?.[at]];
    const labels = (profile?.levels ?? []).map(({ label }) => label);
    const isLabelled = column.type === "category" || column.type === "ordinal";
    show(portrait, [column, profile], () => [
      h(
        "div",
        `portrait is-${column.type}`,
        bars(profile),
        profile &&
          h("small", {}, `${profile.caption} · ${profile.n_missing.toLocaleString("en")} missing`),
      ),
      shortcuts(column, profile),
    ]);
    show(settings, [job?.key, profile, state.project.roles, Boolean(forms())], () => [
      renaming(name),
      column.is_as_read && labelling(name),
      field(
        "Type",
        select("Type", Object.entries(TYPES), column.type, (type) => retype(column, labels, type)),
      ),
      isLabelled && profile && labels.length > 1 && levelList(column, profile),
      missingCodes(column, profile),
      role(column),
    ]);
    const { findings, advice } = audit ?? outline;
    const own = findings.filter(({ columns }) => columns.includes(name));
    show(found, [own, Boolean(forms())], () => own.map((finding) => findingCard(finding, advice)));
  }

  return { element: h("div", "form", portrait, found, settings), update };
}
