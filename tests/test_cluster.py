"""Counting on a real Dask scheduler with two worker processes."""

import os
import random
import signal

import pytest
from distributed import Client, LocalCluster

from lexigraph import NetworkError
from lexigraph.core.schema import EDGES
from lexigraph.ingest.counting import scheduling
from tests.samples import SENTENCES, contents, free_port, write


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


@pytest.mark.parametrize("killed", [False, True])
def test_a_cluster_counts_the_same_edges(client, embedded, tmp_path, tokenizer_folder, monkeypatch, killed):
    rng, words = random.Random(0), " ".join(SENTENCES).split()
    path = write(tmp_path / "pets.txt", "\n".join(" ".join(rng.choices(words, k=9)) for _ in range(300)))
    monkeypatch.setattr("lexigraph.ingest.corpus.splits.CHARACTERS_A_BATCH", 2_000)
    embedded.ingest_corpus(path, base=tokenizer_folder, window=4)
    local, compute, holders = contents(embedded.subgraph()), scheduling.Cluster.compute, []
    embedded.remove("pets")

    def watched(self, tasks, description):
        if description.endswith(EDGES["TFIDF"].label) and not holders:
            holders.extend(w for w, keys in client.has_what().items() if any("tokenise" in str(key) for key in keys))
            if killed:
                os.kill(client.run(os.getpid)[holders[0]], signal.SIGKILL)
        return compute(self, tasks, description)

    monkeypatch.setattr(scheduling.Cluster, "compute", watched)
    embedded.ingest_corpus(path, base=tokenizer_folder, window=4, scheduler=client.scheduler.address)
    assert holders, "the shards were kept on the workers"
    assert contents(embedded.subgraph()) == local
    assert all(local[name] for name in ("PMI", "TFIDF", "NEXT", "OCCURS_WITH"))


def test_no_scheduler_gets_a_message(embedded, tmp_path, monkeypatch):
    monkeypatch.setattr(scheduling, "SECONDS_TO_CONNECT", 1)
    with pytest.raises(NetworkError, match="dask scheduler"):
        embedded.ingest_corpus(write(tmp_path / "a.txt", "a dog"), scheduler=f"tcp://127.0.0.1:{free_port()}")
    assert not embedded.path.exists()
