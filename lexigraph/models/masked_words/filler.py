"""A trained masked-word model."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from lexigraph.core.advice import Action
from lexigraph.core.errors import InputError, require_at_least, require_choice
from lexigraph.core.schema import FILL_EDGES
from lexigraph.index.index import Derived, FixedIndex, Index, ReadIndex
from lexigraph.index.pieces import PieceText
from lexigraph.index.terms.build import term_index
from lexigraph.index.terms.term_index import TermIndex
from lexigraph.index.text import Text
from lexigraph.models.device import find_device, within_memory
from lexigraph.models.masked_words import saving
from lexigraph.models.masked_words.backbone import masks
from lexigraph.models.masked_words.backbone.network import MaskedLM
from lexigraph.models.masked_words.backbone.new_words import PiecesWithWords
from lexigraph.models.masked_words.backbone.precision import resolved
from lexigraph.models.masked_words.evaluation import cloze, held_out, look_up
from lexigraph.models.masked_words.evaluation.probes import Probe, score_probes
from lexigraph.models.masked_words.evaluation.terms import HiddenTerm, mined_terms, score_terms
from lexigraph.models.masked_words.facts.meanings import ENCODER
from lexigraph.models.masked_words.facts.questions import Facts, facts_of
from lexigraph.models.masked_words.files import FINE_TUNED_BASELINE, SETTINGS_FILE, require_whole
from lexigraph.models.masked_words.filling.answers import has_one_gap, likeliest, score_candidates
from lexigraph.models.masked_words.filling.candidates import compare
from lexigraph.models.masked_words.filling.predictor import Predictor
from lexigraph.models.masked_words.filling.terms import Choice, TermFiller
from lexigraph.models.masked_words.filling.whole_words import Filling, rescore
from lexigraph.models.masked_words.learning import Learning, TrainingData
from lexigraph.models.masked_words.paper.model import load_network
from lexigraph.models.masked_words.predictions import Filled, Prediction
from lexigraph.models.masked_words.prior.corpus import Corpus
from lexigraph.models.masked_words.prior.model import Correction, Prior
from lexigraph.models.masked_words.ranker.features import COUNTS, KNOWLEDGE, SENTENCES
from lexigraph.models.masked_words.ranker.fit import fit_scorer
from lexigraph.models.masked_words.ranker.network import Scorer
from lexigraph.models.masked_words.settings import TRAINING_PRECISIONS, MGBertSettings
from lexigraph.models.masked_words.upgrade import current_folder
from lexigraph.models.report import Report
from lexigraph.text.hub import as_recorded
from lexigraph.text.pieces import CONTINUATION, Pieces


class Home(NamedTuple):
    """Where a model reads: the index that it answers from, and the data that it is scored against."""

    read: ReadIndex
    training_data: Callable[[], TrainingData]


class _Evidence(NamedTuple):
    """What our model reads of one index."""

    text: Text
    terms: TermIndex
    prior: Prior
    facts: Facts | None


class MaskFiller:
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
        self.device = find_device(device)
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
        self.pieces = self._own_pieces = Pieces(str(self.folder))
        self._networks: dict[tuple[str, str], MaskedLM] = {}
        self._new_words: dict[str, np.ndarray] = {}
        self._evidence_now = Derived(home.read, self._evidence_in) if home and self.settings.has_prior else lambda: None

    def on(self, device: str) -> "MaskFiller":
        """The same model on another device: auto, cpu, cuda or mps."""
        other = MaskFiller(self.folder, self.name, self.report, device, self._home)
        other.pieces = self.pieces
        other._new_words = self._new_words
        return other

    def fill(
        self,
        text: str,
        top: int = 5,
        *,
        candidates: Sequence[str] | None = None,
        baseline: bool = False,
        pieces: bool = False,
    ) -> Filled:
        """The likeliest words for the masks in `text`. See `fill_all`."""
        return self.fill_all([text], top, candidates=candidates, baseline=baseline, pieces=pieces)[0]

    def fill_all(
        self,
        texts: Sequence[str],
        top: int = 5,
        *,
        candidates: Sequence[str] | None = None,
        baseline: bool = False,
        pieces: bool = False,
        precision: str = "auto",
    ) -> list[Filled]:
        """The answers are whole words and phrases. `candidates` compares only those.

        `baseline` answers with the untouched base model. For one mask, those are the `transformers` pipeline's answers.
        `pieces` keeps to single tokens of the vocabulary, which is the paper's metric.
        """
        require_at_least(1, top=top)
        require_choice("precision", precision, (*TRAINING_PRECISIONS, "int8"))
        if self.settings.has_prior and not baseline and not pieces:
            found = self._whole_terms(texts, top, candidates, precision)
        else:
            found = self._by_pieces(texts, top, candidates, baseline, pieces, precision)
        if candidates is not None:
            found = [_with_shares(predictions) for predictions in found]
        return [Filled(text, predictions) for text, predictions in zip(texts, found, strict=True)]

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
        return score_probes({cloze.BASE: self._base(), cloze.OURS: self._ours(self._evidence_now())}, probes)

    def terms_in(self, documents: Sequence[Sequence[str]]) -> list[HiddenTerm]:
        """The mentions of this model's own terms in some documents, each a list of sentences."""
        return list(mined_terms(documents, self._learning().terms))

    def evaluate_terms(
        self, terms: Sequence[HiddenTerm], count: int = 2_000, in_document: bool = False, ablations: bool = True
    ) -> Report:
        """Score this model and its baselines on up to `count` of some terms, each hidden by one mask.

        With `ablations`, three more rankers are fitted first, each without one kind of evidence.
        """
        require_at_least(1, masks=count)
        text = self._learning()
        counted = set(map(tuple, text.train))
        sentences = [term.sentences[term.sentence] for term in terms]
        terms = list(compress(terms, (tuple(ids) not in counted for ids in self._own_pieces.encode(sentences))))
        if not terms:
            raise InputError("There are no terms to score outside the training text. Give a file that has others.")
        filler = self._term_filler(self._evidence_in(text.counted, text.terms))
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
            index = self._home.read(lambda now: FixedIndex(now.graph(FILL_EDGES), now.text))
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
        facts = facts_of(terms, as_recorded(self.folder, ENCODER))
        return _Evidence(index.text, terms, Prior(corpus, self._correction), facts)

    def _whole_terms(
        self, texts: Sequence[str], top: int, candidates: Sequence[str] | None, precision: str
    ) -> list[list[Prediction]]:
        for text in texts:
            masks.between_masks(text)
        filler = self._term_filler(self._evidence_now(), precision)
        if candidates is None:
            return [[_of_choices(attempt.choices) for attempt in beam] for beam in filler.likeliest(texts, top)]
        return [[_of_choices([choice]) for choice in choices] for choices in compare(filler, texts, candidates)]

    def _by_pieces(
        self,
        texts: Sequence[str],
        top: int,
        candidates: Sequence[str] | None,
        baseline: bool,
        pieces: bool,
        precision: str,
    ) -> list[list[Prediction]]:
        as_written = [masks.parse_as_written(text, self.pieces) for text in texts]
        sentences = as_written if baseline else [masks.parse(text, self.pieces) for text in texts]
        base = self._base(precision)
        predictor = base if baseline else self._ours(self._evidence_now(), precision)
        if candidates is None:
            allowed = [self._allowed(tokens, baseline, pieces) for tokens in sentences]
            found = likeliest(predictor, texts, sentences, allowed, top)
        else:
            found = score_candidates(predictor, sentences, candidates, pieces)
        if predictor.network is not base.network or sentences != as_written:
            _score_with_base(base, as_written, found)
        return [[self._prediction(filling, baseline, pieces) for filling in fillings] for fillings in found]

    def _term_filler(self, evidence: _Evidence | None, precision: str = "auto") -> TermFiller:
        assert evidence
        ours = self._ours(evidence, precision)
        return TermFiller(ours, self._base(precision), evidence.terms, evidence.text, self._scorer)

    def _allowed(self, tokens: masks.Sentence, baseline: bool, pieces: bool) -> np.ndarray:
        """Which pieces may fill a gap of this sentence."""
        if baseline and has_one_gap(tokens, self.pieces):
            return self._every_piece
        return self.pieces.ordinary if pieces else self._first_pieces

    def _prediction(self, filling: Filling, baseline: bool, pieces: bool) -> Prediction:
        if filling.spelling:
            words = [filling.spelling]
        elif baseline:
            words = [self.pieces.decode(piece) for (piece,) in filling.words]
        elif pieces:
            words = [self.pieces.names[piece] for (piece,) in filling.words]
        else:
            words = [self.pieces.spell(word) for word in filling.words]
        return Prediction(" ".join(words), math.exp(filling.score), math.exp(filling.plain), filling.reasons, words)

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
        return Predictor(network, self.pieces, precision, evidence and evidence.prior, evidence and evidence.facts)

    def _network(self, name: str, precision: str) -> MaskedLM:
        precision = resolved(precision, self.device)
        key = (name, precision)
        if key not in self._networks:
            network = self._placed(name)
            if self._new_words:
                vectors = torch.as_tensor(np.stack(list(self._new_words.values())))
                network.add_words(len(self.pieces) - len(vectors), vectors)
            network.narrow(precision)
            self._networks[key] = network
        return self._networks[key]

    def _placed(self, name: str) -> MaskedLM:
        with within_memory(self.device):
            return load_network(name).to(self.device)

    @cached_property
    def _correction(self) -> Correction:
        return Correction.load(self.folder)

    @cached_property
    def _scorer(self) -> Scorer:
        return Scorer.load(self.folder)

    @cached_property
    def _every_piece(self) -> np.ndarray:
        return np.ones(len(self.pieces), bool)

    @cached_property
    def _first_pieces(self) -> np.ndarray:
        return self.pieces.ordinary & ~np.char.startswith(self.pieces.names, CONTINUATION)


def _score_with_base(base: Predictor, sentences: list[masks.Sentence], found: list[list[Filling]]) -> None:
    """Set each filling's `plain` to the untouched model's score."""
    asked = [(tokens, filling.words) for tokens, row in zip(sentences, found, strict=True) for filling in row]
    for filling, rescored in zip(chain.from_iterable(found), rescore(base, asked), strict=True):
        filling.plain = rescored.score


def _of_choices(choices: list[Choice]) -> Prediction:
    words = [choice.explained.spelling for choice in choices]
    notes = dict.fromkeys(choice.explained.note for choice in choices)
    return Prediction(
        " ".join(words),
        probability=math.exp(sum(choice.score for choice in choices)),
        base_probability=math.exp(sum(choice.plain for choice in choices)),
        evidence=[reason for choice in choices for reason in choice.explained.reasons],
        words=words,
        note=next(iter(notes)) if len(notes) == 1 else None,
    )


def _with_shares(predictions: list[Prediction]) -> list[Prediction]:
    total = sum(prediction.probability for prediction in predictions)
    return [replace(prediction, share=prediction.probability / total if total else 0.0) for prediction in predictions]
