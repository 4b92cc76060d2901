// The graph view.

import assert from "node:assert/strict";
import { until } from "../editor.mjs";
import { editor, goToGetForm, isReady, OPTIONS, step } from "../session.mjs";

async function graphPage(title) {
  return until(async () => {
    for (const frame of editor.page.frames()) {
      const drawn = frame.locator("body:has(.box):not(:has(.outdated)) #title", { hasText: title });
      if (await drawn.count().catch(() => 0)) return frame;
    }
  });
}

const box = (frame, name) => frame.getByRole("button", { name, exact: true });

/** As it is on the screen: no arrow runs through a box, and no label is under 11 px. */
async function assertReadable(frame) {
  const { crossed, fontSize } = await frame.evaluate(() => {
    const svg = document.querySelector("svg");
    const boxes = [...svg.querySelectorAll("rect")].map((rect) => rect.getBBox());
    const points = [...svg.querySelectorAll(".line")].flatMap((line) =>
      Array.from({ length: line.getTotalLength() / 4 }, (_, step) => line.getPointAtLength(step * 4)),
    );
    const isInside = ({ x, y }, box) =>
      x > box.x + 1 && x < box.x + box.width - 1 && y > box.y + 1 && y < box.y + box.height - 1;
    const crossed = boxes.filter((box) => points.some((point) => isInside(point, box))).length;
    return {
      crossed,
      fontSize: svg.getScreenCTM().a * parseFloat(getComputedStyle(svg.querySelector("text")).fontSize),
    };
  });
  assert.equal(crossed, 0);
  assert.ok(fontSize >= 10.99, `labels are ${fontSize} px`);
}

step("the graph of a symbol leads to the code, and follows a rename", async (page) => {
  await goToGetForm();
  await editor.command("synapses.showGraph");
  const frame = await graphPage("get_form");
  await assertReadable(frame);
  await editor.screenshot("graph");
  await box(frame, "UserAdmin.get_form").click();
  await editor.see(".tab.active", "admin.py");

  await editor.goTo(OPTIONS, "m(self, request, obj=None, change", "class ModelAdmin(");
  await page.keyboard.type("_class");
  await graphPage("get_form_class");
  await editor.command("workbench.action.files.revert");
  await graphPage(/get_form$/);
});

step("the map can be entered and left, says when it is indexing, and survives a reload", async () => {
  await editor.command("synapses.showPackageMap");
  const frame = await graphPage("django");
  await frame.locator("#legend", { hasText: "breaks a rule" }).waitFor();
  await assertReadable(frame);
  await editor.screenshot("packages");
  await box(frame, "django/utils/").dblclick();
  await graphPage("django/utils");
  await box(frame, "utils/ files").dblclick();
  await box(frame, "functional.py").waitFor();
  await assertReadable(frame);
  await frame.locator("#back").click();
  await box(frame, "utils/ files").waitFor();

  const drawnAt = Date.now();
  await editor.command("synapses.reindex");
  await frame.locator("#notice", { hasText: "Indexing" }).waitFor();
  await isReady();
  await graphPage("django/utils");

  // In a browser, VS Code stores a panel's state only every five seconds, so any of these maps may come back.
  await editor.page.waitForTimeout(Math.max(0, drawnAt + 6000 - Date.now()));
  await editor.reload();
  await graphPage(/^django/);
  await isReady();
  await editor.command("workbench.action.closeAllEditors");
});
