// The start page, or the project that the address names.

import { schedule } from "./answers.js";
import { call } from "./api.js";
import { bar } from "./bar.js";
import { dataView } from "./data-view.js";
import { button, h } from "./dom.js";
import { acceptDrops, copied, openPlace, replaceData } from "./files.js";
import { forms, wanted } from "./jobs.js";
import { notices } from "./notices.js";
import { dialog, toast } from "./popups.js";
import { loadCharts, resultsView } from "./results-view.js";
import { sidebar } from "./sidebar.js";
import { startPage } from "./start.js";
import { keepInTouch, load, refresh, state, watch } from "./store.js";

const roomForBoth = matchMedia("(min-width: 1280px)");

/** @param {File} file */
function dropped(file) {
  dialog(file.name, (close) => {
    const taking = (/** @type {(place: string) => unknown} */ take) => async () => {
      close();
      await take(await copied(file));
    };
    const anew = button("Open it as another project", taking(openPlace), {
      class: "button primary",
    });
    const same =
      !file.name.endsWith(".statwright") && button("Run this project on it", taking(replaceData));
    return [h("p", "quiet", "This project is saved either way."), h("footer", {}, same, anew)];
  });
}

function showProject() {
  const { data, analyses } = state.project;
  if (data === null) state.view = "results";
  else if (innerWidth >= 1500) state.view = "both";
  else if (analyses.length) state.view = "results";
  const [top, alerts, side, table, results] = [
    bar(),
    notices(),
    sidebar(),
    dataView(),
    resultsView(),
  ];
  const main = h("main", "workspace", side.element, table.element, results.element);
  document.body.append(top.element, alerts.element, main);
  watch(() => {
    if (state.view === "both" && !roomForBoth.matches) state.view = "results";
    main.dataset.view = state.view;
    schedule(wanted());
    for (const view of [top, alerts, table, results, side]) view.update();
    if (forms()) loadCharts();
  });
  roomForBoth.addEventListener("change", refresh);
  acceptDrops(dropped);
  keepInTouch();
  refresh();
}

addEventListener("hashchange", () => location.reload());
addEventListener("unhandledrejection", ({ reason }) => toast(reason?.message ?? String(reason)));

const start = await call("start");
const desk = location.hash.slice(1) || start.first || "start";
history.replaceState(null, "", `#${desk}`);
try {
  if (desk !== "start") await load(desk);
} finally {
  if (state.desk) showProject();
  else document.body.append(startPage(start));
}
