// @ts-check
// The boxes of the dataset's list belong to the form #selection. Every form with data-selected is sent with them.

/** @param {string} selector */
const all = (selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

const selection = /** @type {HTMLFormElement} */ (document.getElementById("selection"));
const boxes = /** @type {HTMLInputElement[]} */ (all("[form=selection][name=document]"));
const wholePage = /** @type {HTMLInputElement | null} */ (document.getElementById("select-page"));
const allPages = /** @type {HTMLInputElement | null} */ (document.getElementById("select-all"));

function showSelection() {
  const checked = boxes.filter((box) => box.checked).length;
  if (allPages && checked < boxes.length) allPages.checked = false;
  if (wholePage) Object.assign(wholePage, { checked: checked === boxes.length, indeterminate: checked > 0 && checked < boxes.length });
  const count = allPages?.checked ? Number(allPages.dataset.count) : checked;
  const documents = `${count.toLocaleString("en")} document${count === 1 ? "" : "s"}`;
  for (const part of all("[data-if-selected]")) part.hidden = count === 0;
  for (const part of all(".selected")) part.textContent = documents;
  for (const form of all("[data-asks]")) form.dataset.question = form.dataset.asks?.replace("…", documents);
}

document.addEventListener("change", ({ target }) => {
  if (target === wholePage || (target === allPages && allPages?.checked)) {
    const { checked } = /** @type {HTMLInputElement} */ (target);
    for (const box of boxes) box.checked = checked;
  }
  showSelection();
});

document.addEventListener("formdata", (event) => {
  const { formData, target } = /** @type {FormDataEvent} */ (event);
  if (!(/** @type {Element} */ (target).matches("[data-selected]"))) return;
  for (const [name, value] of new FormData(selection)) formData.append(name, value);
}, true);

addEventListener("pageshow", showSelection);
for (const box of all("dialog[data-open]")) {
  /** @type {HTMLDialogElement} */ (box).showModal();
  history.replaceState(null, "", box.dataset.open); // so that loading the page again leaves it closed
}
