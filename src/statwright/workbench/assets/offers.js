// What a field offers: the columns that fit it, and their levels.

/** @import {Known} from "./jobs.js" */
/** @import {Choice} from "./picker.js" */

const FEW_VALUES = 12;

/**
 * Where groups are wanted, a number with few values serves too, and so does a date by its period.
 * @param {Known} table
 * @param {string[]} types none for any
 * @returns {Choice[]}
 */
export function columnsFor({ outline, profiles }, types = [], withPeriods = false) {
  const takesGroups = types.includes("category");
  const columns = outline?.columns ?? [];
  const fitting = columns.filter(({ type }, at) => {
    const isCoded = type === "number" && (profiles?.[at].n_distinct ?? Infinity) <= FEW_VALUES;
    return !types.length || types.includes(type) || (takesGroups && isCoded);
  });
  const wantsPeriods = withPeriods && (!types.length || (takesGroups && !types.includes("number")));
  const periods = wantsPeriods ? columns.flatMap((column) => column.parts) : [];
  return [
    ...fitting.map(({ name, type }) => ({ value: name, label: name, type })),
    ...periods.map((name) => ({ value: name, label: name, type: "date" })),
  ];
}

/**
 * @param {Known} table
 * @param {(name: string) => boolean} isWanted
 * @returns {Choice[]}
 */
export function levelsOf({ outline, profiles }, isWanted) {
  const choices = (outline?.columns ?? []).flatMap(({ name }, at) => {
    const levels = isWanted(name) ? (profiles?.[at].levels ?? []) : [];
    return levels.map(
      ({ label }) => /** @type {const} */ ([label, { value: label, label, hint: name }]),
    );
  });
  return [...new Map(choices).values()];
}
