// What the console does when the server asks for a token, stops, hangs or says to wait.

import assert from "node:assert/strict";
import { execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, renameSync } from "node:fs";
import { afterEach, test } from "node:test";
import { copy, link, look, open, search, tick, titled } from "./browser.mjs";

const { GUARDED, WATCHED, OTHER_COMPONENT, PLUGIN, PLUGINS, BINARY, SITE, IVD_MCP_LISTEN } = process.env;
const [TOKEN, OWN] = ["a-token-for-the-console", `http://${IVD_MCP_LISTEN}/mcp`];

let server;

async function start() {
  server = spawn(BINARY, ["serve", "--config", "ivd.toml"], { cwd: SITE, stdio: ["ignore", "ignore", "pipe"] });
  let log = "";
  await new Promise((resolve, reject) => {
    server.stderr.on("data", (text) => (log += text).includes("listening on") && resolve());
    server.on("exit", () => reject(new Error(log)));
  });
}

const stop = async () => server?.kill("SIGKILL") && (await once(server, "exit"));
afterEach(stop);

async function giveToken(page, token) {
  await page.getByLabel("Token").fill(token);
  await page.keyboard.press("Enter");
}

test("under a path prefix it asks for a token, says when it is wrong, and then works", async () => {
  const page = await open(GUARDED);
  await giveToken(page, "wrong");
  assert.match(await page.getByRole("alert").innerText(), /token was not accepted/);
  await look(page, "token");
  await giveToken(page, `${TOKEN} `);
  await titled(page, "ERP");
  const [first, second] = await page.locator(".card .hit a").allInnerTexts();
  await search(page, `${first} and ${second}`);
  await tick(page, first);
  await tick(page, second);
  await link(page, "Write a query on it").click();
  await page.getByText("It returns").waitFor();

  await page.reload();
  await titled(page, "Check SQL");
  await page.getByRole("button", { name: "Forget my token" }).click();
  await page.getByRole("heading", { name: "needs a token" }).waitFor();
});

test("the snippets work once the token is filled in, and Copied does not stay", async () => {
  const page = await open(GUARDED, "#/connect");
  await giveToken(page, TOKEN);
  await titled(page, "Connect");
  await look(page, "connect");
  assert.equal(await page.locator("pre", { hasText: "YOUR_TOKEN" }).count(), 6);
  await page.getByLabel("fill in mine").check();
  assert.equal(await page.locator("pre", { hasText: TOKEN }).count(), 6);
  const curl = page.locator("section", { hasText: /^curl/ });
  const answer = execSync(await copy(curl), { env: { PATH: process.env.PATH } });
  assert.ok(JSON.parse(answer).result.tools.length > 0);
  await curl.getByRole("button", { name: "Copy", exact: true }).waitFor();
});

test("a plugin that arrives gets a form, which sends each argument in its type", async () => {
  const page = await open(GUARDED, "#/tools");
  await giveToken(page, TOKEN);
  await titled(page, "help_index");
  renameSync(PLUGIN, `${PLUGINS}/audit.wasm`);
  await link(page, "ivd__audit").click();
  await titled(page, "ivd__audit");
  await page.getByRole("combobox", { name: "do *" }).selectOption("echoes");
  await page.getByRole("combobox", { name: "paid" }).selectOption("false");
  await page.getByRole("spinbutton", { name: "year" }).fill("2025");
  await page.getByRole("textbox", { name: "firms" }).fill("1, 2");
  await page.getByRole("button", { name: "Run" }).click();
  await page.getByRole("region", { name: "Result" }).getByText("echoes").waitFor();
  await look(page, "plugin");
  await page.getByRole("button", { name: "What the agent gets" }).click();
  const sent = JSON.parse(await page.locator("#calls code").last().innerText());
  assert.deepEqual(sent, { do: "echoes", paid: false, year: 2025, firms: [1, 2], database: "ERP" });
  await page.keyboard.press("Escape");
  renameSync(`${PLUGINS}/audit.wasm`, PLUGIN);
  await page.getByText("does not offer that tool").waitFor();
});

test("a tool that is swapped in gets its form", async () => {
  const page = await open(GUARDED, "#/tools");
  await giveToken(page, TOKEN);
  await titled(page, "help_index");
  const before = await page.innerText("#component");
  copyFileSync(OTHER_COMPONENT, WATCHED);
  await page.getByText("Says hello.").waitFor();
  assert.notEqual(await page.innerText("#component"), before);
});

test("it says that the server is gone or hung, recovers by itself, and keeps the form", async () => {
  await start();
  const page = await open(OWN, "#/tools?tool=ivd__check_sql");
  const [sql, run] = [page.getByLabel(/^sql/), page.getByRole("button", { name: "Run" })];
  await sql.fill("SELECT missing FROM sale");
  await stop();
  await run.click();
  await page.getByText("The server does not answer").waitFor();
  await sql.fill("SELECT only_in_first FROM sale");
  await look(page, "stopped");
  await start();
  await page.getByText("1 error on FIRST").waitFor();
  assert.equal(await sql.inputValue(), "SELECT only_in_first FROM sale");

  server.kill("SIGSTOP");
  await run.click();
  await page.getByText("The server is slow to answer").waitFor();
  server.kill("SIGCONT");
  await page.getByText("No problems found on FIRST").waitFor();
  await page.locator("#status:empty").waitFor({ state: "attached" });
});

test("a database that is not loaded yet is not shown as down", async () => {
  await start();
  const page = await open(OWN, "#/tools?tool=ivd__list_databases&run=1");
  await page.getByRole("region", { name: "Result" }).getByText("SECOND").waitFor();
  assert.match(await page.getByRole("region", { name: "Result" }).innerText(), /is not loaded yet/);
  await page.locator("option", { hasText: "SECOND" }).waitFor({ state: "attached" });
  assert.deepEqual(await page.getByLabel("Database").locator("option").allTextContents(), ["FIRST", "SECOND"]);
});

test("a link names its database, and shows no other while that one is down", async () => {
  await start();
  const maker = await open(OWN);
  await titled(maker, "FIRST");
  const address = await link(maker, "sale").getAttribute("href");
  await maker.close();
  await stop();
  renameSync(`${SITE}/FIRST.db`, `${SITE}/away`);
  await start();

  const page = await open(OWN, address);
  await page.getByRole("alert").waitFor();
  await page.locator("option:checked", { hasText: "FIRST (down)" }).waitFor({ state: "attached" });
  await look(page, "down");
  renameSync(`${SITE}/away`, `${SITE}/FIRST.db`);
  await page.getByText("only_in_first").waitFor();
  assert.equal(await page.title(), "sale · FIRST · ivd-mcp");
  await page.getByLabel("Database").selectOption("SECOND");
  await link(page, "sale").click();
  await page.getByText("only_in_second").waitFor();
});

test("it loads under a limit of ten requests, and waits when that is reached", async () => {
  await start();
  const limited = OWN.replace(/mcp$/, "limited");
  const page = await open(limited);
  await link(page, "sale").click();
  await page.getByText("only_in_first").waitFor();
  while ((await fetch(limited, { method: "POST", body: "{}" })).status !== 429);
  await link(page, "Tables").click();
  await page.getByText("rate limit is reached").waitFor();
  await titled(page, "Tables");
});
