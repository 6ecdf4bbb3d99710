"""A trained imputation model."""

import copy
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from pathlib import Path

import numpy as np

from lexigraph.core.errors import InputError, require_at_least, require_choice
from lexigraph.core.graph import among
from lexigraph.core.hashing import hashes
from lexigraph.core.paths import require_free
from lexigraph.index.index import Derived, Index, ReadIndex
from lexigraph.index.words.lexicon import Lexicon
from lexigraph.index.words.senses import Senses
from lexigraph.models.device import find_device, within_memory
from lexigraph.models.imputation.backbone.completion import Completed, complete
from lexigraph.models.imputation.backbone.method import Evidence, Method, Request
from lexigraph.models.imputation.backbone.space import Space
from lexigraph.models.imputation.evaluation.recovery import score_recovery
from lexigraph.models.imputation.evaluation.similarity import Pair, score_similarity
from lexigraph.models.imputation.evidence_network.model import EvidenceModel
from lexigraph.models.imputation.missing import MissingWord, find_missing
from lexigraph.models.imputation.own_terms import OwnTerms, Similar
from lexigraph.models.imputation.saved import SavedRun
from lexigraph.models.imputation.settings import DEFAULT_ENCODER
from lexigraph.models.report import Report
from lexigraph.text.words import tidy
from lexigraph.vectors.junk import junk_rows
from lexigraph.vectors.known import Known
from lexigraph.vectors.nearest import Near, NearestRows
from lexigraph.vectors.table import VectorTable, unit
from lexigraph.vectors.word2vec import write_word2vec

Words = Sequence[str | Request]

MOST_OWN_TERMS = 1_500  # Each is imputed again after a write.


@dataclass(frozen=True)
class Imputation:
    """`vector` is None when there is no evidence. A `known` word keeps its own, unless it is refined.

    `basis` is `known`, `graph`, `spelling` (letters alone) or `none`. `confidence` is the chance that the word's true
    vector would be among the 10 nearest, as measured on held-out words. `set_aside` says that the table has a row for
    this spelling, which means something else in the workspace. `terms` are the nearest of the workspace's own.
    """

    word: str
    vector: np.ndarray | None = field(default=None, repr=False, compare=False)
    known: bool = False
    basis: str = "none"
    confidence: float | None = None
    neighbors: list[Similar] = field(default_factory=list)
    evidence: list[Evidence] = field(default_factory=list)
    message: str = ""
    set_aside: bool = False
    terms: list[Similar] = field(default_factory=list)


class _Reading:
    """A run with the lexicon of one index. Its network is loaded when a word first needs it."""

    def __init__(self, run: SavedRun, lexicon: Lexicon, known: Known) -> None:
        self._run = run
        self._known = known
        self.lexicon = lexicon
        self.senses = Senses(lexicon, known)

    @cached_property
    def method(self) -> Method:
        with within_memory(self._run.device):
            return self._run.model(self.lexicon, self._known)


