"""OWL's class expressions as plain links: "a sailboat is a boat that has part some sail" gives two."""

from collections.abc import Iterable, Iterator, Mapping

from lexigraph.core.errors import InputError

_OWL = "http://www.w3.org/2002/07/owl#"
_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
SUBCLASS_OF = "http://www.w3.org/2000/01/rdf-schema#subClassOf"
_MEMBERSHIPS = (SUBCLASS_OF, f"{_OWL}equivalentClass", f"{_RDF}type")
"""Only these say that what holds of their target holds of their subject."""
CLASS_PARTS = {f"{_OWL}{name}" for name in ("onProperty", "someValuesFrom", "hasValue", "intersectionOf")}
CLASS_PARTS |= {f"{_RDF}first", f"{_RDF}rest"}
# Real classes have a handful of parts. This stops a list or an expression that contains itself.
MOST_PARTS = 1_000

Link = tuple[str, str, str]
Structure = Mapping[str, Mapping[str, list[str]]]
"""The objects of each node, under the last part of a predicate of `CLASS_PARTS`."""


def stated_links(links: Iterable[Link], structure: Structure) -> Iterator[Link]:
    """Each link, with a target that is an intersection or a restriction replaced by what it says of the subject."""
    for subject, predicate, target in links:
        if predicate in _MEMBERSHIPS and (target in structure["intersectionOf"] or target in structure["onProperty"]):
            yield from _parts(subject, predicate, target, structure)
        else:
            yield subject, predicate, target


def _parts(subject: str, predicate: str, target: str, structure: Structure) -> Iterator[Link]:
    is_own_definition = target == subject
    pending = [(predicate, target, False)]  # The last says whether the node is a restriction's value.
    for count, (predicate, node, is_value) in enumerate(pending):
        if count > MOST_PARTS:
            raise _too_many(subject)
        is_expression = node.startswith("_:") or (is_own_definition and count == 0)
        values = structure["someValuesFrom"].get(node) or structure["hasValue"].get(node)
        if is_expression and node in structure["intersectionOf"]:
            each = SUBCLASS_OF if predicate == f"{_OWL}equivalentClass" else predicate
            members = _members(subject, structure["intersectionOf"][node][0], structure)
            pending += [(each, member, is_value) for member in members]
        elif values and node in structure["onProperty"] and not is_value:
            pending.append((structure["onProperty"][node][0], values[0], True))
        elif node != f"{_OWL}Thing":
            yield subject, predicate, node


def _members(subject: str, cell: str, structure: Structure) -> list[str]:
    """The items of an RDF list."""
    members: list[str] = []
    while cell in structure["first"]:
        members.append(structure["first"][cell][0])
        if len(members) > MOST_PARTS:
            raise _too_many(subject)
        cell = structure["rest"].get(cell, [""])[0]
    return members


def _too_many(subject: str) -> InputError:
    return InputError(f"the class `{subject}` has over {MOST_PARTS:,} parts, or contains itself")
