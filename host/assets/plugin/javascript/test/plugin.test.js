// Builds the plugin where it is out of date, and calls it through `ivd-mcp` on the tables of
// `schema.sql`.

import assert from "node:assert/strict";
import { execSync, spawnSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { before, test } from "node:test";

/** @param {string} path */
const changed = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

before(() => {
  const sources = readdirSync("src", { recursive: true });
  if (sources.some((file) => changed(`src/${file}`) > changed("my_plugin.wasm"))) {
    execSync("npm run build");
  }
});

/**
 * @param {string} tool
 * @param {string[]} args
 */
function call(tool, ...args) {
  const server = process.env.IVD_MCP ?? "ivd-mcp";
  const called = spawnSync(server, ["call", tool, "--config", "ivd.toml", ...args]);
  assert.ifError(called.error && "put ivd-mcp on the PATH, or set IVD_MCP to its path");
  assert.equal(called.status, 0, String(called.stderr));
  assert.doesNotMatch(String(called.stderr), /was refused/);
  return JSON.parse(String(called.stdout));
}

test("it writes a SELECT and its joins", () => {
  assert.deepEqual(call("ivd__my_plugin_select", "table=order"), {
    select: 'SELECT id, customer_id, total FROM "order"',
    joins: ['JOIN customer ON "order".customer_id = customer.id'],
  });
});
