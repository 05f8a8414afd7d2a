// What the search box gives: the tables for a question, and whatever bears the text.

import { badge, chips, code, counted, faint, html, notes, section } from "./dom.js";
import { joinPanel, tick } from "./join.js";
import { call, offers, tryCall } from "./mcp.js";
import { href, pager, tableLink } from "./route.js";

/** @typedef {Record<string, string>} Row */
/** @typedef {import("./dom.js").Child} Child */
/** @typedef {{ TABLE_NAME: string, DESCRIPTION?: string, MATCHED_COLUMNS: string[], PATTERN?: string, VARIANTS?: string[], MORE_VARIANTS?: number }} Ranked */
/** @typedef {{ term: string, definition?: string, tables: string[] }} Term */
/** @typedef {{ question: string, tables: string[], sql?: string }} Example */
/** @typedef {{ tables: Ranked[], more_tables?: string[], terms?: Term[], examples?: Example[], notes?: string[] }} Found */

const HITS_A_PAGE = 25;
/** A longer text is a question, and no name or caption. */
const MOST_WORDS = 6;
const SETS = { byName: "names", byDescription: "descriptions", byAttribute: "attributes" };

/** As the tools compare: without case, accents or SQL's quotes. @param {string} text */
const fold = (text) => text.normalize("NFD").replace(/[\p{M}"`[\]]/gu, "").toLowerCase().replaceAll("ı", "i").trim();

/** @type {import("./route.js").Page} */
export async function searchPage({ text: typed = "", offset, variant }, signal) {
  const text = typed.trim();
  const words = text.split(/\s+/).length;
  const [isShort, isFirstPage] = [words <= MOST_WORDS && !text.endsWith("?"), !Number(offset)];
  // One of the two must answer, and the other may be missing or fail.
  const canSearch = offers("ivd__search_objects") && (isShort || !offers("ivd__find_tables"));
  const [literal, found, named] = await Promise.all([
    canSearch && call("ivd__search_objects", { text, offset, scope: "ALL", limit: HITS_A_PAGE }, signal),
    isFirstPage && (canSearch ? tryCall : call)("ivd__find_tables", { question: text, variant }, signal),
    isFirstPage && isShort ? namedBy(text, signal) : [],
  ]);
  // A part of a caption counts only where no name has the text.
  const fits = (/** @type {string} */ caption) => (literal?.byName?.length ? fold(caption) === fold(text) : fold(caption).includes(fold(text)));
  const best = named.length === 0 && found && isShort ? await captioned(text, fits, found, signal) : named;
  const byText = literal && Object.entries(SETS).map(([key, where]) =>
    literal[key]?.length > 0 && section(`${literal.total[key].toLocaleString("en")} in ${where}`, list(literal[key].map(objectHit))));
  const parts = [found && [variants(found, text), ranking(found)], [byText, literal && pager(HITS_A_PAGE, Math.max(...Object.values(literal.total)))]];
  const results = html("div", {}, words === 1 ? parts.reverse() : parts);
  const [top, first] = [best.length === 1 && best[0].querySelector("a")?.href, results.querySelector("a")?.href];
  if (best.length > 0 && top !== first) results.prepend(section("Best matches", list(best)));
  if (!results.querySelector(".hit")) results.prepend(faint("Nothing in this database fits that. Try another word, or a part of a name."));
  const content = [html("h1", {}, text), notes(literal ? literal.notes : found?.notes), await joinPanel(results, signal)];
  return { title: text, content };
}

/** Links to the same search in the copies for another firm or year. Ticks do not carry over. @param {Found} found @param {string} text */
function variants({ tables }, text) {
  // Each list starts with its table's own. The best table's may be a firm, and another's that firm's year.
  const lists = tables.flatMap((it) => (it.VARIANTS ? [it.VARIANTS] : []));
  const [all = []] = lists.filter(([own]) => own.startsWith(lists[0][0])).sort((a, b) => b.length - a.length);
  const link = (/** @type {string} */ variant) => html("a", { href: href("", { text, variant }), "aria-current": variant === all[0] && "true" }, variant);
  return all.length > 1 && section("Firm, year or other variant", chips([...all].sort().map(link)));
}

/** What a name means as SQL would have it: a table by any of its names, or `TABLE.COLUMN`. @param {string} text @param {AbortSignal} signal */
async function namedBy(text, signal) {
  const whole = await tryCall("ivd__describe_table", { table: text, sections: ["row_estimate"] }, signal);
  if (whole?.found) {
    const stored = whole.requested_name && `${whole.requested_name} stores the rows of this view.`;
    return [hit(tick(whole.table_name), tableLink(whole.table_name), whole.table.TABLE_TYPE, stored ?? whole.table.DESCRIPTION)];
  }
  const [, table, column] = text.match(/^(.+)\.(.+)$/) ?? [];
  const owner = table && (await tryCall("ivd__describe_table", { table, columns: [column], sections: ["columns"] }, signal));
  /** @type {Row[]} The tool adds the keys to those that were asked for. */
  const columns = owner?.columns?.filter((/** @type {Row} */ it) => fold(it.COLUMN_NAME).includes(fold(column))) ?? [];
  return columns.map((it) => hit(tick(owner.table_name), tableLink(owner.table_name, it.COLUMN_NAME), "column", it.DESCRIPTION));
}

/**
 * The search for a text reads no captions, but the ranking does, so its tables are asked for theirs.
 * @param {string} text @param {(caption: string) => boolean} fits @param {Found} found @param {AbortSignal} signal
 */
async function captioned(text, fits, found, signal) {
  const [table, ...tables] = found.tables.map((it) => it.TABLE_NAME);
  const result = table && (await tryCall("ivd__describe_table", { table, tables, columns: [text], sections: ["localization"] }, signal));
  /** @type {{ table_name: string, localization?: Row[], storage_localization?: Row[] }[]} */
  const described = result ? (result.tables ?? [result]) : [];
  return described.flatMap(({ table_name: name, localization, storage_localization: stored }) => {
    const rows = [...(localization ?? []), ...(stored ?? [])].filter((it) => fits(it.CAPTION ?? ""));
    const captions = new Map(rows.map((it) => [it.COLUMN_NAME, it.CAPTION]));
    return [...captions].map(([column, caption]) => hit(tick(name), tableLink(name, column), "caption", caption));
  }).slice(0, HITS_A_PAGE);
}

/** @param {Child[]} hits */
const list = (hits) => html("ul", { class: "hits" }, hits);

/** @param {Child} box @param {Child} link @param {string | undefined} kind @param {Child} about @param {Child} [below] */
const hit = (box, link, kind, about, below) =>
  html("li", {}, box, html("div", { class: "hit" }, link, kind && badge(kind.toLowerCase()), html("small", {}, about), below));

/** @param {Row} row */
function objectHit({ OBJECT_TYPE: type, OBJECT_NAME: name, PARENT_NAME: parent, DESCRIPTION, ATTRIBUTE_NAME, ATTRIBUTE_VALUE }) {
  const about = ATTRIBUTE_NAME ? code(`${ATTRIBUTE_NAME} = ${ATTRIBUTE_VALUE ?? ""}`) : DESCRIPTION;
  if (type === "COLUMN") return hit(tick(parent), tableLink(parent, name), type, about);
  if (/(TABLE|VIEW)$/.test(type)) return hit(tick(name), tableLink(name), type, about);
  const address = offers("ivd__describe_object") && href("tools", { tool: "ivd__describe_object", "arg.name": name, run: 1 });
  return hit(false, html("a", { class: "name", href: address }, name), type, about);
}

/** The result of `ivd__find_tables`. @param {Found} found */
export function ranking({ tables, more_tables: more, terms, examples }) {
  /** @param {Ranked} table */
  const row = ({ TABLE_NAME: name, DESCRIPTION, MATCHED_COLUMNS, PATTERN, VARIANTS = [], MORE_VARIANTS = 0 }) =>
    hit(tick(name), tableLink(name), PATTERN && `one of ${counted(VARIANTS.length + MORE_VARIANTS, "variant")}`, DESCRIPTION,
      MATCHED_COLUMNS.length > 0 && chips(MATCHED_COLUMNS.map((column) => tableLink(name, column, column))));
  /** @param {Term} term */
  const meaning = ({ term, definition, tables }) =>
    html("p", { class: "note" }, html("strong", {}, term), definition && `: ${definition}`, tables.map((name) => [" · ", tableLink(name)]));
  /** @param {Example} example */
  const saved = ({ question, tables, sql }) => html("div", { class: "card" },
    html("p", {}, question), chips(tables.map((name) => tableLink(name))),
    sql && [html("pre", {}, sql), offers("ivd__check_sql") && html("a", { href: href("check", { sql }) }, "Edit and check this query")]);
  return [
    tables.length > 0 && section("Likely tables", terms?.map(meaning), list(tables.map(row))),
    more && section("Less likely", chips(more.map((name) => html("span", {}, tick(name), tableLink(name))))),
    examples && section("Saved queries like it", examples.map(saved)),
  ];
}
