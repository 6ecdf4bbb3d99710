"""Masked words in a workspace: export, train, record and reload."""

import hashlib
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from lexigraph.core.advice import Action, Setting
from lexigraph.core.corpus import SPLITS
from lexigraph.core.disk import scratch_folder
from lexigraph.core.errors import InputError, require_at_least, require_choice
from lexigraph.core.graph import Graph
from lexigraph.core.schema import FILL_EDGES
from lexigraph.ingest.vectors import read_model_vectors
from lexigraph.models.device import find_device
from lexigraph.models.masked_words.backbone.families import require_fit
from lexigraph.models.masked_words.filler import Home, MaskFiller
from lexigraph.models.masked_words.learning import TrainingData
from lexigraph.models.masked_words.settings import MGBertSettings
from lexigraph.models.report import Report
from lexigraph.operations import runs
from lexigraph.operations.corpus.changing import recount
from lexigraph.operations.kinds import trained_on
from lexigraph.operations.status import why_uncounted
from lexigraph.operations.terms.documents import sentences_in
from lexigraph.store.records import Source
from lexigraph.store.storage import Snapshot, Storage
from lexigraph.store.vectors import load_vectors
from lexigraph.text.pieces import Pieces

if TYPE_CHECKING:
    from lexigraph.models.imputation.imputer import Imputer

KIND = "mgbert"

# Folds count the train split six times over, in memory. Up to this size, that takes less time than fitting the prior.
MOST_SENTENCES_TO_FOLD = 10_000


def train(storage: Storage, corpus: str | Sequence[str] | None, options: dict[str, Any]) -> str:
    """The same call after a kill finds its checkpoints, which are named after the settings and the inputs."""
    from lexigraph.models.masked_words.train import train as train_model

    sources = storage.read(lambda now: runs.pick_sources(now, "corpus", corpus))
    settings = MGBertSettings(**options)
    find_device(settings.device)  # Refused before the export, which is slow.
    pieces = _matching_pieces(sources[0], options.get("base"))
    for source in sources[1:]:
        _matching_pieces(source, pieces.name)
    settings = replace(settings, base=pieces.name)

    for source in filter(why_uncounted, sources):  # Training must know exactly which text the graph has counted.
        recount(storage, source.name)
    names = [source.name for source in sources]

    def read(now: Snapshot) -> tuple[TrainingData, runs.Inputs]:
        data = _training_data(now, names, pieces)
        used = data.index.graph(FILL_EDGES).sources() | set(names)
        return data, runs.Inputs.of(now, used, None if settings.has_graph_layer else KIND)

    data, inputs = storage.read(read)
    what_is_learned = replace(settings, checkpoint_seconds=0, device="auto")
    checkpoints = _checkpoints(storage, what_is_learned, inputs, data.index.graph(FILL_EDGES))
    with scratch_folder() as draft:
        report = train_model(data, pieces, settings, draft, checkpoints)
        recorded = asdict(settings) | {"corpus": names if len(names) > 1 else names[0]}
        name = runs.record(storage, KIND, draft, recorded, inputs, report)
    shutil.rmtree(checkpoints, ignore_errors=True)
    return name


def load(storage: Storage, now: Snapshot, name: str) -> MaskFiller:
    run = now.catalog.runs()[name]
    folder = now.folder("runs", name)

    def training_data() -> TrainingData:
        return storage.read(lambda now: _training_data(now, trained_on(run), Pieces(str(folder))))

    return MaskFiller(folder, name, runs.report_of(run), home=Home(storage.read_index, training_data))


