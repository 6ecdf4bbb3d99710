"""Training a masked-word model and its baselines on an exported graph."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import torch
from accelerate import Accelerator

from lexigraph.core.errors import InputError
from lexigraph.core.graph import Graph
from lexigraph.models.device import within_memory
from lexigraph.models.masked_words.backbone import masks
from lexigraph.models.masked_words.backbone.finetune import FineTuner, new_accelerator, training_device
from lexigraph.models.masked_words.backbone.network import MaskedLM
from lexigraph.models.masked_words.backbone.precision import resolved
from lexigraph.models.masked_words.backbone.reader import Reader
from lexigraph.models.masked_words.evaluation import cloze, held_out
from lexigraph.models.masked_words.facts.meanings import ENCODER
from lexigraph.models.masked_words.facts.questions import Facts, facts_of
from lexigraph.models.masked_words.files import FINE_TUNED_BASELINE, SETTINGS_FILE
from lexigraph.models.masked_words.filling.predictor import Predictor
from lexigraph.models.masked_words.lexicon.build import Indexer
from lexigraph.models.masked_words.lexicon.corpus_terms import CorpusTerms
from lexigraph.models.masked_words.lexicon.sources import Sources, Text
from lexigraph.models.masked_words.paper.graphs import relation_weights
from lexigraph.models.masked_words.paper.model import MGBert, load_network
from lexigraph.models.masked_words.prior.fit import Uncounted, fit_prior
from lexigraph.models.masked_words.prior.folds import FOLD_TOKENS, CountFolds, is_too_small, uncounted_folds
from lexigraph.models.masked_words.prior.model import Prior
from lexigraph.models.masked_words.prior.phrases import joined
from lexigraph.models.masked_words.ranker.fit import Lesson, fit_ranker
from lexigraph.models.masked_words.settings import MGBertSettings
from lexigraph.models.report import Report
from lexigraph.text.hub import record_revisions
from lexigraph.text.pieces import Pieces

RANKER_SHARE = 0.8  # The base model reads this much for the ranker, for each token that it reads for the prior.

# The train documents that are spared, to teach the ranker the field's names. The saved model counts them again.
FEWEST_SENTENCES_TO_SPARE = 1_000
SPARED_ONE_IN = 5
MOST_SPARED_SENTENCES = 2_000


def train(
    graph: Graph,
    terms: CorpusTerms,
    text: Text,
    dev_text: Text,
    pieces: Pieces,
    settings: MGBertSettings,
    folder: Path,
    checkpoints: Path | None = None,
    count_folds: CountFolds | None = None,
) -> Report:
    """Train into `folder`, and score the model and its baselines on the same masks of `dev_text`.

    One part of `dev_text` fits our model and stops fine-tuning, and everything is scored on the other. If it is too
    small for that, our model is fitted on the folds of `text` from `count_folds`, and all of `dev_text` is scored.
    Under `accelerate launch`, every process but the first exits when fine-tuning ends.
    """
    sentences = text.sentences
    dev = dev_text.sentences
    accelerator = new_accelerator(settings.device)
    device = training_device(settings.device, accelerator)
    with within_memory(device):
        network = load_network(settings.base).to(device)
    train_ids = masks.encode(sentences, pieces)
    if not train_ids:
        raise InputError(f"The corpus has no text that `{settings.base}` can read. Use a base model for its language.")
    dev_ids = masks.unseen(masks.encode(dev, pieces), train_ids)
    folds: list[tuple[Uncounted, np.ndarray]] = []
    # A fine-tuned network has read the train split, so for it no fold is new text.
    if count_folds and dev and is_too_small(dev_ids) and not settings.has_graph_layer:
        folds = uncounted_folds(count_folds(), sentences, pieces)
    split = held_out.split_dev(dev_ids, train_ids, pieces, settings, fits_prior=not folds)
    training = _Training(graph, train_ids, split, pieces, settings, folder, checkpoints, accelerator)
    training.report.details = {"split": "dev", "masks": len(split.scored), "device": str(device)}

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
    facts = None
    if settings.has_prior:
        network.narrow(resolved(settings.precision, device))
        prior = training.fit_prior(network, [fold for fold, _ in folds])
        indexer = Indexer(graph, terms, text, pieces, read_glosses=True)
        facts = facts_of(training.fit_ranker(network, prior, indexer, dev_text, folds))

    pieces.tokenizer.save_pretrained(folder)
    (folder / SETTINGS_FILE).write_text(json.dumps(asdict(settings), indent=2))
    record_revisions(folder, [settings.base, ENCODER] if facts else [settings.base])
    held_out.record_seen(folder, train_ids + split.used)
    return training.final_report(network, prior, facts)


@dataclass
class _Training:
    """The steps of one run. They save into `folder`, and gather the baselines' `rows` and the `report`."""

    graph: Graph
    train: list[masks.Sentence]
    dev: held_out.DevSplit
    pieces: Pieces
    settings: MGBertSettings
    folder: Path
    checkpoints: Path | None
    accelerator: Accelerator
    rows: dict[str, cloze.Outcomes] = field(default_factory=dict)
    report: Report = field(default_factory=Report)

    def score(self, network: MaskedLM, prior: Prior | None = None, facts: Facts | None = None) -> cloze.Scored:
        return cloze.outcomes(Predictor(network, self.pieces, self.settings.precision, prior, facts), self.dev.scored)

    def fine_tune_baseline(self, network: MaskedLM) -> None:
        self._fine_tune(network, "the baseline")
        self.rows[cloze.FINE_TUNED_BASE] = self.score(network).plain
        network.save(self.folder / FINE_TUNED_BASELINE)

    def fine_tune_mgbert(self, base: MaskedLM) -> MGBert:
        weights = relation_weights(self.graph, self.pieces, "".join(self.settings.lambdas))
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

    def fit_prior(self, network: MaskedLM, folds: list[Uncounted]) -> Prior:
        prior = Prior(self.graph, self.pieces, joined(self.train, self.pieces.tokenizer.sep_token_id))
        reader = Reader(network, self.pieces, self.settings.precision)
        budget = int(self.settings.prior_tokens * (1 - held_out.SCORED_BESIDE_PRIOR))
        if folds:
            self.report.details["folds"] = len(folds)
            losses = fit_prior(prior, reader, folds, min(budget, FOLD_TOKENS), self.settings.seed)
        else:
            losses = fit_prior(prior, reader, [Uncounted(prior.corpus, self.dev.used)], budget, self.settings.seed)
        if not losses:
            self.report.notes.append("There is no dev text to fit the prior on. Ingest the corpus with a dev split.")
        if not self.report.losses:
            self.report.losses = losses
        prior.save(self.folder)
        return prior

    def fit_ranker(
        self, network: MaskedLM, prior: Prior, indexer: Indexer, dev: Text, folds: list[tuple[Uncounted, np.ndarray]]
    ) -> Sources:
        """It learns from the same sentences as the prior."""
        sources = indexer.sources(dev.sentences)
        budget = int(self.settings.prior_tokens * RANKER_SHARE)
        lessons = [Lesson(sources, prior, self._among(dev, self.dev.used))]
        for_names = None if folds else self._lesson_for_names(indexer, sources.text, dev)
        if folds:
            budget = min(budget, FOLD_TOKENS)
            lessons = [
                Lesson(
                    indexer.sources(dev.sentences, counted),
                    prior.counting(fold.corpus),
                    self._among(sources.text.where(~counted), fold.sentences),
                )
                for fold, counted in folds
            ]
        reader = Reader(network, self.pieces, self.settings.precision)
        ranker, self.report.details["ranker_examples"] = fit_ranker(
            lessons, for_names, reader, budget, self.settings.seed
        )
        ranker.save(self.folder)
        sources.save(self.folder)
        return sources

    def _lesson_for_names(self, indexer: Indexer, train: Text, dev: Text) -> Lesson | None:
        """Some train documents, with an index that leaves them out. The piece prior cannot, so it is absent."""
        if self.settings.has_graph_layer or len(train.sentences) < FEWEST_SENTENCES_TO_SPARE:
            return None
        one_in = max(SPARED_ONE_IN, len(train.sentences) // MOST_SPARED_SENTENCES)
        is_spared = train.document % one_in == one_in - 1
        return Lesson(indexer.sources(dev.sentences, ~is_spared), None, train.where(is_spared))

    def _among(self, text: Text, sentences: Sequence[masks.Sentence]) -> Text:
        wanted = set(map(tuple, sentences))
        return text.where(np.array([tuple(tokens) in wanted for tokens in self.pieces.encode(text.sentences)], bool))

    def final_report(self, network: MaskedLM, prior: Prior | None, facts: Facts | None) -> Report:
        if not self.dev.scored:
            self.report.notes.append("The corpus has too few dev sentences outside train, so the model was not scored.")
            return self.report
        scored = self.score(network, prior, facts)
        if prior:
            self.rows[cloze.WITHOUT_PRIOR if self.settings.has_graph_layer else cloze.BASE] = scored.plain
        self.rows[cloze.OURS] = scored.full
        self.report.metrics, verdict = cloze.compare(self.rows, self.dev.scored)
        self.report.notes += verdict
        return self.report

    def _fine_tune(self, network: MaskedLM, name: str) -> list[float]:
        checkpoint = self.checkpoints / f"{name}.safetensors" if self.checkpoints else None
        tuner = FineTuner(network, self.pieces, self.settings, self.accelerator)
        tuner.run(self.train, self.dev.stopping, f"Fine-tuning {name}", checkpoint)
        return tuner.losses
