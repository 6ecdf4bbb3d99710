"""Training an imputation model and its baselines on an exported graph."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from lexigraph.index.words.lexicon import Lexicon
from lexigraph.models.device import find_device, within_memory
from lexigraph.models.imputation.backbone.held_out import choose_held_out, choose_undefined
from lexigraph.models.imputation.evaluation.recovery import score_recovery
from lexigraph.models.imputation.evidence_network.fit import calibrate, fit
from lexigraph.models.imputation.paper.graph import THRESHOLD
from lexigraph.models.imputation.paper.model import PaperModel
from lexigraph.models.imputation.paper.training import AUTHORS, BRIEF, adapted
from lexigraph.models.imputation.saved import ORDER_FILE, SavedRun
from lexigraph.models.imputation.settings import KG2VecSettings
from lexigraph.models.report import Report
from lexigraph.text.hub import record_revisions
from lexigraph.vectors.known import Known
from lexigraph.vectors.order import frequency_order
from lexigraph.vectors.table import VectorTable

log = logging.getLogger(__name__)

# With fewer scored words than this, a share of them is uncertain by more than seven points either way.
FEWEST_TO_SCORE = 200


def train(lexicon: Lexicon, table: VectorTable, settings: KG2VecSettings, folder: Path) -> Report:
    """Train into `folder`. A third of the held-out words calibrate confidence, and the rest score every method."""
    device = find_device(settings.device)
    order = frequency_order(table.words)
    if order is not None:
        np.save(folder / ORDER_FILE, order)
        table = table.reordered(order)
    with within_memory(device, lower="batch_size"):
        report = _train(lexicon, table, settings, folder, device)
    report.details["device"] = str(device)
    if order is not None:
        report.notes.append("The table is not in order of frequency, so its words were ranked by their use in English.")
    return report


def _train(
    lexicon: Lexicon, table: VectorTable, settings: KG2VecSettings, folder: Path, device: torch.device
) -> Report:
    allowed = Known(table, settings.exclude)
    held_out = choose_held_out(lexicon, allowed, settings.held_out, settings.seed)
    third = len(held_out) // 3
    run = SavedRun(folder, settings, held_out[third:], device)
    undefined = [] if run.is_paper else choose_undefined(lexicon, allowed.without(held_out), third // 2, settings.seed)
    known = allowed.without([*held_out, *undefined])

    report = _train_paper(run, lexicon, known)
    if not run.is_paper:
        model, report.losses = fit(lexicon, known, settings, device)
        calibrate(model, held_out[:third], undefined, excluded=allowed.hidden)
        model.save(folder)
        if not report.losses:
            report.notes.append("Too few known words have evidence to learn from, so this is a weighted centroid.")
    run.write()
    record_revisions(folder, [settings.encoder] if settings.encoder else [])
    _warn_of_few(settings.held_out, len(held_out), len(run.held_out))

    if not run.held_out:
        report.notes.append("No known words were held out, so the model was not scored.")
        return report
    scores = score_recovery(run, lexicon, allowed, None, encoder=None, ablate=False)
    return replace(
        scores, details=scores.details | report.details, notes=scores.notes + report.notes, losses=report.losses
    )


def _warn_of_few(asked: int, held_out: int, scored: int) -> None:
    if not asked or (scored >= FEWEST_TO_SCORE and 2 * held_out >= asked):
        return
    message = f"Only {held_out:,} known words were held out, and {scored:,} of them scored."
    if scored < FEWEST_TO_SCORE:
        message += " The scores and the confidence are therefore rough."
    if held_out < asked:
        message += f" For the {asked:,} that were wanted, add definitions or text that have more of the table's words."
    log.warning("%s", message)


def _train_paper(run: SavedRun, lexicon: Lexicon, known: Known) -> Report:
    """KG2Vec is either the run's model, with an edgeless twin to compare it with, or one of its baselines."""
    settings = run.settings
    paper = PaperModel(lexicon, known, run.device)
    nodes = len(paper.graph.known_nodes.words)
    if run.is_paper:
        schedule = adapted(AUTHORS, nodes, settings.epochs, settings.batch_size)
        twin = PaperModel(lexicon, known, run.device, edges=False)
        twin.fit(schedule, settings.seed)
        twin.save(run.paper_file(edges=False))
        losses = paper.fit(schedule, settings.seed)
    elif paper.can_train:
        losses = paper.fit(adapted(BRIEF, nodes, None, settings.batch_size), settings.seed)
    else:
        return Report()
    paper.save(run.paper_file(edges=True))

    isolated = paper.graph.isolated_share
    note = f"The published KG2Vec joins words with like definitions (overlap above {THRESHOLD}). "
    note += f"Here it leaves {isolated:.0%} of the known words with no link."
    return Report(details={"isolated_nodes": isolated}, notes=[note], losses=losses)
