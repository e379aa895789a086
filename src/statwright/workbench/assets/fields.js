// The control for each kind of option.

import { isEmpty } from "./actions.js";
import { button, h, iconButton } from "./dom.js";
import { addFile, chooseFile } from "./files.js";
import { conditionBuilder, expressionBuilder, modelBuilder } from "./formulas.js";
import { columnsFor, levelsOf } from "./offers.js";
import { picker } from "./picker.js";

/** @import {Known} from "./jobs.js" */
/** @import {Field} from "./types.js" */

/**
 * @typedef {object} Surroundings
 * @property {() => Known} table
 * @property {(column: string) => boolean} names whether the form names this column
 * @property {boolean} [periods] whether a date may be taken by its month and so on
 *
 * @typedef {{field: Field, value: any, id?: string, set: (value: any) => void,
 *   around: Surroundings}} Slot
 */

const TYPING_PAUSE_MS = 400;
const MOST_LISTED = 30;

/**
 * A number or a fraction. Other text is passed on, so that the verb says what it takes.
 * @param {string} text
 */
function numberIn(text) {
  const parts = text.replace("−", "-").split("/");
  const [top, bottom = 1] = parts.map((part) =>
    /^\s*[-+]?[\d.]+(e[-+]?\d+)?\s*$/i.test(part) ? Number(part) : NaN,
  );
  return parts.length <= 2 && Number.isFinite(top / bottom) ? top / bottom : text;
}

/**
 * @param {string} text
 * @param {number} depth
 * @returns {any}
 */
function numbersIn(text, depth) {
  if (depth === 0) return /^(NA)?$/.test(text) ? null : numberIn(text);
  const parts = text.split(depth === 2 ? /[;\n]/ : /\s*,\s*|\s+/);
  return parts.filter((part) => part.trim()).map((part) => numbersIn(part.trim(), depth - 1));
}

/**
 * @param {any} value
 * @returns {string}
 */
function written(value) {
  if (!Array.isArray(value)) return String(value ?? "");
  return value.map((one) => written(one ?? "NA")).join(Array.isArray(value[0]) ? "; " : ", ");
}

/**
 * Pass on what is typed, after a pause or at once when the user moves on.
 * @template {HTMLInputElement | HTMLTextAreaElement} T
 * @param {T} input
 * @param {Slot} slot
 * @param {(text: string) => any} parse
 */
function typed(input, { field, value, id, set }, parse) {
  let timer = 0;
  const pass = () => {
    clearTimeout(timer);
    if (input.isConnected) set(input.value === "" ? undefined : parse(input.value));
  };
  Object.assign(input, { value: written(value), ariaLabel: field.label, spellcheck: false });
  if (id) input.id = id;
  input.placeholder ||= written(field.default).replace(/^-?inf$/, "");
  input.addEventListener("change", pass);
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(pass, TYPING_PAUSE_MS);
  });
  return input;
}

/** @param {Slot} slot */
function numberControl(slot) {
  const { depth, choices } = slot.field;
  const placeholder =
    isEmpty(slot.field.default) && ["", "Numbers, parted by commas", "1, 2; 3, 4"][depth];
  return typed(h("input", { placeholder }), slot, (text) => {
    const named = choices.find((choice) => String(choice.value) === text.trim());
    const numbers = numbersIn(text.trim(), depth);
    // Some options tell one number from a list, and the others take one as a list.
    return named?.value ?? (depth === 1 && numbers.length === 1 ? numbers[0] : numbers);
  });
}

/** @param {Slot} slot */
function selectControl({ field, value, id, set }) {
  const usual = field.choices.findIndex((choice) => choice.value === field.default);
  const select = h("select", { id, "aria-label": field.label });
  if (usual < 0)
    select.append(h("option", { value: -1 }, field.is_required ? "Choose…" : "Automatic"));
  select.append(...field.choices.map(({ label }, at) => h("option", { value: at }, label)));
  const at = field.choices.findIndex((choice) => choice.value === value);
  select.value = String(at < 0 ? usual : at);
  select.addEventListener("change", () => set(field.choices[Number(select.value)]?.value));
  return select;
}

/** @param {Slot} slot */
function switchControl({ field, value, id, set }) {
  const box = h("input", { type: "checkbox", id, checked: Boolean(value ?? field.default) });
  box.addEventListener("change", () => set(box.checked));
  return box;
}

/**
 * 7 is a number, if the field takes those, but 007 is a label.
 * @param {Field} field
 * @param {any} text
 */
function asValue({ takes_numbers }, text) {
  return takes_numbers && String(Number(text)) === text && Number.isFinite(Number(text))
    ? Number(text)
    : text;
}

