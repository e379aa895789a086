// A whole result on the clipboard, as a word processor takes it: real tables, and charts as pictures.

import { h } from "./dom.js";

/**
 * @param {string} title
 * @param {string} html the result as it came, without our buttons
 * @param {HTMLElement} shown the same on the screen, with its tables as they are sorted
 */
async function asRichText(title, html, shown) {
  const { body } = new DOMParser().parseFromString(html, "text/html");
  const drawn = shown.querySelectorAll(".chart");
  for (const [at, chart] of body.querySelectorAll(".chart").entries()) {
    const svg = await globalThis.documentDrawing(drawn[at]);
    chart.replaceChildren(svg ? await globalThis.pictureElement(svg) : "");
  }
  const tables = shown.querySelectorAll(".grid");
  for (const [at, grid] of body.querySelectorAll(".grid").entries()) {
    grid.replaceWith(globalThis.documentTable(globalThis.tableIn(tables[at]).contents()));
  }
  for (const line of body.querySelectorAll(".grid-note, .of-rest")) line.remove();
  body.prepend(h("h3", {}, title));
  return new Blob([body.innerHTML], { type: "text/html" });
}

/**
 * @param {string} title
 * @param {string} html
 * @param {HTMLElement} shown
 */
export function copyResult(title, html, shown) {
  shown.classList.add("is-copied");
  // biome-ignore lint/performance/useDomNodeTextContent: it is to keep its lines and tabs.
  const lines = `${title}\n\n${shown.innerText}`.split("\n");
  shown.classList.remove("is-copied");
  const cells = lines.map((line) => line.split("\t").map((text) => ({ text, key: null })));
  const text = new Blob([globalThis.delimited(cells, "\t")], { type: "text/plain" });
  const item = new ClipboardItem({
    "text/html": asRichText(title, html, shown),
    "text/plain": text,
  });
  return navigator.clipboard.write([item]);
}
