"""Linking a PubTator file's mentions to concepts: python -m benchmarks.linking WORKSPACE PUBTATOR

The workspace has MEDIC. A match is right if it has one of the annotators' ids, as its own or as a cross-reference.
Each abstract's short forms are spelled out, for every side. With a corpus in the workspace, `annotate` is scored too.
"""

import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from scipy import sparse

from lexigraph import Workspace
from lexigraph.models.field.concepts import Asked
from lexigraph.models.field.evaluation import area_under_curve
from lexigraph.models.intervals import mean_interval
from lexigraph.text.abbreviations import find_abbreviations


def read(path: Path) -> tuple[dict[str, str], list[tuple[str, int, int, set[str]]]]:
    """Each abstract, and each mention as its abstract's id, its start, its end and its concepts' codes."""
    texts: dict[str, str] = {}
    mentions = []
    for line in filter(None, path.read_text().splitlines()):
        if passage := re.fullmatch(r"(\d+)\|[ta]\|(.*)", line):
            texts[passage[1]] = f"{texts[passage[1]]} {passage[2]}" if passage[1] in texts else passage[2]
        else:
            pmid, start, end, _, _, ids = line.split("\t")
            mentions.append((pmid, int(start), int(end), set(map(code, re.split(r"[|+]", ids)))))
    return texts, mentions


def code(key: str) -> str:
    return key.strip().rpartition(":")[2]


def spelled_out(mention: str, abstract: str) -> str:
    for short, long in dict(reversed(find_abbreviations(abstract))).items():
        mention = re.sub(rf"(?<![\w(]){re.escape(short)}(?!\w)", lambda _, long=long: long, mention)
    return mention


def by_letters(asked: list[str], names: list[str]) -> np.ndarray:
    """The nearest name by TF-IDF of letter trigrams."""
    columns: dict[str, int] = {}
    cells = Counter(
        (row, columns.setdefault(text[at : at + 3], len(columns)))
        for row, text in enumerate(f" {text.lower()} " for text in (*names, *asked))
        for at in range(len(text) - 2)
    )
    counts = sparse.csr_array((list(cells.values()), tuple(zip(*cells, strict=True))), dtype=np.float32)
    weights = counts.multiply(np.log(len(names) / (1 + (counts[: len(names)] > 0).sum(axis=0)))).tocsr()
    weights = weights.multiply(1 / np.sqrt(weights.power(2).sum(axis=1))[:, None]).tocsr()
    return np.array([(weights[: len(names)] @ row).argmax() for row in weights[len(names) :].toarray()])


with Workspace(sys.argv[1]) as workspace:
    abstracts, gold = read(Path(sys.argv[2]))
    codes = defaultdict(set)
    for row in workspace.cypher("MATCH (c:Concept)-[:XREF]->(x) RETURN c.id AS own, x.id AS other", max_rows=10**6):
        codes[row["own"]].add(code(row["other"]))

    def is_right(concept: str, wanted: set[str]) -> bool:
        return not wanted.isdisjoint({code(concept), *codes[concept]})

    asked = [spelled_out(abstracts[pmid][start:end], abstracts[pmid]) for pmid, start, end, _ in gold]
    space = workspace.field()
    matches = [own[0] for own in space.same_as(asked, 1)]
    vectors = space._linker().space
    concepts = vectors.concepts
    nearest = {
        "letters": by_letters(asked, concepts.names),
        "the encoder alone": [one.names.argmax() for one in vectors.cosines(list(map(Asked, asked)))],
    }
    sides = {name: [concepts.ids[at] for at in concepts.owner[rows]] for name, rows in nearest.items()}
    sides["ours"] = [match.concept for match in matches]
    right = {
        name: np.array([is_right(one, mention[3]) for one, mention in zip(own, gold, strict=True)])
        for name, own in sides.items()
    }
    for name, own in right.items():
        low, high = mean_interval(100.0 * right["ours"] - 100.0 * own, np.array([mention[0] for mention in gold]))
        print(f"{name}: {100 * own.mean():.1f} of {len(own)}, our gain [{low:.1f}, {high:.1f}]")
    chances = np.array([match.score for match in matches])
    print(f"The mean chance is {chances.mean():.2f}, and its AUC {area_under_curve(chances, right['ours']):.2f}.")

    wanted = {mention[:3]: mention[3] for mention in gold}
    for infer in (False, True) if any(source.kind == "corpus" for source in workspace.status().sources) else ():
        marked = zip(abstracts, workspace.annotate_all(abstracts.values(), concepts=True, infer=infer), strict=True)
        spans = [((pmid, span.start, span.end), span.concepts[0]) for pmid, one in marked for span in one.mentions]
        hits = sum(is_right(concept, wanted.get(place, set())) for place, concept in spans)
        print(f"annotate, infer={infer}: precision {100 * hits / len(spans):.1f}, recall {100 * hits / len(gold):.1f}")
