// Programs that packaging and the tests need. They come from conda-forge, once, into the ignored .tools folder.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const EXTENSION = fileURLToPath(new URL("..", import.meta.url));
export const REPOSITORY = join(EXTENSION, "..");
export const TOOLS = join(REPOSITORY, ".tools");
export const HOST = `${process.platform}-${process.arch}`;
export const PYTHON_VERSION = "3.13";
export const PYTHON_PACKAGE = `python=${PYTHON_VERSION}.*=*_cp${PYTHON_VERSION.replace(".", "")}`;

export function run(program, parameters, options = {}) {
  try {
    execFileSync(program, parameters, { stdio: ["ignore", "inherit", "inherit"], ...options });
  } catch (error) {
    throw error.code === "ENOENT" ? new Error(`${program} is needed, and is not on PATH.`) : error;
  }
}

/** A folder under .tools that `make` fills, and that is kept until `inputs` change. */
export function cached(name, inputs, make) {
  const folder = join(TOOLS, name);
  const stamp = `${folder}.stamp`;
  const digest = createHash("sha256").update(JSON.stringify(inputs)).digest("hex");
  if (!existsSync(folder) || !existsSync(stamp) || readFileSync(stamp, "utf8") !== digest) {
    [folder, stamp].forEach((path) => rmSync(path, { recursive: true, force: true }));
    mkdirSync(TOOLS, { recursive: true });
    make(folder);
    writeFileSync(stamp, digest);
  }
  return folder;
}

export function condaEnvironment(name, parameters) {
  const env = { ...process.env, CONDA_OVERRIDE_OSX: "11.0", CONDA_OVERRIDE_GLIBC: "2.28" };
  return cached(name, parameters, (folder) =>
    run("micromamba", ["create", "-qy", "-p", folder, "--override-channels", "-c", "conda-forge", ...parameters], {
      env,
    }),
  );
}

export function python(...parameters) {
  run(packagingTool("bin/python", "python.exe"), parameters);
}

export function installWheels(folder, ...parameters) {
  const options = ["--quiet", "--system-certs", "--link-mode=copy", "--target", folder];
  const interpreter = ["--python", packagingTool("bin/python", "python.exe")];
  run(packagingTool("bin/uv", "Library/bin/uv.exe"), ["pip", "install", ...interpreter, ...options, ...parameters]);
}

/** LLVM's `strip` reads the binaries of every processor. */
export function stripDebugSymbols(binaries) {
  const folder = condaEnvironment("llvm", ["llvm-tools"]);
  const program = process.platform === "win32" ? "Library/bin/llvm-strip.exe" : "bin/llvm-strip";
  run(join(folder, program), ["--strip-debug", ...binaries]);
}

/** This machine's build of the bundled Python, because bytecode must come from the same version, and uv. */
function packagingTool(path, pathOnWindows) {
  const folder = condaEnvironment("packaging", [PYTHON_PACKAGE, "uv"]);
  return join(folder, process.platform === "win32" ? pathOnWindows : path);
}
