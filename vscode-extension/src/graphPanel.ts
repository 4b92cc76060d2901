// The panel that holds the graph view. The page gets data by message only, and can load nothing from the network.

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { asLocation } from "./languageFeatures";
import { chooseProject, command, symbolAtCursor } from "./prompts";
import { type Drawing, type DrawingRequest, type GraphAction, type GraphMessage, INTENTS } from "./protocol";
import type { Server } from "./server";

const VIEW_TYPE = "synapses.graph";

export function registerGraphPanel(server: Server, extension: vscode.Uri): vscode.Disposable[] {
  const panel = new GraphPanel(server, vscode.Uri.joinPath(extension, "dist"));
  return [
    server.onDidChange(() => panel.draw()),
    vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      deserializeWebviewPanel: async (restored, request?: DrawingRequest) => panel.restore(restored, request),
    }),
    command("showGraph", async () => {
      const { project, target } = await symbolAtCursor(server);
      panel.show({ project, target, intent: "understand" });
    }),
    command("showPackageMap", async () => {
      const project = await chooseProject();
      if (project) panel.show({ project });
    }),
  ];
}

class GraphPanel {
  private panel?: vscode.WebviewPanel;
  /** The last is the one that is shown. */
  private history: DrawingRequest[] = [];

  constructor(
    private readonly server: Server,
    private readonly assets: vscode.Uri,
  ) {}

  show(request: DrawingRequest): void {
    this.history.push(request);
    if (!this.panel) this.adopt(vscode.window.createWebviewPanel(VIEW_TYPE, "", vscode.ViewColumn.Beside));
    this.panel?.reveal();
    void this.draw();
  }

  restore(panel: vscode.WebviewPanel, request?: DrawingRequest): void {
    if (!request || this.panel) return void panel.dispose();
    this.history = [request];
    this.adopt(panel);
  }

  async draw(): Promise<void> {
    const request = this.history.at(-1);
    if (!this.panel?.visible || !request) return;
    this.panel.title = request.target ? "Symbol Graph" : "Package Map";
    const send = (notice: string, drawing?: Drawing) => {
      const message: GraphMessage = { request, drawing, notice, canGoBack: this.history.length > 1 };
      if (request === this.history.at(-1)) void this.panel?.webview.postMessage(message);
    };
    const { projects } = this.server.status;
    if (!projects.length || projects.some(({ state }) => state === "indexing")) send("Indexing…");
    try {
      const drawing = await this.server.request<Drawing>("drawing", request);
      if (request.target) Object.assign(request, { target: drawing.target, trace: drawing.trace });
      send("", drawing);
    } catch (error) {
      send((error as Error).message);
    }
  }

  private adopt(panel: vscode.WebviewPanel): void {
    this.panel = panel;
    panel.webview.options = { enableScripts: true, localResourceRoots: [this.assets] };
    panel.webview.html = this.page(panel.webview);
    panel.onDidDispose(() => {
      this.panel = undefined;
      this.history = [];
    });
    panel.webview.onDidReceiveMessage(({ open, request, back }: GraphAction) => {
      if (back && this.history.length > 1) this.history.pop();
      if (open) void this.open(asLocation(open));
      else if (request) this.show(request);
      else void this.draw();
    });
  }

  private async open({ uri, range }: vscode.Location): Promise<void> {
    if ((await vscode.workspace.fs.stat(uri)).type & vscode.FileType.Directory) {
      await vscode.commands.executeCommand("revealInExplorer", uri);
    } else {
      const viewColumn = this.panel?.viewColumn === vscode.ViewColumn.One ? vscode.ViewColumn.Two : 1;
      await vscode.window.showTextDocument(uri, { selection: range, viewColumn, preserveFocus: true });
    }
  }

  private page(webview: vscode.Webview): string {
    const nonce = randomUUID();
    const asset = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(this.assets, name));
    const intents = Object.keys(INTENTS).map((intent) => `<option>${intent}</option>`);
    return `<!doctype html>
      <html lang="en">
        <head>
          <meta charset="utf-8">
          <meta http-equiv="Content-Security-Policy"
            content="default-src 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'">
          <link rel="stylesheet" href="${asset("graph.css")}">
        </head>
        <body>
          <header>
            <button id="back" disabled>Back</button>
            <button id="up" hidden>Up</button>
            <h1 id="title"></h1>
            <select id="intent" aria-label="Intent" hidden>${intents.join("")}</select>
            <label id="all-label" hidden><input id="all" type="checkbox"><span id="all-text"></span></label>
          </header>
          <p id="notice" role="status" hidden></p>
          <main id="canvas"></main>
          <footer><ul id="legend" aria-label="Legend"></ul><p id="note"></p></footer>
          <script nonce="${nonce}" src="${asset("graph.js")}"></script>
        </body>
      </html>`;
  }
}
