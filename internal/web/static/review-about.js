// What stands above the values: the document's state, origin, type, tags, metadata and pending fields.
import { button, byId, canWrite, element, fill, plural } from "./review-dom.js";
import { spelling } from "./review-values.js";

const states = { FULL: "Fully annotated", PARTIAL: "Partly annotated", NONE: "Not annotated", DRAFT: "Draft" };

/** @param {import("./review-api.js").Doc} doc */
function originOf({ origin, draftedBy, corrected }) {
  if (!origin) return "";
  if (origin === "PERSON") return "Annotated here";
  const models = draftedBy.filter(Boolean).join(", ") || "runs";
  return (origin === "DRAFT" ? `Drafted by ${models}` : "Uploaded") + (corrected ? ", and worked on here" : "");
}

/**
 * @param {import("./review-api.js").Doc} doc
 * @param {string[]} types those of the taxonomy
 */
export function drawAbout(doc, types) {
  byId("name").textContent = doc.documentId;
  byId("state").textContent = states[doc.annotation];
  byId("state").className = doc.annotation === "FULL" ? "badge live" : "badge caution";
  fill(byId("origin"), originOf(doc), doc.tasks.length > 0 && ` · ${plural(doc.tasks.length, "open task")}`);
  byId("typed").hidden = types.length === 0;
  const own = doc.documentType ?? "";
  fill(byId("type"), ...[...new Set([own, ...types])].map((type) => new Option(type || "None", type)));
  fill(byId("tag-list"), ...doc.tags.map((tag) => {
    const remove = canWrite && Object.assign(button("untag", tag, "", "×"), { className: "", ariaLabel: `Remove the tag ${tag}` });
    return element("span", { className: "tag" }, element("bdi", {}, tag), remove);
  }));
  fill(byId("metadata"), ...Object.entries(doc.metadata ?? {}).map(([name, value]) =>
    element("span", { title: spelling(value) }, element("bdi", {}, name), " ", element("bdi", {}, spelling(value).slice(0, 200)))));
  for (const choice of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-state], [data-command=confirm]"))) {
    choice.hidden = (choice.dataset.state ?? "FULL") === doc.annotation;
  }
  const pending = doc.pendingFields.length;
  fill(byId("pending"), pending > 0 && element("p", { className: "notice caution" },
    `${plural(pending, "field")} came after this document. A pending field is not scored in it until it is annotated or confirmed as missing.`),
  ...doc.pendingFields.slice(0, 5).map(({ path }) => element("div", {}, element("bdi", {}, path),
    canWrite && button("missingHere", path, "", "Missing here"), canWrite && button("missingEverywhere", path, "", "Missing wherever pending"))));
}
