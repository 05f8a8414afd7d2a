// A part of the page that is loaded by itself, so that the forms around it keep their text and focus.

import { Refusal } from "./connection.js";
import { failure, faint, html, put } from "./dom.js";

const RETRY_MS = 5000;

/**
 * Gives a function that fills the element anew, and says whether that is what now shows.
 * @param {HTMLElement} element
 * @param {(signal: AbortSignal) => Promise<import("./dom.js").Child>} load
 * @param {AbortSignal} [page] Ends with the page that has the element.
 */
export function outlet(element, load, page) {
  let loading = new AbortController();
  page?.addEventListener("abort", () => loading.abort());
  /** @returns {Promise<boolean>} */
  return async function refresh() {
    if (page?.aborted) return false;
    // A slow answer to an earlier request must not replace a later one.
    loading.abort();
    const { signal } = (loading = new AbortController());
    element.ariaBusy = "true";
    const content = await load(signal).catch((error) => {
      const mayPass = error instanceof Refusal && error.mayPass;
      if (mayPass) setTimeout(() => signal.aborted || refresh(), RETRY_MS);
      return [failure(error), mayPass ? faint("The console keeps trying.") : html("button", { click: refresh }, "Try again")];
    });
    if (signal.aborted) return false;
    put(element, content).ariaBusy = "false";
    return true;
  };
}
