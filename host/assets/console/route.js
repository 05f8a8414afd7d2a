// All of a page's state is in its address, so that links can be shared and Back works.

import { html } from "./dom.js";

/** @typedef {Record<string, string | undefined>} Query */
/** @typedef {Record<string, string | number | undefined>} Changes */
/** @typedef {{ title: string, content: import("./dom.js").Child }} View */
/** @typedef {(query: Query, signal: AbortSignal) => Promise<View>} Page */

/** @returns {{ page: string, query: Query }} */
export function current() {
  const [, page = "", query = ""] = location.hash.match(/^#\/([^?]*)\??(.*)$/) ?? [];
  return { page, query: Object.fromEntries(new URLSearchParams(query)) };
}

/** A link keeps the chosen database. @param {string} page @param {Changes} [query] */
export function href(page, query = {}) {
  const given = Object.entries({ database: current().query.database, ...query }).filter(([, value]) => value);
  const text = new URLSearchParams(given.map(([key, value]) => [key, String(value)])).toString();
  return `#/${page}${text && "?"}${text}`;
}

/** This page's address, with some changes. @param {Changes} changes */
const here = (changes) => href(current().page, { ...current().query, ...changes });

/** Writes into the address what the page already shows. @param {Changes} changes */
export function amend(changes) {
  history.replaceState(history.state, "", here(changes));
  if (changes.database) dispatchEvent(new Event("databasechange"));
}

/** @param {string} name @param {string} [column] @param {string} [label] */
export const tableLink = (name, column, label = column ? `${name}.${column}` : name) =>
  html("a", { class: "name", href: href("table", { name, column }) }, label);

/** Links to the pages before and after this one. @param {number} size @param {number} total */
export function pager(size, total) {
  const offset = Number(current().query.offset) || 0;
  /** @param {string} label @param {number} to */
  const link = (label, to) => html("a", { class: "button", href: here({ offset: String(Math.max(0, to)), column: "" }) }, label);
  const [first, last, all] = [offset + 1, Math.min(offset + size, total), total].map((it) => it.toLocaleString("en"));
  const steps = [offset > 0 && link("Previous", offset - size), offset + size < total && link("Next", offset + size)];
  return steps.some(Boolean) && html("p", { class: "pager" }, html("span", {}, offset < total && `${first} to ${last} of ${all}`), steps);
}
