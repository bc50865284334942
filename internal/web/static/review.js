// The review page: opens what its address names, and turns keys and clicks into commands.
import { ask, isConflict } from "./review-api.js";
import { catchUp, commands } from "./review-commands.js";
import { desk, draw, goTo, isStale, load } from "./review-desk.js";
import { byId, canWrite, element, root, say } from "./review-dom.js";
import { cancel, edit, save, saveAndGoOn } from "./review-edits.js";
import { act, isBusy, whenFree } from "./review-input.js";
import { keyOf, rowsOf, taskKey } from "./review-lines.js";
import { advance, inQueue } from "./review-queue.js";
import { placeAt, placeOf, sheet } from "./review-sheet.js";

const address = new URLSearchParams(location.search);
const allowed = Object.entries(commands).filter(([, command]) => canWrite || !command.writes);
const byKey = new Map(allowed.flatMap(([name, { keys = [] }]) => keys.map((key) => [key, name])));

/** @param {string} key */
const rowsIn = (key) => address.get(key)?.split(".").map(Number) ?? [];

async function openDocument() {
  const path = address.get("path") ?? "";
  await load(address.get("document") ?? "");
  const id = address.get("task");
  if (id) {
    /** @param {import("./review-api.js").Task} task */
    const named = (task) => task.taskId === id;
    desk.task = desk.doc.tasks.find(named) ?? (await ask("queue", { first: 1000, offset: 0 })).reviewQueue.items.find(named);
  } else if (address.has("extra")) {
    desk.task = await extraRow(path);
  }
  if (desk.task) draw();
  const task = desk.task ?? (path ? undefined : desk.doc.tasks[0]);
  const key = task ? taskKey(task) : keyOf(path, rowsIn("rows"));
  goTo([key], "center");
  if (path && !placeAt(key)) say("The document no longer has the place that the link names.", "caution");
  sheet.focus({ preventScroll: true });
}

/**
 * Offers the row that only a run has.
 * @param {string} path its table's
 * @returns {Promise<import("./review-api.js").Task | undefined>}
 */
async function extraRow(path) {
  const end = placeAt(keyOf(path, rowsIn("rows"), "end"));
  const number = Number(address.get("run"));
  const { run } = await ask("prediction", { document: desk.doc.documentId, run: number });
  const value = end?.table.around.reduce((row, table, depth) => rowsOf(row, table)[rowsIn("extra")[depth]], run?.document?.predictedValues);
  if (!end || !value) return undefined;
  const candidates = [{ value: null, runs: [], models: [] }, { value, runs: [number], models: [run.model] }];
  return { taskId: "extra", kind: "EXTRA", field: null, table: { path }, rows: end.rows, absent: true, candidates };
}

/**
 * @param {string} name
 * @param {string} argument
 */
function run(name, argument = "") {
  const command = commands[name];
  act(async () => {
    if (!command.aside && !(await save("stay"))) return;
    try {
      await command.run(argument);
    } catch (error) {
      if (!isConflict(error) || /undo/.test(name)) throw error;
      await catchUp(" meanwhile, so nothing was saved");
      throw new Error(`${/** @type {Error} */ (error).message.replace(/; read it again.*/, "")}. The document is shown as it is now.`);
    }
  });
}

