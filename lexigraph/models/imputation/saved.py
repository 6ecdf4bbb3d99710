"""A trained imputation run on disk."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch

from lexigraph.index.words.lexicon import Lexicon
from lexigraph.models.imputation.backbone.method import Method
from lexigraph.models.imputation.evidence_network.model import EvidenceModel
from lexigraph.models.imputation.paper.model import PaperModel
from lexigraph.models.imputation.settings import KG2VecSettings
from lexigraph.vectors.known import Known

SETTINGS_FILE = "kg2vec.json"
ORDER_FILE = "order.npy"


@dataclass(frozen=True)
class SavedRun:
    """`held_out` are known words that training and calibration never saw. Its models run on `device`."""

    folder: Path
    settings: KG2VecSettings
    held_out: list[str]
    device: torch.device

    @classmethod
    def read(cls, folder: Path, device: torch.device) -> "SavedRun":
        saved = json.loads((folder / SETTINGS_FILE).read_text())
        return cls(folder, KG2VecSettings(**saved["settings"]), saved["held_out"], device)

    def write(self) -> None:
        about = {"settings": asdict(self.settings), "held_out": self.held_out}
        (self.folder / SETTINGS_FILE).write_text(json.dumps(about))

    @property
    def order(self) -> np.ndarray | None:
        """The table's rows by frequency, if the run found that the table is not in that order."""
        path = self.folder / ORDER_FILE
        return np.load(path) if path.exists() else None

    @property
    def is_paper(self) -> bool:
        return self.settings.preset == "paper"

    def paper_file(self, edges: bool) -> Path:
        """KG2Vec's weights. A default run has them too, as a baseline, if there were definitions to train on."""
        return self.folder / ("paper.safetensors" if edges else "paper-no-edges.safetensors")

    def paper_model(self, lexicon: Lexicon, known: Known, edges: bool = True) -> PaperModel:
        return PaperModel(lexicon, known, self.device, edges).load(self.paper_file(edges))

    def model(self, lexicon: Lexicon, known: Known) -> Method:
        """The model that answers for this run."""
        if self.is_paper:
            return self.paper_model(lexicon, known)
        return EvidenceModel.load(self.folder, lexicon, known, self.device)
