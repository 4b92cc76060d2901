// Asks one question with the official TypeScript client, and prints the tools' names and the answer as JSON.
// Usage: node client.mjs stdio COMMAND DIR | node client.mjs http URL TOKEN
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [kind, first, second] = process.argv.slice(2);
const transport =
  kind === "stdio"
    ? new StdioClientTransport({ command: first, args: ["mcp", second], env: process.env })
    : new StreamableHTTPClientTransport(new URL(first), {
        requestInit: { headers: { Authorization: `Bearer ${second}` } },
      });
const client = new Client({ name: "typescript-client", version: "1" });
const errors = [];
client.onerror = (error) => errors.push(String(error));
await client.connect(transport);
await client.ping();
const { tools } = await client.listTools();
const result = await client.callTool({ name: "get_context", arguments: { target: "Cart.total" } });
console.log(JSON.stringify({ tools: tools.map((tool) => tool.name), text: result.content[0].text, errors }));
await client.close();
