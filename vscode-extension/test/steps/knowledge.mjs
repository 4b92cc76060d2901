// Notes, tasks, agents and their rules.

import assert from "node:assert/strict";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  actAsAgent,
  agree,
  answer,
  editor,
  goToGetForm,
  hover,
  MARKUP,
  OPTIONS,
  pick,
  press,
  project,
  row,
  step,
} from "../session.mjs";

step("an annotation is underlined, and stays text", async (page) => {
  await goToGetForm();
  await editor.startCommand("synapses.annotate");
  await answer("Annotate ModelAdmin.get_form", MARKUP);
  await page.locator(".squiggly-info").first().waitFor({ state: "attached" });
  const card = await hover(MARKUP);
  await editor.see(".monaco-hover", "method ModelAdmin.get_form");
  assert.equal((await card.innerText()).split(MARKUP).length, 2, "the note is shown once");
  assert.equal(
    await card
      .locator("img, b, a[data-href^=command]:not([data-href^='command:synapses.showGroup']), a[data-href^=http]")
      .count(),
    0,
  );
});

step("the side bar shows context, violations, tasks, knowledge and agents", async (page) => {
  const target = "ModelAdmin.get_form";
  await actAsAgent("cline", [
    ["tasks", { action: "create_plan", title: "Cache admin forms", tasks: [{ title: "Measure" }, { title: "Cache" }] }],
    ["coordinate", { action: "claim", scope: target, message: "Adding a form cache" }],
    ["memory", { action: "save", kind: "decision", content: "Forms are built per request.", anchors: [target] }],
  ]);
  await editor.command("synapses.context.focus");
  await goToGetForm();
  for (const text of ["cline is working here", "Annotations"]) await row(text);

  await press("See [this]", "Edit");
  await answer("Edit record", "Subclasses rely on **kwargs being passed on.");
  await row("Subclasses rely on");
  await goToGetForm();
  await page.mouse.move(0, 0);
  await hover("Working here");
  await editor.screenshot("hover", () => hover("Working here"));
  await page.keyboard.press("Escape");

  for (const title of [/Tasks \(2\)/, /Agents \(\d\)/, /Violations \(1\)/])
    await editor.see(".sidebar .pane-header", title);
  for (const text of ["Cache admin forms", "1 claim"]) await row(text);
  await editor.screenshot("side-bar");
});

step("a stale record can be confirmed and deleted", async (page) => {
  await editor.goTo(OPTIONS, " = kwargs.pop", "def get_form(self");
  await page.keyboard.type("= requested ");
  const stale = await row(/Subclasses rely on.*stale/);
  await editor.screenshot("stale", () => stale.hover());
  await press(/Subclasses rely on.*stale/, /^Confirm That/);
  await stale.waitFor({ state: "detached" });

  const note = await press("Subclasses rely on", "Delete");
  await agree("Delete");
  await note.waitFor({ state: "detached" });
});

step("an edit does not overwrite an agent's newer one", async () => {
  await press("Forms are built", "Edit");
  await editor.see(".quick-input-widget", "Edit record");
  const [id] = (await actAsAgent("cline", [["memory", { action: "list", kind: "decision" }]])).match(/(?<=#)\d+/);
  await actAsAgent("cline", [["memory", { action: "edit", id: Number(id), status: "rejected" }]]);
  await answer("Edit record", "Forms are cached.");
  await editor.see(".notification-toast", "Copy My Text");
  await editor.command("notifications.clearAll");
  await row("Rejected: Forms are built");
});

step("a record's title can be edited", async (page) => {
  await (await row("Rejected: Forms are built")).click({ button: "right" });
  await (await editor.see(".monaco-menu .action-item", "Edit Title")).hover();
  await page.keyboard.press("Enter");
  await answer("Edit title", "No form cache");
  await row("No form cache");
});

step("a note whose code is gone can be attached again", async () => {
  writeFileSync(join(project, "shop/draft.py"), "def sketch():\n    return 1\n");
  await actAsAgent("cline", [["annotate", { target: "shop/draft.py::sketch", note: "Rounds down." }]]);
  rmSync(join(project, "shop/draft.py"));
  // VS Code reports nothing of a file that comes and goes so quickly. A tool looks at the disk.
  await actAsAgent("cline", [["search", { query: "sketch" }]]);
  await editor.goTo("shop/prices.py", "price_of");
  const lost = await press(/Rounds down.*its code is gone/, "Attach to the Symbol at the Cursor");
  assert.equal(await lost.getByLabel("Confirm That").count(), 0);
  await agree("Attach");
  await row(/Rounds down.*price_of/);
});

step("a done task stays, a plan can be renamed and deleted, and a claim released", async () => {
  await press("Measure", "Set Status…");
  await (await pick("done")).click();
  await row(/Measure.*done/);
  await press("1 of 2 done", "Edit Title");
  await answer("Edit title", "Faster forms");
  const plan = await press("Faster forms", "Delete");
  await agree("Delete");
  await plan.waitFor({ state: "detached" });
  await (await press(/^ModelAdmin.get_form\s*Adding/, "Release")).waitFor({ state: "detached" });
});

step("an agent's rule says who added it, and can be removed", async () => {
  const forbidden_edge = { from_file_pattern: "shop/**", to_external: "requests" };
  await actAsAgent("cline", [["rules", { action: "add", rule: { id: "no-requests", forbidden_edge } }]]);
  await editor.command("synapses.violations.focus");
  await row("choices.py");
  await editor.screenshot("rules");
  const rule = await press(/no-requests.*added by cline/, "Remove Rule");
  await agree("Remove");
  await rule.waitFor({ state: "detached" });
  await editor.command("workbench.action.files.saveAll");
  await editor.command("workbench.action.closeSidebar");
});
