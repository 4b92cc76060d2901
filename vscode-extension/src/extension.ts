// The extension finds, starts and reports on the server. It analyses nothing itself.

import * as vscode from "vscode";
import { registerAgentSupport } from "./agents";
import { registerCommands } from "./commands";
import { registerGraphPanel } from "./graphPanel";
import { registerLanguageFeatures } from "./languageFeatures";
import { forwardLintDiagnostics } from "./lint";
import { registerLocalSummaries } from "./localSummaries";
import { registerRowActions } from "./rowActions";
import { registerSearch } from "./search";
import { Server } from "./server";
import { registerSettingsSupport } from "./settingsFile";
import { registerSideBar } from "./sideBar";
import { registerStatusBar } from "./statusBar";
import { registerTestRunner } from "./testRunner";

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  server = new Server(context);
  context.subscriptions.push(
    ...registerLanguageFeatures(server),
    ...registerStatusBar(server),
    ...registerSideBar(server),
    ...registerRowActions(server),
    ...registerTestRunner(server),
    ...registerLocalSummaries(server),
    ...registerCommands(server),
    ...registerSearch(server),
    ...registerSettingsSupport(server),
    ...registerGraphPanel(server, context.extensionUri),
    ...registerAgentSupport(server, context.environmentVariableCollection),
    ...forwardLintDiagnostics(server),
  );
  void server.restart();
}

export function deactivate(): Promise<void> | undefined {
  return server?.stop();
}
