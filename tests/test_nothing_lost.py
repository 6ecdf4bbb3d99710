"""No command replaces, overwrites or deletes what the user did not name."""

import shutil
import subprocess
import sys
import threading
from dataclasses import replace

import pytest

from lexigraph import InputError, Workspace
from lexigraph.operations.corpus import changing
from tests.samples import SENTENCES, TRIPLES, topic_world, write, write_glossary, write_vectors

FILES = {
    "definitions": ("glossary.csv", "term,definition\naorta,an artery\n", "term,definition\npons,a brain part\n"),
    "triples": ("facts.tsv", TRIPLES, "oak\tis_a\ttree\n"),
    "vectors": ("table.txt", "a 0.1 0.2\nb 0.3 0.4\n", "c 0.5 0.2\nd 0.3 0.1\n"),
    "corpus": ("notes.txt", "The aorta is long.\n", "The pons is short.\n"),
}


@pytest.mark.parametrize("kind", FILES)
def test_a_name_from_a_path_replaces_only_that_path(cli, tmp_path, monkeypatch, tokenizer_folder, kind):
    name, first, second = FILES[kind]
    options = ["--base", tokenizer_folder] if kind == "corpus" else []

    def ingest(folder, *flags):
        monkeypatch.chdir(tmp_path / folder)
        return cli("ingest", kind, name, *options, *flags)

    def origin():
        [source] = cli("status", "--json").json["sources"]
        return source["details"]["paths"]

    heart = write(tmp_path / "heart" / name, first)
    brain = write(tmp_path / "brain" / name, second)
    assert ingest("heart").code == ingest("heart").code == 0
    for flags in ([], ["--dry-run"]):
        refused = ingest("brain", *flags)
        assert refused.code == 1 and "`--name`" in refused.err and "`--replace`" in refused.err
    assert origin() == [str(heart)]
    assert ingest("brain", "--replace").code == 0 and origin() == [str(brain)]
    assert ingest("heart", "--name", heart.stem).code == 0 and origin() == [str(heart)]


@pytest.mark.parametrize("flags", [[], ["--replace"], ["--name", "my-definitions"], ["--replace", "--dry-run"]])
def test_nothing_replaces_the_users_own_definitions(cli, tmp_path, flags):
    cli("define", "yak", "an ox")
    refused = cli("ingest", "definitions", write_glossary(tmp_path / "my-definitions.jsonl"), *flags)
    assert refused.code == 1 and "in no file" in refused.err
    assert "an ox" in cli("show", "yak").out


@pytest.fixture
def trained(embedded, tmp_path):
    words, matrix, definitions, _ = topic_world(topics=4)
    embedded.ingest_definitions(write_glossary(tmp_path / "words.jsonl", definitions))
    embedded.ingest_vectors(write_vectors(tmp_path / "table.txt", words, matrix))
    return embedded


def test_no_output_goes_onto_a_source_an_input_or_the_workspace(cli, trained, tmp_path, tokenizer_folder):
    page = write(tmp_path / "notes" / "pets.txt", "\n".join(SENTENCES))
    trained.ingest_corpus(page.parent, base=tokenizer_folder)
    model = trained.train_kg2vec(epochs=1)
    asked = write(tmp_path / "asked.txt", "dog\n")
    glossary = tmp_path / "words.jsonl"
    (tmp_path / "link.csv").symlink_to(glossary)
    catalog = trained.path / "catalog.sqlite"
    before = {path: path.read_bytes() for path in (page, asked, glossary, tmp_path / "table.txt")}
    for command in (
        ["terms", "--out", glossary],
        ["abbreviations", "--out", tmp_path / "link.csv"],
        ["mentions", "dog", "--out", page],
        ["impute", "--words", asked, "--out", asked],
        ["impute", "--missing", asked, "--out", asked],
        ["impute", "dog", "--out", tmp_path / "table.txt"],
        ["export", catalog, "--format", "graphml"],
        ["export", trained.path / "runs" / "new", "--format", "parquet"],
        ["export", trained.path / "lexigraph.json", "--format", "graphml", "-w", tmp_path / "another"],
    ):
        refused = cli(*command)
        assert refused.code == 1 and "Write to another path" in refused.err, command
    with pytest.raises(InputError, match="a file of the source `words`"):
        trained.subgraph().save(glossary, "graphml")
    with pytest.raises(InputError, match="a file of the source `table`"):
        model.export(tmp_path / "table.txt", ["dog"])
    assert before == {path: path.read_bytes() for path in before} and trained.check().ok
    for _ in range(2):
        assert cli("terms", "--out", tmp_path / "terms.csv").code == 0


@pytest.mark.parametrize("name", ["notes", None])
def test_two_first_appends_at_once_keep_both_batches(embedded, tmp_path, tokenizer_folder, monkeypatch, name):
    embedded.init()
    both_have_read = threading.Barrier(2, timeout=60)
    count = changing.with_counts
    waited = set()

    def counting(*arguments, **options):
        if threading.get_ident() not in waited:
            waited.add(threading.get_ident())
            both_have_read.wait()
        return count(*arguments, **options)

    def append(word):
        with Workspace(embedded.path) as own:
            file = write(tmp_path / f"{word}.txt", f"The {word} ran.")
            own.ingest_corpus(file, name, append=True, base=tokenizer_folder)

    monkeypatch.setattr(changing, "with_counts", counting)
    threads = [threading.Thread(target=append, args=[word]) for word in ("yak", "gnu")]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(document.name for document in embedded.documents()) == ["gnu.txt:1", "yak.txt:1"]
    assert len(embedded.status().sources) == 1