def add_words(
    storage: Storage, filler: MaskFiller, words: Mapping[str, str | None], load_imputer: Callable[[str], "Imputer"]
) -> MaskFiller:
    """Impute words with the newest run whose table is the base model's own embeddings."""
    from lexigraph.models.imputation.backbone.method import Request
    from lexigraph.models.imputation.imputer import no_evidence

    base = filler.settings.base
    base_first_row = read_model_vectors(base, limit=1).matrix[0]

    def fitting_run(now: Snapshot) -> str:
        for run in reversed(now.catalog.runs().values()):
            table = run.settings.get("vectors")
            if table not in now.catalog.sources():
                continue
            first_row = load_vectors(now.folder("vectors", table)).matrix[0]
            if np.array_equal(first_row, base_first_row):
                return run.name
        raise InputError(
            f"Adding a word needs an imputation model for `{base}`. Add `{base}` with ",
            Action("ingest vectors"),
            ", then train on those vectors with ",
            Action("train kg2vec"),
            ".",
        )

    imputer = load_imputer(storage.read(fitting_run))
    requests = [Request(word, definition) for word, definition in words.items()]
    done = imputer.vectors(requests, refine=False)
    if not done.found.all():
        raise InputError(no_evidence(list(words)[done.found.argmin()]))
    return filler.with_words(dict(zip(words, done.vectors, strict=True)))


def paper_tables(
    storage: Storage,
    corpora: Sequence[str],
    base: str | None,
    budget: float,
    seeds: int,
    device: str,
    rows: Sequence[str] | None,
) -> list[Report]:
    """Without `rows`, Table 2's graph subsets are run on the first corpus, which in the paper is CoLA."""
    from lexigraph.models.masked_words.evaluation.paper_tables import ROWS, TABLE_1, Trial

    require_at_least(1e-9, budget=budget)
    require_at_least(1, seeds=seeds)
    for row in rows or ():
        require_choice("rows", row, tuple(ROWS))
    sources = storage.read(lambda now: [runs.pick_source(now, "corpus", name) for name in corpora])
    for source in sources:
        if "dev sentences" not in source.counts:
            raise InputError(f"`{source.name}` has no dev split. Ingest it with ", Setting("dev"), ".")
    bases = [_matching_pieces(source, base).name for source in sources]
    for source in filter(why_uncounted, sources):
        recount(storage, source.name)
    reports: list[Report] = []
    for source, model in zip(sources, bases, strict=True):
        graph, (sentences, dev, test), inputs = storage.read(partial(_for_paper, source=source))
        splits = (sentences, dev, test) if test else (sentences, dev[::2], dev[1::2])
        checkpoints = _checkpoints(storage, (source.name, model, budget), inputs, graph)
        trial = Trial(source.name, graph, splits, model, budget, device, checkpoints)
        reports.append(trial.table(list(rows or (TABLE_1 if reports else ROWS)), seeds))
    return reports


def _checkpoints(storage: Storage, settings: object, inputs: runs.Inputs, graph: Graph) -> Path:
    identity = repr((settings, inputs.sources, inputs.edits, graph.counts()))
    return storage.path / "checkpoints" / hashlib.sha256(identity.encode()).hexdigest()[:16]


def _matching_pieces(source: Source, base: str | None) -> Pieces:
    base = base or source.details["base"]
    require_fit(base)
    pieces = Pieces(base)
    if pieces.fingerprint != source.details["vocabulary"]:
        raise InputError(
            f"The graph of `{source.name}` was built with the tokenizer of `{source.details['base']}`, and `{base}` "
            "splits words differently. Ingest the corpus again with ",
            Setting("base", base),
            ".",
        )
    return pieces


def _training_data(now: Snapshot, corpora: list[str], pieces: Pieces) -> TrainingData:
    """These corpora's text and edges, with all concepts and hand-made edges."""
    from lexigraph.ingest.counting.folds import count_folds

    index = now.index.of_corpora(corpora, FILL_EDGES)
    train = index.text.where(index.text.is_in("train")).sentences
    source = now.catalog.sources().get(corpora[0])
    if source is None or not 0 < len(train) <= MOST_SENTENCES_TO_FOLD:
        return TrainingData(index)
    counting = (source.details["window"], source.details["tfidf_over"] == "sentences", source.details["caps"])
    return TrainingData(index, partial(count_folds, train, index.graph(FILL_EDGES), pieces, *counting))


def _for_paper(now: Snapshot, source: Source) -> tuple[Graph, list[list[str]], runs.Inputs]:
    graph = now.index.of_corpora([source.name], FILL_EDGES).graph(FILL_EDGES)
    splits = [sentences_in(now, source.name, split).texts for split in SPLITS]
    return graph, splits, runs.Inputs.of(now, graph.sources() | {source.name}, None)
