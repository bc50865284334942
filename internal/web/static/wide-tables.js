// @ts-check
// Keeps the wrong cells of a table that scrolls sideways from going unseen. Its first and last cells stay in place.
import { all } from "./page.js";

/**
 * Gives an end of a row a button that leads to the nearest of the wrong cells beyond it.
 * @param {Element} end
 * @param {HTMLElement[]} cells the nearest first
 * @param {"left" | "right"} side
 */
function pointAt(end, cells, side) {
  let [button] = all(".unseen-errors", end);
  button ??= end.appendChild(Object.assign(document.createElement("button"), { className: "unseen-errors" }));
  const count = side === "left" ? `← ${cells.length}` : `${cells.length} →`;
  button.textContent = cells.length > 0 ? count : "";
  button.title = `${cells.length} wrong to the ${side}`;
  button.ariaLabel = button.title;
  button.onclick = () => {
    cells[0].tabIndex = -1;
    cells[0].focus({ preventScroll: true }); // the button may go
    cells[0].scrollIntoView({ block: "nearest", inline: "center" });
  };
}

/** @param {HTMLElement} box */
function pointAtUnseenErrors(box) {
  const [first, last] = all("thead .tight", box).map((cell) => cell.getBoundingClientRect());
  const slack = 8; // a cell's padding
  const rows = all("tbody tr:has(.wrong)", box).map((row) => {
    const wrong = all(".wrong", row);
    return {
      ends: all(".tight", row),
      left: wrong.filter((cell) => cell.getBoundingClientRect().left < first.right - slack).reverse(),
      right: wrong.filter((cell) => cell.getBoundingClientRect().right > last.left + slack),
    };
  });
  for (const { ends, left, right } of rows) {
    pointAt(ends[0], left, "left");
    pointAt(ends[1], right, "right");
  }
}

addEventListener("load", () => {
  for (const box of all(".scroll:has(> .aligned)")) {
    let left = 0;
    box.addEventListener("scroll", () => {
      if (box.scrollLeft !== left) pointAtUnseenErrors(box);
      left = box.scrollLeft;
    });
    pointAtUnseenErrors(box);
    document.addEventListener("refreshed", () => pointAtUnseenErrors(box));
    new ResizeObserver(() => pointAtUnseenErrors(box)).observe(box);
  }
  const [linked] = all(".aligned :target");
  const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  if (linked && arrival.type === "navigate") {
    linked.scrollIntoView({ block: "center", inline: "center" });
    linked.closest(".scroll:not(.fits)")?.scrollIntoView({ block: "nearest" });
  }
});
