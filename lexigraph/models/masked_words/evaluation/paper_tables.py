"""The paper's Tables 1 to 3, trained as its authors' code trains, at a chosen share of a full budget."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from safetensors.numpy import load_file, save_file
from scipy import sparse

from lexigraph.core.disk import replacing
from lexigraph.core.errors import InputError
from lexigraph.core.graph import Graph
from lexigraph.core.progress import track
from lexigraph.models.intervals import mean_interval
from lexigraph.models.masked_words.backbone import masks
from lexigraph.models.masked_words.backbone.finetune import FineTuner, new_accelerator, steps_an_epoch
from lexigraph.models.masked_words.backbone.network import MaskedLM
from lexigraph.models.masked_words.backbone.reader import Reader
from lexigraph.models.masked_words.evaluation import cloze
from lexigraph.models.masked_words.paper.graphs import relation_weights
from lexigraph.models.masked_words.paper.model import MGBert, load_network
from lexigraph.models.masked_words.settings import MGBertSettings
from lexigraph.models.report import Report
from lexigraph.text.pieces import Pieces

FULL_EPOCHS = 10  # What a budget of 1 means. The authors' 100 epochs are a budget of 10.
MOST_MASKS = 10_000  # A run of less than an epoch is scored on its share of these.
FEWEST_MASKS = 200  # With fewer, one mask moves Hits@k by over half a point.
MOST_DEV_MASKS = 2_000  # These are read after every epoch.

AUTHORS_RECIPE: dict[str, Any] = {"batch_size": 64, "learning_rate": 8e-6}
FOR_SST2: dict[str, Any] = {"learning_rate": 1e-5, "lambda_k": 0.001, "lambda_p": 1.0, "lambda_t": 0.001}
_DROPPED_BY_THE_AUTHORS = re.compile(r"[^a-z0-9,()'`!?]+")

PLAIN_BERT = "BERT"
AUTHORS_LAYER = "MG-BERT(authors' layer)"
TABLE_1: dict[str, dict[str, Any]] = {PLAIN_BERT: {}, "MG-BERT(base)": {"dynamic": 0}, "MG-BERT": {}, AUTHORS_LAYER: {}}
TABLE_2 = {f"MG-BERT(base) {own}": {"dynamic": 0, "graphs": own} for own in ("K", "P", "T", "KP", "KT", "PT")}
ROWS = TABLE_1 | TABLE_2

PRINTED_METRICS = ("hits@1", "hits@5", "top perplexity")
# As printed in the paper's Tables 1 and 3. These models are not run here.
QUOTED = {
    "cola": {"ERNIE": (69.57, 84.58, 1.23), "VGCN-BERT": (69.03, 84.81, 1.32)},
    "sst2": {"ERNIE": (81.17, 88.26, 1.20), "VGCN-BERT": (80.85, 88.37, 1.41)},
    "brown": {"ERNIE": (57.42, 75.34, 1.71), "VGCN-BERT": (57.97, 76.17, 1.75)},
}


class Scores(NamedTuple):
    """All but `curve` have a value for each test mask. `curve` is Hits@1 on dev after each epoch."""

    sentences: np.ndarray
    ranks: np.ndarray
    log_probabilities: np.ndarray
    top_log_probabilities: np.ndarray
    curve: np.ndarray


def cleaned(text: str) -> str:
    """The authors' clean-up. Among other things, it takes out full stops, which are the easiest masks."""
    return _DROPPED_BY_THE_AUTHORS.sub(" ", text.lower()).strip()


