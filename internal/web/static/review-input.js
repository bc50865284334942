// Does one thing at a time. Keys and clicks that come during a save wait for it, so that quick typing loses nothing
// and every edit starts from the document that the one before has left.
import { root, say } from "./review-dom.js";

/** @type {(() => void)[]} */
const waiting = [];
let busy = false;
/** What was asked last, and what the command before that asked. */
let question = "";
let earlierQuestion = "";

export const isBusy = () => busy;

/** @param {() => void} input */
export const whenFree = (input) => void (busy ? waiting.push(input) : input());

export const dropWaiting = () => void waiting.splice(0);

/** @param {() => unknown} work */
export function act(work) {
  whenFree(async () => {
    busy = true;
    root.dataset.busy = "";
    earlierQuestion = question;
    question = "";
    try {
      await work();
    } catch (error) {
      say(/** @type {Error} */ (error).message, "bad");
      dropWaiting();
    }
    busy = false;
    delete root.dataset.busy;
    while (!busy && waiting.length > 0) waiting.shift()?.();
  });
}

/**
 * Asks a question, which repeating the command answers with yes.
 * @param {string} text
 */
export function isRepeated(text) {
  if (earlierQuestion === text) return true;
  question = text;
  say(text, "caution");
  dropWaiting();
  return false;
}
