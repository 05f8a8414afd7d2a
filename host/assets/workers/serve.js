// Takes a request through the checks, and to a fresh instance of the packed component.

import { Refusal, checkOrigin, checkToken, readBody, skipBody } from "./gate.js";
import { IncomingRequest, ResponseOutparam } from "./wasi-http.js";
import { imports } from "./wasi.js";

/**
 * @typedef {object} Settings What `pack` took from the config.
 * @property {string} path
 * @property {string[]} allowedOrigins
 * @property {string} digest
 * @property {{bodyBytes: number, bodyMilliseconds: number, replyBytes: number}} limits
 *
 * @typedef {{incomingHandler: {handle(request: IncomingRequest, reply: ResponseOutparam): void}}} Instance
 * @typedef {(imports: object) => Instance} Instantiate
 */

/** The component sees no other, and so no credential. */
const SHOWN_HEADERS = /^(mcp-.*|accept-language|traceparent|tracestate)$/;

const INVALID_REQUEST = -32600;
const INTERNAL_ERROR = -32603;

/**
 * The handler that both workerd and `deno serve` take.
 * @param {Instantiate} instantiate
 * @param {Settings} settings
 */
export function serve(instantiate, settings) {
  return {
    /**
     * @param {Request} request
     * @param {Record<string, unknown>} bindings
     */
    async fetch(request, bindings) {
      const deno = Reflect.get(globalThis, "Deno");
      const secret = (/** @type {string} */ name) => (deno ? deno.env.get(name) : bindings[name]);
      const origin = request.headers.get("origin");
      let response;
      let page = "";
      try {
        if (origin !== null) checkOrigin(origin, settings.allowedOrigins);
        page = origin ?? "";
        response = preflight(request) ?? answer(instantiate, settings, request, await admit(request, settings, secret));
      } catch (refusal) {
        if (!(refusal instanceof Refusal)) throw refusal;
        await skipBody(request);
        const error = { code: INVALID_REQUEST, message: refusal.message };
        response = Response.json({ jsonrpc: "2.0", id: null, error }, { status: refusal.status, headers: refusal.headers });
      }
      if (page) {
        response.headers.set("access-control-allow-origin", page);
        response.headers.set("access-control-expose-headers", "mcp-protocol-version, www-authenticate, x-ivd-component");
        response.headers.append("vary", "origin");
      }
      return response;
    },
  };
}

/**
 * The answer to a browser that asks before it calls, if this is one. It carries no token.
 * @param {Request} request
 */
function preflight({ method, headers }) {
  if (method !== "OPTIONS" || !headers.has("origin") || !headers.has("access-control-request-method")) return undefined;
  const allowed = {
    "access-control-allow-methods": "POST, GET, DELETE",
    "access-control-allow-headers": headers.get("access-control-request-headers") ?? "",
    "access-control-max-age": "600",
  };
  return new Response(null, { status: 204, headers: allowed });
}

/**
 * Gives the body of a request that may be answered.
 * @param {Request} request
 * @param {Settings} settings
 * @param {(name: string) => unknown} secret
 */
async function admit(request, settings, secret) {
  const bare = (/** @type {string} */ path) => path.replace(/\/$/, "");
  if (bare(new URL(request.url).pathname) !== bare(settings.path)) {
    throw new Refusal(404, "No endpoint has this path. Check the URL.");
  }
  await checkToken(request, secret);
  if (request.method !== "POST") throw new Refusal(405, "Send MCP messages with POST.", { allow: "POST" });
  return readBody(request, settings.limits);
}

/**
 * The reply is taken whole, so a fault never reaches a client as half an answer.
 * @param {Instantiate} instantiate
 * @param {Settings} settings
 * @param {Request} request
 * @param {Uint8Array} body
 */
function answer(instantiate, settings, request, body) {
  let response;
  try {
    const reply = new ResponseOutparam();
    const headers = [...request.headers].filter(([name]) => SHOWN_HEADERS.test(name));
    const instance = instantiate(imports(settings.limits.replyBytes));
    instance.incomingHandler.handle(new IncomingRequest(headers, body), reply);
    response = reply.toResponse();
  } catch (fault) {
    console.error(`the component failed: ${fault}`);
    const message = "The server's tool component crashed. If this repeats, tell its operator.";
    const id = idOf(body);
    response =
      id === undefined
        ? new Response(null, { status: 202 })
        : Response.json({ jsonrpc: "2.0", id, error: { code: INTERNAL_ERROR, message } });
  }
  response.headers.set("x-ivd-component", settings.digest);
  return response;
}

/**
 * A notification has none.
 * @param {Uint8Array} body
 * @returns {unknown}
 */
function idOf(body) {
  try {
    return JSON.parse(new TextDecoder().decode(body)).id;
  } catch {
    return null;
  }
}
