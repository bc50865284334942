// What is known of the place in focus: its task, the values on offer, and where the source has them.
import { askDocument } from "./review-api.js";
import { button, byId, canWrite, element, fill, plural } from "./review-dom.js";
import { position } from "./review-lines.js";
import { markNames } from "./review-sheet.js";
import { showMarks } from "./review-source.js";
import { follow, itemsOf, same, showAgainst, spelling } from "./review-values.js";

/** @typedef {import("./review-api.js").Doc} Doc */
/** @typedef {import("./review-api.js").Task} Task */
/** @typedef {import("./review-lines.js").Place} Place */
/** @typedef {import("./review-values.js").Value} Value */
/** @typedef {{value: Value, by: string[], candidate?: number, accepted?: boolean}} Offer candidate is its position in the task */

const namedRun = Number(new URLSearchParams(location.search).get("run"));

export const panel = {
  /** Whether the runs' predictions are listed. They are, for someone who comes from a run. */
  predictions: namedRun > 0,
  /** @type {Offer[]} those that are shown with a number */
  offers: [],
  /** Settles once the predictions are shown. */
  ready: Promise.resolve(),
};

const reasons = {
  DISPUTED: "The runs disagree.",
  LOW_CONFIDENCE: "The runs agree, but are not sure.",
  SUSPECT: "The latest runs agree against the annotation.",
  SPOT_CHECK: "Drawn at random. Check it against the source.",
  EXTRA: "The annotation lacks it.",
};

let asking = new AbortController();

/** @type {(model: string, run: number) => string} */
const runName = (model, run) => model || `run ${run}`;

/**
 * @param {Doc} doc
 * @param {Place | undefined} place
 * @param {Task | undefined} task
 */
export function drawPanel(doc, place, task) {
  asking.abort();
  asking = new AbortController();
  const { signal } = asking;
  showMarks([]);
  panel.offers = [];
  if (!place) return fill(byId("panel"), element("p", { className: "muted" }, "The taxonomy has no fields for this document. Give it a type, or add fields to the taxonomy."));

  const ofCell = place.field && place.kind === "stored";
  const [own, ...others] = (task?.candidates ?? []).map(({ value, runs, models }, candidate) => ({ value, candidate, by: runs.map((run, i) => runName(models[i], run)) }));
  /** @type {Offer} */
  const kept = { value: place.value, by: own?.by ?? [] };
  panel.offers = others;
  const list = element("div", { id: "offers" });
  const hint = element("span", { id: "hint" });
  const name = place.field ? [place.table.label, ...place.field.names].filter(Boolean).join(".") : place.table.label || place.path;
  const facts = [place.kind === "stored" && place.rows.length > 0 && `row ${position(place.rows)}`, place.field?.type.toLowerCase()];
  fill(byId("panel"),
    element("header", {}, element("bdi", { id: "place" }, name), element("small", {}, facts.filter(Boolean).join(" · ")), hint),
    place.field?.instructions && element("p", { className: "muted instructions", title: place.field.instructions }, place.field.instructions),
    task && element("p", { id: "task" }, markOf(task), reasons[task.kind]),
    list, footerOf(place));

  /** @type {Map<Offer, HTMLElement>} */
  const hints = new Map();
  const drawOffers = () => fill(list, ...[...(task || kept.by.length > 0 ? [kept] : []), ...panel.offers].map((offer) => {
    if (!hints.has(offer)) hints.set(offer, element("span", {}));
    return offerLine(offer, offer === kept ? 0 : panel.offers.indexOf(offer) + 1, place, task, hints.get(offer));
  }));
  drawOffers();

  // Someone who holds an arrow key asks for nothing.
  const rested = new Promise((resolve) => setTimeout(resolve, 80));
  /** @param {Error} error */
  const failed = (error) => void (signal.aborted || fill(hint, element("small", {}, error.message)));
  panel.ready = !panel.predictions || !ofCell ? Promise.resolve() : rested.then(async () => {
    const count = await addPredictions(doc, place, kept, signal);
    drawOffers();
    if (count === 0) list.append(element("p", { className: "muted" }, "No run has a prediction for this document."));
  }).catch(failed);
  rested.then(async () => {
    const slow = setTimeout(() => fill(hint, element("small", {}, "Searching the source…")), 400);
    const found = await locate(doc, place, place.value, signal).finally(() => clearTimeout(slow));
    fill(hint, found && hintOf(found), found && found.marks.length > 1 && button("nextMark", "", "M", "Next"));
    showMarks(found?.marks ?? []);
    await panel.ready;
    let marked = found?.marks.length;
    for (const offer of ofCell ? panel.offers : []) {
      const other = await locate(doc, place, offer.value, signal);
      if (other?.searchable) hints.get(offer)?.append(hintOf(other));
      if (!marked && other) showMarks(other.marks);
      marked ||= other?.marks.length;
    }
  }).catch(failed);
}

