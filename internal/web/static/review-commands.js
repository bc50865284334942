// All that a key or a button of the review page can do.
import { ask } from "./review-api.js";
import { desk, goTo, isStale, reload } from "./review-desk.js";
import { byId, plural, say } from "./review-dom.js";
import { addRow, cancel, edit, empty, keep, moveRow, removeRow, save, take } from "./review-edits.js";
import { goBack, record, showHistory, undo } from "./review-history.js";
import { isRepeated } from "./review-input.js";
import { panel } from "./review-panel.js";
import { again, carryOn, nextDocument, refreshTask, skip } from "./review-queue.js";
import { step } from "./review-sheet.js";
import { closeUp, fitWidth, nextMark, rotate, scrollSource, zoom } from "./review-source.js";

/** @typedef {import("./review-lines.js").Place} Place */
/**
 * @typedef {object} Command
 * @property {(argument: string) => unknown} run
 * @property {string[]} [keys] as review.js names them; the first is shown on its buttons
 * @property {string} [label] lists it among the keys, under the latest group
 * @property {string} [shown] stands for its keys there
 * @property {string} [group]
 * @property {boolean} [writes]
 * @property {boolean} [aside] it leaves what is being typed alone
 * @property {boolean} [repeats] a key that is held down repeats it
 */

/** @type {(work: (place: Place, argument: string) => unknown) => Command["run"]} */
const here = (work) => (argument) => desk.place && work(desk.place, argument);

/** @type {(down: number, across: number, ...keys: string[]) => Command} */
const move = (down, across, ...keys) => ({ keys, repeats: true, run: here((place) => goTo([step(place, down, across).key])) });

/**
 * @param {string} operation
 * @param {object} variables
 */
async function changeDocument(operation, variables) {
  try {
    await record(operation, variables);
  } finally {
    await carryOn([desk.place?.key ?? ""], operation === "state" ? "" : "stay");
  }
}

/** Shows the document as someone else has left it. @param {string} consequence */
export async function catchUp(consequence) {
  await refreshTask();
  await reload();
  say(`Someone has changed this document${consequence}. It is shown as it is now.`, "caution");
}

async function confirm() {
  if (await isStale()) return catchUp(" meanwhile, so it was not confirmed");
  const open = desk.doc.tasks.filter((task) => task.kind !== "SPOT_CHECK").length;
  if (open > 0 && !isRepeated(`This document has ${plural(open, "open doubt")}. Confirm it again to keep the values as they are.`)) return;
  await changeDocument("state", { state: "FULL" });
}

/** @param {string} path */
async function missingEverywhere(path) {
  if (!isRepeated(`In every document that does not mention "${path}", a predicted value then counts as extra. Choose this again to go on.`)) return;
  const { updated } = await ask("missing", { document: desk.doc.documentId, path });
  await reload();
  say(`"${path}" is confirmed as missing in ${plural(updated, "document")}.`);
}

const digits = [..."123456789"];

