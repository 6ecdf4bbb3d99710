"""The imputation models, on an invented vocabulary whose vectors follow its definitions."""

from itertools import combinations

import numpy as np
import pytest
import torch
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from lexigraph import InputError, KG2VecSettings, Request, Workspace
from lexigraph.index.words.lexicon import Lexicon
from lexigraph.index.words.senses import Senses
from lexigraph.ingest.knowledge import Knowledge
from lexigraph.models.imputation.backbone.held_out import recover
from lexigraph.models.imputation.backbone.method import Guesses
from lexigraph.models.imputation.backbone.space import Space
from lexigraph.models.imputation.evaluation import similarity
from lexigraph.models.imputation.evidence_network.features import FEATURES, GROUPS, SPANS
from lexigraph.models.imputation.evidence_network.finder import EvidenceFinder
from lexigraph.models.imputation.evidence_network.fit import fit
from lexigraph.models.imputation.evidence_network.spelling import Spelling
from lexigraph.vectors.known import Known
from lexigraph.vectors.table import VectorTable, WordIndex, unit
from tests.samples import TINY_BERT, index_of, topic_world, write, write_glossary, write_vectors

WORDS, MATRIX, DEFINITIONS, TOPIC = topic_world()
EXCLUDED = WORDS[-30:]


def build(folder, matrix=MATRIX):
    workspace = Workspace(folder / "workspace")
    workspace.ingest_vectors(write_vectors(folder / "table.txt", WORDS, matrix))
    workspace.ingest_definitions(write_glossary(folder / "glossary.jsonl", DEFINITIONS))
    workspace.link()
    return workspace


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    with build(tmp_path_factory.mktemp("world")) as workspace:
        workspace.train_kg2vec(preset="paper", exclude=EXCLUDED)
        workspace.train_kg2vec(exclude=EXCLUDED, epochs=4)
        yield workspace


@pytest.fixture(params=["kg2vec-1", "kg2vec-2"], ids=["paper", "default"])
def model(world, request):
    return world.kg2vec(request.param)


def topics(answer):
    return [TOPIC[WORDS.index(neighbor.word)] for neighbor in answer.neighbors[:3]]


def test_an_unknown_word_lands_in_its_topic_at_the_tables_scale(model):
    answers = model.impute_all(EXCLUDED)
    assert not any(answer.known for answer in answers)
    assert np.mean([topics(answer)[0] == TOPIC[WORDS.index(answer.word)] for answer in answers]) > 0.9
    assert not {neighbor.word for answer in answers for neighbor in answer.neighbors} & set(EXCLUDED)
    lengths = np.linalg.norm([answer.vector for answer in answers], axis=1)
    assert np.median(lengths) == pytest.approx(np.median(np.linalg.norm(MATRIX, axis=1)), rel=0.25)
    assert all(sum(item.weight for item in answer.evidence) == pytest.approx(1, abs=1e-3) for answer in answers)


def test_a_new_word_needs_no_retraining(model):
    answer = model.impute("quixote", DEFINITIONS[WORDS[200]])
    assert topics(answer) == [TOPIC[200]] * 3 and answer.basis == "graph"
    assert model.similarity(Request("quixote", DEFINITIONS[WORDS[200]]), answer.neighbors[0].word) == pytest.approx(
        answer.neighbors[0].similarity, abs=1e-5
    )


def test_a_known_word_keeps_its_vector_and_no_evidence_gives_none(model):
    known, nothing, stop_words = model.impute_all([WORDS[5].upper(), "aeiou", Request("aeiou", "of the")])
    assert known.known and (known.vector == MATRIX[5]).all() and WORDS[5] not in [n.word for n in known.neighbors]
    for answer in (nothing, stop_words):
        assert (answer.vector, answer.neighbors, answer.confidence) == (
            None,
            [],
            None,
        ) and "no evidence" in answer.message


