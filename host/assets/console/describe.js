// Reads all of a table's description, which the tool cuts to a size that suits an agent.

import { call, tryCall } from "./mcp.js";

/** @typedef {Record<string, any>} Description */

const SECTIONS = ["default", "indexes", "triggers", "row_estimate", "codes", "generated_columns", "source"];
const CUT = /^(\w+) is cut after row (\d+) of (\d+)/;
const REFERRERS = /^references_in \D+(?:\d+ to )?(?:\d+ of )?(\d+)/;

/**
 * Every section is whole but `references_in`, which is the page at `offset`.
 * @param {string} table @param {number} offset @param {AbortSignal} signal @returns {Promise<Description>}
 */
export async function describe(table, offset, signal) {
  // The second needs the index, which may have failed.
  const [stated, indexed] = await Promise.all([
    call("ivd__describe_table", { table, offset, sections: SECTIONS }, signal),
    tryCall("ivd__describe_table", { table, sections: ["inferred", "family"] }, signal),
  ]);
  /** @type {string[]} */
  const notes = stated.notes ?? [];
  const result = { ...indexed, ...stated };

  /** @param {string[]} [cuts] */
  async function complete(cuts = []) {
    for (const [, section, next] of cuts.map((note) => note.match(CUT)).filter((cut) => cut !== null)) {
      const rest = await call("ivd__describe_table", { table, sections: [section], offset: Number(next) }, signal);
      for (const key of [section, `storage_${section}`]) result[key] &&= result[key].concat(rest[key]);
      if (section !== "references_in") await complete(rest.notes);
    }
  }
  await complete([...notes, ...(indexed?.notes ?? [])]);

  const total = notes.map((note) => note.match(REFERRERS)?.[1]).find(Boolean);
  return {
    ...result,
    referrerCount: Number(total ?? offset + (result.references_in?.length ?? 0)),
    notes: notes.filter((note) => !CUT.test(note) && !REFERRERS.test(note)),
  };
}
