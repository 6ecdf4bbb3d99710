"""Counting windows, ingesting a corpus, and starting a command."""

import shutil
import statistics
import subprocess
from collections import Counter
from contextlib import chdir
from itertools import combinations, pairwise
from pathlib import Path

import numpy as np
from gensim.corpora import Dictionary
from gensim.topic_coherence.text_analysis import WordOccurrenceAccumulator
from scipy import sparse

from benchmarks.measure import Cost, Inputs, command, cost, process, seconds
from lexigraph import DEFAULT_BASE, Workspace
from lexigraph.core.ragged import offsets_of
from lexigraph.ingest.corpus.reader import read_corpus
from lexigraph.ingest.counting.windows import Windows
from lexigraph.ingest.published.nltk_data import find_nltk_corpus
from lexigraph.ingest.tables.records import records
from lexigraph.search.blocks import run_blocks
from lexigraph.text.pieces import Pieces

WIDTH = 20
GENSIM_SHARE = 20
WITHOUT_TERMS = "474ce76"


def windows(_: Inputs) -> None:
    """From token ids to every pair's count in memory. gensim is slow, so it gets a part and is scaled by windows."""
    pieces = Pieces(DEFAULT_BASE)
    ids, offsets = pieces.encode_flat([s for d in read_corpus([find_nltk_corpus("brown")])["train"] for s in d])
    sentences, size, found = [ids[a:b].tolist() for a, b in pairwise(offsets)], len(pieces), {}

    def ours() -> None:
        counter = Windows.of(ids, offsets, size, WIDTH)
        blocks = run_blocks(lambda first, last: counter.shared(first, last, upper=True), size, 512, "")
        found["ours"] = sparse.vstack(list(blocks))

    def with_scipy() -> None:
        counts = np.maximum(np.diff(offsets) - WIDTH + 1, 1)
        starts = np.arange(counts.sum()) + np.repeat(offsets[:-1] - offsets_of(counts)[:-1], counts)
        lengths = np.repeat(np.minimum(np.diff(offsets), WIDTH), counts)
        places = (starts[:, None] + np.arange(WIDTH))[np.arange(WIDTH) < lengths[:, None]]
        x = sparse.csr_array((np.ones(len(places), np.float32), ids[places], offsets_of(lengths)), (len(starts), size))
        x.sum_duplicates()
        x.data[:] = 1
        found["scipy"] = x.T @ x

    def with_a_dictionary() -> None:
        found["dictionary"] = counts = Counter()
        for tokens in sentences:
            for at in range(max(1, len(tokens) - WIDTH + 1)):
                counts.update(combinations(sorted(set(tokens[at : at + WIDTH])), 2))

    ours()
    took = statistics.median(seconds(ours) for _ in range(5))
    peers = {"scipy X.T @ X": statistics.median(seconds(with_scipy) for _ in range(3))}
    peers["a dictionary loop"] = seconds(with_a_dictionary)
    assert (found["ours"] != sparse.triu(found["scipy"], 1)).nnz == 0
    assert (found["ours"].nnz, found["ours"].sum()) == (len(found["dictionary"]), found["dictionary"].total())
    part = [list(map(str, tokens)) for tokens in sentences[::GENSIM_SHARE]]
    dictionary = Dictionary(part)
    accumulator = WordOccurrenceAccumulator(set(dictionary), dictionary)
    peers["gensim, scaled"] = seconds(lambda: accumulator.accumulate(part, WIDTH)) * GENSIM_SHARE
    print(f"{len(ids):,} tokens, {found['ours'].nnz:,} pairs: {took:.2f} s")
    for name, theirs in peers.items():
        print(f"{name}: {theirs:.1f} s, {theirs / took:.1f}x")


def ingest(inputs: Inputs) -> None:
    """Brown, beside the release that had no terms, and Wikipedia leads with ten times its characters."""
    with Workspace(inputs.brown()) as workspace:
        left = 10 * sum(len(text) for split in ("train", "dev") for text in workspace.sentences("brown", split))
    with (inputs.scratch / "leads.txt").open("w") as file:
        for _, record in records(inputs.leads):
            if (left := left - file.write(" ".join(record["summary"].split()) + "\n")) < 0:
                break
    brown = _ingest("brown", inputs.scratch / "timed Brown")
    before = _brown_without_terms(inputs)
    print(f"Brown at {WITHOUT_TERMS}: {before}. Today's takes {brown.against(before)}", flush=True)
    larger = _ingest(inputs.scratch / "leads.txt", inputs.scratch / "timed leads")
    print(f"Ten times Brown's text takes {larger.against(brown)}")


def _ingest(corpus: str | Path, folder: Path) -> Cost:
    spent = cost("ingest", "corpus", corpus, "--workspace", folder)
    with Workspace(folder) as workspace:
        status = workspace.status()
    size = f"{status.sources[0].counts['tokens']:,} tokens, {sum(status.edges.values()):,} edges"
    print(f"{Path(corpus).name}, {size}: {spent}", flush=True)
    return spent


def _brown_without_terms(inputs: Inputs) -> Cost:
    archive = inputs.scratch / "release.tar"
    subprocess.run(["git", "archive", "--output", archive, WITHOUT_TERMS], check=True, cwd=Path(__file__).parents[1])
    shutil.unpack_archive(archive, inputs.scratch / "release", filter="data")
    with chdir(inputs.scratch / "release"):  # `python -m` finds the package here first.
        command("ingest", "corpus", "examples/tutorial/notes", "--workspace", "compiled")
        return cost("ingest", "corpus", "brown", "--workspace", "timed")


def start(inputs: Inputs) -> None:
    for name, ours, imports in (
        ("--help", ["--help"], "typer"),
        ("neighbors", ["neighbors", "dog", "--workspace", inputs.brown()], "typer, ladybug, pyarrow, sqlalchemy"),
    ):
        runs = [(command(*ours)[0], process("-c", f"import {imports}")[0]) for _ in range(7)]
        took, peer = np.median(runs, axis=0)
        print(f"{name}: {took:.2f} s, {took / peer:.1f}x `import {imports}` ({peer:.2f} s)")
