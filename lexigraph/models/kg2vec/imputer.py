"""A trained imputation model."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from lexigraph.core.errors import InputError, require_at_least
from lexigraph.core.vectors import VectorTable
from lexigraph.models.kg2vec import recovery, similarity
from lexigraph.models.kg2vec.centroid import Centroid
from lexigraph.models.kg2vec.known import Known
from lexigraph.models.kg2vec.lexicon import Lexicon, Request
from lexigraph.models.kg2vec.method import Evidence, Guesses, Method
from lexigraph.models.kg2vec.paper import PaperModel
from lexigraph.models.kg2vec.settings import KG2VecSettings
from lexigraph.models.report import Report

SETTINGS_FILE, PAPER_FILE, NO_EDGES_FILE = "kg2vec.json", "paper.safetensors", "paper-no-edges.safetensors"


@dataclass(frozen=True)
class Similar:
    word: str
    similarity: float


@dataclass(frozen=True)
class Imputation:
    """`vector` is None when there is no evidence, and `message` then says so. A `known` word keeps its own vector."""

    word: str
    vector: np.ndarray | None = field(default=None, repr=False, compare=False)
    known: bool = False
    neighbors: list[Similar] = field(default_factory=list)
    evidence: list[Evidence] = field(default_factory=list)
    message: str = ""


class Imputer:
    """The model saved in `folder`, reading `lexicon` and `table`."""

    def __init__(
        self, folder: Path, lexicon: Lexicon, table: VectorTable, name: str = "", report: Report | None = None
    ) -> None:
        saved = json.loads((folder / SETTINGS_FILE).read_text())
        self.folder, self.name, self.report = folder, name, report or Report()
        self.settings, self._held_out = KG2VecSettings(**saved["settings"]), saved["held_out"]
        self._lexicon, self._known = lexicon, Known(table, self.settings.exclude)

    def _methods(self, known: Known) -> dict[str, Method]:
        return {
            "centroid": Centroid(self._lexicon, known),
            "paper, no edges": PaperModel(self._lexicon, known, edges=False).load(self.folder / NO_EDGES_FILE),
            "paper": PaperModel(self._lexicon, known).load(self.folder / PAPER_FILE),
        }

    @cached_property
    def _method(self) -> Method:
        return self._methods(self._known)["paper"]

    def impute(self, word: str, definition: str | None = None, top: int = 10) -> Imputation:
        return self.impute_all([word], definition, top)[0]

    def impute_all(self, words: Sequence[str], definition: str | None = None, top: int = 10) -> list[Imputation]:
        require_at_least(0, top=top)
        table, rows = self._known.table, self._known.rows(words)
        guesses = self._complete(self._method, [Request(word, definition) for word in words], explain=True)
        nearest = table.nearest(guesses.vectors, top + 1, self._known.not_offered)
        answers = []
        for at, word in enumerate(words):
            if not guesses.found[at]:
                answers.append(Imputation(word, message=f"There is no evidence for `{word}`. Give it a definition."))
                continue
            neighbors = [Similar(table.words[row], cosine) for row, cosine in nearest[at] if row != rows[at]][:top]
            evidence = guesses.evidence[at] if guesses.evidence and rows[at] < 0 else []
            answers.append(Imputation(word, guesses.vectors[at], bool(rows[at] >= 0), neighbors, evidence))
        return answers

    def vectors(self, words: Sequence[str]) -> Guesses:
        return self._complete(self._method, [Request(word) for word in words])

    def _complete(self, method: Method | None, requests: list[Request], explain: bool = False) -> Guesses:
        """Known words' own vectors, and the method's for the rest."""
        rows = self._known.rows([request.word for request in requests])
        own = self._known.table.matrix[rows]
        guesses = method.guess(requests, explain) if method else Guesses(own, rows >= 0)
        vectors = np.where(rows[:, None] >= 0, own, guesses.vectors)
        return Guesses(vectors, guesses.found | (rows >= 0), guesses.evidence)

    def evaluate_similarity(self, pairs: Sequence[similarity.Pair]) -> Report:
        requests = [Request(word) for word in similarity.words_of(pairs)]
        methods = {"vectors alone": None, **self._methods(self._known)}
        metrics = {name: similarity.score(pairs, self._complete(method, requests)) for name, method in methods.items()}
        return Report(metrics, {"pairs": len(pairs)})

    def evaluate_recovery(self) -> Report:
        if not self._held_out:
            raise InputError("This run held out no words. Train on more words that have a vector and a definition.")
        requests, table = [Request(word) for word in self._held_out], self._known.table
        rows = {
            name: recovery.recover(table, self._held_out, method.guess(requests), self._known.hidden)
            for name, method in self._methods(self._known.without(self._held_out)).items()
        }
        metrics, notes = recovery.compare(rows, "paper", "paper, no edges")
        return Report(metrics, {"words": len(requests), "searched": min(len(table), recovery.SEARCHED)}, notes)
