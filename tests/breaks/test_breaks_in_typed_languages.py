import pytest

FILES = {
    "ts/cart.ts": """
        export interface Store { keep(item: string): void; }
        export class Shelf implements Store { keep(item: string) {} }
        export class Emitter<T> { fire(value: T) {} }
        export function tax(amount: number) { return amount; }
        export function pick(a: string): string;
        export function pick(a: string, b: string): string;
        export function pick(a: string, b?: string) { return a; }
    """,
    "ts/app.ts": """
        import { Emitter, Shelf, pick, tax } from "./cart";
        export function buy(shelf: Shelf, done: Emitter<void>, all: [number]) {
          tax(1);
          tax(...all);
          done.fire();
          // more
        }
    """,
    "ts/plain.js": 'import { tax } from "./cart";\ntax(1);\n',
    "go.mod": "module x.org/m\n",
    "db/db.go": """
        package db
        type Store interface{ Keep(id int) }
        type Shelf struct{ Size int }
        func (s *Shelf) Keep(id int) {}
        func Save(a, b int) {}
        func Pair() (int, int) { return 1, 2 }
        func Fill(s Store) {}
    """,
    "main.go": """
        package main
        import "x.org/m/db"
        func main() {
            db.Save(1, 2)
            db.Save(db.Pair())
            shelf := &db.Shelf{Size: 1}
            db.Fill(shelf)
            // more
        }
    """,
    "j/Store.java": "package j;\npublic interface Store {\n  void keep(int id);\n}\n",
    "j/Shelf.java": """
        package j;
        public class Shelf implements Store {
          @Override public void keep(int id) {}
          void fill(int a) {}
          void fill(int a, int b) {}
        }
    """,
    "j/Panel.java": """
        package j;
        public class Panel extends lib.Widget {
          void refreshTitle(String title) {}
          @Override public void paint() {}
        }
    """,
    "j/App.java": """
        package j;
        class App {
          void run(Shelf shelf, Panel panel) {
            shelf.fill(1, 2);
            panel.refreshTitle("a");
            panel.paint();
            // more
          }
        }
    """,
    "cs/Shelf.cs": """
        namespace Shop;
        public abstract class Store { public abstract void Keep(int id); }
        public class Shelf : Store {
          public int Size;
          public override void Keep(int id) {}
          public void Refill(int count, bool now = false) {}
        }
    """,
    "cs/App.cs": """
        namespace Shop;
        class App {
          void Run(Shelf shelf) {
            shelf.Refill(1, now: true);
            // more
          }
        }
    """,
    "Cargo.toml": '[package]\nname = "shop"\nedition = "2021"\n',
    "src/store.rs": """
        pub trait Store { fn keep(&self, id: u8); }
        pub struct Shelf { pub size: u8 }
        impl Shelf { pub fn refill(&self, count: u8) -> bool { true } }
        impl Store for Shelf {
            fn keep(&self, id: u8) {}
        }
    """,
    "src/lib.rs": """
        mod store;
        use store::Shelf;
        fn run(shelf: Shelf) {
            shelf.refill(1);
            assert!(Shelf::refill(&shelf, 1));
            // more
        }
    """,
}
USE = 'import { Store } from "./cart";\nexport const use = (store: Store) => store.keep("a");\n'


