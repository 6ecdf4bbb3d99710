"""The text that imputation reads: a workspace's sentences, and a text in which to look for missing words."""

import math
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lexigraph.core.advice import Action
from lexigraph.core.disk import scratch_folder
from lexigraph.core.errors import InputError
from lexigraph.core.paths import user_path
from lexigraph.core.schema import DOCUMENT, document_id
from lexigraph.ingest.corpus import read_corpus
from lexigraph.ingest.documents import Document
from lexigraph.ingest.files import existing
from lexigraph.ingest.splits import spool
from lexigraph.models.imputation.backbone.texts import Sentences
from lexigraph.models.imputation.missing import MissingWord
from lexigraph.operations.terms.corpora import corpora, workspace_names
from lexigraph.search.names import Names
from lexigraph.store.storage import Snapshot, Storage

# About 12 million tokens, which are indexed in seconds. A larger corpus gives an even spread of its sentences.
MOST_SENTENCES = 500_000


def corpus_sentences(now: Snapshot) -> Sentences:
    """The train and dev sentences of every corpus. A document that a user deleted from the graph is left out."""
    sources = [source for source in now.catalog.sources().values() if source.kind == "corpus"]
    if not sources:
        return Sentences()
    total = sum(source.counts.get(f"{split} sentences", 0) for source in sources for split in ("train", "dev"))
    step = max(1, math.ceil(total / MOST_SENTENCES))
    documents = now.graph.nodes(DOCUMENT)
    texts = []
    names = []
    for source in sources:
        has_documents = "Document" in source.counts  # A corpus of format 1 has none until it is linked.
        for batch in now.catalog.sentence_batches(source.name):
            batch = batch.filter(pc.not_equal(batch["split"], "test"))
            batch = batch.take(np.arange(0, len(batch), step))
            ids = pc.binary_join_element_wise(document_id(source.name, ""), batch["document"].cast(pa.string()), "")
            nodes = pc.index_in(ids, documents["id"].combine_chunks())
            is_kept = pc.or_(nodes.is_valid(), not has_documents)
            texts.append(batch["text"].filter(is_kept))
            names.append(pc.coalesce(documents["name"].combine_chunks().take(nodes), ids).filter(is_kept))
    return Sentences(*(pa.chunked_array(parts, pa.string()).combine_chunks() for parts in (texts, names)))


def text_and_terms(storage: Storage, corpus: str | Path) -> tuple[list[str], list[MissingWord]]:
    """The sentences of a corpus source or path, without its test split, and its terms."""

    def stored(now: Snapshot) -> tuple[list[str], list[pa.Table]]:
        sentences = [sentence for split in ("train", "dev") for sentence in now.sentences(str(corpus), split)]
        return sentences, [found.terms for found in corpora(now, str(corpus))] if sentences else []

    sentences, tables = storage.read(stored)
    if sentences:
        return sentences, [_term(row) for table in tables for row in table.to_pylist()]
    if not user_path(corpus).exists():
        raise InputError(
            f"`{corpus}` is neither a corpus source nor a path. List the sources with ", Action("status"), "."
        )
    splits = read_corpus([existing(corpus)])
    documents = splits["train"] + splits["dev"]
    names = storage.read(lambda now: workspace_names(now.graph))
    return [sentence for document in documents for sentence in document], _find_terms(documents, names)


def _find_terms(documents: list[list[str]], names: pa.Table) -> list[MissingWord]:
    """As an ingest finds them. In a short text nearly any phrase is mined, so one must recur or be a name."""
    from lexigraph.ingest.counting.scheduling import scheduler_at
    from lexigraph.ingest.terms.layer import derive_terms

    if not documents:
        return []
    with scratch_folder() as folder, scheduler_at(None) as scheduler:
        text = spool((("train", Document.of(sentences, "")) for sentences in documents), folder)
        terms = derive_terms(text, Names.of(names), "text", scheduler).terms
    is_name = pc.is_in(pc.utf8_lower(terms["term"]), pc.utf8_lower(names.column(0)).combine_chunks())
    return [_term(row) for row in terms.filter(pc.or_(pc.greater(terms["count"], 1), is_name)).to_pylist()]


def _term(row: dict) -> MissingWord:
    return MissingWord(row["term"], row["count"], (), tuple(row["variants"]))
