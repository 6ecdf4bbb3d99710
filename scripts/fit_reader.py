"""Fits the weights of `models/reading/weights.py` on the dev prompts of benchmarks/wordings, and prints them.

    python -m scripts.fit_reader POSTGRESQL PYTHON NCBI UMLS WORDNET NCBI_TRAIN DEV_PUBTATOR

docs/results.md describes the workspaces, and none needs a run. NCBI_TRAIN lacks the dev abstracts, whose sentences
teach that running text is seldom stated.
"""

import sys
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from benchmarks import prompts
from lexigraph import Workspace
from lexigraph.models.masked_words.answering import _with_gap
from lexigraph.models.masked_words.backbone.expectation import Expected
from lexigraph.models.reading.finding import Query
from lexigraph.models.reading.offers import Offer
from lexigraph.models.reading.question import Question

DECAY = 0.15
LEAST_SHARE = 0.02

Example = tuple[list[Offer], np.ndarray]
"""Some offers, and how right each is. A last entry says whether it is right not to answer."""


def examples(workspace: Workspace, asked: list[prompts.Prompt]) -> list[Example]:
    """For an ordinary sentence, it is right not to answer, or to agree with the base model."""
    filler = workspace.filler()
    reader = filler._source_reader(None)
    found = []
    expectations = Expected.in_each([_with_gap(prompt.text) for prompt in asked], filler._base())
    for prompt, expected in zip(asked, expectations, strict=True):
        question = Question.of(prompt.text)
        offers = reader.offers(question, Query(question.text, reader.library), expected)
        is_ordinary = prompt.kind == "ordinary"
        accepts = prompt._replace(answers=[expected.best(1)[0][0]]).accepts if is_ordinary else prompt.accepts
        shares = np.array([sum(one.share for one in offer.answers if accepts(one.spelling)) for offer in offers])
        right = np.sqrt(shares) * (shares > LEAST_SHARE)
        found.append((offers, np.append(right, is_ordinary or not right.any())))
    return found


def fit(found: list[Example]) -> dict[str, float]:
    names = sorted({name for offers, _ in found for offer in offers for name in offer.features})
    rows = [features for offers, _ in found for features in (*(offer.features for offer in offers), {})]
    table = np.array([[float(row.get(name, 0)) for name in names] for row in rows])
    right = np.concatenate([own for _, own in found])
    owner = np.repeat(np.arange(len(found)), [len(own) for _, own in found])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp((table @ weights).clip(-60, 60))
        total, of_right = np.bincount(owner, odds), np.bincount(owner, odds * right)
        gradient = table.T @ (odds / total[owner] - odds * right / of_right[owner]) + DECAY * weights
        return np.log(total / of_right).sum() + DECAY * weights @ weights / 2, gradient

    return dict(zip(names, minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x, strict=True))


if __name__ == "__main__":
    postgresql, python, ncbi, umls, wordnet, ncbi_train = map(Workspace, sys.argv[1:-1])
    ordinary = [prompt._replace(kind="ordinary") for prompt in prompts.questions(ncbi, "ordinary", "dev")]
    of_wordnet = prompts.questions(wordnet, "dictionary", "dev") + prompts.facts(
        wordnet, "wordnet", "dev", 5, lacking=2
    )
    every = [
        *examples(postgresql, prompts.questions(postgresql, "postgresql", "dev") + ordinary[::2]),
        *examples(python, prompts.questions(python, "python", "dev")),
        *examples(ncbi, prompts.questions(ncbi, "questions", "dev") + ordinary[::2]),
        *examples(ncbi_train, prompts.running_text(Path(sys.argv[-1]), 6)),
        *examples(umls, prompts.facts(umls, "umls", "dev", 2, lacking=1)),
        *examples(wordnet, of_wordnet),
        *2 * examples(wordnet, ordinary),  # A dictionary has facts about every word.
    ]
    for feature, weight in fit(every).items():
        print(f"{feature}: {weight:.2f}")
