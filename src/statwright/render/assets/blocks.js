// What blocks do in a browser. Pages and the workbench call these on the blocks that they show.

/**
 * The workbench's blocks are soon replaced, so it has only the charts drawn that come into view.
 * @param {ParentNode} root
 */
function enliven(root, { lazily = false } = {}) {
  for (const grid of root.querySelectorAll(".grid")) tableIn(grid);
  for (const spark of root.querySelectorAll(".spark")) {
    spark.after(pictureOffers(spark.ariaLabel ?? "", async () => sparklineDrawing(spark)));
  }
  for (const box of root.querySelectorAll(".chart")) {
    box.parentElement?.append(pictureOffers(box.ariaLabel ?? "", () => documentDrawing(box)));
  }
  (lazily ? drawWhenSeen : drawAndWatch)([...root.querySelectorAll(".chart.pending")]);
}

/**
 * Go to where a link leads, and open any fold that hides it.
 * @param {Element | null} target
 */
function revealBlock(target) {
  if (!target) return;
  for (let fold = target.closest("details"); fold; ) {
    fold.open = true;
    fold = fold.parentElement?.closest("details") ?? null;
  }
  document.querySelector(".reached")?.classList.remove("reached");
  if (!target.matches(":has(> header > h2)")) target.classList.add("reached");
  target.scrollIntoView();
}
