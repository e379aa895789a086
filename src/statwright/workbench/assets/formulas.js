// Writing a model's formula or a SQL expression by clicking. The text stays open to typing.

import { button, h, iconButton, show } from "./dom.js";
import { columnsFor, levelsOf } from "./offers.js";
import { picker } from "./picker.js";

/** @import {Known} from "./jobs.js" */

const MODELLED = ["number", "category", "ordinal", "date"];
const SIGNS = ["+", "-", "*", "/", "(", ")", "=", "<", ">", "and", "or"];
const FUNCTIONS = ["ln(", "sqrt(", "abs(", "round(", "coalesce("];
const TESTS = {
  is: "=",
  "is not": "<>",
  "is above": ">",
  "is at least": ">=",
  "is below": "<",
  "is at most": "<=",
  "is missing": "is null",
  "is not missing": "is not null",
};
const SQL_WORDS =
  /^(and|or|xor|not|in|is|between|i?like|regexp|distinct|case|when|then|else|end|true|false|null)$/i;

/** @param {string} name */
const inFormula = (name) =>
  /^\p{L}[\p{L}\p{N}_.]*$/u.test(name) ? name : `\`${name.replaceAll("`", "``")}\``;

/** @param {string} name */
export const inSql = (name) =>
  /^[A-Za-z_]\w*$/.test(name) && !SQL_WORDS.test(name) ? name : `"${name.replaceAll('"', '""')}"`;

/**
 * Cut a formula at each of these signs that is outside all brackets and quotes.
 * @param {string} text
 * @param {string} sign
 */
function cut(text, sign) {
  const parts = [""];
  let depth = 0;
  for (const [token] of text.matchAll(/`[^`]*`|"[^"]*"|./gsu)) {
    depth += Number(token === "(") - Number(token === ")");
    if (token === sign && !depth) parts.push("");
    else parts[parts.length - 1] += token;
  }
  return parts.map((part) => part.trim());
}

/**
 * @param {HTMLTextAreaElement} area whose "change" event passes the formula on
 * @param {() => Known} table
 */
export function modelBuilder(area, table) {
  const read = () => {
    const [outcome, right = ""] = cut(area.value, "~");
    return { outcome, terms: cut(right, "+").filter((term) => term && term !== "1") };
  };
  const write = (/** @type {string} */ outcome, /** @type {string[]} */ terms) => {
    area.value = outcome || terms.length ? `${outcome} ~ ${terms.join(" + ") || 1}`.trim() : "";
    area.dispatchEvent(new Event("change"));
  };
  const add = (/** @type {string[]} */ ...terms) =>
    write(read().outcome, [...new Set([...read().terms, ...terms])]);
  const choices = (types = MODELLED) =>
    columnsFor(table(), types).map((choice) => ({ ...choice, value: inFormula(choice.label) }));
  const [outcomeBox, termList, extra] = [h("div"), h("ul", "terms"), h("div")];

  const draw = () => {
    const { outcome, terms } = read();
    const onchange = (/** @type {string[]} */ [name = ""]) =>
      write(
        name,
        read().terms.filter((term) => term !== name),
      );
    const values = outcome ? [outcome] : [];
    show(outcomeBox, outcome, () =>
      picker({ label: "Outcome", placeholder: "Choose a column", values, choices, onchange }),
    );
    const remove = (/** @type {string} */ term) =>
      iconButton("close", `Remove ${term}`, () =>
        write(
          outcome,
          terms.filter((one) => one !== term),
        ),
      );
    show(termList, [outcome, terms], () =>
      terms.map((term) => h("li", "chip", h("span", {}, term.replaceAll("`", "")), remove(term))),
    );
  };
  /**
   * A button that asks for the columns of a special term.
   * @param {string} label
   * @param {string[]} types
   * @param {number} count
   * @param {(names: string[]) => string[]} terms
   */
  const special = (label, types, count, terms) => {
    const onchange = (/** @type {string[]} */ names) => {
      if (names.length < count) return;
      extra.replaceChildren();
      add(...terms(names));
      opener.focus();
    };
    const placeholder = `${label}: choose ${count > 1 ? "two columns" : "a column"}`;
    const opener = button(
      label,
      () => {
        extra.replaceChildren(
          picker({
            label,
            placeholder,
            values: [],
            choices: () => choices(types),
            onchange,
            many: true,
          }),
        );
        extra.querySelector("input")?.click();
      },
      { class: "key" },
    );
    return opener;
  };
  const adder = picker({
    label: "Predictors",
    placeholder: "Add a predictor",
    values: [],
    many: true,
    forgets: true,
    choices: () =>
      choices().filter(({ value }) => ![read().outcome, ...read().terms].includes(value)),
    onchange: (names) => add(...names),
  });
  area.addEventListener("change", draw);
  area.addEventListener("input", draw);
  draw();
  return h(
    "div",
    "builder",
    h("small", {}, "Outcome"),
    outcomeBox,
    h("small", {}, "Predictors"),
    termList,
    adder,
    h(
      "div",
      "keys",
      special("Interaction", MODELLED, 2, ([a, b]) => [a, b, `${a}:${b}`]),
      special("Curve", ["number"], 1, ([x]) => [x, `I(${x}**2)`]),
      special("Logarithm", ["number"], 1, ([x]) => [`log(${x})`]),
      special("Random intercept", [], 1, ([group]) => [`(1 | ${group})`]),
    ),
    extra,
  );
}

