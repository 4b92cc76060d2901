// The graph view's layout, on seeded random graphs with cycles.

import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { buildSync } from "esbuild";
import { EXTENSION, TOOLS } from "../scripts/tools.mjs";

const outfile = join(TOOLS, "layout.cjs");
buildSync({ entryPoints: [join(EXTENSION, "webview/layout.ts")], bundle: true, platform: "node", outfile });
const { layOut } = createRequire(import.meta.url)(outfile);

function randomGraph(seed) {
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  const boxes = Array.from({ length: 3 + below(18) }, (_, at) => ({ id: `${at}`, width: 40 + below(120), height: 26 }));
  const end = () => boxes[below(boxes.length)].id;
  const arrows = Array.from({ length: 2 * boxes.length }, () => ({ source: end(), target: end() }));
  return { boxes, arrows: arrows.filter(({ source, target }) => source !== target) };
}

function overlaps(from, to, box) {
  const along = (axis, size) =>
    Math.max(from[axis], to[axis]) > box[axis] + 0.5 && Math.min(from[axis], to[axis]) < box[axis] + size - 0.5;
  return along("x", box.width) && along("y", box.height);
}

for (const [direction, boxesPerRow] of [["DOWN", 4], ["DOWN"], ["RIGHT"]]) {
  test(`no arrow crosses a box, going ${direction.toLowerCase()}${boxesPerRow ? " in order" : ""}`, async () => {
    for (let seed = 1; seed <= 6; seed++) {
      const { boxes, arrows } = randomGraph(seed * 7919);
      const layout = await layOut(boxes, arrows, direction, boxesPerRow);
      for (const [at, points] of layout.arrows.entries()) {
        assert.ok(points.length > 1);
        for (const [step, point] of points.slice(1).entries()) {
          assert.ok(!layout.boxes.some((box) => overlaps(points[step], point, box)), `seed ${seed}, arrow ${at}`);
        }
        const [upper, lower] = [arrows[at].source, arrows[at].target].map(Number).sort((a, b) => a - b);
        if (boxesPerRow) assert.ok(layout.boxes[upper].y < layout.boxes[lower].y);
      }
    }
  });
}
