// An editor for a query, with its problems marked in its text.

import { badge, code, counted, faint, grid, html, notes, put } from "./dom.js";
import { call } from "./mcp.js";
import { outlet } from "./outlet.js";
import { amend } from "./route.js";

/** @typedef {{ SEVERITY: string, MESSAGE: string, LINE?: number, POSITION?: number }} Problem */
/** @typedef {{ database: string, ok: boolean, problems: Problem[], columns?: Record<string, string>[], notes?: string[] }} Report */

const TYPING_PAUSE_MS = 500;

/** A name with its qualifiers, a text, or else one sign. */
const TOKEN = /^(?:(?:"[^"\n]*"|`[^`\n]*`|\[[^\]\n]*\]|[\p{L}\p{N}_$]+)\.?)+|^'[^'\n]*'|^\S/u;

/** @param {Problem} problem */
const tone = ({ SEVERITY }) => (SEVERITY === "error" ? "bad" : SEVERITY === "warning" ? "doubt" : "");

/** @type {import("./route.js").Page} */
export async function checkPage({ sql = "" }, page) {
  const field = html("textarea", { "aria-label": "SQL", placeholder: "SELECT …", spellcheck: "false", autocapitalize: "off" }, sql);
  // A text area cannot hold marks, so a copy of its text lies behind it.
  const [backdrop, result] = [html("pre", { "aria-hidden": "true" }, sql), html("div", { "aria-live": "polite" })];
  let typing = 0;
  const check = outlet(result, async (signal) => {
    clearTimeout(typing);
    const text = field.value;
    if (!text.trim()) return undefined;
    /** @type {Report} */
    const answer = await call("ivd__check_sql", { sql: text }, signal);
    if (text === field.value) put(backdrop, marked(text, answer.problems));
    return report(answer, (problem) => {
      field.focus();
      field.setSelectionRange(...span(text, problem));
    });
  }, page);
  field.addEventListener("input", () => {
    put(backdrop, field.value);
    amend({ sql: field.value });
    result.ariaBusy = "true";
    clearTimeout(typing);
    typing = setTimeout(check, TYPING_PAUSE_MS);
  });
  await check();
  const about = faint("The query is checked against the catalog as you type. It is never run.");
  return { title: "Check SQL", content: [html("h1", {}, "Check SQL"), about, html("div", { class: "editor" }, backdrop, field), result] };
}

/** Where a problem starts and ends. The tool counts characters, and JavaScript their UTF-16 units. @param {string} sql @param {Problem} problem @returns {[number, number]} */
function span(sql, { LINE = 1, POSITION = 1 }) {
  const lines = sql.split("\n");
  const before = [...lines.slice(0, LINE - 1), [...(lines[LINE - 1] ?? "")].slice(0, POSITION - 1).join("")].join("\n").length;
  // What is missing at the end is marked on the last sign.
  const start = Math.max(0, Math.min(before, sql.trimEnd().length - 1));
  return [start, start + (sql.slice(start).match(TOKEN)?.[0].length ?? 1)];
}

/** @param {string} sql @param {Problem[]} problems */
export function marked(sql, problems) {
  const marks = problems.filter((it) => it.LINE).map((problem) => ({ problem, at: span(sql, problem) })).sort((a, b) => a.at[0] - b.at[0]);
  let done = 0;
  const pieces = marks.map(({ problem, at: [start, end] }) => start >= done &&
    [sql.slice(done, start), html("mark", { class: tone(problem), title: problem.MESSAGE }, sql.slice(start, (done = end)))]);
  return [pieces, sql.slice(done)];
}

/** The result of `ivd__check_sql`. @param {Report} report @param {(problem: Problem) => void} [goTo] */
export function report({ database, ok, problems, columns = [], notes: remarks }, goTo) {
  const counts = [["error", "error"], ["warning", "warning"], ["unchecked", "unchecked part"]].flatMap(([severity, noun]) => {
    const count = problems.filter((it) => it.SEVERITY === severity).length;
    return count ? [counted(count, noun)] : [];
  });
  /** @param {Problem} problem */
  const item = (problem) => html("li", {}, badge(problem.SEVERITY, tone(problem)), html("span", {}, problem.MESSAGE),
    problem.LINE && (goTo ? html("button", { click: () => goTo(problem) }, `Line ${problem.LINE}`) : html("small", {}, `Line ${problem.LINE}`)));
  return [
    html("p", { class: `note verdict ${!ok ? "bad" : counts.length ? "doubt" : "good"}` }, `${counts.join(", ") || "No problems found"} on ${database}`),
    problems.length > 0 && html("ul", { class: "problems" }, problems.map(item)),
    notes(remarks),
    grid("It returns", ["Column", "Type"], columns.map((it) => [code(it.COLUMN_NAME) ?? "(no name)", code(it.DATA_TYPE)])),
  ];
}
