// The checks before a message reaches the component: the web page, the token and the body.

/** The fewest characters of a token. Wrong guesses are not counted, so it must be long. */
const MIN_TOKEN_LENGTH = 16;

/** How long a client may go on sending a body that is refused. */
const LINGER_MILLISECONDS = 1000;

/** Why a request is turned away, with the cause and the remedy. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} why
   * @param {Record<string, string>} [headers]
   */
  constructor(status, why, headers = {}) {
    super(why);
    this.status = status;
    this.headers = headers;
  }
}

/**
 * A browser names its page in every POST, so this also stops one that rebinds its DNS name.
 * @param {string} origin
 * @param {string[]} allowed
 */
export function checkOrigin(origin, allowed) {
  const host = URL.canParse(origin) ? new URL(origin).hostname : "";
  const isLoopback = /^(localhost|\[::1\]|127(\.\d+){3})$/.test(host);
  if (!isLoopback && !allowed.some((it) => it.toLowerCase() === origin.toLowerCase())) {
    const why = "This Origin is not allowed. The operator can add it to `allowed_origins`, and pack again.";
    throw new Refusal(403, why);
  }
}

/**
 * With no token set it lets nobody in, so a deployment that lacks its secret publishes nothing.
 * @param {Request} request
 * @param {(name: string) => unknown} secret
 */
export async function checkToken(request, secret) {
  const token = String(secret("IVD_MCP_TOKEN") ?? "").trim();
  if (token === "" && String(secret("IVD_MCP_ANONYMOUS")) === "true") return;
  if (token.length < MIN_TOKEN_LENGTH) {
    const why =
      `This worker has no token. The operator must set the secret IVD_MCP_TOKEN to ${MIN_TOKEN_LENGTH} ` +
      "characters or more, or leave it out and set IVD_MCP_ANONYMOUS=true to let everyone in.";
    throw new Refusal(503, why);
  }
  const given = /^bearer +(\S.*)$/i.exec(request.headers.get("authorization") ?? "")?.[1];
  const challenge = 'Bearer realm="ivd-mcp"';
  if (given === undefined) {
    const why = "This endpoint needs a token. Send it as `Authorization: Bearer TOKEN`.";
    throw new Refusal(401, why, { "www-authenticate": challenge });
  }
  // Digests are compared, so the time that it takes tells nothing of the token.
  if ((await digest(given)) !== (await digest(token))) {
    const why = "This endpoint does not know the token. Ask its operator for one.";
    throw new Refusal(401, why, { "www-authenticate": `${challenge}, error="invalid_token"` });
  }
}

/** @param {string} text */
async function digest(text) {
  return new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text))).join();
}

/**
 * Stops at the first byte too many.
 * @param {Request} request
 * @param {{bodyBytes: number, bodyMilliseconds: number}} limits
 */
export async function readBody(request, { bodyBytes, bodyMilliseconds }) {
  const tooLarge = () => new Refusal(413, `The message is over ${bodyBytes.toLocaleString("en-US")} bytes. Send less.`);
  if (Number(request.headers.get("content-length")) > bodyBytes) throw tooLarge();
  const reader = (request.body ?? new Blob().stream()).getReader();
  const pieces = [];
  let [length, isLate] = [0, false];
  const timer = setTimeout(() => {
    isLate = true;
    reader.cancel().catch(() => {});
  }, bodyMilliseconds);
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      length += next.value.length;
      if (length > bodyBytes) break;
      pieces.push(next.value);
    }
  } catch {
    if (!isLate) throw new Refusal(400, "The body broke off. Send it again.");
  } finally {
    clearTimeout(timer);
    reader.releaseLock();
  }
  if (isLate) throw new Refusal(408, "The body took longer than `limits.client_time` to arrive. Send it again.");
  if (length > bodyBytes) throw tooLarge();
  if (length === 0) throw new Refusal(400, "The body is empty. Send one JSON-RPC message.");
  return new Uint8Array(await new Blob(pieces).arrayBuffer());
}

/**
 * Reads past a refused body. workerd would close on it, and the client would never see why.
 * @param {Request} request
 */
export async function skipBody({ body }) {
  if (!body) return;
  const reader = body.getReader();
  const timer = setTimeout(() => reader.cancel().catch(() => {}), LINGER_MILLISECONDS);
  const next = () => reader.read().catch(() => ({ done: true }));
  while (!(await next()).done);
  clearTimeout(timer);
}
