// The panel that holds the graph view. The page gets data by message only, and can load nothing from the network.

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { Location } from "vscode-languageclient";
import { asLocation } from "./languageFeatures";
import { chooseProject, command, symbolAtCursor } from "./prompts";
import { type Drawing, type DrawingRequest, INTENTS } from "./protocol";
import type { Server } from "./server";

export function registerGraphPanel(server: Server, extension: vscode.Uri): vscode.Disposable[] {
  const panel = new GraphPanel(server, vscode.Uri.joinPath(extension, "dist"));
  return [
    server.onDidChange(() => panel.draw()),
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
  private request?: DrawingRequest;

  constructor(
    private readonly server: Server,
    private readonly assets: vscode.Uri,
  ) {}

  show(request: DrawingRequest): void {
    this.request = request;
    this.panel ??= this.create();
    this.panel.title = request.target ? "Symbol Graph" : "Package Map";
    this.panel.reveal();
    void this.draw();
  }

  async draw(): Promise<void> {
    const { request } = this;
    if (!this.panel?.visible) return;
    const drawing = await this.server
      .request<Drawing>("drawing", request)
      .catch((error: Error): Drawing => ({ title: "", note: error.message, above: "", nodes: [], edges: [] }));
    if (request === this.request) await this.panel?.webview.postMessage({ request, drawing });
  }

  private create(): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel("synapses.graph", "", vscode.ViewColumn.Beside, {
      enableScripts: true,
      localResourceRoots: [this.assets],
    });
    panel.webview.html = this.page(panel.webview);
    panel.onDidDispose(() => (this.panel = undefined));
    panel.webview.onDidReceiveMessage(({ open, request }: { open?: Location; request?: DrawingRequest }) => {
      if (open) void this.open(asLocation(open));
      else if (request) this.show(request);
      else void this.draw();
    });
    return panel;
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
            content="default-src 'none'; style-src ${webview.cspSource} 'unsafe-inline'; script-src 'nonce-${nonce}'">
          <link rel="stylesheet" href="${asset("graph.css")}">
        </head>
        <body>
          <header>
            <h1 id="title"></h1>
            <select id="intent" aria-label="Intent">${intents.join("")}</select>
            <button id="up">Up</button>
            <button id="fit">Fit</button>
          </header>
          <main id="canvas"></main>
          <nav id="outline" aria-label="Nodes of the graph"></nav>
          <footer id="note"></footer>
          <script nonce="${nonce}" src="${asset("graph.js")}"></script>
        </body>
      </html>`;
  }
}
