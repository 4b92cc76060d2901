// The status bar: what is broken; the state of the server, the rules and the local model; and a menu behind that.

import * as vscode from "vscode";
import { command } from "./prompts";
import type { ProjectStatus } from "./protocol";
import type { Server } from "./server";
import { counted, plain } from "./text";

/** A half-typed name is broken too, and should not make the status bar flash. */
const TYPING_PAUSE_MS = 1000;

export function registerStatusBar(server: Server): vscode.Disposable[] {
  const item = vscode.window.createStatusBarItem("synapses.status", vscode.StatusBarAlignment.Right, 50);
  item.name = "Synapses";
  item.command = "synapses.showMenu";
  const brokenItem = vscode.window.createStatusBarItem("synapses.broken", vscode.StatusBarAlignment.Right, 51);
  brokenItem.name = "Synapses: Broken Uses";
  brokenItem.tooltip = "Uses that your changes have broken since the last commit";
  brokenItem.command = "synapses.impactOfChanges";
  brokenItem.backgroundColor = new vscode.ThemeColor("statusBarItem.errorBackground");
  let appearing: NodeJS.Timeout | undefined;
  const update = () => {
    const { projects } = server.status;
    const failed = server.failure || projects.some(({ state }) => state === "failed");
    const indexing = !projects.length || projects.some(({ state }) => state === "indexing");
    const [violations, broken] = [server.total("violations"), server.total("broken")];
    brokenItem.text = `$(error) ${broken} broken`;
    clearTimeout(appearing);
    if (broken) appearing = setTimeout(() => brokenItem.show(), TYPING_PAUSE_MS);
    else brokenItem.hide();
    item.text = [
      failed ? "$(error)" : indexing ? "$(sync~spin)" : "$(type-hierarchy)",
      "Synapses",
      violations ? `$(law) ${violations}` : "",
      brainIcon(projects),
    ]
      .filter(Boolean)
      .join(" ");
    item.backgroundColor = failed ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
    item.tooltip = plain(server.failure || projects.map(describe).join("\n") || "Starting");
    if (vscode.workspace.workspaceFolders?.length) item.show();
    void vscode.commands.executeCommand("setContext", "synapses.brainEnabled", projects[0]?.brain.enabled);
  };
  return [item, brokenItem, server.onDidChange(update), command("showMenu", () => showMenu(server))];
}

function brainIcon(projects: ProjectStatus[]): string {
  if (projects.some(({ brain }) => brain.problem)) return "$(warning)";
  return projects.some(({ brain }) => brain.working) ? "$(sparkle)" : "";
}

function describe({ name, state, problem, files, skipped, violations, brain }: ProjectStatus): string {
  if (state !== "ready") return `${name}: ${problem || state}`;
  const counts = [counted(files, "file"), skipped && `${skipped} skipped`, counted(violations, "violation")];
  return `${name}: ${counts.filter(Boolean).join(", ")}\nLocal summaries: ${brain.problem || brain.summary}`;
}

async function showMenu(server: Server): Promise<void> {
  const { projects } = server.status;
  const brain = (projects.find((project) => project.brain.problem) ?? projects[0])?.brain;
  const separator = { label: "", kind: vscode.QuickPickItemKind.Separator };
  const choice = await vscode.window.showQuickPick<vscode.QuickPickItem & { run?: string }>(
    [
      { label: "$(search) Search Code", run: "search" },
      { label: "$(globe) Go to Route", run: "goToRoute" },
      { label: "$(map) Show Package Map", run: "showPackageMap" },
      { label: "$(git-compare) Show My Changes", run: "impactOfChanges" },
      { label: "$(lightbulb) Suggest Architecture Rules", run: "suggestRules" },
      { label: "$(plug) Connect an Agent", run: "connect" },
      { label: "$(debug-disconnect) Disconnect an Agent", run: "disconnect" },
      brain?.enabled
        ? {
            label: "$(sparkle) Switch Off Local Summaries",
            detail: plain(brain.problem || brain.summary),
            run: "disableBrain",
          }
        : { label: "$(sparkle) Switch On Local Summaries", description: "Uses your Ollama", run: "enableBrain" },
      separator,
      { label: "$(refresh) Reindex", run: "reindex" },
      { label: "$(debug-restart) Restart Server", run: "restart" },
      { label: "$(output) Show Log", run: "showLog" },
    ],
    { title: "Synapses" },
  );
  if (choice) await vscode.commands.executeCommand(`synapses.${choice.run}`);
}
