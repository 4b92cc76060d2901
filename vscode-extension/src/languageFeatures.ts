// Hovers, lenses and the call hierarchy: each can be switched off, and gives way to the language's own extension.

import * as vscode from "vscode";
import type { Location, Middleware, Position } from "vscode-languageclient";
import { command } from "./prompts";
import type { Cursor } from "./protocol";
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
    command("showGroup", async (group: Cursor & { title: string }) =>
      peek(group.uri, group.position, await server.request<Location[]>("group", group)),
    ),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("synapses") && register()),
  ];
}

export const middleware: Middleware = {
  provideHover: async (document, position, token, next) => {
    const hover = await next(document, position, token);
    for (const content of hover?.contents ?? []) {
      if (content instanceof vscode.MarkdownString) content.isTrusted = { enabledCommands: ["synapses.showGroup"] };
    }
    return hover;
  },

  provideCodeLenses: async (document, token, next) =>
    (await next(document, token))?.filter(isWanted).map(withPlainTitle),

  executeCommand: (command, parameters, next) => {
    if (command !== "synapses.showLocations") return next(command, parameters);
    const [uri, position, locations] = parameters as [string, Position | null, Location[]];
    return position ? peek(uri, position, locations) : open(locations[0]);
  },
};

export function open(location: Location): Thenable<unknown> {
  const { uri, range } = asLocation(location);
  return vscode.window.showTextDocument(uri, { selection: range });
}

function peek(uri: string, { line, character }: Position, locations: Location[]): Thenable<unknown> {
  const from = [vscode.Uri.parse(uri), new vscode.Position(line, character)];
  const places = locations.map(asLocation);
  return vscode.commands.executeCommand("editor.action.goToLocations", ...from, places, "peek", "Nothing to show");
}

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
