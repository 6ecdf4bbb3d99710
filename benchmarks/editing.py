"""From one edited page to the new answer, beside a full ingest: python -m benchmarks.editing PAGES

PAGES is a folder of HTML pages, such as PostgreSQL's manual.
Every eleventh page makes the small corpus, and the others the large one. One process does all the work.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import seconds
from lexigraph import Workspace

PAGE = "<h1>Quorzel</h1><p>The default limit of quorzel_depth is {} rows.</p>"
QUESTION = "The default limit of quorzel_depth is [MASK] rows."


def measure(pages: list[Path], folder: Path) -> tuple[int, float, float]:
    """The corpus's sentences, the seconds of its ingest, and the median seconds from an edit to its answer."""
    docs = folder / "docs"
    docs.mkdir()
    for page in pages:
        shutil.copy(page, docs)
    (docs / "quorzel.html").write_text(PAGE.format(100))
    with Workspace(folder / "workspace") as workspace:
        ingest = seconds(lambda: workspace.ingest_corpus(docs))
        model = workspace.filler()
        model.fill(QUESTION)
        edits = []
        for limit in ("200", "300", "400"):
            (docs / "quorzel.html").write_text(PAGE.format(limit))
            edits.append(seconds(lambda: (workspace.sync(), model.fill(QUESTION))))
            assert model.fill(QUESTION).predictions[0].word == limit
        return len(workspace.sentences("docs")), ingest, sorted(edits)[1]


if __name__ == "__main__":
    every_page = sorted(Path(sys.argv[1]).glob("*.html"))
    found = []
    for chosen in (every_page[::11], [page for at, page in enumerate(every_page) if at % 11]):
        with tempfile.TemporaryDirectory() as scratch:
            found.append(measure(chosen, Path(scratch)))
        sentences, ingest, edit = found[-1]
        print(f"{sentences:,} sentences: ingest {ingest:.1f} s, an edit {edit:.1f} s, {edit / ingest:.2f}x", flush=True)
    text, ingest, edit = (large / small for small, large in zip(*found, strict=True))
    print(f"{text:.1f}x the text costs {ingest:.1f}x to ingest and {edit:.1f}x to edit")
