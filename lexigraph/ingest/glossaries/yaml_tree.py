"""YAML as a tree of text, within limits. Nothing is constructed or converted, so `no`, `on` and `1.10` stay text."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import yaml

from lexigraph.core.errors import InputError
from lexigraph.ingest.files import LONGEST_LINE, File, malformed, opened

# A document is held whole. An alias counts as all that it stands for, so aliases of aliases cannot multiply past these.
MOST_YAML_VALUES = 1_000_000
DEEPEST_YAML = 50
_PLAIN_TAGS = {"str", "int", "float", "bool", "null", "timestamp", "seq", "map", "omap", "pairs", "merge"}
_NULLS = ("", "~", "null", "Null", "NULL")


@dataclass(slots=True)
class Node:
    """A mapping's `children` are its keys and values in turn. The sizes count what aliases stand for."""

    shape: Literal["text", "list", "mapping"]
    line: int
    text: str = ""
    is_null: bool = False
    children: list["Node"] = field(default_factory=list)
    values: int = 1
    characters: int = 0
    depth: int = 1

    def pairs(self) -> list[tuple["Node", "Node"]]:
        """A mapping's keys and values, with repeated keys, then those that `<<` merges in."""
        own = []
        merged = []
        for key, value in zip(self.children[::2], self.children[1::2], strict=True):
            sources = value.children if value.shape == "list" else [value]
            if key.text == "<<" and all(source.shape == "mapping" for source in sources):
                merged += [pair for source in sources for pair in source.pairs()]
            else:
                own.append((key, value))
        keys = {key.text for key, _ in own}
        return own + [(key, value) for key, value in merged if key.text not in keys]


def yaml_documents(path: File) -> Iterator[Node]:
    with opened(path) as file, io.TextIOWrapper(file, "utf-8-sig") as stream:
        text = stream.read(LONGEST_LINE + 1)
    if len(text) > LONGEST_LINE:
        raise _too_large(path, text.count("\n") + 1)
    try:
        yield from _Builder(path).documents(yaml.parse(text, yaml.CBaseLoader))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = "; text with a colon needs quotes" if "mapping values" in str(error.problem) else ""
        raise malformed(path, line, f"not valid YAML ({error.problem}{hint})") from error
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise malformed(path, line, f"not valid YAML ({error.reason})") from error


def json_tree(path: File, value: Any, depth: int = 1) -> Node:
    """Parsed JSON as the same kind of tree. Its values have no lines of their own."""
    if depth > DEEPEST_YAML:
        raise malformed(path, 1, f"JSON is nested more than {DEEPEST_YAML} deep")
    if isinstance(value, dict):
        return Node(
            "mapping", 1, children=[json_tree(path, part, depth + 1) for pair in value.items() for part in pair]
        )
    if isinstance(value, list):
        return Node("list", 1, children=[json_tree(path, item, depth + 1) for item in value])
    return Node("text", 1, str(value), is_null=value is None)


class _Builder:
    def __init__(self, path: File) -> None:
        self._path = path
        self._anchors: dict[str, Node] = {}
        self._open: list[tuple[Node, str | None]] = []  # The lists and mappings that have not ended, and their anchors.
        self._values = 0
        self._characters = 0

    def documents(self, events: Iterator[Any]) -> Iterator[Node]:
        for event in events:
            node = self._finished_by(event)
            if node is None:
                continue
            if not self._open:
                yield node
                continue
            parent, _ = self._open[-1]
            parent.children.append(node)
            parent.values += node.values
            parent.characters += node.characters
            parent.depth = max(parent.depth, node.depth + 1)

    def _finished_by(self, event: Any) -> Node | None:
        line = event.start_mark.line + 1
        tag = getattr(event, "tag", None)
        if tag not in (None, "!") and tag.removeprefix("tag:yaml.org,2002:") not in _PLAIN_TAGS:
            raise malformed(self._path, line, f"the tag `{tag[:80]}` is not plain data")
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise malformed(self._path, line, f"no finished value has the anchor `{event.anchor}`")
            return self._counted(self._anchors[event.anchor], line)
        if isinstance(event, yaml.CollectionStartEvent):
            node = Node("mapping" if isinstance(event, yaml.MappingStartEvent) else "list", line)
            self._open.append((self._counted(node, line), event.anchor))
            return None
        if isinstance(event, yaml.CollectionEndEvent):
            node, anchor = self._open.pop()
        elif isinstance(event, yaml.ScalarEvent):
            is_null = event.value in _NULLS and not event.style
            node = self._counted(Node("text", line, event.value, is_null, characters=len(event.value)), line)
            anchor = event.anchor
        else:
            return None
        if anchor:
            self._anchors[anchor] = node
        return node

    def _counted(self, node: Node, line: int) -> Node:
        self._values += node.values
        self._characters += node.characters
        if self._values > MOST_YAML_VALUES or self._characters > LONGEST_LINE:
            raise _too_large(self._path, line)
        if len(self._open) + node.depth > DEEPEST_YAML:
            raise malformed(self._path, line, f"YAML is nested more than {DEEPEST_YAML} deep")
        return node


def _too_large(path: File, line: int) -> InputError:
    size = f"{MOST_YAML_VALUES:,} values or {LONGEST_LINE:,} characters"
    return InputError(f"`{path}` has over {size} by line {line}, counting what aliases stand for. Use JSON Lines.")
