// The window that the scenario's steps share, open on Django with a small application beside it.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { cached, installWheels } from "../scripts/tools.mjs";
import { APPLICATION } from "./application.mjs";
import { Editor, START_PATIENCE_MS, succeeds, until } from "./editor.mjs";

const DJANGO = "django==5.2.7";
export const OPTIONS = "django/contrib/admin/options.py";
export const RULE = {
  id: "utils-stay-basic",
  description: "Utilities must work without a database.",
  forbidden_edge: { from_file_pattern: "django/utils/**", to_file_pattern: "django/db/**", edge_type: "IMPORTS" },
};
export const MARKUP = "See [this](command:workbench.action.quit) ![a](http://example.invalid/a.png) <b>now</b>";

const scratch = mkdtempSync(join(tmpdir(), "synapses-"));
export const project = join(scratch, "django");
export const editor = new Editor(join(scratch, "home"));
export const git = (...parameters) =>
  execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.invalid", ...parameters], {
    cwd: project,
  });

before(async () => {
  const wheel = cached("django", DJANGO, (folder) => installWheels(folder, "--no-deps", DJANGO));
  const filter = (path) => !/\/(locale|static)$/.test(path);
  cpSync(join(wheel, "django"), join(project, "django"), { recursive: true, filter });
  for (const [path, text] of Object.entries(APPLICATION)) {
    mkdirSync(dirname(join(project, path)), { recursive: true });
    writeFileSync(join(project, path), text);
  }
  writeFileSync(join(project, "synapses.json"), JSON.stringify({ rules: [RULE] }, null, 2));
  git("init", "-q");
  git("add", "-A");
  git("commit", "-qm", "Start");
  git("config", "user.name", "tester");
  // It shows what a test runner would be asked to do.
  mkdirSync(join(project, ".venv/bin"), { recursive: true });
  writeFileSync(join(project, ".venv/bin/python"), '#!/bin/sh\necho "would run: $*"\n', { mode: 0o755 });
  await editor.open(project);
});

after(async () => {
  await editor.close();
  rmSync(scratch, { recursive: true, force: true, maxRetries: 10 });
});

/** A quick pick closes when anything else takes the focus, so it is opened until its row has been reached. */
export async function openMenu(statusItem, text, { choose = false } = {}) {
  await until(async () => {
    await editor.page.keyboard.press("Escape");
    await (await statusItem()).click();
    const row = editor.page.locator(".quick-input-list .monaco-list-row").filter({ hasText: text }).first();
    return succeeds(row.click({ trial: !choose, timeout: 5000 }));
  });
}

export function step(name, action) {
  test(name, async () => {
    try {
      await action(editor.page);
    } catch (error) {
      await editor.screenshot(`failed-${name.replace(/\W+/g, "-")}`);
      throw error;
    } finally {
      await editor.page.keyboard.press("Escape");
    }
  });
}

export const goToGetForm = () => editor.goTo(OPTIONS, "get_form(self", "class ModelAdmin(");
export const row = (text) => editor.see(".sidebar .monaco-list-row", text);
export const pick = (text) => editor.see(".quick-input-list .monaco-list-row", text);
export const isReady = () =>
  editor.see('[id$="synapses.status"]:has(.codicon-type-hierarchy)', undefined, START_PATIENCE_MS);

/** A hover closes when lenses arrive and move its line, so it is asked for until it stays. */
export function hover(text) {
  return until(async () => {
    await editor.command("editor.action.showHover", { focus: "noAutoFocus" });
    return editor.see(".monaco-hover", text, 5000).catch(() => undefined);
  });
}

export async function answer(title, text) {
  await editor.see(".quick-input-widget", title);
  await editor.page.locator(".quick-input-box input").fill(text);
  await editor.page.keyboard.press("Enter");
}

export function callTool(name, input) {
  return editor.api(
    async (vscode, name, input) => {
      await vscode.commands.executeCommand("workbench.mcp.startServer", "synapses.synapses/Synapses", {
        waitForLiveTools: true,
      });
      const tool = vscode.lm.tools.find((tool) => tool.name.startsWith("mcp_") && tool.name.endsWith(`_${name}`));
      return tool && (await vscode.lm.invokeTool(tool.name, { input })).content.map((part) => part.value).join("");
    },
    ...[name, input],
  );
}

/** As an agent in the terminal would: `synapses mcp`, which finds the editor's server. Gives the last answer. */
export async function actAsAgent(name, calls) {
  const relay = spawn(join(editor.home, "synapses/data/bin/synapses"), ["mcp"], {
    cwd: project,
    // With a SYNAPSES_HOME of the tester's own, it would not find the editor.
    env: {},
    stdio: ["pipe", "pipe", "inherit"],
    timeout: START_PATIENCE_MS,
  });
  const lines = createInterface(relay.stdout)[Symbol.asyncIterator]();
  const send = (message) => relay.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  // The end of its input makes the relay drop what is unanswered, so each answer is waited for.
  const ask = async (id, method, params) => {
    send({ id, method, params });
    const { value } = await lines.next();
    const { result } = JSON.parse(value ?? "{}");
    assert.ok(result && !result.isError, `${method} gave: ${value}`);
    return result;
  };
  try {
    await ask(0, "initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name, version: "1" } });
    send({ method: "notifications/initialized" });
    let last;
    for (const [at, [name, input]] of calls.entries())
      last = await ask(at + 1, "tools/call", { name, arguments: input });
    return last.content[0].text;
  } finally {
    relay.stdin.end();
  }
}

/** Presses one of the buttons that a row of the side bar shows under the pointer. */
export async function press(text, button) {
  const found = await row(text);
  // The row may move from under the pointer while the trees fill.
  await until(async () => {
    await editor.page.mouse.move(0, 0);
    await found.hover();
    return succeeds(found.getByLabel(button, { exact: true }).click({ timeout: 5000 }));
  });
  return found;
}

export async function agree(button) {
  await (await editor.see(".monaco-dialog-box .monaco-button", button)).click();
}

export function problemsIn(path) {
  return editor.api((vscode, path) => {
    const uri = vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, path);
    return vscode.languages
      .getDiagnostics(uri)
      .map(({ source, message, range }) => ({ source, message, line: range.start.line }));
  }, path);
}
