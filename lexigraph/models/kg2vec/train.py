"""Training KG2Vec and its baselines on an exported graph."""

import json
from dataclasses import asdict
from pathlib import Path

from lexigraph.core.vectors import VectorTable
from lexigraph.models.kg2vec.imputer import NO_EDGES_FILE, PAPER_FILE, SETTINGS_FILE, Imputer
from lexigraph.models.kg2vec.known import Known
from lexigraph.models.kg2vec.lexicon import Lexicon
from lexigraph.models.kg2vec.paper import THRESHOLD, PaperModel
from lexigraph.models.kg2vec.recovery import choose_held_out
from lexigraph.models.kg2vec.settings import KG2VecSettings
from lexigraph.models.report import Report


def train(lexicon: Lexicon, table: VectorTable, settings: KG2VecSettings, folder: Path) -> Report:
    """Train into `folder`, and score the model and its baselines on the same held-out words."""
    allowed = Known(table, settings.exclude)
    held_out = choose_held_out(lexicon, allowed, settings.held_out, settings.seed)
    known = allowed.without(held_out)
    paper, no_edges = PaperModel(lexicon, known), PaperModel(lexicon, known, edges=False)
    losses = paper.fit(settings.epochs, settings.seed)
    no_edges.fit(settings.epochs, settings.seed)
    paper.save(folder / PAPER_FILE)
    no_edges.save(folder / NO_EDGES_FILE)
    (folder / SETTINGS_FILE).write_text(json.dumps({"settings": asdict(settings), "held_out": held_out}))

    report = Report(notes=["Too few known words have a definition to hold any out, so the model was not scored."])
    if held_out:
        report = Imputer(folder, lexicon, table).evaluate_recovery()
    report.losses, report.details["isolated_nodes"] = losses, paper.isolated_share
    report.notes.append(f"{paper.isolated_share:.0%} of the paper's known nodes have no edge above {THRESHOLD}.")
    return report
