"""Each edge weight against a brute-force reading of its definition."""

import math
from collections import Counter
from itertools import combinations
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from lexigraph.ingest.knowledge import Knowledge
from lexigraph.ingest.overlaps import link_definitions, search_definitions
from lexigraph.models.masked_words.paper.graphs import knowledge_matrix
from lexigraph.search import pairs
from lexigraph.search.jaccard import JaccardIndex
from tests.samples import contents, count_documents

WORDS = ["cat", "dog", "sun", "moon", "red", "tree", "fish", "bird"]
sentences = st.lists(st.sampled_from(WORDS), min_size=1, max_size=14)
corpora = st.lists(sentences, min_size=1, max_size=8)


def count(pieces, corpus, window=20, cap=None):
    return count_documents([[" ".join(sentence)] for sentence in corpus], pieces, window, cap)


def symmetric(graph, name, column="weight"):
    rows = graph.keyed(name).to_pylist()
    found = {tuple(sorted((row["start"], row["end"]))): row[column] for row in rows}
    assert len(found) == len(rows), "a symmetric edge is stored once"
    return found


def reference_pmi(corpus, width):
    windows = [set(s[at : at + width]) for s in corpus for at in range(max(1, len(s) - width + 1))]
    single = Counter(word for window in windows for word in window)
    both = Counter(pair for window in windows for pair in combinations(sorted(window), 2))
    ratios = {(a, b): n * len(windows) / (single[a] * single[b]) for (a, b), n in both.items()}
    return {pair: (math.log(ratio), both[pair]) for pair, ratio in ratios.items() if ratio > 1}


@given(corpora, st.integers(2, 8))
def test_pmi(pieces, corpus, window):
    graph, expected = count(pieces, corpus, window).graph, reference_pmi(corpus, window)
    assert symmetric(graph, "PMI") == pytest.approx({pair: weight for pair, (weight, _) in expected.items()})
    assert symmetric(graph, "PMI", "count") == {pair: n for pair, (_, n) in expected.items()}


@given(corpora, st.integers(1, 3))
def test_a_cap_keeps_each_words_strongest_pmi_edges(pieces, corpus, cap):
    counted = count(pieces, corpus, 3, cap)
    scores = {pair: weight * math.sqrt(n) for pair, (weight, n) in reference_pmi(corpus, 3).items()}
    kept = symmetric(counted.graph, "PMI")
    assert len(kept) <= cap * len(WORDS) and counted.caps["PMI"] == cap
    for word in WORDS:
        best = sorted(score for pair, score in scores.items() if word in pair)[-cap:]
        assert sorted(scores[pair] for pair in kept if word in pair)[-cap:] == pytest.approx(best)


@given(corpora)
def test_tfidf(pieces, corpus):
    rows = {}
    for word in sorted({word for document in corpus for word in document}):
        idf = math.log((1 + len(corpus)) / (1 + sum(word in document for document in corpus))) + 1
        row = np.array([document.count(word) * idf for document in corpus])
        rows[word] = row / np.linalg.norm(row)
    expected = {(a, b): rows[a] @ rows[b] for a, b in combinations(rows, 2) if rows[a] @ rows[b] > 0}
    assert symmetric(count(pieces, corpus).graph, "TFIDF") == pytest.approx(expected)


@given(corpora)
def test_next(pieces, corpus):
    expected = Counter((s[at], s[at + d], d) for s in corpus for d in (1, 2) for at in range(len(s) - d))
    rows = count(pieces, corpus).graph.keyed("NEXT").to_pylist()
    assert {(row["start"], row["end"], row["distance"]): row["count"] for row in rows} == expected


@given(st.lists(st.lists(st.sampled_from([*WORDS, "sackbut", "zorbing"]), min_size=1), min_size=1, max_size=8))
def test_occurs_with_is_pmi_over_whole_words(pieces, corpus):
    weights = {(a, b): w for pair, (w, _) in reference_pmi(corpus, 3).items() for a, b in (pair, pair[::-1])}
    rows = count(pieces, corpus, 3).graph.keyed("OCCURS_WITH").to_pylist()
    expected = {pair: weight for pair, weight in weights.items() if pair[0] not in WORDS}
    assert {(row["start"], row["end"]): row["weight"] for row in rows} == pytest.approx(expected)


@settings(max_examples=15)  # Each sentence is a shard, so an example takes long.
@given(corpora, st.sampled_from([None, 2]))
def test_shards_add_up_to_the_whole(pieces, corpus, cap):
    corpus = [[*sentence, "sackbut"] for sentence in corpus]
    whole = count(pieces, corpus, 4, cap).graph
    with patch("lexigraph.ingest.corpus.splits.CHARACTERS_A_BATCH", 1):
        assert contents(count(pieces, corpus, 4, cap).graph) == contents(whole)


