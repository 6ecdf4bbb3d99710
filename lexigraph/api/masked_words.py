"""MG-BERT in a workspace: export, train, record, reload, score."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from lexigraph.api import runs
from lexigraph.core.errors import InputError, require_choice
from lexigraph.core.graph import Graph
from lexigraph.core.pieces import Pieces
from lexigraph.ingest.corpus import read_corpus
from lexigraph.ingest.files import existing
from lexigraph.models.mgbert.filler import MaskFiller
from lexigraph.models.mgbert.settings import MGBertSettings
from lexigraph.models.mgbert.train import train as train_model
from lexigraph.models.report import Report
from lexigraph.store.export.pull import Selection, pull
from lexigraph.store.storage import Snapshot, Storage

KIND = "mgbert"


def train(storage: Storage, corpus: str | None, options: dict[str, Any]) -> str:
    source = storage.read(lambda now: runs.pick_source(now, "corpus", corpus, "--corpus"))
    base = options.get("base") or source.details["base"]
    settings = replace(MGBertSettings(**options), base=str(Path(base).resolve()) if Path(base).is_dir() else base)
    pieces = Pieces(settings.base)
    if pieces.fingerprint != source.details["vocabulary"]:
        raise InputError(
            f"The graph of `{source.name}` was built with the tokenizer of `{source.details['base']}`, and `{base}` "
            f"splits words differently. Ingest the corpus again with `--base {base}`."
        )

    def export(now: Snapshot) -> tuple[Graph, list[str], list[str], runs.Inputs]:
        others = [s.name for s in now.catalog.sources().values() if s.kind == "corpus" and s.name != source.name]
        graph = pull(now.graph, Selection(("PMI", "TFIDF", "NAMES", "RELATED"), without_sources=others))
        train, dev = (now.sentences(source.name, split) for split in ("train", "dev"))
        return graph, train, dev, runs.Inputs.of(now, graph.sources() | {source.name})

    graph, sentences, dev, inputs = storage.read(export)
    with runs.draft_folder() as draft:
        report = train_model(graph, sentences, dev, pieces, settings, draft)
        return runs.record(storage, KIND, draft, asdict(settings) | {"corpus": source.name}, inputs, report)


def load(now: Snapshot, name: str) -> MaskFiller:
    return MaskFiller(now.folder("runs", name), name, runs.report_of(now.catalog.runs()[name]))


def evaluate(
    storage: Storage, filler: MaskFiller, file: str | Path | None, corpus: str | None, split: str | None, masks: int
) -> Report:
    """Score on a file, or on a corpus's split: test if it has one, else dev."""
    if split is not None:
        require_choice("split", split, ("dev", "test"))

    def read(now: Snapshot) -> tuple[list[str], list[str], str]:
        own = now.catalog.runs()[filler.name].settings["corpus"]
        seen = now.sentences(own, "train")
        if file is not None:
            splits = read_corpus([existing(file)])
            chosen = splits[split] if split else splits["test"] or splits["dev"] or splits["train"]
            return [sentence for document in chosen for sentence in document], seen, str(file)
        source = runs.pick_source(now, "corpus", corpus or own, "--corpus")
        name = split or ("test" if "test sentences" in source.counts else "dev")
        return now.sentences(source.name, name), seen, f"{source.name} {name}"

    sentences, seen, name = storage.read(read)
    report = filler.evaluate(sentences, seen, masks)
    report.details |= {"run": filler.name, "data": name}
    return report
