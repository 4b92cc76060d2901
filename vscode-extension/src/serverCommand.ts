// Finds the program that stands for `synapses`, and runs its one-off commands.

import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { promisify } from "node:util";
import * as vscode from "vscode";

export function findServerCommand(context: vscode.ExtensionContext): string[] {
  const configured = vscode.workspace.getConfiguration("synapses").get<string[] | string>("serverCommand", []);
  if (configured.length) {
    return [configured].flat();
  }
  const windows = process.platform === "win32";
  const python =
    context.extensionMode === vscode.ExtensionMode.Development
      ? context.asAbsolutePath(windows ? "../.venv/Scripts/python.exe" : "../.venv/bin/python")
      : context.asAbsolutePath(windows ? "runtime/python.exe" : "runtime/bin/python3");
  // -I keeps the project's modules and the user's PYTHON* variables out of the server.
  return existsSync(python) ? [python, "-I", "-m", "synapses"] : ["synapses"];
}

/** Resolves to the command's output, or rejects with the cause in one line. */
export async function runServerCommand([program, ...rest]: string[], cwd?: string): Promise<string> {
  try {
    const running = promisify(execFile)(program, rest, { cwd, timeout: 120_000, windowsHide: true });
    running.child.stdin?.end();
    return (await running).stdout.trim();
  } catch (error) {
    const { code, stderr, message } = error as NodeJS.ErrnoException & { stderr?: string };
    throw new Error(code === "ENOENT" ? `${program} was not found.` : stderr?.trim().split("\n").at(-1) || message);
  }
}
