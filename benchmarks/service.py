"""The service's cost, and a load on it beside a writer: python -m benchmarks.service WORKSPACE [SECONDS]

The workspace has PostgreSQL's manual, and a copy of it is used. The writer keeps changing a number that two pages
state. A reply is torn if it has two versions of that number, and stale if it has one from before a finished write.
"""

import random
import re
import shutil
import statistics
import sys
import tempfile
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import numpy as np
import psutil

from benchmarks import prompts
from benchmarks.measure import command, seconds
from lexigraph import Workspace
from tests.serving import serving

CLIENTS = 16
SECONDS_BETWEEN_WRITES = 10
PAGE = "# Quorzel\n\nThe {} server of the quorzel listens on port {} by default."
FIRST_PORT = 71_000
TERMS = ("tuple", "WAL", "index", "transaction", "replica", "checkpoint", "foreign key", "tablespace")


class Writer:
    def __init__(self, workspace: Workspace, folder: Path) -> None:
        self._workspace = workspace
        self._folder = folder
        self.port = FIRST_PORT
        folder.mkdir()
        self._write_pages(self.port)
        workspace.add(folder)

    def _write_pages(self, port: int) -> None:
        for role in ("main", "spare"):
            (self._folder / f"{role}.md").write_text(PAGE.format(role, port))

    def run(self, until: float) -> None:
        while time.monotonic() < until:
            self._write_pages(self.port + 1)
            command("sync", self._folder.name, "--workspace", self._workspace.path)
            self.port += 1
            time.sleep(SECONDS_BETWEEN_WRITES)


def overhead(client: httpx.Client, workspace: Workspace, questions: list[str]) -> None:
    ratios = []
    for text in questions:
        direct = seconds(lambda text=text: workspace.fill(text))
        served = seconds(lambda text=text: client.post("/fill", json={"text": text}).raise_for_status())
        ratios.append(served / direct)
    print(f"A warm fill through the service takes {statistics.median(ratios[1:]):.2f}x the time of a call")


def a_request(chance: random.Random, questions: list[str]) -> tuple[str, dict[str, object]]:
    question, term = chance.choice(questions), chance.choice(TERMS)
    bodies = [
        ("fill", {"text": question}),
        ("fill", {"text": "On which port does the quorzel server listen?"}),
        ("search", {"text": question}),
        ("search", {"text": "quorzel port"}),
        ("annotate", {"text": question}),
        ("show", {"term": term}),
        ("similar", {"text": term}),
        ("impute", {"word": term}),
        ("cypher", {"query": "MATCH (w:Word {text: $term}) RETURN w.text AS word", "parameters": {"term": term}}),
    ]
    return chance.choice(bodies)


def load(client: httpx.Client, writer: Writer, questions: list[str], duration: float) -> None:
    until = time.monotonic() + duration
    waits: dict[str, list[float]] = defaultdict(list)
    faults: list[str] = []

    def ask(seed: int) -> None:
        chance = random.Random(seed)
        while time.monotonic() < until:
            route, body = a_request(chance, questions)
            written, start = writer.port, time.monotonic()
            reply = client.post(f"/{route}", json=body)
            waits[route].append(time.monotonic() - start)
            ports = set(map(int, re.findall(r"on port (7\d{4})", reply.text)))
            if not reply.is_success:
                faults.append(f"{route} {reply.status_code} {reply.text}")
            elif "quorzel" in str(body) and (len(ports) != 1 or min(ports) < written):
                faults.append(f"{route} {'stale' if len(ports) == 1 else 'torn'}")

    [server] = [child for child in psutil.Process().children() if "serve" in child.cmdline()]
    memory = []
    with ThreadPoolExecutor(CLIENTS + 1) as pool:
        working = [pool.submit(writer.run, until), *(pool.submit(ask, seed) for seed in range(CLIENTS))]
        while time.monotonic() < until:
            memory.append(server.memory_info().rss / 1e9)
            time.sleep(1)
        for one in working:
            one.result()
    print(f"{writer.port - FIRST_PORT} writes. Faults: {dict(Counter(faults)) or 'none'}")
    print("Median GB in each fifth of the time:", *(f"{np.median(part):.2f}" for part in np.array_split(memory, 5)))
    waits["all"] = [wait for own in waits.values() for wait in own]
    for route, own in waits.items():
        median, slowest = np.percentile(own, [50, 99])
        print(f"{route}: {len(own) / duration:.2f} a second, median {median:.2f} s, 99th percentile {slowest:.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, Workspace(shutil.copytree(sys.argv[1], f"{scratch}/copy")) as copy:
        asked = [prompt.text for prompt in prompts.questions(copy, "postgresql", "dev")]
        changing = Writer(copy, Path(scratch, "quorzel"))
        copy.similar(TERMS[0])  # The first use encodes every term.
        with serving(copy) as service:
            overhead(service, copy, asked)
            load(service, changing, asked, float(sys.argv[2]) if sys.argv[2:] else 300)
