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

async function drawCharts(root) {
  // All are drawn, not just those in view, so that a printout has them; one a turn keeps the
  // page responsive meanwhile.
  for (const box of root.querySelectorAll(".chart.pending")) {
    await draw(box).catch(console.error);
    await new Promise((resume) => setTimeout(resume));
  }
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

function drawChartsWhenSeen(root) {
  let turn = Promise.resolve();
  const watcher = new IntersectionObserver((changes) => {
    for (const { target } of changes.filter((change) => change.isIntersecting)) {
      watcher.unobserve(target);
      turn = turn.then(() => new Promise((resume) => setTimeout(resume)))
        .then(() => target.isConnected && draw(target)).catch(console.error);
    }
  }, { scrollMargin: "200px" });
  for (const box of root.querySelectorAll(".chart.pending")) watcher.observe(box);
}

// Pages and the workbench call this on the blocks that they show. The workbench's are soon
// replaced, so it has only the charts drawn that come into view.
function enliven(root, { lazily = false } = {}) {
  root.querySelectorAll(".sortable table").forEach(enableSorting);
  return lazily ? drawChartsWhenSeen(root) : drawCharts(root);
}
