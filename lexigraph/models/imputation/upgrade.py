"""Converting an imputation run of format 1 or 2, which had its groups of evidence by position."""

import json
from pathlib import Path

import numpy as np
from safetensors.torch import load_file
from scipy.special import expit

from lexigraph.models.imputation.evidence_network.calibration import ANY
from lexigraph.models.imputation.evidence_network.model import ABOUT_FILE, WEIGHTS_FILE
from lexigraph.models.imputation.evidence_network.network import input_names
from lexigraph.models.weights import save_weights

_GROUPS = ("opening", "definition", "lemma", "overlap", "synonym", "concept", "corpus", "spelling", "part")
_GROUPS_SINCE_FORMAT_2 = ("context", "mentioner", "term")


def convert(old: Path, new: Path) -> None:
    """Make `new` the same run, with links to the files that stay as they are."""
    new.mkdir()
    if (old / WEIGHTS_FILE).exists():
        weights = load_file(old / WEIGHTS_FILE)
        count, width, _ = weights["own_view"].shape
        groups = (*_GROUPS, *_GROUPS_SINCE_FORMAT_2)[:count]
        encoder_width = weights["read.weight"].shape[1] - len(input_names(width, 0, groups)["read.weight"][1] or ())
        save_weights(weights, input_names(width, encoder_width, groups), new / WEIGHTS_FILE)
        about = json.loads((old / ABOUT_FILE).read_text())
        if logistic := about.pop("calibration", None):
            cosines = np.linspace(0, 1, 41)
            about["curves"] = {ANY: [cosines.tolist(), expit(logistic[0] * cosines + logistic[1]).tolist()]}
        (new / ABOUT_FILE).write_text(json.dumps(about))
    for file in old.iterdir():
        if not (new / file.name).exists():
            (new / file.name).symlink_to(file.absolute())