def test_an_answer_does_not_depend_on_its_batch(model):
    asked = [*EXCLUDED[:5], Request("quixote", DEFINITIONS[WORDS[200]]), WORDS[0]]
    alone = np.concatenate([model.vectors([word]).vectors for word in asked])
    assert model.vectors(asked).vectors == pytest.approx(alone, abs=1e-3)


def test_excluded_vectors_are_never_read(world, tmp_path):
    scrambled = MATRIX.copy()
    scrambled[-30:] = 100 * np.random.default_rng(1).normal(size=(30, MATRIX.shape[1]))
    with build(tmp_path, scrambled) as other:
        for run, settings in (("kg2vec-1", {"preset": "paper"}), ("kg2vec-2", {"epochs": 4})):
            theirs = other.train_kg2vec(exclude=write(tmp_path / "out.txt", "\n".join(EXCLUDED).upper()), **settings)
            assert theirs.vectors(EXCLUDED).vectors == pytest.approx(
                world.kg2vec(run).vectors(EXCLUDED).vectors, abs=1e-3
            )


def test_spelling_and_examples_stand_in_for_a_definition(world):
    model = world.kg2vec()
    spelled, used = model.impute(WORDS[300] + "q"), model.impute("aeiou", examples=f"aeiou {DEFINITIONS[WORDS[300]]}")
    assert (
        spelled.basis == "spelling"
        and "spelling alone" in spelled.message
        and WORDS[300] in {e.word for e in spelled.evidence}
    )
    assert topics(used)[0] == TOPIC[300] and 0 <= used.confidence <= 1


def test_later_definitions_are_used_with_no_training(tmp_path, caplog):
    with build(tmp_path) as workspace:
        assert workspace.train_kg2vec(epochs=1).impute("aeiou").vector is None and workspace.status().stale == {}
        workspace.ingest_definitions(write_glossary(tmp_path / "glossary.jsonl", {"aeiou": DEFINITIONS[WORDS[200]]}))
        assert topics(workspace.kg2vec().impute("aeiou"))[0] == TOPIC[200]
        workspace.cypher("MATCH ()-[e:DEFINED_AS]->() DELETE e", write=True)
        assert workspace.kg2vec().impute("aeiou").vector is None
        assert workspace.status().stale == {} and "is stale" not in caplog.text
        workspace.ingest_vectors(write_vectors(tmp_path / "table.txt", WORDS, -MATRIX))
        with pytest.raises(InputError, match="have changed since"):
            workspace.kg2vec()


def test_a_table_alone_is_enough_to_train_on(embedded, tmp_path):
    embedded.ingest_vectors(write_vectors(tmp_path / "v.txt", ["black", "hole", "cat"], np.eye(3)))
    answer = embedded.train_kg2vec().impute("black hole")
    assert {neighbor.word for neighbor in answer.neighbors[:2]} == {"black", "hole"} and answer.confidence is None
    with pytest.raises(InputError, match="both a vector and a definition"):
        embedded.train_kg2vec(preset="paper")


def test_a_training_of_ten_steps_has_a_warm_up():
    """Ten batches of 16 words, so that a tenth of the training is a single step."""
    knowledge = Knowledge("test")
    for word in WORDS[:160]:
        knowledge.define(word, DEFINITIONS[word])
    known = Known(VectorTable(WORDS[:160], MATRIX[:160]))
    _, [loss] = fit(Lexicon(index_of(knowledge.graph())), known, KG2VecSettings(epochs=1), torch.device("cpu"))
    assert np.isfinite(loss)


@pytest.mark.parametrize("name", ["out.txt", "out.bin"])
def test_exported_vectors_load_in_gensim(world, cli, tmp_path, name):
    phrase, out = f"{WORDS[1]} {WORDS[13]}", tmp_path / name
    result = cli("impute", phrase, "aeiou", WORDS[2].upper(), "--out", out, "-w", world.path)
    loaded = KeyedVectors.load_word2vec_format(out, binary=name == "out.bin")
    assert loaded.index_to_key == [phrase.replace(" ", "_"), WORDS[2].upper()] and "aeiou" in result.err
    assert (loaded[WORDS[2].upper()] == MATRIX[2]).all()
    cli("impute", phrase, WORDS[2], "--out", out, "--whole-table", "-w", world.path)
    loaded = KeyedVectors.load_word2vec_format(out, binary=name == "out.bin")
    assert (
        loaded.index_to_key == [*WORDS[:-30], phrase.replace(" ", "_")] and (loaded.vectors[:-1] == MATRIX[:-30]).all()
    )


