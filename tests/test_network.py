"""Live look-up and downloads, against a loopback server."""

import gzip
import hashlib
import io
import tarfile
from dataclasses import replace
from types import SimpleNamespace

import pytest

from lexigraph import InputError, NetworkError
from lexigraph.ingest.glossaries.wiki import client
from lexigraph.ingest.published import datasets, downloads
from tests import snippets
from tests.samples import TRIPLES, topic_world, write, write_vectors


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """Seconds that the client would have slept: between requests, and before retries."""
    asked = SimpleNamespace(between=[], retries=[])
    monkeypatch.setattr(client, "time", SimpleNamespace(sleep=asked.between.append, monotonic=lambda: 0))
    monkeypatch.setattr("tenacity.nap.time", SimpleNamespace(sleep=asked.retries.append))
    return asked


def from_wikipedia(found):
    return {entry.word: entry.definitions or entry.note for entry in found if entry.site == "wikipedia"}


def test_fetched_definitions_join_the_graph_with_their_source(wikimedia, cli, embedded):
    assert cli("fetch", "puppy").code == cli("fetch", "C++").code == 0
    assert [(d.text, d.url) for d in embedded.definitions("puppy")] == [
        ("A young dog.", f"{wikimedia.url}/wiki/Puppy"),
        ("A young dog & a pet.", f"{wikimedia.url}/wiki/puppy"),
    ]
    assert all("(operator@example.org)" in agent for _, _, agent in wikimedia.requests)


def test_odd_titles_are_never_answered_with_another_page(wikimedia, embedded):
    assert from_wikipedia(embedded.fetch(["AT&T", "C++", "C#", "HIV/Aids", "a|b", "..", "Ma Bell"])) == {
        "AT&T": ["A phone firm."],
        "C++": ["A language."],
        "C#": "not a possible title",
        "HIV/Aids": ["A disease."],
        "a|b": "not a possible title",
        "..": "not a possible title",
        "Ma Bell": "redirect to a section",
    }


def test_a_disambiguation_page_spoils_only_itself(wikimedia, embedded):
    found = from_wikipedia(embedded.fetch(["word1", "word2", "mercury", "word3", "word4"]))
    assert found == {"mercury": "disambiguation page"} | {f"word{n}": [f"Meaning {n}."] for n in range(1, 5)}


def test_batches_are_continued_paced_and_cached(wikimedia, embedded, pauses):
    expected = {f"word{n}": [f"Meaning {n}."] for n in range(45)} | {"zorb": "no such page"}
    assert from_wikipedia(embedded.fetch(list(expected))) == expected
    assert [len(query["titles"].split("|")) for _, query, _ in wikimedia.requests if query] == [20, 20, 20, 20, 6]
    assert len(pauses.between) == len(wikimedia.requests) and min(pauses.between[1:]) >= 60 / 200
    wikimedia.requests.clear()
    assert from_wikipedia(embedded.fetch(list(expected))) == expected and not wikimedia.requests
    embedded.fetch("zorb", refresh=True)
    assert len(wikimedia.requests) == 2


@pytest.mark.parametrize(
    ("status", "body"), [(429, b"<html>Slow down"), (503, b"<html>"), (200, {"error": {"code": "maxlag"}})]
)
def test_a_busy_server_is_waited_for(wikimedia, embedded, pauses, status, body):
    wikimedia.script[1] = (status, {"Retry-After": "7"}, body)
    assert from_wikipedia(embedded.fetch("puppy")) == {"puppy": ["A young dog."]}
    assert pauses.retries == [7]


def test_a_failure_is_not_cached_and_the_next_call_resumes(wikimedia, embedded):
    wikimedia.script = dict.fromkeys(range(4, 4 + client.ATTEMPTS), (429, {}, b"<html>"))
    assert [entry.failed for entry in embedded.fetch(["C++", "puppy"])] == [False, False, False, True]
    wikimedia.requests.clear()
    assert embedded.fetch(["C++", "puppy"])[-1].definitions == ["A young dog & a pet."]
    assert [path for path, _, _ in wikimedia.requests] == ["/api/rest_v1/page/definition/puppy"]
    assert embedded.definitions("C++")[0].text == "A language."


