// `wasi:io` over bytes that are all in memory, so nothing ever has to wait.

/** What a stream takes in one write. */
const ROOM = 1n << 20n;

export class Pollable {
  /** @param {boolean} [isReady] False for a timer, which cannot run out while the guest runs. */
  constructor(isReady = true) {
    this.isReady = isReady;
  }

  ready() {
    return this.isReady;
  }

  block() {
    poll([this]);
  }
}

/** @param {Pollable[]} pollables */
export function poll(pollables) {
  const ready = pollables.flatMap((it, index) => (it.ready() ? [index] : []));
  if (ready.length === 0) throw new Error("it tried to sleep, which a worker cannot do");
  return Uint32Array.from(ready);
}

export class InputStream {
  /** @param {Uint8Array} [bytes] */
  constructor(bytes = new Uint8Array()) {
    this.rest = bytes;
  }

  /** @param {bigint} length */
  read(length) {
    // jco takes an error's `payload` as the function's own `err` result.
    if (this.rest.length === 0) throw Object.assign(new Error("closed"), { payload: { tag: "closed" } });
    const piece = this.rest.subarray(0, Number(length));
    this.rest = this.rest.subarray(piece.length);
    return piece;
  }

  /** @param {bigint} length */
  blockingRead(length) {
    return this.read(length);
  }

  subscribe() {
    return new Pollable();
  }
}

export class OutputStream {
  /** @param {(bytes: Uint8Array) => void} [take] The bytes are the guest's own, and will change. */
  constructor(take = () => {}) {
    this.write = take;
    this.blockingWriteAndFlush = take;
  }

  checkWrite() {
    return ROOM;
  }

  flush() {}

  blockingFlush() {}

  subscribe() {
    return new Pollable();
  }
}
