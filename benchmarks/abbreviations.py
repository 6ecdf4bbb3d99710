"""Abbreviations in the Ab3P records, beside Schwartz and Hearst's rule. Letter case is ignored.

python -m benchmarks.abbreviations DATA
"""

import argparse
import json
import re
from collections.abc import Callable
from pathlib import Path

from lexigraph.ingest.corpus.sentences import split_sentences
from lexigraph.text.abbreviations import find_abbreviations

Pair = tuple[str, str]


def schwartz_hearst(sentence: str) -> list[Pair]:
    pairs = []
    for bracket in re.finditer(r" \(([^()]+)\)", sentence):
        before = sentence[: bracket.start()].split()
        short = re.split(r"[,;] ", bracket[1])[0].strip()
        if len(short.split()) > 2 and before:
            words = short.split()
            short = before[-1]
        else:
            words = before
        if 2 <= len(short) <= 10 and short[0].isalnum() and any(map(str.isalpha, short)):
            reach = min(len(short) + 5, 2 * len(short))
            long = _shortest_long_form(short, " ".join(words[-reach:]))
            if len(long) > len(short) and short not in long.split():
                pairs.append((short, long))
    return pairs


def _shortest_long_form(short: str, text: str) -> str:
    lower = text.lower()
    at = len(lower)
    for number, letter in reversed(list(enumerate(filter(str.isalnum, short.lower())))):
        at = lower.rfind(letter, 0, at)
        while number == 0 and at > 0 and lower[at - 1].isalnum():
            at = lower.rfind(letter, 0, at)
        if at < 0:
            return ""
    return text[text.rfind(" ", 0, at) + 1 :]


def _scores(found: list[set[Pair]], gold: list[set[Pair]]) -> str:
    right = sum(len(ours & theirs) for ours, theirs in zip(found, gold, strict=True))
    wanted = sum(map(len, gold))
    return f"precision {right / sum(map(len, found)):.1%}, recall {right / wanted:.1%} of {wanted}"


def report(name: str, find: Callable[[str], list[Pair]], records: list[dict]) -> None:
    gold = [{(pair["short"].lower(), pair["long"].lower()) for pair in record["pairs"]} for record in records]
    found = []
    for record in records:
        pairs = [pair for sentence in split_sentences(record["text"]) for pair in find(sentence)]
        found.append({(short.lower(), long.lower()) for short, long in pairs})
    print(name)
    print("  even records, on which our rules were set:", _scores(found[::2], gold[::2]))
    print("  odd records:", _scores(found[1::2], gold[1::2]))
    print("  all records:", _scores(found, gold))
    print("  distinct pairs of all records:", _scores([set().union(*found)], [set().union(*gold)]))


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.abbreviations", description=__doc__)
    parser.add_argument("data", type=Path)
    lines = (parser.parse_args().data / "terms/abbreviations.jsonl").read_text(encoding="utf-8").splitlines()
    records = [json.loads(line) for line in lines]
    report("Ours", find_abbreviations, records)
    report("Schwartz and Hearst", schwartz_hearst, records)


if __name__ == "__main__":
    main()
