"""`add`: telling what kind of source each path is, and under which name it comes in."""

import logging
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from lexigraph.core.advice import Message, Setting
from lexigraph.core.errors import InputError, require_choice
from lexigraph.core.paths import user_path
from lexigraph.ingest.detect import KINDS, PLAIN, Guess, detect, names_a_glossary, other_kind
from lexigraph.ingest.files import File, existing, files_in, is_a_by_product, is_about, name_in, stem, suffix
from lexigraph.ingest.glossaries.documents import is_a_glossary
from lexigraph.ingest.graphs.kgx import node_and_edge_files
from lexigraph.ingest.graphs.wordnet import is_wordnet
from lexigraph.operations.corpus.readings import Places
from lexigraph.operations.locations import Location, default_name, is_model, lasting_location, paths_of
from lexigraph.store.records import Source

log = logging.getLogger(__name__)

Ask = Callable[[str, str | None], str]
"""Given a path and the kind that it looks most like, if any, says which kind it is."""

_NAMED_SETS = {
    "triples": ("wordnet", "wn18"),
    "definitions": ("wiktionary",),
    "vectors": ("glove", "numberbatch"),
    "corpus": ("cola", "sst2", "brown"),
}


@dataclass(frozen=True)
class Added:
    """Some `paths` were taken for `what`, a source of this `kind`. It has its `source`, or else its `failure`.

    `action` is `ingest`, or for paths that the source `name` already has, `sync` or `append`.
    `options` are further arguments of that kind's ingest.
    """

    paths: list[str]
    kind: str
    what: str
    name: str = ""
    action: str = "ingest"
    source: Source | None = None
    failure: Message | None = None
    options: dict[str, Any] = field(default_factory=dict)


def plan(
    locations: Sequence[Location], kind: str | None, name: str | None, ask: Ask | None, known: dict[str, Source]
) -> list[Added]:
    """Corpora come last, so that their terms are matched with all the names. Loose documents make one corpus."""
    if not locations:
        raise InputError("Nothing was given. Give one or more files or folders.")
    if kind is not None:
        require_choice("kind", kind, KINDS)
    distinct = list(dict.fromkeys(map(str, locations)))
    distinct = _without_node_tables(distinct) if kind in (None, "triples") else distinct
    strays = {one: what for one in distinct if kind is None and (what := _as_a_stray(one))}
    if len(strays) == len(distinct):
        path, what = next(iter(strays.items()))
        raise InputError(f"`{path}` is {what}, which is no kind of source. Check that it is the right file.")
    for path, what in strays.items():
        log.warning("`%s` is %s, which is no kind of source. It was skipped.", path, what)
    found = [one for location in distinct if location not in strays for one in _sources_at(location, kind, ask)]
    found = [_placed(one, known) for one in found] if name is None else found
    loose = [one for one in found if one.kind == "corpus" and not one.name and user_path(one.paths[0]).is_file()]
    if len(loose) > 1:
        together = Added([one.paths[0] for one in loose], "corpus", f"{len(loose):,} files of documents")
        found = [*(one for one in found if one not in loose), together]
    if name is not None and len(found) > 1:
        raise InputError(f"These are {len(found)} sources, and ", Setting("name"), " can name only one.")
    named: list[Added] = []
    for one in sorted(found, key=lambda one: list(_NAMED_SETS).index(one.kind)):
        taken = {*known, *(other.name for other in named)}
        named.append(replace(one, name=one.name or name or _free_name(one, taken)))
    return named


def _without_node_tables(locations: list[str]) -> list[str]:
    """A table of edges is read with the table of nodes beside it."""
    files = {one: user_path(one) for one in locations if user_path(one).is_file()}
    halves = {one: node_and_edge_files(file) for one, file in files.items()}
    nodes = {one for one, (own, edges) in halves.items() if files[one] in own and set(edges) & set(files.values())}
    return [one for one in locations if one not in nodes]


