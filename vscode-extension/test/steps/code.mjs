// Hovers, lenses, squiggles and the tools.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { succeeds, until } from "../editor.mjs";
import { callTool, editor, goToGetForm, hover, isReady, project, RULE, step } from "../session.mjs";

step("a hover shows callers and tests", async () => {
  await goToGetForm();
  await isReady();
  await editor.see(".codelens-decoration", /3\scallers/);
  const card = await (await hover("Callers")).innerText();
  for (const name of ["_changeform_view", "_get_form_for_get_fields", "UserAdmin.get_form", "test_form_has"]) {
    assert.ok(card.includes(name), `${name} is not in: ${card}`);
  }
  assert.equal(card.split("test_form_has").length, 2, "a test is named once");
});

step("a lens opens what it counts", async () => {
  await editor.see(".codelens-decoration", /1\+?\stest/);
  // VS Code drops a click that comes while it is replacing the lenses.
  await until(async () => {
    const peek = editor.page.locator(".peekview-widget");
    if (!(await peek.count())) await (await editor.see(".codelens-decoration a", /^3\scallers$/)).click();
    return succeeds(peek.waitFor({ timeout: 3000 }));
  });
  await editor.see(".peekview-widget", "Locations (3)");
  await editor.screenshot("lens");
});

step("the rest of a hover's group is a link", async () => {
  await editor.goTo("django/utils/text.py", "capfirst(x");
  await editor.see(".codelens-decoration", /\d\d\s(call|use)/);
  await (
    await hover("Callers")
  )
    .locator("a", { hasText: /^\+\d+$/ })
    .first()
    .click();
  await editor.see(".peekview-widget", "Locations");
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
  await editor.configure("synapses.codeLens.summaries", "off");
  assert.deepEqual(await names(), ["other"]);
  await editor.configure("synapses.codeLens.summaries", undefined);
});

step("a squiggle appears and clears while typing", async (page) => {
  await editor.goTo("django/utils/text.py");
  await page.keyboard.type("from django.db import models\n");
  await page.locator(".squiggly-error").first().waitFor({ state: "attached" });
  await editor.see(".codelens-decoration", /\d\s(call|use)/);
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