class Imputer:
    """The model saved in `folder`, for `table`. Each answer reads the index that `read` gives at that moment.

    Wherever it is an argument, `refine` also moves rare known words towards their prediction, and takes the table's
    mean and top principal directions out of all vectors. It defaults to the run's setting.
    """

    def __init__(
        self,
        folder: Path,
        read: ReadIndex,
        table: VectorTable,
        name: str = "",
        report: Report | None = None,
        device: str = "auto",
        protected: Sequence[tuple[str, str]] = (),
    ) -> None:
        self._protected = protected  # The files of its sources, which `export` must not replace.
        self.device = find_device(device)
        self._run = SavedRun.read(folder, self.device)
        self.name = name
        self.report = report or Report()
        self.settings = self._run.settings
        self._read = read
        self._preferred: tuple[str, ...] = ()
        self._now = Derived(read, self._reading)
        self._table = table
        self._order = self._run.order
        by_frequency = table if self._order is None else table.reordered(self._order)
        self._known = Known(by_frequency, self.settings.exclude)

    def on(self, device: str) -> "Imputer":
        """The same model on another device: auto, cpu, cuda or mps."""
        other = Imputer(self._run.folder, self._read, self._table, self.name, self.report, device, self._protected)
        other._preferred = self._preferred
        return other

    def preferring(self, *sources: str) -> "Imputer":
        """The same model, for which a word that these sources define means only that, even if the table has it."""
        for source in sources:
            require_choice("source of definitions", source, sorted(self._now().lexicon.definition_sources))
        other = copy.copy(self)
        other._preferred = sources
        other._now = Derived(self._read, other._reading)
        return other

    def _reading(self, index: Index) -> _Reading:
        lexicon = index.parts.get("lexicon", lambda: Lexicon(index, read=self._read))
        return _Reading(self._run, lexicon.preferring(self._preferred) if self._preferred else lexicon, self._known)

    @cached_property
    def _is_junk(self) -> np.ndarray:
        return junk_rows(self._known.table.words)

    @cached_property
    def _nearest(self) -> NearestRows:
        return NearestRows(self._known.table, self._known.not_offered | self._is_junk)

    @cached_property
    def _space(self) -> Space:
        return Space.of(self._known)

    def impute(
        self,
        word: str,
        definition: str | None = None,
        examples: str | Sequence[str] = (),
        *,
        top: int = 10,
        refine: bool | None = None,
    ) -> Imputation:
        """One word's vector, with its `top` nearest known words and its evidence."""
        sentences = (examples,) if isinstance(examples, str) else tuple(examples)
        return self.impute_all([Request(word, definition, sentences)], top=top, refine=refine)[0]

    def impute_all(self, words: Words, *, top: int = 10, refine: bool | None = None) -> list[Imputation]:
        require_at_least(0, top=top)
        requests = requests_of(words)
        now = self._now()
        done = complete(self._known, now.method, requests, self._refine_in(refine), explain=True, senses=now.senses)
        searched = top + 1 if top else 0  # One more, since a known word finds itself.
        nearest = self._nearest.search(done.unrefined, searched)
        # The neighbours of a number or a sign are others of its kind.
        junk = np.flatnonzero((done.rows >= 0) & self._is_junk[done.rows])
        among_all = NearestRows(self._known.table, self._known.not_offered).search(done.unrefined[junk], searched)
        for at, near in zip(junk, among_all, strict=True):
            nearest[at] = near
        answers = [self._answer(request, done, at, nearest[at], top) for at, request in enumerate(requests)]
        if not top:
            return answers
        own = self._read(lambda index: index.made_outside(f"terms-{self.identity}", OwnTerms, self._own_terms))
        terms = own.nearest([answer.word for answer in answers], done.unrefined - self._known.mean, top)
        return [
            replace(one, terms=near) if one.vector is not None else one
            for one, near in zip(answers, terms, strict=True)
        ]

    @property
    def identity(self) -> str:
        """What tells its vectors from any other model's."""
        return f"{hashes([repr((self._run.folder.name, self._preferred))])[0]:x}"

    def _own_terms(self, index: Index) -> OwnTerms:
        """The corpora's best terms, and the first of the glossaries' headwords."""
        graph = self._now().lexicon.graph
        edges = graph.edges["DEFINED_AS"]
        headwords = graph.keys("Word").take(
            edges["start"].filter(among(edges["source"], self._now().lexicon.glossaries))
        )
        words = [*index.own_terms[:MOST_OWN_TERMS], *headwords.unique().sort()[:MOST_OWN_TERMS].to_pylist()]
        distinct = OwnTerms.distinct(list(compress(words, ~index.rejected.among(words))))
        done = self.vectors(list(distinct.values()), refine=False)
        return OwnTerms(
            list(distinct.values()), list(distinct), unit(done.vectors - self._known.mean) * done.found[:, None]
        )

    def _answer(self, request: Request, done: Completed, at: int, nearest: list[Near], top: int) -> Imputation:
        word = request.word
        if not done.found[at]:
            return Imputation(word, message=self._no_evidence(request))
        table_words = self._known.table.words
        own_row = done.rows[at]
        evidence = done.evidence.get(at, [])
        if own_row >= 0:
            basis = "known"
            message = f"The table already has `{table_words[own_row]}`."
        elif at in done.set_aside:
            basis = "graph"
            row = self._known.row(word)
            message = f"The table's `{table_words[row]}` was set aside, because here {done.set_aside[at]}."
            nearest = [near for near in nearest if near.row != row]
        elif all(item.kind in ("spelling", "part") for item in evidence):
            basis = "spelling"
            message = f"`{word}` has no usable definition, so its vector is from spelling alone."
            if cause := self._unread_definition(request):
                message = f"{cause} The vector is from spelling alone."
        else:
            basis = "graph"
            message = ""
        neighbors = [Similar(table_words[near.row], near.cosine) for near in nearest if near.row != own_row]
        return Imputation(
            word,
            vector=done.vectors[at],
            known=basis == "known",
            basis=basis,
            confidence=None if math.isnan(done.confidence[at]) else float(done.confidence[at]),
            neighbors=neighbors[:top],
            evidence=evidence,
            message=message,
            set_aside=at in done.set_aside,
        )

    def _no_evidence(self, request: Request) -> str:
        if cause := self._unread_definition(request):
            return f"{cause} So there is no evidence, and no vector. Reword it, or use a larger table."
        return no_evidence(request.word)

    def _unread_definition(self, request: Request) -> str:
        """Why a word's definition gave no evidence, or nothing if it has none."""
        if not (request.definition or self._now().lexicon.describes(request.word)):
            return ""
        size = len(self._known.table)
        return f"`{request.word}` has a definition, but the table's {size:,} words include none of its content words."

    def vectors(self, words: Words, *, refine: bool | None = None) -> Completed:
        """The fast way for many words: arrays, with no neighbours or evidence. A row is valid where `found` is true."""
        now = self._now()
        done = complete(self._known, now.method, requests_of(words), self._refine_in(refine), senses=now.senses)
        if self._order is None:
            return done
        return replace(done, rows=np.where(done.rows >= 0, self._order[done.rows], -1))

    def concept_vectors(self, names: Sequence[str], glosses: Sequence[str | None]) -> Completed:
        """Concepts by their name and gloss. No relation is read, so a link predictor may be scored on the relations."""
        now = self._now()
        method = now.method.without("concept") if isinstance(now.method, EvidenceModel) else now.method
        requests = [Request(name, gloss) for name, gloss in zip(names, glosses, strict=True)]
        return complete(self._known, method, requests, self._refine_in(None), senses=now.senses)

    def similarity(self, first: str | Request, second: str | Request) -> float:
        """The cosine of two words, known or imputed, as a neighbour list gives it."""
        requests = requests_of([first, second])
        done = self.vectors(requests, refine=False)
        for request, found in zip(requests, done.found, strict=True):
            if not found:
                raise InputError(self._no_evidence(request))
        one, other = unit(done.vectors)
        return float((one * other).sum())

    def export(
        self,
        path: str | Path,
        words: Words = (),
        *,
        whole_table: bool = False,
        binary: bool | None = None,
        refine: bool | None = None,
    ) -> Completed:
        """Write the words that have any evidence as a word2vec file, after the table's own rows if `whole_table`.

        A word whose row is set aside replaces that row if it has the very same spelling.
        """
        require_free(path, self._protected)
        requests = requests_of(words)
        done = self.vectors(requests, refine=refine)
        parts = []
        if whole_table:
            replaced = {"_".join(requests[at].word.split()) for at in done.set_aside}
            readable = np.flatnonzero(~self._known.hidden)
            rows = readable if self._order is None else np.sort(self._order[readable])
            own_words = [word for word in map(self._table.words.__getitem__, rows.tolist()) if word not in replaced]
            own = complete(self._known, self._now().method, list(map(Request, own_words)), self._refine_in(refine))
            parts.append((own_words, own.vectors))
        found_words = [requests[at].word for at in np.flatnonzero(done.found)]
        parts.append((found_words, done.vectors[done.found]))
        write_word2vec(Path(path), parts, binary)
        return done

    def lacks(self, words: Sequence[str]) -> list[str]:
        """Those of `words` that have no vector of their own."""
        return [word for word, row in zip(words, self._known.rows(words), strict=True) if row < 0]

    def missing(
        self, sentences: Iterable[str], min_count: int = 1, terms: Iterable[MissingWord] = ()
    ) -> list[MissingWord]:
        """The words of some text, and those of its `terms`, that the table lacks, most frequent first."""
        return find_missing(list(sentences), list(terms), self._known, min_count, self._set_aside)

    def _set_aside(self, words: list[str]) -> set[str]:
        return {words[at] for at in self.vectors(words, refine=False).set_aside}

    def evaluate_similarity(
        self, pairs: Sequence[Pair], *, encoder: str | None = DEFAULT_ENCODER, refine: bool | None = None
    ) -> Report:
        """Correlations with people's scores, beside the baselines. `encoder=None` leaves that slow row out."""
        refined = self._refine_in(refine) is not None
        return score_similarity(self._run, self._now().lexicon, self._known, pairs, encoder, refined)

    def evaluate_recovery(self, words: Sequence[str] | None = None, *, encoder: str | None = DEFAULT_ENCODER) -> Report:
        """How often a hidden word's true vector is among the 10 nearest to its imputed one, beside the baselines."""
        return score_recovery(self._run, self._now().lexicon, self._known, words, encoder, ablate=True)

    def _refine_in(self, refine: bool | None) -> Space | None:
        if refine is None:
            refine = self.settings.refine
        return self._space if refine else None


def no_evidence(word: str) -> str:
    return f"There is no evidence for `{word}`, so it has no vector. Give it a definition or an example sentence."


def requests_of(words: Words) -> list[Request]:
    if isinstance(words, str):
        words = [words]
    requests = [Request(word) if isinstance(word, str) else word for word in words]
    for request in requests:
        if not tidy(request.word):
            raise InputError("A word to impute is blank. Remove it.")
    return requests
