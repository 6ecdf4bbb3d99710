"""Vectors for a field's own terms: their neighbours, what each source adds, and their place in an ontology.

Usage: python -m benchmarks.field_terms WORKSPACE PUBTATOR [PART...]

docs/results.md says what the workspace holds. PUBTATOR is a split of the NCBI disease corpus that it does not have.
"""

import sys
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from lexigraph import Request, Workspace
from lexigraph.core.graph import Graph, among
from lexigraph.index.index import FixedIndex
from lexigraph.index.text import Text
from lexigraph.index.words.lexicon import Lexicon
from lexigraph.models.field.encoder import Encoder, KeptVectors
from lexigraph.models.field.space import FieldSpace
from lexigraph.models.imputation.backbone.encoder import SentenceEncoder
from lexigraph.models.imputation.backbone.held_out import mentioned_rows, recover
from lexigraph.models.imputation.baselines.a_la_carte import ALaCarte
from lexigraph.models.imputation.evaluation.rows import Damped
from lexigraph.models.imputation.imputer import Imputer
from lexigraph.models.imputation.settings import DEFAULT_ENCODER
from lexigraph.models.intervals import mean_interval
from lexigraph.text.words import fold
from lexigraph.vectors.table import unit

ONTOLOGIES = ("do", "hpo")
CORPUS = "ncbi"
HIDDEN_CONCEPTS = 400

# The list that was read while the model was made. The second list is drawn at random from the corpus's terms.
FIRST_LIST = """myotonic dystrophy; ataxia-telangiectasia; A-T; FAP; WAS; DM; Duchenne muscular dystrophy;
Huntington disease; Wilson disease; ATP7B; BRCA1; VHL; PWS; Prader-Willi syndrome; G6PD deficiency;
adrenoleukodystrophy; ALD; CTG repeat; germline mutation; DMPK; PAX6; familial Mediterranean fever; Tay-Sachs disease;
APC; C7 deficiency"""
SECOND_LIST_AMONG = 400


def neighbours(model: Imputer, terms: list[str]) -> None:
    """Whether the neighbours are plainly related is for a reader to judge. `terms` are the corpus's, best first."""
    first = [term.strip() for term in FIRST_LIST.split(";")]
    others = [term for term in terms[:SECOND_LIST_AMONG] if term not in first]
    imputed = np.flatnonzero(model.vectors(others).rows < 0)
    second = [others[at] for at in np.random.default_rng(0).permutation(imputed)[: len(first)]]
    for words in (first, second):
        for answer in model.impute_all(words, top=6):
            stated = answer.basis if answer.confidence is None else f"{answer.confidence:.2f}"
            print(f"{answer.word} ({stated}):", ", ".join(near.word for near in answer.neighbors))
        print()


def contexts(model: Imputer) -> None:
    """Held-out known words of the corpus. Each row is compared with the first."""
    words = _held_out_in_corpus(model)
    known = model._known.without(words)
    ours = model._run.model(model._now().lexicon, known)
    baseline = ALaCarte(model._now().lexicon, known)
    methods = {
        "ours, contexts alone": ours.without("definition", "overlap", "concept", "spelling", "part"),
        "a la carte": baseline,
        "a la carte, damped": Damped(baseline, ours.space),
    }
    _print_recovery(model, words, methods)


def sources(model: Imputer) -> None:
    """Held-out known words of the corpus, with a source taken out of the graph. The network is not trained again."""
    words = _held_out_in_corpus(model)
    known = model._known.without(words)
    methods = {name: model._run.model(lexicon, known) for name, lexicon in _ablated(model._now().lexicon).items()}
    _print_recovery(model, words, methods)


def synonyms(model: Imputer, pubtator: Path) -> None:
    """Disease mentions with the annotators' ids: how near is the nearest other name of the same disease?"""
    ids = {}
    for line in pubtator.read_text().splitlines():
        cells = line.split("\t")
        if len(cells) == 6 and not set(cells[5]) & set("|+"):
            ids.setdefault(fold(cells[3]), (cells[3], cells[5].strip()))
    names = [name for name, _ in ids.values()]
    diseases = np.array([disease for _, disease in ids.values()])
    is_same = (diseases[:, None] == diseases) & ~np.eye(len(names), dtype=bool)
    asked = is_same.any(axis=1)
    ablated = _ablated(model._now().lexicon)
    vectors = {"ours": _in_the_field(model, ablated["ours"], names)}
    vectors["ours, no ontologies"] = _in_the_field(model, ablated["ours, no ontologies"], names)
    vectors["ours, no corpus"] = _in_the_field(model, ablated["ours, no corpus"], names)
    vectors |= _rivals(model, model._now().lexicon, names)
    print(f"{asked.sum()} of {len(names)} names have a synonym")
    ranks = {}
    for name, matrix in vectors.items():
        scores = _centred_cosines(matrix, matrix)
        np.fill_diagonal(scores, -np.inf)
        ranks[name] = _best_ranks(scores[asked], is_same[asked])
    _print_ranks(ranks)


