"""An hour's editing of rich, compressed, through the language server: does its memory stay flat?

    python benchmarks/editing.py CORPORA_DIR [MINUTES]

A minute is 60 keystrokes that type a new function into one of 20 files, each followed by a hover so that none is merged
with the next. Lenses, an agent's questions, a save, and a file made and one deleted go with them. Every file has been
edited after 20 minutes, so growth after that is not a cache being filled.
"""

import random
import sys
import time
from pathlib import Path

from harness import (
    Project,
    WatchingEditor,
    call_over_http,
    copy_of,
    document_of,
    megabytes,
    running,
    scratch_folder,
)

FILES = 20
FILES_OPEN = 5
KEYSTROKES = 60
MINUTES_PER_ROW = 5
CREATED, CHANGED, DELETED = 1, 2, 3


def main(corpora: Path, minutes: int) -> None:
    with scratch_folder() as scratch:
        root = copy_of(corpora / "rich", scratch)
        Project(root, git=False).run("rules", "suggest", "--write", check=True)
        files = random.Random(1).sample(sorted(root.glob("rich/[a-z]*.py")), FILES)
        print("| Minute | Keystrokes | Server MB | Workers MB | Took s |\n|---|---|---|---|---|")
        with running(WatchingEditor(root)) as editor:
            started = time.perf_counter()
            for minute in range(minutes):
                if minute >= FILES_OPEN:
                    editor.close(files[(minute - FILES_OPEN) % FILES])
                edit_for_a_minute(editor, root, files[minute % FILES], minute)
                if (minute + 1) % MINUTES_PER_ROW == 0:
                    server, workers = megabytes(editor)
                    seconds, started = time.perf_counter() - started, time.perf_counter()
                    figures = f"{(minute + 1) * KEYSTROKES} | {server:.1f} | {workers:.1f} | {seconds:.1f}"
                    print(f"| {minute + 1} | {figures} |", flush=True)


def edit_for_a_minute(editor: WatchingEditor, root: Path, file: Path, minute: int) -> None:
    text, name = file.read_text(encoding="utf-8"), f"typed_{minute:04}"
    typed = f"def {name}(text):\n    return text.split(str({minute}))".ljust(KEYSTROKES - 1) + "\n"
    editor.open(file)
    line, character = text.count("\n"), 0
    for number, key in enumerate(typed):
        editor.insert(file, line, character, key)
        line, character = (line + 1, 0) if key == "\n" else (line, character + 1)
        card = editor.hover(file, text.count("\n"), len("def t"))
        if number % 20 == 0:
            for lens in editor.request("textDocument/codeLens", document_of(file))[-5:]:
                editor.request("codeLens/resolve", lens)
    if str(minute) not in card["contents"]["value"] or name not in call_over_http(editor.address, "search", query=name):
        raise SystemExit(f"The unsaved {name} is not in the graph")
    file.write_text(text + typed, encoding="utf-8")
    editor.notify("textDocument/didSave", document_of(file))
    new, old = (file.with_name(f"draft_{number}.py") for number in (minute, minute - 2))
    new.write_text(f"from rich.{file.stem} import {name}\n\n\ndef draft():\n    {name}('')\n")
    old.unlink(missing_ok=True)
    changes = [{"uri": path.as_uri(), "type": kind} for path, kind in ((file, CHANGED), (new, CREATED), (old, DELETED))]
    editor.notify("workspace/didChangeWatchedFiles", {"changes": changes})
    call_over_http(editor.address, "get_context", target=file.relative_to(root).as_posix())
    call_over_http(editor.address, "validate")
    if new.name not in call_over_http(editor.address, "get_impact", target=name):
        raise SystemExit(f"{new.name} is not in the graph")
    editor.forget_news()


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 60)