def test_refining_repairs_noisy_rare_words_and_only_centres_common_ones(tmp_path):
    noisy = MATRIX.copy()
    noisy[500:] += 2 * np.random.default_rng(0).normal(size=noisy[500:].shape)
    with build(tmp_path, noisy) as workspace:
        done = workspace.train_kg2vec(epochs=2).vectors(WORDS, refine=True)
    refined, common = done.vectors, [at for at in range(5) if at not in done.set_aside]
    mean = noisy.mean(axis=0)
    before, after = ((unit(rows) * unit(MATRIX - mean))[500:].sum(1).mean() for rows in (noisy - mean, refined))
    assert after > before + 0.05 and common and refined[common] == pytest.approx(noisy[common] - mean, abs=1e-3)


@pytest.mark.parametrize("offset", [0, 10, 40])
def test_imputed_vectors_stay_among_the_words_of_an_off_centre_table(offset):
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(2_000, 100)).astype(np.float32)
    matrix[:, 0] = 3 * matrix[:, 0] + offset
    space = Space.of(Known(VectorTable([f"w{row}" for row in range(2_000)], matrix)))
    imputed = space.vectors(space.directions(matrix))
    assert len(space.common) == 1 and (unit(imputed) * unit(matrix)).sum(1).mean() > 0.93
    assert imputed[:, 0].mean() == pytest.approx(offset, abs=space.radius / 2)
    assert imputed[:, 0].std() < 0.9 * matrix[:, 0].std()


def test_missing_words_come_most_frequent_first(world, cli, tmp_path):
    text = f"The Aeiou isn't {WORDS[200]}'s uoiea-x 42.\naeiou, aeiou and {WORDS[212].title()}"
    found = cli("impute", "--missing", write(tmp_path / "notes.txt", text), "--json", "-w", world.path).json
    assert [(answer["word"], answer["count"]) for answer in found] == [("aeiou", 3), ("uoiea-x", 1)]
    assert all(answer["neighbors"] for answer in found)


def test_missing_words_are_whole_in_any_script(world, cli, tmp_path):
    text = "किसान खेत में काम करता है\nकिसान बाज़ार जाता है"
    found = cli("impute", "--missing", write(tmp_path / "hindi.txt", text), "--json", "-w", world.path).json
    assert [(answer["word"], answer["count"]) for answer in found[:2]] == [("किसान", 2), ("है", 2)]
    assert len(found) == len(set(text.split()))


def test_reports_have_every_baseline(world):
    pairs = [
        (a, b, float(TOPIC[i] == TOPIC[j]))
        for i, a in enumerate(WORDS)
        if a in EXCLUDED
        for j, b in enumerate(WORDS[:12])
    ]
    rows = ["sentence encoder alone", "vectors alone", "centroid", "character n-grams", "paper", "ours"]
    rows += ["ours, no definition", "ours, no overlap", "ours, no spelling", "ours, no concept or overlap"]
    scored = world.kg2vec().evaluate_similarity(pairs, encoder=TINY_BERT, refine=True).metrics
    assert (
        set(scored) >= {*rows, "ours, refined", "sentence encoder alone, cleaned"}
        and scored["vectors alone"]["coverage"] == 0
    )
    low, high = scored["ours"]["spearman_interval"]
    assert scored["character n-grams"]["spearman"] < low < scored["ours"]["spearman"] < high
    recovered = world.kg2vec().evaluate_recovery(EXCLUDED, encoder=TINY_BERT).metrics
    assert set(recovered) >= set(rows) and recovered["ours"]["top10"] > 80 > recovered["character n-grams"]["top10"]
    with pytest.raises(InputError, match="seen in training"):
        world.kg2vec().evaluate_recovery(WORDS[:1])


