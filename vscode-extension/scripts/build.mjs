// Bundles the extension and the graph view into dist/, with the licences of the packages that went in.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { EXTENSION } from "./tools.mjs";

const shared = { absWorkingDir: EXTENSION, bundle: true, minify: true, metafile: true, outdir: "dist" };
const results = await Promise.all([
  build({
    ...shared,
    entryPoints: ["src/extension.ts"],
    platform: "node",
    mainFields: ["module", "main"],
    external: ["vscode"],
    sourcemap: true,
  }),
  build({ ...shared, entryPoints: ["webview/graph.ts", "webview/graph.css"] }),
]);

const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
const packages = new Set(inputs.flatMap((path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
const notices = [...packages].sort().flatMap((folder) =>
  readdirSync(join(EXTENSION, folder))
    .filter((name) => /^licen[cs]e/i.test(name))
    .map((name) => `${folder.split("node_modules/").at(-1)}\n\n${readFileSync(join(EXTENSION, folder, name))}`),
);
writeFileSync(join(EXTENSION, "dist/licences.txt"), notices.join("\n\n"));
