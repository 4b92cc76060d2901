// Switches the local model on and off, and says at once what it still needs.

import * as vscode from "vscode";
import { command, whileShowing } from "./prompts";
import type { NextStep } from "./protocol";
import type { Server } from "./server";
import { plain } from "./text";

export function registerLocalSummaries(server: Server): vscode.Disposable[] {
  return [
    command("enableBrain", async () => {
      const switched = server.request<NextStep | null>("switchBrain", { enabled: true });
      const step = await whileShowing("Looking for Ollama", switched);
      if (step) void showNextStep(step);
    }),
    command("disableBrain", () => server.request("switchBrain", { enabled: false })),
  ];
}

async function showNextStep({ problem, command, settings }: NextStep): Promise<void> {
  if (!problem) {
    return void vscode.window.showInformationMessage("Local summaries are on. They appear as they are written.");
  }
  const actions = [command && "Copy Command", settings && "Open Settings"].filter(Boolean);
  const choice = await vscode.window.showWarningMessage(`Local summaries can't start. ${plain(problem)}`, ...actions);
  if (choice === "Copy Command") await vscode.env.clipboard.writeText(command);
  else if (choice) await vscode.window.showTextDocument(vscode.Uri.file(settings));
}
