// The trees of the side bar. The server decides what they hold; labels and tooltips are plain strings.

import * as vscode from "vscode";
import { asLocation } from "./languageFeatures";
import { command, cursorOf } from "./prompts";
import type { Cursor, ViewItem } from "./protocol";
import type { Server } from "./server";
import { counted } from "./text";

const CURSOR_PAUSE_MS = 200;
const ICON_COLOURS: Record<string, string> = {
  error: "problemsErrorIcon.foreground",
  warning: "problemsWarningIcon.foreground",
  info: "problemsInfoIcon.foreground",
  pass: "testing.iconPassed",
  "diff-added": "charts.green",
  "diff-removed": "charts.red",
  "diff-modified": "charts.yellow",
  "diff-renamed": "charts.blue",
};

export function registerSideBar(server: Server): vscode.Disposable[] {
  const trees = ["changes", "context", "violations", "tasks", "agents", "knowledge"].map(
    (name) => new Tree(server, name),
  );
  const [changes, context, violations, tasks, agents] = trees;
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
      const broken = server.total("broken");
      changes.view.badge = { value: broken, tooltip: counted(broken, "broken use") };
      // In the title, because that is all that a folded view shows.
      violations.view.title = titled("Violations", server.total("violations"));
      tasks.view.title = titled("Tasks", server.total("tasks"));
      agents.view.title = titled("Agents", server.total("agents"));
      void vscode.commands.executeCommand("setContext", "synapses.hasPlans", server.total("plans") > 0);
      void vscode.commands.executeCommand("setContext", "synapses.hasAgents", server.total("agents") > 0);
      trees.forEach((tree) => tree.refresh());
    }),
    command("impactOfChanges", () => vscode.commands.executeCommand("synapses.changes.focus")),
  ];
}

function titled(title: string, count: number): string {
  return count ? `${title} (${count.toLocaleString("en")})` : title;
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
    if (!this.items.length && this.server.status.projects.some(({ state }) => state === "indexing")) {
      this.view.message = "Indexing…";
    }
    const [items, message] = await this.server.request<ViewItem[]>("view", { view: this.name, ...this.cursor }).then(
      (found) => [found, undefined] as const,
      (error: Error) => [[] as ViewItem[], error.message] as const,
    );
    if (request < this.requestShown) return;
    this.requestShown = request;
    this.view.message = message;
    // Until then, an empty tree must not claim that there is nothing to show.
    void vscode.commands.executeCommand("setContext", `synapses.${this.name}.answered`, !message);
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
