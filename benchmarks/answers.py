"""What a user reads from `fill`: answers to a field's questions, to ordinary sentences, and among candidates.

Usage: python -m benchmarks.answers WORKSPACE questions|ordinary|candidates [dev|test]

The prompts are in benchmarks/wordings. `questions` needs NCBI's abstracts, the Disease Ontology, HPO and HPO's genes.
"""

import sys

import numpy as np

from benchmarks import prompts
from lexigraph import Workspace
from lexigraph.index.terms.forms import same_answer

Rows = list[dict[str, str]]


def questions(workspace: Workspace, rows: Rows) -> None:
    asked = [
        prompt
        for prompt in prompts.questions(workspace, "questions", rows[0]["split"])
        if prompt.answers and "[MASK]" in prompt.text
    ]
    texts = [prompt.text for prompt in asked]
    model = workspace.filler()
    ours_right = 0
    base_right = 0
    for prompt, ours, base in zip(
        asked, model.fill_all(texts, 1), model.fill_all(texts, 1, baseline=True), strict=True
    ):
        right = set(map(same_answer, prompt.answers))
        best = ours.predictions[0]
        is_cited = any(reason.effect > 0 and (reason.sentence or reason.path) for reason in best.evidence)
        is_right = same_answer(best.word) in right and is_cited
        ours_right += is_right
        base_right += same_answer(base.predictions[0].word) in right
        print("right" if is_right else "WRONG", ours.text, f"{best.word} ({best.probability:.2f}, {best.basis})")
    print(f"Of {len(asked)}, ours has {ours_right} right with a citation, and the base model {base_right} right.")


def ordinary(workspace: Workspace, rows: Rows) -> None:
    """How much of its probability the base model's best word keeps."""
    texts = [row["sentence"] for row in rows]
    model = workspace.filler()
    kept = []
    for ours, base in zip(model.fill_all(texts, 50), model.fill_all(texts, 20, baseline=True), strict=True):
        best = next(prediction for prediction in base.predictions if prediction.word.isalnum())
        own = sum(prediction.probability for prediction in ours.predictions if prediction.word.lower() == best.word)
        kept.append(own / best.probability)
        if kept[-1] < 0.5:
            print(
                f"{ours.text} `{best.word}` keeps {kept[-1]:.2f}, and the first answer is `{ours.predictions[0].word}`."
            )
    print(f"The base's best word keeps at least half in {np.sum(np.array(kept) >= 0.5)} of {len(rows)}.")


def candidates(workspace: Workspace, rows: Rows) -> None:
    model = workspace.filler()
    for name, baseline in (("The base model", True), ("Ours", False)):
        beaten = []
        for row in rows:
            words = [row["fitting"], *row["absurd"].split(",")]
            order = [p.word for p in model.fill(row["sentence"], candidates=words, baseline=baseline).predictions]
            beaten.append([order.index(word) > order.index(words[0]) for word in words[1:]])
        print(f"{name}: the fitting one beats {np.sum(beaten)} of {np.size(beaten)} absurd ones,", end=" ")
        print(f"and all three in {np.all(beaten, axis=1).sum()} of {len(rows)} sentences.")


if __name__ == "__main__":
    task = {"questions": questions, "ordinary": ordinary, "candidates": candidates}[sys.argv[2]]
    split = sys.argv[3] if sys.argv[3:] else "test"
    chosen = [row for row in prompts.rows_of(sys.argv[2]) if row["split"] == split]
    with Workspace(sys.argv[1]) as opened:
        task(opened, chosen)
