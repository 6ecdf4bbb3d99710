"""A workspace's settings file, whose presence makes a folder a workspace."""

import json
import uuid
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from lexigraph.core.advice import Action, Message
from lexigraph.core.disk import sync
from lexigraph.core.errors import StoreError
from lexigraph.core.paths import SETTINGS_FILE
from lexigraph.store.integrity.damage import Damage, Damaged
from lexigraph.store.records import FORMAT_VERSION

FILE = SETTINGS_FILE
UNFINISHED = "lexigraph.json.creating"
"""The settings' name while the workspace is being created. It tells a half-made folder from a damaged one."""


class UnreadableSettings(Damaged):
    """The settings file is missing or damaged."""

    def __init__(self, folder: Path, problem: str) -> None:
        repair = Message("Write it again with ", Action("repair"), ".")
        super().__init__(Damage(str(folder / FILE), "the settings file", problem, repair))


@dataclass(frozen=True)
class Settings:
    """`id` is how a Neo4j database knows its workspace. A login is never stored."""

    format: int = FORMAT_VERSION
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    neo4j: str | None = None
    database: str | None = None

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            values = json.loads((folder / FILE).read_text())
            require_known_format(values["format"], folder)
            return cls(**values)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise UnreadableSettings(folder, f"cannot be read ({error})") from error

    def write(self, folder: Path, name: str = FILE) -> None:
        draft = folder / f"{FILE}.new"
        draft.write_text(json.dumps(asdict(self), indent=2))
        sync(draft)
        sync(draft.replace(folder / name))


def require_known_format(version: int, folder: Path) -> None:
    if version > FORMAT_VERSION:
        raise StoreError(
            f"`{folder}` has format {version}, and this Lexigraph reads up to format {FORMAT_VERSION}. "
            "Upgrade Lexigraph."
        )
