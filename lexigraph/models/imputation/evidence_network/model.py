"""A trained evidence network, applied to evidence from today's graph."""

import copy
import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors import safe_open
from torch.nn import functional

from lexigraph.core.progress import track
from lexigraph.index.words.lexicon import Lexicon
from lexigraph.index.words.senses import Sense, Senses
from lexigraph.models.device import within_memory
from lexigraph.models.imputation.backbone.encoder import SentenceEncoder
from lexigraph.models.imputation.backbone.method import Evidence, Guesses, Request
from lexigraph.models.imputation.backbone.space import Space
from lexigraph.models.imputation.evidence_network.calibration import Curves, chances, is_spelled_word, kinds_of
from lexigraph.models.imputation.evidence_network.explanation import explain
from lexigraph.models.imputation.evidence_network.features import GROUP_OF_SLOT, rarity
from lexigraph.models.imputation.evidence_network.finder import EvidenceFinder, is_enough
from lexigraph.models.imputation.evidence_network.network import EvidenceNetwork, Inputs, input_names
from lexigraph.models.imputation.evidence_network.slots import Slots
from lexigraph.models.imputation.evidence_network.stand_ins import StandIns
from lexigraph.models.linear import narrow
from lexigraph.models.weights import load_weights, save_weights
from lexigraph.text.hub import as_recorded
from lexigraph.vectors.known import Known

WEIGHTS_FILE = "relational.safetensors"
ABOUT_FILE = "relational.json"

# Finding evidence has a fixed cost, which many words share. The network reads 100 kB a word, so it takes few at once.
FOUND_AT_ONCE = 8_192
RUN_AT_ONCE = 64

# Centring and scaling take several passes over the vectors, which is fastest on a block that the CPU's cache holds.
ROWS_IN_CACHE = 256


@dataclass
class About:
    """What a trained network needs besides its weights.

    `kinds` is the evidence that it saw in training. `curves` turn its expected cosine into a probability.
    """

    relations: list[str]
    encoder: str | None = None
    kinds: list[str] = field(default_factory=list)
    curves: Curves = field(default_factory=dict)


class Estimates(NamedTuple):
    """For each word: its centred unit vector, whether it had evidence, and the network's estimate of its cosine."""

    directions: np.ndarray
    found: np.ndarray
    expected_cosines: np.ndarray
    kinds: list[str]
    evidence: list[list[Evidence]]


