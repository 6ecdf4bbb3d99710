"""The rows of a report. A baseline gets the same post-processing as the run's own model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch

from lexigraph.core.errors import ModelError
from lexigraph.index.words.lexicon import Lexicon
from lexigraph.models.imputation.backbone.encoder import SentenceEncoder
from lexigraph.models.imputation.backbone.method import Guesses, Method, Request
from lexigraph.models.imputation.backbone.space import Space
from lexigraph.models.imputation.baselines.a_la_carte import ALaCarte
from lexigraph.models.imputation.baselines.character_ngrams import CharacterNgrams
from lexigraph.models.imputation.evidence_network.model import EvidenceModel
from lexigraph.models.imputation.paper.features import Centroid
from lexigraph.models.imputation.saved import SavedRun
from lexigraph.models.report import Report
from lexigraph.vectors.known import Known

VECTORS_ALONE = "vectors alone"
ENCODER_ALONE = "sentence encoder alone"
PAPER = "paper"
PAPER_WITHOUT_EDGES = "paper, no edges"
A_LA_CARTE = "a la carte"
OURS = "ours"
OURS_FROM_CONTEXTS = "ours, contexts alone"
OURS_WITHOUT_GRAPH = "ours, no concept or overlap"

DAMPING_NOTE = "Every baseline is scaled and damped as ours is, except in the rows marked undamped."


@dataclass(frozen=True)
class Damped:
    """A method whose vectors take the evidence network's last step: to the table's scale, and damped."""

    method: Method
    space: Space

    def guess(self, requests: Sequence[Request], explain: bool = False) -> Guesses:
        guesses = self.method.guess(requests, explain)
        directions = self.space.directions(guesses.vectors)
        return replace(guesses, vectors=self.space.vectors(directions))


@dataclass(frozen=True)
class Rows:
    """`methods` are in the report's order. `own` names the run's model, and `no_graph` the same without edges."""

    methods: dict[str, Method]
    baselines: list[str]
    own: str
    no_graph: str


def rows_of(run: SavedRun, lexicon: Lexicon, known: Known, ablate: bool, encoder: Method | None = None) -> Rows:
    """The baselines, then the run's model.

    `ablate` adds ours without each kind of evidence. It also adds the baselines undamped, as damping may harm one.
    """
    baselines: dict[str, Method] = {ENCODER_ALONE: encoder} if encoder else {}
    baselines["centroid"] = Centroid(lexicon, known)
    baselines["character n-grams"] = CharacterNgrams(known)
    if run.is_paper:  # KG2Vec has no damping, so its baselines get none.
        baselines[PAPER_WITHOUT_EDGES] = run.paper_model(lexicon, known, edges=False)
        return Rows({**baselines, PAPER: run.model(lexicon, known)}, list(baselines), PAPER, PAPER_WITHOUT_EDGES)
    if run.paper_file(edges=True).exists():
        baselines[PAPER] = run.paper_model(lexicon, known)

    ours = EvidenceModel.load(run.folder, lexicon, known, run.device)
    reads_corpus = ablate and len(lexicon.text) > 0
    if reads_corpus:
        baselines[A_LA_CARTE] = ALaCarte(lexicon, known)
    methods: dict[str, Method] = {}
    for name, baseline in baselines.items():
        methods[name] = Damped(baseline, ours.space)
        if ablate:
            methods[undamped(name)] = baseline
    if ablate:
        for kind in ours.kinds_read:
            methods[f"{OURS}, no {kind}"] = ours.without(kind)
    if reads_corpus:
        methods[OURS_FROM_CONTEXTS] = ours.without("definition", "overlap", "concept", "spelling", "part")
    methods[OURS_WITHOUT_GRAPH] = ours.without("concept", "overlap")
    methods[OURS] = ours
    return Rows(methods, list(baselines), OURS, OURS_WITHOUT_GRAPH)


def undamped(name: str) -> str:
    return f"{name}, undamped"


def load_encoder(name: str | None, lexicon: Lexicon, device: torch.device, report: Report) -> SentenceEncoder | None:
    """An encoder that cannot be loaded costs the report only its rows, and a note says why."""
    if not name:
        return None
    try:
        return SentenceEncoder(name, lexicon, device)
    except ModelError as error:
        report.notes.append(f"There is no row for the sentence encoder. {error}")
        return None
