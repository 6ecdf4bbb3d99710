"""Adding likely concepts to what has none: suggestions for terms, and inferred tags."""

import logging
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from lexigraph.core.advice import Message
from lexigraph.core.errors import InputError, ModelError
from lexigraph.core.fetched import LOOKED_UP
from lexigraph.index.tagger import Annotated
from lexigraph.operations.status import name_sources
from lexigraph.store.storage import Storage

if TYPE_CHECKING:
    from lexigraph.models.field.space import FieldSpace

log = logging.getLogger(__name__)

SYNONYMS_SUGGESTED = 3
PARENTS_SUGGESTED = 5
LEAST_SUGGESTED = 0.01
LEAST_INFERRED = 0.5


def with_links(storage: Storage, load: Callable[[], "FieldSpace"], found: list[Any]) -> list[Any]:
    """Of some terms or their pages, those that name no concept get more `suggestions`, if the field has concepts."""
    asked = [at for at, one in enumerate(found) if not one.concepts]
    naming = storage.read(lambda now: name_sources(now.catalog.sources()).keys() - {*now.index.dictionaries, LOOKED_UP})
    if not (asked and naming):
        return found
    terms = [found[at].term for at in asked]
    try:
        space = load()
        links = zip(
            asked, space.same_as(terms, SYNONYMS_SUGGESTED), space.parents(terms, PARENTS_SUGGESTED), strict=True
        )
    except (ModelError, InputError) as error:
        log.warning(Message("No synonym or parent is suggested. ", *error.message.parts))
        return found
    found = list(found)
    for at, *matches in links:
        same_as, parents = ([match for match in own if match.score >= LEAST_SUGGESTED] for own in matches)
        found[at] = replace(found[at], suggestions=replace(found[at].suggestions, same_as=same_as, parents=parents))
    return found


def infer_concepts(space: "FieldSpace", marked: list[Annotated]) -> None:
    """A mention with no concept gets the one that it more likely names than not."""
    spans = [span for one in marked for span in one.mentions if not span.concepts]
    names = list(dict.fromkeys(span.long_form or span.term for span in spans))
    best = {name: own[0] for name, own in zip(names, space.same_as(names, 1), strict=True) if own}
    for span in spans:
        match = best.get(span.long_form or span.term)
        if match and match.score >= LEAST_INFERRED:
            span.concepts, span.inferred = (match.concept,), match.score
