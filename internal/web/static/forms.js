// @ts-check
// Sends the forms that change something, with their files.
import { chosenSize, uploadChosen } from "./files.js";
import { all, dialog, element, graphql, toast } from "./page.js";
import { readAnswer, request, signedIn } from "./sign-in.js";

/** @typedef {import("./page.js").Progress} Progress */
/** @typedef {import("./page.js").Reporter} Reporter */

/**
 * Returns what a form holds, with the ids of uploads in the place of its files.
 * @param {HTMLFormElement} form
 * @param {Reporter} report
 * @param {AbortSignal} [signal]
 */
async function uploadFiles(form, report, signal) {
  const body = new URLSearchParams();
  for (const [name, value] of new FormData(form)) if (typeof value === "string") body.append(name, value);
  for (const input of fileInputs(form)) {
    const title = input.name === "predictions" ? body.get("model") : null; // a run is named after its file
    if (input.files?.length) body.append(input.name, await uploadChosen(input, title, report, signal));
  }
  return body;
}

/** @param {HTMLFormElement} form */
const fileInputs = (form) => /** @type {HTMLInputElement[]} */ (all("[type=file][name]", form));

/**
 * @param {string} action
 * @param {URLSearchParams} body
 * @param {AbortSignal} [signal]
 */
const post = async (action, body, signal) => readAnswer(await signedIn(() => request(action, { method: "POST", body, signal })));

/**
 * Reports how far the server has come with an upload.
 * @param {string} id
 * @param {Reporter} report
 */
async function reportReading(id, report) {
  const response = await graphql("uploadProgress", { id }, "application/json");
  /** @type {Progress | undefined} */
  const progress = (await response.json()).data?.uploadProgress;
  if (progress) report(progress.stage, progress.done, progress.total);
}

/**
 * @param {HTMLFormElement} form
 * @returns {Promise<boolean>}
 */
function confirmed(form) {
  const box = dialog("confirm");
  all("#confirm-title")[0].textContent = form.dataset.question ?? "";
  all("#confirm-text")[0].textContent = form.dataset.consequence ?? "";
  all("#confirm-yes")[0].textContent = form.dataset.yes ?? all("button", form)[0].textContent;
  box.returnValue = "";
  box.showModal();
  return new Promise((resolve) => (box.onclose = () => resolve(box.returnValue === "yes")));
}

/**
 * Uploads a form's files, sends it with their ids, and goes where the answer says.
 * @param {HTMLFormElement} form
 */
async function submit(form) {
  if (form.ariaBusy || (form.dataset.question && !(await confirmed(form)))) return;
  const [problem] = all(".problem", form);
  const [working] = all(".working", form);
  /** @type {Reporter} */
  const report = (text, done, total) => {
    if (!working || !form.ariaBusy) return;
    const [bar, label] = working.children;
    working.hidden = false;
    label.textContent = text;
    if (total) Object.assign(bar, { max: total, value: done });
    else bar.removeAttribute("value");
  };
  form.ariaBusy = "true";
  previews.get(form)?.abort();
  if (problem) problem.hidden = true;
  let polling = 0;
  try {
    const body = await uploadFiles(form, report);
    report("Working");
    const id = body.get("predictions") ?? body.get("annotations");
    if (id) polling = window.setInterval(() => reportReading(id, report).catch(() => {}), 500);
    const { location: to, message, download } = await post(form.action, body);
    if (download) {
      Object.assign(document.createElement("a"), { href: download, download: "" }).click();
      toast(message);
      return resetForm(form);
    }
    sessionStorage.message = message;
    const next = to || form.dataset.then;
    if (next) location.assign(next);
    else location.reload();
  } catch (error) {
    const { message } = /** @type {Error} */ (error);
    if (problem) Object.assign(problem, { hidden: false, textContent: message });
    else toast(message);
    resetForm(form);
  } finally {
    clearInterval(polling);
  }
}

/** @param {HTMLElement} form */
function resetForm(form) {
  form.ariaBusy = null;
  for (const working of all(".working", form)) working.hidden = true;
}

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.matches('[action^="/actions/"]')) {
    event.preventDefault();
    submit(form);
  }
});

/** @type {WeakMap<HTMLFormElement, AbortController>} */
const previews = new WeakMap();

/** Above this many bytes, files are sent for a preview only when asked. */
const previewedSize = 100e6;

/**
 * Shows what a form's files are read as.
 * @param {HTMLFormElement} form
 * @param {{asked?: boolean, typing?: boolean}} why
 */
async function preview(form, { asked, typing }) {
  const [place] = all("[data-preview]", form);
  if (!place || form.ariaBusy) return;
  previews.get(form)?.abort();
  const controller = new AbortController();
  const { signal } = controller;
  previews.set(form, controller);
  for (const problem of all(".problem", form)) problem.hidden = true;
  const inputs = fileInputs(form).filter((input) => input.files?.length);
  if (inputs.every((input) => input.name === "taxonomy")) return place.replaceChildren();
  const status = element("p", { className: "muted", role: "status", textContent: "Reading the files" });
  const again = element("button", { className: "button small", type: "button", textContent: "Show how the files are read" });
  again.onclick = () => preview(form, { asked: true });
  /** @param {(Node | string)[]} content */
  const show = (...content) => {
    place.ariaBusy = null;
    place.replaceChildren(...content);
  };
  // What was shown stays until there is something new, so that the form does not jump.
  place.lastElementChild?.remove();
  place.append(status);
  place.ariaBusy = "true";
  signal.onabort = () => {
    place.ariaBusy = null;
    status.replaceWith(again);
  };
  try {
    if (typing) await new Promise((resolve) => setTimeout(resolve, 700));
    const size = await chosenSize(inputs);
    signal.throwIfAborted();
    if (size > previewedSize && !asked) return show(again);
    const body = await uploadFiles(form, (text) => (status.textContent = text), signal);
    status.textContent = "Reading the files";
    const answer = await post(place.dataset.preview ?? "", body, signal);
    again.textContent = "Read them again";
    show(...new DOMParser().parseFromString(answer.preview, "text/html").body.childNodes, again);
  } catch (error) {
    if (!signal.aborted) show(element("p", { className: "unreadable", textContent: /** @type {Error} */ (error).message }), again);
  }
}

// A box's change comes as it loses the focus, and a preview then would move the button that is being pressed.
document.addEventListener("input", (event) => {
  const box = /** @type {HTMLInputElement} */ (event.target);
  if (box.form && box.closest(".file")) preview(box.form, { typing: !box.files });
});

document.addEventListener("click", (event) => {
  const button = /** @type {Element} */ (event.target).closest("button");
  const form = button?.form;
  if (!form || !button.dataset.accepts) return;
  for (const [name, value] of Object.entries(JSON.parse(button.dataset.accepts))) {
    const box = /** @type {HTMLInputElement} */ (form.elements.namedItem(name));
    box.value = value;
    box.closest("details")?.setAttribute("open", ""); // they hold for any file that is chosen next
  }
  all("[data-preview]", form)[0].focus();
  preview(form, { asked: true });
});

addEventListener("pagehide", () => all("form[aria-busy]").forEach(resetForm));
