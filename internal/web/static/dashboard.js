// @ts-check
// Pages are rendered by the server. This script follows running runs and keeps the reader's place.
import { all, dialog, graphql, toast } from "./page.js";

/** @typedef {import("./page.js").Progress} Progress */

const root = document.documentElement;

/** @param {ParentNode} within */
function showLocalTimes(within) {
  for (const time of all("time", within)) {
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

/** Lets the headings of tables stick to the window, which they cannot within a box that scrolls sideways. */
function markFittingTables() {
  const boxes = all(".scroll").map((box) => ({ box, fits: box.scrollWidth <= box.clientWidth }));
  for (const { box, fits } of boxes) box.classList.toggle("fits", fits);
}

addEventListener("resize", markFittingTables);

// Live progress

const mostStreams = 3; // a browser opens six connections to a server at most
/** @type {Map<string, AbortController>} */
const streams = new Map();
let stale = false;

function followRuns() {
  for (const { dataset: { running: run = "", node } } of all("[data-running]")) {
    if (document.hidden || streams.has(run) || streams.size >= mostStreams) continue;
    const stream = new AbortController();
    streams.set(run, stream);
    follow(run, node, stream.signal).catch(() => {}).finally(() => {
      streams.delete(run);
      stale = true; // the run has ended, or the stream broke and is opened again
    });
  }
  if (all("[data-running]").length > streams.size) stale = true; // the others are seen by loading again
}

/**
 * @param {string} run
 * @param {string | undefined} node
 * @param {AbortSignal} signal
 */
async function follow(run, node, signal) {
  const response = await graphql("runProgress", { node, run: Number(run) }, "text/event-stream", signal);
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk; reader && !(chunk = await reader.read()).done; ) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines.filter((text) => text.startsWith("data: {"))) {
      /** @type {Progress | undefined} */
      const progress = JSON.parse(line.slice("data: ".length)).data?.runProgress.progress;
      const [status] = all(`[data-running="${run}"]`);
      if (!progress || !status) continue;
      Object.assign(all("progress", status)[0], { max: progress.total, value: progress.done });
      all(".done", status)[0].textContent = `${progress.done.toLocaleString("en")} of ${progress.total.toLocaleString("en")}`;
      stale = true;
    }
  }
}

/** Renders the page's live parts again, but not under an open menu. */
async function refresh() {
  const busy = () => document.hidden || all(":popover-open, dialog[open]").length > 0;
  if (!stale || busy()) return;
  stale = false;
  const response = await fetch(location.href);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  if (response.status === 404) return location.reload(); // the run was deleted
  if (!response.ok || busy()) return void (stale = true);
  const focused = document.activeElement;
  const opened = all("details[open][id]").map((details) => details.id);
  for (const old of all("[data-live]")) {
    const part = fresh.getElementById(old.id);
    if (!part) continue;
    showLocalTimes(part);
    old.replaceWith(part);
  }
  for (const id of opened) document.getElementById(id)?.setAttribute("open", "");
  if (focused && !focused.isConnected) {
    const same = document.getElementById(focused.id) ?? all("main a").find((a) => a.getAttribute("href") === focused.getAttribute("href"));
    same?.focus({ preventScroll: true });
  }
  markFittingTables();
  followRuns();
}

async function keepFresh() {
  const start = performance.now();
  await refresh().catch(() => (stale = true));
  setTimeout(keepFresh, Math.max(700, 4 * (performance.now() - start))); // a slow page is asked for less often
}

document.addEventListener("visibilitychange", () => {
  if (document.hidden) streams.forEach((stream) => stream.abort());
});

// The reader's place survives a sort, a filter or a form, each of which loads the page again.

const placeKey = () => location.pathname + ["node", "run", "document"].map((key) => new URLSearchParams(location.search).get(key));

addEventListener("pagehide", () => {
  const focused = document.activeElement;
  const menu = focused?.closest("[popover]");
  const control = menu ? all(`[popovertarget="${menu.id}"]`)[0] : focused;
  sessionStorage.place = JSON.stringify({ key: placeKey(), top: scrollY, id: control?.id });
});

document.addEventListener("DOMContentLoaded", () => {
  showLocalTimes(document);
  markFittingTables();
  const place = JSON.parse(sessionStorage.place ?? "{}");
  if (place.key === placeKey() && !location.hash) {
    scrollTo(0, place.top);
    document.getElementById(place.id)?.focus({ preventScroll: true });
  }
  if (sessionStorage.message) toast(sessionStorage.message);
  sessionStorage.removeItem("message");
  followRuns();
  if (all("[data-running]").length > 0) keepFresh();
});
