// The first page, a map of subjects, and the plain list of tables.

import { badge, counted, faint, html, notes, section, table } from "./dom.js";
import { call, offers } from "./mcp.js";
import { href, pager, tableLink } from "./route.js";

/** @typedef {{ area: string, total: number, tables: string[] }} Area */
/** @typedef {{ database: string, dialect: string, total: number, habits?: string[], areas: Area[], descriptions?: Record<string, string>, truncated: boolean, notes?: string[] }} Overview */

const TABLES_A_CARD = 6;
const TABLES_A_PAGE = 100;
const OTHER = "(other)";

/** @type {import("./route.js").Page} */
export async function overviewPage(query, signal) {
  if (!offers("ivd__overview")) {
    if (offers("ivd__list_tables")) return tablesPage(query, signal);
    const tools = html("a", { href: href("tools") }, "See the tools that it has.");
    return { title: "Console", content: [html("h1", {}, "Console"), faint("This endpoint offers no map or list of tables. ", tools)] };
  }
  /** @type {Overview} */
  const map = await call("ivd__overview", { area: query.area }, signal);
  const title = query.area ? subject(query.area) : map.database;
  const size = `${counted(map.total, "table")} in ${query.area ? "this subject" : counted(map.areas.length, "subject")}, the most central first`;
  const hasCopies = map.habits?.some((habit) => habit.includes("One copy of each is shown"));
  const all = offers("ivd__list_tables") && (map.truncated || hasCopies) && [" ", html("a", { href: href("tables") }, "List all tables by name.")];
  const content = [
    html("h1", {}, title, badge(map.dialect)),
    faint(map.total ? `${size}.` : "There are no tables.", hasCopies && " The copies of a table count as one.", all),
    notes(map.notes?.filter((note) => !note.includes("most central tables"))),
    html("div", { class: query.area ? "area" : "map" }, map.areas.map((area) => card(area, map, query.area ? Infinity : TABLES_A_CARD))),
    map.habits && section("How this schema is written", html("ul", { class: "habits" }, map.habits.map((habit) => html("li", {}, habit)))),
  ];
  return { title, content };
}

/** @param {string} area */
const subject = (area) => (area === OTHER ? "Other tables" : area);

/** @param {Area} area @param {Overview} map @param {number} room */
function card({ area, total, tables }, map, room) {
  const [shown, descriptions] = [tables.slice(0, room), new Map(Object.entries(map.descriptions ?? {}))];
  const rows = shown.map((name) => html("li", { class: "hit" }, tableLink(name), html("small", { title: descriptions.get(name) }, descriptions.get(name))));
  const more = total > shown.length && `${(total - shown.length).toLocaleString("en")} more`;
  return html("section", { class: "card" },
    room < Infinity && html("h2", {}, subject(area), html("small", {}, counted(total, "table"))),
    html("ul", {}, rows),
    more && (room === Infinity ? faint(more) : html("a", { href: href("", { area }) }, more)));
}

/** @type {import("./route.js").Page} */
export async function tablesPage({ offset }, signal) {
  /** @type {{ database: string, total: number, tables: Record<string, string>[], notes?: string[] }} */
  const list = await call("ivd__list_tables", { offset, limit: TABLES_A_PAGE }, signal);
  const rows = list.tables.map(({ TABLE_NAME, TABLE_TYPE, DESCRIPTION }) =>
    [html("span", { class: "hit" }, tableLink(TABLE_NAME), TABLE_TYPE !== "TABLE" && badge(TABLE_TYPE.toLowerCase())), DESCRIPTION]);
  const content = [
    html("h1", {}, "Tables"),
    faint(`${list.database} has ${counted(list.total, "table")}, counting views.`),
    notes(list.notes),
    rows.length > 0 && table(["Name", "Description"], rows),
    pager(TABLES_A_PAGE, list.total),
  ];
  return { title: "Tables", content };
}
