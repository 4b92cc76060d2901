// The five trees of the side bar. The server decides what they hold; labels and tooltips are plain strings.

import * as vscode from "vscode";
import { asLocation } from "./languageFeatures";
import { command, cursorOf } from "./prompts";
import type { Cursor, ViewItem } from "./protocol";
import type { Server } from "./server";
import { counted } from "./text";

const CURSOR_PAUSE_MS = 200;
const TASK_STATUSES = ["pending", "in_progress", "blocked", "done"];
const ICON_COLOURS: Record<string, string> = {
  error: "problemsErrorIcon.foreground",
  warning: "problemsWarningIcon.foreground",
  info: "problemsInfoIcon.foreground",
  pass: "testing.iconPassed",
};

export function registerSideBar(server: Server): vscode.Disposable[] {
  const [context, violations, ...others] = ["context", "violations", "tasks", "knowledge", "agents"].map(
    (name) => new Tree(server, name),
  );
  const trees = [context, violations, ...others];
  let timer: NodeJS.Timeout | undefined;
  const follow = (editor: vscode.TextEditor | undefined) => {
    const cursor = cursorOf(editor);
    if (!cursor) return;
    context.cursor = cursor;
    clearTimeout(timer);
    timer = setTimeout(() => context.refresh(), CURSOR_PAUSE_MS);
  };
  follow(vscode.window.activeTextEditor);

  return [
    ...trees.map((tree) => tree.view),
    vscode.window.onDidChangeActiveTextEditor(follow),
    vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => follow(textEditor)),
    // Another process, such as the command line, may have changed the knowledge meanwhile.
    vscode.window.onDidChangeWindowState(({ focused }) => {
      if (focused) server.request("refresh").catch(() => undefined);
    }),
    server.onDidChange(() => {
      const value = server.status.projects.reduce((sum, project) => sum + project.violations, 0);
      violations.view.badge = { value, tooltip: counted(value, "violation") };
      trees.forEach((tree) => tree.refresh());
    }),
    command("editRecord", async ({ project, identifier: id, tooltip }: ViewItem) => {
      const content = await editText(tooltip);
      if (content?.trim()) await server.tool("memory", { project, action: "edit", id, content });
    }),
    command("confirmRecord", ({ project, identifier: id }: ViewItem) =>
      server.tool("memory", { project, action: "confirm", id }),
    ),
    command("deleteRecord", async ({ project, identifier: id, label }: ViewItem) => {
      if (await vscode.window.showWarningMessage("Delete this record?", { modal: true, detail: label }, "Delete")) {
        await server.tool("memory", { project, action: "forget", id });
      }
    }),
    command("setTaskStatus", async ({ project, identifier: id }: ViewItem) => {
      const choice = await vscode.window.showQuickPick(
        TASK_STATUSES.map((status) => ({ label: status.replace("_", " "), status })),
      );
      if (choice) await server.tool("tasks", { project, action: "update", id, status: choice.status });
    }),
  ];
}

/** An input box holds one line, so line breaks pass through it as a visible mark. */
async function editText(text: string): Promise<string | undefined> {
  const edited = await vscode.window.showInputBox({
    title: "Edit record",
    value: text.replaceAll("\n", "⏎"),
    prompt: text.includes("\n") ? "⏎ stands for a line break." : undefined,
    ignoreFocusOut: true,
  });
  return edited?.replaceAll("⏎", "\n");
}

class Tree implements vscode.TreeDataProvider<ViewItem> {
  readonly view: vscode.TreeView<ViewItem>;
  cursor?: Cursor;
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private items: ViewItem[] = [];
  private requestsSent = 0;
  private requestShown = 0;

  constructor(
    private readonly server: Server,
    private readonly name: string,
  ) {
    this.view = vscode.window.createTreeView(`synapses.${name}`, { treeDataProvider: this });
    this.view.onDidChangeVisibility(() => this.refresh());
  }

  /** Redraws only when something differs, so that typing does not make the trees flicker. */
  async refresh(): Promise<void> {
    if (!this.view.visible) return;
    const request = ++this.requestsSent;
    const [items, message] = await this.server.request<ViewItem[]>("view", { view: this.name, ...this.cursor }).then(
      (found) => [found, undefined] as const,
      (error: Error) => [[] as ViewItem[], error.message] as const,
    );
    if (request < this.requestShown) return;
    this.requestShown = request;
    this.view.message = message;
    if (JSON.stringify(items) !== JSON.stringify(this.items)) {
      this.items = items;
      this.changed.fire();
    }
  }

  getChildren(parent?: ViewItem): ViewItem[] {
    return parent?.children ?? this.items;
  }

  getTreeItem({ label, description, icon, tooltip, location, role, expanded, children }: ViewItem): vscode.TreeItem {
    const { None, Expanded, Collapsed } = vscode.TreeItemCollapsibleState;
    const colour = icon in ICON_COLOURS ? new vscode.ThemeColor(ICON_COLOURS[icon]) : undefined;
    const place = location ? asLocation(location) : undefined;
    return {
      label,
      description,
      tooltip: tooltip || undefined,
      contextValue: role,
      iconPath: icon ? new vscode.ThemeIcon(icon, colour) : undefined,
      collapsibleState: !children.length ? None : expanded ? Expanded : Collapsed,
      command: place && { title: "Open", command: "vscode.open", arguments: [place.uri, { selection: place.range }] },
    };
  }
}
