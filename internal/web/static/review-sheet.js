// Draws the lines of a document, and finds the way among their places. Only lines that have changed are drawn again.
import { byId, canWrite, element } from "./review-dom.js";
import { itemsOf, show, spelling } from "./review-values.js";

/** @typedef {import("./review-lines.js").Line} Line */
/** @typedef {import("./review-lines.js").Place} Place */
/** @typedef {import("./review-lines.js").Table} Table */

export const sheet = byId("sheet");
const body = sheet.appendChild(element("div", { role: "none" }));

/** @type {{line: Line, drawn: HTMLElement}[]} those that have places */
let lines = [];
/** @type {Map<string, {line: number, column: number}>} */
let index = new Map();
/** @type {Map<string, HTMLElement>} by all that a line's look depends on */
let known = new Map();
/** The column that ↑ and ↓ keep to through shorter lines. */
let keptColumn = 1;

/** What marks a place, by the kind of its task. */
export const markNames = {
  DISPUTED: "Disputed", LOW_CONFIDENCE: "Low confidence", SUSPECT: "Suspect", SPOT_CHECK: "Spot check", EXTRA: "Extra row", PENDING: "Pending",
};
/** @typedef {keyof typeof markNames} Mark */

/** @param {import("./review-lines.js").Field | undefined} field */
const isNumeric = (field) => field?.type === "NUMBER" || field?.type === "MONEY";

/**
 * @param {Line} line
 * @param {Place} place
 * @param {Mark | undefined} mark
 */
function drawCell(line, place, mark) {
  const cell = element("div", { className: "cell", role: "gridcell" });
  if (place.kind === "end") cell.append(canWrite ? "+ Add a row to " : "End of ", element("bdi", {}, line.label));
  else if (!place.field) cell.append(line.label);
  else if (itemsOf(place.value).length > 0) cell.append(show(place.value));
  if (line.kind === "row" && isNumeric(place.field)) cell.classList.add("number");
  if (mark) {
    cell.dataset.mark = mark;
    cell.title = markNames[mark];
  }
  return cell;
}

/**
 * @param {Line} line
 * @param {(Mark | undefined)[]} marks
 */
function drawLine(line, marks) {
  const drawn = element("div", { className: `sheet-${line.kind} ${line.places[0]?.kind ?? ""}`, role: "row" });
  const label = () => element("div", { className: "label", role: "rowheader" }, element("bdi", {}, line.label));
  if (line.kind === "columns") {
    drawn.append(label(), element("div", {}), ...line.table.fields.map((field) => {
      const name = field.names.join(".");
      return element("div", { role: "columnheader", title: name, className: isNumeric(field) ? "number" : "" }, name);
    }));
  } else if (line.kind === "field" || line.kind === "group") {
    drawn.append(label());
  }
  drawn.append(...line.places.map((place, i) => drawCell(line, place, marks[i])));
  if (line.table.around.length > 1) drawn.style.setProperty("--depth", String(line.table.around.length - 1));
  return drawn;
}

/**
 * The widths of a table's columns, from its names and its first rows.
 * @param {Table} table
 * @param {Line[]} section
 */
function columnsOf(table, section) {
  const rows = section.filter((line) => line.table === table && line.kind === "row").slice(0, 200);
  const widths = table.fields.map((field, i) => {
    const longest = Math.max(6, ...rows.map((line) => spelling(line.places[i + 1].value).length));
    return `${Math.max(Math.min(longest, 34), Math.min(0.8 * field.names.join(".").length, 20)) + 3}ch`;
  });
  return [`${4 + 2 * table.around.length}ch`, ...widths].join(" ");
}

/**
 * Gives an element these children, leaving those alone that it has.
 * @param {Element} parent
 * @param {Element[]} children
 */
function arrange(parent, children) {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = next.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

/**
 * @param {Line[][]} sections
 * @param {(place: Place) => Mark | undefined} markOf
 */
export function drawSheet(sections, markOf) {
  const earlier = known;
  known = new Map();
  index = new Map();
  lines = [];
  const parts = sections.map((section, s) => {
    /** @type {Map<Table, string>} */
    const columns = new Map();
    let lastKey = "";
    const children = section.map((line) => {
      const marks = line.places.map(markOf);
      lastKey = line.places[0]?.key ?? lastKey;
      const fields = line.kind !== "field" && line.table.fields.map((field) => field.path + field.type);
      const look = JSON.stringify([s, lastKey, line.kind, line.label, marks, fields, line.places.map((place) => place.field && place.value)]);
      const drawn = earlier.get(look) ?? drawLine(line, marks);
      known.set(look, drawn);
      if (line.kind === "row" || line.kind === "columns") {
        if (!columns.has(line.table)) columns.set(line.table, columnsOf(line.table, section));
        drawn.style.gridTemplateColumns = columns.get(line.table) ?? "";
      }
      line.places.forEach((place, column) => index.set(place.key, { line: lines.length, column }));
      if (line.places.length > 0) lines.push({ line, drawn });
      return drawn;
    });
    const part = body.children[s] ?? element("div", { role: "rowgroup" });
    arrange(part, children);
    return part;
  });
  arrange(body, parts);
}

/** @param {string} key */
export function placeAt(key) {
  const at = index.get(key);
  return at && lines[at.line].line.places[at.column];
}

/** All places, in reading order. */
export const allPlaces = () => lines.flatMap(({ line }) => line.places);

/** @param {Place} place */
export function cellOf(place) {
  const at = index.get(place.key);
  return at && /** @type {HTMLElement} */ (lines[at.line].drawn.querySelectorAll(".cell")[at.column]);
}

/** @param {Element} cell */
export function placeOf(cell) {
  const found = lines.find(({ drawn }) => drawn === cell.parentElement);
  return found?.line.places[[...found.drawn.querySelectorAll(".cell")].indexOf(cell)];
}

/**
 * The place some lines down or some columns on, or the last one that way.
 * @param {Place} from
 * @param {number} down
 * @param {number} across
 */
export function step(from, down, across) {
  const at = index.get(from.key) ?? { line: 0, column: 0 };
  /** @type {(i: number, length: number) => number} */
  const within = (i, length) => Math.max(0, Math.min(i, length - 1));
  if (lines[at.line].line.kind === "row") keptColumn = at.column;
  const { places } = lines[within(at.line + down, lines.length)].line;
  return places[within(keptColumn + across, places.length)];
}

/**
 * @param {Place | undefined} place
 * @param {ScrollLogicalPosition} block
 */
export function showCursor(place, block) {
  byId("cursor")?.removeAttribute("id");
  const cell = place && cellOf(place);
  if (!cell) return;
  cell.id = "cursor";
  sheet.setAttribute("aria-activedescendant", cell.id);
  cell.scrollIntoView({ block, inline: "nearest" });
  if (!place.field || place.rows.length === 0) sheet.scrollLeft = 0;
}
