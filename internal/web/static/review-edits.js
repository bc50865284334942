// The changes that a person makes to cells and rows. Each is saved at once, on the basis of the state that is shown.
import { askDocument, isConflict, latestChange } from "./review-api.js";
import { desk, draw, goTo, isPending, near, reload, taskAt } from "./review-desk.js";
import { say } from "./review-dom.js";
import { Editor } from "./review-editor.js";
import { record } from "./review-history.js";
import { dropWaiting, isRepeated } from "./review-input.js";
import { keyOf } from "./review-lines.js";
import { panel } from "./review-panel.js";
import { carryOn, refreshTask } from "./review-queue.js";
import { allPlaces, placeAt, step } from "./review-sheet.js";
import { follow, itemsOf, same, show } from "./review-values.js";

/** @typedef {import("./review-lines.js").Place} Place */
/** @typedef {import("./review-values.js").Value} Value */

/**
 * @param {string} operation
 * @param {string} path
 * @param {number[]} rows
 * @param {object} variables
 */
async function change(operation, path, rows, variables) {
  const { asOf } = await askDocument("basis", { document: desk.doc.documentId, change: latestChange(desk.doc).changeId, path, rows });
  // A document that was deleted and added again has lost that state, and the empty basis makes that a conflict.
  await record(operation, { path, rows, basedOn: asOf?.fingerprint ?? "", ...variables });
}

/**
 * @param {Place} place
 * @param {{path: string, value: Value}[]} cells
 */
const insertRow = ({ table, rows }, cells) => change("addRow", table.path, rows.slice(0, -1), { at: rows.at(-1), cells });

/**
 * @param {Place} place
 * @param {Value} value
 * @returns {Promise<string | null>}
 */
const unreadable = async ({ path }, value) => (await askDocument("unreadable", { document: desk.doc.documentId, path, value })).unreadable;

/** @param {Place} place */
export function edit(place) {
  if (place.kind === "end") return addRow(place, 0);
  if (place.kind === "offered") return say("Add the row first, then edit it.");
  if (place.field) desk.editor = new Editor(place, place.field);
  else goTo([step(place, 0, 1).key]);
}

/** Closes the boxes, and drops a new row that has got no value. */
export function cancel() {
  desk.editor?.close();
  desk.editor = undefined;
  if (!desk.added || !desk.place) return;
  desk.added = undefined;
  draw();
  goTo(near(desk.place));
}

/**
 * Saves what the boxes hold, and closes them. They stay open, with the reason, if it is not saved.
 * @param {"stay" | ""} how as carryOn takes it
 */
export async function save(how = "") {
  const { editor } = desk;
  if (!editor) return true;
  if (!editor.changed()) {
    cancel();
    return true;
  }
  // Only Enter answers a warning: Tab or a click elsewhere must not save over someone's value.
  if (editor.lost || (how === "stay" && editor.typedAtWarning === editor.typing())) {
    editor.reveal();
    dropWaiting();
    return false;
  }
  const { place } = editor;
  try {
    const value = editor.value();
    if (place.kind === "new" && value === null) {
      cancel();
      return true;
    }
    const why = editor.warned === JSON.stringify(value) ? null : await unreadable(place, value);
    if (why) {
      editor.warned = JSON.stringify(value);
      throw new Error(`${why} Press Enter again to save it all the same.`);
    }
    if (place.kind === "new") await insertRow(place, [{ path: place.path, value }]);
    else await change("correct", place.path, place.rows, { value });
  } catch (error) {
    if (isConflict(error)) await keepTyping(editor);
    else editor.warn(/** @type {Error} */ (error).message);
    dropWaiting();
    return false;
  }
  editor.close();
  desk.editor = undefined;
  await carryOn(near(place), how);
  return true;
}

/** Shows the document as someone else has left it, with the boxes over the cell that they were meant for. @param {Editor} editor */
async function keepTyping(editor) {
  const { place } = editor;
  await refreshTask();
  const rows = await reload();
  const now = rows && place.kind === "stored" ? placeAt(keyOf(place.path, rows)) : undefined;
  if (now) {
    editor.moveTo(now);
    return editor.warn("Someone has changed this meanwhile, so nothing was saved. It now has ", show(now.value), ". Enter saves yours, and Esc keeps theirs.");
  }
  // The positions around a lost row cannot be trusted, so only an outermost table takes the typing as a new row.
  const end = placeAt(keyOf(place.table.path, [], "end"));
  desk.added = end && { path: end.path, rows: [Math.min(place.rows[0], end.rows[0])] };
  draw();
  const fresh = desk.added && placeAt(keyOf(place.path, desk.added.rows, "new"));
  if (fresh) {
    goTo([fresh.key]);
    editor.moveTo(fresh);
    return editor.warn("Someone has changed this table meanwhile, so nothing was saved. Enter adds yours as a new row, and Esc drops it.");
  }
  editor.lost = true;
  editor.warn("Someone has removed this place meanwhile, so nothing was saved. Copy your text, and press Esc.");
}