/** Names a key as commands do. Digits go by their place on the keyboard, since Shift changes what they type. @param {KeyboardEvent} event */
function keyName({ key, code, altKey, ctrlKey, metaKey, shiftKey }) {
  const arrow = { ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→" }[key];
  const isSign = /^[-+=?]$/.test(key);
  const name = arrow ?? (isSign ? key : /^Digit(\d)$/.exec(code)?.[1]) ?? (key.length === 1 ? key.toUpperCase() : key);
  return [(ctrlKey || metaKey) && "Ctrl", altKey && "Alt", shiftKey && !isSign && "Shift", name].filter(Boolean).join("+");
}

/** When a letter that is no command was last typed. */
let strayAt = -Infinity;

/**
 * Carries out a key, and says whether it is one of the page's.
 * @param {KeyboardEvent} event
 * @param {boolean} late whether it has waited for a save
 */
function press(event, late) {
  const key = keyName(event);
  if (desk.editor) {
    if (desk.editor.press(event, late)) return true;
    if (key === "Enter" && !event.repeat) act(save);
    else if (key === "Tab" || key === "Shift+Tab") act(() => saveAndGoOn(key === "Tab" ? 1 : -1));
    else if (key === "Escape") act(cancel);
    else return key === "Enter";
    return true;
  }
  const name = byKey.get(key);
  // The letters of a word that is typed over a cell must not confirm the document or remove a row.
  const isLetter = canWrite && /^(Shift\+)?.$/u.test(key) && event.key.length === 1;
  if (isLetter && (!name || event.timeStamp - strayAt < 1000)) {
    strayAt = event.timeStamp;
    say("To change a value, press Enter first.", "caution");
    return true;
  }
  if (name) strayAt = -Infinity;
  if (name && (!event.repeat || commands[name].repeats)) run(name, key.slice(-1));
  return name !== undefined;
}

document.addEventListener("keydown", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  if (event.isComposing || target.closest("dialog, [popover], input, select")) return;
  const onSheet = target === document.body || sheet.contains(target) || (target.id === "pages" && (desk.editor || event.key === "Enter"));
  // Elsewhere, these keys press buttons and scroll the source.
  if (!onSheet && (desk.editor || event.key.length > 1 || event.key === " ")) return;
  if (!isBusy()) return void (press(event, false) && event.preventDefault());
  if ((event.ctrlKey || event.metaKey || /^F\d/.test(event.key)) && event.key !== "Enter" && !byKey.has(keyName(event))) return;
  event.preventDefault();
  whenFree(() => press(event, true));
});

root.addEventListener("click", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  const control = /** @type {HTMLElement | null} */ (target.closest("[data-command], [data-state]"));
  const cell = target.closest(".cell");
  const place = cell && placeOf(cell);
  if (control) {
    const { command = "state", argument, state } = control.dataset;
    if (state) byId("state-menu").hidePopover();
    if (!desk.editor && !control.closest("dialog")) sheet.focus({ preventScroll: true });
    run(command, argument ?? state);
  } else if (place) {
    act(async () => {
      const opens = place.key === desk.place?.key || place.kind === "end";
      if (!(await save("stay"))) return;
      goTo([place.key]);
      if (opens && canWrite && desk.place) await edit(desk.place);
    });
  }
});

byId("type").onchange = (event) => run("type", /** @type {HTMLSelectElement} */ (event.target).value);

byId("new-tag")?.addEventListener("keydown", (event) => {
  const box = /** @type {HTMLInputElement} */ (event.target);
  if (event.key === "Escape") sheet.focus();
  if (event.key !== "Enter" || event.isComposing || box.value.trim() === "") return;
  run("tag", box.value.trim());
  box.value = "";
});

addEventListener("beforeunload", (event) => {
  if (desk.editor?.changed()) event.preventDefault();
});

/** Follows what others do, but never under someone's typing. */
async function watch() {
  const free = () => !document.hidden && !isBusy() && !desk.editor && !byId("desk").hidden && !document.querySelector("dialog[open]");
  const { doc } = desk;
  const stale = free() && (await isStale().catch(() => false));
  if (stale && free() && doc === desk.doc) act(() => catchUp(""));
}

setInterval(watch, 5000);
addEventListener("focus", watch);

function showKeys() {
  for (const control of /** @type {NodeListOf<HTMLElement>} */ (root.querySelectorAll("[data-command]"))) {
    const [key] = commands[control.dataset.command ?? ""].keys ?? [];
    if (key) control.append(element("kbd", {}, key));
  }
  const groups = byId("keys").children[1];
  for (const command of Object.values(commands)) {
    if (command.group) groups.append(element("section", {}, element("h3", {}, command.group)));
    if (!command.label || (command.writes && !canWrite)) continue;
    const keys = command.shown?.split(" ") ?? command.keys ?? [];
    groups.lastElementChild?.append(element("p", {}, element("span", {}, command.label), element("span", {}, ...keys.map((key) => element("kbd", {}, key)))));
  }
}

showKeys();
act(inQueue ? advance : openDocument);
