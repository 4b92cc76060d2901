// Hovers, lenses and the call hierarchy: each can be switched off, and gives way to the language's own extension.

import * as vscode from "vscode";
import type { Location, Middleware, Position } from "vscode-languageclient";
import type { Server } from "./server";
import { plain } from "./text";

const settings = () => vscode.workspace.getConfiguration("synapses");

export function registerLanguageFeatures(server: Server): vscode.Disposable[] {
  const register = () => {
    const client = server.client;
    if (!client) return;
    const features = [
      [client.getFeature("textDocument/hover"), settings().get("hover.enabled")],
      [client.getFeature("textDocument/prepareCallHierarchy"), settings().get("callHierarchy.enabled")],
      [client.getFeature("textDocument/codeLens"), true],
    ] as const;
    // VS Code ranks "*" below any other selector. It lists hovers by rank, and asks only the best call hierarchy.
    const registerOptions = { documentSelector: ["*"], resolveProvider: true };
    for (const [feature, enabled] of features) {
      feature.clear();
      if (enabled) feature.register({ id: "synapses", registerOptions });
    }
  };
  return [
    server.onDidStart(register),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("synapses") && register()),
  ];
}

export const middleware: Middleware = {
  provideCodeLenses: async (document, token, next) =>
    (await next(document, token))?.filter(isWanted).map(withPlainTitle),

  executeCommand: (command, parameters, next) => {
    if (command !== "synapses.showLocations") return next(command, parameters);
    const [uri, position, locations] = parameters as [string, Position | null, Location[]];
    if (!position) {
      const { uri, range } = asLocation(locations[0]);
      return vscode.window.showTextDocument(uri, { selection: range });
    }
    return vscode.commands.executeCommand(
      "editor.action.goToLocations",
      vscode.Uri.parse(uri),
      new vscode.Position(position.line, position.character),
      locations.map(asLocation),
      "peek",
      "Nothing to show",
    );
  },
};

export function asLocation({ uri, range: { start, end } }: Location): vscode.Location {
  const range = new vscode.Range(start.line, start.character, end.line, end.character);
  return new vscode.Location(vscode.Uri.parse(uri), range);
}

function isWanted(lens: vscode.CodeLens): boolean {
  const summaries = settings().get("codeLens.summaries");
  switch ((lens as { data?: { kind: string } }).data?.kind) {
    case "summary":
      return summaries === "all";
    case "modelSummary":
      return summaries !== "off";
    default:
      return settings().get("codeLens.counts", true);
  }
}

function withPlainTitle(lens: vscode.CodeLens): vscode.CodeLens {
  if (lens.command) lens.command.title = plain(lens.command.title);
  return lens;
}
