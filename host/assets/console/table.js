// A table's page: `ivd__describe_table`, laid out for a person.

import { describe } from "./describe.js";
import { diagram } from "./diagram.js";
import { badge, chips, code, copyable, counted, faint, grid, html, notes, section, table } from "./dom.js";
import { href, pager, tableLink } from "./route.js";

/** @typedef {Record<string, any>} Row */
/** @typedef {import("./diagram.js").Reference} Reference */
/** @typedef {(key: string) => Row[]} Rows A section's rows, with those of the storage table. */

/** As the tool cuts `references_in`. */
const REFERRERS_A_PAGE = 200;

/** @type {import("./route.js").Page} */
export async function tablePage({ name = "", column, offset }, signal) {
  const result = await describe(name, Number(offset) || 0, signal);
  const title = result.table_name;
  if (!result.found) {
    return { title, content: [html("h1", { class: "name" }, title), notes(result.notes), html("a", { href: href("", { text: name }) }, "Search for it")] };
  }
  /** @type {Rows} */
  const rows = (key) => [...(result[key] ?? []), ...(result[`storage_${key}`] ?? [])];
  const declared = rows("references_in").slice(0, REFERRERS_A_PAGE).map((it) => ({ table: it.TABLE_NAME, column: it.COLUMN_NAME }));
  const { outgoing, inferredIn } = references(title, rows);
  /** @type {string[]} */
  const filters = result.standing_filters ?? [];
  const referrers = declared.length > 0 && section(`Referred to by ${counted(result.referrerCount, "column")}`,
    chips(declared.map((it) => tableLink(it.table, it.column))), pager(REFERRERS_A_PAGE, result.referrerCount));
  if (referrers && offset) referrers.classList.add("target");

  const own = columns(rows, outgoing, column);
  const undeclared = grid("References that nobody declared", ["From", "To", "Why"], rows("inferred").map((it) =>
    [tableLink(it.TABLE_NAME, it.COLUMNS.at(-1)), tableLink(it.REFERENCED_TABLE, it.REFERENCED_COLUMNS.at(-1)), [origin(it), " ", it.REASON]]));

  const content = [
    html("h1", { class: "name" }, title, badge(result.table.TABLE_TYPE.toLowerCase()), result.row_estimate > 0 && badge(`about ${counted(result.row_estimate, "row")}`)),
    html("p", {}, captions(rows("localization")), html("span", { class: "faint" }, result.table.DESCRIPTION)),
    filters.map((sql) => html("p", { class: "note good" }, html("strong", {}, "Standing filter. "), "Rows count only where ", code(sql))),
    notes([result.storage_note, ...result.notes.filter((/** @type {string} */ note) => !note.startsWith(`Rows of ${title} count`))]),
    diagram(title,
      { references: [...declared, ...inferredIn], total: result.referrerCount + inferredIn.length, list: referrers || undeclared || own },
      { references: outgoing, total: outgoing.length, list: own }),
    family(title, rows("family")),
    own,
    undeclared,
    referrers,
    grid("Constraints", ["Name", "Type", "Definition"], constraints(rows("relations"))),
    grid("Indexes", ["Name", "Columns", "Where"], rows("indexes").map((it) =>
      [[code(it.INDEX_NAME), it.IS_UNIQUE && badge("unique")], code(it.COLUMNS?.join(", ")), code(it.PREDICATE)])),
    grid("Triggers", ["Name", "Fires"], rows("triggers").map((it) => [[code(it.TRIGGER_NAME), it.IS_ENABLED === false && badge("off")], it.FIRES])),
    grid("Attributes", ["Column", "Name", "Value", "When"], rows("attributes").map((it) =>
      [code(it.COLUMN_NAME), code(it.ATTRIBUTE_NAME), it.ATTRIBUTE_VALUE, code(it.FILTER_TEXT)])),
    result.source && section("Source", copyable(result.source)),
  ];
  return { title, content };
}

/** @param {Row} inferred */
const origin = ({ ORIGIN, IS_WEAK }) => (ORIGIN === "guess" ? badge(IS_WEAK ? "weak guess" : "guess", "doubt") : badge("seen in SQL"));

