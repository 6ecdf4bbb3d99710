"""The one table of operations. Each gets bodies that may share a batch, and gives what `--json` prints for each."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from typing import Any

import lexigraph
from lexigraph import InputError, Setting, Workspace, replies
from lexigraph.service import bodies, limits


@dataclass(frozen=True)
class Operation:
    """Bodies that differ only in their `subject` may share a batch. The operations of one `lane` take turns."""

    name: str
    description: str
    body: type[bodies.Body]
    answer: Callable[[Workspace, list[Any]], list[Any]]
    lane: str
    subject: frozenset[str] = frozenset()


def _fill(workspace: Workspace, batch: list[bodies.Fill]) -> list[Any]:
    options = batch[0].model_dump(exclude={"text", "run"})
    answers = workspace.filler(batch[0].run).fill_all([body.text for body in batch], **options)
    return list(map(replies.of_filled, answers))


def _impute(workspace: Workspace, batch: list[bodies.Impute]) -> list[Any]:
    first = batch[0]
    asked = list(map(_requests, batch))
    model = workspace.imputer(first.space, first.run, first.vectors)
    answers = iter(model.impute_all([one for own in asked for one in own], top=first.top, refine=first.refine))
    return [list(map(replies.of_imputation, islice(answers, len(own)))) for own in asked]


def _requests(body: bodies.Impute) -> list[lexigraph.Request]:
    words = body.words if body.word is None else [body.word, *body.words]
    if not words:
        raise InputError("No word was given. Give ", Setting("word"), " or ", Setting("words"), ".")
    if (body.definition or body.examples) and len(words) > 1:
        raise InputError(f"A definition and examples describe one word, and {len(words)} were given.")
    examples = (body.examples,) if isinstance(body.examples, str) else tuple(body.examples)
    return [lexigraph.Request(word, body.definition, examples) for word in words]


def _annotate(workspace: Workspace, batch: list[bodies.Annotate]) -> list[Any]:
    marked = workspace.annotate_all([body.text for body in batch], **batch[0].model_dump(exclude={"text"}))
    return list(map(replies.of_annotated, marked))


def _search(workspace: Workspace, batch: list[bodies.Search]) -> list[Any]:
    return [workspace.search(**body.model_dump()) for body in batch]


def _similar(workspace: Workspace, batch: list[bodies.Similar]) -> list[Any]:
    space = workspace.field()
    nearest = space.same_as if batch[0].concepts else space.similar
    return list(nearest([body.text for body in batch], batch[0].top))


def _show(workspace: Workspace, batch: list[bodies.Show]) -> list[Any]:
    return [workspace.show(**body.model_dump()) for body in batch]


def _cypher(workspace: Workspace, batch: list[bodies.Cypher]) -> list[Any]:
    return [_rows(workspace, body) for body in batch]


def _rows(workspace: Workspace, body: bodies.Cypher) -> lexigraph.Rows:
    """A reply cannot say that it was cut, so it is cut only on request."""
    most = limits.MOST_ROWS if body.max_rows is None else body.max_rows
    rows = workspace.cypher(body.query, body.parameters, max_rows=most, timeout=body.timeout)
    if rows.truncated and body.max_rows is None:
        raise InputError(f"The result has over {most:,} rows. Add a LIMIT, or give ", Setting("max_rows"), ".")
    return rows


def _status(workspace: Workspace, batch: list[bodies.Body]) -> list[Any]:
    return [replies.of_status(workspace.status())] * len(batch)


_TEXT = frozenset({"text"})
OPERATIONS = (
    Operation(
        "fill",
        "Answer a question, or fill a [MASK], from the sources. Only an answer whose basis is `stated` is one that a "
        "source gives, and its evidence cites that source.",
        bodies.Fill,
        _fill,
        lane="fill",
        subject=_TEXT,
    ),
    Operation("search", "Find the passages, definitions and facts that fit a text.", bodies.Search, _search, "search"),
    Operation("show", "Look a term up: its definitions, names, parents and sentences.", bodies.Show, _show, "index"),
    Operation("annotate", "Mark the field's terms and concepts in a text.", bodies.Annotate, _annotate, "index", _TEXT),
    Operation("similar", "List the terms or concepts nearest to a text.", bodies.Similar, _similar, "vectors", _TEXT),
    Operation(
        "impute",
        "Give vectors to terms, with their neighbours and evidence.",
        bodies.Impute,
        _impute,
        lane="vectors",
        subject=frozenset({"word", "words", "definition", "examples"}),
    ),
    Operation("cypher", "Run a read-only Cypher query on the word graph.", bodies.Cypher, _cypher, "cypher"),
    Operation("status", "List the sources, the graph's size and the trained runs.", bodies.Body, _status, "status"),
)
