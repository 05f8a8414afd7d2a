// Turns plain objects into the `tools` that `wit/tools.wit` asks a plugin to export.

import { Catalog } from "ivd:mcp/catalog-query@0.1.0";
import { log } from "ivd:mcp/endpoint@0.1.0";

// The engine's own would stop the plugin without a word.
globalThis.fetch = () => Promise.reject(new TypeError("a plugin has no network to fetch from"));

/**
 * What a model sees of a tool, and what answers its calls.
 * @typedef {object} Tool
 * @property {string} name It starts with `ivd__` if the tool needs a database, and else with `help_`.
 * @property {string} [title] For people.
 * @property {string} description For a model that has never seen the database.
 * @property {Record<string, object>} [parameters] The JSON Schema of each argument, by name. The
 *   server checks calls against them.
 * @property {string[]} [required] The arguments that a call must have.
 * @property {(args: Record<string, any>) => unknown} run A string is the result's text, and any
 *   other value is written as JSON. It may be async.
 */

/**
 * An error for the model to read, as those of the toolkit are. Any other exception is a fault,
 * which can roll the plugin back.
 */
export class ToolError extends Error {
  /** @param {string} message */
  constructor(message) {
    super(message);
    // The bindings make this the error of a WIT result.
    this.payload = message;
  }
}

/**
 * The catalog that a call of an `ivd__` tool is about.
 * @param {Record<string, any>} args
 */
export function openCatalog(args) {
  return Catalog.open(args.database);
}

/** @param {Tool[]} tools */
export function exportTools(...tools) {
  return {
    listTools: () =>
      tools.map(({ name, title, description, parameters = {}, required = [] }) => {
        const inputSchema = JSON.stringify({ type: "object", properties: parameters, required });
        return { name, title, description, inputSchema };
      }),

    /**
     * @param {string} name
     * @param {string} args
     */
    async callTool(name, args) {
      const tool = tools.find((tool) => tool.name === name);
      if (!tool) throw new ToolError(`There is no tool ${name}.`);
      try {
        const result = await tool.run(JSON.parse(args));
        if (result === undefined) throw new TypeError(`run() of ${name} returned nothing`);
        return typeof result === "string" ? result : JSON.stringify(result, writeBigInt);
      } catch (error) {
        // The bindings would lose it. The server tells the caller the last error in the log.
        if (error instanceof Error && !("payload" in error)) {
          log("warn", error.stack ?? "");
          log("error", String(error));
        }
        throw error;
      }
    },
  };
}

/**
 * A WIT `u64`, such as a table's row estimate, is a BigInt, which JSON refuses.
 * @param {string} _key
 * @param {unknown} value
 */
function writeBigInt(_key, value) {
  return typeof value === "bigint" ? Number(value) : value;
}
