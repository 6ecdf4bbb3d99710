"""The demo workspace, built by the same calls as anyone's."""

from pathlib import Path

from lexigraph.operations.kinds import MODEL_KINDS
from lexigraph.text.hub import DEFAULT_BASE
from lexigraph.workspace import Workspace

CORPUS = "wordnet-examples"


def build_demo(
    workspace: Workspace, base: str = DEFAULT_BASE, wordnet: str | Path = "wordnet", *, train: bool = True
) -> None:
    """WordNet's concepts, glosses and example sentences, `base`'s embeddings, and both models. Skips what is there.

    Without `train`, it stops as soon as the graph can answer.
    """
    present = {source.name for source in workspace.status().sources}
    if "wordnet" not in present:
        workspace.ingest_triples(wordnet, "wordnet")
    if CORPUS not in present:
        workspace.ingest_corpus(wordnet, CORPUS, base=base)
    if train:
        finish_demo(workspace, base)


def is_finished(workspace: Workspace, base: str) -> bool:
    return {Path(base).name, CORPUS} <= _trained_on(workspace)


def finish_demo(workspace: Workspace, base: str) -> None:
    """Both models train on less than their defaults, so that they are ready sooner."""
    vectors = Path(base).name
    status = workspace.status()
    present = {source.name for source in status.sources}
    if vectors not in present:
        workspace.ingest_vectors(base, vectors)
    if "overlaps" not in present or CORPUS in status.stale:
        workspace.link()
    if vectors not in _trained_on(workspace):
        workspace.train_kg2vec(vectors, held_out=1_000, epochs=3)
    if CORPUS not in _trained_on(workspace):
        workspace.train_mgbert(CORPUS, prior_tokens=30_000)


def _trained_on(workspace: Workspace) -> set[str]:
    return {str(run.settings.get(MODEL_KINDS[run.kind].trains_on or "")) for run in workspace.status().runs}