/**
 * @param {HTMLTextAreaElement} area
 * @param {() => Known} table
 */
export function expressionBuilder(area, table) {
  const insert = (/** @type {string} */ text) => {
    const isJoined = /(^|[\s(])$/.test(area.value.slice(0, area.selectionStart)) || text === ")";
    area.setRangeText(isJoined ? text : ` ${text}`, area.selectionStart, area.selectionEnd, "end");
    area.dispatchEvent(new Event("change"));
  };
  const column = picker({
    label: "Insert a column",
    placeholder: "Insert a column",
    values: [],
    forgets: true,
    choices: () => columnsFor(table()),
    onchange: ([name]) => insert(inSql(name)),
  });
  const keys = [...SIGNS, ...FUNCTIONS].map((key) =>
    button(key, () => insert(key), { class: "key" }),
  );
  const choice = button("if … then", () => insert("case when  then  else  end"), { class: "key" });
  return h("div", "builder", column, h("div", "keys", keys, choice));
}

/**
 * A column, a test and a value, to add to the conditions that there are.
 * @param {HTMLTextAreaElement} area
 * @param {() => Known} table
 */
export function conditionBuilder(area, table) {
  let [name, values, earlier] = ["", /** @type {string[]} */ ([]), area.value];
  const test = h(
    "select",
    { "aria-label": "Test" },
    Object.keys(TESTS).map((label) => h("option", {}, label)),
  );
  const [columnBox, valueBox] = [h("div"), h("div")];

  const literal = (/** @type {string} */ text) => {
    const isNumber = table().outline?.columns.some(
      (one) => one.name === name && one.type === "number",
    );
    return isNumber && /^-?\d*\.?\d+$/.test(text) ? text : `'${text.replaceAll("'", "''")}'`;
  };
  const condition = () => {
    const sign = TESTS[/** @type {keyof typeof TESTS} */ (test.value)];
    valueBox.hidden = sign.startsWith("is");
    if (!name || !(valueBox.hidden || values.length)) return "";
    if (valueBox.hidden) return `${inSql(name)} ${sign}`;
    const among = values.length > 1 && { "=": "in", "<>": "not in" }[sign];
    if (among) return `${inSql(name)} ${among} (${values.map(literal).join(", ")})`;
    return `${inSql(name)} ${sign} ${literal(values[values.length - 1])}`;
  };
  const write = () => {
    const own = condition();
    const first = own && /\bor\b/i.test(earlier) ? `(${earlier})` : earlier;
    area.value = [first, own].filter(Boolean).join(" and ");
    area.dispatchEvent(new Event("change"));
  };
  const askForValues = () => {
    values = [];
    const choices = () => levelsOf(table(), (other) => other === name);
    const onchange = (/** @type {string[]} */ given) => {
      values = given;
      write();
    };
    valueBox.replaceChildren(
      picker({
        label: "Value",
        placeholder: "Value",
        values,
        choices,
        onchange,
        many: true,
        free: true,
      }),
    );
  };
  const begin = () => {
    [name, earlier] = ["", area.value];
    const onchange = (/** @type {string[]} */ [chosen = ""]) => {
      name = chosen;
      askForValues();
      write();
    };
    const choices = () => columnsFor(table());
    columnBox.replaceChildren(
      picker({ label: "Column", placeholder: "Choose a column", values: [], choices, onchange }),
    );
    askForValues();
  };
  test.addEventListener("change", write);
  area.addEventListener("input", begin);
  begin();
  const another = button("And another condition", begin, { class: "link", icon: "plus" });
  return h("div", "builder", columnBox, test, valueBox, another);
}
