// @ts-check
// Pages are rendered by the server. This script sends their forms, follows running runs and keeps the reader's place.
"use strict";

/** @typedef {{stage: string, done: number, total: number}} Progress */
/** @typedef {(text: string, done?: number, total?: number) => void} Reporter */

const root = document.documentElement;
if (localStorage.theme) root.dataset.theme = localStorage.theme; // before the first paint

/**
 * @param {string} selector
 * @param {ParentNode} within
 * @returns {HTMLElement[]}
 */
const all = (selector, within = document) => /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);

/** @param {string} id */
const dialog = (id) => /** @type {HTMLDialogElement} */ (document.getElementById(id));

/** @param {string} message */
function toast(message) {
  const [box] = all("#toast");
  box.textContent = message;
  setTimeout(() => box.textContent === message && box.replaceChildren(), 4000 + 50 * message.length);
}

/** @param {ParentNode} within */
function showLocalTimes(within) {
  for (const time of all("time", within)) {
    const date = new Date(time.getAttribute("datetime") ?? "");
    const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
    time.title = time.textContent ?? "";
    time.textContent = date.toLocaleString("en-GB", { year, month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" });
  }
}

// Forms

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
 * @param {string} name the operation's key in the page's #operations
 * @param {object} variables
 * @param {string} accept
 * @param {AbortSignal} [signal]
 */
function graphql(name, variables, accept, signal) {
  const body = JSON.stringify({ query: all("#operations")[0].dataset[name], variables });
  return fetch("/graphql", { method: "POST", headers: { "Content-Type": "application/json", Accept: accept }, body, signal });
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

// An empty box stays out of the address.
document.addEventListener("formdata", (event) => {
  const { formData, target } = /** @type {FormDataEvent} */ (event);
  if (/** @type {HTMLFormElement} */ (target).method !== "get") return;
  const entries = [...formData];
  for (const [name] of entries) formData.delete(name);
  for (const [name, value] of entries) if (value !== "") formData.append(name, value);
}, true);

document.addEventListener("click", (event) => {
  const button = /** @type {Element} */ (event.target).closest("button");
  if (!button) return;
  const { opens, closes } = button.dataset;
  if (opens) dialog(opens).showModal();
  if (closes !== undefined) button.closest("dialog")?.close();
  if (button.id === "theme") {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
    if (root.dataset.theme === system) localStorage.removeItem("theme"); // follow the system again
    else localStorage.theme = root.dataset.theme;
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

document.addEventListener("keydown", (event) => {
  const target = /** @type {Element} */ (event.target);
  if (event.isComposing || event.ctrlKey || event.metaKey) return;
  if (event.key === "/" && !target.matches("input, textarea, select") && all("#search").length > 0) {
    event.preventDefault();
    all("#search")[0].focus();
  }
});

/** Lets the headings of tables stick to the window, which they cannot within a box that scrolls sideways. */
function markFittingTables() {
  const boxes = all(".scroll").map((box) => ({ box, fits: box.scrollWidth <= box.clientWidth }));
  for (const { box, fits } of boxes) box.classList.toggle("fits", fits);
}

addEventListener("resize", markFittingTables);

// Live progress

const mostStreams = 3; // a browser opens six connections to a server at most
/** @type {Map<string, AbortController>} */
const streams = new Map();
let stale = false;

function followRuns() {
  for (const { dataset: { running: run = "", node } } of all("[data-running]")) {
    if (document.hidden || streams.has(run) || streams.size >= mostStreams) continue;
    const stream = new AbortController();
    streams.set(run, stream);
    follow(run, node, stream.signal).catch(() => {}).finally(() => {
      streams.delete(run);
      stale = true; // the run has ended, or the stream broke and is opened again
    });
  }
  if (all("[data-running]").length > streams.size) stale = true; // the others are seen by loading again
}

/**
 * @param {string} run
 * @param {string | undefined} node
 * @param {AbortSignal} signal
 */
async function follow(run, node, signal) {
  const response = await graphql("runProgress", { node, run: Number(run) }, "text/event-stream", signal);
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk; reader && !(chunk = await reader.read()).done; ) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines.filter((text) => text.startsWith("data: {"))) {
      /** @type {Progress | undefined} */
      const progress = JSON.parse(line.slice("data: ".length)).data?.runProgress.progress;
      const [status] = all(`[data-running="${run}"]`);
      if (!progress || !status) continue;
      Object.assign(all("progress", status)[0], { max: progress.total, value: progress.done });
      all(".done", status)[0].textContent = `${progress.done.toLocaleString("en")} of ${progress.total.toLocaleString("en")}`;
      stale = true;
    }
  }
}

/** Renders the page's live parts again, but not under an open menu. */
async function refresh() {
  const busy = () => document.hidden || all(":popover-open, dialog[open]").length > 0;
  if (!stale || busy()) return;
  stale = false;
  const response = await fetch(location.href);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  if (response.status === 404) return location.reload(); // the run was deleted
  if (!response.ok || busy()) return void (stale = true);
  const focused = document.activeElement;
  const opened = all("details[open][id]").map((details) => details.id);
  for (const old of all("[data-live]")) {
    const part = fresh.getElementById(old.id);
    if (!part) continue;
    showLocalTimes(part);
    old.replaceWith(part);
  }
  for (const id of opened) document.getElementById(id)?.setAttribute("open", "");
  if (focused && !focused.isConnected) {
    const same = document.getElementById(focused.id) ?? all("main a").find((a) => a.getAttribute("href") === focused.getAttribute("href"));
    same?.focus({ preventScroll: true });
  }
  markFittingTables();
  followRuns();
}

async function keepFresh() {
  const start = performance.now();
  await refresh().catch(() => (stale = true));
  setTimeout(keepFresh, Math.max(700, 4 * (performance.now() - start))); // a slow page is asked for less often
}

document.addEventListener("visibilitychange", () => {
  if (document.hidden) streams.forEach((stream) => stream.abort());
});

// The reader's place survives a sort, a filter or a form, each of which loads the page again.

const placeKey = () => location.pathname + ["node", "run", "document"].map((key) => new URLSearchParams(location.search).get(key));

addEventListener("pagehide", () => {
  const focused = document.activeElement;
  const menu = focused?.closest("[popover]");
  const control = menu ? all(`[popovertarget="${menu.id}"]`)[0] : focused;
  sessionStorage.place = JSON.stringify({ key: placeKey(), top: scrollY, id: control?.id });
  all("form[aria-busy]").forEach(resetForm);
});

document.addEventListener("DOMContentLoaded", () => {
  showLocalTimes(document);
  markFittingTables();
  const place = JSON.parse(sessionStorage.place ?? "{}");
  if (place.key === placeKey() && !location.hash) {
    scrollTo(0, place.top);
    document.getElementById(place.id)?.focus({ preventScroll: true });
  }
  if (sessionStorage.message) toast(sessionStorage.message);
  sessionStorage.removeItem("message");
  followRuns();
  if (all("[data-running]").length > 0) keepFresh();
});
