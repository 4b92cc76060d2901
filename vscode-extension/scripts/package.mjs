// `npm run package [TARGET... | all]` builds dist/synapses-TARGET.vsix, for this machine unless told otherwise.

import { cpSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createVSIX } from "@vscode/vsce";
import { assembleRuntime, TARGETS } from "./runtime.mjs";
import { EXTENSION, HOST, REPOSITORY } from "./tools.mjs";

const MOST_MEGABYTES = 70;

const named = process.argv.slice(2);
const targets = named.includes("all") ? Object.keys(TARGETS) : named.length ? named : [HOST];
const unknown = targets.find((target) => !(target in TARGETS));
if (unknown) {
  console.error(`There is no package for ${unknown}. Choose from: ${Object.keys(TARGETS).join(", ")}, all.`);
  process.exit(2);
}

await import("./build.mjs");
for (const target of targets) {
  const stage = mkdtempSync(join(tmpdir(), "synapses-vsix-"));
  const packagePath = join(EXTENSION, "dist", `synapses-${target}.vsix`);
  try {
    const bundles = ["extension.js", "graph.js", "graph.css", "licences.txt"].map((name) => `dist/${name}`);
    for (const path of ["package.json", "README.md", "media", ...bundles]) {
      cpSync(join(EXTENSION, path), join(stage, path), { recursive: true });
    }
    cpSync(join(REPOSITORY, "LICENSE"), join(stage, "LICENSE"));
    writeFileSync(join(stage, ".vscodeignore"), "");
    assembleRuntime(target, join(stage, "runtime"));
    await createVSIX({
      cwd: stage,
      packagePath,
      target,
      dependencies: false,
      allowMissingRepository: true,
      // The stage holds only the files listed above and published packages, whose examples look like keys.
      allowPackageAllSecrets: true,
      allowPackageEnvFile: true,
    });
    const megabytes = statSync(packagePath).size / 1e6;
    console.log(`${packagePath}: ${megabytes.toFixed(1)} MB`);
    if (target === "linux-x64" && megabytes >= MOST_MEGABYTES)
      throw new Error(`It must stay under ${MOST_MEGABYTES} MB.`);
  } finally {
    rmSync(stage, { recursive: true, force: true });
  }
}
