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
  const items = [...document.querySelectorAll(".card, main > section :is(.finding, .bars tbody tr):not(.card *)")];
  const wordsOf = (item) => [...item.querySelectorAll("h3, .tag, td:first-child, span:not(.ticks *)")]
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

// A printout cannot be unfolded, so it gets the findings and lists that are folded on screen.
addEventListener("beforeprint", () => {
  for (const fold of document.querySelectorAll("details:not(.card *)")) fold.open = true;
});

const search = document.querySelector("nav input");
if (search) enableSearch(search);
drawCharts();
