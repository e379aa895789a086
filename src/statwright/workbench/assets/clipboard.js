// A whole result on the clipboard, as a word processor takes it: real tables, and charts as pictures.

import { h } from "./dom.js";

const INK = "#1d2733";
const CELL = "border-bottom: 1px solid #ccc; padding: 2px 8px;";

/** @param {SVGSVGElement} svg */
async function picture(svg) {
  const [width, height] = [svg.width.baseVal.value, svg.height.baseVal.value];
  const inked = /** @type {SVGSVGElement} */ (svg.cloneNode(true));
  inked.style.color = INK;
  const source = encodeURIComponent(new XMLSerializer().serializeToString(inked));
  const drawn = h("img", { src: `data:image/svg+xml,${source}` });
  await drawn.decode();
  const canvas = h("canvas", { width: 2 * width, height: 2 * height });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.fillStyle = "white";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.drawImage(drawn, 0, 0, canvas.width, canvas.height);
  return h("img", { src: canvas.toDataURL(), width, height });
}

/**
 * @param {string} title
 * @param {string} html the result as it came, without our buttons
 * @param {HTMLElement} shown where its charts are drawn
 */
async function asRichText(title, html, shown) {
  const { body } = new DOMParser().parseFromString(html, "text/html");
  await /** @type {any} */ (window).drawCharts(shown);
  const drawn = shown.querySelectorAll(".chart");
  for (const [at, chart] of body.querySelectorAll(".chart").entries()) {
    const svg = drawn[at]?.querySelector("svg");
    chart.replaceChildren(svg ? await picture(svg) : "");
  }
  for (const cell of body.querySelectorAll("th, td")) {
    cell.setAttribute("style", `${CELL} text-align: ${cell.matches(".r") ? "right" : "left"}`);
  }
  body.prepend(h("h3", {}, title));
  return new Blob([body.innerHTML], { type: "text/html" });
}

/**
 * @param {string} title
 * @param {string} html
 * @param {HTMLElement} shown
 */
export function copyResult(title, html, shown) {
  // biome-ignore lint/performance/useDomNodeTextContent: it is to keep its lines and tabs.
  const text = new Blob([`${title}\n\n${shown.innerText}`], { type: "text/plain" });
  const item = new ClipboardItem({
    "text/html": asRichText(title, html, shown),
    "text/plain": text,
  });
  return navigator.clipboard.write([item]);
}
