// The commands that run one tool or one action of the server.

import * as vscode from "vscode";
import { command, symbolAtCursor } from "./prompts";
import { INTENTS } from "./protocol";
import type { Server } from "./server";
import { plain } from "./text";

export function registerCommands(server: Server): vscode.Disposable[] {
  return [
    command("copyContext", () => copyContext(server)),
    command("annotate", () => annotate(server)),
    command("reindex", () => server.request("reindex")),
    command("restart", () => server.restart()),
    command("showLog", () => server.log.show()),
  ];
}

async function copyContext(server: Server): Promise<void> {
  const { project, target, name } = await symbolAtCursor(server);
  const intent = await vscode.window.showQuickPick(
    Object.entries(INTENTS).map(([label, description]) => ({ label, description })),
    { title: `Copy context for ${plain(name)}`, placeHolder: "What is the agent going to do?" },
  );
  if (!intent) return;
  const markdown = await server.request<string>("contextToCopy", { project, target, intent: intent.label });
  await vscode.env.clipboard.writeText(markdown);
  vscode.window.setStatusBarMessage(`$(check) Copied context for ${plain(name)}`, 4000);
}

async function annotate(server: Server): Promise<void> {
  const { project, target, name } = await symbolAtCursor(server);
  const note = await vscode.window.showInputBox({
    title: `Annotate ${plain(name)}`,
    prompt: "You and your agents will see the note wherever this symbol comes up.",
    ignoreFocusOut: true,
  });
  if (note?.trim()) await server.tool("annotate", { project, target, note });
}
