"""LaTeX's prose, with the entries of the `glossaries` and `acronym` packages as terms and their definitions."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from lexigraph.core.blocks import HEADING, PARAGRAPH, TERM, Block
from lexigraph.core.errors import InputError
from lexigraph.ingest.corpus.documents import Document
from lexigraph.ingest.corpus.formats.whole import titled, whole_text
from lexigraph.ingest.corpus.sentences import split_prose
from lexigraph.ingest.files import File

LARGEST_LATEX_MB = 4  # The parser is pure Python.

# pylatexenc gives plain text. A paragraph that begins with one of these characters is of that kind.
_HEADING, _TERM, _DEFINITION = "\ufdd3\ufdd4\ufdd5"
_KINDS = {_HEADING: (HEADING, 1), _TERM: (TERM, 0), _DEFINITION: (PARAGRAPH, 1)}
_INSIDE_BRACES = {ord(","): "\ufdd6", ord("="): "\ufdd7"}
_AS_WRITTEN = {ord(mark): sign for sign, mark in _INSIDE_BRACES.items()}
_REFERENCES = ("gls", "Gls", "glspl", "Glspl", "acrshort", "acrlong", "acrfull", "ac", "acs", "acl")


def read(path: File, name: str) -> Iterator[Document]:
    source = whole_text(path, "LaTeX", LARGEST_LATEX_MB)
    writer, macros = _contexts()
    try:
        text = writer.latex_to_text(source, latex_context=macros)
    except (RecursionError, LookupError, AttributeError, TypeError, ValueError) as error:
        raise InputError(f"`{path}` is not LaTeX that can be read. Check its braces.") from error
    blocks = []
    for paragraph in filter(None, map(str.strip, re.split(r"\n\s*\n", text))):
        kind, level = _KINDS.get(paragraph[0], (PARAGRAPH, 0))
        blocks.append(Block(kind, split_prose(paragraph.lstrip("".join(_KINDS))), level))
    return titled(name, next((block.text for block in blocks if block.kind == HEADING), None), blocks)


@cache
def _contexts() -> tuple[Any, Any]:
    """What writes text, and what parses the macros. Each macro has the arguments that it takes, and its text."""
    from pylatexenc import latex2text, latexwalker, macrospec

    own = {
        "newglossaryentry": ("{{", _entry),
        "longnewglossaryentry": ("{{{", _entry),
        **dict.fromkeys(("newacronym", "newabbreviation"), ("[{{{", _acronym)),
        **dict.fromkeys(("acro", "acrodef"), ("{[{", _acronym)),
        **dict.fromkeys(("chapter", "section", "subsection", "subsubsection"), ("*[{", _heading)),
        **dict.fromkeys(_REFERENCES, ("*[{", _reference)),
        "item": ("[", _item),
    }
    parsing = latexwalker.get_default_latex_context_db()
    parsing.add_context_category("own", [macrospec.MacroSpec(name, own[name][0]) for name in own], prepend=True)
    writing = latex2text.get_default_latex_context_db()
    writing.add_context_category("own", [latex2text.MacroTextSpec(name, own[name][1]) for name in own], prepend=True)
    return latex2text.LatexNodes2Text(writing, strict_latex_spaces=True), parsing


# pylatexenc passes its writer to a function that has the parameter `l2tobj`.
def _arguments(node: Any, l2tobj: Any) -> list[str]:
    return [l2tobj.node_to_text(argument) for argument in node.nodeargd.argnlist if argument]


def _defined(term: str, definition: str) -> str:
    return f"\n\n{_TERM}{' '.join(term.split())}\n\n{_DEFINITION}{' '.join(definition.split())}\n\n"


def _entry(node: Any, l2tobj: Any) -> str:
    """Its second argument is `name=..., description={...}`."""
    label, _, *description = _arguments(node, l2tobj)
    parts = [(part, l2tobj.node_to_text(part)) for part in node.nodeargd.argnlist[1].nodelist]
    options = "".join(text if hasattr(part, "chars") else text.translate(_INSIDE_BRACES) for part, text in parts)
    pairs = (option.partition("=") for option in options.split(","))
    fields = {key.strip(): value.translate(_AS_WRITTEN) for key, _, value in pairs}
    return _defined(fields.get("name", label), "".join(description) or fields.get("description", ""))


def _acronym(node: Any, l2tobj: Any) -> str:
    return _defined(*_arguments(node, l2tobj)[-2:])


def _heading(node: Any, l2tobj: Any) -> str:
    return f"\n\n{_HEADING}{_arguments(node, l2tobj)[-1]}\n\n"


def _reference(node: Any, l2tobj: Any) -> str:
    return _arguments(node, l2tobj)[-1] + "s" * node.macroname.endswith("pl")


def _item(node: Any, l2tobj: Any) -> str:
    label = _arguments(node, l2tobj)
    return _defined(label[0], "").rstrip() if label else "\n\n"