def _as_a_stray(location: str) -> str | None:
    """What a file is, if that is no kind of source."""
    path = existing(location) if user_path(location).is_file() else None
    guess = detect(path) if path and not path.is_dir() else None
    return guess.what if guess and guess.kind is None else None


def _sources_at(location: str, kind: str | None, ask: Ask | None) -> list[Added]:
    if kind is not None:
        return [Added([location], kind, KINDS[kind])]
    if not user_path(location).exists():
        for own, names in _NAMED_SETS.items():
            if location.lower() in names:
                return [Added([location], own, "a published set")]
    path = existing(location)
    if not path.is_dir():
        guess = _sure_guess(path, ask)
        return [Added([location], str(guess.kind), guess.what)]
    if is_wordnet(path) or is_model(Path(location)):
        return [Added([location], *(("triples", "WordNet") if is_wordnet(path) else ("vectors", "a model's vectors")))]
    files = [file for file in files_in(path) if not is_about(file) and not is_a_by_product(name_in(path, file))]
    if names_a_glossary(stem(path)):
        return [Added([location], "definitions", "a glossary")]
    nodes, edges = node_and_edge_files(path)
    if edges and len(nodes) + len(edges) == len(files):
        return [Added([location], "triples", "tables of nodes and edges")]
    strays = {file: guess for file in files for guess, is_sure in [other_kind(file, "corpus")] if guess and is_sure}
    others = {file: guess for file, guess in strays.items() if guess.kind}
    kinds = {guess.kind for guess in others.values()}
    if len(strays) == len(files) and (kinds == {"definitions"} or any(stem(file) == "train" for file in others)):
        return [Added([location], str(kinds.pop()), "a folder of tables")]
    found = [
        Added([str(file)], str(guess.kind), guess.what) for file, guess in others.items() if isinstance(file, Path)
    ]
    glossaries = [file for file in files if isinstance(file, Path) and is_a_glossary(file, reads_title=False)]
    found += [Added([str(file)], "definitions", "a glossary") for file in glossaries if file not in others]
    has_documents = len(strays) < len(files) or not found
    return [*found, *[Added([location], "corpus", "a folder of documents")] * has_documents]


def _sure_guess(path: File, ask: Ask | None) -> Guess:
    if is_a_glossary(path):
        return Guess("a glossary", "definitions")
    guess = detect(path)
    if guess and guess.is_sure:
        return guess
    if suffix(path) in PLAIN and not (guess and guess.is_table):
        return Guess("running text", "corpus")
    if ask is None:
        likely = f"It may be {guess.what}. " if guess else ""
        problem = f"It is not clear what `{path}` is. {likely}Say which with "
        raise InputError(problem, Setting("kind"), f": {', '.join(KINDS)}.")
    kind = ask(str(path), guess.kind if guess else None)
    require_choice("kind", kind, KINDS)
    return Guess(KINDS[kind], kind)


def _placed(one: Added, known: dict[str, Source]) -> Added:
    """A path that a source came from is read again, and a file in a corpus's folder joins that corpus."""
    at = lasting_location(one.paths[0])
    for source in (source for source in known.values() if source.kind == one.kind):
        readings = source.details.get("readings") or [source.details.get("reading") or {"paths": []}]
        followed = [path for reading in readings for path in reading["paths"]]
        if at in Places(followed):
            action = "append" if one.kind == "corpus" and at not in followed else "sync"
            return replace(one, name=source.name, action=action)
        if paths_of(*one.paths) == source.details.get("paths"):
            return replace(one, name=source.name)
    return one


def _free_name(one: Added, taken: set[str]) -> str:
    """The path's own name, or else with its folder's in front, or else with a number."""
    path = Path(os.path.commonpath([user_path(path).absolute() for path in one.paths]))
    own = default_name(path) if path.exists() else path.name.lower()
    choices = [own, f"{path.parent.name}-{own}", *(f"{own}-{number}" for number in range(2, len(taken) + 2))]
    return next(choice for choice in choices if choice not in taken)
