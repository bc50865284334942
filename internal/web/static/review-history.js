// Saves changes so that they can be undone, and lists a document's history.
import { ask, askDocument, documentOf, isConflict, latestChange } from "./review-api.js";
import { desk, goTo, load, reload } from "./review-desk.js";
import { button, byId, canWrite, element, say } from "./review-dom.js";
import { advance, inQueue, refreshTask } from "./review-queue.js";

/** @type {(import("./review-api.js").Change & {document: string, key: string, task?: string})[]} those made on this page, the latest last */
const own = [];
const dialog = /** @type {HTMLDialogElement} */ (byId("history"));

/**
 * Runs a mutation of the open document, and says what it did.
 * @param {string} operation
 * @param {object} variables
 */
export async function record(operation, variables) {
  const document = desk.doc.documentId;
  const answer = await ask(operation, { document, ...variables });
  const change = latestChange(answer.node ? documentOf(answer.node) : answer);
  if (answer.updated === 0 || change.changeId === latestChange(desk.doc).changeId) return say("Nothing was changed.");
  own.push({ ...change, document, key: desk.place?.key ?? "", task: desk.task?.taskId });
  say(change.description);
}

/** Takes back the latest change that was made on this page, and goes to where it was made. */
export async function undo() {
  const last = own.at(-1);
  if (!last) return say("Nothing that was done on this page is left to undo. The history has earlier changes.");
  await ask("undo", { document: last.document, change: last.changeId }).catch((error) => {
    if (isConflict(error)) own.pop(); // or it would bar the way to earlier changes in other documents
    throw error;
  });
  own.pop();
  say(`Undone: ${last.description}`);
  if (inQueue) await advance(last.task);
  else await load(last.document);
  if (desk.doc.documentId === last.document) goTo([last.key, desk.place?.key ?? ""]);
}

/** @param {string | null} after */
export async function showHistory(after = null) {
  const { history } = await askDocument("history", { document: desk.doc.documentId, after });
  const [, list] = dialog.children;
  if (!after) list.replaceChildren();
  const more = history.pageInfo.hasNextPage;
  for (const [i, { changeId, kind, description, time, author }] of history.items.entries()) {
    const when = time && new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
    // Undoing the first would delete the document.
    const undoable = kind && (more || i < history.items.length - 1);
    list.append(element("li", {},
      element("div", {}, element("bdi", {}, description), element("small", {}, [`Change ${changeId}`, when, author].filter(Boolean).join(" · "))),
      canWrite && undoable && button("undoChange", String(changeId), "", "Undo"),
      canWrite && list.children.length > 0 && Object.assign(button("restore", String(changeId), "", "Restore"), { title: "Return to the annotation as this change left it" })));
  }
  Object.assign(byId("earlier"), { hidden: !more });
  Object.assign(byId("earlier").dataset, { command: "earlier", argument: history.pageInfo.endCursor });
  dialog.showModal();
}

/**
 * @param {"undo" | "restore"} operation
 * @param {number} change
 */
export async function goBack(operation, change) {
  dialog.close();
  if (operation === "restore") {
    await record(operation, { change });
  } else {
    const { notices } = await ask(operation, { document: desk.doc.documentId, change });
    own.splice(0, own.length, ...own.filter((made) => made.changeId !== change));
    say([`Undid change ${change}.`, ...notices].join(" "));
  }
  await refreshTask();
  await reload();
}
