"""Training MG-BERT and its baselines on an exported graph."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from accelerate import Accelerator

from lexigraph.core.errors import InputError
from lexigraph.core.graph import Graph
from lexigraph.core.pieces import Pieces
from lexigraph.models.mgbert import cloze, masks
from lexigraph.models.mgbert.filler import FINE_TUNED_BASELINE, SETTINGS_FILE
from lexigraph.models.mgbert.finetune import FineTuner
from lexigraph.models.mgbert.graphs import normalise, paper_graphs
from lexigraph.models.mgbert.network import MaskedLM
from lexigraph.models.mgbert.settings import MGBertSettings
from lexigraph.models.report import Report


def train(
    graph: Graph, sentences: Sequence[str], dev: Sequence[str], pieces: Pieces, settings: MGBertSettings, folder: Path
) -> Report:
    """Train into `folder`, and score the model and its baselines on the same masks of `dev`."""
    network = MaskedLM.load(settings.base)
    train_ids = masks.encode(sentences, pieces)
    if not train_ids:
        raise InputError(f"The corpus has no text that `{settings.base}` can read. Use a base model for its language.")
    dev_ids = masks.unseen(masks.encode(dev, pieces), train_ids)
    dev_masks = masks.sample_masks(dev_ids, pieces, settings.dev_masks, np.random.default_rng(settings.seed))
    accelerator = Accelerator()
    report = Report(details={"split": "dev", "masks": len(dev_masks), "device": str(accelerator.device)})
    rows = {"base": cloze.outcomes(network.to(accelerator.device), pieces, dev_masks)}

    if settings.compare:
        FineTuner(network, pieces, settings, accelerator).run(train_ids, dev_masks, "Fine-tuning the baseline")
        rows["fine-tuned base"] = cloze.outcomes(network, pieces, dev_masks)
        network.save(folder / FINE_TUNED_BASELINE)
        network = MaskedLM.load(settings.base)

    weights = paper_graphs(graph, pieces, "".join(settings.lambdas))
    report.details["edges"] = {letter: matrix.nnz // 2 for letter, matrix in weights.items()}
    report.notes += [f"The {letter} graph has no edges." for letter, matrix in weights.items() if not matrix.nnz]
    torch.manual_seed(settings.seed)
    network.add_graph_layer([normalise(weights[r], scale) for r, scale in settings.lambdas.items()], settings.dynamic)
    tuner = FineTuner(network, pieces, settings, accelerator)
    tuner.run(train_ids, dev_masks, "Training MG-BERT")
    report.losses, report.details["steps"] = tuner.losses, len(tuner.losses)
    network.save(folder)
    rows["mgbert"] = cloze.outcomes(network, pieces, dev_masks)

    pieces.tokenizer.save_pretrained(folder)
    (folder / SETTINGS_FILE).write_text(json.dumps(asdict(settings), indent=2))
    if dev_masks:
        report.metrics, verdict = cloze.compare(rows, dev_masks)
        report.notes += verdict
    else:
        report.notes.append("The corpus has no dev sentences outside train, so the model was not scored.")
    return report
