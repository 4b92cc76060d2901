// Real VS Code (code-server, seen through Chromium) with the vsix installed and no Python on its PATH.

import { execFileSync, spawn } from "node:child_process";
import { cpSync, existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { delimiter, join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import { condaEnvironment, EXTENSION, HOST } from "../scripts/tools.mjs";

const PATIENCE_MS = Number(process.env.SYNAPSES_TEST_PATIENCE_MS ?? 90_000);
export const START_PATIENCE_MS = 120_000;
const SCREENSHOTS = process.env.SYNAPSES_SCREENSHOTS;
const THEMES = { light: "Default Light Modern", dark: "Default Dark Modern" };
const SETTINGS = {
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "workbench.startupEditor": "none",
  "workbench.colorTheme": THEMES.light,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.welcomePage.walkthroughs.openOnInstall": false,
  "window.dialogStyle": "custom",
  "remote.autoForwardPorts": false,
  "typescript.disableAutomaticTypeAcquisition": true,
  "typescript.tsserver.useSyntaxServer": "always",
  "git.enabled": false,
  "files.autoSave": "off",
  "editor.minimap.enabled": false,
  "editor.quickSuggestions": { other: "off", strings: "off" },
  "editor.suggestOnTriggerCharacters": false,
  "editor.stickyScroll.enabled": false,
  "terminal.integrated.gpuAcceleration": "off",
  "terminal.integrated.profiles.linux": { plain: { path: "/bin/sh" } },
  "terminal.integrated.defaultProfile.linux": "plain",
};

export class Editor {
  /** Everything that VS Code and Synapses write goes under `home`. */
  constructor(home) {
    this.home = home;
    this.socket = join(home, "driver.sock");
  }

  async open(folder) {
    const { home } = this;
    const prefix = process.env.SYNAPSES_TEST_CODE_SERVER ?? condaEnvironment("code-server", ["code-server=4.114"]);
    const [bin, extensions, data] = ["bin", "extensions", "code"].map((name) => join(home, name));
    [bin, join(data, "User")].forEach((path) => mkdirSync(path, { recursive: true }));
    ["git", "sh", "uname"].forEach((program) => symlinkSync(onPath(program), join(bin, program)));
    writeFileSync(join(data, "User/settings.json"), JSON.stringify(SETTINGS));
    cpSync(join(EXTENSION, "test/driver"), join(extensions, "test.driver-1.0.0"), { recursive: true });

    const env = {
      PATH: bin,
      HOME: home,
      SHELL: "/bin/sh",
      PS1: "$ ",
      SYNAPSES_HOME: join(home, "synapses"),
      EXTENSIONS_GALLERY: "{}",
      DRIVER_SOCKET: this.socket,
    };
    const node = join(prefix, "bin/node");
    const entry = [join(prefix, "share/code-server/out/node/entry.js"), "--user-data-dir", data];
    entry.push("--extensions-dir", extensions);
    execFileSync(node, [...entry, "--install-extension", join(EXTENSION, `dist/synapses-${HOST}.vsix`)], { env });

    const quiet = ["telemetry", "update-check", "proxy", "workspace-trust"].map((name) => `--disable-${name}`);
    this.server = spawn(node, [...entry, "--auth", "none", "--bind-addr", "127.0.0.1:0", ...quiet], {
      env,
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    });
    let output = "";
    this.server.stdout.on("data", (chunk) => (output += chunk));
    const address = await until(() => output.match(/listening on (http:\S+)/)?.[1]);

    this.browser = await chromium.launch({ executablePath: onPath("chromium"), args: ["--disable-quic"] });
    this.page = await this.browser.newPage({ viewport: { width: 1440, height: 900 } });
    this.page.setDefaultTimeout(PATIENCE_MS);
    await this.page.route(
      (url) => url.hostname !== "127.0.0.1" && !url.hostname.includes("vscode-resource"),
      (route) => route.abort(),
    );
    await this.page.goto(`${address}?folder=${encodeURIComponent(folder)}`);
    await until(() => existsSync(this.socket), START_PATIENCE_MS);
  }

  async reload() {
    rmSync(this.socket);
    await this.page.reload();
    await until(() => existsSync(this.socket), START_PATIENCE_MS);
  }

  async close() {
    await this.browser?.close();
    if (this.server) process.kill(-this.server.pid, "SIGKILL");
  }

  /** Runs `action(vscode, ...parameters)` in the extension host. */
  async api(action, ...parameters) {
    const response = await new Promise((resolve, reject) =>
      request({ socketPath: this.socket, method: "POST", signal: AbortSignal.timeout(PATIENCE_MS) }, resolve)
        .on("error", reject)
        .end(JSON.stringify({ source: String(action), parameters })),
    );
    const { value, error } = await json(response);
    if (error) throw new Error(error);
    return value;
  }

  command(...parameters) {
    return this.api(async (vscode, ...rest) => void (await vscode.commands.executeCommand(...rest)), ...parameters);
  }

  /** For a command that ends only when the user has answered it. */
  startCommand(...parameters) {
    return this.api((vscode, ...rest) => void vscode.commands.executeCommand(...rest), ...parameters);
  }

  configure(name, value) {
    return this.api((vscode, ...setting) => vscode.workspace.getConfiguration().update(...setting, true), name, value);
  }

  /** Opens the file, with the cursor just inside the first place where `text` follows `after`. */
  goTo(path, text = "", after = "") {
    return this.api(
      async (vscode, path, text, after) => {
        const uri = vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, path);
        const editor = await vscode.window.showTextDocument(uri, { viewColumn: 1 });
        const content = editor.document.getText();
        const at = editor.document.positionAt(content.indexOf(text, content.indexOf(after)) + (text ? 1 : 0));
        editor.selection = new vscode.Selection(at, at);
        editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenter);
        // A round trip, so that the window has moved its cursor before any key is pressed.
        await vscode.commands.executeCommand("workbench.action.focusFirstEditorGroup");
      },
      ...[path, text, after],
    );
  }

  /** Waits for a visible element that holds the text. */
  async see(selector, hasText, timeout = PATIENCE_MS) {
    const found = this.page.locator(selector, { hasText }).filter({ visible: true }).first();
    await found.waitFor({ timeout });
    return found;
  }

  /** With SYNAPSES_SCREENSHOTS set to a folder, saves the window in a light and a dark theme. */
  async screenshot(name, show = async () => {}) {
    for (const [theme, setting] of SCREENSHOTS ? Object.entries(THEMES) : []) {
      await this.configure("workbench.colorTheme", setting);
      await this.see(theme === "dark" ? ".monaco-workbench.vs-dark" : ".monaco-workbench.vs");
      await this.page.mouse.move(0, 0);
      await show();
      await sleep(600);
      await this.page.screenshot({ path: join(SCREENSHOTS, `${name}-${theme}.png`) });
    }
  }
}

export async function until(condition, patience = PATIENCE_MS) {
  for (const deadline = Date.now() + patience; Date.now() < deadline; await sleep(150)) {
    const result = await condition();
    if (result) return result;
  }
  throw new Error(`Gave up waiting for: ${condition}`);
}

export const succeeds = (attempt) =>
  attempt.then(
    () => true,
    () => false,
  );

function onPath(program) {
  const found = process.env.PATH.split(delimiter).find((folder) => existsSync(join(folder, program)));
  if (!found) throw new Error(`${program} is needed, and is not on PATH.`);
  return join(found, program);
}
