// Help with synapses.json: completion from the server's own schema, and suggested rules.

import * as vscode from "vscode";
import { chooseProject, command, whileShowing } from "./prompts";
import type { Server } from "./server";
import { counted, plain } from "./text";

interface Suggestion {
  id: string;
  description: string;
  violations: number;
  evidence: string;
}

export function registerSettingsSupport(server: Server): vscode.Disposable[] {
  return [
    vscode.workspace.registerTextDocumentContentProvider("synapses-schema", {
      provideTextDocumentContent: async () => JSON.stringify(await server.request("settingsSchema").catch(() => ({}))),
    }),
    command("suggestRules", () => suggestRules(server)),
  ];
}

async function suggestRules(server: Server): Promise<void> {
  const project = await chooseProject();
  if (!project) return;
  const suggestions = await whileShowing(
    "Looking for boundaries",
    server.request<Suggestion[]>("suggestRules", { project }),
  );
  if (!suggestions.length) {
    void vscode.window.showInformationMessage("Synapses found no new boundary that this code keeps.");
    return;
  }
  const chosen = await vscode.window.showQuickPick(
    suggestions.map(({ id, description, violations, evidence }) => ({
      label: plain(description || id),
      // Beside the label, a long one would push it out of sight.
      detail: `${violations ? counted(violations, "violation") : "Kept"} today. ${plain(evidence)}`,
      picked: !violations,
      id,
    })),
    { title: "Add rules to synapses.json", canPickMany: true },
  );
  if (!chosen?.length) return;

  const uri = vscode.Uri.joinPath(vscode.Uri.file(project), "synapses.json");
  const creation = new vscode.WorkspaceEdit();
  creation.createFile(uri, { ignoreIfExists: true });
  await vscode.workspace.applyEdit(creation);
  const editor = await vscode.window.showTextDocument(uri);
  const before = editor.document.getText();
  const after = await server.request<string>("withRules", { project, ids: chosen.map(({ id }) => id), text: before });
  const everything = new vscode.Range(editor.document.positionAt(0), editor.document.positionAt(before.length));
  await editor.edit((edit) => edit.replace(everything, after));
  await editor.document.save();
}
