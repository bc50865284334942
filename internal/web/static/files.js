// @ts-check
// The boxes that take files: choosing and dropping files and folders, and uploading what a box holds.
import { all, element } from "./page.js";
import { readAnswer, request, signedIn } from "./sign-in.js";
import { readThrough, zip } from "./zip.js";

/** @typedef {import("./page.js").Reporter} Reporter */
/** @typedef {{path: string, file: File}} Member */

/**
 * What was dropped on a box. An entry gives the file as it is now, while a file that was chosen stays as it was then.
 * @type {WeakMap<HTMLInputElement, FileSystemEntry[]>}
 */
const dropped = new WeakMap();

/** @param {string} path */
const isHidden = (path) => /(^|\/)\./.test(path);

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<Member[]>}
 */
async function membersOf(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject));
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const found = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (some.length === 0) return found.flat();
    found.push(...(await Promise.all(some.filter(({ name }) => !isHidden(name)).map(membersOf))));
  }
}

/**
 * Returns the files of a box, each with its path from the top of what was chosen.
 * @param {HTMLInputElement} input
 * @returns {Promise<Member[]>}
 */
async function chosen(input) {
  const entries = dropped.get(input);
  if (entries) return (await Promise.all(entries.map(membersOf)).catch(() => Promise.reject(changed(input)))).flat();
  return [...(input.files ?? [])]
    .filter((file) => !isHidden(file.webkitRelativePath.replace(/^[^/]*/, "")))
    .map((file) => ({ path: file.webkitRelativePath || file.name, file }));
}

/** @param {HTMLInputElement[]} inputs */
export const chosenSize = async (inputs) => (await Promise.all(inputs.map(chosen))).flat().reduce((sum, { file }) => sum + file.size, 0);

/**
 * Empties a box whose files the browser can no longer read, so that the same ones can be chosen again.
 * @param {HTMLInputElement} input
 */
function changed(input) {
  const names = [...(input.files ?? [])].map((file) => file.name);
  input.value = "";
  input.classList.remove("chosen");
  dropped.delete(input);
  const what = names.length === 1 ? names[0] : "One of the files";
  return new Error(`${what} has changed or moved since it was chosen, so the browser may not read it. Choose it again.`);
}

/**
 * Uploads what a box holds: one file as it is, and several or a folder as a zip.
 * @param {HTMLInputElement} input
 * @param {string | null} title the name for several files
 * @param {Reporter} report
 * @param {AbortSignal} [signal]
 * @returns {Promise<string>} the upload's id
 */
export async function uploadChosen(input, title, report, signal) {
  const members = await chosen(input);
  if (members.length === 0) throw new Error("The folder has no files.");
  const [top, ...below] = members[0].path.split("/");
  const isFolder = below.length > 0 && members.every(({ path }) => path.startsWith(top + "/"));
  const name = isFolder || members.length === 1 ? top : `${title || `${members.length} files`}.zip`;
  /** @type {Blob} */
  let content = members[0].file;
  /** @type {Reporter} */
  const reportUnlessStopped = (...progress) => {
    signal?.throwIfAborted();
    report(...progress);
  };
  /** @param {Error} error */
  const explain = (error) => Promise.reject(signal?.aborted || error instanceof RangeError ? error : changed(input));
  if (isFolder || members.length > 1) {
    const within = members.map(({ path, file }) => ({ path: isFolder ? path.slice(top.length + 1) : path, file }));
    content = await zip(within, reportUnlessStopped).catch(explain);
  } else {
    await readThrough(members[0].file).catch(explain);
  }
  return (await readAnswer(await signedIn(() => upload(name, content, report, signal)))).id;
}

/**
 * @param {string} name
 * @param {Blob} content
 * @param {Reporter} report
 * @param {AbortSignal} [signal]
 */
async function upload(name, content, report, signal) {
  signal?.throwIfAborted();
  const sending = new XMLHttpRequest(); // fetch cannot tell how much it has sent
  sending.upload.onprogress = (event) => report(`Uploading ${name}`, event.loaded, event.total);
  signal?.addEventListener("abort", () => sending.abort());
  await new Promise((resolve) => {
    sending.onloadend = resolve;
    sending.open("POST", "/uploads?name=" + encodeURIComponent(name));
    sending.send(content);
  });
  if (sending.status !== 0) return new Response(sending.responseText, { status: sending.status });
  // A server that refuses a large upload hangs up on it, so a small request has to tell why.
  const probe = await request("/graphql", { method: "POST", headers: { "Content-Type": "application/json" }, body: '{"query": "{ readOnly }"}', signal });
  if (!probe.ok) return probe;
  throw new Error(`The upload of ${name} broke off, though the server answers. If a proxy stands before it, that may limit the size of uploads.`);
}

/**
 * @param {HTMLInputElement} input
 * @param {FileList} files
 * @param {FileSystemEntry[]} entries
 */
function give(input, files, entries) {
  input.files = files;
  if (entries.length > 0) dropped.set(input, entries);
  else dropped.delete(input);
  input.dispatchEvent(new Event("input", { bubbles: true }));
}

document.addEventListener("input", (event) => {
  const input = /** @type {HTMLInputElement} */ (event.target);
  if (!input.files) return;
  if (event.isTrusted) dropped.delete(input);
  input.classList.toggle("chosen", input.files.length > 0);
});

// The whole box around a file input takes what is dropped.
for (const type of /** @type {const} */ (["dragover", "drop"])) {
  document.addEventListener(type, (event) => {
    const input = /** @type {Element} */ (event.target).closest(".file")?.querySelector("input");
    if (!input || !event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    const { files, items } = event.dataTransfer;
    if (files.length > 0) give(input, files, [...items].flatMap((item) => item.webkitGetAsEntry() ?? []));
  });
}

// A file input offers either files or folders, so each box gets a second one.
for (const input of /** @type {HTMLInputElement[]} */ (all(".file [type=file]"))) {
  const folders = element("input", { type: "file", webkitdirectory: true, hidden: true });
  const button = element("button", { className: "button small folder", type: "button", textContent: "Choose a folder" });
  button.onclick = () => {
    folders.value = "";
    folders.click();
  };
  folders.oninput = (event) => {
    event.stopPropagation();
    const copy = new DataTransfer(); // the list itself is emptied with its input
    for (const file of folders.files ?? []) copy.items.add(file);
    give(input, copy.files, []);
  };
  input.multiple = true;
  input.closest("label")?.after(element("p", { className: "or-drop" }, button, " ", element("small", { textContent: "or drop files and folders here" })), folders);
}
