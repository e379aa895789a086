// Dialogs, menus and passing messages.

import { button, h, iconButton, newId } from "./dom.js";

/** @import {Child} from "./dom.js" */

/**
 * @param {string} title
 * @param {(close: () => void) => (Child | Child[])[]} content
 */
export function dialog(title, content, kind = "") {
  const id = newId();
  const element = h("dialog", { class: kind, "aria-labelledby": id });
  const close = () => element.close();
  const heading = h("header", {}, h("h2", { id }, title), iconButton("close", "Close", close));
  element.append(h("div", {}, heading, ...content(close)));
  element.addEventListener("close", () => element.remove());
  element.addEventListener("mousedown", (event) => event.target === element && close());
  document.body.append(element);
  element.showModal();
  return element;
}

/** @typedef {{label: string, run: () => unknown, hint?: string, is_off?: boolean}} MenuItem */

/**
 * The listener for a button that opens a menu. A null among the items is a rule.
 * @param {() => (MenuItem | null | false)[]} items
 */
export function menu(items) {
  return (/** @type {MouseEvent} */ event) => {
    const opener = /** @type {HTMLElement} */ (event.currentTarget);
    const element = h("div", { class: "menu", role: "menu", popover: "auto" });
    for (const item of items()) {
      if (item === false) continue;
      element.append(item ? menuButton(item, element) : h("hr"));
    }
    const buttons = [...element.querySelectorAll("button")].filter((one) => !one.disabled);
    element.addEventListener("keydown", (pressed) => {
      const by = { ArrowDown: 1, ArrowUp: -1 }[pressed.key];
      if (pressed.key === "Tab") element.hidePopover();
      if (!by) return;
      pressed.preventDefault();
      const at = buttons.findIndex((one) => one.matches(":focus"));
      buttons.at((at + by) % buttons.length)?.focus();
    });
    element.addEventListener(
      "beforetoggle",
      () => element.matches(":focus-within") && opener.focus(),
    );
    element.addEventListener("toggle", ({ newState }) => newState === "closed" && element.remove());
    document.body.append(element);
    element.showPopover();
    const [box, own] = [opener.getBoundingClientRect(), element.getBoundingClientRect()];
    const fitsBelow = box.bottom + own.height + 12 < innerHeight;
    element.style.top = `${fitsBelow ? box.bottom + 4 : Math.max(4, box.top - own.height - 4)}px`;
    element.style.left = `${box.left < innerWidth / 2 ? box.left : box.right - own.width}px`;
    buttons[0]?.focus();
  };
}

/**
 * @param {MenuItem} item
 * @param {HTMLElement} list
 */
function menuButton({ label, run, hint, is_off }, list) {
  const choose = () => {
    list.hidePopover();
    run();
  };
  const element = button(label, choose, { class: "", role: "menuitem", disabled: is_off });
  if (hint) element.append(h("small", {}, hint));
  return element;
}

const toasts = h("div", { class: "toasts", role: "status", popover: "manual" });

/**
 * @param {string} message
 * @param {{action?: MenuItem, stays?: boolean}} [how]
 */
export function toast(message, { action, stays } = {}) {
  const text = h("span", {}, message);
  const element = h("div", { class: "toast", "data-passes": !stays }, text);
  const close = () => element.remove();
  const act = () => {
    close();
    action?.run();
  };
  if (action) element.append(button(action.label, act, { class: "link" }));
  for (const earlier of toasts.querySelectorAll("[data-passes]")) earlier.remove();
  toasts.append(element);
  // Shown anew, it lies above any dialog.
  document.body.append(toasts);
  toasts.showPopover();
  if (!stays) setTimeout(close, Math.max(5000, 70 * message.length));
  return { close, say: (/** @type {string} */ news) => text.replaceChildren(news) };
}
