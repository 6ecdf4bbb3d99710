"""The examples of the README and the tutorial, with the tiny BERT for the default one."""

import re
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest
from gensim.models import KeyedVectors
from packaging.requirements import Requirement

from lexigraph.core.schema import EDGES, NODES
from tests.samples import TINY_BERT, topic_world, write, write_vectors

ROOT = Path(__file__).parent.parent
# What each slow command is given, so that it is quick.
SMALLER = {
    "add notes/": ["--base", TINY_BERT],
    "add manual/": ["--base", TINY_BERT],
    "ingest corpus": ["--base", TINY_BERT],
    "ingest vectors": ["--limit", 5_000],
    "train kg2vec": ["--epochs", 2],
}


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text.replace("bert-base-uncased", TINY_BERT), re.DOTALL)


@pytest.fixture
def follow(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples/tutorial", tmp_path / "tutorial"))

    def follow(text):
        """Run the `lexigraph` lines. The browser tests start the app."""
        printed = {}
        for line in re.findall(r"^lexigraph (?!ui|serve)(.*)", "".join(blocks(text, "sh")), re.MULTILINE):
            arguments = shlex.split(line, comments=True)
            result = cli(*arguments, *SMALLER.get(" ".join(arguments[:2]), []))
            assert result.code == 0 and result.out, (line, result.err)
            printed.setdefault(line.split()[0], result.out)
        return printed

    return follow


def test_the_readme(follow, demo, monkeypatch):
    own_data, first_steps = (ROOT / "README.md").read_text().split("## The demo")
    write_vectors(Path("vectors.txt"), *topic_world()[:2])
    printed = follow(own_data)
    assert "varroa  stated" in printed["fill"] and "new-vectors.txt" in printed["impute"]
    monkeypatch.setenv("LEXIGRAPH_WORKSPACE", str(demo.path))
    printed = follow(first_steps)
    assert "puppy" in printed["fill"] and "In the documents" in printed["show"]


def test_the_cpu_only_install_upgrades_pip_and_picks_a_torch_that_make_keeps():
    """The pip of a fresh Debian venv refuses `typing_extensions` from PyTorch's index, over the underscore."""
    [block] = [block for block in blocks((ROOT / "README.md").read_text(), "sh") if "whl/cpu" in block]
    make_venv, install = (shlex.split(line, comments=True) for line in block.splitlines())
    assert make_venv[1:] == ["-m", "venv", "--upgrade-deps", ".venv"]
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    [torch] = [needed for needed in map(Requirement, project["dependencies"]) if needed.name == "torch"]
    upper_bounds = {bound for bound in torch.specifier if bound.operator.startswith("<")}
    assert set(Requirement(install[2]).specifier) == upper_bounds


def test_the_tutorial(follow, capsys):
    """On a few pages that stand in for the manual, so its scores differ."""
    write(Path("manual/sql-vacuum.html"), "<h1>VACUUM</h1><p>VACUUM reclaims storage occupied by dead tuples.</p>")
    write(Path("manual/glossary.html"), "<h1>Glossary</h1><dl><dt>Tuple</dt><dd>A row of a table.</dd></dl>")
    for month in sorted(Path("notes").iterdir()):
        sentences = "An operator class is a set of operators. The write-ahead log has each column name."
        sentences += "".join(f" In {month.stem} we {did} an operator class." for did in ("made", "dropped", "needed"))
        write(Path("manual", month.name), f"{sentences}\n{month.read_text()}")
    text = (ROOT / "docs/tutorial.md").read_text()
    printed = follow(text)
    [shown] = blocks(text, "text")
    assert "VACUUM  stated" in printed["fill"] and printed["fill"].splitlines()[-1] == shown.splitlines()[-1]
    assert "operator class" in printed["terms"] and "entry:my-definitions/operator class" in printed["annotate"]
    assert "operator_class" in KeyedVectors.load_word2vec_format("terms.txt").index_to_key
    exec(*blocks(text, "python"), {})
    assert "VACUUM stated sql-vacuum.html" in capsys.readouterr().out and Path("around.graphml").exists()


def test_the_graph_page_has_every_node_and_edge_with_its_properties():
    rows = dict(re.findall(r"^\| `(\(:.*?)` \|(.*?)\|", (ROOT / "docs/graph.md").read_text(), re.MULTILINE))
    expected = {f"(:{node.label})": set(node.columns) for node in NODES.values()}
    for edge in EDGES.values():
        arrow = "-" if edge.symmetric else "->"
        expected[f"(:{edge.start.label})-[:{edge.name}]{arrow}(:{edge.end.label})"] = set(edge.properties)
    assert {pattern: set(re.findall(r"`(\w+)`", cell)) for pattern, cell in rows.items()} == expected


def test_links_lead_to_files_and_headings():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("benchmarks/*/*.md")]:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings], page.name
