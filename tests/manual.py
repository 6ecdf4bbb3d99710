"""An invented software manual, in which each page states the limits of some settings."""

import random
import re

import numpy as np

from tests.samples import TINY_BERT, write, write_glossary, write_vectors

PARTS = ("cache", "queue", "planner", "journal", "router", "sampler", "monitor", "archive")
UNITS = ("pages", "rows", "seconds", "threads", "blocks", "files")
DUTIES = ("copies old rows", "orders waiting jobs", "checks each block", "drops idle threads", "counts open files")


def coined(rng):
    return "".join(rng.choice("bdfgklmnprvz") + rng.choice("aeiou") for _ in range(3)) + "x"


def page(rng, name):
    part, unit = rng.choice(PARTS), rng.choice(UNITS)
    short = f"{name[0]}{part[0]}U".upper()
    return (
        f"# The {name} {part}\n\n"
        f"The {name} {part} unit ({short}) {rng.choice(DUTIES)}. "
        f"The limit of {name} is {rng.randint(2, 99)} {unit}. The keeper of {name} is {coined(rng)}.\n\n"
        f"- The {short} reports to {coined(rng)} each night.\n- Restart the {part} after a change.\n"
    )


def entry(rng):
    return f"The part that {rng.choice(DUTIES)} for the {rng.choice(PARTS)} and {rng.choice(DUTIES)}."


def train_on_another_manual(workspace, folder):
    """Afterwards only the vectors and the two runs are left."""
    rng = random.Random(1)
    names = [coined(rng) for _ in range(60)]
    pages = [page(rng, name) for name in names]
    for number, text in enumerate(pages):
        write(
            folder / f"other/{number}.md",
            text + "Note: " + re.search(r"The keeper of \w+ is \w+\.", pages[number - 1])[0],
        )
    words = sorted({*re.findall(r"[a-z]+", " ".join([*pages, entry(rng), *DUTIES]).lower())})
    vectors = np.random.default_rng(0).normal(size=(len(words), 8)).round(3)
    workspace.ingest_vectors(write_vectors(folder / "table.txt", words, vectors))
    workspace.ingest_definitions(write_glossary(folder / "terms.jsonl", {name: entry(rng) for name in names}))
    workspace.ingest_corpus(folder / "other", base=TINY_BERT)
    workspace.link()
    workspace.train_mgbert(prior_tokens=12_000)
    workspace.train_kg2vec(epochs=2, held_out=0)
    for name in ("other", "terms", "overlaps"):
        workspace.remove(name)
