"""The field's space in a workspace, and the runs that tune its encoder."""

import shutil
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from lexigraph.core.disk import scratch_folder
from lexigraph.core.paths import writing_output
from lexigraph.core.schema import READ_EDGES
from lexigraph.index.field import FieldConcepts, outside_the_field
from lexigraph.models.device import find_device
from lexigraph.models.field.encoder import KeptVectors, shared_encoder
from lexigraph.models.field.settings import EncoderSettings
from lexigraph.models.field.space import FieldSpace, field_concepts
from lexigraph.models.field.tuning import tune
from lexigraph.models.imputation.imputer import Imputer
from lexigraph.models.imputation.settings import DEFAULT_ENCODER
from lexigraph.models.report import Report
from lexigraph.operations import runs
from lexigraph.operations.naming import source_files
from lexigraph.operations.status import name_sources
from lexigraph.store.cache import CACHE, ENCODED
from lexigraph.store.integrity.checksums import RECORD
from lexigraph.store.storage import Snapshot, Storage

KIND = "encoder"


@dataclass(frozen=True)
class TunedEncoder:
    name: str
    report: Report
    folder: Path

    def on(self, device: str) -> "TunedEncoder":
        """Only the field's space runs it, and that has its own device."""
        return self

    def save(self, folder: str | Path) -> None:
        """Write a folder that sentence-transformers loads. It holds no text."""
        with writing_output(folder) as draft:
            shutil.copytree(self.folder, draft, ignore=shutil.ignore_patterns(RECORD))


def train(storage: Storage, _: None, options: dict[str, Any]) -> str:
    settings = EncoderSettings(**options)

    def read(now: Snapshot) -> tuple[FieldConcepts, runs.Inputs]:
        sources = name_sources(now.catalog.sources()).keys() - outside_the_field(now.index.graph(READ_EDGES))
        return field_concepts(now.index), runs.Inputs.of(now, sources, KIND)

    concepts, inputs = storage.read(read)
    with scratch_folder() as draft:
        return runs.record(storage, KIND, draft, asdict(settings), inputs, tune(concepts, settings, draft))


def load(storage: Storage, now: Snapshot, name: str) -> TunedEncoder:
    return TunedEncoder(name, runs.report_of(now.catalog.runs()[name]), now.folder("runs", name))


def field_space(storage: Storage, run: str | None, imputer_of: Callable[[str], Imputer], device: str) -> FieldSpace:
    """With the newest encoder that won and the newest evidence network whose table is there, or with the named run."""

    def choose(now: Snapshot) -> tuple[str, str | None, list[tuple[str, str]]]:
        every, sources = now.catalog.runs(), now.catalog.sources()
        encoders = [own.name for own in every.values() if own.kind == KIND and own.details["used"]]
        networks = []
        for own in (own for own in every.values() if own.kind == "kg2vec" and own.settings["preset"] != "paper"):
            table = sources.get(own.settings["vectors"])
            networks += [own.name] if table and table.fingerprint == own.sources[table.name] else []
        if run:
            kind = KIND if run in every and every[run].kind == KIND else "kg2vec"
            (encoders if kind == KIND else networks).append(runs.pick_run(now, kind, run).name)
        encoder = str(now.folder("runs", encoders[-1])) if encoders else DEFAULT_ENCODER
        return encoder, networks[-1] if networks else None, source_files(now)

    encoder, network, protected = storage.read(choose)
    kept = KeptVectors(shared_encoder(encoder, find_device(device)), storage.path / CACHE / ENCODED)
    return FieldSpace(storage.read_index, kept, imputer_of(network) if network else None, protected)
