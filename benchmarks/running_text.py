"""`fill` on one in N of a PubTator file's mentions, with and without reading.

Usage: python -m benchmarks.running_text WORKSPACE FILE N
"""

import sys
from pathlib import Path

from benchmarks import prompts
from lexigraph import Workspace
from lexigraph.index.terms.forms import same_answer

asked = prompts.running_text(Path(sys.argv[2]), int(sys.argv[3]))
with Workspace(sys.argv[1]) as workspace:
    for read in (False, True):
        first = [own.predictions[0] for own in workspace.filler().fill_all([one.text for one in asked], 1, read=read)]
        right = [
            own for own, one in zip(first, asked, strict=True) if same_answer(own.word) == same_answer(*one.answers)
        ]
        stated, stated_rightly = (sum(own.basis == "stated" for own in some) for some in (first, right))
        print(f"read={read}: {len(right)} of {len(asked)} are right; {stated} are stated, and {stated_rightly} rightly")
