// `npm test`: tests the graph's layout, builds this machine's vsix, then runs the scenario against it.

import { join } from "node:path";
import { EXTENSION, run } from "../scripts/tools.mjs";

run(process.execPath, ["--test-reporter=spec", join(EXTENSION, "test/layout.mjs")]);
run(process.execPath, [join(EXTENSION, "scripts/package.mjs")]);
run(process.execPath, ["--test-reporter=spec", join(EXTENSION, "test/scenario.mjs")]);
