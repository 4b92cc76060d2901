// Runs the tests that reach the uncommitted changes, with the project's own runners.

import { existsSync } from "node:fs";
import { join } from "node:path";
import * as vscode from "vscode";
import { chooseProject, command, whileShowing } from "./prompts";
import type { TestCommands, ViewItem } from "./protocol";
import type { Server } from "./server";
import { plain } from "./text";

export function registerTestRunner(server: Server): vscode.Disposable[] {
  return [command("runTests", async (row?: ViewItem) => runTests(server, row?.project ?? (await chooseProject())))];
}

async function runTests(server: Server, project: string | undefined): Promise<void> {
  if (!project) return;
  // A runner reads the disk.
  await vscode.workspace.saveAll(false);
  const { commands, gaps } = await whileShowing(
    "Choosing tests",
    server.request<TestCommands>("testCommands", { project }),
  );
  const remarks = [...(commands.length ? [] : ["Synapses found no test to run for your changes."]), ...gaps];
  if (remarks.length) void vscode.window.showInformationMessage(plain(remarks.join(" ")));
  const scope = vscode.workspace.getWorkspaceFolder(vscode.Uri.file(project)) ?? vscode.TaskScope.Workspace;
  for (const [index, { folder, program, parameters }] of commands.entries()) {
    const executable = program === "python" ? await pythonFor(project, folder) : program;
    // No shell comes between, so a test's name stays one argument whatever it holds.
    const execution = new vscode.ProcessExecution(executable, parameters, {
      cwd: join(project, folder),
    });
    const name = commands.length > 1 ? `Tests ${index + 1} of ${commands.length}` : "Tests";
    const task = new vscode.Task({ type: "process", task: name }, scope, name, "Synapses", execution);
    task.presentationOptions = { clear: true };
    await vscode.tasks.executeTask(task);
  }
}

/** The interpreter that the user has chosen, else that of a `.venv` around the tests, else the system's. */
async function pythonFor(project: string, folder: string): Promise<string> {
  const environments = (await vscode.extensions.getExtension("ms-python.python")?.activate())?.environments;
  const chosen = await environments?.resolveEnvironment(
    environments.getActiveEnvironmentPath(vscode.Uri.file(project)),
  );
  const [inside, system] = process.platform === "win32" ? ["Scripts/python.exe", "python"] : ["bin/python", "python3"];
  const own = [join(project, folder), project].map((around) => join(around, ".venv", inside)).find(existsSync);
  return chosen?.executable.uri?.fsPath ?? own ?? system;
}
