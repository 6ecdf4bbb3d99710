"""Facts that the graph holds, asked in other words than the relations' names.

Usage: python -m benchmarks.facts WORKSPACE umls|wordnet [dev|test]

Any of the subject's objects by the relation is right. The two look-ups that `fill` is compared with choose among all
the subject's objects: at random, and by the words that a relation's name shares with the sentence.
"""

import re
import sys

import numpy as np

from benchmarks import prompts
from lexigraph import Workspace
from lexigraph.index.terms.forms import same_answer
from lexigraph.models.intervals import mean_interval
from lexigraph.text.words import STOP_WORDS


def stems(text: str) -> set[str]:
    return {word[:5] for word in re.findall("[a-z]+", text.lower()) if word not in STOP_WORDS}


def by_shared_words(prompt: prompts.Prompt, wording: str) -> float:
    """The chance that an object of the relations that share most words with the wording is right."""
    shared = {relation: len(stems(relation) & stems(wording)) for relation in prompt.objects}
    closest = [relation for relation in shared if shared[relation] == max(shared.values())]
    return float(np.mean([answer in prompt.answers for relation in closest for answer in prompt.objects[relation]]))


def is_right(asked: list[prompts.Prompt], workspace: Workspace, baseline: bool) -> list[bool]:
    filled = workspace.filler().fill_all([prompt.text for prompt in asked], 1, baseline=baseline)
    pairs = zip(asked, filled, strict=True)
    return [same_answer(own.predictions[0].word) in map(same_answer, prompt.answers) for prompt, own in pairs]


with Workspace(sys.argv[1]) as opened:
    questions = prompts.facts(opened, sys.argv[2], sys.argv[3] if sys.argv[3:] else "test")
    hits = {
        "base": is_right(questions, opened, baseline=True),
        "a random object": [by_shared_words(prompt, "") for prompt in questions],
        "shared words": [by_shared_words(prompt, prompt.kind) for prompt in questions],
        "ours": is_right(questions, opened, baseline=False),
    }
wordings = np.array([prompt.kind for prompt in questions])
print(f"{len(questions)} questions in {len(set(wordings))} wordings")
for name, own in hits.items():
    low, high = mean_interval(100.0 * np.array(own), wordings)
    print(f"{name}: Hits@1 {100 * np.mean(own):.1f} [{low:.1f}, {high:.1f}]")
