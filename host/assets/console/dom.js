// Builds elements. Text only ever becomes text nodes, so nothing from a catalog can be markup.

/** @typedef {Node | string | false | 0 | null | undefined | Children} Child */
/** @typedef {Child[]} Children */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: Event) => unknown)>} Attributes */

/**
 * An attribute that is a function listens to the event of its name.
 * @template {Element} E
 * @param {E} element @param {Attributes} attributes @param {Child} content
 */
function fill(element, attributes, content) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  return put(element, content);
}

/**
 * Replaces what an element holds.
 * @template {Element} E
 * @param {E} element @param {Children} content
 */
export function put(element, ...content) {
  /** @param {Child} child */
  const add = (child) => (Array.isArray(child) ? child.forEach(add) : child && element.append(child));
  element.replaceChildren();
  add(content);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} [attributes] @param {Children} content
 */
export function html(tag, attributes = {}, ...content) {
  return fill(document.createElement(tag), attributes, content);
}

/** @param {string} tag @param {Attributes} attributes @param {Children} content */
export function svg(tag, attributes, ...content) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, content);
}

/** An element of `index.html`. @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {number} number @param {string} noun */
export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** @param {string} text @param {"good" | "doubt" | "bad" | ""} [tone] */
export const badge = (text, tone = "") => html("span", { class: `badge ${tone}` }, text);

/** @param {string | null | undefined} text */
export const code = (text) => text && html("code", {}, text);

/** @param {Children} content */
export const faint = (...content) => html("p", { class: "faint" }, content);

/** @param {Children} items */
export const chips = (items) => html("div", { class: "chips" }, items);

/** @param {unknown} error */
export const failure = (error) => html("p", { class: "note bad", role: "alert" }, error instanceof Error ? error.message : String(error));

/** What tells an agent which call to make next, or which key of a result to read. */
const FOR_AGENTS = /ivd__|^Call again|^Give |^Ask for less|^candidates |^A table with a PATTERN/;

/** A tool's notes, without the sentences that are for agents alone. @param {(string | undefined)[]} [all] */
export function notes(all = []) {
  const forPeople = all.map((note = "") => note.split(/(?<=\.) /).filter((it) => !FOR_AGENTS.test(it)).join(" "));
  return forPeople.map((text) => text && html("p", { class: "note" }, text));
}

/** @param {string} title @param {Children} content */
export const section = (title, ...content) => html("section", {}, html("h2", {}, title), content);

/**
 * Each cell knows its heading, which a narrow screen shows beside it. An empty column is left out.
 * @param {string[]} headings @param {Children[]} rows
 */
export function table(headings, rows) {
  const cells = rows.map((row) => row.map((cell, at) => html("td", { "data-heading": headings[at] }, cell)));
  const filled = [...headings.keys()].filter((at) => cells.some((row) => row[at].hasChildNodes()));
  const head = html("tr", {}, filled.map((at) => html("th", { scope: "col" }, headings[at])));
  const body = cells.map((row) => html("tr", {}, filled.map((at) => row[at])));
  return html("table", {}, html("thead", {}, head), html("tbody", {}, body));
}

/** A section with a table, or nothing where there are no rows. @param {string} title @param {string[]} headings @param {Children[]} rows */
export const grid = (title, headings, rows) => rows.length > 0 && section(title, table(headings, rows));

const COPIED_MS = 1500;

/** A block of text with a button that copies it. @param {string} text @param {Child} [shown] */
export function copyable(text, shown = text) {
  const [block, button] = [html("pre", {}, shown), html("button", { type: "button", "aria-live": "polite", click: copy }, "Copy")];
  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      put(button, "Copied");
    } catch {
      // Plain HTTP has no clipboard.
      put(block, text);
      getSelection()?.selectAllChildren(block);
      put(button, "Selected");
    }
    setTimeout(() => put(button, "Copy"), COPIED_MS);
  }
  return html("div", { class: "copyable" }, button, block);
}
