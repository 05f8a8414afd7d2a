// Carries a request to the endpoint, and waits out whatever passes: a restart, a rate limit, a missing token.
// No tool changes anything, so any request may be sent again.

import { byId, code, put } from "./dom.js";
import { admitted, askForToken, token } from "./token.js";

export const ENDPOINT = location.origin + location.pathname.replace(/\/console$/, "");

const SLOW_MS = 3000;
const GIVE_UP_MS = 60_000;
const RETRY_MS = 1000;
const UNAVAILABLE = -32603;

/** Sends `recovered` when the server answers again after it did not. */
export const connection = Object.assign(new EventTarget(), { isRateLimited: false, isLost: false });

/** An answer that says no. It may pass by itself where a database does not connect. */
export class Refusal extends Error {
  /** @param {string} message */
  constructor(message, mayPass = false) {
    super(message);
    this.mayPass = mayPass;
  }
}

/** What each request that is held up waits for. @type {Map<object, string>} */
const waits = new Map();

/** @param {object} request @param {string} [reason] */
function report(request, reason) {
  if (reason) waits.set(request, reason);
  else waits.delete(request);
  const [status, shown = ""] = [byId("status"), ...waits.values()];
  if (status.textContent !== shown) put(status, shown);
}

/** Gives nothing where no whole answer came. @param {object} message @param {string} bearer @param {AbortSignal} [signal] */
async function post(message, bearer, signal) {
  const headers = { "content-type": "application/json", ...(bearer && { authorization: `Bearer ${bearer}` }) };
  const slow = setTimeout(report, SLOW_MS, message, "The server is slow to answer. Still waiting…");
  try {
    const either = AbortSignal.any([AbortSignal.timeout(GIVE_UP_MS), ...(signal ? [signal] : [])]);
    const response = await fetch(ENDPOINT, { method: "POST", headers, body: JSON.stringify(message), signal: either });
    // A proxy in front of a stopped server answers with a page of its own.
    const reply = await response.json().catch(() => undefined);
    return reply?.jsonrpc || (!response.ok && response.status < 500) ? { response, reply } : undefined;
  } catch {
    signal?.throwIfAborted();
    return undefined;
  } finally {
    clearTimeout(slow);
  }
}

/** @param {string} method @param {object} [params] @param {AbortSignal} [signal] @returns {Promise<any>} */
export async function request(method, params = {}, signal = undefined) {
  const message = { jsonrpc: "2.0", id: 1, method, params };
  /** @param {string} reason @param {number} time */
  const pause = (reason, time) => new Promise((resolve) => {
    report(message, reason);
    setTimeout(resolve, time);
    signal?.addEventListener("abort", resolve);
  });
  try {
    for (;;) {
      const bearer = token();
      const answer = await post(message, bearer, signal);
      if (!answer) {
        connection.isLost = true;
        await pause("The server does not answer. Trying again…", RETRY_MS);
        continue;
      }
      const { response: { status, headers }, reply } = answer;
      const why = reply?.error?.message ?? `The server answered with status ${status}.`;
      if (status === 401 || (status === 403 && bearer)) {
        report(message);
        if (bearer === token()) await askForToken(why);
        continue;
      }
      admitted();
      if (status === 429 || (status === 503 && headers.has("retry-after"))) {
        const seconds = Number(headers.get("retry-after")) || 1;
        connection.isRateLimited ||= status === 429;
        await pause(`${status === 429 ? "This endpoint's rate limit is reached" : "The server is busy"}. Going on in ${seconds} s…`, seconds * 1000);
        continue;
      }
      answered(headers.get("x-ivd-component"));
      if (!reply?.result) throw new Refusal(why, status === 200 && reply.error?.code === UNAVAILABLE);
      return reply.result;
    }
  } finally {
    report(message);
  }
}

/** @param {string | null} digest */
function answered(digest) {
  if (digest) put(byId("component"), "Component ", code(digest));
  if (!connection.isLost) return;
  connection.isLost = false;
  connection.dispatchEvent(new Event("recovered"));
}
