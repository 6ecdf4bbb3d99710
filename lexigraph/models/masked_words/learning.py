"""The text that our model learns from: always text that the counts which it reads have not seen."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lexigraph.core.schema import FILL_EDGES
from lexigraph.index.index import FixedIndex, Index
from lexigraph.index.pieces import PieceText
from lexigraph.index.terms.build import Indexer
from lexigraph.index.terms.term_index import TermIndex
from lexigraph.index.text import Text
from lexigraph.models.masked_words.backbone import masks
from lexigraph.models.masked_words.backbone.reader import Reader
from lexigraph.models.masked_words.evaluation import held_out
from lexigraph.models.masked_words.prior.corpus import Corpus
from lexigraph.models.masked_words.prior.fit import Uncounted, fit_prior
from lexigraph.models.masked_words.prior.folds import FOLD_TOKENS, CountFolds, is_too_small, uncounted_folds
from lexigraph.models.masked_words.prior.model import Correction, Prior
from lexigraph.models.masked_words.ranker.examples import Example
from lexigraph.models.masked_words.ranker.fit import TrainingText, gather_examples
from lexigraph.models.masked_words.settings import MGBertSettings
from lexigraph.text.pieces import Pieces

RANKER_SHARE = 0.8  # The base model reads this much for the ranker, for each token that it reads for the prior.

# The train documents that are spared, to teach the ranker the field's names.
FEWEST_SENTENCES_TO_SPARE = 1_000
SPARED_ONE_IN = 5
MOST_SPARED_SENTENCES = 2_000


@dataclass(frozen=True)
class TrainingData:
    """The graph and the text of a run's own corpora. A small corpus also comes with a way to count its folds."""

    index: Index
    count_folds: CountFolds | None = None


class Learning:
    """The train split is counted. One part of dev fits our model, and the other scores it.

    If dev is too small for that, each fold of the train split is fitted against the counts of the others.
    """

    def __init__(self, data: TrainingData, pieces: Pieces, settings: MGBertSettings) -> None:
        self._data = data
        self._pieces = pieces
        self._settings = settings
        whole = data.index.text
        self.graph = data.index.graph(FILL_EDGES)
        self.counted = FixedIndex(self.graph, whole.where(whole.is_in("train")))
        self.dev_text = whole.where(whole.is_in("dev"))
        self.train = masks.encode(self.counted.text.texts, pieces)
        self._dev = masks.unseen(masks.encode(self.dev_text.texts, pieces), self.train)

    @cached_property
    def folds(self) -> list[tuple[Uncounted, np.ndarray]]:
        """A fine-tuned network has read the train split, so for it no fold is new text."""
        count_folds = self._data.count_folds
        if count_folds and len(self.dev_text) and is_too_small(self._dev) and not self._settings.has_graph_layer:
            return uncounted_folds(count_folds(), self.counted.text.texts, self._pieces)
        return []

    @cached_property
    def dev(self) -> held_out.DevSplit:
        return held_out.split_dev(self._dev, self.train, self._pieces, self._settings, fits_prior=not self.folds)

    @cached_property
    def corpus(self) -> Corpus:
        return Corpus(self.graph, self._pieces, PieceText.of(self.counted, self._pieces))

    @cached_property
    def terms(self) -> TermIndex:
        return self._counting(None)

    def fit_prior(self, reader: Reader) -> tuple[Correction, list[float]]:
        budget = int(self._settings.prior_tokens * (1 - held_out.SCORED_BESIDE_PRIOR))
        if self.folds:
            return fit_prior(reader, [fold for fold, _ in self.folds], min(budget, FOLD_TOKENS), self._settings.seed)
        return fit_prior(reader, [Uncounted(self.corpus, self.dev.used)], budget, self._settings.seed)

    def ranker_examples(self, reader: Reader, correction: Correction, without: Collection[str] = ()) -> list[Example]:
        """From the same sentences as the prior's, but for those of `without`."""
        budget = int(self._settings.prior_tokens * RANKER_SHARE)
        if not self.folds:
            used = self._among(self.dev_text, self.dev.used, without)
            texts = [TrainingText(self.terms, Prior(self.corpus, correction), used)]
            return gather_examples(texts, self._text_for_names(), reader, budget, self._settings.seed)
        texts = []
        for fold, counted in self.folds:
            own = self._among(self.counted.text.where(~counted), fold.sentences, without)
            texts.append(TrainingText(self._counting(counted), Prior(fold.corpus, correction), own))
        return gather_examples(texts, None, reader, min(budget, FOLD_TOKENS), self._settings.seed)

    def _text_for_names(self) -> TrainingText | None:
        """Some train documents, with an index that leaves them out. The piece prior cannot, so it is absent."""
        train = self.counted.text
        if self._settings.has_graph_layer or len(train) < FEWEST_SENTENCES_TO_SPARE:
            return None
        one_in = max(SPARED_ONE_IN, len(train) // MOST_SPARED_SENTENCES)
        is_spared = train.document % one_in == one_in - 1
        return TrainingText(self._counting(~is_spared), None, train.where(is_spared))

    def _counting(self, counted: np.ndarray | None) -> TermIndex:
        return self._indexer.counting(counted, held_out=self.dev_text.texts)

    @cached_property
    def _indexer(self) -> Indexer:
        return Indexer(self.counted, self._pieces)

    def _among(self, text: Text, sentences: Sequence[masks.Sentence], without: Collection[str]) -> Text:
        wanted = set(map(tuple, sentences)) - set(map(tuple, self._pieces.encode(list(without))))
        return text.where(np.array([tuple(tokens) in wanted for tokens in self._pieces.encode(text.texts)], bool))
