// Lays a document out as lines of places: first its fields, then each table with the tables within its rows.
import { follow, itemsOf, same } from "./review-values.js";

/** @typedef {import("./review-values.js").Value} Value */
/** @typedef {import("./review-api.js").Task} Task */
/**
 * @typedef {object} Field
 * @property {string} path
 * @property {string[]} names those that lead to it from its row
 * @property {string} type
 * @property {string} instructions
 * @property {{value: string}[]} choices
 * @property {string | null} decimalSeparator
 */
/** @typedef {{path: string, names: string[], label: string, around: Table[], fields: Field[], tables: Table[]}} Table the document is one too */
/**
 * @typedef {object} Place a cell; or without a field a whole row
 * @property {string} key
 * @property {string} path
 * @property {number[]} rows
 * @property {Table} table
 * @property {Field} [field]
 * @property {Value} value
 * @property {"stored" | "new" | "end" | "offered"} kind new is in a row that has no value yet, and end is after the last row
 */
/** @typedef {{kind: "group" | "field" | "columns" | "row" | "end", table: Table, label: string, places: Place[]}} Line */

/**
 * @param {string} path
 * @param {number[]} rows
 * @param {string} other tells a place that is not stored from the one that is
 */
export const keyOf = (path, rows, other = "") => `${rows}|${other}|${path}`;

/** @type {<Item, Key>(items: Item[], key: (item: Item) => Key) => Map<Key, Item[]>} */
const groupBy = /** @type {any} */ (Map).groupBy;

/** @param {Task} task */
export const taskKey = (task) => keyOf((task.field ?? task.table)?.path ?? "", task.rows, task.absent ? task.taskId : "");

/** @param {number[]} rows */
export const position = (rows) => rows.map((row) => row + 1).join(".");

/**
 * The fields and tables of one document type, or of documents without one.
 * @param {any} taxonomy
 * @param {string | null} type
 * @returns {Table}
 */
export function shapeOf(taxonomy, type) {
  const top = taxonomy.groups.find((/** @type {any} */ g) => g.isDocumentType && g.name === type) ?? taxonomy.groups[0];
  /** @type {Table} */
  const whole = { path: top.path, names: [], label: "", around: [], fields: [], tables: [] };
  /** @type {Map<string, {table: Table, names: string[]}>} */
  const homes = new Map();
  for (const group of taxonomy.groups) {
    const outer = group.isDocumentType ? undefined : homes.get(group.parent?.path);
    if (group !== top && !outer) continue;
    let home = outer ? { table: outer.table, names: [...outer.names, group.name] } : { table: whole, names: [] };
    if (group.repeating) {
      /** @type {Table} */
      const table = { path: group.path, names: home.names, label: group.localPath, around: [], fields: [], tables: [] };
      table.around = [...home.table.around, table];
      home.table.tables.push(table);
      home = { table, names: [] };
    }
    homes.set(group.path, home);
    for (const field of group.fields) {
      const decimalSeparator = field.options.decimalSeparator ?? top.defaults.decimalSeparator ?? taxonomy.defaults.decimalSeparator;
      home.table.fields.push({ ...field, names: [...home.names, field.name], decimalSeparator });
    }
  }
  return whole;
}

/**
 * @param {Value} outer the row around the table
 * @param {Table} table
 * @returns {Value[]}
 */
export function rowsOf(outer, table) {
  const held = follow(outer, table.names);
  return Array.isArray(held) ? held : itemsOf(held);
}

/**
 * @param {Table} table
 * @param {number[]} rows
 * @param {Value} row
 * @param {Place["kind"]} kind
 * @param {string} other as keyOf takes it
 * @returns {Place[]} that of the row, and those of its cells
 */
function placesOf(table, rows, row, kind, other) {
  const cells = table.fields.map((field) => ({ key: keyOf(field.path, rows, other), path: field.path, rows, table, field, value: follow(row, field.names), kind }));
  return [{ key: keyOf(table.path, rows, other), path: table.path, rows, table, value: row, kind }, ...cells];
}