@pytest.mark.parametrize(
    ("down", "site", "kept"), [("/w/", "Wikipedia", "A young dog & a pet."), ("/api/", "Wiktionary", "A young dog.")]
)
def test_when_one_site_fails_the_other_is_used(wikimedia, cli, embedded, down, site, kept):
    wikimedia.down = down
    done = cli("fetch", "puppy")
    assert done.code == 0 and f"without {site}" in done.err and "HTTP 503" in done.err
    assert [definition.text for definition in embedded.definitions("puppy")] == [kept]
    wikimedia.down = ()
    wikimedia.requests.clear()
    embedded.fetch("puppy")
    assert len(wikimedia.requests) == 1 and len(embedded.definitions("puppy")) == 2


def test_when_both_sites_fail_it_is_an_error(wikimedia, embedded):
    wikimedia.down = "/"
    with pytest.raises(NetworkError, match=r"Neither.*HTTP 503"):
        embedded.fetch("puppy")
    assert not embedded.path.exists()


def test_english_senses_lead_and_capitals_fall_back_to_lower_case(wikimedia, embedded):
    found = embedded.fetch(["cat", "Cat", "Polish", "Gift", "Zorb"], add=False)
    entries = {e.word: (e.definitions or e.note, (e.url or "").rpartition("/")[2]) for e in found[1::2]}
    assert entries == {
        "cat": (["A small feline.", "The code for Catalan."], "cat"),
        "Cat": (["A small feline.", "The code for Catalan."], "cat"),
        "Polish": (["Of Poland."], "Polish"),
        "Gift": (["A present."], "gift"),
        "Zorb": ("no such page", ""),
    }


@pytest.mark.parametrize("contact", ["", "me", "a@b.example\r\nX-Other: 1"])
def test_nothing_is_sent_without_a_contact(wikimedia, embedded, monkeypatch, contact):
    monkeypatch.setenv("LEXIGRAPH_CONTACT", contact)
    with pytest.raises(InputError, match="`contact`"):
        embedded.fetch("puppy")
    assert not wikimedia.requests and not embedded.path.exists()


def test_impute_fetches_only_when_asked_and_only_unknown_words(wikimedia, cli, embedded, tmp_path):
    words, matrix, _, _ = topic_world()
    embedded.ingest_vectors(write_vectors(tmp_path / "v.txt", ["dog", *words[1:]], matrix))
    embedded.train_kg2vec(epochs=1)
    assert cli("impute", "snorfle", "--json").code == 0 and not wikimedia.requests
    answer, _ = cli("impute", "snorfle", "dog", "--fetch", "--json").json
    assert "dog" in [item["word"] for item in answer["evidence"]]
    assert wikimedia.requests[0][1]["titles"] == "snorfle"


