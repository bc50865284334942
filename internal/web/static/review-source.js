// The source beside the values: pages as images, or a text, with a value's occurrences marked.
import { askDocument } from "./review-api.js";
import { byId, element, fill } from "./review-dom.js";
import { figure } from "./review-values.js";

/** @typedef {{number: number, width: number, height: number, imageUrl: string}} Page */
/** @typedef {{page: number | null, start: number | null, end: number | null, boxes: Record<"left" | "top" | "width" | "height", number>[]}} Mark */

const pane = byId("pages");
/** @type {{page: Page, frame: HTMLElement, leaf: HTMLElement, image: HTMLImageElement}[]} */
let pages = [];
/** @type {Text | undefined} */
let text;
/** @type {Mark[]} */
let marks = [];
let currentMark = 0;
let scale = 1;
let turns = 0;
/** The document that is shown, and the answer that it was drawn from. */
let shown = { id: "", answer: "" };

/** @param {string} message */
const note = (message) => element("p", { className: "empty" }, message);

/** @param {import("./review-api.js").Doc} doc */
export async function showSource({ documentId, source, uri }) {
  /** @type {(href: string, label: string, id: string) => HTMLElement} */
  const link = (href, label, id) => element("a", { href, id, target: "_blank", rel: "noopener noreferrer" }, element("bdi", {}, label));
  fill(byId("source-name"), source && link(source.url, source.name, "source"), uri !== "" && (/^https?:\/\//.test(uri) ? link(uri, uri, "uri") : element("bdi", { id: "uri" }, uri)));
  if (shown.id !== documentId) {
    shown = { id: documentId, answer: "" };
    turns = 0;
    marks = [];
    draw([], "", "Opening the source…");
  }
  const asked = shown;
  try {
    const answer = await askDocument("source", { document: documentId });
    const whole = JSON.stringify(answer);
    if (asked !== shown || whole === shown.answer) return;
    shown.answer = whole;
    const instead = source ? "This kind of file cannot be shown here. Its name above opens it." : "This document has no source.";
    draw(answer.source?.pages ?? [], answer.source?.text ?? answer.text, instead);
    byId("source-pane").classList.toggle("vacant", !source && !answer.text);
  } catch (error) {
    if (asked === shown) draw([], "", /** @type {Error} */ (error).message);
  }
}

/**
 * @param {Page[]} all
 * @param {string} content
 * @param {string} instead
 */
function draw(all, content, instead) {
  pages = all.map((page) => {
    const image = element("img", { loading: "lazy", alt: `Page ${page.number}`, draggable: false });
    const leaf = element("div", { className: "leaf" }, image);
    image.onerror = async () => {
      const answer = await fetch(image.src).then((response) => response.json()).catch(() => undefined);
      image.alt = `Page ${page.number} cannot be shown: ${answer?.errors?.[0].message ?? "the server gave no image"}`;
    };
    return { page, image, leaf, frame: element("div", { className: "page" }, leaf) };
  });
  text = content === "" ? undefined : new Text(content); // beside pages, it is what a scan is searched by
  fill(pane, ...pages.map(({ frame }) => frame), text ? element("pre", {}, text) : pages.length === 0 && note(instead));
  byId("page-tools").hidden = pages.length === 0;
  pane.scrollTo(0, 0);
  layOut();
  showMarks(marks, currentMark);
}

function layOut() {
  pane.style.setProperty("--scale", String(scale));
  pane.style.setProperty("--turn", `${90 * turns}deg`);
  const sideways = turns % 2 === 1;
  pane.classList.toggle("sideways", sideways);
  const pixels = pane.clientWidth * scale * devicePixelRatio;
  for (const { page, frame, image } of pages) {
    const ratio = (figure(page.width) / figure(page.height)) ** (sideways ? -1 : 1);
    frame.style.aspectRatio = String(ratio);
    // Few sizes, so that an image that was drawn once serves again.
    const side = [1200, 2000].find((size) => size >= pixels * Math.max(1, 1 / ratio)) ?? 3000;
    if (side > Number(image.dataset.side ?? 0)) {
      image.dataset.side = String(side);
      image.src = `${page.imageUrl}&side=${side}`;
    }
  }
  showPageNumber();
}

/** The position of the page at a third of the pane's height. */
function pageInView() {
  return Math.max(0, pages.findLastIndex(({ frame }) => frame.offsetTop <= pane.scrollTop + pane.clientHeight / 3));
}

function showPageNumber() {
  byId("page-number").textContent = pages.length > 1 ? `Page ${pageInView() + 1} of ${pages.length}` : "";
}

pane.onscroll = showPageNumber;
pane.addEventListener("wheel", (event) => {
  if (!event.ctrlKey || pages.length === 0) return;
  event.preventDefault();
  zoom(Math.exp(-event.deltaY / 300));
}, { passive: false });

/** Zooms about the middle of the pane, or about the mark. @param {number} factor */
export function zoom(factor) {
  const across = (pane.scrollLeft + pane.clientWidth / 2) / pane.scrollWidth;
  const down = (pane.scrollTop + pane.clientHeight / 2) / pane.scrollHeight;
  scale = Math.max(0.4, Math.min(scale * factor, 6));
  layOut();
  pane.scrollTo(across * pane.scrollWidth - pane.clientWidth / 2, down * pane.scrollHeight - pane.clientHeight / 2);
  showMarks(marks, currentMark);
}

export const fitWidth = () => zoom(1 / scale);

/** Zooms until the mark is easy to read, or back to the page's width. */
export function closeUp() {
  const easyHeight = 14;
  const mark = /** @type {HTMLElement | null} */ (pane.querySelector(".mark.current"));
  if (scale > 1) fitWidth();
  else zoom(Math.max(1.5, mark ? easyHeight / Math.max(1, Math.min(mark.offsetHeight, mark.offsetWidth)) : 2));
}

export function rotate() {
  const { frame } = pages[pageInView()] ?? {};
  turns = (turns + 1) % 4;
  layOut();
  pane.scrollTop = frame?.offsetTop ?? pane.scrollTop;
  showMarks(marks, currentMark);
}

/** @param {1 | -1} direction */
export const scrollSource = (direction) => pane.scrollBy(0, 0.8 * direction * pane.clientHeight);

/** Scrolls only the pane, and only if it must. @param {DOMRect} box */
function reveal(box) {
  const margin = 30;
  const view = pane.getBoundingClientRect();
  const hiddenAcross = box.left < view.left + view.width / 4 || box.right > view.left + pane.clientWidth - margin; // its label is to the left
  const hiddenDown = box.top < view.top + margin || box.bottom > view.top + pane.clientHeight - margin;
  pane.scrollBy(hiddenAcross ? box.left - view.left - Math.max(margin, (view.width - box.width) / 2) : 0, hiddenDown ? box.top - view.top - view.height / 3 : 0);
}

/**
 * Marks all occurrences, and goes to one.
 * @param {Mark[]} all
 * @param {number} current
 */
export function showMarks(all, current = 0) {
  marks = all;
  currentMark = current;
  for (const old of pane.querySelectorAll(".mark")) old.remove();
  /** @type {Range[]} */
  const ranges = [];
  for (const [i, mark] of marks.entries()) {
    for (const box of mark.boxes) {
      const drawn = element("div", { className: i === current ? "mark current" : "mark" });
      for (const [side, share] of Object.entries(box)) drawn.style.setProperty(side, `${100 * figure(share)}%`);
      pages[(mark.page ?? 1) - 1]?.leaf.append(drawn);
    }
    if (text && mark.start !== null && mark.end !== null && mark.end <= text.length) {
      ranges[i] = new Range();
      ranges[i].setStart(text, mark.start);
      ranges[i].setEnd(text, mark.end);
    }
  }
  CSS.highlights.set("mark", new Highlight(...ranges.filter((_, i) => i !== current)));
  CSS.highlights.set("current", new Highlight(...ranges.filter((_, i) => i === current)));
  const target = ranges[current] ?? pane.querySelector(".mark.current");
  if (target) reveal(target.getBoundingClientRect());
}

/** @param {1 | -1} direction */
export function nextMark(direction) {
  if (marks.length > 0) showMarks(marks, (currentMark + direction + marks.length) % marks.length);
}
