import json
import time

from lexigraph import Training, build_demo
from tests.samples import TINY_BERT, write_wordnet


def test_the_demo_has_all_of_wordnet(demo):
    assert demo.status().nodes["Concept"] == 117_659
    assert demo.definitions("puppy")[0].text == "a young dog"
    assert "dog" in [neighbor.word for neighbor in demo.neighbors("puppy", "hypernym")]


def test_a_plural_reaches_its_singulars_concepts(demo):
    for asked, meant in (("movies", "movie"), ("potatoes", "potato"), ("politics", "politics")):
        page = demo.show(asked)
        assert page.term == meant and meant in page.concepts[0].names


def test_a_second_start_builds_nothing(demo):
    before = demo.status()
    build_demo(demo, TINY_BERT)
    assert demo.status() == before and len(before.runs) == 2
    assert Training(demo).finish_demo(TINY_BERT) is None


def test_a_description_is_answered_from_the_glosses(demo):
    predictions = {p.word: p for p in demo.mgbert().fill("A [MASK] is a young dog.").predictions}
    first = predictions["puppy"].evidence[0]
    assert (first.relation, first.sentence) == ("definition", "puppy: a young dog")
    assert predictions["puppy"].probability > 10 * predictions["puppy"].base_probability


def test_the_demo_answers(demo, cli):
    filled = cli("fill", "She drank a cup of [MASK].", "--json", "--workspace", demo.path)
    assert {"coffee", "tea"} & {prediction["word"] for prediction in json.loads(filled.out)["predictions"]}
    imputed = cli("impute", "snorfle", "--definition", "a small dog or puppy", "--json", "--workspace", demo.path)
    assert {"dog", "dogs", "puppy"} & {neighbor["word"] for neighbor in imputed.json[0]["neighbors"]}


def test_the_demo_answers_before_its_models_are_trained(embedded, tmp_path):
    build_demo(embedded, TINY_BERT, write_wordnet(tmp_path / "wordnet"), train=False)
    assert embedded.show("puppy").concepts and not embedded.status().runs
    training = Training(embedded)
    assert training.finish_demo(TINY_BERT).action == "demo" and training.finish_demo(TINY_BERT) is None
    while training.job().state == "running" and len(embedded.status().sources) < 4:
        time.sleep(0.2)
    training.cancel()
    assert {source.kind for source in embedded.status().sources} == {"triples", "corpus", "vectors", "link"}
