// Any tool's result: laid out for a person, or exactly as an agent gets it.

import { code, copyable, counted, faint, html, table } from "./dom.js";
import { parsed, shownCalls } from "./mcp.js";
import { tableLink } from "./route.js";

/** The keys under which the built-in tools name a table. */
const TABLE_KEYS = ["table_name", "TABLE_NAME", "REFERENCED_TABLE", "REFERENCED_VIEW"];
/** More would not fit side by side. */
const MOST_COLUMNS = 6;

/** @param {unknown} value @returns {value is Record<string, unknown>} */
const isRecord = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** A list of flat rows is a table, and a text of several lines can be copied. @param {unknown} value @param {string} [key] @returns {import("./dom.js").Child} */
export function laidOut(value, key = "") {
  if (typeof value === "string") return TABLE_KEYS.includes(key) ? tableLink(value) : value.includes("\n") ? copyable(value) : value;
  if (isRecord(value)) return html("dl", {}, Object.entries(value).map(([name, it]) => [html("dt", {}, name), html("dd", {}, laidOut(it, name))]));
  if (!Array.isArray(value)) return value !== undefined && code(JSON.stringify(value));
  if (value.length === 0) return html("small", {}, "none");
  const keys = value.every(isRecord) ? [...new Set(value.flatMap(Object.keys))] : [];
  if (keys.length === 0 || keys.length > MOST_COLUMNS) return html("ul", { class: "values" }, value.map((it) => html("li", {}, laidOut(it))));
  return table(keys, value.map((row) => keys.map((name) => laidOut(row[name], name))));
}

/** The calls behind the page. Copy gives the exact text, which is shown indented. */
export function transcript() {
  const calls = shownCalls().map(({ name, args, text }) => html("section", {},
    html("h3", { class: "name" }, name, html("small", {}, counted(new Blob([text]).size, "byte"))),
    faint(code(JSON.stringify(args))),
    copyable(text, JSON.stringify(parsed(text), null, 2))));
  return calls.length > 0 ? calls : faint("This page has called no tool yet.");
}