def parents(model: Imputer) -> None:
    """Terms of the Disease Ontology with their edges hidden: the rank of a true parent among all that are parents."""
    lexicon = model._now().lexicon
    graph = lexicon.graph
    related = graph.edges["RELATED"]
    is_a = related.filter(pc.and_(pc.equal(related["source"], ONTOLOGIES[0]), pc.equal(related["relation"], "is_a")))
    child, parent = is_a["start"].to_numpy(), is_a["end"].to_numpy()
    candidates = np.unique(parent)
    leaves = np.setdiff1d(child, candidates)
    leaves = leaves[model._known.rows([lexicon.concept_name(leaf) for leaf in leaves]) < 0]
    hidden = np.random.default_rng(0).permutation(leaves)[:HIDDEN_CONCEPTS]
    is_parent = np.array([np.isin(candidates, parent[child == concept]) for concept in hidden])
    names = [lexicon.concept_name(concept) for concept in (*hidden, *candidates)]
    print(f"{len(hidden)} terms, {len(candidates)} parents")

    # Another source may have a concept of the same name, and that would give its parent away.
    nodes = np.union1d(
        lexicon.matches(names[: len(hidden)]).node, lexicon.concepts.word[np.isin(lexicon.concepts.concept, hidden)]
    )
    concepts = lexicon.concepts.concept[np.isin(lexicon.concepts.word, nodes)]
    without_relations = _without_edges(graph, ["RELATED"], concepts)
    without_any = _without_edges(without_relations, ["OVERLAPS"], nodes)
    for name in ("NAMES", "DEFINED_AS"):
        without_any.edges[name] = graph.edges[name].filter(~np.isin(graph.ends(name)[0], nodes))
    for title, left in (("relations hidden", without_relations), ("relations and definition hidden", without_any)):
        rest = Lexicon(FixedIndex(_without_lone_definitions(left), lexicon.text))
        vectors = {"ours": _in_the_field(model, rest, names)} | _rivals(model, rest, names)
        ranks = {}
        for name, matrix in vectors.items():
            ranks[name] = _best_ranks(_centred_cosines(matrix[: len(hidden)], matrix[len(hidden) :]), is_parent)
        print(title)
        _print_ranks(ranks)


def _held_out_in_corpus(model: Imputer) -> list[str]:
    words = model._run.held_out
    in_corpus = np.isin(model._known.rows(words), mentioned_rows(model._now().lexicon, model._known))
    return [words[at] for at in np.flatnonzero(in_corpus)]


def _ablated(lexicon: Lexicon) -> dict[str, Lexicon]:
    def without(names: tuple[str, ...], text: Text) -> Lexicon:
        return Lexicon(FixedIndex(_without_sources(lexicon.graph, names), text))

    return {
        "ours": lexicon,
        "ours, no ontologies": without(ONTOLOGIES, lexicon.text),
        "ours, no ontologies or WordNet": without((*ONTOLOGIES, "wordnet"), lexicon.text),
        "ours, no corpus": without((CORPUS,), Text.of([])),
    }


def _without_sources(graph: Graph, names: list[str] | tuple[str, ...]) -> Graph:
    """A word that loses its last definition loses its overlaps too."""
    rest = Graph(
        graph.nodes, {name: table.filter(~among(table["source"], names)) for name, table in graph.edges.items()}
    )
    undefined = np.setdiff1d(graph.ends("DEFINED_AS")[0], rest.ends("DEFINED_AS")[0])
    return _without_lone_definitions(_without_edges(rest, ["OVERLAPS"], undefined))


def _without_edges(graph: Graph, types: list[str], touching: np.ndarray) -> Graph:
    edges = dict(graph.edges)
    for name in types:
        start, end = graph.ends(name)
        edges[name] = edges[name].filter(~np.isin(start, touching) & ~np.isin(end, touching))
    return Graph(graph.nodes, edges)


