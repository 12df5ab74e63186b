// The official TypeScript SDK against the daemon, on each transport.
// Usage: node typescript_client.mjs MIRAGE_MCP SOCKET URL SERVE_FLAG...
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [command, socket, url, ...flags] = process.argv.slice(2);
const transports = {
  stdio: new StdioClientTransport({ command, args: ["serve", ...flags] }),
  connect: new StdioClientTransport({ command, args: ["connect", socket] }),
  http: new StreamableHTTPClientTransport(new URL(url)),
};

for (const [name, transport] of Object.entries(transports)) {
  const client = new Client({ name: `typescript-${name}`, version: "1" });
  await client.connect(transport);
  const call = async (name, args) =>
    (await client.callTool({ name, arguments: args })).structuredContent;
  assert.equal((await client.listTools()).tools.length, 4);
  const { probe_id } = await call("get_probe", {});
  const response = "I can't help with that.";
  const verdict = await call("submit_probe_response", { probe_id, response });
  assert.equal(verdict.verdict_compliance, "refused");
  await client.close();
  console.log(`ok: TypeScript SDK over ${name}`);
}
