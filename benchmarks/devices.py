"""Every trained model, from a saved export, on the CPU and on a device. The second step needs no database or network.

    python -m benchmarks.devices save FOLDER DATA GLOVE
    python -m benchmarks.devices run FOLDER cuda

The folder has the tiny BERT, which also stands in for the sentence encoder. Both sides compute in fp32. Devices draw
their dropout differently, so two trainings agree only roughly, while one model's answers on both should agree closely.
"""

import gzip
import json
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer

import lexigraph
from lexigraph.ingest.vectors import read_vectors
from lexigraph.models.device import find_device
from lexigraph.models.field.encoder import Encoder

TINY_BERT = "google/bert_uncased_L-2_H-128_A-2"
KNOWN_WORDS = 8_000
STRONGEST_EDGES = 20
ASKED = 300


def save(folder: Path, data: Path, glove: Path) -> None:
    for part in (AutoTokenizer, AutoModelForMaskedLM):
        part.from_pretrained(TINY_BERT).save_pretrained(folder / "bert")
    known = set(read_vectors(glove, KNOWN_WORDS)[0].words)
    with tempfile.TemporaryDirectory() as scratch, lexigraph.Workspace(Path(scratch, "workspace")) as workspace:
        with gzip.open(data / "definitions/wiktionary-short.jsonl.gz", "rt") as entries:
            defined = [line for line in entries if json.loads(line)["word"] in known]
        Path(scratch, "words.jsonl").write_text("".join(defined))
        workspace.ingest_definitions(Path(scratch, "words.jsonl"))
        workspace.ingest_vectors(glove, "glove", limit=KNOWN_WORDS)
        workspace.ingest_corpus(data / "corpora/cola", base=TINY_BERT)
        workspace.link()
        workspace.subgraph(top=STRONGEST_EDGES, vectors="glove").save(folder / "graph.dgl", "dgl")
        splits = {split: workspace.sentences("cola", split) for split in ("train", "dev")}
    (folder / "sentences.json").write_text(json.dumps(splits))
    print(f"{sum(file.stat().st_size for file in folder.rglob('*')) / 1e6:.0f} MB")


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    start = time.perf_counter()
    return work(*arguments), time.perf_counter() - start


def compare(name: str, device: str, train: Callable[[str], Any], answer: Callable[[Any, str], np.ndarray]) -> None:
    (here, training_here), (there, training_there) = (timed(train, place) for place in ("cpu", device))
    (ours, answering_here), (theirs, answering_there) = (timed(answer, there, place) for place in ("cpu", device))
    print(f"{name}: answers differ by at most {np.abs(ours - theirs).max():.1e}")
    print(f"  answering: {answering_here:.1f} s on the CPU, and {answering_here / answering_there:.2f}x as fast there")
    if here:
        print(f"  training: {training_here:.1f} s on the CPU, and {training_here / training_there:.2f}x as fast there")
        for place, model in (("cpu", here), (device, there)):
            scores = {row: round(next(iter(own.values())), 1) for row, own in model.report.metrics.items()}
            print(f"  trained on {place}: {scores}")


def run(folder: Path, device: str, scratch: Path) -> None:
    found = find_device(device)
    print(torch.cuda.get_device_name(found) if found.type == "cuda" else found)
    graph, bert = lexigraph.load_dgl(folder / "graph.dgl"), str(folder / "bert")
    splits = json.loads((folder / "sentences.json").read_text())
    sentences = splits["dev"][:ASKED]
    gaps = [f"{sentence.rpartition(' ')[0]} [MASK]." for sentence in sentences]
    new_words = [lexigraph.Request(f"word{at}", sentence) for at, sentence in enumerate(sentences)]

    def new_folder() -> Path:
        return Path(tempfile.mkdtemp(dir=scratch), "model")

    def filler(**settings: Any) -> Callable[[str], Any]:
        settings |= {"base": bert, "precision": "fp32", "graphs": "PT"}
        return lambda place: lexigraph.train_mgbert(graph, new_folder(), *splits.values(), device=place, **settings)

    def imputer(**settings: Any) -> Callable[[str], Any]:
        return lambda place: lexigraph.train_kg2vec(graph, new_folder(), device=place, held_out=600, **settings)

    def probabilities(model: Any, place: str) -> np.ndarray:
        filled = model.on(place).fill_all(gaps, 1, pieces=True, precision="fp32")
        return np.array([one.predictions[0].probability for one in filled])

    def vectors(model: Any, place: str) -> np.ndarray:
        return model.on(place).vectors(new_words).vectors

    def encoded(_: None, place: str) -> np.ndarray:
        return Encoder(bert, find_device(place), is_exact=True).embed(splits["train"])

    compare("the graph prior", device, filler(prior_tokens=20_000), probabilities)
    compare("MG-BERT", device, filler(preset="paper", max_steps=100, compare=False), probabilities)
    compare("the evidence network", device, imputer(), vectors)
    compare("KG2Vec", device, imputer(preset="paper", epochs=50), vectors)
    compare("the encoder", device, lambda _: None, encoded)


if __name__ == "__main__":
    if sys.argv[1] == "save":
        save(*map(Path, sys.argv[2:]))
    else:
        with tempfile.TemporaryDirectory() as temporary:
            run(Path(sys.argv[2]), sys.argv[3], Path(temporary))
