// Ticked tables, and their join: drawn, and ready to copy.

import { badge, code, copyable, counted, faint, html, notes, put, section } from "./dom.js";
import { call, offers } from "./mcp.js";
import { outlet } from "./outlet.js";
import { amend, current, href, tableLink } from "./route.js";

/** @typedef {{ table: string, alias?: string, origin: string, cardinality: string, description?: string }} Step */
/** @typedef {{ sql: string, where?: string, tables: string[], joins: Step[], notes?: string[] }} Path */
/** @typedef {{ paths: Path[], unreached?: string[], candidates?: { on: string, reason: string }[], notes?: string[] }} Joined */

/** As `ivd__join_path` has it. */
const MOST_TABLES = 10;

/** @type {Record<string, string>} */
const ORIGINS = { foreign_key: "foreign key", ref_table: "declared", sql: "seen in SQL" };

/** A name or a text in any dialect's quotes, or a bare word. */
const WORD = /(?:"[^"]*")+|(?:`[^`]*`)+|(?:'[^']*')+|\[(?:\]\]|[^\]])*\]|[^\s.=&()]+/g;

/** @returns {string[]} */
const ticked = () => current().query.join?.split("\n") ?? [];

/** A box that takes a table into the join. @param {string} name */
export const tick = (name) =>
  offers("ivd__join_path") && html("input", { type: "checkbox", value: name, checked: ticked().includes(name), "aria-label": `Join ${name}` });

/** Sets the join of the ticked tables beside the results that have their boxes. @param {HTMLElement} results @param {AbortSignal} page */
export async function joinPanel(results, page) {
  if (!offers("ivd__join_path")) return results;
  const [chosen, drawn] = [html("div", { class: "chips" }), html("div", { "aria-live": "polite" })];
  const panel = html("aside", { class: "card", "aria-label": "Join", tabindex: -1 }, html("h2", {}, "Join"), chosen, drawn);
  const jump = html("button", { class: "primary jump", click: () => (panel.scrollIntoView(), panel.focus()) });
  const refresh = outlet(drawn, async (signal) => {
    const tables = ticked();
    if (tables.length < 2) return faint(tables.length ? "Tick one more table." : "Tick two or more tables to see how they join.");
    if (tables.length > MOST_TABLES) return faint(`A join takes at most ${MOST_TABLES} tables. Untick some.`);
    return joined(await call("ivd__join_path", { tables }, signal));
  }, page);

  function show() {
    const tables = ticked();
    for (const box of results.querySelectorAll("input")) box.checked = tables.includes(box.value);
    put(chosen, tables.map((name) =>
      html("button", { class: "name", "aria-label": `Remove ${name}`, click: () => (choose(name, false), panel.focus()) }, name, " ×")));
    put(jump, `See the join of ${counted(tables.length, "table")}`).hidden = tables.length < 2;
    return refresh();
  }
  /** @param {string} name @param {boolean} isWanted */
  function choose(name, isWanted) {
    amend({ join: [...ticked().filter((it) => it !== name), ...(isWanted ? [name] : [])].join("\n") });
    show();
  }
  results.addEventListener("change", ({ target }) => target instanceof HTMLInputElement && choose(target.value, target.checked));
  results.append(jump);
  await show();
  return html("div", { class: "beside" }, results, panel);
}

/** The result of `ivd__join_path`. @param {Joined} result */
export function joined({ paths, unreached, candidates, notes: remarks }) {
  const [best, ...others] = paths;
  return [
    unreached && html("p", { class: "note doubt" }, `No join reaches ${unreached.join(", ")}.`),
    best && path(best),
    notes(remarks),
    candidates && section("Columns that might join", candidates.map((it) => html("p", {}, code(it.on), " ", badge("guess", "doubt"), faint(it.reason)))),
    others.map((other) => html("details", {}, html("summary", {}, `Or ${difference(other, paths)}`), path(other))),
  ];
}

/** Its tables that the best path lacks, and its conditions that the first path through those lacks. @param {Path} other @param {Path[]} paths */
function difference(other, paths) {
  const through = (/** @type {Path} */ { tables }) => tables.filter((table) => !paths[0].tables.includes(table)).join(", ");
  const first = paths.find((it) => through(it) === through(other)) ?? other;
  const conditions = cutBefore("JOIN", other.sql).filter((line) => !first.sql.includes(line)).map((line) => cutBefore("ON", line)[1]);
  return [through(other) && `through ${through(other)}`, ...conditions].join(" ").trim() || "another way";
}

/** @param {Path} path */
function path({ sql, where, tables, joins, notes: remarks }) {
  const lines = cutBefore("JOIN", sql);
  const clause = [...lines, ...(where ? [`WHERE ${where}`] : [])].join("\n");
  return html("div", { class: "path" },
    tree(lines, tables, joins),
    copyable(clause),
    offers("ivd__check_sql") && html("a", { class: "button primary", href: href("check", { sql: `SELECT *\n${clause}` }) }, "Write a query on it"),
    notes(remarks?.filter((note) => !note.startsWith("Rows count only"))));
}

/** @param {string} keyword @param {string} sql */
function cutBefore(keyword, sql) {
  const starts = [...sql.matchAll(WORD)].filter((word) => word[0] === keyword).map((word) => word.index);
  return [0, ...starts].map((start, at) => sql.slice(start, starts[at]).trimEnd());
}

/** Hangs each table under the earlier one that its condition names. @param {string[]} lines @param {string[]} tables @param {Step[]} joins */
function tree(lines, tables, joins) {
  /** By the name that conditions use. @type {Map<string | undefined, HTMLElement>} */
  const branches = new Map();
  const root = html("ul", { class: "tree", "aria-label": "How the tables join" });
  lines.forEach((line, at) => {
    const [[source, on = ""], step, below] = [cutBefore("ON", line), joins[at - 1], html("ul")];
    const [, left, , right] = on.match(WORD) ?? [];
    const isGuess = step?.origin === "guess";
    const facts = step && [
      badge(step.cardinality.replaceAll("-", " "), step.cardinality.endsWith("many") ? "doubt" : ""),
      badge(ORIGINS[step.origin] ?? step.origin, isGuess ? "doubt" : ""),
      html("small", {}, code(on.slice("ON ".length))),
      step.description && html("small", {}, step.description),
    ];
    const node = html("div", { class: "node" }, tableLink(tables[at]), code(step?.alias), facts);
    (branches.get(left) ?? branches.get(right) ?? root).append(html("li", { class: isGuess && "guess" }, node, below));
    branches.set(source.match(WORD)?.at(-1), below);
  });
  return root;
}
