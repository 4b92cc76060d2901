// Search, settings, agents, the local model, and a server that fails.

import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { until } from "../editor.mjs";
import {
  answer,
  callTool,
  editor,
  goToGetForm,
  hover,
  isReady,
  openMenu,
  pick,
  problemsIn,
  project,
  step,
} from "../session.mjs";

step("Enter straight after typing opens the new result, and context can be copied", async (page) => {
  await editor.startCommand("synapses.search");
  await page.locator(".quick-input-box input").fill("slugify text");
  await pick("django/utils/text.py");
  await editor.screenshot("search");
  await page.locator(".quick-input-box input").fill("get_random_string");
  await page.keyboard.press("Enter");
  await editor.see(".tab.active", "crypto.py");

  await goToGetForm();
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await editor.startCommand("synapses.copyContext");
  await answer("Copy context", "modify");
  await until(async () => (await editor.api((vscode) => vscode.env.clipboard.readText())).includes("def get_form"));
  await editor.command("workbench.action.closeAllEditors");
});

step("suggested rules go into synapses.json, which has completion", async (page) => {
  await editor.startCommand("synapses.suggestRules");
  await editor.see(".quick-input-widget", "Add rules to synapses.json");
  await editor.screenshot("suggest");
  await page.keyboard.press("Enter");
  await until(() => JSON.parse(readFileSync(join(project, "synapses.json"), "utf8")).rules.length > 1);

  await editor.goTo("synapses.json", "{");
  await until(() =>
    editor.api(async (vscode) => {
      const { document, selection } = vscode.window.activeTextEditor;
      const command = "vscode.executeCompletionItemProvider";
      const { items } = await vscode.commands.executeCommand(command, document.uri, selection.active);
      return items.some((item) => item.label === "exclude");
    }),
  );
  await editor.goTo("synapses.json", "{", "forbidden_edge");
  const inserted = await editor.api(async (vscode) => {
    const { document, selection } = vscode.window.activeTextEditor;
    const { items } = await vscode.commands.executeCommand(
      "vscode.executeCompletionItemProvider",
      document.uri,
      selection.active,
    );
    return items.find((item) => item.label === "to_external").insertText.value;
  });
  assert.equal(inserted, '"to_external": "$1",');

  await page.keyboard.insertText('"to_nowhere": 1,');
  await until(async () => (await problemsIn("synapses.json")).some(({ message }) => message.includes("to_nowhere")));
  const mistakes = (await problemsIn("synapses.json")).filter(({ message }) => message.includes("to_nowhere"));
  assert.deepEqual(
    mistakes.map(({ source }) => source),
    ["synapses"],
  );
  await editor.command("workbench.action.files.revert");
});

step("the terminal has the command", async () => {
  await editor.api((vscode) => {
    const terminal = vscode.window.createTerminal();
    terminal.show();
    terminal.sendText("synapses search slugify");
  });
  await editor.see(".xterm-rows", "django/utils/text.py");
  await editor.command("workbench.action.closePanel");
});

step("the walkthrough and the menu open", async () => {
  // The first time, VS Code shows a walkthrough of its own instead.
  await until(async () => {
    await editor.command("workbench.action.openWalkthrough", "synapses.synapses#welcome");
    return editor.page.getByText("See how code connects").first().isVisible();
  });
  await editor.screenshot("walkthrough");
  await editor.command("workbench.action.closeActiveEditor");
  await openMenu(isReady, "Switch On Local Summaries");
  await editor.screenshot("menu");
});

step("one click switches the local model on, and a message gives the command that it needs", async () => {
  const unwell = createServer((request, response) =>
    response.writeHead(200, { "content-type": "application/json" }).end('{"models": []}'),
  );
  await once(unwell.listen(0, "127.0.0.1").unref(), "listening");
  const settings = join(editor.home, "synapses/settings.json");
  writeFileSync(settings, JSON.stringify({ brain: { ollama_url: `http://127.0.0.1:${unwell.address().port}` } }));
  await openMenu(isReady, "Switch On Local Summaries", { choose: true });
  await editor.see(".notification-toast", "ollama pull");
  await editor.screenshot("summaries");
  await (await editor.see(".notification-toast .monaco-button", "Copy Command")).dispatchEvent("click");
  await until(async () => (await editor.api((vscode) => vscode.env.clipboard.readText())).startsWith("ollama pull "));
  const isUnwell = () => editor.see('[id$="synapses.status"]:has(.codicon-warning)');
  assert.doesNotMatch(await (await isUnwell()).innerHTML(), /brain/i);
  await openMenu(isUnwell, /Switch Off Local Summaries.*Ollama/, { choose: true });
  await until(() => JSON.parse(readFileSync(settings, "utf8")).brain.enabled === false);
});

step("Cline is connected, and disconnected again", async () => {
  const settings = join(editor.home, ".cline/data/settings/cline_mcp_settings.json");
  const isConnected = () => existsSync(settings) && readFileSync(settings, "utf8").includes("synapses");
  await editor.startCommand("synapses.connect");
  await answer("Connect an agent", "Cline");
  await until(isConnected);
  await editor.see(".notification-toast .monaco-button", "Undo");
  await editor.command("notifications.clearAll");
  await editor.startCommand("synapses.disconnect");
  await answer("Disconnect an agent", "Cline");
  await until(() => !isConnected());
});

step("a crashed server is restarted", async () => {
  const serverId = () =>
    editor.api(() => {
      const { readFileSync } = require("node:fs");
      const children = readFileSync(`/proc/${process.pid}/task/${process.pid}/children`, "utf8").match(/\d+/g);
      return children?.find((id) => readFileSync(`/proc/${id}/cmdline`, "utf8").endsWith("synapses\0lsp\0"));
    });
  const first = await serverId();
  process.kill(Number(first), "SIGKILL");
  await until(async () => ![first, undefined].includes(await serverId()));
  await isReady();
  await goToGetForm();
  await hover("Callers");
  await until(async () => (await callTool("search", { query: "slugify" }).catch(() => ""))?.includes("text.py"));
});

step("a failed start is explained", async () => {
  await editor.configure("synapses.serverCommand", ["no-such-program"]);
  await editor.see(".notification-toast", "no-such-program was not found");
  await editor.screenshot("failure");
});
