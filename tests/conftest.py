import json
import os
import secrets
import shutil
import sys
import threading
from dataclasses import dataclass

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

from lexigraph import LocalNeo4j, Workspace, build_demo
from lexigraph.cli import main
from lexigraph.process import collect_less_often
from lexigraph.store.neo4j.connection import Connection
from lexigraph.text.pieces import Pieces
from tests import manual, samples
from tests.wikimedia import Wikimedia

MAIN = sys.modules["__main__"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
collect_less_often()
# A test's Neo4j lives too briefly to gain from Java's optimising compiler, which takes two fifths of its CPU time.
os.environ.setdefault("JDK_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")

QUICK_FILES = (
    "abbreviations",
    "add",
    "document_readers",
    "glossaries",
    "glossary_formats",
    "graph_readers",
    "live_index",
    "reading",
    "sync",
    "terms",
    "tokens",
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The quick tier follows data from files to answers, on the embedded engine, with one shared pair of runs."""
    for item in items:
        needs_neo4j = "neo4j" in item.name or "neo4j_server" in item.fixturenames
        if item.path.stem.removeprefix("test_") in QUICK_FILES and not needs_neo4j:
            item.add_marker("quick")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"A skip is a failure in CI: {report.longrepr[2]}"
    return report


@pytest.fixture(autouse=True)
def own_main_module():
    """Streamlit's AppTest leaves its script as `__main__`, and a process that is spawned later would run it."""
    yield
    sys.modules["__main__"] = MAIN


@pytest.fixture(scope="session")
def pieces():
    return Pieces(samples.TINY_BERT)


@pytest.fixture(scope="session")
def tokenizer_folder(pieces, tmp_path_factory):
    """The tiny model's tokenizer on disk, so that ingesting a corpus does not ask the Hub each time."""
    folder = tmp_path_factory.mktemp("tokenizer")
    pieces.tokenizer.save(folder)
    return str(folder)


@pytest.fixture
def embedded(tmp_path):
    with Workspace(tmp_path / "workspace") as workspace:
        yield workspace


@pytest.fixture(scope="session")
def neo4j_server(tmp_path_factory):
    if not (shutil.which("java") and shutil.which("mvn")):
        pytest.skip("NEO4J WAS NOT TESTED: install Java 17 and Maven")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NEO4J_USERNAME", "neo4j")
        patch.setenv("NEO4J_PASSWORD", f'-a "b\\ {secrets.token_hex(4)}')
        server = LocalNeo4j(tmp_path_factory.mktemp("neo4j"))
        server.start(samples.free_port())
        yield server
        server.stop()


@pytest.fixture
def outsider(neo4j_server):
    """Another client of an emptied database."""
    connection = Connection(neo4j_server.start().uri)
    connection.write_in_batches("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS")
    yield connection
    connection.close()


@pytest.fixture
def on_neo4j(outsider, tmp_path):
    with Workspace(tmp_path / "on-neo4j") as workspace:
        yield workspace.init(outsider.uri)


@pytest.fixture(params=["embedded", "on_neo4j"])
def ws(request):
    """A workspace on each engine."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def populate(tmp_path, tokenizer_folder):
    def populate(workspace):
        workspace.ingest_triples(samples.write(tmp_path / "zoo.tsv", samples.TRIPLES))
        workspace.ingest_definitions(samples.write_glossary(tmp_path / "glossary.jsonl"))
        workspace.ingest_corpus(
            samples.write(tmp_path / "pets.txt", "\n".join(samples.SENTENCES)), base=tokenizer_folder
        )
        workspace.link()
        return workspace

    return populate


@pytest.fixture
def pets(ws, populate):
    """A small graph with every edge type, on each engine."""
    return populate(ws)


@pytest.fixture(scope="session")
def demo(shared_folder):
    """The demo on the real WordNet, with the tiny BERT. Tests only read it, so parallel workers share one."""
    with Workspace(shared_folder / "demo") as workspace:
        with FileLock(shared_folder / "demo.lock"):
            build_demo(workspace, samples.TINY_BERT)
        yield workspace


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory, worker_id):
    """One folder for all parallel workers."""
    own = tmp_path_factory.getbasetemp()
    return own if worker_id == "master" else own.parent


@pytest.fixture(scope="session")
def runs_alone(shared_folder):
    """A dump of a vector table and both models, without the text and the definitions that they were trained on."""
    dump = shared_folder / "runs-alone"
    with FileLock(shared_folder / "runs-alone.lock"), Workspace(shared_folder / "runs-alone-workspace") as workspace:
        if not dump.exists():
            manual.train_on_another_manual(workspace, shared_folder / "runs-alone-files")
            workspace.dump(dump)
    return dump


@pytest.fixture
def wikimedia(monkeypatch):
    with Wikimedia() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("LEXIGRAPH_WIKIPEDIA_URL", server.url)
        monkeypatch.setenv("LEXIGRAPH_WIKTIONARY_URL", server.url)
        monkeypatch.setenv("LEXIGRAPH_CONTACT", "operator@example.org")
        yield server
        server.shutdown()


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("LEXIGRAPH_WORKSPACE", str(tmp_path / "workspace"))

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Result(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def linking_waits(monkeypatch):
    """Every workspace counts as too large for a write to link it."""
    monkeypatch.setattr("lexigraph.operations.linking.MOST_NAMES_AT_ONCE", -1)
