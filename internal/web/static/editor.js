// @ts-check
// Numbers the lines of the taxonomy's editor, and shows the line that an error names.
import { all } from "./page.js";

const [numbers, box] = /** @type {[HTMLElement, HTMLTextAreaElement]} */ (all(".numbered > *"));
const [problem] = all(".problem", /** @type {HTMLFormElement} */ (box.form));

/** @param {number} [wrong] the line to mark, from 1 */
function numberLines(wrong) {
  const lines = box.value.split("\n").map((_, i) => `${i + 1}\n`);
  if (wrong) {
    const mark = Object.assign(document.createElement("mark"), { textContent: lines[wrong - 1] });
    numbers.replaceChildren(lines.slice(0, wrong - 1).join(""), mark, lines.slice(wrong).join(""));
  } else {
    numbers.textContent = lines.join("");
  }
  numbers.scrollTop = box.scrollTop;
}

function showWrongLine() {
  const line = Number(problem.textContent?.match(/^taxonomy, line (\d+)/)?.[1]);
  if (!line) return;
  numberLines(line);
  const start = box.value.split("\n", line - 1).reduce((length, text) => length + text.length + 1, 0);
  box.setSelectionRange(start, start);
  box.focus({ preventScroll: true });
  box.scrollTo(0, line * parseFloat(getComputedStyle(box).lineHeight) - box.clientHeight / 2);
}

box.addEventListener("input", () => numberLines());
box.addEventListener("scroll", () => (numbers.scrollTop = box.scrollTop));
addEventListener("pageshow", () => numberLines()); // by then a browser has put back what was typed
new MutationObserver(showWrongLine).observe(problem, { childList: true });
