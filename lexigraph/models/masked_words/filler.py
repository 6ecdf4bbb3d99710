"""A trained masked-word model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lexigraph.core.advice import Action
from lexigraph.core.errors import InputError, require_at_least
from lexigraph.core.schema import FILL_EDGES
from lexigraph.index.index import Derived, FixedIndex, Index, ReadIndex
from lexigraph.index.pieces import PieceText
from lexigraph.index.terms.build import term_index
from lexigraph.index.terms.term_index import TermIndex
from lexigraph.index.text import Text
from lexigraph.models.masked_words import saving
from lexigraph.models.masked_words.answering import Answering
from lexigraph.models.masked_words.backbone import masks
from lexigraph.models.masked_words.backbone.expectation import Expected
from lexigraph.models.masked_words.backbone.new_words import PiecesWithWords
from lexigraph.models.masked_words.evaluation import cloze, held_out, look_up
from lexigraph.models.masked_words.evaluation.probes import Probe, score_probes
from lexigraph.models.masked_words.evaluation.terms import HiddenTerm, mined_terms, score_terms
from lexigraph.models.masked_words.files import FINE_TUNED_BASELINE, SETTINGS_FILE, require_whole
from lexigraph.models.masked_words.filling.by_pieces import fill_by_pieces
from lexigraph.models.masked_words.filling.candidates import compare
from lexigraph.models.masked_words.filling.predictor import Predictor
from lexigraph.models.masked_words.filling.terms import TermFiller, prediction_of
from lexigraph.models.masked_words.learning import Learning, TrainingData
from lexigraph.models.masked_words.predictions import Prediction
from lexigraph.models.masked_words.prior.corpus import Corpus
from lexigraph.models.masked_words.prior.model import Correction, Prior
from lexigraph.models.masked_words.ranker.features import COUNTS, KNOWLEDGE, SENTENCES
from lexigraph.models.masked_words.ranker.fit import fit_scorer
from lexigraph.models.masked_words.ranker.network import Scorer
from lexigraph.models.masked_words.settings import MGBertSettings
from lexigraph.models.masked_words.upgrade import current_folder
from lexigraph.models.report import Report
from lexigraph.text.hub import as_recorded
from lexigraph.text.pieces import Pieces


class Home(NamedTuple):
    """Where a model reads: the index that it answers from, and the data that it is scored against."""

    read: ReadIndex
    training_data: Callable[[], TrainingData]


class _Evidence(NamedTuple):
    """What our model reads of one index."""

    text: Text
    terms: TermIndex
    prior: Prior


class MaskFiller(Answering):
    """The model in `folder`. One that `save` wrote reads the graph and the text beside it.

    A workspace's run has a `home`, and each answer then comes from the workspace as it is at that moment.
    """

    def __init__(
        self,
        folder: str | Path,
        name: str = "",
        report: Report | None = None,
        device: str = "auto",
        home: Home | None = None,
    ) -> None:
        self._device_name = device
        self.name = name
        self.report = report or Report()
        if not Path(folder, SETTINGS_FILE).exists():
            raise InputError(
                f"`{folder}` is not a saved model: it has no {SETTINGS_FILE}. Make one with ", Action("save"), "."
            )
        self.folder = Path(folder) if home else current_folder(Path(folder))
        self.settings = MGBertSettings.read(self.folder / SETTINGS_FILE)
        require_whole(self.folder, self.settings, is_alone=home is None)
        if home is None and self.settings.has_prior:
            index = saving.load_index(self.folder)
            home = Home(index.read, lambda: TrainingData(index))
        self._home = home
        self._own_pieces = Pieces(str(self.folder))
        super().__init__(self._own_pieces, device, home.read if home and self.settings.has_prior else None)
        self._evidence_now = Derived(home.read, self._evidence_in) if home and self.settings.has_prior else lambda: None

    @property
    def base(self) -> str:
        return self.settings.base

    def on(self, device: str) -> "MaskFiller":
        """The same model on another device: auto, cpu, cuda or mps."""
        other = MaskFiller(self.folder, self.name, self.report, device, self._home)
        other.pieces = self.pieces
        other._new_words = self._new_words
        return other

    def with_words(self, vectors: Mapping[str, np.ndarray]) -> "MaskFiller":
        """A copy that also reads and proposes new words, given vectors in the base model's embedding space."""
        other = MaskFiller(self.folder, self.name, self.report, self._device_name, self._home)
        given = {word.lower() for word in vectors}
        earlier = {word: vector for word, vector in self._new_words.items() if word.lower() not in given}
        new = {word: vector for word, vector in vectors.items() if len(other.pieces.encode([word])[0]) > 1}
        other._new_words = earlier | new
        if other._new_words:
            other.pieces = PiecesWithWords(str(self.folder), list(other._new_words))
        return other

    def evaluate(
        self, sentences: Sequence[str], train: Sequence[str] = (), count: int = 2_000, seed: int = 0
    ) -> Report:
        """Score this model and its baselines on the same masks.

        Our model reads only the train split of its corpora here. Sentences that occur there or in `train` are left out.
        """
        require_at_least(1, masks=count)
        text = self._learning() if self.settings.has_prior else None
        known = masks.encode([*train, *(text.counted.text.texts if text else ())], self.pieces)
        fresh = masks.unseen(masks.encode(sentences, self.pieces), known)
        if not fresh:
            raise InputError("There are no sentences to score outside the training text. Give a file of others.")
        asked = masks.sample_masks(fresh, self.pieces, count, np.random.default_rng(seed))
        metrics, notes = cloze.compare(
            self._outcomes(asked, self._evidence_in(text.counted, text.terms) if text else None), asked
        )
        return Report(metrics, {"masks": len(asked), "sentences": len(fresh)}, notes)

    def fitted_on(self, dev: Sequence[str]) -> list[str]:
        """Those of some sentences that the model was trained, fitted or stopped on."""
        return list(compress(dev, held_out.was_seen(self.folder, dev, self._own_pieces)))

    def evaluate_probes(self, probes: Sequence[Probe]) -> Report:
        """Score (prompt, right answers, wrong answers) beside the base model."""
        return score_probes(
            self._base(), self._ours(self._evidence_now()), self.fill_all if self._library else None, probes
        )

    def terms_in(self, documents: Sequence[Sequence[str]]) -> list[HiddenTerm]:
        """The mentions of this model's own terms in some documents, each a list of sentences."""
        return list(mined_terms(documents, self._learning().terms))

    def evaluate_terms(
        self, terms: Sequence[HiddenTerm], count: int = 2_000, in_document: bool = False, ablations: bool = True
    ) -> Report:
        """Score this model and its baselines on up to `count` of some terms, each hidden by one mask.

        With `ablations`, three more rankers are fitted first, each without one kind of evidence. The model reads
        what `fill` does, unless that has some of these sentences. Then it reads only the train split.
        """
        require_at_least(1, masks=count)
        text = self._learning()
        counted = set(map(tuple, text.train))
        sentences = [term.sentences[term.sentence] for term in terms]
        terms = list(compress(terms, (tuple(ids) not in counted for ids in self._own_pieces.encode(sentences))))
        if not terms:
            raise InputError("There are no terms to score outside the training text. Give a file that has others.")
        now = self._evidence_now()
        is_new = now is not None and set(now.text.texts).isdisjoint(sentences)
        filler = self._term_filler(now if is_new else self._evidence_in(text.counted, text.terms))
        ablated = []
        if ablations:
            reader = replace(filler.predictor, pieces=self._own_pieces)
            examples = text.ranker_examples(reader, self._correction, without=sentences)
            ablated = [fit_scorer(examples, self.settings.seed, lacking) for lacking in (SENTENCES, COUNTS, KNOWLEDGE)]
        chosen = np.sort(np.random.default_rng(0).permutation(len(terms))[:count])
        return score_terms(filler, [terms[at] for at in chosen], in_document, ablated)

    def save(self, folder: str | Path) -> None:
        """Write a folder that `MaskFiller` loads anywhere. Our model's holds the text and the graph as they are now."""
        index = None
        if self._home and self.settings.has_prior:
            index = self._home.read(lambda now: FixedIndex(now.graph(saving.SAVED_EDGES), now.text, now.rejected))
        saving.save(self.folder, self.settings, index, Path(folder))

    def _learning(self) -> Learning:
        if not (self._home and self.settings.has_prior):
            raise InputError(
                "The paper's model has no ranker of terms. Make a model that has one with ", Action("train mgbert"), "."
            )
        return Learning(self._home.training_data(), self._own_pieces, self.settings)

    def _evidence_in(self, index: Index, terms: TermIndex | None = None) -> _Evidence:
        corpus = Corpus(index.graph(FILL_EDGES), self.pieces, PieceText.of(index, self._own_pieces))
        terms = terms or term_index(index, self._own_pieces)
        return _Evidence(index.text, terms, Prior(corpus, self._correction))

    def _predict(
        self,
        texts: Sequence[str],
        top: int,
        candidates: Sequence[str] | None,
        pieces: bool,
        precision: str,
        expected: Mapping[str, Expected],
    ) -> list[list[Prediction]]:
        if pieces or not self.settings.has_prior:
            ours = self._ours(self._evidence_now(), precision)
            return fill_by_pieces(ours, self._base(precision), texts, top, candidates, pieces)
        filler = self._term_filler(self._evidence_now(), precision)
        if candidates is None:
            return [[prediction_of(attempt.choices) for attempt in beam] for beam in filler.likeliest(texts, top)]
        return compare(filler, texts, candidates)

    def _term_filler(self, evidence: _Evidence | None, precision: str = "auto") -> TermFiller:
        assert evidence
        ours = self._ours(evidence, precision)
        return TermFiller(ours, self._base(precision), evidence.terms, evidence.text, self._scorer)

    def _outcomes(self, asked: list[masks.Mask], evidence: _Evidence | None) -> dict[str, cloze.Outcomes]:
        """A row for each baseline, then one for this model."""
        ours = cloze.outcomes(self._ours(evidence), asked)
        rows = {look_up.LOOK_UP: look_up.outcomes(evidence.prior.corpus, asked)} if evidence else {}
        if not self.settings.has_graph_layer:
            return rows | {cloze.BASE: ours.plain, cloze.OURS: ours.full}
        rows[cloze.BASE] = cloze.outcomes(self._base(), asked).plain
        if (self.folder / FINE_TUNED_BASELINE).exists():
            tuned = self._placed(str(self.folder / FINE_TUNED_BASELINE))
            rows[cloze.FINE_TUNED_BASE] = cloze.outcomes(Predictor(tuned, self.pieces), asked).plain
        if self.settings.has_prior:
            rows[cloze.WITHOUT_PRIOR] = ours.plain
        rows[cloze.OURS] = ours.full
        return rows

    def _base(self, precision: str = "auto") -> Predictor:
        saved_here = not self.settings.has_graph_layer and (self.folder / "config.json").exists()
        network = self._network(
            str(self.folder) if saved_here else as_recorded(self.folder, self.settings.base), precision
        )
        return Predictor(network, self.pieces, precision)

    def _ours(self, evidence: _Evidence | None, precision: str = "auto") -> Predictor:
        tuned = self.settings.has_graph_layer
        network = self._network(str(self.folder), precision) if tuned else self._base(precision).network
        return Predictor(network, self.pieces, precision, evidence and evidence.prior)

    @cached_property
    def _correction(self) -> Correction:
        return Correction.load(self.folder)

    @cached_property
    def _scorer(self) -> Scorer:
        return Scorer.load(self.folder)
