import pytest

from lexigraph import InputError
from lexigraph.ingest.graphs.reader import read_triples
from lexigraph.ingest.graphs.wordnet import read_synsets
from tests.samples import write, write_wordnet
from tests.snippets import CONCEPTNET, OBO, OWL, SKOS


def names_of(knowledge):
    return {(row["start"], row["end"]) for row in knowledge.graph().keyed("NAMES").to_pylist()}


def triples_of(knowledge):
    return {(row["start"], row["relation"], row["end"]) for row in knowledge.graph().keyed("RELATED").to_pylist()}


@pytest.mark.parametrize(
    "text",
    [
        "dog\tisa\tanimal\nsea lion\tisa\tanimal\n",
        "\ufeffdog,isa,animal\r\n\r\n,,\r\nsea lion, isa, animal",
        'My ontology\n\nSubject;Predicate;Object\ndog;isa;animal\n"sea lion";isa;animal\n',
        "sep=|\ntail|head|relation|note\nanimal|dog|isa|\nanimal|sea lion|isa|x\n",
        "# comment\ndog\t_isa\tanimal\t\n# another\nsea lion\t_isa\tanimal\t\n",
    ],
)
def test_triples_as_people_save_them(tmp_path, text):
    found = triples_of(read_triples(write(tmp_path / "kg.txt", text), "test"))
    assert found == {("dog", "isa", "animal"), ("sea lion", "isa", "animal")}


def test_a_malformed_triple_is_named_by_line(tmp_path):
    with pytest.raises(InputError, match=r"kg\.tsv`, line 3"):
        read_triples(write(tmp_path / "kg.tsv", "a\tr\tb\nb\tr\tc\nc\tr\n"), "test")


def test_wordnet_synsets(tmp_path):
    synsets = {synset.id: synset for synset in read_synsets(write_wordnet(tmp_path))}
    dog = synsets["wn:00000100-n"]
    assert [name for name, _ in dog.names] == ["dog", "domestic dog"]
    assert (dog.gloss, dog.examples) == ("an animal that barks", ["the dog barked all night"])
    assert dog.pointers == [("hypernym", "wn:00000300-n"), ("hyponym", "wn:00000200-n")]
    assert synsets["wn:00000600-a"].names == [("galore", 0)]


def test_wn18_offsets_take_the_reading_that_wordnet_has(tmp_path, monkeypatch):
    folder = write_wordnet(tmp_path / "wordnet")
    monkeypatch.setattr("lexigraph.ingest.graphs.wn18.require_wordnet", lambda: folder)
    write(tmp_path / "wn18/train.txt", "00000100\t_hypernym\t00000400\n")
    write(tmp_path / "wn18/test.txt", "00000100\t_hypernym\t00000300\n")
    knowledge = read_triples(tmp_path / "wn18", "test")
    assert triples_of(knowledge) == {
        ("wn:00000100-v", "hypernym", "wn:00000400-v"),
        ("wn:00000100-n", "hypernym", "wn:00000300-n"),
    }
    assert knowledge.graph().keys("Word").to_pylist() == ["animal", "chase", "dog", "domestic dog", "follow"]


def test_wn18_without_wordnet_uses_its_own_definitions(tmp_path, monkeypatch):
    monkeypatch.setattr("lexigraph.ingest.graphs.wn18.installed_wordnet", lambda: None)
    write(tmp_path / "x-definitions.txt", "00000001\t__sea_lion_NN_1\ta seal  \n00000002\t__animal_NN_1\ta being\n")
    write(tmp_path / "x-train.txt", "00000001\t_hypernym\t00000002\n")
    assert read_triples(tmp_path, "test").graph().keys("Word").to_pylist() == ["animal", "sea lion"]


