// @ts-check
// A page that shows a running run is rendered again, whole, whenever that run moves on. So its parts never disagree.
import { all, graphql } from "./page.js";

let stale = false;
/** @type {AbortController | undefined} */
let stream;

/**
 * Marks the page as stale at each event of a run, and when the stream ends or breaks.
 * @param {number} run
 */
async function follow(run) {
  stream = new AbortController();
  const node = new URLSearchParams(location.search).get("node");
  try {
    const response = await graphql("runProgress", { node, run }, "text/event-stream", stream.signal);
    const events = new WritableStream({ write: (text) => void (stale ||= text.includes("data:")) });
    await response.body?.pipeThrough(new TextDecoderStream()).pipeTo(events);
  } catch {
    // The next request for the page shows what is wrong.
  }
  stream = undefined;
  stale = true;
}

/** @param {Node} node */
const identity = (node) => (node instanceof Element ? [node.nodeName, node.id, node.classList[0]].join() : node.nodeName);

/**
 * Makes a node like a fresh one. It keeps the elements that both have, and with them the focus, typed text and scrolling.
 * @param {Node} old
 * @param {Node} fresh
 */
function update(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (!(old instanceof Element && fresh instanceof Element)) return void (old.nodeValue = fresh.nodeValue);
  if (old.matches("input[id]")) return; // scripts add to its attributes
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name) && name !== "open") old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) old.setAttribute(name, value);
  const unused = [...old.childNodes];
  for (const child of [...fresh.childNodes]) {
    const candidates = child instanceof Element ? unused : unused.slice(0, 1); // text is not worth skipping an element for
    const at = candidates.findIndex((node) => identity(node) === identity(child));
    if (at < 0) {
      old.insertBefore(child, unused[0] ?? null);
      continue;
    }
    for (const skipped of unused.splice(0, at)) skipped.remove();
    update(/** @type {Node} */ (unused.shift()), child);
  }
  for (const node of unused) node.remove();
}

/** Nothing changes under an open menu, or under a form that is being sent. */
const isBusy = () => document.hidden || all(":popover-open, dialog[open], form[aria-busy]").length > 0;

async function refresh() {
  stale = false;
  const response = await fetch(location.href).catch(() => undefined);
  const text = await response?.text().catch(() => undefined);
  const away = !response || !text || response.status >= 499;
  all("#away")[0].hidden = !away;
  if (away || isBusy()) return void (stale = true);
  if (!response.ok) return location.reload(); // the run is deleted, or the sign-in has ended
  update(all("main")[0], all("main", new DOMParser().parseFromString(text, "text/html"))[0]);
  document.dispatchEvent(new Event("refreshed"));
}

async function keepFresh() {
  const running = [...new Set(all("[data-running]").map((part) => Number(part.dataset.running)))];
  if (running.length === 0) return stream?.abort();
  // A browser opens only six connections to a server, so one run is followed and the others are seen by asking.
  if (!stream && !document.hidden) follow(running[0]);
  const start = performance.now();
  if ((stale || running.length > 1) && !isBusy()) await refresh();
  setTimeout(keepFresh, Math.max(700, 4 * (performance.now() - start))); // a slow page is asked for less often
}

document.addEventListener("visibilitychange", () => document.hidden && stream?.abort());
keepFresh();