/** Saves, and opens the cell after or before. @param {1 | -1} direction */
export async function saveAndGoOn(direction) {
  const { editor } = desk;
  if (!editor) return;
  if (editor.place.kind === "new" && !editor.changed()) {
    editor.close();
    desk.editor = undefined;
  } else if (!(await save("stay"))) return;
  const places = allPlaces().filter((place) => place.kind === "end" || (place.field && place.kind !== "offered"));
  const next = places[places.findIndex((place) => place.key === desk.place?.key) + direction];
  if (!next || (desk.added && next.kind !== "new")) return cancel();
  goTo([next.key]);
  if (next.field) edit(next);
}

/** @param {Place} place */
export async function empty(place) {
  if (!place.field || place.kind !== "stored" || itemsOf(place.value).length === 0) return;
  await change("correct", place.path, place.rows, { value: null });
  await carryOn([place.key]);
}

/**
 * Opens a new row.
 * @param {Place} place
 * @param {0 | 1} below
 */
export async function addRow(place, below) {
  const { table } = place;
  if (place.rows.length === 0) return say("Go to a table first.");
  if (table.fields.length === 0) return addBareRow(place);
  desk.added = { path: table.path, rows: place.rows.with(-1, place.rows[place.rows.length - 1] + (place.kind === "stored" ? below : 0)) };
  draw();
  goTo([keyOf(table.fields[0].path, desk.added.rows, "new"), place.key]);
  if (desk.place?.kind === "new") edit(desk.place);
}

/** A table that holds only tables gets its row, at its end, from an empty cell within. @param {Place} place */
async function addBareRow(place) {
  const rows = [...(placeAt(keyOf(place.table.path, place.rows.slice(0, -1), "end"))?.rows ?? [])];
  let { table } = place;
  while (table.fields.length === 0 && table.tables.length > 0) {
    table = table.tables[0];
    rows.push(0);
  }
  if (table.fields.length === 0) return say("This table has no fields.");
  await change("correct", table.fields[0].path, rows, { value: null });
  await carryOn([keyOf(table.fields[0].path, rows)], "stay");
}

/** @param {Place} place */
export async function removeRow(place) {
  if (place.kind !== "stored" || place.rows.length === 0) return;
  await change("removeRow", place.table.path, place.rows, {});
  await carryOn(near(place));
}

/**
 * @param {Place} place
 * @param {1 | -1} direction
 */
export async function moveRow(place, direction) {
  if (place.kind !== "stored" || place.rows.length === 0) return;
  const to = place.rows[place.rows.length - 1] + direction;
  const rows = place.rows.with(-1, to);
  if (!placeAt(keyOf(place.table.path, rows))) return;
  await change("moveRow", place.table.path, place.rows, { to });
  await carryOn(near(place, rows));
}

/** @param {Place} place */
export async function keep(place) {
  const task = taskAt(place);
  if (task?.kind === "EXTRA") return carryOn(near(place));
  if (task) await record("settle", { task: task.taskId, decision: "KEEP", candidate: 0 });
  else if (isPending(place)) await record("missing", { path: place.path, ids: [desk.doc.documentId] });
  else return say("There is nothing to decide here.");
  await carryOn(near(place), "decided");
}

/**
 * Takes one of the values on offer, or accepts it too.
 * @param {Place} place
 * @param {number} number
 * @param {boolean} also
 */
export async function take(place, number, also) {
  const offer = panel.offers[number - 1];
  const task = taskAt(place);
  if (!offer) return say(panel.predictions ? "No such value is on offer." : "No such value is on offer. P shows what the runs predicted.");
  const why = place.kind === "stored" && place.field && (await unreadable(place, offer.value));
  if (why && !isRepeated(`${why} Choose it again to take it all the same.`)) return;
  if (task?.kind === "EXTRA") {
    const cells = place.table.fields.map((field) => ({ path: field.path, value: follow(offer.value, field.names) }));
    await insertRow(place, cells.filter((cell) => !same(cell.value, null)));
  } else if (task && offer.candidate !== undefined) {
    await record("settle", { task: task.taskId, decision: also ? "ALSO_ACCEPT" : "ACCEPT", candidate: offer.candidate });
  } else {
    await change("correct", place.path, place.rows, { value: offer.value, also });
  }
  await carryOn(near(place), task ? "decided" : "");
}
