"""Converting a masked-word model of format 1 or 2, which held its own graph and text, and its features by position."""

import atexit
import json
import os
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import feather
from safetensors import numpy as arrays
from safetensors.torch import load_file

from lexigraph.core.corpus import with_column
from lexigraph.core.disk import replacing, temporary_root
from lexigraph.core.errors import ModelError
from lexigraph.core.graph import Graph, edge_schema, with_optional_columns
from lexigraph.core.schema import EDGES, NODES
from lexigraph.index.arrays import Rows
from lexigraph.index.index import FixedIndex
from lexigraph.index.text import Text
from lexigraph.models.masked_words.evaluation.held_out import is_scored, record_seen
from lexigraph.models.masked_words.files import GRAPH_FOLDER, PRIOR_FILE, RANKER_FILE, SEEN_FILE, SETTINGS_FILE
from lexigraph.models.masked_words.prior.model import Correction
from lexigraph.models.masked_words.ranker.fit import fit_scorer
from lexigraph.models.masked_words.ranker.network import Scorer
from lexigraph.models.masked_words.saving import save_index
from lexigraph.models.masked_words.settings import MGBertSettings
from lexigraph.models.weights import save_weights
from lexigraph.text.pieces import Pieces

_INDEX_FILE = "index.safetensors"
_STRINGS_FILE = "strings.arrow"
_REPLACED = (SETTINGS_FILE, PRIOR_FILE, RANKER_FILE, GRAPH_FOLDER, _INDEX_FILE, _STRINGS_FILE)
_CONVERTED = "format-3"


def current_folder(folder: Path) -> Path:
    """A saved model's folder in today's format. An older one is converted once, into a folder inside it."""
    if "format" in json.loads((folder / SETTINGS_FILE).read_text()):
        return folder
    converted = folder / _CONVERTED
    if converted.exists():
        return converted
    link_to = Path("..")
    if not os.access(folder, os.W_OK):
        converted = Path(tempfile.mkdtemp(dir=temporary_root()), _CONVERTED)
        atexit.register(shutil.rmtree, converted.parent, ignore_errors=True)
        link_to = folder.absolute()
    with replacing(converted) as draft:
        try:
            if spelled := convert(folder, draft):
                save_index(_index_of(folder, spelled), draft)
        except FileNotFoundError as error:
            raise ModelError(f"The model `{folder}` lacks a file ({error}). Copy all of it.") from error
        links = [file for file in draft.iterdir() if file.is_symlink()]
    for link in links:  # So that the folder can be moved.
        (converted / link.name).with_suffix(".link").symlink_to(link_to / link.name)
        (converted / link.name).with_suffix(".link").replace(converted / link.name)
    return converted


def convert(old: Path, new: Path, train: Sequence[str] = (), dev: Sequence[str] = ()) -> list[str]:
    """Make `new` hold the weights alone, with links to the files that stay as they are. Returns the text that it had.

    `train` and `dev` are its corpus's, for a run that did not record which sentences it has seen.
    """
    new.mkdir()
    for file in old.iterdir():
        if file.name not in _REPLACED and not file.name.startswith("."):
            (new / file.name).symlink_to(file.absolute())
    settings = MGBertSettings.read(old / SETTINGS_FILE)
    settings.write(new / SETTINGS_FILE)
    pieces = Pieces(str(old))
    sentences = []
    if settings.has_prior:
        names = json.loads(Path(__file__).with_name("format_2_features.json").read_text())
        weights = load_file(old / PRIOR_FILE)
        ids = weights.pop("text").numpy()
        parts = np.split(ids, np.flatnonzero(ids == pieces.tokenizer.ids["sep"]))
        sentences = [part[1:].tolist() for part in parts if len(part) > 1]
        save_weights(weights, Correction.inputs(names["prior"]), new / PRIOR_FILE)
        if (old / _INDEX_FILE).exists():
            ranker = {name[2:]: tensor for name, tensor in load_file(old / RANKER_FILE).items() if name[:2] == "0."}
            save_weights(ranker, Scorer.inputs(names["ranker"]), new / RANKER_FILE)
        else:
            fit_scorer([], settings.seed).save(new)
    if not (old / SEEN_FILE).exists():
        fitted = [tokens for tokens in pieces.encode(dev) if settings.has_graph_layer or not is_scored(tokens)]
        record_seen(new, [*sentences, *pieces.encode(train), *fitted])
    return list(map(pieces.spell, sentences))


def _index_of(old: Path, spelled: list[str]) -> FixedIndex:
    """Format 1 kept its text only as pieces, which are `spelled`. Format 2 kept its terms only in its own index."""
    tables = {path.name: feather.read_table(path) for path in (old / GRAPH_FOLDER).iterdir()}
    graph = Graph.from_keys({})
    graph.nodes.update({label: tables[label] for label in NODES.keys() & tables})
    graph.edges.update({name: with_optional_columns(name, tables[name]) for name in EDGES.keys() & tables})
    if not (old / _INDEX_FILE).exists():
        return FixedIndex(graph, Text.of_sentences(spelled))
    index = arrays.load_file(old / _INDEX_FILE)
    [strings] = feather.read_table(old / _STRINGS_FILE).to_pylist()
    text = Text.of_sentences(strings["text.sentences"])
    names = pa.Table.from_pylist([{"name": name} for name in strings["text.names"]], text.documents.schema)
    text = Text.of([(with_column(text.sentences, "document", index["text.document"]), names)])

    forms = zip(index["lexicon.forms.term"].tolist(), strings["lexicon.forms.spelling"], strict=True)
    word = dict(reversed(list(forms)))
    long_forms = Rows(*(index[f"corpus.abbreviations.long_forms.{part}"] for part in ("offsets", "values")))
    rows = {
        "CO_OCCURS": [{"start": word[term], "end": word[term]} for term in word if index["lexicon.is_mined"][term]],
        "ABBREVIATES": [
            {"start": word[short], "end": word[long], "count": count}
            for short in word
            for count, long in enumerate(long_forms[short][::-1].tolist(), 1)
            if long in word
        ],
    }
    edges = {name: pa.Table.from_pylist(own, edge_schema(EDGES[name])) for name, own in rows.items()}
    return FixedIndex(graph.plus(Graph.from_keys(edges)), text)
