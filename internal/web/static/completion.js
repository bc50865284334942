// @ts-check
// Lists how the text of a box with data-complete may go on. The server works that out from the text before the caret.
"use strict";

/** @typedef {{kept: string, suggestions: {text: string, note: string}[] | null}} Completion */

const suggestions = /** @type {HTMLElement} */ (document.getElementById("suggestions"));
let asking = new AbortController();

/** @param {HTMLInputElement} box */
function closeSuggestions(box) {
  asking.abort();
  suggestions.hidden = true;
  box.ariaExpanded = "false";
  box.removeAttribute("aria-activedescendant");
}

/**
 * @param {HTMLInputElement} box
 * @param {boolean} typing whether the text has just changed; if not, a box for one name lists all
 */
async function suggest(box, typing) {
  const address = new URL(box.dataset.complete ?? "", location.href);
  const oneName = address.searchParams.has("name");
  const caret = oneName ? box.value.length : (box.selectionStart ?? 0);
  address.searchParams.set("text", oneName && !typing ? "" : box.value.slice(0, caret));
  closeSuggestions(box);
  asking = new AbortController();
  const { signal } = asking;
  await new Promise((resolve) => setTimeout(resolve, 60)); // a fast typist's next key ends this before it is sent
  /** @type {Completion | undefined} */
  const found = await fetch(address, { signal }).then((response) => response.json()).catch(() => undefined);
  if (!found?.suggestions?.length) return;
  suggestions.replaceChildren(...found.suggestions.map(({ text, note }, i) => {
    const option = Object.assign(document.createElement("li"), { id: "suggestion-" + i, role: "option" });
    option.append(Object.assign(document.createElement("bdi"), { textContent: text }), Object.assign(document.createElement("small"), { textContent: note }));
    option.onclick = () => {
      box.setRangeText(oneName ? text.trimEnd() : found.kept + text, 0, caret, "end");
      if (oneName) closeSuggestions(box);
      else suggest(box, true);
    };
    return option;
  }));
  suggestions.hidden = false;
  suggestions.scrollTop = 0;
  const { left, bottom } = box.getBoundingClientRect();
  suggestions.style.top = bottom + scrollY + 4 + "px";
  suggestions.style.left = Math.min(left, document.documentElement.clientWidth - suggestions.offsetWidth - 8) + "px";
  box.ariaExpanded = "true";
}

/**
 * @param {HTMLInputElement} box
 * @param {KeyboardEvent} event
 */
function steerSuggestions(box, event) {
  if (event.isComposing) return;
  if (suggestions.hidden) return void (event.key === "ArrowDown" && suggest(box, false));
  const chosen = /** @type {HTMLElement | null} */ (suggestions.querySelector("[aria-selected]"));
  if (event.key === "ArrowDown" || event.key === "ArrowUp") {
    const next = event.key === "ArrowDown"
      ? (chosen?.nextElementSibling ?? suggestions.children[0])
      : (chosen?.previousElementSibling ?? suggestions.children[suggestions.children.length - 1]);
    chosen?.removeAttribute("aria-selected");
    next.ariaSelected = "true";
    next.scrollIntoView({ block: "nearest" });
    box.setAttribute("aria-activedescendant", next.id);
  } else if (chosen && (event.key === "Enter" || event.key === "Tab")) chosen.click();
  else if (event.key === "Escape") closeSuggestions(box);
  else return;
  event.preventDefault();
}

suggestions.addEventListener("mousedown", (event) => event.preventDefault()); // the box keeps the focus

for (const box of document.querySelectorAll("input")) {
  if (!box.dataset.complete) continue;
  Object.assign(box, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: "false" });
  box.setAttribute("aria-controls", suggestions.id);
  box.oninput = () => suggest(box, true);
  box.onclick = () => suggest(box, false);
  box.onkeydown = (event) => steerSuggestions(box, event);
  box.onblur = () => closeSuggestions(box);
}
