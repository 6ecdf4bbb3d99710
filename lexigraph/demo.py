"""The demo workspace, built by the same calls as anyone's."""

from pathlib import Path

from lexigraph.operations.kinds import MODEL_KINDS
from lexigraph.text.hub import DEFAULT_BASE
from lexigraph.workspace import Workspace

CORPUS = "wordnet-examples"


def build_demo(workspace: Workspace, base: str = DEFAULT_BASE, wordnet: str | Path = "wordnet") -> None:
    """WordNet's concepts, glosses and example sentences, `base`'s embeddings, and both models. Skips what is there."""
    vectors = Path(base).name
    present = {source.name for source in workspace.status().sources}
    if vectors not in present:
        workspace.ingest_vectors(base, vectors)
    if "wordnet" not in present:
        workspace.ingest_triples(wordnet, "wordnet")
    if CORPUS not in present:
        workspace.ingest_corpus(wordnet, CORPUS, base=base)
    if "overlaps" not in present or CORPUS in workspace.status().stale:
        workspace.link()
    trained_on = [run.settings.get(MODEL_KINDS[run.kind].trains_on or "") for run in workspace.status().runs]
    # Both train on less than their defaults, so that the demo is ready sooner.
    if vectors not in trained_on:
        workspace.train_kg2vec(vectors, held_out=1_000, epochs=3)
    if CORPUS not in trained_on:
        workspace.train_mgbert(CORPUS, prior_tokens=30_000)
