// Routes, and what a change breaks.

import assert from "node:assert/strict";
import { until } from "../editor.mjs";
import { editor, git, pick, press, problemsIn, row, step } from "../session.mjs";

const lens = (text) => editor.see(".codelens-decoration", text);

step("a handler's lens gives its route, and a URL leads to the handler", async () => {
  await editor.goTo("web/items.ts", "/items/");
  await editor.command("editor.action.revealDefinition");
  await editor.see(".tab.active", "views.py");
  await lens(/\/items\/.*1\srequest.*1\stest/);
  await editor.screenshot("route");
  await editor.goTo("shop/views.py", "shop/item.html");
  await editor.command("editor.action.revealDefinition");
  await editor.see(".tab.active", "item.html");
});

step("routes can be searched", async () => {
  await editor.startCommand("synapses.goToRoute");
  await pick("/");
  await editor.page.locator(".quick-input-box input").fill("items");
  await editor.screenshot("routes");
  await (await pick("item_page")).click();
  await editor.see(".tab.active", "views.py");
});

step("the Changes view follows typing, and the status bar counts what is broken", async (page) => {
  await editor.goTo("shop/prices.py", "m):");
  assert.match(await (await lens(/1\scaller.*2\stests/)).innerText(), /tests$/, "no lens repeats the docstring");
  await page.keyboard.type(", currency");
  await (await editor.see('[id$="synapses.broken"]', "2 broken")).click();
  for (const text of [/price_of.*new signature/, /views.py:\d+.*currency/, "/items/{", "test_price"]) await row(text);
  await editor.screenshot("changes");
  await (await row(/views.py:\d.*currency/)).click();
  await editor.see(".tab.active", "views.py");
});

step("a broken use is not doubled when the language's extension reports it", async () => {
  const sources = async () => (await problemsIn("shop/views.py")).map(({ source }) => source).join();
  const [{ line }] = await problemsIn("shop/views.py");
  await editor.api((vscode, line) => {
    const own = Object.assign(new vscode.Diagnostic(new vscode.Range(line, 0, line, 5), "Too few"), {
      source: "other",
    });
    globalThis.other = vscode.languages.createDiagnosticCollection("other");
    other.set(vscode.window.activeTextEditor.document.uri, [own]);
  }, line);
  await until(async () => (await sources()) === "other");
  await editor.api(() => other.dispose());
  await until(async () => (await sources()) === "synapses");
});

step("a button runs the tests of the change", async () => {
  await press(/^Tests/, "Run the Tests of My Changes");
  await editor.see(".xterm-rows", /would run:.*pytest.*test_shop/);
  await editor.command("workbench.action.closePanel");
  git("checkout", "shop");
  await editor.see(".sidebar .welcome-view", "No code has changed");
  await editor.page.locator('[id$="synapses.broken"]').waitFor({ state: "hidden" });
});
