import pytest

from support.snapshot import callers

USE = "import { rows } from '%s';\nexport function load() { rows(); }\n"


@pytest.mark.parametrize(
    ("name", "text", "specifier"),
    [
        ("package.json", '{"devDependencies": {"@sveltejs/kit": "2"}}', "$lib/rows"),
        ("package.json", '{"dependencies": {"nuxt": "3"}}', "~/src/lib/rows"),
        ("svelte.config.js", "export default { kit: { alias: { '$l/*': 'src/lib/*' } } };", "$l/rows"),
        ("vite.config.ts", "x({ alias: { '@': fileURLToPath(new URL('./src', import.meta.url)) } })", "@/lib/rows"),
        ("vite.config.mjs", "x({ alias: [{ find: /^~\\//, replacement: `${__dirname}/src/` }] })", "~/lib/rows"),
        (
            "vite.config.js",
            "const src = resolve('src'); const alias = { lib: join(src, 'lib') }; x({ alias })",
            "lib/rows",
        ),
        ("build/webpack.base.js", "x({ alias: { rows$: path.resolve(__dirname, '../src/lib/rows.ts') } })", "rows"),
        ("vue.config.js", "c.resolve.alias.set('a', resolve('b')).set('L', resolve('src/lib'))", "L/rows"),
        ("next.config.js", "config.resolve.alias['#l'] = path.join(__dirname, 'src', 'lib')", "#l/rows"),
    ],
)
def test_an_alias_is_read_from_configuration(project, name, text, specifier):
    files = {"package.json": "{}", "src/lib/rows.ts": "export function rows() {}\n", "src/page.ts": USE % specifier}
    project.write({f"web/{path}": content for path, content in files.items()} | {"other/page.ts": USE % specifier})
    with project.workspace.reading() as graph:
        assert callers(graph, "rows") == []
    with project.write({f"web/{name}": text}).workspace.reading() as graph:
        assert callers(graph, "rows") == ["load"]


@pytest.mark.parametrize("name", ["tsconfig.json", "package.json", "Cargo.toml"])
def test_a_broken_manifest_is_reported(project, name):
    with project.write({name: '{"a": 1 "b": 2}'}).workspace.reading() as graph:
        assert graph.skipped[name].startswith("a manifest that cannot be read: ")


@pytest.mark.parametrize("ancestor", ["", "||||||| base\n        gone(\n"])
def test_both_sides_of_a_conflict_are_read(project, ancestor):
    conflict = f"<<<<<<< HEAD\n        self.two()\n{ancestor}=======\n        self.three()\n>>>>>>> topic\n"
    text = f"class K:\n    def one(self):\n{conflict}    def two(self): ...\n    def three(self): ...\n"
    with project.write({"k.py": text.encode()}).workspace.reading() as graph:
        assert callers(graph, "two") == callers(graph, "three") == ["K.one"]


def test_sides_that_do_not_parse_together_give_ours(project):
    conflict = "<<<<<<< HEAD\n  one(a) {\n=======\n  one(b) {\n>>>>>>> topic\n"
    with project.write({"k.ts": f"class K {{\n{conflict}  }}\n  two() {{}}\n}}\n"}).workspace.reading() as graph:
        assert [node.qualified_name for node in graph.nodes_in("k.ts")[1:]] == ["K", "K.one", "K.two"]


def test_one_long_string_is_no_sign_of_minifying(project):
    files = {"icon.js": f"export const logo = '{'A' * 9000}';\n", "bundle.js": "var a='b';f(a,1);" * 900}
    with project.write(files).workspace.reading() as graph:
        assert graph.skipped == {"bundle.js": "minified"}
