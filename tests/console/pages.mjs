// What the pages show, while the server is well.

import assert from "node:assert/strict";
import { test } from "node:test";
import { copy, isOnScreen, link, look, open, search, tick, titled } from "./browser.mjs";

const { DEMO, SCHEMAS, LARGE } = process.env;

const text = (page) => page.innerText("main");
const editor = (page) => page.getByRole("textbox", { name: "SQL" });
const row = (page, name) => page.locator("tr", { has: page.locator("td:first-child code").getByText(name, { exact: true }) }).first();

test("a question leads to tables, their join and a checked query", async () => {
  const page = await open(DEMO);
  await titled(page, "DEMO");
  assert.ok((await page.locator(".map .card").count()) > 3);
  await look(page, "overview");

  await search(page, "Which customers bought which products?");
  await tick(page, "CARI");
  await tick(page, "FATURA");
  await tick(page, "STOK");
  const join = page.getByRole("complementary", { name: "Join" });
  await join.locator(".tree li li li li").first().waitFor();
  await look(page, "question");
  const clause = await copy(join);
  assert.match(clause, /^FROM CARI(\nJOIN \w+ ON .+){3}\nWHERE FATURA.IPTAL = 'H'$/);

  await page.getByRole("button", { name: "What the agent gets" }).click();
  const calls = page.getByRole("dialog");
  assert.equal(JSON.parse(await copy(calls.locator("section", { hasText: "ivd__join_path" }).last())).found, true);
  await look(page, "agent");
  await page.keyboard.press("Escape");

  await link(join, "Write a query on it").click();
  await page.getByText("It returns").waitFor();
  assert.equal(await editor(page).inputValue(), `SELECT *\n${clause}`);
  await editor(page).fill("\n SELECT '😀', f.TARIHI\nFROM FATURA f\nJOIN CARI c ON c.CARI_NO = f.CARI_NO");
  await page.getByText("Did you mean TARIH?").waitFor();
  assert.deepEqual(await page.locator("mark.bad").allTextContents(), ["TARIHI"]);
  await look(page, "check");
  await editor(page).fill("SELECT TARIH FROM FATURA WHERE IPTAL = 'H'");
  await page.getByText("No problems found on DEMO").waitFor();
  assert.equal(await page.locator("mark").count(), 0);
});

test("the same works across PostgreSQL's schemas, and quoted names are copied as they are", async () => {
  const page = await open(SCHEMAS);
  await titled(page, "SHOP");
  await search(page, "Which notes are there on each customer's orders?");
  for (const table of ["sales.order", "sales.note", "support.note", "crm.Customer"]) await tick(page, table);
  const join = page.getByRole("complementary");
  await join.locator("pre", { hasText: "support.note" }).first().waitFor();
  await join.getByLabel("Remove crm.Customer").waitFor();
  await join.locator("[aria-busy=false]").waitFor();
  assert.match(await copy(join), /JOIN crm\."Customer" ON "order"\."CustomerId" = "Customer"\.id/);
  assert.equal(await join.locator(".tree").first().locator("li", { hasText: /^crm.Customer/ }).locator("li a").innerText(), "support.note");
  await look(page, "schemas");
  await link(join, "Write a query on it").click();
  await page.getByText("It returns").waitFor();

  await search(page, 'crm."Customer".credit');
  await link(page, "crm.Customer.credit_limit").click();
  await page.locator(".side a", { hasText: "sales.order" }).click();
  await titled(page, "sales.order");
  assert.match(await row(page, "stage").innerText(), /open.*paid/s);
});

test("the keyboard searches, follows references and goes back", async () => {
  const page = await open(DEMO);
  await titled(page, "DEMO");
  await page.keyboard.press("/");
  await page.keyboard.type("fatura");
  await titled(page, "fatura");
  await look(page, "search");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await titled(page, "FATURA");
  assert.match(await row(page, "GENEL_TOPLAM").innerText(), /Grand total/);
  assert.match(await text(page), /Standing filter\. Rows count only where IPTAL = 'H'/);
  assert.ok((await row(page, "TURU").locator(".codes span").count()) > 1);
  await look(page, "table");
  await link(page.locator("td"), "CARI").press("Enter");
  await titled(page, "CARI");
  for (const title of ["FATURA", "fatura", "DEMO"]) {
    await page.goBack();
    await titled(page, title);
  }
});

test("a name is found however it is typed, and a column by its caption", async () => {
  const page = await open(DEMO, "", { colorScheme: "dark" });
  await titled(page, "DEMO");
  const first = {
    "FATURA ": "FATURA",
    "NS_CARI": "CARI",
    '"ns_fatura"': "FATURA",
    "Credit limit": "CARI.RISK_LIMITI",
    "CARI.RISK_LIMITI": "CARI.RISK_LIMITI",
    "ns_cari.[risk_lim]": "CARI.RISK_LIMITI",
  };
  for (const [typed, found] of Object.entries(first)) {
    await search(page, typed);
    assert.equal(await page.locator(".hit > a").first().innerText(), found, typed);
  }
  await link(page, "CARI.RISK_LIMITI").click();
  assert.match(await page.innerText("tr.target"), /^RISK_LIMITI/);
  await look(page, "dark");
});