def _without_lone_definitions(graph: Graph) -> Graph:
    """A definition that no word has any longer must not be read as text."""
    table = graph.nodes["Definition"]
    is_used = np.isin(np.arange(len(table)), graph.ends("DEFINED_AS")[1])
    table = table.set_column(table.column_names.index("text"), "text", pc.if_else(is_used, table["text"], ""))
    return Graph(graph.nodes | {"Definition": table}, graph.edges)


def _reading(model: Imputer, lexicon: Lexicon) -> Imputer:
    return Imputer(model._run.folder, FixedIndex(lexicon.graph, lexicon.text).read, model._table)


def _in_the_field(model: Imputer, lexicon: Lexicon, names: list[str]) -> np.ndarray:
    imputer = _reading(model, lexicon)
    return (
        FieldSpace(imputer._read, KeptVectors(Encoder(DEFAULT_ENCODER, model.device)), imputer).vectors(names).vectors
    )


def _rivals(model: Imputer, lexicon: Lexicon, names: list[str]) -> dict[str, np.ndarray]:
    table = model._table
    means = np.zeros((len(names), table.width))
    for at, name in enumerate(names):
        rows = table.index.find_all(fold(name).split())
        means[at] = table.rows_or_zeros(rows).sum(axis=0) / max(np.count_nonzero(rows >= 0), 1)
    encoded = SentenceEncoder(DEFAULT_ENCODER, lexicon, model.device).guess([Request(name) for name in names])
    return {
        "the evidence network": _reading(model, lexicon).vectors(names).vectors,
        "mean of its words": means,
        "sentence encoder, on names": Encoder(DEFAULT_ENCODER, model.device).embed(names),
        "sentence encoder, with definitions": encoded.vectors,
    }


def _centred_cosines(asked: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """Every method loses the mean of its candidates. A name with no vector stays zero."""
    mean = candidates[candidates.any(axis=1)].mean(axis=0)
    left, right = (unit(np.where(rows.any(axis=1, keepdims=True), rows - mean, 0)) for rows in (asked, candidates))
    return left @ right.T


def _best_ranks(scores: np.ndarray, is_right: np.ndarray) -> np.ndarray:
    """A tie with a wrong candidate loses."""
    best = np.where(is_right, scores, -np.inf).max(axis=1, keepdims=True)
    return 1 + ((scores >= best) & ~is_right).sum(axis=1)


def _print_ranks(ranks: dict[str, np.ndarray]) -> None:
    for name, own in ranks.items():
        gain = _gain(100 / ranks["ours"], 100 / own)
        place = f"median rank {np.median(own):.0f}, top 10 {(own <= 10).mean():.1%}"
        print(f"  {name}: {place}, MRR {(100 / own).mean():.1f} {gain}")


def _print_recovery(model: Imputer, words: list[str], methods: dict) -> None:
    requests = [Request(word) for word in words]
    known = model._known
    results = {
        name: recover(known.table, words, method.guess(requests), known.hidden) for name, method in methods.items()
    }
    ours = next(iter(results.values()))
    print(f"{len(words)} words")
    for name, result in results.items():
        hits = f"top 10 {result.hits.mean():.1%} {_gain(100.0 * ours.hits, 100.0 * result.hits)}"
        cosine = f"cosine {100 * result.cosines.mean():.1f} {_gain(100 * ours.cosines, 100 * result.cosines)}"
        print(f"  {name}: {hits}, {cosine}")


def _gain(ours: np.ndarray, theirs: np.ndarray) -> str:
    low, high = mean_interval(ours - theirs)
    return f"(ours {np.mean(ours - theirs):+.1f} [{low:.1f}, {high:.1f}])"


if __name__ == "__main__":
    with Workspace(sys.argv[1]) as workspace:
        imputer = workspace.kg2vec()
        parts = {
            "neighbours": lambda: neighbours(imputer, [term.term for term in workspace.terms(top=SECOND_LIST_AMONG)]),
            "contexts": lambda: contexts(imputer),
            "sources": lambda: sources(imputer),
            "synonyms": lambda: synonyms(imputer, Path(sys.argv[2])),
            "parents": lambda: parents(imputer),
        }
        for part in sys.argv[3:] or parts:
            print(f"\n{part}", flush=True)
            parts[part]()
