"""Writing a trained model as a folder that works outside its workspace."""

import logging
import shutil
from pathlib import Path

from lexigraph.core.paths import writing_output
from lexigraph.models.masked_words.files import FINE_TUNED_BASELINE, MODEL_CARD
from lexigraph.models.masked_words.paper.model import load_network
from lexigraph.models.masked_words.settings import MGBertSettings
from lexigraph.text.hub import as_recorded

log = logging.getLogger(__name__)

_CARD = """\
---
pipeline_tag: fill-mask
tags: [lexigraph]
---

# A Lexigraph masked-word model

Its base is `{base}`. Load it with `lexigraph.MaskFiller(FOLDER)` in Python.

{in_transformers}
{holds_text}"""
_HOLDS_TEXT = """
This folder holds the text of the train split and the graph, which its answers cite. Share it as you would them.
"""


def save(run: Path, settings: MGBertSettings, folder: Path) -> None:
    loss = _lost_in_transformers(settings)
    with writing_output(folder) as draft:
        shutil.copytree(run, draft, ignore=shutil.ignore_patterns(FINE_TUNED_BASELINE))
        if not (draft / "config.json").exists():
            load_network(as_recorded(run, settings.base)).save(draft)
        card = _CARD.format(
            base=Path(settings.base).name if Path(settings.base).is_absolute() else settings.base,
            in_transformers=loss or "Plain `transformers` gives the same answers from this folder.",
            holds_text=_HOLDS_TEXT if settings.has_prior else "",
        )
        (draft / MODEL_CARD).write_text(card, "utf-8")
    if loss:
        log.warning("%s", loss)


def _lost_in_transformers(settings: MGBertSettings) -> str | None:
    if not settings.has_graph_layer:
        return (
            "Plain `transformers` reads this folder as the untouched base model. "
            "Only Lexigraph applies what was learned from the graph."
        )
    if settings.has_prior or settings.dynamic:
        return (
            "Plain `transformers` reads only the fine-tuned weights of this folder, without the ranker or the "
            "sentence attention, so its answers differ from Lexigraph's."
        )
    return None