test("a tool's form shows its result on screen and laid out, and its link can be shared", async () => {
  const page = await open(DEMO, "#/tools");
  const result = page.getByRole("region", { name: "Result" });
  async function run(tool, argument, value) {
    await link(page, tool).click();
    await titled(page, tool);
    await page.getByLabel(new RegExp(`^${argument} `)).fill(value);
    await page.getByRole("button", { name: "Run" }).click();
    await page.locator(".result:focus").waitFor();
  }
  await run("ivd__find_tables", "question", "invoices");
  assert.ok(await isOnScreen(link(result, "FATURA")));
  await run("ivd__check_sql", "sql", "SELECT UNVANI FROM CARI");
  assert.equal(await result.locator("mark").innerText(), "UNVANI");
  await run("ivd__describe_table", "table", "DOVIZ");
  await link(result, "FATURA").waitFor();
  await look(page, "any-result");
  await run("ivd__join_path", "tables", "CARI, FATURA_SATIR");
  assert.match(await copy(result), /\nJOIN FATURA ON/);
  await look(page, "tools");
  assert.equal(await (await open(DEMO, new URL(page.url()).hash)).innerText("pre"), await page.innerText("pre"));
});

test("all of 600 described columns show, and a hit scrolls to its own", async () => {
  const page = await open(LARGE);
  await titled(page, "LARGE");
  assert.match(await text(page), /copies of a table count as one\. List all tables/);
  await look(page, "large-overview");
  await search(page, "field_577");
  await link(page, "wide.field_577").click();
  await titled(page, "wide");
  assert.equal(await page.locator("tbody tr").count(), 600);
  assert.ok(await isOnScreen(row(page, "field_577")));
  assert.doesNotMatch(await text(page), /offset|is cut/);
});

test("a hub shows the true count of its referrers, and Back keeps the place in a list", async () => {
  const page = await open(LARGE, "#/table?name=hub");
  await titled(page, "hub");
  assert.match(await text(page), /2,993 more references.*Referred to by 2,999 columns/s);
  await look(page, "hub");
  await page.getByRole("button", { name: "more references" }).click();
  assert.ok(await isOnScreen(link(page, "spoke_0007.hub")));
  await link(page, "Next").click();
  await page.getByText("201 to 400 of 2,999").waitFor();
  await page.goto(`${LARGE}/console#/table?name=hub&offset=2800`);
  await link(page, "spoke_2999.hub").waitFor();
  assert.match(await text(page), /Referred to by 2,999 columns/);

  await link(page, "Tables").click();
  await titled(page, "Tables");
  await look(page, "tables");
  await link(page, "Next").click();
  await link(page, "spoke_0170").focus();
  const place = await page.evaluate(() => scrollY);
  await page.keyboard.press("Enter");
  await titled(page, "spoke_0170");
  await page.goBack();
  await titled(page, "Tables");
  assert.ok(place > 0);
  assert.deepEqual(await page.evaluate(() => [scrollY, document.activeElement.textContent]), [place, "spoke_0170"]);
});

test("a table shows its family, and a guess shows as one", async () => {
  const page = await open(LARGE, "#/table?name=purchase_2024");
  await link(page.locator(".family"), "2025").click();
  await titled(page, "purchase_2025");
  assert.match(await row(page, "supplier_id").innerText(), /supplier\s*guess/);
  await look(page, "guess");
  await page.goto(`${LARGE}/console#/?text=supplier&join=supplier%0Apurchase_2025`);
  await page.locator(".tree .guess").first().waitFor();
  await look(page, "guessed-join");
  await search(page, "What was the amount of each purchase?");
  assert.match(await text(page), /one of 2 variants/);
  assert.doesNotMatch(await text(page), /PATTERN|VARIANTS/);
  await link(page, "2024").click();
  await page.locator("[aria-current]", { hasText: "2024" }).waitFor();
  await link(page, "2025").click();
  await page.locator(".hit > a", { hasText: "purchase_2025" }).waitFor();
});

test("catalog text stays text", async () => {
  const name = "<img src=x onerror=alert(1)>";
  const page = await open(LARGE, `#/?${new URLSearchParams({ text: name, join: `a JOIN b\n${name}` })}`);
  assert.equal(await page.innerText(".tree li li a"), name);
  assert.equal(await page.locator("main :is(img, script, b)").count(), 0);
  await link(page, name).click();
  await page.getByText("<b>kalın</b>").waitFor();
  assert.ok((await text(page)).includes("<script>alert(2)</script>"));
  assert.equal(await page.locator("main :is(img, script, b)").count(), 0);
});

test("an endpoint with few tools offers what those can do", async () => {
  const page = await open(LARGE.replace(/mcp$/, "few"));
  await titled(page, "Console");
  assert.deepEqual(await page.locator("#menu a").allInnerTexts(), ["Tools", "Connect"]);
  await search(page, "supplier");
  assert.equal(await page.getByRole("checkbox").count(), 0);
  await link(page, "supplier").click();
  await row(page, "name").waitFor();
  assert.equal(await page.getByLabel("Database").inputValue(), "LARGE");
  assert.equal(await page.getByRole("alert").count(), 0);
});