def test_baselines_get_the_post_processing_of_the_runs_model(tmp_path):
    """Here one direction outweighs all meaning, as frequency does in real tables. An undamped centroid keeps it."""
    words, matrix, definitions, topic = topic_world(topics=12, words_a_topic=100, width=100)
    matrix[:, 0] += 150 * np.random.default_rng(0).normal(size=len(words)).astype(np.float32)
    unknown = words[-24:]
    pairs = [(a, b, float(topic[words.index(a)] == topic[words.index(b)])) for a, b in combinations(unknown, 2)]
    with Workspace(tmp_path / "workspace") as workspace:
        workspace.ingest_vectors(write_vectors(tmp_path / "table.txt", words, matrix))
        workspace.ingest_definitions(write_glossary(tmp_path / "glossary.jsonl", definitions))
        model = workspace.train_kg2vec(exclude=unknown, epochs=1)
    rows = model.evaluate_similarity(pairs, encoder=None, refine=True).metrics
    for baseline in ("centroid", "character n-grams", "paper"):
        assert rows[baseline]["pearson"] != rows[f"{baseline}, undamped"]["pearson"]
        assert f"{baseline}, refined" in rows
    assert (
        rows["centroid, undamped"]["pearson"] + 5 < rows["centroid"]["pearson"] < rows["centroid, refined"]["pearson"]
    )


def test_the_encoder_is_an_option(tmp_path):
    """The table has only one word of the definitions, the same in all, so only the encoder can tell them apart."""
    meanings = ["a small furry animal", "music played on a piano", "the capital city of a country", "bread and cheese"]
    meaning = np.arange(len(WORDS)) % len(meanings)
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(len(meanings), 24))
    matrix = centres[meaning] + 0.1 * rng.normal(size=(len(WORDS), 24))
    glossary = {word: f"{meanings[number]} {WORDS[0]}" for word, number in zip(WORDS, meaning, strict=True)}
    with Workspace(tmp_path / "workspace") as workspace:
        workspace.ingest_vectors(write_vectors(tmp_path / "table.txt", WORDS, matrix))
        workspace.ingest_definitions(write_glossary(tmp_path / "glossary.jsonl", glossary))
        model = workspace.train_kg2vec(encoder=TINY_BERT, epochs=3)
    rows = model.evaluate_recovery(encoder=None).metrics
    assert rows["ours"]["cosine"] > 90
    least_gain, _ = rows["ours, no encoder"]["cosine_gain_interval"]
    assert least_gain > 10


def test_on_real_words_the_default_beats_its_baselines_and_knows_when(demo):
    report = demo.kg2vec().report
    assert all(report.metrics[name]["gain_interval"][0] > 0 for name in ("centroid", "paper"))
    low, _, high = report.details["top10_by_third"]
    assert high > low + 15
    assert np.mean(report.details["confidence_by_third"]) == pytest.approx(report.metrics["ours"]["top10"], abs=12)


def evidence_of(word, knowledge, vocabulary):
    lexicon = Lexicon(index_of(knowledge.graph()))
    known = Known(VectorTable(vocabulary, np.eye(len(vocabulary))))
    finder = EvidenceFinder(lexicon, known, known.table.matrix.__getitem__)
    rows = finder.find([Senses(lexicon, known).of(Request(word))]).rows[0]
    return {group: {vocabulary[row] for row in rows[span] if row >= 0} for group, span in SPANS.items()}


