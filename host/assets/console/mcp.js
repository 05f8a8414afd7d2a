// The console's only source: the endpoint's tools, as any MCP client sees them.

import { Refusal, request } from "./connection.js";
import { amend, current } from "./route.js";

/** @typedef {{ type?: string | string[], items?: Property, enum?: unknown[], default?: unknown, description?: string, minimum?: number, maximum?: number }} Property */
/** @typedef {{ name: string, title?: string, description?: string, inputSchema: { properties?: Record<string, Property>, required?: string[] } }} Tool */
/** @typedef {{ name: string, args: object, text: string, signal: AbortSignal }} Call */

/** @type {Tool[] | undefined} */
let tools;

/** @param {AbortSignal} [signal] @returns {Promise<Tool[]>} */
export const listTools = async (signal) => (tools = (await request("tools/list", {}, signal)).tools);

/** @param {AbortSignal} signal */
export const knownTools = async (signal) => tools ?? listTools(signal);

/** An endpoint or a role may lack any tool. @param {string} name */
export const offers = (name) => tools?.some((tool) => tool.name === name) ?? false;

/** @type {Call[]} */
let calls = [];

/** The calls that the page now shows. A part's signal is aborted when the part is replaced. */
export const shownCalls = () => (calls = calls.filter((it) => !it.signal.aborted));

/** @param {string} name @param {object} args @param {AbortSignal} [signal] @returns {Promise<string>} */
export async function callForText(name, args, signal) {
  if (!offers(name)) throw new Refusal(`This endpoint does not offer the tool ${name}.`);
  /** @type {{ content: { text?: string }[], isError?: boolean }} */
  const result = await request("tools/call", { name, arguments: args }, signal);
  const text = result.content.map((block) => block.text ?? "").join("\n");
  if (signal) shownCalls().push({ name, args, text, signal });
  if (result.isError) throw new Refusal(text);
  return text;
}

/**
 * Asks about the address's database. An address with none is given the one that answered, since
 * the default may be another by the time that its link is opened.
 * @param {string} name @param {object} args @param {AbortSignal} [signal]
 */
export async function call(name, args, signal) {
  const result = JSON.parse(await callForText(name, { ...args, database: current().query.database }, signal));
  if (!current().query.database) amend({ database: result.database });
  return result;
}

/** For what a page can do without. @type {typeof call} */
export const tryCall = (name, args, signal) => call(name, args, signal).catch(() => signal?.throwIfAborted());

/** A result, or nothing where it is plain text. @param {string} text */
export function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