/** @param {Task} task */
function markOf({ kind }) {
  const mark = element("b", {}, markNames[kind]);
  mark.dataset.mark = kind;
  return mark;
}

/**
 * @param {Offer} offer
 * @param {number} number 0 for what the annotation has
 * @param {Place} place
 * @param {Task | undefined} task
 * @param {HTMLElement | undefined} hint
 */
function offerLine(offer, number, place, task, hint) {
  const ofRow = Boolean(task?.table);
  const key = number <= 9 ? String(number) : "";
  const hasRow = (number === 0) !== task?.absent;
  const actions = number === 0
    ? [task && button("keep", "", "K", task.absent ? "Leave out" : "Keep")]
    : [!ofRow && !offer.accepted && place.field && button("also", String(number), key && "⇧" + key, "Also accept"), button("take", String(number), key, ofRow ? (hasRow ? "Add" : "Remove") : "Take")];
  return element("div", { className: number === 0 ? "offer own" : "offer" },
    ofRow ? element("span", { className: "value" }, hasRow ? "With this row" : "Without this row") : showAgainst(offer.value, number === 0 ? panel.offers[0]?.value : place.value),
    element("small", {}, element("bdi", {}, [...new Set(offer.by)].join(", ")), offer.accepted && " · matches", hint),
    canWrite && element("span", { className: "actions" }, ...actions));
}

/** @param {Place} place */
function footerOf({ field, kind, rows }) {
  const inRow = canWrite && rows.length > 0 && kind === "stored";
  const buttons = [
    canWrite && kind !== "offered" && (field || kind === "end") && button("edit", "", "Enter", field ? "Edit" : "Add a row"),
    Object.assign(button("predictions", "", "P", "Predictions"), { ariaPressed: String(panel.predictions) }),
    button("skip", "", "S", byId("queue") ? "Skip" : "Next task"),
    inRow && button("addRow", "", "I", "Insert row"),
    inRow && button("removeRow", "", "X", "Remove row"),
    inRow && button("rowUp", "", "Alt ↑", "Up"),
    inRow && button("rowDown", "", "Alt ↓", "Down"),
  ];
  for (const each of buttons) if (each) each.classList.add("quiet");
  return element("footer", {}, ...buttons);
}

/**
 * Adds what the runs predicted to the offers, equal values as one, and returns how many runs have a prediction.
 * @param {Doc} doc
 * @param {Place} place
 * @param {Offer} kept
 * @param {AbortSignal} signal
 */
async function addPredictions(doc, { path, rows }, kept, signal) {
  const { usual, named = [] } = await askDocument("predicted", { document: doc.documentId, path, rows, runs: [namedRun], named: namedRun > 0 }, signal);
  signal.throwIfAborted();
  for (const { value, matches, run } of [...named, ...usual]) {
    let offer = [kept, ...panel.offers].find((known) => same(known.value, value));
    if (!offer) {
      offer = { value, by: [], accepted: matches };
      panel.offers.push(offer);
    }
    offer.by.push(runName(run.model, run.number));
  }
  return named.length + usual.length;
}

/**
 * Looks for a cell's value in the source, or for a row's longest. Yes and no are not written there.
 * @param {Doc} doc
 * @param {Place} place
 * @param {Value} held
 * @param {AbortSignal} signal
 * @returns {Promise<{searchable: boolean, marks: import("./review-source.js").Mark[]} | undefined>}
 */
async function locate(doc, place, held, signal) {
  const cells = place.field ? [{ field: place.field, value: held }] : place.table.fields.map((field) => ({ field, value: follow(held, field.names) }));
  const [cell] = cells.filter(({ field, value }) => field.type !== "BOOLEAN" && itemsOf(value).length > 0).sort((a, b) => spelling(b.value).length - spelling(a.value).length);
  signal.throwIfAborted();
  if (!cell) return undefined;
  const answer = await askDocument("locate", { document: doc.documentId, path: cell.field.path, rows: place.rows, value: cell.value }, signal);
  signal.throwIfAborted();
  return answer.locate.searchable || doc.source ? answer.locate : undefined;
}

/** @param {{searchable: boolean, marks: unknown[]}} found */
function hintOf({ searchable, marks }) {
  if (!searchable) return element("small", {}, "The source has no text to search");
  if (marks.length === 0) return element("span", { className: "badge caution", title: "It may be spelt otherwise there, or be worked out" }, "Not in the text");
  return element("span", { className: "badge" }, marks.length === 1 ? "In the text" : `In the text ${plural(marks.length, "time")}`);
}
