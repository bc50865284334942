// The boxes in which one cell is typed: one for each of its values, and for each answer that a value accepts.
import { element, fill } from "./review-dom.js";
import { cellOf, sheet } from "./review-sheet.js";
import { answersOf, isNumber, isObject, itemsOf, parse, spelling } from "./review-values.js";

/** @typedef {import("./review-values.js").Value} Value */
/** @typedef {import("./review-lines.js").Place} Place */
/** @typedef {import("./review-lines.js").Field} Field */
/** @typedef {{input: HTMLTextAreaElement, joint: "and" | "or", stored: Value, shown: string}} Box */

const jsonNumber = /^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$/;
/** A JSON number that, as text, may be read as having no fraction. */
const pointOrThousands = /^-?[1-9]\d{0,2}\.\d{3}$/;

/**
 * Spells a value so that its field would read that text as the same value.
 * @param {Value} value
 * @param {Field} field
 */
function boxText(value, { decimalSeparator }) {
  const text = spelling(value);
  if (!isNumber(value) || !pointOrThousands.test(text)) return text;
  return decimalSeparator === "," ? text.replace(".", ",") : decimalSeparator === "none" ? text + "0" : text;
}

export class Editor {
  /** @type {Box[]} */
  boxes = [];
  list = element("div", {});
  choices = element("div", { className: "options", role: "listbox" });
  problem = element("p", { className: "problem", role: "alert", hidden: true });
  /** The JSON of the value that was said to be unreadable, which a second Enter saves. */
  warned = "";
  /** What was typed when the latest warning came. */
  typedAtWarning = "";
  /** Whether its cell is gone, so that it only shows what was typed. */
  lost = false;
  /** The position of the box that had the focus last. */
  last = 0;

  /**
   * @param {Place} place
   * @param {Field} field
   */
  constructor(place, field) {
    this.place = place;
    this.field = field;
    this.held = itemsOf(place.value).flatMap(answersOf);
    /** @type {(label: string, key: string, onclick: () => void) => HTMLElement} */
    const action = (label, key, onclick) => element("button", { className: "button small quiet", tabIndex: -1, onclick }, label, element("kbd", {}, key));
    const save = action("Save", "Enter", () => {});
    save.dataset.command = "save";
    const cancel = action("Cancel", "Esc", () => {});
    cancel.dataset.command = "cancel";
    const actions = element("footer", {}, save, cancel, action("Or", "Alt ↵", () => this.add("or", null)), action("And", "Ctrl ↵", () => this.add("and", null)));
    this.frame = sheet.appendChild(element("div", { id: "editor" }, this.list, this.choices, this.problem, actions));
    for (const item of itemsOf(place.value)) answersOf(item).forEach((answer, i) => this.add(i > 0 ? "or" : "and", answer));
    if (this.boxes.length === 0) this.add("and", null);
    this.untouched = this.typing();
    this.moveTo(place);
    this.focus(0);
  }

  /** Lays the boxes over a cell, within the part of the sheet that is in view. @param {Place} place */
  moveTo(place) {
    this.place = place;
    const cell = (cellOf(place) ?? sheet).getBoundingClientRect();
    const pane = sheet.getBoundingClientRect();
    const width = Math.min(Math.max(cell.width, 350), sheet.clientWidth);
    const left = Math.max(0, Math.min(cell.left - pane.left, sheet.clientWidth - width));
    Object.assign(this.frame.style, { top: `${cell.top - pane.top + sheet.scrollTop}px`, left: `${left + sheet.scrollLeft}px`, width: `${width}px` });
    this.frame.scrollIntoView({ block: "nearest" });
  }

  /**
   * @param {Box["joint"]} joint
   * @param {Value} stored
   */
  add(joint, stored) {
    const input = element("textarea", { rows: 1, dir: "auto", spellcheck: false, placeholder: "no value", ariaLabel: this.field.names.join(".") });
    input.value = boxText(stored, this.field);
    input.oninput = () => this.offer(input.value);
    input.onfocus = () => {
      this.last = this.current();
      this.offer("");
    };
    const box = { input, joint, stored, shown: input.value }; // the box has changed its line ends
    const after = this.boxes.length === 0 ? -1 : this.current();
    this.boxes.splice(after + 1, 0, box);
    const remove = element("button", { className: "button small quiet", tabIndex: -1, ariaLabel: "Remove this value", onclick: () => this.remove(box) }, "×");
    this.list.insertBefore(element("div", {}, element("small", {}, joint), input, remove), this.list.children[after + 1] ?? null);
    this.focus(after + 1);
  }

  /** @param {Box} box */
  remove(box) {
    const at = this.boxes.indexOf(box);
    this.boxes.splice(at, 1);
    this.list.children[at].remove();
    if (box.joint === "and" && this.boxes[at]) {
      this.boxes[at].joint = "and";
      this.list.children[at].children[0].textContent = "and";
    }
    this.focus(Math.max(0, at - 1));
  }

