// What only a whole page has: its search, its links and its printout.

// A4 and Letter paper within the margins, in pixels, and a printed table's letters.
const PAPER = { width: 660, card: 310, letter: 5.6 };
const SEARCHED = "h2, h3, h4, h5, h6, summary, p, pre, dt, dd, figcaption, caption, th, td, .tag";

/** @type {Set<HTMLDetailsElement>} */
const openedFolds = new Set();

/** @param {HTMLDetailsElement} fold */
function openForNow(fold) {
  if (!fold.open) openedFolds.add(fold);
  fold.open = true;
}

function closeFoldsAgain() {
  for (const fold of openedFolds) fold.open = false;
  openedFolds.clear();
}

/**
 * Case, accents and underscores make no difference, and no letter changes its place.
 * @param {string} text
 */
function plainly(text) {
  const bare = text.replace(/[^\0-~]/g, (letter) => letter.normalize("NFD")[0]);
  return bare.toLowerCase().replace(/[\s_]/g, " ");
}

/** @param {Element} block */
function wordsIn(block) {
  const parts = block.matches(SEARCHED) ? [block] : [...block.querySelectorAll(SEARCHED)];
  const charts = [...block.querySelectorAll(".chart")].map((box) => box.getAttribute("data-words"));
  return [...parts.map((part) => part.textContent), ...charts].join(" | ");
}

/**
 * Hide what in a block lacks the phrases, open the folds that have them, and count the matches.
 * @param {Element} block
 * @param {string[]} phrases
 * @param {boolean} isKept whether its section's heading matches, so that it stays in any case
 * @returns {number}
 */
function sift(block, phrases, isKept) {
  const holdsAll = (/** @type {string} */ text) => phrases.every((one) => text.includes(one));
  const matches = (/** @type {Element | null} */ part) =>
    phrases.length > 0 && part !== null && holdsAll(plainly(wordsIn(part)));
  let count = 0;
  if (block.matches(".grid")) {
    const table = tableIn(block);
    const test = (/** @type {LiveLine} */ line) => {
      line.words ??= plainly(line.cells.map((cell) => cell.text).join(" | "));
      return holdsAll(line.words);
    };
    count = table.filter(phrases.length && !isKept ? test : null);
    if (!count && [table.table.caption, table.table.tHead].some(matches)) count = 1;
    if (!table.matching?.size) table.filter(null);
  } else if (block.matches("section:not(.card), details, .notes")) {
    const heading = block.querySelector(":scope > :is(header, summary)");
    const isNamed = matches(heading);
    count = Number(isNamed);
    for (const part of block.children) {
      if (part !== heading) count += sift(part, phrases, isKept || isNamed);
    }
    if (count && block instanceof HTMLDetailsElement) openForNow(block);
  } else if (!block.matches("[hidden], noscript") && matches(block)) {
    count = 1;
    for (const fold of block.querySelectorAll("details")) if (matches(fold)) openForNow(fold);
  }
  block.classList.toggle("unmatched", phrases.length > 0 && !count && !isKept);
  return count;
}

/**
 * @param {Element} main
 * @param {string[]} phrases
 */
function highlight(main, phrases) {
  const found = new Highlight();
  const texts = document.createTreeWalker(main, NodeFilter.SHOW_TEXT);
  while (phrases.length && texts.nextNode()) {
    const node = texts.currentNode;
    if (node.parentElement?.closest("script, .unmatched, .offers, #matches")) continue;
    const text = plainly(node.textContent ?? "");
    for (const phrase of phrases) {
      const startOffset = text.indexOf(phrase);
      const ends = { startContainer: node, endContainer: node };
      const endOffset = startOffset + phrase.length;
      if (startOffset >= 0) found.add(new StaticRange({ ...ends, startOffset, endOffset }));
    }
  }
  CSS.highlights.set("found", found);
}