/** @type {Record<string, Command>} */
export const commands = {
  down: { ...move(1, 0, "↓"), group: "Moving", label: "Go to another cell", shown: "← ↑ ↓ →" },
  up: move(-1, 0, "↑"),
  left: move(0, -1, "←"),
  right: move(0, 1, "→"),
  pageDown: { ...move(15, 0, "PageDown"), label: "Go 15 lines", shown: "PgUp PgDn" },
  pageUp: move(-15, 0, "PageUp"),
  end: { ...move(Infinity, 0, "End"), label: "Go to the first or last line", shown: "Home End" },
  start: move(-Infinity, 0, "Home"),
  skip: { keys: ["S"], label: "Skip to the next task", run: skip },
  nextDocument: { keys: ["N"], label: "Go to the next document to do", run: nextDocument },

  keep: { group: "Deciding", keys: ["K"], label: "Keep the annotation", writes: true, run: here(keep) },
  take: { keys: ["A", ...digits], shown: "A 1…9", label: "Take the first value on offer, or that one", writes: true, run: here((place, n) => take(place, Number(n) || 1, false)) },
  also: { keys: ["O", ...digits.map((n) => "Shift+" + n)], shown: "O Shift+1…9", label: "Also accept it", writes: true, run: here((place, n) => take(place, Number(n) || 1, true)) },
  predictions: {
    keys: ["P"], label: "Show what each run predicted",
    run: here((place) => {
      panel.predictions = !panel.predictions;
      goTo([place.key]);
      return panel.ready;
    }),
  },
  confirm: { keys: ["C"], label: "Confirm the document", writes: true, run: here(confirm) },
  undo: { keys: ["U", "Ctrl+Z"], label: "Undo", writes: true, run: undo },
  history: { keys: ["H"], label: "Show the history", run: () => byId("about").hidden || showHistory() },

  edit: { group: "Editing", keys: ["Enter", "F2"], label: "Edit the cell; then Enter saves, and Esc cancels", writes: true, run: here(edit) },
  save: { shown: "Tab Shift+Tab", label: "Save, and edit the next or previous cell", writes: true, aside: true, run: () => save() },
  cancel: { shown: "Alt+Enter Ctrl+Enter Shift+Enter", label: "Add an accepted answer, a value of a list, or a line", writes: true, aside: true, run: cancel },
  empty: { keys: ["Delete", "Backspace"], shown: "Delete", label: "Empty the cell", writes: true, run: here(empty) },
  addRow: { keys: ["I"], shown: "I Shift+I", label: "Insert a row below, or above", writes: true, run: here((place) => addRow(place, 1)) },
  addRowAbove: { keys: ["Shift+I"], writes: true, run: here((place) => addRow(place, 0)) },
  removeRow: { keys: ["X"], label: "Remove the row", writes: true, run: here(removeRow) },
  rowUp: { keys: ["Alt+↑"], shown: "Alt+↑ Alt+↓", label: "Move the row", writes: true, run: here((place) => moveRow(place, -1)) },
  rowDown: { keys: ["Alt+↓"], writes: true, run: here((place) => moveRow(place, 1)) },

  nextMark: { group: "The source", keys: ["M"], shown: "M Shift+M", label: "Go to the value's next or previous occurrence", aside: true, run: () => nextMark(1) },
  previousMark: { keys: ["Shift+M"], run: () => nextMark(-1) },
  closeUp: { keys: ["Z"], label: "Zoom to the value, and back", aside: true, run: closeUp },
  zoomIn: { keys: ["+", "="], shown: "+ - 0", label: "Zoom in, out, or to the width", aside: true, repeats: true, run: () => zoom(1.25) },
  zoomOut: { keys: ["-"], aside: true, repeats: true, run: () => zoom(0.8) },
  fitWidth: { keys: ["0"], run: fitWidth },
  rotate: { keys: ["R"], label: "Rotate", aside: true, run: rotate },
  sourceDown: { keys: ["Shift+↓"], shown: "Shift+↑ Shift+↓", label: "Scroll", repeats: true, run: () => scrollSource(1) },
  sourceUp: { keys: ["Shift+↑"], repeats: true, run: () => scrollSource(-1) },
  keys: { keys: ["?"], aside: true, run: () => /** @type {HTMLDialogElement} */ (byId("keys")).showModal() },

  again: { run: again },
  earlier: { run: showHistory },
  undoChange: { run: (change) => goBack("undo", Number(change)) },
  restore: { run: (change) => goBack("restore", Number(change)) },
  state: { run: (state) => changeDocument("state", { state }) },
  type: { run: (documentType) => changeDocument("type", { record: { id: desk.doc.documentId, documentType } }) },
  tag: { run: (tag) => changeDocument("tag", { add: [tag] }) },
  untag: { run: (tag) => changeDocument("tag", { remove: [tag] }) },
  missingHere: { run: (path) => changeDocument("missing", { path, ids: [desk.doc.documentId] }) },
  missingEverywhere: { run: missingEverywhere },
};
