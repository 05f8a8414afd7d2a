// The frame around the pages: the search box, the choice of database, the place on a page, and the keyboard.

import { checkPage } from "./check.js";
import { connectPage } from "./connect.js";
import { connection } from "./connection.js";
import { byId, html, put } from "./dom.js";
import { callForText, knownTools, listTools, offers, tryCall } from "./mcp.js";
import { outlet } from "./outlet.js";
import { overviewPage, tablesPage } from "./overview.js";
import { transcript } from "./result.js";
import { current, href } from "./route.js";
import { searchPage } from "./search.js";
import { tablePage } from "./table.js";
import { toolsPage } from "./tools.js";

/** Those with a label are in the menu, where the endpoint has their tool. */
const PAGES = [
  { path: "", show: overviewPage, label: "Overview", tool: "ivd__overview" },
  { path: "tables", show: tablesPage, label: "Tables", tool: "ivd__list_tables" },
  { path: "check", show: checkPage, label: "Check SQL", tool: "ivd__check_sql" },
  { path: "tools", show: toolsPage, label: "Tools" },
  { path: "connect", show: connectPage, label: "Connect" },
  { path: "table", show: tablePage },
];
const TYPING_PAUSE_MS = 250;

const main = byId("page");
const search = /** @type {HTMLInputElement} */ (byId("search"));
const chooser = /** @type {HTMLSelectElement} */ (byId("database"));
const agent = /** @type {HTMLDialogElement} */ (byId("agent"));

/** @type {{ name: string, connects?: boolean }[]} */
let databases = [];

const isSearch = ({ page, query } = current()) => page === "" && Boolean(query.text?.trim());

const render = outlet(main, async (signal) => {
  let title = "Error";
  try {
    await knownTools(signal);
    // These pages may call nothing, and must still name their database.
    if (["check", "tools", "connect"].includes(current().page) && !current().query.database) await tryCall("ivd__list_tables", { limit: 1 });
    const { page, query } = current();
    const view = await (isSearch() ? searchPage : (PAGES.find((it) => it.path === page) ?? PAGES[0]).show)(query, signal);
    title = view.title;
    if (databases.some((it) => it.name === query.database && it.connects === false)) listDatabases();
    return view.content;
  } finally {
    if (!signal.aborted) {
      document.title = [...new Set([title, current().query.database, "ivd-mcp"])].filter(Boolean).join(" · ");
      showFrame();
    }
  }
});

function showFrame() {
  const { page, query: { database } } = current();
  const menu = PAGES.filter(({ label, tool }) => label && (!tool || offers(tool)));
  put(byId("menu"), menu.map(({ path, label }) => html("a", { href: href(path), "aria-current": path === page && !isSearch() && "page" }, label)));
  byId("home").setAttribute("href", href(""));
  search.disabled = !offers("ivd__find_tables") && !offers("ivd__search_objects");
  showDatabases(database);
}

/** @param {string} [chosen] */
function showDatabases(chosen = "") {
  const all = databases.some((it) => it.name === chosen) ? databases : [{ name: chosen }, ...databases];
  put(chooser, all.map(({ name, connects }) => html("option", { value: name }, name || "Default database", connects === false && " (down)")));
  Object.assign(chooser, { value: chosen, hidden: !chosen && databases.length === 0 });
}

/** An endpoint may withhold the tool. Then the chooser only names the database in use. */
async function listDatabases() {
  databases = await callForText("ivd__list_databases", {}).then((text) => JSON.parse(text).databases, () => []);
  showDatabases(current().query.database);
}

/** Where the reader was, at each step of the history. @type {Map<number, { top: number, link: string | null }>} */
const places = new Map();
let [shownStep, typing] = [0, 0];

async function navigate() {
  clearTimeout(typing);
  const link = main.contains(document.activeElement) && document.activeElement?.getAttribute("href");
  if (shownStep) places.set(shownStep, { top: scrollY, link: link || null });
  shownStep = 0;
  if (!history.state) history.replaceState(Math.random(), "");
  if (!(await render())) return;
  shownStep = history.state;
  const [place, target] = [places.get(shownStep), main.querySelector(".target")];
  const left = [...main.querySelectorAll("a")].find((it) => it.getAttribute("href") === place?.link);
  if (!document.activeElement?.matches("#search, #database")) (left ?? main).focus({ preventScroll: true });
  if (target && !place) target.scrollIntoView({ block: target.matches("tr") ? "center" : "start" });
  else scrollTo(0, place?.top ?? 0);
}

function follow() {
  search.value = current().query.text ?? "";
  return navigate();
}

function showSearch() {
  // One search is one step of the history, however many keys it took. Ticks and the variant outlast it.
  const { join, variant } = current().query;
  history[isSearch() ? "replaceState" : "pushState"](null, "", href("", { text: search.value, join, variant }));
  return navigate();
}

search.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(showSearch, TYPING_PAUSE_MS);
});

addEventListener("keydown", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  const hits = () => /** @type {HTMLElement[]} */ ([...main.querySelectorAll(".hit > a")]);
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "/" && !target.matches("input:not([type=checkbox]), textarea, select")) {
    event.preventDefault();
    search.focus();
    search.select();
  } else if (event.key === "Enter" && target === search) {
    showSearch();
  } else if (step && (target === search || hits().includes(target))) {
    event.preventDefault();
    (hits()[hits().indexOf(target) + step] ?? search).focus();
  }
});

chooser.addEventListener("change", () => {
  const { page, query: { text, sql, tool } } = current();
  location.hash = href(page === "table" ? "" : page, { database: chooser.value, text, sql, tool });
});

byId("show-agent").addEventListener("click", () => {
  put(byId("calls"), transcript());
  agent.showModal();
});
byId("hide-agent").addEventListener("click", () => agent.close());

// The server may have come back with another config.
connection.addEventListener("recovered", () => listTools().then(listDatabases).then(showFrame, () => {}));

history.scrollRestoration = "manual";
addEventListener("hashchange", follow);
addEventListener("databasechange", showFrame);
follow().then(listDatabases);
