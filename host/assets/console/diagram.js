// Draws a table between those that refer to it and those that it refers to.

import { badge, counted, html, svg } from "./dom.js";
import { href } from "./route.js";

/** @typedef {{ table: string, column: string, when?: string, isGuess?: boolean, inferred?: Record<string, any> }} Reference */
/** @typedef {{ references: Reference[], total: number, list: Element }} Side `references` may be a page of the `total` that `list` leads to. */

const MOST_BOXES = 7;

/** @param {string} name @param {Side} incoming @param {Side} outgoing */
export function diagram(name, incoming, outgoing) {
  const [left, right] = [side("Referred to by", incoming), side("Refers to", outgoing)];
  const own = html("div", { class: "node own name" }, name);
  return incoming.total + outgoing.total > 0 &&
    html("div", { class: "diagram", role: "group", "aria-label": `Tables around ${name}` }, left.boxes, left.lines, own, right.lines, right.boxes);
}

/** A box for each table, and one for the references that do not fit. @param {string} heading @param {Side} side */
function side(heading, { references, total, list }) {
  const tables = [...new Set(references.map((it) => it.table))];
  const groups = tables.slice(0, tables.length > MOST_BOXES ? MOST_BOXES - 1 : MOST_BOXES).map((table) => references.filter((it) => it.table === table));
  /** @type {HTMLElement[]} */
  const boxes = groups.map((group) => {
    const [{ table }, isGuess] = [group[0], group.every((it) => it.isGuess)];
    const columns = group.map((it) => (it.isGuess && !isGuess ? `${it.column} (guess)` : it.column)).join(", ");
    return html("a", { class: isGuess ? "node guess" : "node", href: href("table", { name: table }), title: `${table}: ${columns}` },
      html("span", { class: "name" }, table), html("small", { class: "name" }, isGuess && badge("guess", "doubt"), columns));
  });
  const rest = total - groups.flat().length;
  if (rest > 0) {
    boxes.push(html("button", { class: "node", click: () => list.scrollIntoView() }, html("span", {}, counted(rest, "more reference")), html("small", {}, "listed below")));
  }

  // A box is 2 units high. The right side is the same drawing, mirrored.
  const curves = boxes.map((box, row) =>
    svg("path", { d: `M0 ${2 * row + 1}C1 ${2 * row + 1} 1 ${boxes.length} 2 ${boxes.length}`, class: box.matches(".guess") && "guess" }));
  const lines = svg("svg", { viewBox: `0 0 2 ${2 * boxes.length}`, preserveAspectRatio: "none", height: `${3.5 * boxes.length}em`, "aria-hidden": "true" }, curves);
  return { boxes: html("div", { class: "side" }, boxes.length > 0 && html("h2", {}, heading), boxes), lines };
}
