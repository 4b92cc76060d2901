// Holds back a broken use, or a mistake in synapses.json, for as long as another extension reports that place.

import * as vscode from "vscode";

const MAY_BE_DOUBLED: unknown[] = ["broken-use", "settings"];

type Show = (uri: vscode.Uri, diagnostics: vscode.Diagnostic[]) => void;

export class DistinctDiagnostics implements vscode.Disposable {
  private readonly files = new Map<string, { all: vscode.Diagnostic[]; shown: vscode.Diagnostic[]; show: Show }>();
  private readonly listener = vscode.languages.onDidChangeDiagnostics(({ uris }) => {
    for (const uri of uris) {
      const file = this.files.get(uri.toString());
      const wanted = file && distinct(uri, file.all);
      // Showing them is a change too, which must not start another round.
      if (wanted && (wanted.length !== file.shown.length || wanted.some((each, at) => each !== file.shown[at]))) {
        file.show(uri, (file.shown = wanted));
      }
    }
  });

  receive(uri: vscode.Uri, all: vscode.Diagnostic[], show: Show): void {
    const shown = distinct(uri, all);
    if (all.length) this.files.set(uri.toString(), { all, shown, show });
    else this.files.delete(uri.toString());
    show(uri, shown);
  }

  forget(): void {
    this.files.clear();
  }

  dispose(): void {
    this.listener.dispose();
  }
}

function distinct(uri: vscode.Uri, ours: vscode.Diagnostic[]): vscode.Diagnostic[] {
  const others = vscode.languages.getDiagnostics(uri).filter(({ source }) => source !== "synapses");
  return ours.filter((own) => !MAY_BE_DOUBLED.includes(own.code) || !others.some((other) => covers(other, own)));
}

/** A compiler underlines an argument where we underline the name. A linter's warning nearby is another matter. */
function covers(other: vscode.Diagnostic, own: vscode.Diagnostic): boolean {
  const { Error, Warning } = vscode.DiagnosticSeverity;
  const isOnLine = other.range.start.line === own.range.start.line;
  if (own.code === "settings") return isOnLine && other.severity <= Warning;
  const overlaps = other.range.intersection(own.range) !== undefined;
  return other.severity === Error ? isOnLine || overlaps : other.severity === Warning && isOnLine && overlaps;
}