  current() {
    const at = this.boxes.findIndex((box) => box.input === document.activeElement);
    return at < 0 ? this.last : at;
  }

  /** @param {number} at */
  focus(at) {
    this.last = at;
    this.boxes[at].input.focus({ preventScroll: true });
    this.boxes[at].input.select();
  }

  /** Lists the field's choices that contain a text. @param {string} typed */
  offer(typed) {
    const all = this.field.type === "BOOLEAN" ? ["true", "false"] : this.field.choices.map((choice) => choice.value);
    const fitting = all.filter((choice) => choice.toLowerCase().includes(typed.trim().toLowerCase())).slice(0, 100);
    fill(this.choices, ...fitting.map((choice) => {
      const option = element("div", { role: "option", dir: "auto" }, choice);
      option.onmousedown = (event) => event.preventDefault(); // the box keeps the focus
      option.onclick = () => this.choose(option);
      option.dataset.command = "save";
      return option;
    }));
  }

  /** @param {Element} option */
  choose(option) {
    for (const other of this.choices.children) other.ariaSelected = String(other === option);
    this.boxes[this.current()].input.value = option.textContent ?? "";
    option.scrollIntoView({ block: "nearest" });
  }

  /**
   * Carries out a key that stays within the boxes, and says whether it was one.
   * @param {KeyboardEvent} event
   * @param {boolean} late whether the key was held back during a save, so that the browser has not typed it
   */
  press({ key, altKey, ctrlKey, metaKey, shiftKey }, late) {
    const at = this.current();
    const { input } = this.boxes[at];
    input.focus({ preventScroll: true }); // a click on the source takes the focus, and leaves the boxes open
    const next = at + (shiftKey ? -1 : 1);
    const options = [...this.choices.children];
    if (key === "Enter" && altKey) this.add("or", null);
    else if (key === "Enter" && (ctrlKey || metaKey)) this.add("and", null);
    else if (key === "Tab" && this.boxes[next]) this.focus(next);
    else if (key === "Backspace" && input.value === "" && this.boxes.length > 1) this.remove(this.boxes[at]);
    else if ((key === "ArrowDown" || key === "ArrowUp") && options.length > 0) {
      const chosen = options.findIndex((option) => option.ariaSelected === "true");
      this.choose(key === "ArrowDown" ? options[(chosen + 1) % options.length] : (options[chosen - 1] ?? options[options.length - 1]));
    } else if (late && ([...key].length === 1 || key === "Backspace" || (key === "Enter" && shiftKey))) {
      const erases = key === "Backspace";
      const from = erases && input.selectionStart === input.selectionEnd ? Math.max(0, input.selectionStart - 1) : input.selectionStart;
      input.setRangeText(erases ? "" : key.replace("Enter", "\n"), from, input.selectionEnd, "end");
      this.offer(input.value);
    } else return false;
    return true;
  }

  typing() {
    return JSON.stringify(this.boxes.map((box) => [box.joint, box.input.value]));
  }

  changed() {
    return this.typing() !== this.untouched;
  }

  /**
   * What a box stands for. New text stays text, unless the cell held JSON of the kind that it spells.
   * @param {Box} box
   * @returns {Value}
   */
  read({ input: { value: text }, shown, stored }) {
    if (text === shown) return stored;
    if (text.trim() === "") return null;
    if (this.held.some(isNumber) && jsonNumber.test(text) && !pointOrThousands.test(text)) return parse(text);
    if ((this.field.type === "BOOLEAN" || this.held.some((value) => typeof value === "boolean")) && /^(true|false)$/.test(text)) return parse(text);
    if (!/^\s*\{\s*"anyOf"/.test(text) && !(this.held.some(isObject) && /^\s*\{/.test(text))) return text;
    try {
      return parse(text);
    } catch {
      throw new Error("This is no valid JSON. To accept another answer, press Alt+Enter and type it.");
    }
  }

  /** @returns {Value} */
  value() {
    /** @type {Value[][]} */
    const groups = [];
    for (const box of this.boxes) {
      if (box.joint === "and") groups.push([]);
      groups[groups.length - 1].push(this.read(box));
    }
    const items = groups.filter((answers) => itemsOf(answers).length > 0).map((answers) => (answers.length > 1 ? { anyOf: answers } : answers[0]));
    return items.length > 1 || (items.length === 1 && Array.isArray(this.place.value)) ? items : (items[0] ?? null);
  }

  /** @param {import("./review-dom.js").Child[]} message */
  warn(...message) {
    fill(this.problem, ...message);
    this.problem.hidden = false;
    this.typedAtWarning = this.typing();
    this.reveal();
  }

  reveal() {
    this.boxes[this.current()].input.focus({ preventScroll: true });
    this.frame.scrollIntoView({ block: "nearest" });
  }

  close() {
    sheet.focus({ preventScroll: true });
    this.frame.remove();
  }
}
