"""Scoring a masked-word run on text that it has not seen: by pieces, or by whole terms."""

from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from lexigraph.core.errors import require_choice
from lexigraph.ingest.corpus.formats import pubtator
from lexigraph.ingest.corpus.reader import read_corpus
from lexigraph.ingest.detect import format_of
from lexigraph.ingest.files import existing
from lexigraph.models.masked_words.evaluation.terms import HiddenTerm
from lexigraph.models.masked_words.filler import MaskFiller
from lexigraph.models.report import Report
from lexigraph.operations import runs
from lexigraph.operations.kinds import trained_on
from lexigraph.operations.status import why_uncounted
from lexigraph.operations.terms.documents import sentences_in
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
    ablations: bool

    def __post_init__(self) -> None:
        if self.split is not None:
            require_choice("split", self.split, ("dev", "test"))
        require_choice("context", self.context, ("sentence", "document"))


def evaluate(storage: Storage, filler: MaskFiller, asked: Asked) -> Report:
    """Sentences that the run has seen are not scored."""
    annotated = _annotated(asked.file) if asked.terms and asked.file is not None else []

    def read(now: Snapshot) -> tuple[Documents, str, list[str]]:
        run = now.catalog.runs()[filler.name]
        lagging = [
            name for name, source in now.catalog.sources().items() if name in trained_on(run) and why_uncounted(source)
        ]
        return *_documents(now, run, asked), lagging

    documents, description, lagging = storage.read(read)
    seen = set(filler.fitted_on([sentence for document in documents for sentence in document]))
    if asked.terms:
        hidden = annotated or filler.terms_in(documents)
        fresh = [term for term in hidden if term.sentences[term.sentence] not in seen]
        report = filler.evaluate_terms(fresh, asked.masks, asked.context == "document", asked.ablations)
        report.details["terms"] = "the file's annotations" if annotated else "the model's own"
    else:
        fresh_sentences = [sentence for document in documents for sentence in document if sentence not in seen]
        report = filler.evaluate(fresh_sentences, count=asked.masks)
    report.details |= {"run": filler.name, "data": description}
    report.notes += [
        f"The statistics of `{name}` wait for an update, and may have counted scored text." for name in lagging
    ]
    return report


def _annotated(file: str | Path) -> list[HiddenTerm]:
    """The mentions that a PubTator file marks. Any other file has none."""
    path = existing(file)
    format = None if path.is_dir() else format_of(path)
    if format is None or format.name != "PubTator":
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
        rows = sentences_in(now, source.name, split).sentences.to_pylist()
        documents += [[row["text"] for row in own] for _, own in groupby(rows, lambda row: row["document"])]
        described.append(f"{source.name} {split}")
    return documents, ", ".join(described)
