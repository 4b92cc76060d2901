// The one language server of a window: it starts it, restarts it after a crash, and says why when it cannot.

import { createInterface } from "node:readline";
import * as vscode from "vscode";
import { CloseAction, ErrorAction, LanguageClient, RevealOutputChannelOn, State } from "vscode-languageclient/node";
import { DistinctDiagnostics } from "./diagnostics";
import { middleware } from "./languageFeatures";
import type { Answer, Status } from "./protocol";
import { findServerCommand, runServerCommand } from "./serverCommand";
import { plain } from "./text";

const MAX_CRASHES = 4;
const CRASH_WINDOW_MS = 3 * 60_000;

export class Server {
  readonly log = vscode.window.createOutputChannel("Synapses", { log: true });
  status: Status = { projects: [] };
  /** Why the server is not running; empty while it runs or starts. */
  failure = "";

  private readonly changed = new vscode.EventEmitter<void>();
  private readonly started = new vscode.EventEmitter<void>();
  /** Fires when the status, the code or the knowledge about it has changed. */
  readonly onDidChange = this.changed.event;
  readonly onDidStart = this.started.event;

  private readonly diagnostics = new DistinctDiagnostics();
  private current?: LanguageClient;
  private transition = Promise.resolve();
  private crashes: number[] = [];
  private lastOutput = "";

  constructor(private readonly context: vscode.ExtensionContext) {
    context.subscriptions.push(
      this.log,
      this.diagnostics,
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration("synapses.serverCommand")) void this.restart();
      }),
    );
  }

  get client(): LanguageClient | undefined {
    return this.current?.isRunning() ? this.current : undefined;
  }

  get command(): string[] {
    return findServerCommand(this.context);
  }

  total(count: "violations" | "broken" | "plans" | "tasks" | "agents"): number {
    return this.status.projects.reduce((sum, project) => sum + project[count], 0);
  }

  restart(): Promise<void> {
    void this.stop();
    return (this.transition = this.transition.then(() => this.start()));
  }

  stop(): Promise<void> {
    return (this.transition = this.transition.then(async () => {
      const client = this.current;
      this.current = undefined;
      this.diagnostics.forget();
      await client?.dispose().catch((error) => this.log.warn(`The server did not stop cleanly: ${error}`));
      this.update({ projects: [] });
    }));
  }

  async request<T>(name: string, parameters: object = {}): Promise<T> {
    await this.transition;
    if (!this.client) throw new Error(this.failure || "Open a folder first.");
    return this.client.sendRequest<T>(`synapses/${name}`, parameters);
  }

  tool(name: string, parameters: { project: string; [name: string]: unknown }): Promise<Answer> {
    return this.request(name, parameters);
  }

  private async start(): Promise<void> {
    this.failure = this.lastOutput = "";
    if (!vscode.workspace.workspaceFolders?.some((folder) => folder.uri.scheme === "file")) return;
    this.changed.fire();
    const command = this.command;
    this.log.info(`Starting ${command.join(" ")} lsp`);
    try {
      // A command that cannot run fails here with its cause, which the client library would bury.
      await runServerCommand([...command, "--help"]);
      this.current = this.createClient(command);
      await this.current.start();
      this.started.fire();
    } catch (error) {
      void this.fail(`The server could not start: ${this.lastOutput || (error as Error).message}`);
    }
  }

  private createClient([command, ...rest]: string[]): LanguageClient {
    const toLog = (stream: NodeJS.ReadableStream) =>
      createInterface(stream).on("line", (line) => this.log.info((this.lastOutput = line)));
    const client = new QuietClient(
      "synapses",
      "Synapses",
      { command, args: [...rest, "lsp"], options: { cwd: this.context.extensionPath } },
      {
        documentSelector: [{ scheme: "file" }],
        diagnosticCollectionName: "synapses",
        initializationOptions: { statusNotifications: true, commandLinks: true, docSummaries: true },
        outputChannel: this.log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        stdioOptions: { stdout: toLog, stderr: toLog },
        middleware: { ...middleware, handleDiagnostics: (...published) => this.diagnostics.receive(...published) },
        initializationFailedHandler: () => false,
        errorHandler: {
          error: () => ({ action: ErrorAction.Continue, handled: true }),
          closed: () => {
            if (client === this.current && wasRunning) this.recoverFromCrash();
            return { action: CloseAction.DoNotRestart, handled: true };
          },
        },
      },
    );
    let wasRunning = false;
    client.onDidChangeState(({ newState }) => (wasRunning ||= newState === State.Running));
    client.onNotification("synapses/status", (status: Status) => this.update(status));
    return client;
  }

  private recoverFromCrash(): void {
    this.crashes = [...this.crashes.filter((time) => Date.now() - time < CRASH_WINDOW_MS), Date.now()];
    if (this.crashes.length <= MAX_CRASHES) {
      this.log.warn("The server stopped unexpectedly.");
      void this.restart();
    } else {
      this.crashes = [];
      void this.fail(`The server keeps stopping. ${this.lastOutput}`);
    }
  }

  private async fail(reason: string): Promise<void> {
    this.log.error((this.failure = reason));
    this.update({ projects: [] });
    const actions: Record<string, [string, ...unknown[]]> = {
      "Show Log": ["synapses.showLog"],
      "Open Settings": ["workbench.action.openSettings", "synapses.serverCommand"],
      Retry: ["synapses.restart"],
    };
    const choice = await vscode.window.showErrorMessage(`Synapses: ${plain(reason)}`, ...Object.keys(actions));
    if (choice) await vscode.commands.executeCommand(...actions[choice]);
  }

  private update(status: Status): void {
    this.status = status;
    this.changed.fire();
  }
}

/** Logs the library's errors without its pop-ups, so that one failure gives one message: ours. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}
