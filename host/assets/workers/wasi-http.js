// `wasi:http/types`, as far as a handler needs it to read one POST and to answer it.

import { InputStream, OutputStream } from "./wasi-io.js";

/** @typedef {[string, Uint8Array]} Field */

export class Fields {
  /** @type {Field[]} */
  list = [];

  /** @param {Field[]} list */
  static fromList(list) {
    const fields = new Fields();
    for (const [name, value] of list) fields.append(name, value);
    return fields;
  }

  /** @param {string} name */
  get(name) {
    return this.list.filter((field) => field[0] === name.toLowerCase()).map((field) => field[1]);
  }

  /** @param {string} name */
  has(name) {
    return this.get(name).length > 0;
  }

  /**
   * @param {string} name
   * @param {Uint8Array[]} values
   */
  set(name, values) {
    this.delete(name);
    for (const value of values) this.append(name, value);
  }

  /** @param {string} name */
  delete(name) {
    this.list = this.list.filter((field) => field[0] !== name.toLowerCase());
  }

  /**
   * @param {string} name
   * @param {Uint8Array} value
   */
  append(name, value) {
    this.list.push([name.toLowerCase(), value.slice()]);
  }

  entries() {
    return this.list;
  }

  clone() {
    return Fields.fromList(this.list);
  }
}

export class IncomingBody {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.stream = () => new InputStream(bytes);
  }
}

export class IncomingRequest {
  /**
   * @param {[string, string][]} headers
   * @param {Uint8Array} body
   */
  constructor(headers, body) {
    // A header's value is a string of bytes.
    const bytes = (/** @type {string} */ value) => Uint8Array.from(value, (it) => it.charCodeAt(0));
    this.headers = () => Fields.fromList(headers.map(([name, value]) => [name, bytes(value)]));
    this.consume = () => new IncomingBody(body);
  }

  method() {
    return { tag: "post" };
  }

  scheme() {
    return { tag: "HTTP" };
  }

  authority() {
    return "localhost";
  }

  pathWithQuery() {
    return "/";
  }
}

export class OutgoingBody {
  /** @type {Uint8Array<ArrayBuffer>[]} */
  pieces = [];
  length = 0;
  maxLength = 0;
  isFinished = false;

  /** @param {OutgoingBody} body */
  static finish(body) {
    body.isFinished = true;
  }

  write() {
    return new OutputStream((bytes) => {
      this.length += bytes.length;
      if (this.length > this.maxLength) throw new Error("its reply is over `limits.reply`");
      this.pieces.push(bytes.slice());
    });
  }
}

export class OutgoingResponse {
  status = 200;
  content = new OutgoingBody();

  /** @param {Fields} fields */
  constructor(fields) {
    this.headers = () => fields.clone();
  }

  statusCode() {
    return this.status;
  }

  /** @param {number} status */
  setStatusCode(status) {
    this.status = status;
  }

  body() {
    return this.content;
  }
}

export class ResponseOutparam {
  /** @type {OutgoingResponse | undefined} */
  response;

  /**
   * @param {ResponseOutparam} outparam
   * @param {{tag: string, val: OutgoingResponse}} result
   */
  static set(outparam, result) {
    if (result.tag === "ok") outparam.response = result.val;
  }

  /** Of the guest's headers only MCP's own are passed on: the reply is JSON, or empty. */
  toResponse() {
    if (!this.response) throw new Error("it returned without a reply");
    const { status, content } = this.response;
    const headers = new Headers();
    for (const [name, value] of this.response.headers().entries()) {
      if (name.startsWith("mcp-")) headers.append(name, String.fromCharCode(...value));
    }
    if (content.length === 0) return new Response(null, { status, headers });
    if (!content.isFinished) throw new Error("it left its reply unfinished");
    headers.set("content-type", "application/json");
    return new Response(new Blob(content.pieces), { status, headers });
  }
}
