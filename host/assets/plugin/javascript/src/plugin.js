// The tools of this plugin.

import { findTable, joins, quote, quoteTable } from "ivd:mcp/toolkit@0.1.0";
import { exportTools, openCatalog } from "./ivd.js";

export const tools = exportTools({
  name: "ivd__my_plugin_select",
  description: "Writes a SELECT of a table's columns, and the joins to what it refers to.",
  parameters: { table: { type: "string", description: "A table or view." } },
  required: ["table"],
  run(args) {
    const catalog = openCatalog(args);
    const table = findTable(catalog, args.table);
    const names = catalog.columns(table.id).map((column) => quote(catalog, column.name));
    return {
      select: `SELECT ${names.join(", ")} FROM ${quoteTable(catalog, table)}`,
      joins: joins(catalog, table.id)
        .filter((join) => join.outgoing && !join.guess && join.other.id !== table.id)
        .map((join) => `JOIN ${quoteTable(catalog, join.other)} ON ${join.condition}`),
    };
  },
});
