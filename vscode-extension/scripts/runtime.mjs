// Assembles the Python that ships inside the vsix: conda-forge's CPython, cut down, with the server's wheels.

import { cpSync, existsSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import {
  cached,
  condaEnvironment,
  EXTENSION,
  installWheels,
  python,
  PYTHON_PACKAGE,
  PYTHON_VERSION,
  REPOSITORY,
  stripDebugSymbols,
} from "./tools.mjs";

export const TARGETS = {
  "linux-x64": { conda: "linux-64", wheels: "x86_64-manylinux_2_28" },
  "linux-arm64": { conda: "linux-aarch64", wheels: "aarch64-manylinux_2_28" },
  "darwin-x64": { conda: "osx-64", wheels: "x86_64-apple-darwin" },
  "darwin-arm64": { conda: "osx-arm64", wheels: "aarch64-apple-darwin" },
  "win32-x64": { conda: "win-64", wheels: "x86_64-pc-windows-msvc" },
};

const UNUSED =
  /\/(__pycache__|site-packages|test|idlelib|tkinter|turtledemo|ensurepip|pydoc_data|config-[^/]+)\/|\/(_tkinter|_test|_ctypes_test|_curses|readline|xx)[^/]*\.(so|pyd)$|\.pdb$/;
const UNUSED_IN_WHEELS = /^bin$|[/\\]tests$|^lxml.objectify\.|^apsw.sqlite_extra_binaries$|\.(c|h|pxd|pxi|pyx)$/;
const SHARED_LIBRARY = /^(lib\/|Library\/bin\/)?[^/]+\.(so(\.\d+)*|dylib|dll)$/;

// The OpenSSL in the package looks for certificates where it was built.
const SITE_CUSTOMIZE = `import os, sys

for bundle in ("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"):
    if sys.platform != "win32" and os.path.exists(bundle):
        os.environ.setdefault("SSL_CERT_FILE", bundle)
`;

export function assembleRuntime(target, destination) {
  const windows = target.startsWith("win32");
  const library = windows ? "Lib" : `lib/python${PYTHON_VERSION}`;
  const platform = ["--python-platform", TARGETS[target].wheels];
  const requirements = join(EXTENSION, "requirements.txt");
  const inputs = [requirements, fileURLToPath(import.meta.url)].map((file) => readFileSync(file, "utf8"));

  const base = cached(`runtime-${target}`, inputs, (folder) => {
    copyInterpreter(target, library, windows, folder);
    const packages = join(folder, library, "site-packages");
    installWheels(packages, ...platform, "--only-binary=:all:", "--no-deps", "-r", requirements);
    writeFileSync(join(packages, "sitecustomize.py"), SITE_CUSTOMIZE);
    for (const path of readdirSync(packages, { recursive: true })) {
      if (UNUSED_IN_WHEELS.test(path)) rmSync(join(packages, path), { recursive: true, force: true });
    }
    compile(folder, folder);
  });
  cpSync(base, destination, { recursive: true });

  const packages = join(destination, library, "site-packages");
  installWheels(packages, ...platform, "--no-deps", "--reinstall", REPOSITORY);
  // These hold paths of the machine that builds.
  const metadata = readdirSync(packages).find((name) => /^synapses-.*dist-info$/.test(name));
  ["bin", `${metadata}/direct_url.json`].forEach((path) => rmSync(join(packages, path), { recursive: true }));
  removeUnusedGrammars(packages);
  compile(join(packages, "synapses"), destination);
}

/** The pack has three times as many grammars as we have languages. One stays if the server has its name in quotes. */
function removeUnusedGrammars(packages) {
  const server = join(packages, "synapses");
  const source = readdirSync(server, { recursive: true })
    .filter((path) => /\.(json|py)$/.test(path))
    .map((path) => readFileSync(join(server, path), "utf8"))
    .join("");
  const grammars = join(packages, "tree_sitter_language_pack", "bindings");
  for (const file of readdirSync(grammars).filter((name) => /\.(so|pyd)$/.test(name))) {
    if (!source.includes(`"${file.split(".")[0]}"`)) rmSync(join(grammars, file));
  }
}

function copyInterpreter(target, library, windows, destination) {
  const files = packageFiles(
    condaEnvironment(`python-${target}`, ["--platform", TARGETS[target].conda, PYTHON_PACKAGE]),
  );
  const binaries = [];
  const copy = (path, to = path) => {
    cpSync(realpathSync(files.get(path)), join(destination, to));
    if (/(python3|\.exe|\.so[.\d]*|\.pyd|\.dylib|\.dll)$/.test(to)) binaries.push(join(destination, to));
  };
  copy(windows ? "python.exe" : "bin/python3");
  for (const path of files.keys()) {
    const standard = path.startsWith(`${library}/`) || path.startsWith("DLLs/");
    if (standard ? !UNUSED.test(path) : /^(python3|vcruntime140(_1)?|msvcp140)\.dll$/.test(path)) copy(path);
  }

  // A binary names the libraries that it loads. The list grows as it is walked, so theirs are followed too.
  const unused = new Set([...files.keys()].filter((path) => SHARED_LIBRARY.test(path) && !/api-ms-|ucrt/.test(path)));
  for (const binary of binaries) {
    const content = readFileSync(binary, "latin1").toLowerCase();
    for (const path of unused) {
      if (content.includes(`${basename(path).toLowerCase()}\0`) && !/^lib\/libpython.*\.so/.test(path)) {
        unused.delete(path);
        copy(path, path.replace("Library/bin/", ""));
      }
    }
  }
  // On Linux three quarters of these bytes are for debuggers.
  if (target.startsWith("linux")) stripDebugSymbols(binaries);
  for (const [path, source] of files) {
    if (path.startsWith("licences/")) cpSync(source, join(destination, path), { recursive: true });
  }
}

/** Files as the packages hold them. Installed ones have this machine's paths patched in, which breaks signatures. */
function packageFiles(environment) {
  const files = new Map();
  for (const name of readdirSync(join(environment, "conda-meta")).filter((name) => name.endsWith(".json"))) {
    const record = JSON.parse(readFileSync(join(environment, "conda-meta", name), "utf8"));
    if (record.name === "pip") continue;
    for (const path of [...record.files, "info/licenses"]) {
      const source = join(record.extracted_package_dir, path);
      if (existsSync(source)) files.set(dirname(path) === "info" ? `licences/${record.name}` : path, source);
    }
  }
  return files;
}

/** Unpacking a vsix changes every file's time, so the bytecode must not depend on it. */
function compile(folder, runtime) {
  python("-m", "compileall", "-qq", "-j0", "--invalidation-mode=unchecked-hash", "-s", runtime, folder);
}
