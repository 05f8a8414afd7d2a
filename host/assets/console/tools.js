// A form for each tool, made from its schema, so a plugin's tool needs nothing here.

import { marked, report } from "./check.js";
import { connection } from "./connection.js";
import { copyable, failure, faint, html, notes, put } from "./dom.js";
import { joinPanel, joined } from "./join.js";
import { callForText, listTools, parsed } from "./mcp.js";
import { outlet } from "./outlet.js";
import { laidOut } from "./result.js";
import { amend, current, href } from "./route.js";
import { ranking } from "./search.js";

/** @typedef {import("./mcp.js").Tool} Tool */
/** @typedef {import("./mcp.js").Property} Property */

/** Sets a tool's arguments apart from the page's own in its address. */
const ARGUMENT = "arg.";
const SWAP_CHECK_MS = 5000;

/** @type {import("./route.js").Page} */
export async function toolsPage(query, page) {
  const [menu, body] = [html("nav", { "aria-label": "Tools" }), html("div")];
  let [listed, shown, title] = ["", "", "Tools"];
  async function show() {
    const tools = await listTools(page);
    if (listed === JSON.stringify(tools)) return;
    const tool = query.tool ? tools.find((it) => it.name === query.tool) : tools[0];
    put(menu, tools.map((it) => html("a", { class: "name", href: href("tools", { tool: it.name }), "aria-current": it === tool && "page" }, it.name)));
    if (shown !== JSON.stringify(tool)) put(body, tool ? await toolView(tool, page) : failure("This endpoint does not offer that tool."));
    [listed, shown, title] = [JSON.stringify(tools), JSON.stringify(tool), tool?.name ?? title];
  }
  await show();
  // Whoever writes a tool sees it arrive. Under a rate limit, the requests are better spent on calls.
  const watch = () => setTimeout(async () => {
    if (!document.hidden && !connection.isRateLimited) await show().catch(() => {});
    if (!page.aborted) watch();
  }, SWAP_CHECK_MS);
  watch();
  return { title, content: html("div", { class: "tools" }, body, menu) };
}

/** @param {Tool} tool @param {AbortSignal} page */
async function toolView(tool, page) {
  const result = html("section", { class: "result", "aria-label": "Result", tabindex: -1 });
  // A tool that fails is run again only by hand: its faults may count against it.
  const refresh = outlet(result, (signal) => run(tool, signal).catch(failure), page);
  const { properties = {}, required = [] } = tool.inputSchema;
  const fields = Object.entries(properties).map(([name, property]) => {
    const control = Object.assign(input(name, property), { required: required.includes(name), value: given(name) ?? "" });
    control.addEventListener("input", () => amend({ [ARGUMENT + name]: control.value, run: "" }));
    const hint = `${property.description ?? ""}${typeOf(property) === "array" ? " Put commas between them, or write JSON." : ""}`;
    return html("label", {}, html("span", { class: "name" }, name, control.required && " *"), control, html("small", {}, hint));
  });
  /** @param {Event} event */
  async function submit(event) {
    event.preventDefault();
    amend({ tool: tool.name, run: 1 });
    if (!(await refresh())) return;
    result.scrollIntoView();
    result.focus({ preventScroll: true });
  }
  if (current().query.run && (await refresh())) result.classList.add("target");
  const form = html("form", { submit }, fields, html("button", { class: "primary" }, "Run"));
  return [html("h1", { class: "name" }, tool.name), faint(tool.description), form, result];
}

/** @param {string} name */
const given = (name, { query } = current()) => query[ARGUMENT + name] ?? (name === "database" ? query.database : undefined);

/** An empty field already stands for null. A choice of other types gets a plain field. @param {Property} property */
function typeOf({ type }) {
  const types = [type].flat().filter((it) => it !== "null");
  return types.length === 1 ? types[0] : types.find((it) => it === "string");
}

/** @param {string} name @param {Property} property */
function input(name, property) {
  const [type, { minimum: min, maximum: max, default: preset }] = [typeOf(property), property];
  const choices = type === "boolean" ? [true, false] : property.enum?.filter((it) => it !== null);
  const placeholder = typeof preset === "string" ? preset : JSON.stringify(preset ?? undefined);
  if (choices) return html("select", {}, ["", ...choices].map((word) => html("option", {}, String(word))));
  if (name === "sql" || type === "object") return html("textarea", { rows: 5, spellcheck: "false", placeholder });
  const isNumber = type === "integer" || type === "number";
  return html("input", { type: isNumber ? "number" : "text", step: type === "number" && "any", min, max, placeholder });
}

/** What is no JSON goes as text, and the tool says what it wanted. @param {string} text @param {Property} property @returns {unknown} */
function typed(text, property) {
  const [type, { items = { type: "string" } }] = [typeOf(property), property];
  if (type === "string" || property.enum?.includes(text)) return text;
  const value = parsed(text);
  return type === "array" && !Array.isArray(value) ? text.split(",").map((item) => typed(item.trim(), items)) : (value ?? text);
}

/** @param {Tool} tool @param {AbortSignal} signal */
async function run({ name: tool, inputSchema: { properties = {} } }, signal) {
  const args = Object.fromEntries(Object.entries(properties).flatMap(([name, property]) => {
    const text = given(name);
    return text ? [[name, typed(text, property)]] : [];
  }));
  const text = await callForText(tool, args, signal);
  const result = parsed(text);
  // Its links must lead into the database that it is about.
  if (typeof args.database === "string") amend({ database: args.database });
  if (tool === "ivd__find_tables" && result?.tables) return joinPanel(html("div", {}, notes(result.notes), ranking(result)), signal);
  if (tool === "ivd__join_path" && result?.paths) return joined(result);
  if (tool === "ivd__check_sql" && result?.problems) return [html("pre", {}, marked(String(args.sql), result.problems)), report(result)];
  return typeof result === "object" ? laidOut(result) : copyable(text);
}
