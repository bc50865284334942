// Leads from task to task: through the node's queue, or on a document's own page through that document's.
import { ask, node } from "./review-api.js";
import { desk, goTo, load, taskAt } from "./review-desk.js";
import { byId, plural, say } from "./review-dom.js";
import { dropWaiting } from "./review-input.js";
import { taskKey } from "./review-lines.js";
import { allPlaces, sheet } from "./review-sheet.js";
import { figure } from "./review-values.js";

/** @typedef {import("./review-api.js").Task & {document: {documentId: string}}} QueuedTask */

export const inQueue = byId("queue") !== null;
/** @type {Set<string>} */
const skipped = new Set();
/** How many tasks have been shown, which gives spot checks their turn. */
let turn = 0;
/** The most tasks that were left at one time. */
let most = 0;

/**
 * Reads the start of the queue, as far as a task that is not skipped, and shows what is left.
 * @returns {Promise<QueuedTask[]>}
 */
async function read() {
  const first = Math.min(1000, 10 + 5 * skipped.size); // every fifth is a spot check
  /** @type {QueuedTask[]} */
  const tasks = [];
  for (let offset = 0; ; offset += first) {
    const { reviewQueue, dataset } = await ask("queue", { first, offset });
    tasks.push(...reviewQueue.items);
    if (offset + first < reviewQueue.totalCount && tasks.every((task) => skipped.has(task.taskId))) continue;
    drawProgress(reviewQueue, dataset);
    return tasks;
  }
}

/**
 * @param {Record<"totalCount" | "doubts" | "suspects" | "spotChecks", number>} left
 * @param {any} dataset
 */
function drawProgress({ totalCount, doubts, suspects, spotChecks }, { drafts, labelQuality: quality }) {
  most = Math.max(most, totalCount);
  Object.assign(byId("queue").children[0], { max: most || 1, value: most ? most - totalCount : 1 });
  const kinds = [doubts && plural(doubts, "doubt"), suspects && plural(suspects, "suspect"), spotChecks && plural(spotChecks, "spot check")];
  byId("remaining").textContent = totalCount === 0 ? "No task is left" : `${plural(totalCount, "task")} left: ${kinds.filter(Boolean).join(", ")}`;
  /** @param {number} share */
  const percent = (share) => figure(share).toFixed(1) + "%";
  let text = "";
  if (quality?.interval) {
    text = `Wrong labels: about ${percent(quality.percentWrong)} (95% interval ${percent(quality.interval.low)} to ${percent(quality.interval.high)}), from ${plural(quality.checked, "spot check")}`;
  } else if (quality) {
    text = `Wrong labels: too few spot checks to tell (${quality.checked} so far)`;
  }
  byId("quality").textContent = text;
  if (byId("confirm-drafts")) {
    byId("confirm-drafts").hidden = drafts === 0;
    byId("draft-count").textContent = plural(drafts, "draft");
  }
}

/**
 * Opens the queue's next task, or its end.
 * @param {string} [wanted] the id of a task to go back to
 * @param {QueuedTask[]} [known] the queue, if it has just been read
 */
export async function advance(wanted, known) {
  const all = known ?? (await read());
  const open = all.filter((task) => !skipped.has(task.taskId));
  // The queue is always read from its start, where a spot check would never arrive while other tasks are left.
  const checksTurn = ++turn % 5 === 0;
  const task = all.find(({ taskId }) => taskId === wanted) ?? open.find(({ kind }) => (kind === "SPOT_CHECK") === checksTurn) ?? open[0];
  desk.task = task;
  if (task) {
    await load(task.document.documentId);
    byId("end").hidden = true;
    goTo([taskKey(task)], "center");
    sheet.focus({ preventScroll: true });
  } else {
    showEnd(all.length);
  }
  dropWaiting(); // no key may decide a task that nobody has seen
}

/** @param {number} left */
function showEnd(left) {
  desk.place = undefined;
  for (const id of ["about", "desk"]) byId(id).hidden = true;
  const end = byId("end");
  end.hidden = false;
  const [title, actions] = /** @type {HTMLElement[]} */ ([...end.children]);
  title.textContent = left > 0 ? `You have skipped ${plural(left, "task")}` : "Nothing is left to review";
  /** @type {HTMLElement} */ (actions.children[0]).hidden = left === 0;
  title.focus();
}

/**
 * Shows the document after a change. If that has settled the task in hand, it goes on to the next.
 * @param {string[]} keys where the focus goes otherwise
 * @param {"stay" | "decided" | ""} how stay is for someone who is typing on, and decided for an answer to a task
 */
export async function carryOn(keys, how = "") {
  const known = await refreshTask();
  if (inQueue && !desk.task && how !== "stay") return advance(undefined, known);
  await load(desk.doc.documentId);
  goTo(keys);
  if (how !== "decided") return;
  if (desk.task) goTo([taskKey(desk.task)], "center");
  else if (desk.doc.tasks.length > 0) nextOwnTask(true);
  dropWaiting();
}

/** Brings the task in hand up to date before the document is read again, and returns the queue. */
export async function refreshTask() {
  const known = inQueue ? await read() : [];
  desk.task = known.find((task) => task.taskId === desk.task?.taskId);
  return known;
}

/** @param {boolean} orHere whether the place in focus counts */
function nextOwnTask(orHere) {
  const places = allPlaces();
  const from = places.findIndex((place) => place.key === desk.place?.key) + (orHere ? 0 : 1);
  const next = [...places.slice(from), ...places.slice(0, from)].find((place) => taskAt(place) && (place.kind !== "offered" || !place.field));
  if (next) goTo([next.key], "center");
  else say("This document has no open task.");
}

export async function skip() {
  if (!inQueue) return nextOwnTask(false);
  if (desk.task) skipped.add(desk.task.taskId);
  await advance();
}

export async function again() {
  skipped.clear();
  await advance();
}

/** Goes to the next document that is not fully annotated; from the queue, to the first draft. */
export async function nextDocument() {
  const states = inQueue ? ["DRAFT"] : ["DRAFT", "PARTIAL", "NONE"];
  /** @type {string[]} */
  const ids = [];
  let page = { hasNextPage: true, endCursor: null };
  while (page.hasNextPage) {
    const { documents } = (await ask("unconfirmed", { states, after: page.endCursor })).dataset;
    ids.push(...documents.items.map((/** @type {any} */ doc) => doc.documentId));
    page = documents.pageInfo;
    if (inQueue || desk.doc.annotation === "FULL" || ids.slice(0, -1).includes(desk.doc.documentId)) break;
  }
  const next = ids[inQueue ? 0 : (ids.indexOf(desk.doc.documentId) + 1) % ids.length];
  if (!inQueue && next === desk.doc.documentId) return say("No other document is left to do.");
  location.assign("/review?" + new URLSearchParams(next === undefined ? { node } : { node, document: next }));
}