class EvidenceModel:
    def __init__(self, lexicon: Lexicon, known: Known, about: About, space: Space, device: torch.device) -> None:
        self.device = device
        self.lexicon = lexicon
        self.known = known
        self.about = about
        self.space = space
        self.finder = EvidenceFinder(lexicon, known, self._directions_of)
        self.senses = Senses(lexicon, known)
        self.encoder = SentenceEncoder(about.encoder, lexicon, device) if about.encoder else None
        self.encoder_width = self.encoder.width if self.encoder else 0
        network = EvidenceNetwork(known.table.width, len(about.relations), self.encoder_width)
        self.network = network.to(device).eval()
        self._removed: tuple[str, ...] = ()

        # From the numbers of today's relations to those of training. One that is new since then counts as none.
        trained = {name: number for number, name in enumerate(about.relations, 1)}
        self._relation_codes = np.array([0] + [trained.get(name, 0) for name in lexicon.concepts.relations])

    @classmethod
    def load(cls, folder: Path, lexicon: Lexicon, known: Known, device: torch.device) -> "EvidenceModel":
        with safe_open(folder / WEIGHTS_FILE, "numpy") as file:
            mean, radius, centre, common = (file.get_tensor(f"space.{part.name}") for part in fields(Space))
        about = About(**json.loads((folder / ABOUT_FILE).read_text()))
        if about.encoder:
            about = replace(about, encoder=as_recorded(folder, about.encoder))
        model = cls(lexicon, known, about, Space(mean, float(radius), centre, common), device)
        wanted = model.network.state_dict()
        weights = load_weights(folder / WEIGHTS_FILE, wanted, input_names(known.table.width, model.encoder_width))
        model.network.load_state_dict({name: weights[name] for name in wanted})
        narrow(model.network, "fp32")
        return model

    def save(self, folder: Path) -> None:
        weights = self.network.state_dict()
        for name, value in asdict(self.space).items():
            weights[f"space.{name}"] = torch.tensor(np.copy(value))
        save_weights(weights, input_names(self.known.table.width, self.encoder_width), folder / WEIGHTS_FILE)
        (folder / ABOUT_FILE).write_text(json.dumps(asdict(self.about)))

    @property
    def kinds_read(self) -> list[str]:
        """What `without` can take away."""
        return [*self.about.kinds, "encoder"] if self.encoder else self.about.kinds

    def without(self, *kinds: str) -> "EvidenceModel":
        """The same network, kept from some kinds of evidence. Training drops kinds at random, so this is fair to it."""
        model = copy.copy(self)
        model._removed = kinds
        return model

    def evidence(self, senses: Sequence[Sense], stand_ins: StandIns | None = None) -> Slots:
        slots = Slots.empty(len(senses), self.known.table.width)
        for start in track(range(0, len(senses), FOUND_AT_ONCE), "Collecting evidence"):
            part = slice(start, start + FOUND_AT_ONCE)
            slots[part] = self.finder.find(senses[part], stand_ins, self._removed)
        return slots

    def encode(self, senses: Sequence[Sense]) -> np.ndarray:
        """The encoder reads the word and its definitions, so removing either of those removes it."""
        encoded = np.zeros((len(senses), self.encoder_width), np.float32)
        if self.encoder is None or any(kind in self._removed for kind in ("encoder", "definition", "spelling")):
            return encoded
        read = [at for at, sense in enumerate(senses) if sense.names or sense.definitions]
        requests = [Request(senses[at].long_form or senses[at].word, "\n".join(senses[at].definitions)) for at in read]
        encoded[read] = self.encoder.guess(requests).vectors * self.encoder_width**0.5
        return encoded

    def inputs(
        self, slots: Slots, encoded: np.ndarray, directions: torch.Tensor, places: np.ndarray
    ) -> tuple[Inputs, np.ndarray]:
        """The network's inputs, and which slots they have. `places` is each slot's row of `directions`."""
        is_used = np.count_nonzero(slots.filled, axis=0) > 0
        is_used[0] = True  # The network needs a slot, even an empty one.
        rows = slots.rows[:, is_used]
        rarities = rarity(rows.clip(max=len(self.known.table) - 1))  # A stand-in is as rare as the last row.

        def placed(array: np.ndarray) -> torch.Tensor:
            return torch.as_tensor(np.ascontiguousarray(array), device=self.device)

        inputs = Inputs(
            group=placed(GROUP_OF_SLOT[is_used]),
            vectors=functional.embedding(placed(places[:, is_used]), directions),
            present=placed(rows >= 0),
            features=placed(np.concatenate([slots.features[:, is_used].astype(np.float32), rarities[..., None]], -1)),
            relations=placed(self._relation_codes[slots.relations[:, is_used]]),
            affixes=placed(slots.affixes),
            encoded=placed(encoded),
            summaries=placed(slots.summaries).float().flatten(1),
            traits=placed(slots.traits),
        )
        return inputs, is_used

    def guess(self, requests: Sequence[Request], explain: bool = False) -> Guesses:
        senses = [self.senses.of(request) for request in requests]
        done = self.estimate(senses, explain)
        vectors = self.space.vectors(done.directions).astype(np.float32)
        return Guesses(vectors, done.found, done.evidence if explain else None, self._confidence(requests, done))

    def _confidence(self, requests: Sequence[Request], done: Estimates) -> np.ndarray | None:
        if not self.about.curves:
            return None
        confidence = chances(self.about.curves, done.kinds, done.expected_cosines)
        # Typing a definition must never make an answer look less sure than the word's letters alone did.
        typed = [at for at, request in enumerate(requests) if request.definition]
        spelled = self.estimate([Sense(requests[at].word, letters=requests[at].word) for at in typed])
        from_letters = np.where(spelled.found, chances(self.about.curves, spelled.kinds, spelled.expected_cosines), 0)
        confidence[typed] = np.maximum(confidence[typed], from_letters)
        return confidence

    def estimate(self, senses: Sequence[Sense], explains: bool = False, with_stand_ins: bool = True) -> Estimates:
        table = self.known.table
        count = len(senses)
        done = Estimates(np.zeros((count, table.width), np.float32), np.zeros(count, bool), np.zeros(count), [], [])
        stand_ins = StandIns(len(table), table.width)
        for start in track(range(0, count, FOUND_AT_ONCE), "Imputing"):
            part = slice(start, start + FOUND_AT_ONCE)
            slots = self.evidence(senses[part], stand_ins if with_stand_ins else None)
            self._impute_stand_ins(stand_ins, slots)
            with within_memory(self.device):
                done.directions[part], done.expected_cosines[part], weights = self._run(senses[part], slots, stand_ins)
            done.found[part] = is_enough(slots)
            done.kinds.extend(kinds_of(slots))
            if explains:
                for at, sense in enumerate(senses[part]):
                    done.evidence.append(explain(self.lexicon, self.known, stand_ins, sense, slots, at, weights[at]))
        return done

    def _impute_stand_ins(self, stand_ins: StandIns, slots: Slots) -> None:
        """A word that has only its letters is too unsure to be evidence, so its slots are emptied."""
        rows = stand_ins.waiting(slots.rows)
        if len(rows):
            senses = [self.senses.of(Request(stand_ins.name(row))) for row in rows.tolist()]
            done = self.estimate(senses, with_stand_ins=False)
            is_spelled = np.array([is_spelled_word(kind) for kind in done.kinds])
            stand_ins.record(rows, done.directions, is_unsure=is_spelled | ~done.found)
        slots.rows[np.isin(slots.rows, stand_ins.unsure_rows)] = -1

    @torch.no_grad()
    def _run(
        self, senses: Sequence[Sense], slots: Slots, stand_ins: StandIns
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The network's directions, expected cosines and slot weights."""
        used_rows, places = np.unique(slots.rows, return_inverse=True)
        directions = np.zeros((len(used_rows), self.known.table.width), np.float32)
        is_stand_in = used_rows >= stand_ins.first_row
        is_known = (used_rows >= 0) & ~is_stand_in
        directions[is_known] = self._directions_of(used_rows[is_known])
        directions[is_stand_in] = stand_ins.directions(used_rows[is_stand_in])
        table = torch.as_tensor(directions, device=self.device)
        encoded = self.encode(senses)

        answers = np.zeros((len(senses), self.known.table.width), np.float32)
        expected_cosines = np.zeros(len(senses))
        weights = np.zeros(slots.rows.shape)
        # Words with the same kinds of evidence share a batch, which then has fewer slots.
        alike = np.lexsort([slots.has(kind) for kind in ("overlap", "concept", "corpus", "context", "definition")])
        for batch in np.array_split(alike, math.ceil(len(senses) / RUN_AT_ONCE)):
            inputs, is_used = self.inputs(slots[batch], encoded[batch], table, places[batch])
            output = self.network(inputs)
            answers[batch] = output.direction.cpu().numpy()
            expected_cosines[batch] = output.expected_cosine.cpu().numpy()
            weights[np.ix_(batch, is_used)] = output.weights.cpu().numpy()
        return answers, expected_cosines, weights

    def _directions_of(self, rows: np.ndarray) -> np.ndarray:
        directions = np.empty((len(rows), self.known.table.width), np.float32)
        for start in range(0, len(rows), ROWS_IN_CACHE):
            block = slice(start, start + ROWS_IN_CACHE)
            directions[block] = self.space.directions(self.known.table.matrix[rows[block]])
        return directions
