// What to paste into each client, and what the agent is told when it connects.

import { ENDPOINT as url, request } from "./connection.js";
import { code, copyable, faint, html, put, section } from "./dom.js";
import { token } from "./token.js";

const PLACEHOLDER = "YOUR_TOKEN";

/** As one word of a shell. @param {string} text */
const quoted = (text) => (/^[\w:/.-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

/** @param {string} bearer Empty where the endpoint needs none. */
function snippets(bearer) {
  const [address, header] = [quoted(url), bearer && ` --header ${quoted(`Authorization: Bearer ${bearer}`)}`];
  const server = { url, ...(bearer && { headers: { Authorization: `Bearer ${bearer}` } }) };
  const codex = `codex mcp add ivd --url ${address}`;
  return Object.entries({
    "Claude Code": `claude mcp add --transport http ivd ${address}${header}`,
    "Codex": bearer ? `export IVD_MCP_TOKEN=${quoted(bearer)}\n${codex} --bearer-token-env-var IVD_MCP_TOKEN` : codex,
    "Gemini CLI": `gemini mcp add --transport http ivd ${address}${header}`,
    "Cursor: .cursor/mcp.json": JSON.stringify({ mcpServers: { ivd: server } }),
    "VS Code: .vscode/mcp.json": JSON.stringify({ servers: { ivd: { type: "http", ...server } } }),
    "curl": `curl -s ${address}${header} -d '{"jsonrpc":"2.0","id":1,"method":"tools/list"}'`,
  }).map(([title, text]) => section(title, copyable(text)));
}

/** @type {import("./route.js").Page} */
export async function connectPage(_query, signal) {
  const clientInfo = { name: "ivd-mcp console", version: "1" };
  const { serverInfo, instructions } = await request("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo }, signal);
  const all = html("div", {}, snippets(token() && PLACEHOLDER));
  // A token shows only when it is asked for: a screen may be shared.
  const box = html("input", { type: "checkbox" });
  box.addEventListener("change", () => put(all, snippets(box.checked ? token() : PLACEHOLDER)));
  const content = [
    html("h1", {}, "Connect a client"),
    faint(`${serverInfo.name} ${serverInfo.version} answers at `, code(url)),
    token() && html("p", { class: "note" }, "This endpoint needs a token. Put one in place of ", code(PLACEHOLDER), ", or ", html("label", {}, box, " fill in mine")),
    all,
    instructions && section("What the agent is told when it connects", copyable(instructions)),
  ];
  return { title: "Connect", content };
}