def written(path, code):
    return [(path, "// more", code)]


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        (
            [("ts/cart.ts", "amount: number", "amount: number, rate: number")],
            ["ts/app.ts:3 tax(amount: number, rate: number) needs 1 more argument"],
        ),
        (written("ts/app.ts", "pick('a', 'b', 'c');"), ["ts/app.ts:6 no overload of pick takes 3 arguments"]),
        (written("ts/app.ts", "shelf.kept('a');"), ["ts/app.ts:6 Shelf has no kept; did you mean keep?"]),
        (written("ts/app.ts", "tax(1;"), ["ts/app.ts:6 syntax error: ( is never closed"]),
        ([("ts/app.ts", "pick,", "pick, taxes,")], ["ts/app.ts:1 ts/cart.ts has no taxes; did you mean tax?"]),
        (
            [("ts/cart.ts", "export function tax", "function tax")],
            [f"ts/{place} tax can no longer be reached by this name" for place in ("app.ts:1", "app.ts:3", "app.ts:4")]
            + [f"ts/plain.js:{line} tax can no longer be reached by this name" for line in (1, 2)],
        ),
        ([("ts/cart.ts", "void; }", "void; drop(): void; }")], ["ts/cart.ts:2 Shelf does not implement Store.drop"]),
        (
            [("ts/cart.ts", "keep(item: string): void", "keep(): void")],
            ["ts/cart.ts:2 Shelf.keep no longer matches Store.keep(): void"],
        ),
        (
            [("ts/cart.ts", "keep(item: string): void", "keep(item: string, count: number): void"), ("ts/use.ts", USE)],
            ["ts/use.ts:2 Store.keep(item: string, count: number): void needs 1 more argument"],
        ),
        ([("db/db.go", "a, b int", "a, b, c int")], ["main.go:4 Save needs c"]),
        ([("db/db.go", "Size int", "Width int")], ["main.go:6 Shelf.Size was removed from db/db.go"]),
        (written("main.go", "db.Saves(1, 2)"), ["main.go:8 db has no Saves; did you mean Save?"]),
        (written("main.go", "shelf.Drop()"), ["main.go:8 Shelf has no Drop"]),
        (
            [("db/db.go", "Keep(id int) }", "Keep(id int); Drop() }")],
            ["main.go:7 Shelf does not implement Store.Drop, which Fill needs"],
        ),
        ([("j/Shelf.java", "int b", "int b, int c")], ["j/App.java:4 no overload of Shelf.fill takes 2 arguments"]),
        ([("j/Panel.java", "String title", "String title, int size")], ["j/App.java:5 Panel.refreshTitle needs size"]),
        ([("j/Panel.java", "refreshTitle", "retitle")], ["j/App.java:5 Panel.refreshTitle was renamed to retitle"]),
        (
            [("j/Store.java", "int id", "String id")],
            ["j/Shelf.java:3 Shelf.keep no longer matches Store.keep(String id)"],
        ),
        ([("j/Store.java", ";\n}", ";\n  void drop();\n}")], ["j/Shelf.java:2 Shelf does not implement Store.drop"]),
        (written("j/App.java", "shelf.empty();"), ["j/App.java:7 Shelf has no empty"]),
        (written("j/App.java", "int size = 1"), ["j/App.java:7 syntax error: ; is missing"]),
        ([("cs/Shelf.cs", "bool now", "bool soon")], ["cs/App.cs:4 Shelf.Refill has no parameter now"]),
        (written("cs/App.cs", "shelf.Width = 1;"), ["cs/App.cs:5 Shelf has no Width"]),
        (written("cs/App.cs", "shelf.Reifll(1);"), ["cs/App.cs:5 Shelf has no Reifll; did you mean Refill?"]),
        (
            [("cs/Shelf.cs", "abstract void Keep", "abstract void Hold")],
            ["cs/Shelf.cs:3 Shelf does not implement Store.Hold", "cs/Shelf.cs:5 Shelf.Keep overrides nothing"],
        ),
        (
            [("src/store.rs", "count: u8", "count: u8, now: bool")],
            ["src/lib.rs:4 Shelf.refill needs now", "src/lib.rs:5 Shelf.refill needs now"],
        ),
        (written("src/lib.rs", "shelf.width;"), ["src/lib.rs:6 Shelf has no width"]),
        (written("src/lib.rs", "restock();"), ["src/lib.rs:6 restock is not defined"]),
        (
            [("src/store.rs", "u8); }", "u8); fn drop_all(&self); }")],
            ["src/store.rs:4 Shelf does not implement Store.drop_all"],
        ),
        (
            [("src/store.rs", "keep(&self, id: u8);", "keep(&self);")],
            ["src/store.rs:5 Shelf.keep no longer matches Store.keep(&self)"],
        ),
    ],
)
def test_what_is_reported(codebase, edits, expected):
    assert codebase.broken_by(*edits) == expected


@pytest.mark.parametrize(
    "edits",
    [
        [("ts/cart.ts", "amount: number", "amount: number, rate?: number")],
        [("ts/cart.ts", "void; }", "void; drop?(): void; }")],
        [("ts/plain.js", "tax(1)", "tax()")],
        written("ts/app.ts", "// @ts-expect-error\n  tax();"),
        written("ts/app.ts", "(shelf as any).hidden(); structuredClone(shelf); someGlobal();"),
        written("main.go", "_ = min(1, 2)"),
        [("j/Panel.java", "@Override public void paint() {}", "")],
        [("j/Store.java", ";\n}", ";\n  default void drop() {}\n}")],
        written("j/App.java", 'panel.repaint(); panel.refreshTitle("a", 1); shelf.hashCode();'),
        written("cs/App.cs", "shelf.ShouldNotBeNull();"),
        written("src/lib.rs", "shelf.clone(); shelf.try_into(); lazy!(table, 1);"),
        [("src/store.rs", "u8); }", "u8); fn drop_all(&self) {} }")],
    ],
)
def test_what_is_not_certain(codebase, edits):
    assert codebase.broken_by(*edits) == []
