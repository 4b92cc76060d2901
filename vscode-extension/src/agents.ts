// Hands the server to others: to Copilot through VS Code, to other agents through their settings, and to the terminal.

import { readFile } from "node:fs/promises";
import { delimiter, dirname, join } from "node:path";
import { parse } from "jsonc-parser";
import * as vscode from "vscode";
import { chooseProject, command } from "./prompts";
import type { Server } from "./server";
import { runServerCommand } from "./serverCommand";
import { plain } from "./text";

const CLIENTS = [
  { label: "Cline", description: "One entry serves every project", client: "cline" },
  { label: "Claude Code", client: "claude" },
  { label: "Cursor", client: "cursor" },
  { label: "Codex", client: "codex" },
  { label: "Gemini CLI", client: "gemini" },
  { label: "OpenCode", client: "opencode" },
  { label: "Windsurf", client: "windsurf" },
  { label: "Zed", client: "zed" },
  { label: "Copilot", description: "Adds the hooks that tell it what its edits break", client: "copilot" },
];

export function registerAgentSupport(
  server: Server,
  terminal: vscode.EnvironmentVariableCollection,
): vscode.Disposable[] {
  return [
    ...registerMcpServer(server),
    ...addToPath(server, terminal),
    command("connect", () => connect(server)),
    command("disconnect", () => disconnect(server)),
  ];
}

function registerMcpServer(server: Server): vscode.Disposable[] {
  const changed = new vscode.EventEmitter<void>();
  const configuration = vscode.workspace.createFileSystemWatcher("**/.vscode/mcp.json");
  for (const event of [configuration.onDidCreate, configuration.onDidChange, configuration.onDidDelete]) {
    event(() => changed.fire());
  }
  let announced: string | undefined;
  return [
    configuration,
    vscode.lm.registerMcpServerDefinitionProvider("synapses", {
      onDidChangeMcpServerDefinitions: changed.event,
      provideMcpServerDefinitions: async () => {
        const mcp = (await isConfiguredByHand()) ? undefined : server.status.mcp;
        return mcp ? [new vscode.McpHttpServerDefinition("Synapses", vscode.Uri.parse(mcp.url), {}, mcp.version)] : [];
      },
      // VS Code stores definitions, so the token is added only at the moment of connecting.
      resolveMcpServerDefinition: (definition: vscode.McpHttpServerDefinition) => {
        const mcp = server.status.mcp;
        if (!mcp) return undefined;
        definition.uri = vscode.Uri.parse(mcp.url);
        definition.headers = { Authorization: `Bearer ${mcp.token}` };
        return definition;
      },
    }),
    server.onDidChange(() => {
      if (announced === server.status.mcp?.token) return;
      announced = server.status.mcp?.token;
      changed.fire();
    }),
  ];
}

/** With an entry in .vscode/mcp.json as well, Copilot would get every tool twice. */
async function isConfiguredByHand(): Promise<boolean> {
  const texts = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) =>
    readFile(join(uri.fsPath, ".vscode", "mcp.json"), "utf8").catch(() => ""),
  );
  return (await Promise.all(texts)).some((text) => parse(text)?.servers?.synapses);
}

function addToPath(server: Server, terminal: vscode.EnvironmentVariableCollection): vscode.Disposable[] {
  const update = () => {
    const { launcher } = server.status;
    if (!vscode.workspace.getConfiguration("synapses").get("terminal.addToPath")) {
      terminal.delete("PATH");
    } else if (launcher) {
      terminal.append("PATH", delimiter + dirname(launcher), {
        applyAtProcessCreation: true,
        applyAtShellIntegration: true,
      });
    }
  };
  terminal.description = "Adds the `synapses` command";
  return [server.onDidChange(update), vscode.workspace.onDidChangeConfiguration(update)];
}

async function connect(server: Server): Promise<void> {
  const project = await chooseProject();
  if (!project) return;
  const agent = await vscode.window.showQuickPick(CLIENTS, {
    title: "Connect an agent to Synapses",
    placeHolder: "Copilot has the tools already",
  });
  if (!agent) return;
  const run = (...options: string[]) =>
    runServerCommand([...server.command, "connect", agent.client, ...options], project);
  const choice = await vscode.window.showInformationMessage(plain(await run()), "Add Instructions", "Undo");
  if (choice) {
    void vscode.window.showInformationMessage(plain(await run(choice === "Undo" ? "--undo" : "--instructions")));
  }
}

async function disconnect(server: Server): Promise<void> {
  const project = await chooseProject();
  if (!project) return;
  const agents = CLIENTS.map(({ label, client }) => ({ label, client }));
  const agent = await vscode.window.showQuickPick(agents, { title: "Disconnect an agent from Synapses" });
  if (!agent) return;
  const steps = await runServerCommand([...server.command, "connect", agent.client, "--undo"], project);
  void vscode.window.showInformationMessage(plain(steps));
}
