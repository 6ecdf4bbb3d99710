"""`fill`: reading the sources first, and then predicting what they do not state."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch

from lexigraph.core.errors import ModelError, require_at_least, require_choice
from lexigraph.core.progress import track
from lexigraph.index.index import Derived, ReadIndex
from lexigraph.index.library import Library
from lexigraph.index.rejected import Rejected
from lexigraph.models.bert import Bert
from lexigraph.models.device import find_device, within_memory
from lexigraph.models.masked_words.backbone.expectation import Expected
from lexigraph.models.masked_words.backbone.masks import between_masks
from lexigraph.models.masked_words.backbone.network import MaskedLM
from lexigraph.models.masked_words.backbone.precision import resolved
from lexigraph.models.masked_words.filling.answers import is_readable
from lexigraph.models.masked_words.filling.by_pieces import fill_by_pieces
from lexigraph.models.masked_words.filling.predictor import Predictor
from lexigraph.models.masked_words.filling.stating import ReadAnswers
from lexigraph.models.masked_words.paper.model import load_for_reading, load_network
from lexigraph.models.masked_words.predictions import Filled, Prediction
from lexigraph.models.masked_words.settings import TRAINING_PRECISIONS
from lexigraph.models.reading.networks import DEFAULT_READER, shared_judge, shared_marker
from lexigraph.models.reading.question import is_a_question
from lexigraph.models.reading.reader import SourceReader
from lexigraph.text.pieces import MASK, Pieces

log = logging.getLogger(__name__)

FEWEST_PREDICTED = 10  # So that an answer's probability hardly depends on how many are shown.
TEXTS_AT_ONCE = 256  # Each holds the base model's scores for the whole vocabulary.


class Answering(ABC):
    """A model with a base. It reads the sources if it is given their index."""

    def __init__(self, pieces: Pieces, device: str, read_index: ReadIndex | None) -> None:
        self.pieces = pieces
        self.device = find_device(device)
        self._library = Derived(read_index, Library.of) if read_index else None
        self._rejected = Derived(read_index, lambda index: index.rejected) if read_index else Rejected
        self._networks: dict[tuple[str, str], MaskedLM | Bert] = {}
        self._new_words: dict[str, np.ndarray] = {}

    @property
    @abstractmethod
    def base(self) -> str:
        """The base model's name."""

    @abstractmethod
    def _base(self, precision: str = "auto") -> Predictor: ...

    @abstractmethod
    def _predict(
        self,
        texts: Sequence[str],
        top: int,
        candidates: Sequence[str] | None,
        pieces: bool,
        precision: str,
        expected: Mapping[str, Expected],
    ) -> list[list[Prediction]]:
        """Without reading. `expected` has what the base model has already made of some of the texts."""

    def fill(
        self,
        text: str,
        top: int = 5,
        *,
        candidates: Sequence[str] | None = None,
        baseline: bool = False,
        pieces: bool = False,
        read: bool = True,
        reader: str | None = None,
    ) -> Filled:
        """The likeliest answers to a question, or words for the masks in `text`. See `fill_all`."""
        [found] = self.fill_all(
            [text], top, candidates=candidates, baseline=baseline, pieces=pieces, read=read, reader=reader
        )
        return found

    def fill_all(
        self,
        texts: Sequence[str],
        top: int = 5,
        *,
        candidates: Sequence[str] | None = None,
        baseline: bool = False,
        pieces: bool = False,
        precision: str = "auto",
        read: bool = True,
        reader: str | None = None,
    ) -> list[Filled]:
        """The answers are whole words and phrases. `candidates` compares only those.

        A question, or a text with one mask, is first looked up in the sources, unless `read` is false. `reader` names
        another model to do that.
        `baseline` answers with the untouched base model. For one mask, those are the `transformers` pipeline's answers.
        `pieces` keeps to single tokens of the vocabulary, which is the paper's metric.
        """
        require_at_least(1, top=top)
        require_choice("precision", precision, (*TRAINING_PRECISIONS, "int8"))
        reads = read and not baseline and not pieces and self._library is not None
        for text in texts:
            between_masks(_with_gap(text) if reads else text)
        if baseline:
            found = fill_by_pieces(None, self._base(precision), texts, top, candidates, pieces)
        elif reads and (sources := self._source_reader(reader)):
            chunks = (texts[at : at + TEXTS_AT_ONCE] for at in range(0, len(texts), TEXTS_AT_ONCE))
            return [one for chunk in chunks for one in self._read(sources, chunk, top, candidates, precision)]
        else:
            found = self._accepted(texts, top, candidates, pieces, precision, {})
        return list(map(Filled, texts, found))

    def unreadable(self, candidates: Sequence[str]) -> list[str]:
        """Those that `fill` would refuse, since they are too long or have signs that the base model lacks."""
        encoded = self.pieces.encode_answers(candidates)
        return [word for word, ids in zip(candidates, encoded, strict=True) if not is_readable(ids, self.pieces)]

    def _accepted(
        self, texts: Sequence[str], top: int, candidates: Sequence[str] | None, *how: Any
    ) -> list[list[Prediction]]:
        """As `_predict`, without the terms that the user rejected, unless they are candidates."""
        rejected = self._rejected() if candidates is None else Rejected()
        kept = []
        for found in self._predict(texts, top + min(len(rejected), FEWEST_PREDICTED), candidates, *how):
            own = [one for one in found if not rejected.among(one.words or [one.word]).any()]
            kept.append(own[:top] if rejected else own)
        return kept

    def _read(
        self, sources: SourceReader, texts: Sequence[str], top: int, candidates: Sequence[str] | None, precision: str
    ) -> list[Filled]:
        """Nothing is predicted for a question, since a masked language model would only go on with its words."""
        readable = [gapped for gapped in map(_with_gap, texts) if len(MASK.findall(gapped)) == 1]
        expected = dict(zip(readable, Expected.in_each(readable, self._base(precision)), strict=True))
        gapped = [text for text in texts if not is_a_question(text)]
        predicted: dict[str, list[Prediction]] = {}
        for is_read, most in ((True, max(top, FEWEST_PREDICTED)), (False, top)):
            if own := [text for text in gapped if (text in expected) == is_read]:
                predicted.update(zip(own, self._accepted(own, most, None, False, precision, expected), strict=True))
        compared = (
            []
            if candidates is None
            else self._predict(list(map(_with_gap, texts)), top, candidates, False, precision, {})
        )
        filled = []
        for at, text in enumerate(track(texts, "Reading")):
            if _with_gap(text) in expected:
                answers = ReadAnswers.of(text, sources, expected[_with_gap(text)], predicted.get(text, []))
                filled.append(answers.with_candidates(compared[at]) if compared else answers.likeliest(top))
            else:
                filled.append(Filled(text, predicted[text]))
        return filled

    def _source_reader(self, name: str | None) -> SourceReader | None:
        """None if the default networks cannot be had: the model still predicts without them."""
        assert self._library
        try:
            shared_judge(self.device)
            shared_marker(name or DEFAULT_READER, self.device)
        except ModelError as error:
            if name:
                raise
            log.warning("The sources are not read, so no answer is stated. %s", error)
            return None
        return SourceReader(self._library(), name or DEFAULT_READER, self.device)

    def _network(self, name: str, precision: str) -> MaskedLM | Bert:
        precision = resolved(precision, self.device)
        key = (name, precision)
        if key not in self._networks:
            network = self._placed(name)
            network.narrow(precision)
            self._networks[key] = network
        return self._networks[key]

    def _placed(self, name: str) -> MaskedLM | Bert:
        with within_memory(self.device):
            if not self._new_words:
                return load_for_reading(name).to(self.device)
            network = load_network(name).to(self.device)
            vectors = torch.as_tensor(np.stack(list(self._new_words.values())))
            network.add_words(len(self.pieces) - len(vectors), vectors)
            return network


class UntrainedFiller(Answering):
    """For a workspace with no run. What the sources do not state is the base model's guess."""

    def __init__(self, base: str, read_index: ReadIndex, device: str = "auto") -> None:
        super().__init__(Pieces(base), device, read_index)

    @property
    def base(self) -> str:
        return self.pieces.name

    def _base(self, precision: str = "auto") -> Predictor:
        return Predictor(self._network(self.base, precision), self.pieces, precision)

    def _predict(
        self,
        texts: Sequence[str],
        top: int,
        candidates: Sequence[str] | None,
        pieces: bool,
        precision: str,
        expected: Mapping[str, Expected],
    ) -> list[list[Prediction]]:
        base = self._base(precision)
        if candidates is not None or not expected.keys() >= set(texts):
            return fill_by_pieces(base if candidates is None else None, base, texts, top, candidates, pieces)
        return [[Prediction(word, own, own, words=[word]) for word, own in expected[text].best(top)] for text in texts]


def _with_gap(text: str) -> str:
    """A question gets a mask after it, where the base model can weigh its answers."""
    return f"{MASK.split(text)[0].strip()} [MASK]." if is_a_question(text) else text
