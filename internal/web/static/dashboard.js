// @ts-check
// Pages are rendered by the server. This script fits them to the reader's clock, theme and window, and keeps the reader's place.
import { all, dialog, toast } from "./page.js";

const root = document.documentElement;

function showLocalTimes() {
  for (const time of all("time:not([title])")) {
    const date = new Date(time.getAttribute("datetime") ?? "");
    const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
    time.title = time.textContent ?? "";
    time.textContent = date.toLocaleString("en-GB", { year, month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" });
  }
}

// An empty box stays out of the address.
document.addEventListener("formdata", (event) => {
  const { formData, target } = /** @type {FormDataEvent} */ (event);
  if (/** @type {HTMLFormElement} */ (target).method !== "get") return;
  const entries = [...formData];
  for (const [name] of entries) formData.delete(name);
  for (const [name, value] of entries) if (value !== "") formData.append(name, value);
}, true);

document.addEventListener("click", (event) => {
  const button = /** @type {Element} */ (event.target).closest("button");
  if (!button) return;
  const { opens, closes } = button.dataset;
  if (opens) dialog(opens).showModal();
  if (closes !== undefined) button.closest("dialog")?.close();
  if (button.id === "theme") {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
    if (root.dataset.theme === system) localStorage.removeItem("theme"); // follow the system again
    else localStorage.theme = root.dataset.theme;
  }
});

document.addEventListener("keydown", (event) => {
  const target = /** @type {Element} */ (event.target);
  if (event.isComposing || event.ctrlKey || event.metaKey) return;
  if (event.key === "/" && !target.matches("input, textarea, select") && all("#search").length > 0) {
    event.preventDefault();
    all("#search")[0].focus();
  }
});

/** The headings of a table that fits stick to the window. One that scrolls sideways does so by keyboard too. */
function markFittingTables() {
  const boxes = all(".scroll").map((box) => ({ box, fits: box.scrollWidth <= box.clientWidth }));
  for (const { box, fits } of boxes) {
    box.classList.toggle("fits", fits);
    if (fits) box.removeAttribute("tabindex");
    else box.tabIndex = 0;
  }
}

/** Tells each cell of a list its heading, which a narrow window shows beside it. */
function labelCells() {
  for (const table of /** @type {HTMLTableElement[]} */ (all(".values:not(.aligned), .roomy"))) {
    const headings = [...table.rows[0].cells].map((cell) => cell.textContent?.trim());
    for (const { rows } of table.tBodies) {
      for (const row of rows) {
        let column = row.sectionRowIndex > 0 && rows[0].cells[0].rowSpan > 1 ? 1 : 0; // below a cell of several rows
        for (const cell of row.cells) {
          if (headings[column]) cell.dataset.heading = headings[column];
          column += cell.colSpan;
        }
      }
    }
  }
}

function fitPage() {
  showLocalTimes();
  labelCells();
  markFittingTables();
}

addEventListener("resize", markFittingTables);
document.addEventListener("refreshed", fitPage);

// After Back, a browser fills boxes with what was last typed in them. They must say what the page shows.
addEventListener("pageshow", (event) => {
  const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  if (!event.persisted && navigation.type === "navigate") return;
  for (const form of document.forms) if (form.matches("[action]:not([method])")) form.reset();
});

// The reader's place survives a sort, a filter, a form or a change of tabs, each of which loads a page.

/** @param {Location | HTMLAnchorElement} address */
const placeKey = (address = location) => address.pathname + ["node", "run", "document"].map((key) => new URLSearchParams(address.search).get(key));

addEventListener("pagehide", () => {
  const focused = document.activeElement;
  const menu = focused?.closest("[popover]");
  const control = menu ? all(`[popovertarget="${menu.id}"]`)[0] : focused;
  const tab = focused instanceof HTMLAnchorElement && focused.matches(".tabs a") ? focused : undefined;
  sessionStorage.place = JSON.stringify({ key: placeKey(tab), top: scrollY, id: control?.id });
});

document.addEventListener("DOMContentLoaded", () => {
  fitPage();
  const place = JSON.parse(sessionStorage.place ?? "{}");
  if (place.key === placeKey() && !location.hash) {
    scrollTo(0, place.top);
    document.getElementById(place.id)?.focus({ preventScroll: true });
  }
  if (sessionStorage.message) toast(sessionStorage.message);
  sessionStorage.removeItem("message");
});
