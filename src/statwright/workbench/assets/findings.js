// A finding about the data, with its rows to look at and its fix to accept.

import { addStep, draftStep, stepLabel } from "./actions.js";
import { withButtons } from "./advice.js";
import { showRow } from "./data-view.js";
import { button, h } from "./dom.js";

/** @import {Advice, Finding} from "./types.js" */

/**
 * A fix that calls for judgement opens as a draft, with its preview.
 * @param {Finding} finding
 * @param {Advice[]} advice
 */
export function findingCard({ severity, message, columns, rows = [], fixes = [] }, advice) {
  const mending = fixes.map(({ step, is_safe }) => {
    const take = () => (is_safe ? addStep(step) : draftStep(step));
    return button(stepLabel(step) + (is_safe ? "" : "…"), take, { class: "button small" });
  });
  const showing =
    rows.length > 0 &&
    button(`Show row ${rows[0].toLocaleString("en")}`, () => showRow(rows[0], columns[0]), {
      class: "link",
    });
  const text = withButtons(h("p", {}, h("b", {}, severity), " ", message), advice);
  return h(
    "div",
    `found ${severity}`,
    text,
    (showing || mending.length > 0) && h("div", "row wraps", mending, showing),
  );
}
