// A part of the page that is loaded by itself, so that the forms around it keep their text and focus.

import { Refusal } from "./connection.js";
import { failure, faint, put } from "./dom.js";

/** As when a database does not connect. */
const UNAVAILABLE = -32603;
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
  return async function refresh() {
    if (page?.aborted) return false;
    // A slow answer to an earlier request must not replace a later one.
    loading.abort();
    const { signal } = (loading = new AbortController());
    element.ariaBusy = "true";
    const content = await load(signal).catch((error) => {
      const mayPass = error instanceof Refusal && error.code === UNAVAILABLE;
      if (mayPass) setTimeout(() => signal.aborted || refresh(), RETRY_MS);
      return [failure(error), mayPass && faint("The console keeps trying.")];
    });
    if (signal.aborted) return false;
    put(element, content).ariaBusy = "false";
    return true;
  };
}
