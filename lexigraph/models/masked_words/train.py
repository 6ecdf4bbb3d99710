"""Training a masked-word model and its baselines on an exported graph."""

from dataclasses import dataclass, field
from pathlib import Path

import torch
from accelerate import Accelerator

from lexigraph.core.errors import InputError
from lexigraph.models.device import within_memory
from lexigraph.models.masked_words.backbone.finetune import FineTuner, new_accelerator, training_device
from lexigraph.models.masked_words.backbone.network import MaskedLM
from lexigraph.models.masked_words.backbone.precision import resolved
from lexigraph.models.masked_words.backbone.reader import Reader
from lexigraph.models.masked_words.evaluation import cloze, held_out
from lexigraph.models.masked_words.files import FINE_TUNED_BASELINE, SETTINGS_FILE
from lexigraph.models.masked_words.filling.predictor import Predictor
from lexigraph.models.masked_words.learning import Learning, TrainingData
from lexigraph.models.masked_words.paper.graphs import relation_weights
from lexigraph.models.masked_words.paper.model import MGBert, load_network
from lexigraph.models.masked_words.prior.model import Prior
from lexigraph.models.masked_words.ranker.fit import fit_scorer
from lexigraph.models.masked_words.settings import MGBertSettings
from lexigraph.models.report import Report
from lexigraph.text.hub import record_revisions
from lexigraph.text.pieces import Pieces


def train(
    data: TrainingData, pieces: Pieces, settings: MGBertSettings, folder: Path, checkpoints: Path | None = None
) -> Report:
    """Train into `folder`, and score the model and its baselines on the same masks of dev text.

    Under `accelerate launch`, every process but the first exits when fine-tuning ends.
    """
    accelerator = new_accelerator(settings.device)
    device = training_device(settings.device, accelerator)
    with within_memory(device):
        network = load_network(settings.base).to(device)
    text = Learning(data, pieces, settings)
    if not text.train:
        raise InputError(f"The corpus has no text that `{settings.base}` can read. Use a base model for its language.")
    training = _Training(text, pieces, settings, folder, checkpoints, accelerator)
    training.report.details = {"split": "dev", "masks": len(text.dev.scored), "device": str(device)}

    if settings.has_graph_layer:
        training.rows[cloze.BASE] = training.score(network).plain
        if settings.compare:
            training.fine_tune_baseline(network)
            network = load_network(settings.base)
        network = training.fine_tune_mgbert(network)
    accelerator.end_training()
    if not accelerator.is_main_process:
        raise SystemExit(0)
    prior = None
    if settings.has_prior:
        network.narrow(resolved(settings.precision, device))
        prior = training.fit_prior_and_ranker(Reader(network, pieces, settings.precision))
    pieces.tokenizer.save(folder)
    settings.write(folder / SETTINGS_FILE)
    record_revisions(folder, [settings.base])
    held_out.record_seen(folder, text.train + text.dev.used)
    return training.final_report(network, prior)


@dataclass
class _Training:
    """The steps of one run. They save into `folder`, and gather the baselines' `rows` and the `report`."""

    text: Learning
    pieces: Pieces
    settings: MGBertSettings
    folder: Path
    checkpoints: Path | None
    accelerator: Accelerator
    rows: dict[str, cloze.Outcomes] = field(default_factory=dict)
    report: Report = field(default_factory=Report)

    def score(self, network: MaskedLM, prior: Prior | None = None) -> cloze.Scored:
        return cloze.outcomes(Predictor(network, self.pieces, self.settings.precision, prior), self.text.dev.scored)

    def fine_tune_baseline(self, network: MaskedLM) -> None:
        self._fine_tune(network, "the baseline")
        self.rows[cloze.FINE_TUNED_BASE] = self.score(network).plain
        network.save(self.folder / FINE_TUNED_BASELINE)

    def fine_tune_mgbert(self, base: MaskedLM) -> MGBert:
        weights = relation_weights(self.text.graph, self.pieces, "".join(self.settings.lambdas))
        self.report.details["edges"] = {letter: matrix.nnz // 2 for letter, matrix in weights.items()}
        for letter, matrix in weights.items():
            if not matrix.nnz:
                self.report.notes.append(f"The {letter} graph has no edges.")
        torch.manual_seed(self.settings.seed)
        network = MGBert.untrained(base, weights, self.settings)
        self.report.losses = self._fine_tune(network, "MG-BERT")
        self.report.details["steps"] = len(self.report.losses)
        network.save(self.folder)
        return network

    def fit_prior_and_ranker(self, reader: Reader) -> Prior:
        correction, losses = self.text.fit_prior(reader)
        if self.text.folds:
            self.report.details["folds"] = len(self.text.folds)
        if not losses:
            self.report.notes.append("There is no dev text to fit the prior on. Ingest the corpus with a dev split.")
        self.report.losses = self.report.losses or losses
        correction.save(self.folder)
        examples = self.text.ranker_examples(reader, correction)
        self.report.details["ranker_examples"] = len(examples)
        fit_scorer(examples, self.settings.seed).save(self.folder)
        return Prior(self.text.corpus, correction)

    def final_report(self, network: MaskedLM, prior: Prior | None) -> Report:
        if not self.text.dev.scored:
            self.report.notes.append("The corpus has too few dev sentences outside train, so the model was not scored.")
            return self.report
        scored = self.score(network, prior)
        if prior:
            self.rows[cloze.WITHOUT_PRIOR if self.settings.has_graph_layer else cloze.BASE] = scored.plain
        self.rows[cloze.OURS] = scored.full
        self.report.metrics, notes = cloze.compare(self.rows, self.text.dev.scored)
        self.report.notes += notes
        return self.report

    def _fine_tune(self, network: MaskedLM, name: str) -> list[float]:
        checkpoint = self.checkpoints / f"{name}.safetensors" if self.checkpoints else None
        tuner = FineTuner(network, self.pieces, self.settings, self.accelerator)
        tuner.run(self.text.train, self.text.dev.stopping, f"Fine-tuning {name}", checkpoint)
        return tuner.losses
