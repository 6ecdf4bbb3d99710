"""A new process's first answer, beside the `transformers` pipeline's: python -m benchmarks.first_answer WORKSPACE

The sides take turns, and each has its median. A first round is not counted, so both have their bytecode stored.
"""

import os
import statistics
import sys

from benchmarks.measure import command, process

TEXT = "The [MASK] command reclaims storage occupied by dead tuples."
PIPELINE = f"from transformers import pipeline; print(pipeline('fill-mask', 'bert-base-uncased')({TEXT!r}))"
ROUNDS = 5

os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ |= {"HF_HUB_OFFLINE": "1", "LEXIGRAPH_WORKSPACE": sys.argv[1]}
sides = {
    "the pipeline": lambda: process("-c", PIPELINE),
    "fill": lambda: command("fill", TEXT),
    "fill --no-read": lambda: command("fill", TEXT, "--no-read"),
    "impute": lambda: command("impute", "dead tuple"),
    "annotate": lambda: command("annotate", TEXT),
    "import torch": lambda: process("-c", "import torch"),
}
rounds = [{name: side() for name, side in sides.items()} for _ in range(ROUNDS + 1)][1:]
seconds = {name: statistics.median(one[name][0] for one in rounds) for name in sides}
for name, own in seconds.items():
    print(f"{name}: {own:.2f} s, {own / seconds['the pipeline']:.2f}x, {rounds[-1][name][1]:.2f} GB")
