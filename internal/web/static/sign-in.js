// @ts-check
// Requests to the server, which a sign-in that has ended interrupts but does not fail.
import { all, element } from "./page.js";

/**
 * Is fetch, with an error for people.
 * @param {string} address
 * @param {RequestInit} options
 */
export const request = (address, options) => fetch(address, options).catch(() => Promise.reject(new Error("The server cannot be reached. Is it running?")));

/**
 * Reads an answer of the server, and throws its error if it is one.
 * @param {Response} response
 */
export async function readAnswer(response) {
  const text = await response.text();
  const answer = text.startsWith("{") ? JSON.parse(text) : {};
  if (response.ok) return answer;
  const message = answer.errors?.[0].message ?? `The server answered with status ${response.status}.`;
  // An upload goes straight to the API, whose words the dashboard has not changed.
  throw new Error(message.replace("`maxUploadSize`", all("#operations")[0].dataset.uploadLimit));
}

/**
 * Sends a request. If the sign-in has ended, it asks for a token and sends it again.
 * @param {() => Promise<Response>} send
 */
export async function signedIn(send) {
  for (;;) {
    const response = await send();
    if (response.status !== 401) return response;
    asking ??= askForToken().finally(() => (asking = undefined));
    if (!(await asking)) throw new Error("You are signed out, so nothing was changed. Try again to sign in.");
  }
}

/** @type {Promise<boolean> | undefined} */
let asking;

/** @returns {Promise<boolean>} whether the person has signed in */
function askForToken() {
  const token = element("input", { type: "password", name: "token", required: true, autocomplete: "current-password" });
  const problem = element("p", { className: "problem", role: "alert", hidden: true });
  const cancel = element("button", { className: "button", type: "button", textContent: "Cancel" });
  const form = element(
    "form",
    { className: "form" },
    element("h2", { textContent: "Sign in again" }),
    element("p", { className: "muted", textContent: "Your sign-in has ended. What you entered is still here, and is sent once you have signed in." }),
    element("input", { hidden: true, autocomplete: "username", value: "fieldscore" }), // what a password manager files the token under
    element("label", {}, "Token", token),
    problem,
    element("footer", {}, cancel, element("button", { className: "button primary", textContent: "Sign in" })),
  );
  const box = element("dialog", { id: "sign-in", ariaLabel: "Sign in again" }, form);
  cancel.onclick = () => box.close();
  form.onsubmit = async (event) => {
    event.preventDefault();
    try {
      await signIn(token.value);
      box.close("signed in");
    } catch (error) {
      Object.assign(problem, { hidden: false, textContent: /** @type {Error} */ (error).message });
    }
  };
  document.body.append(box);
  box.showModal();
  return new Promise((resolve) => {
    box.onclose = () => {
      box.remove();
      resolve(box.returnValue !== "");
    };
  });
}

/** @param {string} token */
async function signIn(token) {
  const body = new URLSearchParams({ token, writes: all("#read-only").length > 0 ? "" : "on" });
  await readAnswer(await request("/login", { method: "POST", headers: { Accept: "application/json" }, body }));
}