@dataclass
class Trial:
    """Fine-tunes every row on one corpus, for the same steps on the same masks.

    `splits` is train, dev and the text to score. `checkpoints` keeps unfinished runs, and the scores of finished ones.
    """

    corpus: str
    graph: Graph
    splits: Sequence[list[str]]
    base: str
    budget: float
    device: str
    checkpoints: Path

    def __post_init__(self) -> None:
        self._pieces = Pieces(self.base)
        self._train, dev, test = (masks.encode(list(map(cleaned, split)), self._pieces) for split in self.splits)
        self._dev = masks.unseen(dev, self._train)
        self._test = masks.unseen(test, self._train + self._dev)
        if not self._test:
            raise InputError(
                f"`{self.corpus}` has no English sentences to score outside those that train the models and stop them."
            )

    def table(self, rows: Sequence[str], seeds: int) -> Report:
        runs = [(name, seed) for seed in range(seeds) for name in rows]
        done = {run: self._scores(*run) for run in track(runs, f"Runs on {self.corpus}")}
        by_row = {name: [done[name, seed] for seed in range(seeds)] for name in rows}
        details = {"corpus": self.corpus, "steps": self._settings.max_steps, "masks": len(done[runs[0]].ranks)}
        report = Report(details=details | {"seeds": seeds})
        for name, own in by_row.items():
            report.metrics[name] = _metrics(own, None if name == PLAIN_BERT else by_row.get(PLAIN_BERT))
        curves = {name: np.mean([one.curve for one in own], axis=0).round(2).tolist() for name, own in by_row.items()}
        if any(curves.values()):
            report.details["dev hits@1 by epoch"] = curves
        for name, printed in QUOTED.get(self.corpus, {}).items():
            report.metrics[f"{name} (quoted, not run)"] = dict(zip(PRINTED_METRICS, printed, strict=True))
        report.notes.append(
            "`gain` is over BERT. `top perplexity` is the authors': it is that of the first answer, right or wrong."
        )
        return report

    @cached_property
    def _settings(self) -> MGBertSettings:
        recipe = AUTHORS_RECIPE | (FOR_SST2 if self.corpus == "sst2" else {})
        settings = MGBertSettings("paper", self.base, device=self.device, **recipe)
        steps = math.ceil(self.budget * FULL_EPOCHS * steps_an_epoch(self._train, settings))
        return replace(settings, max_steps=steps, patience=steps)

    @cached_property
    def _weights(self) -> dict[str, sparse.csr_array]:
        return relation_weights(self.graph, self._pieces, self._settings.graphs)

    def _scores(self, name: str, seed: int) -> Scores:
        file = self.checkpoints / f"{name} {seed} scores.safetensors"
        if not file.exists():
            checkpoint = self.checkpoints / f"{name} {seed}.safetensors"
            scores = self._run(name, replace(self._settings, seed=seed, **ROWS[name]), checkpoint)
            with replacing(file) as draft:
                save_file(scores._asdict(), draft)
            checkpoint.unlink(missing_ok=True)
        return Scores(**load_file(file))

    def _run(self, name: str, settings: MGBertSettings, checkpoint: Path) -> Scores:
        """As in the authors' code, the epoch with the best Hits@1 on dev is scored."""
        count = max(FEWEST_MASKS, int(min(self.budget * FULL_EPOCHS, 1) * MOST_MASKS))
        rng = np.random.default_rng(settings.seed)
        stopping = masks.sample_masks(self._dev, self._pieces, min(count, MOST_DEV_MASKS), rng)
        scored = masks.sample_masks(self._test, self._pieces, count, rng)
        network = self._untrained(name, settings)
        tuner = FineTuner(network, self._pieces, settings, new_accelerator(self.device), dev_error=_share_missed)
        tuner.run(self._train, stopping, name, checkpoint)
        found, tops = _outcomes(Reader(network, self._pieces), scored)
        sentences = np.array([mask.group for mask in scored])
        return Scores(sentences, found.ranks, found.log_probabilities, tops, 100 * (1 - np.array(tuner.dev_errors)))

    def _untrained(self, name: str, settings: MGBertSettings) -> MaskedLM:
        torch.manual_seed(settings.seed)
        network = load_network(self.base)
        if name == PLAIN_BERT:
            return network
        network = MGBert.untrained(network, self._weights, settings)
        if name == AUTHORS_LAYER:
            network.start_as_the_authors_code()
        return network


def _outcomes(reader: Reader, asked: Sequence[masks.Mask]) -> tuple[cloze.Outcomes, np.ndarray]:
    """With each mask's log-probability of its first answer."""
    found = cloze.Outcomes.empty(len(asked))
    tops = np.zeros(len(asked))
    for batch, scores in reader.read_masks(asked):
        tops[batch] = scores.amax(1).numpy()
        for at, row in zip(batch, scores, strict=True):
            found.record(asked[at].answer, at, row)
    return found, tops


def _share_missed(reader: Reader, asked: Sequence[masks.Mask]) -> float:
    found, _ = _outcomes(reader, asked)
    return float((found.ranks > 1).mean())


def _metrics(runs: list[Scores], plain: list[Scores] | None) -> dict[str, Any]:
    """Over the masks of all seeds. Intervals are over sentences, and `hits@1_sd` is over seeds."""
    every = _joined(runs)
    metrics = cloze.Outcomes(every.ranks, every.log_probabilities).metrics()
    metrics["hits@1_interval"] = mean_interval(100.0 * (every.ranks == 1), every.sentences)
    metrics["top perplexity"] = float(np.exp(-every.top_log_probabilities.mean()))
    if len(runs) > 1:
        metrics["hits@1_sd"] = float(np.std([cloze.hits(run.ranks)["hits@1"] for run in runs]))
    if plain:
        metrics |= cloze.gain(every.ranks, _joined(plain).ranks, every.sentences)
    return metrics


def _joined(runs: list[Scores]) -> Scores:
    return Scores(*map(np.concatenate, zip(*runs, strict=True)))