def test_a_corpus_with_too_many_pairs_is_capped_and_says_so(pieces, monkeypatch):
    corpus = [WORDS[:4], WORDS[4:]]
    assert count(pieces, corpus).caps == {}
    monkeypatch.setattr(pairs, "MOST_UNCAPPED_PAIRS", 5)
    assert count(pieces, corpus).caps == {"PMI": 200, "TFIDF": 50, "NEXT": 200}


def test_one_huge_document_falls_back_to_sentences(pieces, caplog):
    counted = count_documents([["cat dog", "sun moon"]], pieces)
    assert symmetric(counted.graph, "TFIDF").keys() == {("cat", "dog"), ("moon", "sun")}
    assert "over sentences" in caplog.text


def test_odd_lines_give_finite_weights_and_no_special_tokens(pieces):
    graph = count_documents([["cat"], ["?!..."], ["\u200b"], ["cat [SEP] 🐈 dog"]], pieces).graph
    assert np.isfinite([*symmetric(graph, "PMI").values(), *symmetric(graph, "TFIDF").values()]).all()
    assert not {"[SEP]", "[UNK]"} & set(graph.keys("Word").to_pylist())


glosses = st.lists(st.sampled_from([*WORDS, "The", "of", "RED,", "42"]), min_size=1, max_size=6).map(" ".join)


@given(st.lists(st.tuples(st.sampled_from("abcdef"), glosses), min_size=1, max_size=10), st.sampled_from([0, 0.3]))
def test_overlaps(entries, least):
    knowledge, sets = Knowledge("test"), {}
    for word, gloss in entries:
        knowledge.define(word, gloss)
        sets.setdefault(word, set()).update(set(gloss.lower().replace(",", "").split()) & set(WORDS))
    every = {(a, b): len(sets[a] & sets[b]) / len(sets[a] | sets[b] or [0]) for a, b in combinations(sorted(sets), 2)}
    expected = {pair: weight for pair, weight in every.items() if weight > 0 and weight >= least}
    linked = link_definitions(search_definitions(knowledge.graph(), least, 10), "overlaps", 10)
    assert symmetric(linked, "OVERLAPS") == pytest.approx(expected)


def test_overlaps_stay_exact_when_the_search_budget_runs_out():
    sets = np.random.default_rng(0).random((300, 40)) < np.linspace(0.02, 0.6, 40)
    sets[299] = sets[3]
    matrix = sparse.csr_array(sets)
    start, end, weight = JaccardIndex(matrix, budget=150).search(matrix, 0.1, 3, same_rows=True)
    assert weight == pytest.approx((sets[start] & sets[end]).sum(1) / (sets[start] | sets[end]).sum(1))
    assert 299 in end[start == 3] and not (start == end).any()


# Rows with one or four ones have cosines that are exact in binary, and many ties.
exact_rows = st.sampled_from(
    [[0] * 6, *([int(at in ones) for at in range(6)] for n in (1, 4) for ones in combinations(range(6), n))]
)


@given(st.lists(exact_rows, min_size=1, max_size=12), st.integers(1, 4), st.integers(0, 30))
def test_cosines_are_capped_only_when_there_are_too_many_and_ties_go_to_the_lower_row(rows, cap, most):
    unit = np.array(rows) / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1)
    cosines = unit @ unit.T
    expected = {(a, b) for a, b in combinations(range(len(rows)), 2) if cosines[a, b] > 0}
    is_capped = len(expected) > most
    if is_capped:
        np.fill_diagonal(cosines, 0)
        best = np.argsort(-cosines, axis=1, kind="stable")[:, :cap]
        expected = {(a, b) for a, b in expected if b in best[a] or a in best[b]}
    with patch.object(pairs, "MOST_UNCAPPED_PAIRS", most), patch.object(pairs, "BLOCK_ROWS", 5):
        found = pairs.row_cosines(sparse.csr_array(np.array(rows)), "", cap)
    assert sorted(zip(found.start, found.end, strict=True)) == sorted(expected)
    assert (found.value == cosines[found.start, found.end]).all()
    assert found.cap == (cap if is_capped else None)


@given(
    st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=2).map(" ".join), min_size=5, max_size=5),
    st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), max_size=6),
)
def test_knowledge_weights(pieces, names, triples):
    knowledge, adjacency = Knowledge("test"), np.eye(5)
    for number, name in enumerate(names):
        knowledge.concept(str(number), [(name, 0)])
    for head, tail in triples:
        knowledge.relate(str(head), "near", str(tail))
        adjacency[head, tail] = adjacency[tail, head] = 1
    rows = np.array([[word in name.split() for name in names] for word in WORDS]) @ adjacency
    rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
    ids = list(map(pieces.tokenizer.backend.token_to_id, WORDS))
    found = knowledge_matrix(knowledge.graph(), pieces)[ids][:, ids].toarray()
    assert found == pytest.approx(rows @ rows.T * (1 - np.eye(len(WORDS))), abs=1e-6)
