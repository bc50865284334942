// @ts-check
// Sends the forms that change something, with their files.
import { all, dialog, graphql, toast } from "./page.js";

/** @typedef {import("./page.js").Progress} Progress */
/** @typedef {(text: string, done?: number, total?: number) => void} Reporter */

/**
 * Reads an answer of the server, and throws its error if it is one.
 * @param {number} status
 * @param {string} text
 */
function readAnswer(status, text) {
  const answer = text.startsWith("{") ? JSON.parse(text) : {};
  if (status < 400) return answer;
  const message = answer.errors?.[0].message ?? `The server answered with status ${status}.`;
  // An upload goes straight to the API, whose words the dashboard has not changed.
  throw new Error(message.replace("`maxUploadSize`", all("#operations")[0].dataset.uploadLimit));
}

/**
 * @param {File} file
 * @param {Reporter} report
 * @returns {Promise<string>} the upload's id
 */
async function upload(file, report) {
  const request = new XMLHttpRequest(); // fetch cannot tell how much it has sent
  await new Promise((resolve, reject) => {
    request.upload.onprogress = (event) => report(`Uploading ${file.name}`, event.loaded, event.total);
    request.onload = resolve;
    request.onerror = () => reject(new Error(`${file.name} could not be uploaded. Is it a file, and is the server running?`));
    request.open("POST", "/uploads?name=" + encodeURIComponent(file.name));
    request.send(file);
  });
  return readAnswer(request.status, request.responseText).id;
}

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
  if (problem) problem.hidden = true;
  let polling = 0;
  try {
    const body = new URLSearchParams();
    for (const [name, value] of new FormData(form)) if (typeof value === "string") body.append(name, value);
    for (const input of /** @type {HTMLInputElement[]} */ (all("[type=file]", form))) {
      const files = [...(input.files ?? [])];
      const title = (input.name === "predictions" && body.get("model")) || `${files.length} files`; // a run is named after its file
      const file = files.length > 1 ? await (await import("./zip.js")).zip(files, title, report) : files[0];
      if (file) body.append(input.name, await upload(file, report));
    }
    report("Working");
    const id = body.get("predictions") ?? body.get("annotations");
    if (id) polling = window.setInterval(() => reportReading(id, report).catch(() => {}), 500);
    const response = await fetch(form.action, { method: "POST", body });
    const { location: to, message, download } = readAnswer(response.status, await response.text());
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
    const message = error instanceof TypeError ? "The server cannot be reached." : /** @type {Error} */ (error).message;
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

// The whole box around a file input takes dropped files.
for (const type of /** @type {const} */ (["dragover", "drop"])) {
  document.addEventListener(type, (event) => {
    const input = /** @type {Element} */ (event.target).closest(".file")?.querySelector("input");
    if (!input || !event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    const { files, items } = event.dataTransfer;
    if (files.length === 0) return;
    if ([...items].some((item) => item.webkitGetAsEntry()?.isDirectory)) return toast("A folder cannot be dropped. Drop its files, or a zip of it.");
    if (files.length > 1 && !input.multiple) return toast("This box takes one file, or a zip of several.");
    input.files = files;
    input.dispatchEvent(new Event("change", { bubbles: true }));
  });
}

document.addEventListener("change", (event) => {
  const input = /** @type {HTMLInputElement} */ (event.target);
  if (input.files) input.classList.toggle("chosen", input.files.length > 0);
});

addEventListener("pagehide", () => all("form[aria-busy]").forEach(resetForm));
