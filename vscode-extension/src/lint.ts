// Passes other extensions' errors and warnings to the server, where they become part of an agent's quality gate.

import * as vscode from "vscode";
import type { Server } from "./server";

const PAUSE_MS = 500;
const MAX_PER_FILE = 200;

export function forwardLintDiagnostics(server: Server): vscode.Disposable[] {
  const pending = new Map<string, vscode.Uri>();
  let timer: NodeJS.Timeout | undefined;

  const send = () => {
    timer = undefined;
    const files = [...pending].map(([uri, parsed]) => ({ uri, problems: problemsIn(parsed) }));
    pending.clear();
    server.client?.sendNotification("synapses/lint", { files }).catch((error) => server.log.warn(String(error)));
  };
  const queue = (uris: readonly vscode.Uri[]) => {
    for (const uri of uris) {
      if (uri.scheme === "file") pending.set(uri.toString(), uri);
    }
    if (pending.size) timer ??= setTimeout(send, PAUSE_MS);
  };
  return [
    vscode.languages.onDidChangeDiagnostics(({ uris }) => queue(uris)),
    server.onDidStart(() => queue(vscode.languages.getDiagnostics().map(([uri]) => uri))),
    new vscode.Disposable(() => clearTimeout(timer)),
  ];
}

function problemsIn(uri: vscode.Uri) {
  return vscode.languages
    .getDiagnostics(uri)
    .filter(({ source, severity }) => source !== "synapses" && severity <= vscode.DiagnosticSeverity.Warning)
    .slice(0, MAX_PER_FILE)
    .map(({ range, severity, source, message }) => ({
      line: range.start.line + 1,
      severity: severity === vscode.DiagnosticSeverity.Error ? "error" : "warning",
      source: source ?? "",
      message,
    }));
}