/** @param {string} query one phrase, or several with commas between */
function searchPage(query) {
  const status = /** @type {HTMLElement} */ (document.getElementById("matches"));
  const main = /** @type {HTMLElement} */ (status.parentElement);
  const phrases = plainly(query)
    .split(/, |,$/)
    .map((phrase) => phrase.trim().replace(/ +/g, " "))
    .filter(Boolean);
  closeFoldsAgain();
  let count = 0;
  for (const block of main.querySelectorAll(":scope > :not(#matches, .opening), .conclusion")) {
    count += sift(block, phrases, false);
  }
  const number = count ? count.toLocaleString("en") : "No";
  const shortfalls = [...main.querySelectorAll(".grid")].map((grid) => tableIn(grid).shortfall);
  const found = `${number} ${count === 1 ? "match" : "matches"} for “${query.trim()}”.`;
  status.hidden = !phrases.length;
  status.textContent = [found, ...shortfalls].join(" ").trim();
  if (phrases.length) scrollTo(0, 0);
  highlight(main, phrases);
}

/**
 * A table that is wider than the paper, in parts that each begin with what names its rows.
 * @param {Element} grid
 */
function divideForPaper(grid) {
  const table = tableIn(grid);
  const { title, headers, isRight, lines: every } = table.contents();
  const lines = every.slice(0, table.limit);
  const lengths = headers.map((header, at) =>
    lines.reduce((most, { cells }) => Math.max(most, cells[at].text.length), header.length),
  );
  const widthOf = (/** @type {number} */ letters) => 10 + PAPER.letter * letters;
  if (lengths.reduce((sum, letters) => sum + widthOf(letters), 0) <= PAPER.width) return;
  // The style sheet wraps the cells of the parts at this length.
  const widths = lengths.map((letters) => widthOf(Math.min(letters, 26)));
  const leading = isRight[0] || (isRight[1] ?? true) ? [0] : [0, 1];
  const parts = [[...leading]];
  for (const at of [...widths.keys()].slice(leading.length)) {
    const last = parts[parts.length - 1];
    if (last.reduce((sum, own) => sum + widths[own], widths[at]) <= PAPER.width) last.push(at);
    else parts.push([...leading, at]);
  }
  const tables = parts.map((part) => {
    const row = (/** @type {"th" | "td"} */ name, /** @type {string[]} */ texts, kind = "") => {
      const cells = part.map((at) =>
        newElement(name, { className: isRight[at] ? "r" : "" }, texts[at]),
      );
      return newElement("tr", { className: kind }, ...cells);
    };
    const made = newElement("table", {}, newElement("thead", {}, row("th", headers)));
    if (title) made.createCaption().append(title);
    const body = made.createTBody();
    for (const { cells, kind } of lines) {
      const texts = cells.map((cell) => cell.text);
      body.append(row("td", texts, kind));
    }
    return made;
  });
  grid.prepend(newElement("div", { className: "on-paper" }, ...tables));
}

// A printout cannot be unfolded or scrolled, and its width is not the screen's.
addEventListener("beforeprint", () => {
  for (const fold of document.querySelectorAll("details")) {
    if (!fold.closest(".card")) openForNow(fold);
  }
  for (const grid of document.querySelectorAll(".grid:not(.bars)")) divideForPaper(grid);
  for (const box of document.querySelectorAll(".chart:has(> script)")) {
    drawChart(box, box.closest(".gallery > .card") ? PAPER.card : PAPER.width);
  }
});

const searchBox = /** @type {HTMLInputElement | null} */ (document.querySelector("nav input"));

addEventListener("afterprint", () => {
  for (const part of document.querySelectorAll(".on-paper")) part.remove();
  if (searchBox?.value) searchPage(searchBox.value);
  else closeFoldsAgain();
  drawInTurn(document.querySelectorAll(".chart:has(> script)"));
});

/** @param {string} hash */
function followLink(hash) {
  if (searchBox?.value) {
    searchBox.value = "";
    searchPage("");
  }
  revealBlock(document.getElementById(hash.slice(1)));
}

document.addEventListener("click", ({ target }) => {
  const link = /** @type {Element} */ (target).closest("a[href^='#']");
  if (link) followLink(link.getAttribute("href") ?? "");
});
addEventListener("hashchange", () => followLink(location.hash));

if (searchBox) {
  searchBox.hidden = false;
  searchBox.oninput = () => searchPage(searchBox.value);
}
followLink(location.hash);
enliven(document);