def test_each_kind_of_evidence_is_found_and_the_word_itself_is_not():
    knowledge = Knowledge("test")
    knowledge.concept("1", [("sunflowers", 0), ("helianthus", 0)], "Plural of sunflower; SUNFLOWERS")
    knowledge.concept("2", [("plant", 0)])
    knowledge.relate("2", "includes", "1")
    vocabulary = ["sunflowers", "Sunflowers", "sunflower", "sun", "flowers", "plural", "helianthus", "plant"]
    found = evidence_of("sunflowers", knowledge, vocabulary)
    assert (found["definition"], found["lemma"]) == ({"plural", "sunflower"}, {"sunflower"})
    assert (found["synonym"], found["concept"]) == ({"helianthus"}, {"plant"})
    assert found["part"] == {"sun", "flowers", "sunflower"} and found["spelling"] >= {"sunflower", "flowers"}
    assert not {"sunflowers", "Sunflowers"} & set().union(*found.values())


def test_every_feature_of_a_group_has_its_meaning_written_down():
    used = {name for group in GROUPS.values() for name in group.features}
    assert used | {"prior", "rarity"} == set(FEATURES)


@pytest.mark.parametrize(
    ("word", "expected"),
    [("Polish", "poland"), ("polish", "wax"), ("CAFE_AU-LAIT", "coffee"), ("zorbs", "ball")],
)
def test_an_exact_spelling_wins_over_a_folded_one(word, expected):
    knowledge = Knowledge("test")
    glossary = {
        "Polish": "Poland",
        "polish": "wax",
        "café au lait": "coffee",
        "zorbs": "plural of zorb",
        "zorb": "ball",
    }
    for headword, text in glossary.items():
        knowledge.define(headword, text)
    assert evidence_of(word, knowledge, ["poland", "wax", "coffee", "ball"])["definition"] == {expected}


@given(st.lists(st.text("aAéE -_", min_size=1, max_size=4), min_size=1, unique=True))
def test_a_word_always_finds_its_own_row(words):
    assert WordIndex(words).find_all(words).tolist() == list(range(len(words)))


@given(
    st.lists(st.text("abc", min_size=1, max_size=7), min_size=1, max_size=12, unique=True),
    st.text("abcd", min_size=1, max_size=7),
)
def test_spelling_neighbours_are_the_jaccard_of_ngrams(words, query):
    def grams(word):
        return {f"<{word}>"[at : at + n] for n in (3, 4) for at in range(len(word) + 3 - n)}

    found = Spelling(Known(VectorTable(words, np.ones((len(words), 2))))).lookalikes([query.encode()], 20, 0)
    expected = {
        w: len(grams(w) & grams(query)) / len(grams(w) | grams(query)) for w in words if grams(w) & grams(query)
    }
    assert {words[row]: overlap for row, overlap in zip(found.row, found.jaccard, strict=True)} == pytest.approx(
        expected
    )


@given(st.text(max_size=80).filter(str.strip), st.none() | st.text(max_size=30))
def test_any_text_gives_a_finite_vector_or_none(world, word, definition):
    vector = world.kg2vec().impute(word, definition).vector
    assert vector is None or (np.isfinite(vector).all() and vector.any())


def test_recovery_and_correlations_equal_their_definitions():
    rng = np.random.default_rng(0)
    guessed, found = MATRIX[:50] + 6 * rng.normal(size=(50, MATRIX.shape[1])), np.arange(50) > 4
    hits = recover(VectorTable(WORDS, MATRIX), WORDS[:50], Guesses(guessed, found), np.zeros(len(WORDS), bool)).hits
    nearest = np.argsort(-unit(guessed) @ unit(MATRIX).T)[:, :10]
    assert hits.tolist() == [found[at] and at in nearest[at] for at in range(50)] and 0 < hits.mean() < 0.9

    pairs = [(WORDS[at], WORDS[at + 1], rng.random()) for at in range(0, 50, 2)]
    cosines = (unit(guessed)[::2] * unit(guessed)[1::2]).sum(1) * found[::2] * found[1::2]
    scored, gold = similarity.score(pairs, guessed, found), [pair[2] for pair in pairs]
    assert scored["spearman"] == pytest.approx(100 * stats.spearmanr(cosines, gold).statistic)
    assert scored["pearson"] == pytest.approx(100 * stats.pearsonr(cosines, gold).statistic, abs=1e-3)
