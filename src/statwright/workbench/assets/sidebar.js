// The side of the page, which shows whatever is being worked on.

import { closePanel, entryOf } from "./actions.js";
import { columnPanel } from "./column-panel.js";
import { button, h } from "./dom.js";
import { partPanel, questionPanel, stepPanel, verbPanel } from "./form-panels.js";
import { forms, stepForm, verbForm } from "./jobs.js";
import { overviewPanel } from "./overview-panel.js";
import { state } from "./store.js";

/** @import {FormView} from "./form-panels.js" */
/** @import {Panel, View} from "./types.js" */

/**
 * The panel's title, what sets it apart from others, and how to make it.
 * @param {Panel} panel
 * @returns {{title: string, key: unknown, make: () => FormView}}
 */
function chosen(panel) {
  const known = forms();
  const entry = panel.kind === "entry" ? entryOf(panel.id) : undefined;
  const [verb, step] = [
    verbForm(entry?.verb ?? ""),
    panel.kind === "step" && stepForm(panel.draft.do),
  ];
  if (panel.kind === "column")
    return { title: panel.name, key: `column ${panel.name}`, make: () => columnPanel(panel.name) };
  if (entry?.question)
    return {
      title: "Ask a question",
      key: `question ${entry.id}`,
      make: () => questionPanel(entry.id),
    };
  if (entry && verb)
    return {
      title: verb.label,
      key: `${verb.name} ${entry.id} ${state.project.data}`,
      make: () => verbPanel(entry.id, verb),
    };
  if (panel.kind === "step" && step)
    return { title: step.label, key: panel, make: () => stepPanel(panel, step) };
  if (known && (panel.kind === "reading" || panel.kind === "roles")) {
    const { kind } = panel;
    return {
      title: kind === "roles" ? "What a row is" : "Reading options",
      key: kind,
      make: () => partPanel(kind, known[kind]),
    };
  }
  return { title: "", key: "overview", make: overviewPanel };
}

/** @returns {View} */
export function sidebar() {
  const element = h("aside", { class: "sidebar", "aria-label": "Options", tabindex: -1 });
  /** @type {{key: unknown, panel: Panel | null, view: FormView | null}} */
  const shown = { key: null, panel: null, view: null };

  function update() {
    const { panel } = state;
    const { title, key, make } = chosen(panel);
    const isNew = key !== shown.key;
    if (isNew) {
      const hadFocus = element.matches(":focus-within");
      const back = button("Project", closePanel, {
        class: "link",
        icon: "back",
        "aria-label": "Back to the project",
      });
      Object.assign(shown, { key, view: make() });
      // A field that loses the focus passes on its text, which it must do while it is still here.
      if (hadFocus || panel.kind === "column") element.focus();
      element.replaceChildren(
        ...(title ? [h("header", {}, back, h("h2", {}, title))] : []),
        /** @type {View} */ (shown.view).element,
      );
      element.scrollTop = 0;
    }
    shown.view?.update();
    const field = "field" in panel ? panel.field : panel.kind === "step" ? "" : undefined;
    if ((isNew || panel !== shown.panel) && field !== undefined) shown.view?.focus?.(field);
    shown.panel = panel;
  }

  return { element, update };
}
