// Asks for the endpoint's token, and keeps it until the tab is closed.

import { byId, failure, put } from "./dom.js";

const KEY = `token ${location.pathname}`;
const [form, field] = [byId("sign-in"), /** @type {HTMLInputElement} */ (byId("token"))];

/** Ends when the form is sent. @type {Promise<unknown> | undefined} */
let asking;

/** Empty where none was given. */
export const token = () => sessionStorage.getItem(KEY) ?? "";

/**
 * Waits for another token. The page stays behind the form, with all that was typed into it.
 * @param {string} refusal
 */
export function askForToken(refusal) {
  if (asking) return asking;
  if (token()) put(byId("refusal"), failure(`That token was not accepted. ${refusal}`));
  form.hidden = false;
  field.focus();
  field.select();
  return (asking = new Promise((resolve) => form.addEventListener("submit", resolve, { once: true })));
}

/** Call it when a request was let in. */
export function admitted() {
  if (asking) return;
  form.hidden = true;
  field.value = "";
  put(byId("refusal"));
  byId("sign-out").hidden = !token();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  asking = undefined;
  put(byId("refusal"));
  sessionStorage.setItem(KEY, field.value.trim().replace(/^Bearer +/i, ""));
});

byId("sign-out").addEventListener("click", () => {
  sessionStorage.removeItem(KEY);
  location.reload();
});