/** @param {Slot} slot */
function pickerControl({ field, value, id, set, around }) {
  const { kind, label, depth, types } = field;
  const free = kind !== "column" && kind !== "choice";
  const choices = () => {
    if (kind === "column") return columnsFor(around.table(), types, around.periods);
    return kind === "level" ? levelsOf(around.table(), around.names) : field.choices;
  };
  const plain = (/** @type {any} */ one) => asValue(field, one);
  const onchange = (/** @type {any[]} */ values) =>
    set(depth ? values.map(plain) : plain(values[0]));
  const usual = kind === "column" ? ["Choose a column", "Choose columns"][Math.min(depth, 1)] : "";
  const placeholder = written(field.default) || usual;
  const values = [value ?? []].flat(2);
  return picker({ id, label, values, choices, onchange, many: depth > 0, free, placeholder });
}

/** @param {Slot} slot */
function fileControl({ field, value, id, set }) {
  const list = h("span", "chips");
  const draw = (/** @type {string[]} */ names) => {
    const remove = (/** @type {string} */ name) =>
      iconButton("close", `Remove ${name}`, () => take(names.filter((other) => other !== name)));
    const add = async (/** @type {string} */ place) =>
      take([...(field.depth ? names : []), await addFile(place)]);
    const choose = button("Choose a file…", () => chooseFile(field.label, add), {
      id,
      icon: "folder",
    });
    list.replaceChildren(
      ...names.map((name) => h("span", "chip", h("span", {}, name), remove(name))),
      choose,
    );
  };
  const take = (/** @type {string[]} */ names) => {
    draw(names);
    set(field.depth ? names : names[0]);
  };
  draw([value ?? []].flat());
  return h("div", "row wraps", list);
}

/** @param {Slot} slot */
function formulaControl(slot) {
  const { field, around, value } = slot;
  const lines = (/** @type {string} */ text) => text.split("\n").filter((line) => line.trim());
  const placeholder = field.depth ? "One on each line" : "";
  const own = { ...slot, value: field.depth ? [value ?? []].flat().join("\n") : value };
  const area = typed(h("textarea", { rows: 2, placeholder }), own, field.depth ? lines : String);
  if (field.depth || !around.table().job) return area;
  const build = { model: modelBuilder, condition: conditionBuilder }[field.kind];
  if (build) return h("div", "stack", build(area, around.table), area);
  return field.is_required ? h("div", "stack", area, expressionBuilder(area, around.table)) : area;
}

/**
 * A value for each of some columns, levels or names.
 * @param {Slot} slot
 */
function keyedControl({ field, value, id, set, around }) {
  /** @type {Map<string, any>} */
  const pairs = new Map();
  const levels = field.keys === "level" ? levelsOf(around.table(), around.names) : [];
  if (levels.length <= MOST_LISTED) for (const { label } of levels) pairs.set(label, undefined);
  for (const [key, own] of Object.entries(value ?? {})) pairs.set(key, own);
  const pass = () => set(Object.fromEntries([...pairs].filter(([, one]) => !isEmpty(one))));
  const rows = h("div", "pairs");
  const addRow = (/** @type {string} */ key) => {
    const inner = {
      ...field,
      keys: null,
      label: `${field.label} of ${key}`,
      is_required: true,
      default: null,
    };
    const names =
      field.keys === "column" ? (/** @type {string} */ name) => name === key : around.names;
    const keep = (/** @type {any} */ own) => pairs.set(key, own) && pass();
    const remove = iconButton("close", `Remove ${key}`, () => {
      pairs.delete(key);
      row.remove();
      pass();
    });
    const slot = { field: inner, value: pairs.get(key), set: keep, around: { ...around, names } };
    const own =
      field.keys === "level"
        ? typed(h("input", { placeholder: "New value" }), slot, (text) => asValue(field, text))
        : control(slot);
    const row = h("div", {}, h("span", { title: key }, key), own, remove);
    rows.append(row);
    return row;
  };
  const adder = picker({
    id,
    label: field.label,
    placeholder: `Add a ${field.keys === "text" ? "name" : field.keys}`,
    values: [],
    forgets: true,
    free: field.keys !== "column",
    choices: () => {
      const all = field.keys === "column" ? columnsFor(around.table()) : levels;
      return all.filter((choice) => !pairs.has(choice.value));
    },
    onchange: ([key]) => {
      if (pairs.has(key)) return;
      pairs.set(key, undefined);
      /** @type {HTMLElement | null} */ (addRow(key).querySelector("input, select"))?.focus();
    },
  });
  for (const key of pairs.keys()) addRow(key);
  return h("div", "stack", rows, adder);
}

/**
 * @param {Slot} slot
 * @returns {HTMLElement}
 */
export function control(slot) {
  const { kind, keys, depth } = slot.field;
  if (keys) return keyedControl(slot);
  if (kind === "switch") return switchControl(slot);
  if (kind === "file") return fileControl(slot);
  if (kind.endsWith("number")) return numberControl(slot);
  if (["formula", "model", "condition"].includes(kind)) return formulaControl(slot);
  if (kind === "choice" && !depth) return selectControl(slot);
  if (kind === "text" && !depth) return typed(h("input"), slot, String);
  return pickerControl(slot);
}