def test_openke_gives_the_graph_of_the_plain_files(tmp_path):
    write(tmp_path / "ids/entity2id.txt", "3\nsea_lion\t0\nanimal\t1\ndog\t2\n")
    write(tmp_path / "ids/relation2id.txt", "3\n_near\t0\n_isa\t1\n_unused\t2\n")
    write(tmp_path / "ids/train2id.txt", "2\n0 1 1\n2 0 0\n")
    plain = read_triples(write(tmp_path / "plain.txt", "sea_lion\t_isa\tanimal\ndog\t_near\tsea_lion\n"), "test")
    ids = read_triples(tmp_path / "ids", "test")
    assert triples_of(ids) == triples_of(plain) == {("sea_lion", "isa", "animal"), ("dog", "near", "sea_lion")}
    assert names_of(ids) == names_of(plain)
    write(tmp_path / "ids/train2id.txt", "5\n0 1 1\n")
    with pytest.raises(InputError, match="promises 5 rows, and has 1"):
        read_triples(tmp_path / "ids", "test")


@pytest.mark.parametrize(("name", "text"), [("a.obo", OBO), ("a.owl", OWL)])
def test_an_ontology_is_the_same_in_obo_and_owl(tmp_path, name, text):
    knowledge = read_triples(write(tmp_path / name, text), "test")
    is_a = "is_a" if name == "a.obo" else "subClassOf"
    assert triples_of(knowledge) == {("X:2", is_a, "X:1"), ("X:2", "part_of", "X:1")}
    assert names_of(knowledge) == {("animal", "X:1"), ("dog", "X:2"), ("hound", "X:2")}
    assert knowledge.graph().nodes["Definition"]["text"].to_pylist() == ['A "good" pet!']
    assert any("obsolete" in reason for reason in knowledge.tally.skipped)


@pytest.mark.parametrize(("language", "words"), [("en", {"dog", "hound", "animal"}), ("fr", {"chien", "animal"})])
def test_skos_in_the_chosen_language(tmp_path, language, words):
    knowledge = read_triples(write(tmp_path / "a.ttl", SKOS), "test", language)
    assert triples_of(knowledge) == {("urn:x:2", "broader", "urn:x:1")}
    assert {word for word, _ in names_of(knowledge)} == words


def test_entities_without_labels_are_named_by_their_address(tmp_path):
    path = write(tmp_path / "a.nt", "<http://a.example/Sea_lion> <http://a.example/eats> <http://a.example/Q152> .\n")
    assert names_of(read_triples(path, "test")) == {("Sea lion", "http://a.example/Sea_lion")}


def test_conceptnet(tmp_path):
    knowledge = read_triples(write(tmp_path / "assertions.csv", CONCEPTNET), "test")
    assert triples_of(knowledge) == {("/c/en/sea_lion", "IsA", "/c/en/animal")}
    assert ("sea lion", "/c/en/sea_lion") in names_of(knowledge)
    assert knowledge.tally.skipped == {"in another language": 1, "link to another site": 1}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.obo", "[Term]\nid: X:1\ndef: unquoted\n", "line 3: `def` needs text in quotes"),
        ("a.ttl", "<urn:a> <urn:b> <urn:c> .\n<urn:a> oops .\n", "line 2: not valid RDF"),
        ("a.owl", '<?xml version="1.0"?>\n<a>\n</b>', "line 3: not valid XML"),
        ("a.csv", CONCEPTNET + "short\n", "line 4"),
        ("a.tsv", "1\t2\t3\n", "only numbers"),
    ],
)
def test_a_bad_graph_names_its_fault(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        read_triples(write(tmp_path / name, text), "test")


def test_a_lexicon_gives_a_concept_its_senses_word_and_gloss(embedded, tmp_path):
    lexicon = """@prefix : <http://example.org/> . @prefix o: <http://www.w3.org/ns/lemon/ontolex#> .
        :entry o:canonicalForm :form ; o:sense :sense . :form o:writtenRep "skep"@en .
        :sense o:reference :c01 ; :gloss "a straw hive"@en . :c01 :hypernym :hive ."""
    embedded.ingest_triples(write(tmp_path / "lexicon.ttl", lexicon))
    assert [found.text for found in embedded.definitions("skep")] == ["a straw hive"]
    assert [found.word for found in embedded.neighbors("skep", "hypernym")] == ["hive"]
