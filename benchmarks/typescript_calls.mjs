// Prints where the TypeScript compiler says that each call in a project goes, as JSON lines.
//
//     node benchmarks/typescript_calls.mjs PROJECT_DIR/tsconfig.json

import { createRequire } from "node:module";
import { dirname, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";

const extension = createRequire(new URL("../vscode-extension/package.json", import.meta.url));
const load = (name) => import(pathToFileURL(extension.resolve(name)));
const { API, SymbolFlags } = await load("typescript/sync");
const { SyntaxKind: Kind } = await load("typescript/ast");

const CALLS = [Kind.CallExpression, Kind.NewExpression];
const WRAPPERS = [Kind.NonNullExpression, Kind.ParenthesizedExpression];
const FUNCTION_VALUES = [Kind.ArrowFunction, Kind.FunctionExpression];
const DEFINITIONS = [Kind.FunctionDeclaration, Kind.MethodDeclaration, Kind.MethodSignature, Kind.ClassDeclaration];

const configuration = resolve(process.argv[2]);
const root = dirname(configuration);
const api = new API({ cwd: root });
const [project] = api.createSnapshot({ openProjects: [configuration] }).getProjects();
const isOwn = (file) => !relative(root, file).startsWith("..");

for (const name of project.program.getSourceFileNames().filter(isOwn).sort()) {
  visit(project.program.getSourceFile(name));
}
api.close();

function visit(node) {
  const callee = CALLS.includes(node.kind) && nameOfCallee(node.expression);
  if (callee) console.log(JSON.stringify(described(node, callee)));
  node.forEachChild(visit);
}

/** Nothing for a call of a value that has no name, such as `f()()`. */
function nameOfCallee(expression) {
  if (WRAPPERS.includes(expression.kind)) return nameOfCallee(expression.expression);
  if (expression.kind === Kind.PropertyAccessExpression) return expression.name;
  return [Kind.Identifier, Kind.SuperKeyword].includes(expression.kind) ? expression : undefined;
}

function described(call, callee) {
  const { checker } = project;
  const written = checker.getSymbolAtLocation(callee);
  const symbol = written && written.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(written) : written;
  const declarations = (symbol?.declarations ?? []).map((handle) => handle.resolve(project));
  const own = declarations.filter((node) => isOwn(node.getSourceFile().fileName));
  // A call of a class is also one of its constructor, which may be inherited.
  const constructor = checker.getResolvedSignature(call).declaration?.resolve(project);
  const constructors = constructor?.kind === Kind.Constructor ? [constructor, constructor.parent] : [];
  const isValue = own.length > 0 && !own.some(isDefinition);
  return {
    site: spanOf(callee, callee.getText()),
    outcome: !declarations.length ? "unknown" : !own.length ? "library" : isValue ? "value" : "definition",
    targets: [...own, ...constructors].map((node) =>
      spanOf(node, node.kind === Kind.Constructor ? "constructor" : (node.name?.getText() ?? symbol.name)),
    ),
  };
}

function isDefinition(node) {
  return (
    DEFINITIONS.includes(node.kind) ||
    (node.kind !== Kind.Parameter && FUNCTION_VALUES.includes(node.initializer?.kind))
  );
}

function spanOf(node, name) {
  const file = node.getSourceFile();
  const [line, end_line] = [node.getStart(), node.getEnd()].map(
    (at) => file.getLineAndCharacterOfPosition(at).line + 1,
  );
  return { file: relative(root, file.fileName).replaceAll("\\", "/"), name, line, end_line };
}
