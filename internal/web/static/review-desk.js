// The document that is open: reading it, drawing it, and the place in focus.
import { drawAbout } from "./review-about.js";
import { ask, askDocument, documentOf, latestChange } from "./review-api.js";
import { byId } from "./review-dom.js";
import { followRows, keyOf, sectionsOf, shapeOf, taskKey } from "./review-lines.js";
import { drawPanel } from "./review-panel.js";
import { allPlaces, drawSheet, placeAt, sheet, showCursor } from "./review-sheet.js";
import { showSource } from "./review-source.js";

/** @typedef {import("./review-api.js").Doc} Doc */
/** @typedef {import("./review-api.js").Task} Task */
/** @typedef {import("./review-lines.js").Place} Place */

export const desk = {
  doc: /** @type {Doc} */ ({}),
  /** @type {Place | undefined} none in a document without fields */
  place: undefined,
  /** @type {Task | undefined} the one that the queue or the address has led to */
  task: undefined,
  /** @type {{path: string, rows: number[]} | undefined} a new row, which is stored with its first value */
  added: undefined,
  /** @type {import("./review-editor.js").Editor | undefined} */
  editor: undefined,
};

/** @type {any} */
let taxonomy;
/** @type {Map<string, Task>} */
let tasks = new Map();

/** @param {Place} place */
export const taskAt = (place) => tasks.get(place.key) ?? (place.kind === "offered" ? tasks.get(place.key.slice(0, -place.path.length) + place.table.path) : undefined);

/** @param {Place} place */
export const isPending = (place) => desk.doc.pendingFields.some((field) => field.path === place.path);

/** @param {string} document */
export async function load(document) {
  const [node, first] = await Promise.all([ask("document", { document }), taxonomy ? undefined : ask("taxonomy", {})]);
  taxonomy ??= first.definition.taxonomy;
  if (taxonomy.fingerprint !== node.definition.taxonomy.fingerprint) taxonomy = (await ask("taxonomy", {})).definition.taxonomy;
  const before = desk.doc;
  desk.doc = documentOf(node);
  desk.added = undefined;
  for (const id of ["about", "desk"]) byId(id).hidden = false;
  drawAbout(desk.doc, taxonomy.groups.filter((/** @type {any} */ g) => g.isDocumentType).map((/** @type {any} */ g) => g.name));
  if (before.documentId !== document) {
    sheet.scrollTo(0, 0);
    showSource(desk.doc);
  }
  draw();
}

export function draw() {
  const { doc, task } = desk;
  const all = task ? [...doc.tasks.filter((own) => own.taskId !== task.taskId), task] : doc.tasks;
  tasks = new Map(all.map((each) => [taskKey(each), each]));
  const shape = shapeOf(taxonomy, doc.documentType);
  const sections = sectionsOf(shape, doc.values, all, desk.added);
  // A suspect whose row is gone still needs a place, to be dismissed.
  const key = task && taskKey(task);
  if (task && key && !sections.some((lines) => lines.some((line) => line.places.some((place) => place.key === key)))) {
    const path = (task.field ?? task.table)?.path ?? "";
    sections[0].unshift({ kind: "field", table: shape, label: path, places: [{ key, path, rows: [], table: shape, value: null, kind: "offered" }] });
  }
  drawSheet(sections, (place) => tasks.get(place.key)?.kind ?? (isPending(place) ? "PENDING" : undefined));
}

/**
 * Puts the focus on the first of these places that there is, or else at the start.
 * @param {string[]} keys
 * @param {ScrollLogicalPosition} block
 */
export function goTo(keys, block = "nearest") {
  desk.place = keys.map(placeAt).find(Boolean) ?? allPlaces().find((place) => place.field || place.kind === "end");
  drawPanel(desk.doc, desk.place, desk.place && taskAt(desk.place)); // first, since its height decides what is in view
  showCursor(desk.place, block);
  byId("desk").scrollIntoView({ block: "nearest" });
}

/**
 * The keys of a cell or row, and of what stands nearest if it is gone.
 * @param {Place} place
 * @param {number[]} rows
 */
export const near = (place, rows = place.rows) => [keyOf(place.path, rows), keyOf(place.table.path, rows.slice(0, -1), "end")];

/** Whether the document has a later change than the one that is shown. */
export async function isStale() {
  const { doc } = desk;
  return latestChange(await askDocument("latest", { document: doc.documentId })).changeId !== latestChange(doc).changeId;
}

/**
 * Reads the document again after a change that may have moved rows, and keeps the focus on its row.
 * @returns {Promise<number[] | undefined>} where that row is now
 */
export async function reload() {
  const { doc, place } = desk;
  await load(doc.documentId);
  showSource(desk.doc);
  const rows = place && followRows(place, doc.values, desk.doc.values);
  goTo(place ? near(place, rows) : []);
  return rows;
}
