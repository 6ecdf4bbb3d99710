"""The model-written prompts of benchmarks/wordings, each with the answers that are accepted for it."""

import csv
import random
import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from lexigraph import Workspace
from lexigraph.index.terms.forms import same_answer
from lexigraph.ingest.corpus.formats.pubtator import with_mentions
from lexigraph.models.masked_words.evaluation.terms import HiddenTerm

SUBJECTS_A_WORDING = 8
LEAST_RELATIONS = 3
FACTS = """
MATCH (s:Word)-[:NAMES]->(:Concept)-[r:RELATED]->(:Concept)<-[:NAMES]-(o:Word)
RETURN DISTINCT s.text AS subject, r.relation AS relation, o.text AS object
"""
LOOK_UPS = {
    "@genes with ": """
        MATCH (a:Concept)-[:RELATED {relation: 'has_phenotype'}]->(:Concept {name: $name})
        RETURN a.name AS name""",
    "@phenotypes of ": """
        MATCH (:Concept {name: $name})-[:RELATED {relation: 'has_phenotype'}]->(:Concept)<-[:NAMES]-(w:Word)
        RETURN w.text AS name""",
}


class Prompt(NamedTuple):
    """`kind` is a manual's kind of question, or a fact's wording. A fact has its subject's `objects` by relation."""

    text: str
    answers: list[str]
    kind: str = ""
    objects: dict[str, set[str]] | None = None

    def accepts(self, answer: str) -> bool:
        """Exactly, but for case, joining punctuation, an article, a plural's s, brackets and a module's name."""
        return not _readings(answer).isdisjoint(map(_plain, self.answers))

    def is_in(self, passage: str) -> bool:
        return any(re.search(rf"(?<!\w){re.escape(answer)}s?(?!\w)", passage, re.IGNORECASE) for answer in self.answers)


def _plain(answer: str) -> str:
    return same_answer(re.sub(r"^(?:an?|the) |\(\)$", "", answer.strip(), flags=re.IGNORECASE)).removesuffix("s")


def _readings(answer: str) -> set[str]:
    return {_plain(answer), _plain(re.sub(r"^(?:[a-z_]+\.)+", "", answer))}


def rows_of(name: str) -> list[dict[str, str]]:
    with (Path(__file__).parent / f"wordings/{name}.tsv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def questions(workspace: Workspace, name: str, split: str) -> list[Prompt]:
    found = []
    for row in rows_of(name):
        answers = list(filter(None, row.get("answers", "").split("|")))
        for opening, query in LOOK_UPS.items():
            for answer in [answer for answer in answers if answer.startswith(opening)]:
                answers += [own["name"] for own in workspace.cypher(query, name=answer.removeprefix(opening))]
        if row["split"] == split:
            found.append(Prompt(row["sentence"], answers, row.get("kind", "")))
    return found


def facts(
    workspace: Workspace, name: str, split: str, subjects_a_wording: int = SUBJECTS_A_WORDING, lacking: int = 0
) -> list[Prompt]:
    """Each wording is asked of a few subjects that have its relation and two others, and of some `lacking` it."""
    known: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for row in workspace.cypher(FACTS, max_rows=5_000_000, timeout=600):
        known[row["subject"]][row["relation"]].add(row["object"])
    rng = random.Random(0)
    found = []
    for row in rows_of(name):
        subjects = sorted(word for word, own in known.items() if row["relation"] in own and len(own) >= LEAST_RELATIONS)
        others = sorted(word for word, own in known.items() if row["relation"] not in own) if lacking else []
        for wording in filter(None, row[split].split("|")):
            for subject in rng.sample(subjects, min(subjects_a_wording, len(subjects))) + rng.sample(
                others, min(lacking, len(others))
            ):
                text = " ".join({"X": subject, "Y": "[MASK]"}.get(word, word) for word in wording.split()) + "."
                found.append(Prompt(text, sorted(known[subject].get(row["relation"], ())), wording, known[subject]))
    return found


def running_text(pubtator: Path, one_in: int) -> list[Prompt]:
    """Sentences of abstracts, each with one of its marked mentions hidden."""
    hidden = [
        HiddenTerm(document.sentences, *mention, 0) for document, own in with_mentions(pubtator) for mention in own
    ]
    return [Prompt(term.gap(False).filled("[MASK]"), [term.answer]) for term in hidden[::one_in]]
