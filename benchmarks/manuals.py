"""Questions about a manual, beside a plain rival: python -m benchmarks.manuals FOLDER postgresql|python [VECTORS]

FOLDER has the manual's pages. They are added to a new workspace, and nothing is trained. Times are CPU times.
VECTORS is a file from `python -m benchmarks.rival WORKSPACE FILE`. With it, the rival's indexing is timed on a
twentieth of the passages.
"""

import sys
import tempfile
from collections.abc import Callable
from time import process_time
from typing import TypeVar

import numpy as np
import torch

from benchmarks import prompts
from benchmarks.rival import PASSAGES, Rival, passages_of
from lexigraph import MASK, Filled, Workspace
from lexigraph.index.library import Library
from lexigraph.models.intervals import mean_interval
from lexigraph.models.reading.finding import Query
from lexigraph.models.reading.searching import search

T = TypeVar("T")
SAMPLE = 20


def timed(work: Callable[[], T]) -> tuple[T, float]:
    start = process_time()
    return work(), process_time() - start


def report_answers(asked: list[prompts.Prompt], ours: list[Filled], theirs: list[str]) -> None:
    first = [filled.predictions[0] if filled.predictions else None for filled in ours]
    right = np.array([bool(one) and prompt.accepts(one.word) for prompt, one in zip(asked, first, strict=True)])
    rivals = np.array([prompt.accepts(answer) for prompt, answer in zip(asked, theirs, strict=True)])
    stated = np.array([bool(one) and one.basis == "stated" for one in first])
    kinds = np.array([prompt.kind for prompt in asked])
    known = kinds != "unanswerable"
    for at in np.flatnonzero(stated & ~right):
        print(f"  stated wrongly: {asked[at].text} {first[at].word} ({first[at].probability:.2f})")
    low, high = mean_interval(100.0 * right[known] - 100.0 * rivals[known])
    print(f"Exact of {known.sum()}: ours {right.sum()}, the rival {rivals.sum()}, gain [{low:.1f}, {high:.1f}] points")
    for kind in dict.fromkeys(kinds[known]):
        print(f"  {kind}: ours {right[kinds == kind].sum()}, the rival {rivals[kinds == kind].sum()}")
    print(f"Stated: {stated.sum()}, of which {(stated & right).sum()} right and {(stated & ~known).sum()} unanswerable")
    probabilities = np.array([one.probability if one else 0 for one in first])
    for rows in np.array_split(np.argsort(probabilities), 3):
        print(f"  a third with a mean probability of {probabilities[rows].mean():.2f}: {right[rows].mean():.2f} right")


def report_search(asked: list[prompts.Prompt], library: Library, by_rival: Callable[[str], list[str]]) -> None:
    def by_words(text: str) -> list[str]:
        query = Query(MASK.sub("", text), library, uses_names=False)
        return [found.passage.text for found in query.best_passages(PASSAGES, uses_pairs=False)]

    def ours(text: str, uses_names: bool = True) -> list[str]:
        return [result.text for result in search(library, text, PASSAGES, torch.device("cpu"), uses_names)]

    sides = {"ours": ours, "ours without names": lambda text: ours(text, False), "BM25": by_words, "MiniLM": by_rival}
    for name, side in sides.items():
        hits = sum(any(map(prompt.is_in, side(prompt.text))) for prompt in asked if prompt.answers)
        print(f"The answer is in the first {PASSAGES} passages, {name}: {hits}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Workspace(folder) as workspace:
        questions = prompts.questions(workspace, sys.argv[2], "test")
        _, ready = timed(lambda: (workspace.add(sys.argv[1]), workspace.fill(questions[0].text)))
        rival = Rival()
        passages = passages_of(workspace)
        texts = [passage.text for passage in passages]
        bodies = {passage.text: passage.body for passage in passages}
        if sys.argv[3:]:
            vectors, indexing = np.load(sys.argv[3]), SAMPLE * timed(lambda: rival.embed(texts[::SAMPLE]))[1]
            assert np.allclose(vectors[-1], rival.embed(texts[-1:])[0], atol=1e-3), "Those are other passages' vectors."
        else:
            vectors, indexing = timed(lambda: rival.embed(texts))
        print(f"To the first answer: {ready:.0f} s, {ready / indexing:.2f}x the rival's {indexing:.0f} s of indexing")

        def found_by_rival(text: str) -> list[str]:
            return rival.search(text, texts, vectors)

        answers, own = timed(lambda: [workspace.fill(prompt.text) for prompt in questions])
        spans, other = timed(lambda: [rival.read(prompt.text, found_by_rival(prompt.text)) for prompt in questions])
        plain = [rival.read(one.text, [bodies[text] for text in found_by_rival(one.text)]) for one in questions]
        scores = [sum(map(prompts.Prompt.accepts, questions, own)) for own in (spans, plain)]
        print("The rival with and without the headings:", *scores)
        print(f"A question: {own / len(questions):.2f} s, {own / other:.2f}x the rival's")
        report_answers(questions, answers, spans if scores[0] > scores[1] else plain)
        report_search(questions, workspace._storage.read_index(Library.of), found_by_rival)