/**
 * @param {Table} shape
 * @param {Value} values
 * @param {Task[]} tasks those of absent rows get a line
 * @param {{path: string, rows: number[]}} [added] a row that is being typed
 * @returns {Line[][]} a section for the fields, and one for each table
 */
export function sectionsOf(shape, values, tasks, added) {
  const offers = groupBy(tasks.filter((task) => task.absent), (task) => keyOf(task.table?.path ?? "", task.rows.slice(0, -1)));
  /**
   * @param {Table} table
   * @param {number[]} outer
   * @param {Value} around
   * @returns {Line[]}
   */
  function tableLines(table, outer, around) {
    const stored = rowsOf(around, table);
    const offered = groupBy(offers.get(keyOf(table.path, outer)) ?? [], (task) => Math.min(task.rows[outer.length], stored.length));
    /** @type {Line[]} */
    const lines = [];
    for (let i = 0; i <= stored.length; i++) {
      const rows = [...outer, i];
      if (added?.path === table.path && String(added.rows) === String(rows)) {
        lines.push({ kind: "row", table, label: "new", places: placesOf(table, rows, null, "new", "new") });
      }
      for (const task of offered.get(i) ?? []) {
        lines.push({ kind: "row", table, label: "+", places: placesOf(table, task.rows, task.candidates[1].value, "offered", task.taskId) });
      }
      if (i === stored.length) break;
      lines.push({ kind: "row", table, label: position(rows), places: placesOf(table, rows, stored[i], "stored", "") });
      for (const inner of table.tables) lines.push(...tableLines(inner, rows, stored[i]));
    }
    if (lines.length > 0 || outer.length === 0) lines.unshift({ kind: "columns", table, label: table.label, places: [] });
    const rows = [...outer, stored.length];
    lines.push({ kind: "end", table, label: table.label, places: [{ key: keyOf(table.path, outer, "end"), path: table.path, rows, table, value: null, kind: "end" }] });
    return lines;
  }

  /** @type {Line[]} */
  const fields = [];
  let group = "";
  for (const place of placesOf(shape, [], values, "stored", "").slice(1)) {
    const names = place.field?.names ?? [];
    const own = names.slice(0, -1).join(".");
    if (own !== group) fields.push({ kind: "group", table: shape, label: own, places: [] });
    group = own;
    fields.push({ kind: "field", table: shape, label: names.at(-1) ?? "", places: [place] });
  }
  return [fields, ...shape.tables.map((table) => tableLines(table, [], values))];
}

/**
 * Finds a place's row again after someone has changed the document: it is the nearest of those that have most of its values.
 * @param {Place} place
 * @param {Value} before
 * @param {Value} after
 * @returns {number[] | undefined} undefined if the row is gone
 */
export function followRows(place, before, after) {
  const found = [];
  let earlierRow = before;
  let laterRow = after;
  for (const [depth, table] of place.table.around.entries()) {
    const at = place.rows[depth];
    const earlier = rowsOf(earlierRow, table);
    const later = rowsOf(laterRow, table);
    if (place.kind !== "stored" && depth === place.rows.length - 1) return [...found, Math.min(at, later.length)];
    const known = table.fields.filter((field) => itemsOf(follow(earlier[at], field.names)).length > 0);
    const shared = later.map((row) => known.filter((field) => same(follow(row, field.names), follow(earlier[at], field.names))).length);
    let best = -1;
    for (const [i, count] of shared.entries()) {
      if (best < 0 || count > shared[best] || (count === shared[best] && Math.abs(i - at) < Math.abs(best - at))) best = i;
    }
    const alike = best >= 0 && 2 * shared[best] >= known.length;
    // A row that stands among the earlier ones as it is now is another row, however much alike.
    const another = alike && shared[best] < known.length && earlier.some((row) => same(row, later[best]));
    if (!alike || another) {
      if (earlier.length !== later.length) return undefined;
      best = at;
    }
    found.push(best);
    earlierRow = earlier[at];
    laterRow = later[best];
  }
  return found;
}