@pytest.fixture
def named_set(wikimedia, monkeypatch, tmp_path):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:gz") as archive:
        archive.add(write(tmp_path / "train.txt", TRIPLES), "set/train.txt")
        archive.add(write(tmp_path / "README", "about"), "set/README")
    wikimedia.files["/set"] = file.getvalue()
    entry = datasets.Dataset(f"{wikimedia.url}/set", "set.tar.gz", hashlib.sha256(file.getvalue()).hexdigest())
    monkeypatch.setitem(datasets.DATASETS, "wn18", entry)
    monkeypatch.setenv("LEXIGRAPH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache/datasets/set.tar.gz"


def test_a_named_set_is_downloaded_once(wikimedia, named_set, embedded):
    assert [embedded.ingest_triples("wn18").counts["RELATED"] for _ in range(2)] == [5, 5]
    assert len(wikimedia.requests) == 1


@pytest.mark.parametrize(("reply", "cause"), [((200, {}, b"tampered"), "checksum"), ((503, {}, b""), "503")])
def test_a_failed_download_says_where_to_put_the_file(wikimedia, named_set, cli, reply, cause):
    wikimedia.script = dict.fromkeys(range(1, 1 + downloads.ATTEMPTS), reply)
    failed = cli("ingest", "triples", "wn18")
    assert failed.code == 1 and cause in failed.err and str(named_set) in failed.err and not named_set.exists()
    write(named_set, wikimedia.files["/set"])
    wikimedia.requests.clear()
    assert cli("ingest", "triples", "wn18").code == 0 and not wikimedia.requests


def test_a_download_goes_on_for_as_long_as_it_gets_further(wikimedia, named_set, pauses):
    wikimedia.script[1] = (503, {"Retry-After": "7"}, b"")
    wikimedia.cuts = dict.fromkeys(range(2, 12), 10)
    datasets.download("wn18")
    assert wikimedia.ranges == [None, *(f"bytes={start}-" for start in range(10, 110, 10))]
    assert named_set.read_bytes() == wikimedia.files["/set"] and pauses.retries == [7] + [1] * 10
    assert not list(named_set.parent.glob("*.part"))


def test_a_server_that_ignores_ranges_is_read_from_the_start(wikimedia, named_set):
    wikimedia.takes_ranges = False
    wikimedia.cuts = {1: 50}
    datasets.download("wn18")
    assert wikimedia.ranges == [None, "bytes=50-"] and named_set.read_bytes() == wikimedia.files["/set"]


def interrupt(wikimedia, name):
    wikimedia.cuts = {1: 50}
    wikimedia.script = dict.fromkeys(range(2, 1 + downloads.ATTEMPTS), (503, {}, b""))
    with pytest.raises(NetworkError, match="from where it stopped"):
        datasets.download(name)


def test_a_later_run_resumes_and_the_checksum_covers_the_whole(wikimedia, named_set):
    interrupt(wikimedia, "wn18")
    write(named_set.with_name("set.tar.gz.part"), b"x" * 50)
    with pytest.raises(NetworkError, match="checksum"):
        datasets.download("wn18")
    datasets.download("wn18")
    assert wikimedia.ranges == [None, "bytes=50-", None] and named_set.read_bytes() == wikimedia.files["/set"]


def test_a_part_that_is_too_long_is_dropped(wikimedia, named_set):
    write(named_set.with_name("set.tar.gz.part"), b"x" * 5_000)
    datasets.download("wn18")
    assert named_set.read_bytes() == wikimedia.files["/set"]


def test_a_missing_file_is_not_asked_for_again(wikimedia, named_set):
    wikimedia.files.clear()
    with pytest.raises(NetworkError, match="404"):
        datasets.download("wn18")
    assert len(wikimedia.requests) == 1


@pytest.fixture
def kaikki(wikimedia, named_set, monkeypatch):
    real = datasets.DATASETS["wiktionary"]
    monkeypatch.setitem(
        datasets.DATASETS, "wiktionary", replace(real, url=real.url.replace("https://kaikki.org", wikimedia.url))
    )
    path = "/dictionary/raw-wiktextract-data.jsonl.gz"
    wikimedia.files[path] = gzip.compress(snippets.KAIKKI.encode())
    return path


@pytest.mark.parametrize("sends_etags", [True, False])
def test_two_versions_of_a_file_without_a_checksum_are_never_joined(wikimedia, kaikki, sends_etags):
    wikimedia.sends_etags = sends_etags
    interrupt(wikimedia, "wiktionary")
    wikimedia.files[kaikki] = gzip.compress(snippets.KAIKKI.replace("cat", "lynx").encode())
    assert datasets.download("wiktionary").read_bytes() == wikimedia.files[kaikki]


def test_the_named_wiktionary_has_every_language(kaikki, embedded):
    for language, words in [("en", ["cat", "cat", "cats"]), ("fr", ["chien"])]:
        sample = embedded.ingest_definitions("wiktionary", language=language, dry_run=True).details["sample"]
        assert [row["word"] for row in sample] == words


def test_an_english_wiktionary_in_the_cache_is_still_read(wikimedia, kaikki, named_set):
    english = write(named_set.with_name("kaikki.org-dictionary-English.jsonl.gz"), wikimedia.files[kaikki])
    assert datasets.download("wiktionary") == english and not wikimedia.requests
