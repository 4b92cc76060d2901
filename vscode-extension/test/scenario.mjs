// One person's first hour with the extension, on Django. Later steps build on earlier ones.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { cached, installWheels } from "../scripts/tools.mjs";
import { Editor, until } from "./editor.mjs";

const DJANGO = "django==5.2.7";
const OPTIONS = "django/contrib/admin/options.py";
const RULE = {
  id: "utils-stay-basic",
  description: "Utilities must work without a database.",
  forbidden_edge: { from_file_pattern: "django/utils/**", to_file_pattern: "django/db/**", edge_type: "IMPORTS" },
};
const TEST_FILE = `from django.contrib.admin.options import ModelAdmin


def test_form_has_the_fields(model, site, request):
    assert ModelAdmin(model, site).get_form(request).base_fields
`;
const MARKUP = "See [this](command:workbench.action.quit) ![a](http://example.invalid/a.png) <b>now</b>";

const scratch = mkdtempSync(join(tmpdir(), "synapses-"));
const project = join(scratch, "django");
const editor = new Editor(join(scratch, "home"));
const git = (...parameters) =>
  execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.invalid", ...parameters], {
    cwd: project,
  });

before(async () => {
  const wheel = cached("django", DJANGO, (folder) => installWheels(folder, "--no-deps", DJANGO));
  const filter = (path) => !/\/(locale|static)$/.test(path);
  cpSync(join(wheel, "django"), join(project, "django"), { recursive: true, filter });
  mkdirSync(join(project, "tests"));
  writeFileSync(join(project, "tests/test_admin.py"), TEST_FILE);
  writeFileSync(join(project, "synapses.json"), JSON.stringify({ rules: [RULE] }, null, 2));
  git("init", "-q");
  git("add", "-A");
  git("commit", "-qm", "Start");
  await editor.open(project);
});

after(async () => {
  await editor.close();
  rmSync(scratch, { recursive: true, force: true, maxRetries: 10 });
});

/** A quick pick closes when anything else takes the focus, so it is opened until its row has been reached. */
async function openMenu(statusItem, text, { choose = false } = {}) {
  await until(async () => {
    await editor.page.keyboard.press("Escape");
    await (await statusItem()).click();
    const row = editor.page.locator(".quick-input-list .monaco-list-row").filter({ hasText: text }).first();
    return row.click({ trial: !choose, timeout: 5000 }).then(
      () => true,
      () => false,
    );
  });
}

