"use strict";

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

// A printout cannot be unfolded, so it gets the findings and lists that are folded on screen.
addEventListener("beforeprint", () => {
  for (const fold of document.querySelectorAll("details:not(.card *)")) fold.open = true;
});

const search = document.querySelector("nav input");
if (search) enableSearch(search);
enliven(document);
