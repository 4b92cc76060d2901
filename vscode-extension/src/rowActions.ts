// What the buttons on the side bar's rows do to records, tasks, claims and rules.

import * as vscode from "vscode";
import { command, symbolAtCursor } from "./prompts";
import type { ViewItem } from "./protocol";
import type { Server } from "./server";
import { plain } from "./text";

const TASK_STATUSES = ["pending", "in_progress", "blocked", "done"];

export function registerRowActions(server: Server): vscode.Disposable[] {
  return [
    command("editRecord", (item: ViewItem) => edit(server, item, "content", item.content)),
    command("editTitle", (item: ViewItem) => edit(server, item, "title", item.name)),
    command("confirmRecord", ({ project, identifier: id }: ViewItem) =>
      server.tool("memory", { project, action: "confirm", id }),
    ),
    command("attachRecord", async ({ project, identifier: id, version, label }: ViewItem) => {
      const symbol = await symbolAtCursor(server);
      if (symbol.project !== project) throw new Error("Put the cursor in the project that the record belongs to.");
      if (await agrees(`Attach this record to ${symbol.name}?`, label, "Attach")) {
        await server.tool("memory", { project, action: "edit", id, version, anchors: [symbol.target] });
      }
    }),
    command("deleteRecord", async ({ project, identifier: id, label }: ViewItem) => {
      if (await agrees("Delete this record?", label, "Delete")) {
        await server.tool("memory", { project, action: "forget", id });
      }
    }),
    command("setTaskStatus", async ({ project, identifier: id }: ViewItem) => {
      const choice = await vscode.window.showQuickPick(
        TASK_STATUSES.map((status) => ({ label: status.replace("_", " "), status })),
      );
      if (choice) await server.tool("tasks", { project, action: "update", id, status: choice.status });
    }),
    command("deleteTask", async ({ project, identifier: id, label, role }: ViewItem) => {
      if (await agrees(role === "plan" ? "Delete this plan and its tasks?" : "Delete this task?", label, "Delete")) {
        await server.tool("tasks", { project, action: "delete", id });
      }
    }),
    command("releaseClaim", ({ project, name, content }: ViewItem) =>
      server.tool("coordinate", { project, action: "release", to: name, scope: content }),
    ),
    command("removeRule", async ({ project, name }: ViewItem) => {
      if (await agrees("Remove this rule?", name, "Remove")) {
        await server.tool("rules", { project, action: "remove", id: name });
      }
    }),
  ];
}

async function agrees(question: string, detail: string, action: string): Promise<boolean> {
  return (await vscode.window.showWarningMessage(plain(question), { modal: true, detail }, action)) === action;
}

/** The server refuses an edit of a record that has changed meanwhile. What was typed can then be copied. */
async function edit(server: Server, item: ViewItem, field: "title" | "content", before: string): Promise<void> {
  const { project, identifier: id, version, role } = item;
  const text = await editText(field === "title" ? "Edit title" : "Edit record", before);
  if (!text?.trim() || text === before) return;
  try {
    if (role === "task" || role === "plan") await server.tool("tasks", { project, action: "update", id, title: text });
    else await server.tool("memory", { project, action: "edit", id, version, [field]: text });
  } catch (error) {
    if (await vscode.window.showErrorMessage(`Synapses: ${plain((error as Error).message)}`, "Copy My Text")) {
      await vscode.env.clipboard.writeText(text);
    }
  }
}

/** An input box holds one line, so line breaks pass through it as a visible mark. */
async function editText(title: string, text: string): Promise<string | undefined> {
  const edited = await vscode.window.showInputBox({
    title,
    value: text.replaceAll("\n", "⏎"),
    prompt: text.includes("\n") ? "⏎ stands for a line break." : undefined,
    ignoreFocusOut: true,
  });
  return edited?.replaceAll("⏎", "\n");
}
