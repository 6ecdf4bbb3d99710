"""One-word gaps from a file, such as school science questions: python -m benchmarks.gaps WORKSPACE FILE COUNT

FILE has the columns `question` and `answers`. An even sample of COUNT rows is asked.
"""

import csv
import sys
from pathlib import Path

import numpy as np

from benchmarks.prompts import Prompt
from lexigraph import Workspace
from lexigraph.models.intervals import mean_interval

with Path(sys.argv[2]).open(encoding="utf-8") as file:
    rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
chosen = np.linspace(0, len(rows) - 1, int(sys.argv[3])).astype(int)
asked = [Prompt(rows[at]["question"], rows[at]["answers"].split("|")) for at in chosen]
with Workspace(sys.argv[1]) as workspace:
    model = workspace.filler()
    base, ours = (model.fill_all([prompt.text for prompt in asked], 1, read=read) for read in (False, True))
right = [
    np.array([one.accepts(own.predictions[0].word) for one, own in zip(asked, side, strict=True)])
    for side in (base, ours)
]
stated = np.array([own.predictions[0].basis == "stated" for own in ours])
low, high = mean_interval(100.0 * right[1] - 100.0 * right[0])
print(
    f"Of {len(asked)}: {right[0].sum()} right without reading, {right[1].sum()} with it, gain [{low:.1f}, {high:.1f}]"
)
print(f"{stated.sum()} are stated, and {(stated & right[1]).sum()} of those are right.")