function step(name, action) {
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

const goToGetForm = () => editor.goTo(OPTIONS, "get_form(self", "class ModelAdmin(");
const row = (text) => editor.see(".sidebar .monaco-list-row", text);
const pick = (text) => editor.see(".quick-input-list .monaco-list-row", text);
const isReady = () => editor.see('[id$="synapses.status"]:has(.codicon-type-hierarchy)');

async function hover(text) {
  await editor.command("editor.action.showHover", { focus: "noAutoFocus" });
  return editor.see(".monaco-hover", text);
}

async function answer(title, text) {
  await editor.see(".quick-input-widget", title);
  await editor.page.locator(".quick-input-box input").fill(text);
  await editor.page.keyboard.press("Enter");
}

function callTool(name, input) {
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

/** As an agent in the terminal would: `synapses mcp`, which finds the editor's server. */
function actAsAgent(name, calls) {
  const clientInfo = { name, version: "1" };
  const messages = [
    { id: 0, method: "initialize", params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo } },
    { method: "notifications/initialized" },
    ...calls.map(([name, input], at) => ({ id: at + 1, method: "tools/call", params: { name, arguments: input } })),
  ];
  return execFileSync(join(editor.home, "synapses/data/bin/synapses"), ["mcp"], {
    cwd: project,
    encoding: "utf8",
    input: messages.map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`).join(""),
  });
}

async function graphPage() {
  return until(async () => {
    for (const frame of editor.page.frames()) {
      if (
        await frame
          .locator("#outline button")
          .count()
          .catch(() => 0)
      )
        return frame;
    }
  });
}

step("a hover shows callers and tests", async () => {
  await goToGetForm();
  await isReady();
  const card = await (await hover("Callers")).innerText();
  for (const name of ["_changeform_view", "_get_form_for_get_fields", "UserAdmin.get_form", "test_form_has"]) {
    assert.ok(card.includes(name), `${name} is not in: ${card}`);
  }
});

step("a lens opens what it counts", async () => {
  await editor.see(".codelens-decoration", /1\stest/);
  // VS Code drops a click that comes while it is replacing the lenses.
  await until(async () => {
    const peek = editor.page.locator(".peekview-widget");
    if (!(await peek.count())) await (await editor.see(".codelens-decoration a", /^4\scallers$/)).click();
    return peek.waitFor({ timeout: 3000 }).then(
      () => true,
      () => false,
    );
  });
  await editor.see(".peekview-widget", "test_admin.py");
  await editor.screenshot("lens");
});

step("the call hierarchy gives way to another provider", async () => {
  await goToGetForm();
  const names = () =>
    editor.api(async (vscode) => {
      const { document, selection } = vscode.window.activeTextEditor;
      const items = await vscode.commands.executeCommand("vscode.prepareCallHierarchy", document.uri, selection.active);
      return items.map((item) => item.name);
    });
  assert.deepEqual(await names(), ["ModelAdmin.get_form"]);
  await editor.api((vscode) => {
    vscode.languages.registerCallHierarchyProvider("python", {
      prepareCallHierarchy: ({ uri }, at) =>
        new vscode.CallHierarchyItem(0, "other", "", uri, ...Array(2).fill(new vscode.Range(at, at))),
    });
  });
  await editor.configure("synapses.codeLens.summaries", "model");
  assert.deepEqual(await names(), ["other"]);
  await editor.configure("synapses.codeLens.summaries", "all");
});

step("a squiggle appears and clears while typing", async (page) => {
  await editor.goTo("django/utils/text.py");
  await page.keyboard.type("from django.db import models\n");
  await page.locator(".squiggly-error").first().waitFor({ state: "attached" });
  await editor.see(".codelens-decoration", /callers.*Capitalize/);
  await editor.goTo("django/utils/text.py", "models");
  await hover(RULE.description);
  await editor.screenshot("violation", () => hover(RULE.description));
  await page.keyboard.press("Escape");

  await editor.startCommand("editor.action.quickFix");
  await editor.see(".action-widget", `Open the rule ${RULE.id}`);
  await page.keyboard.press("Enter");
  await editor.see(".view-line", /why.this.is.allowed/);
  await page.keyboard.type("for a test");
  await editor.see(".view-line", /utils-stay-basic.*for.a.test$/);
  await page.locator(".squiggly-error").first().waitFor({ state: "detached" });
  await editor.command("workbench.action.files.revert");
});

step("Copilot's tools see unsaved text", async (page) => {
  await editor.goTo("django/utils/text.py");
  await page.keyboard.type("UNSAVED_GREETING = 1\n");
  await editor.see(".view-line", "UNSAVED_GREETING");
  await until(async () => (await callTool("get_context", { target: "django/utils/text.py:1" }))?.includes("UNSAVED"));
  assert.ok(!readFileSync(join(project, "django/utils/text.py"), "utf8").includes("UNSAVED"));
  await editor.command("workbench.action.files.revert");
});

step("an annotation is underlined, and stays text", async (page) => {
  await goToGetForm();
  await editor.startCommand("synapses.annotate");
  await answer("Annotate ModelAdmin.get_form", MARKUP);
  await page.locator(".squiggly-info").first().waitFor({ state: "attached" });
  const card = await hover(`Note ${MARKUP}`);
  assert.equal(await card.locator("img, b, a[data-href^=command], a[data-href^=http]").count(), 0);
});

step("the side bar shows context, violations, tasks, knowledge and agents", async (page) => {
  const target = "ModelAdmin.get_form";
  actAsAgent("cline", [
    ["tasks", { action: "create_plan", title: "Cache admin forms", tasks: [{ title: "Measure" }, { title: "Cache" }] }],
    ["coordinate", { action: "claim", scope: target, message: "Adding a form cache" }],
    ["memory", { action: "save", kind: "decision", content: "Forms are built per request.", anchors: [target] }],
  ]);
  await editor.command("workbench.view.extension.synapses");
  await goToGetForm();
  for (const text of ["_changeform_view", "cline is working here", "choices.py", "Decisions"]) await row(text);

  const note = await row("See [this]");
  await note.hover();
  await note.getByLabel("Edit", { exact: true }).click();
  await answer("Edit record", "Subclasses rely on **kwargs being passed on.");
  await row("Subclasses rely on");
  await goToGetForm();
  await page.mouse.move(0, 0);
  await hover("Working here");
  await editor.screenshot("hover", () => hover("Working here"));
  await page.keyboard.press("Escape");

  for (const title of ["Tasks", "Agents"]) await (await editor.see(".sidebar .pane-header .title", title)).click();
  for (const text of ["Cache admin forms", "1 claim"]) await row(text);
  await editor.screenshot("side-bar");
});

step("a stale record can be confirmed and deleted", async (page) => {
  await editor.goTo(OPTIONS, " = kwargs.pop", "def get_form(self");
  await page.keyboard.type("= requested ");
  const stale = await row(/Subclasses rely on.*stale/);
  await stale.hover();
  await editor.screenshot("stale");
  await stale.getByLabel("Confirm That").click();
  await stale.waitFor({ state: "detached" });

  const note = await row("Subclasses rely on");
  await note.hover();
  await note.getByLabel("Delete", { exact: true }).click();
  await (await editor.see(".monaco-dialog-box .monaco-button", "Delete")).click();
  await note.waitFor({ state: "detached" });
});

step("the graph view leads to the code", async () => {
  await editor.command("workbench.action.files.saveAll");
  await editor.command("workbench.action.closeSidebar");
  await goToGetForm();
  await editor.command("synapses.showGraph");
  const frame = await graphPage();
  await editor.screenshot("graph");
  await frame.locator("#outline button", { hasText: "UserAdmin.get_form" }).dispatchEvent("click");
  await editor.see(".tab.active", "admin.py");

  await editor.command("synapses.showPackageMap");
  await frame.locator("#note", { hasText: "Red breaks a rule" }).waitFor();
  await editor.command("workbench.action.closeEditorsInOtherGroups");
  await editor.screenshot("packages");
  await editor.command("workbench.action.closeAllEditors");
});

step("search, copy context and impact", async (page) => {
  await editor.startCommand("synapses.search");
  await page.locator(".quick-input-box input").fill("slugify text");
  await pick("django/utils/text.py");
  await editor.screenshot("search");
  await (await pick("django/utils/text.py")).click();
  await editor.see(".tab.active", "text.py");

  await goToGetForm();
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await editor.startCommand("synapses.copyContext");
  await answer("Copy context", "modify");
  await until(async () => (await editor.api((vscode) => vscode.env.clipboard.readText())).includes("def get_form"));

  await editor.command("synapses.impactOfChanges");
  await until(async () => {
    const texts = page.frames().map((frame) =>
      frame
        .locator(".markdown-body")
        .first()
        .allInnerTexts()
        .catch(() => []),
    );
    return (await Promise.all(texts)).join().includes("_changeform_view");
  });
  await editor.screenshot("impact");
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

step("one click switches the local model on, and the status bar says what is wrong", async () => {
  const unwell = createServer((request, response) => response.writeHead(500).end());
  await once(unwell.listen(0, "127.0.0.1").unref(), "listening");
  const settings = join(editor.home, "synapses/settings.json");
  writeFileSync(settings, JSON.stringify({ brain: { ollama_url: `http://127.0.0.1:${unwell.address().port}` } }));
  await openMenu(isReady, "Switch On Local Summaries", { choose: true });
  const isUnwell = () => editor.see('[id$="synapses.status"]:has(.codicon-warning)');
  await openMenu(isUnwell, /Switch Off Local Summaries.*Ollama/, { choose: true });
  await until(() => JSON.parse(readFileSync(settings, "utf8")).brain.enabled === false);
});

step("Cline is connected, and disconnected again", async () => {
  const settings = join(editor.home, ".cline/data/settings/cline_mcp_settings.json");
  const isConnected = () => existsSync(settings) && readFileSync(settings, "utf8").includes("synapses");
  await editor.startCommand("synapses.connect");
  await answer("Connect an agent", "Cline");
  await until(isConnected);
  await (await editor.see(".notification-toast .monaco-button", "Undo")).click();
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
