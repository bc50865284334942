// The review page's calls to the API. The operations are in internal/client/operations/page_review.graphql.
import { signedIn } from "./sign-in.js";
import { root } from "./review-dom.js";
import { parse } from "./review-values.js";

/** @typedef {import("./review-values.js").Value} Value */
/** @typedef {{changeId: number, description: string}} Change */
/** @typedef {{value: Value, runs: number[], models: string[]}} Candidate */
/**
 * @typedef {object} Task
 * @property {string} taskId
 * @property {"DISPUTED" | "LOW_CONFIDENCE" | "SUSPECT" | "SPOT_CHECK" | "EXTRA"} kind EXTRA is a run's extra row, which only the page knows
 * @property {{path: string} | null} field
 * @property {{path: string} | null} table
 * @property {number[]} rows
 * @property {boolean} absent
 * @property {Candidate[]} candidates
 */
/**
 * @typedef {object} Doc
 * @property {string} documentId
 * @property {string | null} documentType
 * @property {string[]} tags
 * @property {Record<string, Value> | null} metadata
 * @property {"FULL" | "PARTIAL" | "NONE" | "DRAFT"} annotation
 * @property {boolean} corrected
 * @property {"UPLOAD" | "DRAFT" | "PERSON" | null} origin
 * @property {string[]} draftedBy
 * @property {string} uri
 * @property {Value} values
 * @property {{name: string, mediaType: string, size: number, url: string} | null} source
 * @property {{path: string}[]} pendingFields
 * @property {Task[]} tasks
 * @property {{items: Change[]}} history
 */

/** @type {Record<string, string>} */
const operations = JSON.parse(root.dataset.operations ?? "");
export const node = root.dataset.node ?? "";

/** An error of the API. */
class Refusal extends Error {
  code = "";
}

/** @param {unknown} error */
export const isConflict = (error) => error instanceof Refusal && error.code === "CONFLICT";

/**
 * Runs an operation on the page's node, and returns what its one top field holds.
 * @param {string} name
 * @param {object} variables
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export async function ask(name, variables, signal) {
  const body = JSON.stringify({ query: operations[name], variables: { node, ...variables } });
  const send = () =>
    fetch("/graphql", { method: "POST", headers: { "Content-Type": "application/json" }, body, signal }).catch(() => {
      throw new Error("The server cannot be reached.");
    });
  // What the page asks by itself, to follow others' changes, must not interrupt anyone.
  const isWanted = navigator.userActivation.isActive || /^\s*mutation/.test(operations[name]);
  const response = await (isWanted ? signedIn(send) : send());
  const text = await response.text();
  if (!text.startsWith("{")) throw new Error(`The server answered with status ${response.status}.`);
  const { data, errors } = /** @type {any} */ (parse(text));
  if (errors) {
    const { message, extensions } = errors[0];
    throw Object.assign(new Refusal(message[0].toUpperCase() + message.slice(1)), { code: extensions?.code });
  }
  const [answer] = Object.values(data);
  if (!answer) throw new Error("The node has been renamed or deleted.");
  return answer;
}

/**
 * Runs a query of one document, and returns that.
 * @param {string} name
 * @param {object} variables
 * @param {AbortSignal} [signal]
 */
export const askDocument = async (name, variables, signal) => documentOf(await ask(name, variables, signal));

/** @param {{dataset: {document: any}}} answer */
export function documentOf({ dataset }) {
  if (!dataset.document) throw new Error("The document has been deleted.");
  return dataset.document;
}

/** @param {{history: {items: Change[]}}} doc */
export const latestChange = (doc) => doc.history.items[0];
