// What the review page's parts draw with. Text goes into the page only as text nodes.

/** @typedef {Node | string | false | null | undefined} Child */

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

export const root = byId("review");
export const canWrite = "writes" in root.dataset;

/**
 * @param {Element} parent
 * @param {Child[]} children
 */
export const fill = (parent, ...children) => parent.replaceChildren(...children.filter((child) => child instanceof Node || typeof child === "string"));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {Child[]} children
 */
export function element(tag, properties, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  fill(made, ...children);
  return made;
}

/**
 * A button for a command of review.js.
 * @param {string} command
 * @param {string} argument
 * @param {string} key the one that does the same, if any
 * @param {Child[]} label
 */
export function button(command, argument, key, ...label) {
  const made = element("button", { className: "button small" }, ...label, key !== "" && element("kbd", {}, key));
  Object.assign(made.dataset, { command, argument });
  return made;
}

/**
 * @param {string} message
 * @param {"" | "caution" | "bad"} tone
 */
export const say = (message, tone = "") => void Object.assign(byId("status"), { textContent: message, title: message, className: tone });

/**
 * @param {number} count
 * @param {string} noun
 */
export const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
