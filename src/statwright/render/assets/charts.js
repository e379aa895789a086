// Charts, drawn for the width that they have, and again when that changes.

/**
 * @typedef {{width: number, layer: {data?: unknown}[]}} ChartSpec
 * @typedef {ChartSpec & {concat?: ChartSpec[], columns: number, usermeta: {least: number}}} FigureSpec
 */

const PANEL_SIDES = { least: 80, most: 380 };
/** @type {WeakMap<Element, {room: number, finalize?: () => void}>} */
const drawnCharts = new WeakMap();

/**
 * The wide layout if there is room for it, and else the narrow one, which has no data of its own.
 * @param {Element} box
 * @param {number} room
 * @returns {FigureSpec}
 */
function layoutFor(box, room) {
  /** @type {FigureSpec[]} */
  const [wide, narrow] = JSON.parse(box.querySelector("script")?.textContent ?? "");
  const layers = (/** @type {FigureSpec} */ spec) =>
    (spec.concat ?? [spec]).flatMap((chart) => chart.layer);
  const sources = layers(wide);
  for (const [at, layer] of layers(narrow).entries()) layer.data = sources[at].data;
  const spec = room >= wide.usermeta.least ? wide : narrow;
  if (!spec.concat) spec.width = Math.max(spec.usermeta.least, Math.min(room, 1.3 * wide.width));
  return spec;
}

/** @param {FigureSpec} spec */
async function embedded(spec) {
  const holder = document.createElement("div");
  const isDark = matchMedia("screen and (prefers-color-scheme: dark)").matches;
  // With `ast`, Vega interprets its expressions, so the page's policy need not allow eval.
  const { finalize } = await /** @type {any} */ (window).vegaEmbed(holder, spec, {
    mode: "vega-lite",
    renderer: "svg",
    actions: false,
    ast: true,
    tooltip: { theme: isDark ? "dark" : "light" },
  });
  return { holder, finalize, width: Number(holder.querySelector("svg")?.getAttribute("width")) };
}

/**
 * Vega cannot fit panels to a width, so they are drawn once to see what their axes take.
 * @param {Element} box
 * @param {number} room
 */
async function fitted(box, room) {
  const spec = layoutFor(box, room);
  const first = await embedded(spec);
  if (!spec.concat) return first;
  const change = Math.floor((room - first.width) / Math.min(spec.columns, spec.concat.length)) - 1;
  first.finalize();
  for (const chart of spec.concat) {
    chart.width = Math.max(PANEL_SIDES.least, Math.min(chart.width + change, PANEL_SIDES.most));
  }
  return embedded(spec);
}

/**
 * @param {Element} box
 * @param {number} room
 */
async function drawChart(box, room = box.clientWidth) {
  const before = drawnCharts.get(box);
  if (before && (!room || before.room === room)) return;
  const state = { ...before, room };
  drawnCharts.set(box, state);
  const { holder, finalize } = await fitted(box, room || 520);
  if (drawnCharts.get(box) !== state) return finalize();
  state.finalize?.();
  state.finalize = finalize;
  box.querySelector("div")?.remove();
  box.append(holder);
  box.classList.remove("pending");
}

/**
 * One a turn, which keeps the page responsive meanwhile.
 * @param {Iterable<Element>} boxes
 */
async function drawInTurn(boxes) {
  for (const box of boxes) {
    await drawChart(box).catch(console.error);
    await new Promise((resume) => setTimeout(resume));
  }
}

/** @type {Set<Element>} */
const resizedCharts = new Set();
let resizeTimer = 0;
const chartResizes = new ResizeObserver((changes) => {
  for (const { target } of changes) {
    if (target.isConnected) resizedCharts.add(target);
    else {
      chartResizes.unobserve(target);
      drawnCharts.get(target)?.finalize?.();
    }
  }
  clearTimeout(resizeTimer);
  resizeTimer = setTimeout(() => {
    drawInTurn([...resizedCharts]);
    resizedCharts.clear();
  }, 100);
});

/**
 * The chart as wide as a document's text, whatever the screen that it is copied from.
 * @param {Element} box
 */
async function documentDrawing(box) {
  if (!box.querySelector("script")) return box.querySelector("svg");
  const { holder, finalize } = await fitted(box, 680);
  finalize();
  return holder.querySelector("svg");
}

/** @param {Element[]} boxes */
async function drawAndWatch(boxes) {
  await drawInTurn(boxes);
  for (const box of boxes) chartResizes.observe(box);
}

/** @param {Element[]} boxes */
function drawWhenSeen(boxes) {
  let turn = Promise.resolve();
  const onSight = (/** @type {IntersectionObserverEntry[]} */ changes) => {
    const seen = changes.filter((change) => change.isIntersecting).map(({ target }) => target);
    for (const box of seen) watcher.unobserve(box);
    turn = turn.then(() => drawAndWatch(seen.filter((box) => box.isConnected)));
  };
  const watcher = new IntersectionObserver(onSight, { scrollMargin: "200px" });
  for (const box of boxes) watcher.observe(box);
}

/**
 * A card's histogram, which is made of boxes, as a drawing.
 * @param {Element} spark
 */
function sparklineDrawing(spark) {
  const [width, tall, edge] = [480, 140, 24];
  const shape = (/** @type {string} */ name, /** @type {object} */ attributes, text = "") => {
    const made = document.createElementNS("http://www.w3.org/2000/svg", name);
    for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, String(value));
    made.textContent = text;
    return made;
  };
  const share = (/** @type {Element} */ part, /** @type {string} */ name) =>
    Number.parseFloat(/** @type {HTMLElement} */ (part).style.getPropertyValue(name)) / 100;
  const bins = [...spark.querySelectorAll("i")];
  const step = (width - 2 * edge) / bins.length;
  const svg = shape("svg", { width, height: tall + 22, "font-family": "sans-serif" });
  for (const [at, bin] of bins.entries()) {
    const height = tall * share(bin, "--h");
    const place = { x: edge + at * step, y: tall - height, width: step - 1, height };
    svg.append(shape("rect", { ...place, fill: "#3b7fd4" }));
  }
  for (const tick of spark.querySelectorAll(".ticks span")) {
    const anchor = { first: "start", last: "end" }[tick.className] ?? "middle";
    const place = { x: edge + share(tick, "--at") * (width - 2 * edge), y: tall + 15 };
    const look = { "font-size": 11, "text-anchor": anchor, fill: "currentColor" };
    svg.append(shape("text", { ...place, ...look }, tick.textContent));
  }
  return /** @type {SVGSVGElement} */ (svg);
}
