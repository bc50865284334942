// @ts-check
// What the scripts of all pages share.

/** @typedef {{stage: string, done: number, total: number}} Progress */
/** @typedef {(text: string, done?: number, total?: number) => void} Reporter */

/**
 * @param {string} selector
 * @param {ParentNode} within
 * @returns {HTMLElement[]}
 */
export const all = (selector, within = document) => /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);

/** @param {string} id */
export const dialog = (id) => /** @type {HTMLDialogElement} */ (document.getElementById(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} properties
 * @param {(Node | string)[]} children
 */
export function element(tag, properties, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  made.append(...children);
  return made;
}

/** @param {string} message */
export function toast(message) {
  const [box] = all("#toast");
  box.textContent = message;
  setTimeout(() => box.textContent === message && box.replaceChildren(), 4000 + 50 * message.length);
}

/**
 * @param {string} name the operation's key in the page's #operations
 * @param {object} variables
 * @param {string} accept
 * @param {AbortSignal} [signal]
 */
export function graphql(name, variables, accept, signal) {
  const body = JSON.stringify({ query: all("#operations")[0].dataset[name], variables });
  return fetch("/graphql", { method: "POST", headers: { "Content-Type": "application/json", Accept: accept }, body, signal });
}
