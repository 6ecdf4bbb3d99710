"""Reading a list of words as people type or paste one: a word a line, perhaps with a definition, or several a line."""

import re
from dataclasses import dataclass, field

_BULLET = re.compile(r"^(?:[-*•]|\d+[.)])\s+")
# A colon is a part of the word in "HP:0001251", "12:30", "std::map" and "https://...".
_BEFORE_A_DEFINITION = re.compile(r"(?<!:):(?![\d:/])")
# A comma is a part of the word in "2,4-D" and "1,000", and so is any comma between double quotes.
_WORD = re.compile(r'\s*"([^"]*)"\s*(?=[,;]|$)|((?:[^,;]|(?<=\d),(?=\d))+)')

_FIRST_CELL = re.compile(r'\s*(?:"([^"]*)"|((?:[^,;:\t]|(?<=\d),(?=\d))+))\s*[,;](?!(?<=\d,)\d)\s*(.+)')
_HEADER = re.compile(r'"?(words?|terms?)"?\s*[,;\t]\s*"?(definition|meaning|description|gloss)s?"?', re.IGNORECASE)
_READS_AS_A_DEFINITION = re.compile(r'"?(?:(?:an?|the|to) |(?:[^\s,;]+ ){3})\S', re.IGNORECASE)


@dataclass
class WordList:
    """`definitions` has each word once, in the list's order. `repeated` are the words that it had more than once.

    `split_lines` had several words, and `wordless_lines` only a definition. Both are numbers from 1.
    """

    definitions: dict[str, list[str]] = field(default_factory=dict)
    repeated: list[str] = field(default_factory=list)
    split_lines: list[int] = field(default_factory=list)
    wordless_lines: list[int] = field(default_factory=list)


def read(pasted: str) -> WordList:
    found = WordList()
    spellings: dict[str, str] = {}
    repeated: dict[str, None] = {}
    lines = [_BULLET.sub("", line.strip()) for line in pasted.splitlines()]
    is_a_table = _is_a_table(lines)
    for number, line in enumerate(lines, 1):
        words, definition = ([], "") if _HEADER.fullmatch(line) else _entry(line, is_a_table)
        if len(words) > 1:
            found.split_lines.append(number)
        elif definition and not words:
            found.wordless_lines.append(number)
        for word in words:
            first = spellings.setdefault(word.replace(" ", "_"), word)  # Its key in a vector file.
            if first in found.definitions:
                repeated[first] = None
            known = found.definitions.setdefault(first, [])
            if definition and definition not in known:
                known.append(definition)
    found.repeated = list(repeated)
    return found


def words_in(line: str) -> list[str]:
    """Those between commas or semicolons."""
    return [_tidy(quoted or bare) for quoted, bare in _WORD.findall(line) if (quoted or bare).strip()]


def _is_a_table(lines: list[str]) -> bool:
    """Whether the lines are a word and its definition each, with a comma between."""
    rests = [cells[3] for cells in map(_FIRST_CELL.fullmatch, lines) if cells]
    defining = [rest for rest in rests if _READS_AS_A_DEFINITION.match(rest)]
    return any(map(_HEADER.fullmatch, lines)) or 2 * len(defining) > len(rests)


def _entry(line: str, is_a_table: bool) -> tuple[list[str], str]:
    """A line's words and its definition. Before a tab stands a spreadsheet's cell, which is one word."""
    cells = _FIRST_CELL.fullmatch(line)
    if "\t" in line:
        cell, _, definition = line.partition("\t")
        words = [cell.strip().removesuffix(":")]
    elif cells and (is_a_table or _READS_AS_A_DEFINITION.match(cells[3])):
        words, definition = [cells[1] or cells[2] or ""], cells[3].strip('"')
    else:
        head, definition = [*_BEFORE_A_DEFINITION.split(line, maxsplit=1), ""][:2]
        words = words_in(head)
    return [_tidy(word) for word in words if word.strip()], _tidy(definition)


def _tidy(text: str) -> str:
    return " ".join(text.split())
