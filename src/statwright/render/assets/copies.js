// Copy and Download. What leaves a page is dark on white, and its text stays text in a spreadsheet.

/**
 * A key is the cell's unrounded number, or in a list a number that only serves to sort it.
 * @typedef {{text: string, key: number | [number] | null}} TableCell
 * @typedef {{cells: TableCell[], kind: string}} TableLine
 * @typedef {{title: string, headers: string[], isRight: boolean[], lines: TableLine[],
 *   notes: string[]}} TableContents
 */

const PAPER_INK = "#1d2733";

/**
 * @template {keyof HTMLElementTagNameMap} Name
 * @param {Name} name
 * @param {Partial<HTMLElementTagNameMap[Name]>} properties
 * @param {(Node | string)[]} children
 */
function newElement(name, properties = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

/**
 * A cell's text, behind the ``guard`` if a spreadsheet would take it for a formula.
 * @param {TableCell} cell
 * @param {string} guard
 */
function inertText({ text, key }, guard) {
  if (/^[-+]?[\d.,]+(e[-+]?\d+)?%?$/.test(text)) return text;
  if (key !== null && text.startsWith("-")) return `−${text.slice(1)}`;
  return /^\s*[-+=@＝＋－＠]/.test(text) ? guard + text : text;
}

/**
 * @param {TableCell[][]} rows
 * @param {string} separator
 */
function delimited(rows, separator) {
  const special = separator === "\t" ? /^"/ : /[",;]/;
  const field = (/** @type {TableCell} */ cell) => {
    const text = inertText(cell, "'");
    return special.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  return rows.map((row) => `${row.map(field).join(separator)}\r\n`).join("");
}

/** @param {TableContents} contents */
function cellsOf({ headers, lines }) {
  const head = headers.length ? [headers.map((text) => ({ text, key: null }))] : [];
  return [...head, ...lines.map((line) => line.cells)];
}

/**
 * A table that carries its own plain look, as a word processor needs.
 * @param {TableContents} contents
 */
function documentTable({ title, headers, isRight, lines, notes }) {
  const cellFor = (/** @type {TableCell} */ cell, /** @type {number} */ at, kind = "") => {
    const made = newElement(kind === "head" ? "th" : "td", {}, inertText(cell, "\u2060"));
    const look = [
      `color: ${PAPER_INK}; background: #fff; border-bottom: 1px solid #ccc`,
      `padding: 2px 8px 2px ${kind === "indented" && !at ? 24 : 8}px`,
      `text-align: ${isRight[at] ? "right" : "left"}`,
      ...(kind === "total" ? ["font-weight: bold"] : []),
    ];
    if (typeof cell.key !== "number") {
      // Excel and LibreOffice would else make a date of 1-2, and 7 of 007.
      look.push('mso-number-format: "\\@"');
      made.setAttribute("sdnum", "1033;0;@");
    }
    made.setAttribute("style", look.join("; "));
    return made;
  };
  const table = newElement("table");
  table.setAttribute("style", "border-collapse: collapse");
  const head = headers.map((text, at) => cellFor({ text, key: null }, at, "head"));
  if (head.length) table.createTHead().append(newElement("tr", {}, ...head));
  const body = table.createTBody();
  for (const { cells, kind } of lines) {
    body.append(newElement("tr", {}, ...cells.map((cell, at) => cellFor(cell, at, kind))));
  }
  const paragraph = (/** @type {string} */ text) =>
    newElement("p", {}, inertText({ text, key: null }, "\u2060"));
  return newElement(
    "div",
    {},
    ...(title ? [paragraph(title)] : []),
    table,
    ...notes.map(paragraph),
  );
}

/**
 * At twice the screen's resolution, under its title if it has one.
 * @param {SVGSVGElement} svg
 */
async function pictureOf(svg, title = "") {
  const [width, height] = ["width", "height"].map((side) => Number(svg.getAttribute(side)));
  const inked = /** @type {SVGSVGElement} */ (svg.cloneNode(true));
  inked.setAttribute("style", `color: ${PAPER_INK}`);
  const source = encodeURIComponent(new XMLSerializer().serializeToString(inked));
  const drawn = newElement("img", { src: `data:image/svg+xml,${source}` });
  await drawn.decode();
  const top = title ? 30 : 0;
  const canvas = newElement("canvas", { width: 2 * width, height: 2 * (top + height) });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(2, 2);
  pen.fillStyle = "white";
  pen.fillRect(0, 0, width, top + height);
  pen.drawImage(drawn, 0, top, width, height);
  Object.assign(pen, { fillStyle: PAPER_INK, font: "600 14px sans-serif" });
  pen.fillText(title, 6, 20, width - 12);
  return canvas;
}

/** @param {SVGSVGElement} svg */
async function pictureElement(svg) {
  const canvas = await pictureOf(svg);
  const size = { width: canvas.width / 2, height: canvas.height / 2 };
  return newElement("img", { src: canvas.toDataURL(), ...size });
}

/**
 * @param {Blob} content
 * @param {string} title
 * @param {string} ending
 */
function offerFile(content, title, ending) {
  const name = (title.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? ["statwright"]).join("-");
  const href = URL.createObjectURL(content);
  newElement("a", { href, download: name.slice(0, 60) + ending }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @param {string} noun
 * @param {() => Record<string, Blob | Promise<Blob>>} copy
 * @param {() => unknown} download
 */
function offers(noun, copy, download) {
  const outcome = newElement("span", { role: "status" });
  const offer = (/** @type {string} */ verb, /** @type {() => unknown} */ act, done = "") => {
    const onclick = async () => {
      try {
        await act();
        outcome.textContent = done;
      } catch {
        outcome.textContent = `This browser would not ${verb.toLowerCase()} it.`;
      }
      setTimeout(() => outcome.replaceChildren(), 4000);
    };
    return newElement("button", { ariaLabel: `${verb} the ${noun}`, onclick }, verb);
  };
  const copying = () => navigator.clipboard.write([new ClipboardItem(copy())]);
  const buttons = [offer("Copy", copying, "Copied."), offer("Download", download)];
  return newElement("div", { className: "offers" }, ...buttons, outcome);
}

/**
 * A copy has the figures as they are shown, and a file has them unrounded.
 * @param {() => TableContents} contents
 * @param {string} name
 */
function tableOffers(contents, name) {
  const copy = () => ({
    "text/html": new Blob([documentTable(contents()).innerHTML], { type: "text/html" }),
    "text/plain": new Blob([delimited(cellsOf(contents()), "\t")], { type: "text/plain" }),
  });
  const unrounded = (/** @type {TableCell} */ cell) =>
    typeof cell.key === "number" ? { ...cell, text: String(cell.key) } : cell;
  const download = () => {
    const rows = cellsOf(contents()).map((row) => row.map(unrounded));
    // Without the mark at its start, Excel does not read the file as UTF-8.
    offerFile(new Blob(["\ufeff", delimited(rows, ",")], { type: "text/csv" }), name, ".csv");
  };
  return offers("table", copy, download);
}

/**
 * @param {string} title
 * @param {() => Promise<SVGSVGElement | null>} drawing
 */
function pictureOffers(title, drawing) {
  /** @returns {Promise<Blob>} */
  const png = async () => {
    const canvas = await pictureOf(/** @type {SVGSVGElement} */ (await drawing()), title);
    return new Promise((give, fail) => canvas.toBlob((blob) => (blob ? give(blob) : fail())));
  };
  const download = async () => offerFile(await png(), title, ".png");
  return offers("chart", () => ({ "image/png": png() }), download);
}
