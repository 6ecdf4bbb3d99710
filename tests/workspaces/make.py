"""Makes the fixture of the current format, once: python -m tests.workspaces.make"""

import json
import shutil
import tarfile
import tempfile
from contextlib import chdir
from dataclasses import asdict
from pathlib import Path

from safetensors import safe_open
from safetensors.torch import load_file, save_file

from lexigraph import Fetched, Workspace
from lexigraph.store.integrity.checksums import record_folder
from lexigraph.store.records import FORMAT_VERSION
from tests import samples

WHO, WHAT = ("pilot", "baker", "judge", "nurse"), ("lemon", "trumpet", "ladder", "candle")
PLACES = ("garden", "kitchen", "harbour", "forest", "cellar", "station", "market", "valley")
ABOUT_A_TERM = [f"A lost property office (LPO) serves the {at}. The LPO has a dog." for at in PLACES]


def answers(workspace, version=FORMAT_VERSION):
    """Everything that a workspace of a format holds, as its user sees it."""
    return about_words(workspace) | (about_terms(workspace) if version >= 2 else {})


def about_words(workspace):
    status, imputer = workspace.status(), workspace.kg2vec()
    filled = workspace.mgbert().fill_all(["The pilot found a [MASK]."], 3, pieces=True, precision="fp32")[0]
    return {
        "sources": [[source.name, source.kind, source.counts] for source in status.sources],
        "runs": [[run.name, run.metrics, run.losses] for run in status.runs],
        "stale": status.stale,
        "graph": samples.contents(workspace.subgraph()),
        "sentences": [workspace.sentences("finds", split) for split in ("train", "dev")],
        "fetched": [asdict(entry) for entry in workspace.fetch("puppy", add=False)],
        "vectors": [imputer.impute(word).vector.tolist() for word in ("dog", "puppy")],
        "filled": [[prediction.word, prediction.probability] for prediction in filled.predictions],
    }


def about_terms(workspace):
    imputed = workspace.kg2vec().impute("lost property office")
    filled = workspace.mgbert().fill_all(["A [MASK] serves the forest."], 3, precision="fp32", read=False)[0]
    return {
        "terms": [asdict(term) for term in workspace.terms()],
        "abbreviations": [asdict(short) for short in workspace.abbreviations()],
        "documents": [asdict(document) for document in workspace.documents()],
        "mentions": [asdict(mention) for mention in workspace.mentions("LPO")],
        "term's vector": [imputed.vector.tolist(), imputed.confidence],
        "filled terms": [[prediction.word, prediction.probability] for prediction in filled.predictions],
    }


def build():
    words, matrix, definitions, _ = samples.topic_world(topics=4, words_a_topic=40, width=8)
    finds = [f"The {who} found a {what} in the {at}." for who, what in zip(WHO, WHAT, strict=True) for at in PLACES]
    with Workspace("workspace") as ws:
        ws.ingest_triples(samples.write(Path("zoo.tsv"), samples.TRIPLES))
        ws.ingest_definitions(samples.write_glossary(Path("terms.jsonl"), definitions | samples.GLOSSARY))
        ws.ingest_vectors(samples.write_vectors(Path("table.txt"), ["dog", *words[1:]], matrix))
        text = samples.write(Path("finds.txt"), "\n".join([*finds, *ABOUT_A_TERM, *samples.SENTENCES]))
        ws.ingest_corpus(text, base=samples.TINY_BERT)
        ws.define("LPO", "an office that keeps a lost dog")
        ws.link()
        ws.train_kg2vec(epochs=2)
        ws.cypher("MATCH (:Concept {id: 'tail'})-[e:RELATED]->() DELETE e", write=True)
        ws.train_mgbert()
        ws._storage.catalog.add_fetched(
            [Fetched("puppy", site, ["A young dog."]) for site in ("wikipedia", "wiktionary")]
        )
    for path in Path("workspace/runs").glob("*/*.safetensors"):  # Coarse weights keep the archive small.
        if path.name != "seen.safetensors":
            coarse = {name: (t * 32).round().div(32).to(t.dtype) for name, t in load_file(path).items()}
            save_file(coarse, path, safe_open(path, "pt").metadata())
            record_folder(path.parent)
    with Workspace("workspace") as ws:
        ws.dump("dump")
        Path("answers.json").write_text(json.dumps(answers(ws)))
    shutil.rmtree("workspace/cache", ignore_errors=True)


if __name__ == "__main__":
    target = Path(__file__).with_name(f"format-{FORMAT_VERSION}.tar.xz").absolute()
    with tempfile.TemporaryDirectory() as folder, chdir(folder), tarfile.open(target, "x:xz", preset=9) as archive:
        build()
        for name in ("workspace", "dump", "answers.json"):
            archive.add(name)
