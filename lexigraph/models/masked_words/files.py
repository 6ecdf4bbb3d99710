"""The files in a trained model's folder, beside those that `transformers` writes. Saved runs fix these names."""

from pathlib import Path

from lexigraph.core.advice import Action
from lexigraph.core.errors import ModelError
from lexigraph.index import text
from lexigraph.models.masked_words.settings import MGBertSettings

SETTINGS_FILE = "mgbert.json"
SEEN_FILE = "seen.safetensors"
ATTENTION_FILE = "sentence_attention.safetensors"
PRIOR_FILE = "prior.safetensors"
RANKER_FILE = "ranker.safetensors"
FINE_TUNED_BASELINE = "baseline"

# Only a model that works outside its workspace has these.
GRAPH_FOLDER = "graph"
MODEL_CARD = "README.md"


def require_whole(folder: Path, settings: MGBertSettings, is_alone: bool) -> None:
    """Without one of its files, a model would answer as another kind of model."""
    needed = [SEEN_FILE]
    if settings.has_graph_layer:
        needed += ["config.json", *([ATTENTION_FILE] if settings.dynamic else [])]
    if settings.has_prior:
        needed += [PRIOR_FILE, RANKER_FILE, *([GRAPH_FOLDER, *text.FILES] if is_alone else [])]
    for name in needed:
        if not (folder / name).exists():
            raise ModelError(f"The model `{folder}` lacks `{name}`. Copy all of it, or ", Action("save"), " it again.")
