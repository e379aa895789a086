"use strict";

async function draw(box) {
  const spec = JSON.parse(box.querySelector("script").textContent);
  if (spec.width) spec.width = Math.max(260, Math.min(box.clientWidth || spec.width, 1.3 * spec.width));
  const holder = document.createElement("div");
  const dark = matchMedia("screen and (prefers-color-scheme: dark)").matches;
  // With `ast`, Vega interprets its expressions, so the page's policy need not allow eval.
  await vegaEmbed(holder, spec, {
    mode: "vega-lite", renderer: "svg", actions: false, ast: true,
    tooltip: { theme: dark ? "dark" : "light" },
  });
  box.querySelector("div")?.remove();
  box.append(holder);
  box.classList.remove("pending");
}

async function drawCharts() {
  // All are drawn, not just those in view, so that a printout has them; one a turn keeps the
  // page responsive meanwhile.
  for (const box of document.querySelectorAll(".chart:has(> script)")) {
    await draw(box).catch(console.error);
    await new Promise((resume) => setTimeout(resume));
  }
}

function enableSearch(input) {
  const status = document.getElementById("matches");
  const sections = [...document.querySelectorAll("main > section")];
  const items = [...document.querySelectorAll(".card, main > section :is(.finding, .bars tbody tr, .sortable tbody tr):not(.card *)")];
  const wordsOf = (item) => [...item.querySelectorAll("header, td:first-child, .sortable td:not(.r), span:not(.ticks *)")]
    .map((part) => part.textContent).join(" ").toLowerCase();
  const texts = items.map(wordsOf);
  input.hidden = false;
  input.addEventListener("input", () => {
    const wanted = input.value.toLowerCase().split(/\s+/).filter(Boolean);
    items.forEach((item, i) => { item.hidden = !wanted.every((word) => texts[i].includes(word)); });
    const found = items.filter((item) => !item.hidden);
    const searching = wanted.length > 0;
    for (const section of sections) section.hidden = searching && !found.some((item) => section.contains(item));
    document.body.classList.toggle("searching", searching);
    status.hidden = !searching;
    status.textContent = `${found.length || "No"} ${found.length === 1 ? "match" : "matches"} for “${input.value.trim()}”`;
    if (searching) scrollTo(0, 0);
  });
  // A link may lead to something that the search hides.
  document.addEventListener("click", (event) => {
    if (!input.value || !event.target.closest("a[href^='#']")) return;
    input.value = "";
    input.dispatchEvent(new Event("input"));
  });
}

// A first click puts numbers in falling order and text in rising order. Gaps always go last.
function enableSorting(table) {
  const headers = [...table.tHead.rows[0].cells];
  const rows = [...table.tBodies[0].rows].map((row) => ({ row, keys: JSON.parse(row.dataset.keys) }));
  const byText = new Intl.Collator(undefined, { numeric: true }).compare;
  headers.forEach((header, at) => {
    const numeric = rows.some(({ keys }) => keys[at] !== null);
    const button = document.createElement("button");
    button.append(...header.childNodes);
    header.append(button);
    button.addEventListener("click", () => {
      const was = header.getAttribute("aria-sort");
      const sign = (was ? was === "ascending" : numeric) ? -1 : 1;
      for (const other of headers) other.removeAttribute("aria-sort");
      header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const order = numeric
        ? (a, b) => (a.keys[at] === null) - (b.keys[at] === null) || sign * (a.keys[at] - b.keys[at])
        : (a, b) => sign * byText(a.row.cells[at].textContent, b.row.cells[at].textContent);
      table.tBodies[0].replaceChildren(...[...rows].sort(order).map(({ row }) => row));
      table.parentElement.scrollTop = 0;
    });
  });
}

// A printout cannot be unfolded, so it gets the findings and lists that are folded on screen.
addEventListener("beforeprint", () => {
  for (const fold of document.querySelectorAll("details:not(.card *)")) fold.open = true;
});

const search = document.querySelector("nav input");
if (search) enableSearch(search);
document.querySelectorAll(".sortable table").forEach(enableSorting);
drawCharts();
