"""The files in a trained model's folder, beside those that `transformers` writes. Saved runs fix these names."""

from pathlib import Path

from lexigraph.core.advice import Action
from lexigraph.core.errors import ModelError
from lexigraph.models.masked_words.settings import MGBertSettings

SETTINGS_FILE = "mgbert.json"
SEEN_FILE = "seen.safetensors"
ATTENTION_FILE = "sentence_attention.safetensors"
PRIOR_FILE = "prior.safetensors"
GRAPH_FOLDER = "graph"
FINE_TUNED_BASELINE = "baseline"
INDEX_FILE = "index.safetensors"
STRINGS_FILE = "strings.arrow"
RANKER_FILE = "ranker.safetensors"
MODEL_CARD = "README.md"


def require_whole(folder: Path, settings: MGBertSettings) -> None:
    """Without one of its files, a model would answer as another kind of model."""
    needed = []
    if settings.has_graph_layer:
        needed += ["config.json", *([ATTENTION_FILE] if settings.dynamic else [])]
    if settings.has_prior:
        needed += [PRIOR_FILE, GRAPH_FOLDER]
    of_the_ranker = [RANKER_FILE, INDEX_FILE, STRINGS_FILE]
    if any((folder / name).exists() for name in of_the_ranker):
        needed += of_the_ranker
    for name in needed:
        if not (folder / name).exists():
            raise ModelError(f"The model `{folder}` lacks `{name}`. Copy all of it, or ", Action("save"), " it again.")
