// All that the component may import: HTTP, clocks and random bytes, and an empty process around them.

import * as http from "./wasi-http.js";
import { InputStream, OutputStream, Pollable, poll } from "./wasi-io.js";

/** `getRandomValues` fills no more at once. */
const RANDOM_BYTES = 65536;

const nanoseconds = () => BigInt(Math.round(performance.now() * 1e6));
const randomU64 = () => crypto.getRandomValues(new BigUint64Array(1))[0];
const nothing = () => undefined;

/** @param {bigint} length */
function randomBytes(length) {
  const bytes = new Uint8Array(Number(length));
  for (let at = 0; at < bytes.length; at += RANDOM_BYTES) crypto.getRandomValues(bytes.subarray(at, at + RANDOM_BYTES));
  return bytes;
}

const OFFERED = {
  "wasi:io/poll": { Pollable, poll },
  "wasi:io/streams": { InputStream, OutputStream },
  "wasi:clocks/monotonic-clock": {
    now: nanoseconds,
    resolution: () => 1_000_000n,
    subscribeInstant: (/** @type {bigint} */ when) => new Pollable(when <= nanoseconds()),
    subscribeDuration: (/** @type {bigint} */ time) => new Pollable(time < 1_000_000n),
  },
  "wasi:clocks/wall-clock": {
    now: (now = Date.now()) => ({ seconds: BigInt(Math.floor(now / 1000)), nanoseconds: (now % 1000) * 1e6 }),
    resolution: () => ({ seconds: 0n, nanoseconds: 1e6 }),
  },
  "wasi:random/random": { getRandomBytes: randomBytes, getRandomU64: randomU64 },
  "wasi:random/insecure": { getInsecureRandomBytes: randomBytes, getInsecureRandomU64: randomU64 },
  "wasi:random/insecure-seed": { insecureSeed: () => [randomU64(), randomU64()] },
  "wasi:cli/environment": { getEnvironment: () => [], getArguments: () => [], initialCwd: nothing },
  "wasi:cli/stdin": { getStdin: () => new InputStream() },
  "wasi:cli/stdout": { getStdout: () => new OutputStream() },
  "wasi:cli/stderr": { getStderr: () => new OutputStream() },
  "wasi:cli/terminal-stdin": { getTerminalStdin: nothing },
  "wasi:cli/terminal-stdout": { getTerminalStdout: nothing },
  "wasi:cli/terminal-stderr": { getTerminalStderr: nothing },
  "wasi:filesystem/preopens": { getDirectories: () => [] },
};

/**
 * The imports of one instance. Toolchains import much that they never call, such as sockets, so
 * every other name is there too, as a function that traps.
 * @param {number} replyBytes
 */
export function imports(replyBytes) {
  class OutgoingResponse extends http.OutgoingResponse {
    body() {
      return Object.assign(super.body(), { maxLength: replyBytes });
    }
  }
  /** @type {Record<string, object>} */
  const offered = { ...OFFERED, "wasi:http/types": { ...http, OutgoingResponse } };
  const orTrap = (/** @type {string} */ name) =>
    new Proxy(offered[name] ?? {}, {
      get: (members, member) =>
        Reflect.get(members, member) ??
        function () {
          throw new Error(`it called ${String(member)} of ${name}, which a worker does not offer`);
        },
    });
  return new Proxy({}, { get: (_, name) => orTrap(String(name)) });
}
