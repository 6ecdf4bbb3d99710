"""The field's space, as a user asks it: vectors for any term, the nearest own terms, and links to concepts."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
from scipy import sparse

from lexigraph.core.entries import Match
from lexigraph.core.errors import InputError, require_at_least
from lexigraph.core.paths import require_free
from lexigraph.core.schema import READ_EDGES
from lexigraph.index.field import FieldConcepts
from lexigraph.index.index import Index, ReadIndex
from lexigraph.index.words.lexicon import Lexicon
from lexigraph.models.field.concepts import Asked, ConceptSpace
from lexigraph.models.field.describing import Described, Describer
from lexigraph.models.field.encoder import KeptVectors
from lexigraph.models.field.evaluation import score_links
from lexigraph.models.field.linking import Linker, Weights
from lexigraph.models.imputation.backbone.completion import Completed
from lexigraph.models.imputation.backbone.encoder import SentenceEncoder
from lexigraph.models.imputation.backbone.method import Evidence, Request
from lexigraph.models.imputation.evaluation.similarity import Pair, score, words_of
from lexigraph.models.imputation.imputer import Imputation, Imputer, Words, requests_of
from lexigraph.models.imputation.missing import MissingWord
from lexigraph.models.imputation.own_terms import OwnTerms
from lexigraph.models.imputation.settings import DEFAULT_ENCODER
from lexigraph.models.report import Report
from lexigraph.vectors.table import unit
from lexigraph.vectors.word2vec import write_word2vec

T = TypeVar("T")

NAME = "field"
TABLE_WEIGHT = 1.0
"""The length of the evidence network's part of a vector, beside the encoder's 1."""


@dataclass(frozen=True)
class SimilarTerm:
    term: str
    score: float


class FieldSpace:
    """Each answer reads the index that `read` gives at that moment. An `imputer`'s vectors are joined on."""

    name = NAME

    def __init__(
        self,
        read: ReadIndex,
        kept: KeptVectors,
        imputer: Imputer | None = None,
        protected: Sequence[tuple[str, str]] = (),
    ) -> None:
        self._read = read
        self._kept = kept
        self._imputer = imputer
        self._protected = protected

    @property
    def identity(self) -> str:
        """What tells its vectors from those of any other encoder or network."""
        return f"{self._kept.identity}-{self._imputer.identity if self._imputer else ''}"

    def vectors(self, words: Words, *, refine: bool | None = None) -> Completed:
        """Unit vectors. Every word has one, and `refine` changes nothing."""
        requests = requests_of(words)
        matrix = self._joined(requests, self._read(self._describer).describe(requests))
        count = len(requests)
        return Completed(matrix, np.ones(count, bool), np.full(count, -1), np.full(count, np.nan), {}, matrix)

    def concept_vectors(self, names: Sequence[str], glosses: Sequence[str | None]) -> Completed:
        """Concepts by their name and gloss. No relation is read, so a link predictor may be scored on the relations."""
        return self.vectors([Request(name, gloss or name) for name, gloss in zip(names, glosses, strict=True)])

    def impute(
        self, word: str, definition: str | None = None, examples: str | Sequence[str] = (), *, top: int = 10
    ) -> Imputation:
        sentences = (examples,) if isinstance(examples, str) else tuple(examples)
        return self.impute_all([Request(word, definition, sentences)], top=top)[0]

    def impute_all(self, words: Words, *, top: int = 10, refine: bool | None = None) -> list[Imputation]:
        """The neighbours are the workspace's own terms, and the evidence is the texts that were read."""
        require_at_least(0, top=top)
        requests = requests_of(words)
        describer = self._read(self._describer)
        described = describer.describe(requests)
        matrix = self._joined(requests, described)
        spelled = [request.word for request in requests]
        nearest = self._own_terms().nearest(spelled, matrix, top) if top else [[] for _ in spelled]
        texts: list[list[Described]] = [[] for _ in requests]
        for one in sorted(described, key=lambda one: -one.weight):
            texts[one.request].append(one)
        found = []
        for word, vector, near, own in zip(spelled, matrix, nearest, texts, strict=True):
            evidence = [_evidence(one, sum(other.weight for other in own), describer) for one in own]
            basis, message = (
                ("graph", "") if len(own) > 1 else ("spelling", "No source has it, so only its name was read.")
            )
            found.append(Imputation(word, vector, basis=basis, neighbors=near, evidence=evidence, message=message))
        return found

    def similar(self, texts: Sequence[str], top: int = 10) -> list[list[SimilarTerm]]:
        """For each phrase or description, the workspace's nearest terms."""
        require_at_least(1, top=top)
        nearest = self._own_terms().nearest(list(texts), self.vectors(texts).vectors, top)
        return [[SimilarTerm(near.word, round(near.similarity, 4)) for near in own] for own in nearest]

    def same_as(self, texts: Sequence[str], top: int = 5) -> list[list[Match]]:
        """For each text, the concepts that it is likeliest to name or describe."""
        require_at_least(1, top=top)
        return self._linker().same_as(self._asked(texts), top)

    def parents(self, texts: Sequence[str], top: int = 5) -> list[list[Match]]:
        """For each term, the concepts that it is likeliest to be a kind of."""
        require_at_least(1, top=top)
        return self._linker().parents(self._asked(texts), top)

    def export(
        self,
        path: str | Path,
        words: Words = (),
        *,
        whole_table: bool = False,
        binary: bool | None = None,
        refine: bool | None = None,
    ) -> Completed:
        """Write some words as a word2vec file, and with `whole_table` all the workspace's terms after them."""
        require_free(path, self._protected)
        done = self.vectors(words)
        parts = [([request.word for request in requests_of(words)], done.vectors)]
        if whole_table:
            parts.append((self._own_terms().terms, self._own_terms().vectors))
        write_word2vec(Path(path), parts, binary)
        return done

    def missing(
        self, sentences: Iterable[str], min_count: int = 1, terms: Iterable[MissingWord] = ()
    ) -> list[MissingWord]:
        """A text's `terms`, the most frequent first. This space has no rows of its own."""
        return sorted((term for term in terms if term.count >= min_count), key=lambda term: -term.count)

    def evaluate_links(self) -> Report:
        """On the field's own hidden synonyms, definitions and parents, beside the encoder alone."""
        return score_links(self._linker())

    def evaluate_similarity(self, pairs: Sequence[Pair]) -> Report:
        """Correlations with people's scores, beside the untouched encoder on the words, and on their definitions."""
        words = words_of(pairs)
        alone = SentenceEncoder(DEFAULT_ENCODER, self._read(Lexicon), self._kept.encoder.device)
        rows = {"encoder, names alone": alone.embed(words)}
        rows["encoder, names and definitions"] = alone.guess(list(map(Request, words))).vectors
        if self._imputer:
            rows["field's space, without the table"] = FieldSpace(self._read, self._kept).vectors(words).vectors
        rows["field's space"] = self.vectors(words).vectors
        metrics = {name: score(pairs, vectors, np.ones(len(words), bool)) for name, vectors in rows.items()}
        return Report(metrics, {"pairs": len(pairs)})

    def _joined(self, requests: list[Request], described: list[Described], keep_as: str | None = None) -> np.ndarray:
        texts = [one.text for one in described]
        encoded = self._kept.embed(texts, keep_as) if keep_as else self._kept.encoder.embed(texts)
        cells = ([one.request for one in described], np.arange(len(described)))
        weights = sparse.csr_array(([one.weight for one in described], cells), (len(requests), len(texts)), np.float32)
        own = unit(weights @ encoded)
        if not self._imputer:
            return own
        return unit(np.hstack([own, TABLE_WEIGHT * unit(self._imputer.vectors(requests, refine=True).vectors)]))

    def _asked(self, texts: Sequence[str]) -> list[Asked]:
        describer = self._read(self._describer)
        return [Asked(describer.spelled_out(request.word)) for request in requests_of(texts)]

    def _describer(self, index: Index) -> Describer:
        return index.parts.get("describer", lambda: Describer(index, field_concepts(index)))

    def _own_terms(self) -> OwnTerms:
        def build(index: Index) -> OwnTerms:
            distinct = OwnTerms.distinct([*index.own_terms, *field_concepts(index).labels])
            if not distinct:
                raise InputError("The workspace has no terms of a field. Add documents, a glossary or an ontology.")
            requests = list(map(Request, distinct.values()))
            vectors = self._joined(requests, self._describer(index).describe(requests), "terms")
            return OwnTerms(list(distinct.values()), list(distinct), vectors)

        return self._part(f"terms-{self._imputer.identity if self._imputer else ''}", OwnTerms, build)

    def _linker(self) -> Linker:
        def build(index: Index) -> ConceptSpace:
            if not field_concepts(index):
                raise InputError("The workspace has no concepts of a field. Add a glossary or an ontology.")
            return ConceptSpace(field_concepts(index), self._kept)

        space = self._read(lambda index: index.parts.get(("concepts", self._kept.identity), lambda: build(index)))
        return Linker(space, self._part("weights", Weights, lambda _: Weights.fitted(space)))

    def _part(self, name: str, kind: type[T], build: Callable[[Index], T]) -> T:
        return self._read(lambda index: index.made_outside(f"{NAME}-{name}-{self._kept.identity}", kind, build))


def field_concepts(index: Index) -> FieldConcepts:
    name = f"field-concepts-{index.rejected.digest}"
    return index.kept(name, FieldConcepts, lambda: FieldConcepts.of(index.graph(READ_EDGES), index.rejected))


def _evidence(one: Described, total: float, describer: Describer) -> Evidence:
    if one.sentence is None:
        return Evidence(one.text, one.kind, one.weight / total)
    return Evidence(
        one.text.partition(": ")[0], one.kind, one.weight / total, **describer.text.cite(one.sentence)._asdict()
    )