def test_a_source_and_a_run_never_come_to_share_a_name(trained, tmp_path):
    trained.ingest_triples(write(tmp_path / "zoo.tsv", TRIPLES), "kg2vec-1")
    run = trained.train_kg2vec(epochs=1).name
    with pytest.raises(InputError, match="already names a run"):
        trained.ingest_triples(tmp_path / "zoo.tsv", run)
    trained.remove(run)
    assert not trained.status().runs and trained.neighbors("puppy")


def test_a_name_that_both_have_from_an_earlier_release_must_be_told_apart(trained):
    run = trained.train_kg2vec(epochs=1).name
    with trained._storage.writing("test") as write_:
        write_.changes.sources.append(replace(trained.status().sources[0], name=run))
    with pytest.raises(InputError, match="names both a source and a run"):
        trained.remove(run)
    trained.remove(run, kind="run")
    assert not trained.status().runs and run in [source.name for source in trained.status().sources]


def test_define_and_fetch_leave_other_definitions_as_cypher_left_them(ws, wikimedia):
    ws.define("yak", "an ox")
    ws.fetch("snorfle")
    ws.cypher("MATCH (d:Definition) SET d.url = 'https://example.org/mine'", write=True)
    ws.define("gnu", "an antelope")
    ws.define("zebu", "an ox")
    ws.define("gnu", "a wildebeest", replace=True)
    ws.fetch("cat")
    assert {found.url for word in ("yak", "snorfle") for found in ws.definitions(word)} == {"https://example.org/mine"}
    assert [found.text for found in ws.definitions("gnu")] == ["a wildebeest"]


def test_tables_that_are_given_together_are_all_read_and_a_folders_strays_are_named(embedded, tmp_path):
    train = write(tmp_path / "graph" / "train.tsv", TRIPLES)
    trees = write(tmp_path / "graph" / "trees.tsv", "oak\tis_a\ttree\n")
    ontology = write(tmp_path / "fish.obo", "[Term]\nid: F:1\nname: trout\n")
    assert embedded.ingest_triples(train.parent).details["skipped_files"] == {
        "file beside the graph's own": ["trees.tsv"]
    }
    embedded.ingest_triples([train, trees, ontology], "graph")
    assert all(embedded.concepts(word) for word in ("puppy", "oak", "trout"))


def test_a_document_is_whole_whatever_was_held_out(embedded, tokenizer_folder, request):
    handbook = request.path.parent / "reported" / "handbook.md"
    assert embedded.ingest_corpus(handbook, base=tokenizer_folder).counts["dev sentences"]
    lines = [line.lstrip("# ") for line in handbook.read_text().splitlines() if line]
    assert embedded.sentences_of(embedded.documents()[0]) == lines


def test_files_of_one_name_are_cited_apart_and_a_deleted_one_gives_way(ws, tmp_path, tokenizer_folder):
    for day in ("monday", "tuesday"):
        write(tmp_path / day / "log.txt", f"The pump ran on {day}.")
    ws.ingest_corpus([tmp_path / "monday", tmp_path / "tuesday"], base=tokenizer_folder)
    assert [mention.document for mention in ws.mentions("pump")] == ["monday/log.txt", "tuesday/log.txt"]
    ws.cypher("MATCH (d:Document {name: 'monday/log.txt'}) DETACH DELETE d", write=True)
    assert [mention.document for mention in ws.mentions("pump", top=1)] == ["tuesday/log.txt"]


def test_namesakes_in_two_corpora_are_cited_with_their_corpus(cli, tmp_path, tokenizer_folder):
    for day in ("monday", "tuesday"):
        folder = write(tmp_path / day / "log.txt", f"The pump ran on {day}.").parent
        cli("ingest", "corpus", folder, "--base", tokenizer_folder)
    for command in ("mentions", "show"):
        assert "[monday: log.txt]" in (printed := cli(command, "pump").out) and "[tuesday: log.txt]" in printed


def test_a_files_escapes_never_reach_the_terminal(cli, tmp_path):
    refused = cli("ingest", "definitions", write(tmp_path / "bad.csv", "\x1b[2Jowner\nb\n"))
    assert refused.code == 1 and "\x1b" not in refused.err and "\\x1b[2jowner" in refused.err.lower()


def test_words_lock_files_are_passed_over(cli, tmp_path, monkeypatch, tokenizer_folder, request):
    monkeypatch.chdir(tmp_path)
    shutil.copy(request.path.parent / "reported" / "symbol-font.docx", "x.docx")
    (tmp_path / "~$x.docx").write_bytes(bytes(162))
    for paths in (["~$x.docx", "x.docx"], ["*.docx"]):
        assert (
            cli("ingest", "corpus", *paths, "--base", tokenizer_folder, "--dry-run", "--json").json["details"]["kept"]
            == 1
        )
    assert "lock file" in cli("ingest", "corpus", "~$x.docx").err


def test_windows_is_told_at_once():
    as_windows = "import sys; sys.modules['fcntl'] = None; import lexigraph.cli; sys.platform = 'win32'; "
    as_windows += "lexigraph.cli.main(['status'])"
    done = subprocess.run([sys.executable, "-c", as_windows], capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.startswith("Error: Lexigraph does not run on Windows")
