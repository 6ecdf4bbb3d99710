"""A damaged file, and what its user can do about it."""

from collections.abc import Sequence
from dataclasses import dataclass

from lexigraph.core.advice import Action, Message, Part
from lexigraph.core.errors import StoreError
from lexigraph.store.corpus_files import FROM_THE_TEXT
from lexigraph.store.integrity.checksums import Fault
from lexigraph.store.records import Run, Source


@dataclass(frozen=True)
class Damage:
    """The file at `path` has `problem`. `part` is what it belongs to, such as the graph or a run."""

    path: str
    part: str
    problem: str
    repair: Message

    @property
    def message(self) -> Message:
        subject = self.part[0].upper() + self.part[1:]
        return Message(f"{subject} is damaged: `{self.path}` {self.problem}. ", *self.repair.parts)


class Damaged(StoreError):
    """A stored file is not as it was written."""

    def __init__(self, damage: Damage) -> None:
        super().__init__(*damage.message.parts)
        self.damage = damage


def require_none(damages: Sequence[Damage]) -> None:
    if damages:
        raise Damaged(damages[0])


def _damage(fault: Fault, part: str, *repair: Part) -> Damage:
    return Damage(str(fault.path), part, fault.problem, Message(*repair))


def beyond_repair(fault: Fault, part: str) -> Damage:
    """The graph and the catalog cannot be made again from the rest."""
    advice = "Put it back from a backup, or load a dump into a new workspace with "
    return _damage(fault, part, advice, Action("restore"), ". With neither, ingest your sources into a new workspace.")


def dispensable(fault: Fault, part: str) -> Damage:
    return _damage(fault, part, "Nothing is lost. Clear it with ", Action("repair"), ".")


def of_run(fault: Fault, run: Run) -> Damage:
    train = Action(f"train {run.kind}")
    advice = "Put the file back from a backup, or delete the run with "
    return _damage(fault, f"the run `{run.name}`", advice, Action("remove"), " and make a new one with ", train, ".")


def of_source(fault: Fault, source: Source) -> Damage:
    part = f"the source `{source.name}`"
    if source.kind == "corpus" and fault.path.name in FROM_THE_TEXT:
        return _damage(fault, part, "Find its terms again with ", Action("link"), ".")
    if source.kind == "link":
        return _damage(fault, part, "Compute it again with ", Action("link"), ".")
    ingest = Action(f"ingest {source.kind}")
    return _damage(fault, part, f"Add {source.origin} again under the same name, with ", ingest, ".")
