"""How some files were read into a corpus. A corpus keeps its readings, so that `sync` can repeat them."""

import glob
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from lexigraph.core.errors import require_choice
from lexigraph.ingest.corpus.formats.plain import LAYOUTS
from lexigraph.ingest.corpus.reader import Columns, Part, columns_among, find_parts
from lexigraph.ingest.files import files_in
from lexigraph.ingest.tally import Tally
from lexigraph.operations.locations import Location, lasting_location, resolve_corpus


@dataclass(frozen=True)
class Reading:
    paths: list[Location]
    dev: Location | None = None
    test: Location | None = None
    text_column: str | None = None
    id_column: str | None = None
    header: bool | None = None
    layout: str | None = None
    is_appended: bool = False

    @property
    def locations(self) -> list[Location]:
        return list(filter(None, [*self.paths, self.dev, self.test]))

    def parts(self, tally: Tally) -> list[Part]:
        """A file that is given as dev or test is never train, even if the corpus's folder has it."""
        if self.layout is not None:
            require_choice("layout", self.layout, LAYOUTS)
        files, _ = resolve_corpus(self.paths)
        held_out = {split: resolve_corpus([at])[0] for split, at in (("dev", self.dev), ("test", self.test)) if at}
        given = [file for found in held_out.values() for file in found]
        columns = columns_among([*files, *given], Columns(self.text_column, self.id_column, self.header))
        without = {file.resolve() for file in given if isinstance(file, Path)}
        parts = []
        for part in find_parts(files, columns, tally, without, self.layout):
            if part.split in held_out:
                tally.skip_file(f"replaced by the given {part.split} split", part.files[0].name)
            else:
                parts.append(part)
        for split, found in held_out.items():
            own = find_parts(found, columns, tally, layout=self.layout)
            parts += [replace(part, split=split, how=part.how + split) for part in own]
        return parts

    def keeping(self, locations: Iterable[Location | None]) -> "Reading":
        """With each of its locations replaced by the next of these, and without those that become None."""
        kept = dict(zip(self.locations, locations, strict=True))
        paths = list(filter(None, map(kept.get, self.paths)))
        return replace(self, paths=paths, dev=self.dev and kept[self.dev], test=self.test and kept[self.test])

    def present(self) -> "Reading":
        """Without the locations at which there is no file now."""
        return self.keeping(at if _has_files(at) else None for at in self.locations)

    def lasting(self) -> "Reading":
        """As it is recorded: with full paths, and without named sets and uploads."""
        return self.keeping(map(lasting_location, self.locations))


def _has_files(location: Location) -> bool:
    path = Path(location)
    if path.is_dir():
        return bool(files_in(path))
    return path.exists() or bool(glob.glob(str(path), recursive=True))  # noqa: PTH207


class Places:
    """Recorded locations. A file is in them if it is one of them, lies under one, or matches one as a glob."""

    def __init__(self, locations: Iterable[Location | None]) -> None:
        self._paths = {Path(location) for location in locations if location}
        self._globs = [str(path).replace("**/", "*") for path in self._paths if glob.has_magic(str(path))]

    def __contains__(self, file: str | None) -> bool:
        if file is None:
            return False
        is_under = not self._paths.isdisjoint([Path(file), *Path(file).parents])
        return is_under or any(fnmatchcase(file, pattern) for pattern in self._globs)
