"""Term mining: its terms against ACTER's lists, beside YAKE, and its time and memory on Brown and on ten times Brown.

Usage: python -m benchmarks.mining DATA [--only terms|scale]
"""

import argparse
import os
import random
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Iterable
from multiprocessing import get_context
from pathlib import Path

import pyarrow as pa

from lexigraph import Workspace
from lexigraph.ingest.corpus.reader import read_corpus
from lexigraph.ingest.counting.scheduling import Scheduler, constant
from lexigraph.ingest.mining import mine
from lexigraph.ingest.published.nltk_data import find_nltk_corpus

DOMAINS = ("corp", "equi", "wind")
YAKE_LENGTHS = (1, 2, 3)


def terms(data: Path) -> None:
    results: dict[str, list[tuple[float, float]]] = {}
    for domain in DOMAINS:
        folder = data / "terms/acter" / domain
        lines = (folder / "terms.tsv").read_text(encoding="utf-8").splitlines()
        wanted = {line.split("\t")[0].lower() for line in lines}
        results.setdefault("Lexigraph", []).append(_scores(_ours(folder / "texts"), wanted))
        for length in YAKE_LENGTHS:
            proposals = _yake(folder / "texts", length, len(wanted))
            results.setdefault(f"YAKE, up to {length}", []).append(_scores(proposals, wanted))
    print("F1 / precision of the first 100:", *DOMAINS, "mean")
    for name, scores in results.items():
        mean = tuple(map(statistics.mean, zip(*scores, strict=True)))
        print(name, *(f"{f1:.1f} / {precision:.1f}" for f1, precision in [*scores, mean]), sep=" | ", flush=True)


def _ours(texts: Path) -> list[str]:
    with tempfile.TemporaryDirectory() as folder, Workspace(Path(folder) / "workspace") as workspace:
        workspace.ingest_corpus(texts)
        return [spelling for term in workspace.terms() for spelling in (term.term, *term.variants)]


def _yake(texts: Path, length: int, count: int) -> list[str]:
    """Without its removal of similar phrases, since the lists hold both singulars and plurals."""
    import yake

    text = "\n".join(sentence for document in read_corpus([texts])["train"] for sentence in document)
    extractor = yake.KeywordExtractor(lan="en", n=length, dedup_lim=1, top=2 * count)
    return [phrase for phrase, _ in extractor.extract_keywords(text)]


def _scores(proposals: Iterable[str], wanted: set[str]) -> tuple[float, float]:
    """F1 of as many distinct proposals as there are wanted terms, and the precision of the first 100."""
    distinct = list(dict.fromkeys(proposal.lower() for proposal in proposals))[: len(wanted)]
    right = [proposal in wanted for proposal in distinct]
    return 200 * sum(right) / (len(distinct) + len(wanted)), sum(right[:100])


def scale(data: Path) -> None:
    os.environ["NLTK_DATA"] = str(data / "nltk_data")
    for copies in (1, 10):
        with get_context("spawn").Pool(1) as fresh_process:
            fresh_process.apply(_mine_brown, (copies,))


def _mine_brown(copies: int) -> None:
    """Each copy is a shard. All but the first have each sentence shuffled, so that their phrases are new."""
    documents = read_corpus([find_nltk_corpus("brown")])["train"]
    chance = random.Random(0)
    shards = []
    for copy in range(copies):
        rows = []
        for number, document in enumerate(documents, start=copy * len(documents)):
            for sentence in document:
                words = sentence.split(" ")
                if copy:
                    chance.shuffle(words)
                rows.append({"split": "train", "document": number, "text": " ".join(words)})
        shards.append(constant(pa.RecordBatch.from_pylist(rows)))
    with tempfile.TemporaryDirectory() as folder:
        start = time.process_time()
        found = mine(shards, Scheduler(), Path(folder))
        took = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    chosen = sum(found["chosen"].to_pylist())
    print(f"{copies} x Brown: {took:.1f} CPU s, {peak:.2f} GB, {chosen:,} terms of {len(found):,} rows", flush=True)


if __name__ == "__main__":
    benchmarks = {"scale": scale, "terms": terms}  # A child inherits the peak memory, so `scale` comes first.
    parser = argparse.ArgumentParser("python -m benchmarks.mining", description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=benchmarks, default=benchmarks)
    arguments = parser.parse_args()
    for name in arguments.only:
        benchmarks[name](arguments.data)
