"""Files of prompts: a user's own, hypernym cloze (Ravichander et al.) and Ettinger's CPRAG, ROLE and NEG."""

import re
from collections.abc import Iterator
from pathlib import Path

from lexigraph.core.errors import InputError
from lexigraph.ingest.files import empty, existing, malformed, read_lines
from lexigraph.ingest.tables.reader import open_table
from lexigraph.text.pieces import MASK

Probe = tuple[str, list[str], list[str]]
_COLUMNS = ("context", "context_s1", "context_s2", "context_aff", "context_neg", "expected", "prompt", "answer")


def read_gapped_lines(path: str | Path) -> list[str]:
    """The lines of a file that are not blank, each with a mask or a question mark."""
    numbered = [(number, line.strip()) for number, line in enumerate(read_lines(path, as_they_are=True), 1)]
    for number, line in numbered:
        if line and not MASK.search(line) and "?" not in line:
            raise malformed(
                Path(path),
                number,
                f"`{line[:60]}` has 0 masks. Write [MASK] for a word to predict, or end a question with ?",
            )
    return [line for _, line in numbered if line]


def read_probes(path: str | Path) -> list[Probe]:
    """(prompt, right answers, wrong answers). A prompt without a mask gets one at its end, and a full stop."""
    table = open_table(existing(path), _COLUMNS, needed=2)
    if table is None:
        raise empty(Path(path), "probes")
    header = table.header
    if not header and table.width == 2:
        header = ["prompt", "answer"]
    rows = (dict(zip(header, cells, strict=False)) for _, cells in table.rows())
    try:
        return [probe for row in rows for probe in _probes(row)]
    except KeyError as error:
        raise InputError(
            f"`{path}` is not a cloze probe. Give it two columns, a prompt with [MASK] and its answer, "
            "or use one of Ettinger's CPRAG, ROLE and NEG files."
        ) from error


def _probes(row: dict[str, str]) -> Iterator[Probe]:
    if "context_aff" in row:
        for own, other in (("aff", "neg"), ("neg", "aff")):
            answer = row[f"target_{own}"]
            context = row[f"context_{own}"].replace("(a|an)", "an" if answer[:1] in "aeiou" else "a")
            yield _prompt(context), [answer], [row[f"target_{other}"]]
    elif "context_s1" in row:
        wrong = [row["within_category"], row["between_category"]]
        yield _prompt(f"{row['context_s1']} {row['context_s2']}"), [row["expected"]], wrong
    elif "context" in row:
        first_words = [answer.split()[0] for answer in row["expected"].split("|") if answer.strip()]
        yield _prompt(row["context"]), first_words, []
    else:
        yield _prompt(row["prompt"]), row["answer"].split("|"), []


def _prompt(text: str) -> str:
    text = text if re.search(MASK, text) else f"{text} [MASK]"
    return text if text.endswith((".", "!", "?")) else f"{text}."
