// What commands share: finding out what the user means, and showing a failure as one clear line.

import * as vscode from "vscode";
import type { Cursor, SymbolAtCursor } from "./protocol";
import type { Server } from "./server";
import { plain } from "./text";

export function command<Parameters extends unknown[]>(
  name: string,
  run: (...parameters: Parameters) => unknown,
): vscode.Disposable {
  return vscode.commands.registerCommand(`synapses.${name}`, async (...parameters: Parameters) => {
    try {
      await run(...parameters);
    } catch (error) {
      void vscode.window.showErrorMessage(`Synapses: ${plain((error as Error).message)}`);
    }
  });
}

export function cursorOf(editor: vscode.TextEditor | undefined): Cursor | undefined {
  if (editor?.document.uri.scheme !== "file") return undefined;
  const { line, character } = editor.selection.active;
  return { uri: editor.document.uri.toString(), position: { line, character } };
}

export function symbolAtCursor(server: Server): Promise<SymbolAtCursor> {
  const cursor = cursorOf(vscode.window.activeTextEditor);
  if (!cursor) throw new Error("Put the cursor in a source file first.");
  return server.request("symbol", cursor);
}

/** The folder of the active file, the only folder, or the one that the user picks. */
export async function chooseProject(): Promise<string | undefined> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (!folders.length) throw new Error("Open a folder first.");
  const active = vscode.window.activeTextEditor?.document.uri;
  const folder =
    (active && vscode.workspace.getWorkspaceFolder(active)) ??
    (folders.length === 1 ? folders[0] : await vscode.window.showWorkspaceFolderPick());
  return folder?.uri.fsPath;
}

export function whileShowing<T>(title: string, work: Promise<T>): Thenable<T> {
  return vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title }, () => work);
}