/** @param {string} name @param {Rows} rows @returns {{ outgoing: Reference[], inferredIn: Reference[] }} */
function references(name, rows) {
  /** @param {Row} row @param {string} table */
  const inferred = (row, table) => ({ table, column: row.COLUMNS.at(-1), inferred: row, isGuess: row.ORIGIN === "guess" });
  const declared = rows("references_out").map((it) => ({ table: it.REFERENCED_VIEW ?? it.REFERENCED_TABLE, column: it.COLUMN_NAME, when: it.CONDITION }));
  return {
    outgoing: [...declared, ...rows("inferred").filter((it) => it.TABLE_NAME === name).map((it) => inferred(it, it.REFERENCED_TABLE))],
    inferredIn: rows("inferred").filter((it) => it.TABLE_NAME !== name).map((it) => inferred(it, it.TABLE_NAME)),
  };
}

/** @param {Row[]} all @param {string} [column] */
const captions = (all, column) => all.filter((it) => it.COLUMN_NAME === column).map((it) =>
  html("span", { class: "caption", title: it.DESCRIPTION }, html("small", {}, it.LANGUAGE_CODE), it.CAPTION ?? it.DESCRIPTION));

/** @param {string} name @param {Row[]} members */
function family(name, members) {
  /** @param {Row} member */
  const link = ({ TABLE_NAME, VARIANT }) => Object.assign(tableLink(TABLE_NAME, undefined, VARIANT), { ariaCurrent: String(TABLE_NAME === name) });
  return members.length > 0 && section(`A family of ${counted(members.length, "table")}`,
    faint("Each ", code(members[0].PATTERN), " is a copy of this table, as for another firm or year."), html("div", { class: "chips family" }, members.map(link)));
}

/** @param {Rows} rows @param {Reference[]} outgoing @param {string} [wanted] */
function columns(rows, outgoing, wanted) {
  const [all, localization, codes, generated] = ["columns", "localization", "codes", "generated_columns"].map(rows);
  const keys = rows("relations").filter((it) => it.CONSTRAINT_TYPE === "PRIMARY KEY").map((it) => it.COLUMN_NAME);
  /** @param {Row} list */
  const codeList = ({ CODES, FILTER_TEXT }) => html("div", { class: "codes" },
    CODES.map((/** @type {Row} */ it) => html("span", {}, code(it.VALUE), it.LABEL)), FILTER_TEXT && html("small", {}, "when ", code(FILTER_TEXT)));
  const element = table(["Name", "Type", "Refers to", "Meaning"], all.map(({ COLUMN_NAME: name, DATA_TYPE, IS_NULLABLE, DEFAULT_VALUE, DESCRIPTION }) => [
    [code(name), keys.includes(name) && badge("key", "good")],
    [
      code(DATA_TYPE), IS_NULLABLE === false && badge("not null"), DEFAULT_VALUE && html("small", {}, "default ", code(DEFAULT_VALUE)),
      generated.filter((it) => it.COLUMN_NAME === name).map((it) => html("small", {}, it.IDENTITY ? "identity" : "generated ", code(it.EXPRESSION))),
    ],
    outgoing.filter((it) => it.column === name).map((it) =>
      html("div", {}, tableLink(it.table), it.inferred && origin(it.inferred), it.when && html("small", {}, "when ", code(it.when)))),
    [captions(localization, name), DESCRIPTION && html("div", { class: "faint" }, DESCRIPTION), codes.filter((it) => it.COLUMN_NAME === name).map(codeList)],
  ]));
  element.tBodies[0].rows[all.findIndex((it) => it.COLUMN_NAME === wanted)]?.classList.add("target");
  return section(counted(all.length, "column"), element);
}

/** The result has a row for each column, and a person wants one for each constraint. @param {Row[]} relations */
function constraints(relations) {
  return [...new Set(relations.map((it) => it.CONSTRAINT_NAME))].map((name) => {
    const rows = relations.filter((it) => it.CONSTRAINT_NAME === name);
    const { CONSTRAINT_TYPE, CHECK_CLAUSE, REFERENCED_TABLE } = rows[0];
    /** @param {string} key */
    const listed = (key) => code(rows.map((it) => it[key]).join(", "));
    const target = REFERENCED_TABLE && [" → ", tableLink(REFERENCED_TABLE), rows[0].REFERENCED_COLUMN && [" (", listed("REFERENCED_COLUMN"), ")"]];
    return [code(name), badge(CONSTRAINT_TYPE.toLowerCase()), [code(CHECK_CLAUSE) || listed("COLUMN_NAME"), target]];
  });
}
