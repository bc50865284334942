// Annotated values: reading them with their numbers as written, and showing them.
import { element } from "./review-dom.js";

/** @typedef {any} Value JSON, in which a number that JavaScript would spell otherwise is a JSON.rawJSON */

const { rawJSON, isRawJSON } = /** @type {{rawJSON(text: string): object, isRawJSON(value: unknown): boolean}} */ (/** @type {unknown} */ (JSON));

/**
 * @param {string} text
 * @returns {Value}
 */
export const parse = (text) => JSON.parse(text, (_, value, /** @type {any} */ context = undefined) =>
  typeof value === "number" && String(value) !== context.source ? rawJSON(context.source) : value);

/** @param {Value} value */
export const isNumber = (value) => typeof value === "number" || isRawJSON(value);

/** @param {Value} value */
export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value) && !isRawJSON(value);

/** @param {Value} value */
export const spelling = (value) => (typeof value === "string" ? value : value == null ? "" : JSON.stringify(value));

/** Reads a figure of the API, which parse may have left as it was written. @param {Value} value */
export const figure = (value) => Number(spelling(value));

/**
 * @param {Value} a
 * @param {Value} b
 */
export const same = (a, b) => JSON.stringify(itemsOf(a)) === JSON.stringify(itemsOf(b));

/**
 * The values of a cell one by one. An anyOf is one.
 * @param {Value} cell
 * @returns {Value[]}
 */
export const itemsOf = (cell) => [cell].flat(Infinity).filter((item) => spelling(item).trim() !== "");

/**
 * What one value accepts.
 * @param {Value} item
 * @returns {Value[]}
 */
export const answersOf = (item) => (Array.isArray(item?.anyOf) && Object.keys(item).length === 1 ? item.anyOf : [item]);

/**
 * Goes down from a row, through groups that do not repeat.
 * @param {Value} row
 * @param {string[]} names
 * @returns {Value}
 */
export function follow(row, names) {
  let value = row;
  for (const name of names) {
    const holder = Array.isArray(value) ? value.find(isObject) : value;
    value = isObject(holder) && Object.hasOwn(holder, name) ? holder[name] : null;
  }
  return value;
}

/** @param {string} word */
const ours = (word) => element("span", { className: "nothing" }, word);

/**
 * @param {Value} cell
 * @param {number} limit how many characters of a value are shown
 */
export function show(cell, limit = 300) {
  const mostItems = 20;
  /** @param {Value} answer */
  const one = (answer) => {
    const text = spelling(answer);
    return text === "" ? ours("no value") : element("bdi", {}, text.length > limit ? text.slice(0, limit) + "…" : text);
  };
  const items = itemsOf(cell);
  const parts = items.slice(0, mostItems).flatMap((item) => answersOf(item).flatMap((answer, i) => [ours(i > 0 ? " or " : " and "), one(answer)]));
  return element("span", { className: "value" }, ...(items.length > 0 ? parts.slice(1) : [one(null)]), items.length > mostItems && ours(" and more"));
}

/**
 * Shows a value with the stretch marked in which it differs from another, if they have much in common.
 * @param {Value} value
 * @param {Value} other
 */
export function showAgainst(value, other) {
  const limit = 2000;
  const [own, theirs] = [value, other].map((each) => (typeof each === "string" || isNumber(each) ? [...spelling(each)] : []));
  const shorter = Math.min(own.length, theirs.length);
  let start = 0;
  while (start < shorter && own[start] === theirs[start]) start++;
  let end = 0;
  while (start + end < shorter && own.at(-1 - end) === theirs.at(-1 - end)) end++;
  if (own.length > limit || 2 * (start + end) <= shorter || start + end === own.length) return show(value, limit);
  const [before, differing, after] = [own.slice(0, start), own.slice(start, own.length - end), own.slice(own.length - end)].map((part) => part.join(""));
  return element("span", { className: "value" }, element("bdi", {}, before, element("mark", {}, differing), after));
}
