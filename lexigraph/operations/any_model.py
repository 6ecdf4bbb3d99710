"""Training and loading a model of any registered kind."""

import logging
import threading
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from lexigraph.core.warned import collecting_warnings
from lexigraph.operations import runs
from lexigraph.operations.kinds import ModelKind, find_kind, require_settings_of
from lexigraph.operations.naming import source_files
from lexigraph.operations.status import why_stale
from lexigraph.store.storage import Snapshot, Storage
from lexigraph.text.hub import DEFAULT_BASE

log = logging.getLogger(__name__)

_UNTRAINED = "no run"


@dataclass(frozen=True)
class _Loaded:
    """A model, with the run's folder and what else it was loaded with."""

    model: Any
    folder: Path
    state: object


class Models:
    """A workspace's models. The last one of each kind stays loaded, and threads share it."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._loaded: dict[str, _Loaded] = {}
        self._loading = threading.Lock()

    def train(self, kind_name: str, given: dict[str, Any]) -> Any:
        kind = find_kind(kind_name)
        require_settings_of(kind, given)
        settings = dict(given)
        source = settings.pop(kind.trains_on or "", None)
        with collecting_warnings():
            run = import_module(kind.module).train(self._storage, source, settings)
        return self.load(kind.name, run, device=settings.get("device", "auto"))

    def load(self, kind_name: str, run: str | None, source: str | None = None, device: str = "auto") -> Any:
        kind = find_kind(kind_name)
        with self._loading:
            loaded = self._storage.read(lambda now: self._reuse_or_load(now, kind, run, source, device))
            self._loaded[kind.name] = loaded
        return loaded.model

    def filler(self, run: str | None, device: str) -> Any:
        """A masked-word run if there is one, and otherwise the base model of the newest corpus."""
        from lexigraph.models.masked_words.answering import UntrainedFiller

        runs_here, sources = self._storage.read(lambda now: (now.catalog.runs(), now.catalog.sources()))
        if run or any(own.kind == "mgbert" for own in runs_here.values()):
            return self.load("mgbert", run, device=device)
        bases = [source.details["base"] for source in sources.values() if source.kind == "corpus"]
        base = bases[-1] if bases else DEFAULT_BASE
        with self._loading:
            last = self._loaded.get(_UNTRAINED)
            if last is None or last.state != (base, device):
                last = _Loaded(UntrainedFiller(base, self._storage.read_index, device), Path(), (base, device))
            self._loaded[_UNTRAINED] = last
        return last.model

    def unload(self) -> None:
        self._loaded.clear()

    def _reuse_or_load(
        self, now: Snapshot, kind: ModelKind, name: str | None, source: str | None, device: str
    ) -> _Loaded:
        run = runs.pick_run(now, kind.name, name, source)
        folder = now.folder("runs", run.name)
        stale = why_stale(run, now.catalog.sources(), now.state.edits)
        state = (device, stale, source_files(now) if kind.trains_on == "vectors" else None)
        last = self._loaded.get(kind.name)
        if last and last.folder == folder and last.state == state:
            return last
        if stale:
            log.warning("The run `%s` is stale: %s since it was trained.", run.name, stale)
        model = import_module(kind.module).load(self._storage, now, run.name)
        if device != "auto":
            model = model.on(device)
        return _Loaded(model, folder, state)
