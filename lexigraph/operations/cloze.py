"""Scoring a masked-word run on text that it has not seen: by pieces, or by whole terms."""

from dataclasses import dataclass
from itertools import compress, groupby
from pathlib import Path

import numpy as np

from lexigraph.core.errors import require_choice
from lexigraph.ingest.corpus import read_corpus
from lexigraph.ingest.files import existing
from lexigraph.ingest.formats import pubtator
from lexigraph.ingest.formats.detection import format_of
from lexigraph.models.masked_words.evaluation import held_out
from lexigraph.models.masked_words.evaluation.terms import HiddenTerm
from lexigraph.models.masked_words.filler import MaskFiller
from lexigraph.models.report import Report
from lexigraph.operations import runs
from lexigraph.store.records import Run
from lexigraph.store.storage import Snapshot, Storage

Documents = list[list[str]]


@dataclass(frozen=True)
class Asked:
    """The text is a `file`, or a `split` of a `corpus`: test if it has one, else dev."""

    file: str | Path | None
    corpus: str | None
    split: str | None
    masks: int
    terms: bool
    context: str

    def __post_init__(self) -> None:
        if self.split is not None:
            require_choice("split", self.split, ("dev", "test"))
        require_choice("context", self.context, ("sentence", "document"))


def evaluate(storage: Storage, filler: MaskFiller, asked: Asked) -> Report:
    """Sentences that the run has seen are not scored."""
    annotated = _annotated(asked.file) if asked.terms and asked.file is not None else []

    def read(now: Snapshot) -> tuple[Documents, str, set[str], list[str]]:
        run = now.catalog.runs()[filler.name]
        documents, description = _documents(now, run, asked)
        sentences = [sentence for document in documents for sentence in document]
        is_seen, notes = _seen_by_run(now, run, filler, sentences)
        return documents, description, set(compress(sentences, is_seen)), notes

    documents, description, seen, notes = storage.read(read)
    if asked.terms:
        hidden = annotated or filler.terms_in(documents)
        fresh = [term for term in hidden if term.sentences[term.sentence] not in seen]
        report = filler.evaluate_terms(fresh, asked.masks, in_document=asked.context == "document")
        report.details["terms"] = "the file's annotations" if annotated else "the model's own"
    else:
        fresh_sentences = [sentence for document in documents for sentence in document if sentence not in seen]
        report = filler.evaluate(fresh_sentences, count=asked.masks)
    report.details |= {"run": filler.name, "data": description}
    report.notes += notes
    return report


def _annotated(file: str | Path) -> list[HiddenTerm]:
    """The mentions that a PubTator file marks. Any other file has none."""
    path = existing(file)
    format = None if path.is_dir() else format_of(path)
    if format is None or format.read is not pubtator.read:
        return []
    return [
        HiddenTerm(document.sentences, *mention, group)
        for group, (document, mentions) in enumerate(pubtator.with_mentions(path))
        for mention in mentions
    ]


def _documents(now: Snapshot, run: Run, asked: Asked) -> tuple[Documents, str]:
    if asked.file is not None:
        splits = read_corpus([existing(asked.file)])
        last_split = splits["test"] or splits["dev"] or splits["train"]
        return splits[asked.split] if asked.split else last_split, str(asked.file)
    documents: Documents = []
    described = []
    for source in runs.pick_sources(now, "corpus", asked.corpus or run.settings["corpus"]):
        split = asked.split or ("test" if "test sentences" in source.counts else "dev")
        rows = now.catalog.sentences(source.name, split).to_pylist()
        documents += [[row["text"] for row in own] for _, own in groupby(rows, lambda row: row["document"])]
        described.append(f"{source.name} {split}")
    return documents, ", ".join(described)


def _seen_by_run(now: Snapshot, run: Run, filler: MaskFiller, sentences: list[str]) -> tuple[np.ndarray, list[str]]:
    """Which sentences the run was trained, fitted or stopped on, and notes on any doubt about that."""
    if held_out.has_record(filler.folder):
        return held_out.was_seen(filler.folder, sentences, filler.pieces), []
    corpus = run.settings["corpus"]
    source = now.catalog.sources().get(corpus)
    return held_out.may_have_seen(
        filler.folder,
        sentences,
        filler.pieces,
        filler.settings,
        train=now.sentences(corpus, "train") if source else [],
        dev=now.sentences(corpus, "dev") if source else [],
        corpus_changed=source is None or source.fingerprint != run.sources[corpus],
    )
