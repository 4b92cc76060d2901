"""Which branches of a language's code its test pages never take.

    python scripts/page_coverage.py [--missing] FOLDER ...

A folder is one of server/synapses/languages, such as `python` or `_c_family`. The pages of all languages are run, as
those of a template language test its host's code too. The first figure is coverage.py's branch coverage, which counts
statements and branches together.
"""

import argparse
import io
import marshal
import os
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import coverage

REPOSITORY = Path(__file__).resolve().parents[1]
LANGUAGES = REPOSITORY / "server/synapses/languages"
OF_THE_EDIT_CHECK = ("certainty.py", "generated_constructors.py")
sys.path.insert(0, str(REPOSITORY / "tests"))


def index_pages(scratch: Path) -> None:
    from support.pages import sections
    from support.project import Project
    from synapses.index import worker, workers

    def ask_in_this_process(_: object, action: str, payload: object) -> object:
        return marshal.loads(marshal.dumps(worker.answer(action, marshal.loads(marshal.dumps(payload)))))

    pages = sorted((REPOSITORY / "tests/languages/pages").glob("*/*.md"))
    # Workers start isolated, where coverage cannot follow them.
    with patch.object(workers._Worker, "ask", ask_in_this_process):
        for number, section in enumerate(section for page in pages for section in sections(page)):
            project = Project(scratch / f"project{number}", git=False)
            project.write({path: code.encode() for path, code in section.files.items()})
            with project.workspace.reading():
                pass
            project.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+")
    parser.add_argument("--missing", action="store_true", help="list the lines and branches that were not run")
    arguments = parser.parse_args()
    measurement = coverage.Coverage(data_file=None, branch=True, include=f"{LANGUAGES}/*")
    with tempfile.TemporaryDirectory() as scratch, measurement.collect():
        os.environ["SYNAPSES_HOME"] = scratch
        index_pages(Path(scratch))
    for folder in arguments.folders:
        # Only the edit check runs these, and it has tests of its own.
        files = [str(file) for file in sorted((LANGUAGES / folder).glob("*.py")) if file.name not in OF_THE_EDIT_CHECK]
        exits = [counts for file in files for counts in measurement.branch_stats(file).values()]
        total, taken = map(sum, zip(*exits, strict=True))
        listing = sys.stdout if arguments.missing else io.StringIO()
        percent = measurement.report(files, show_missing=True, skip_covered=True, file=listing)
        print(f"{folder}: {percent:.1f}%; {taken} of {total} branches, {taken / total:.1%}")


if __name__ == "__main__":
    main()
