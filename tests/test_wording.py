"""A message carries a setting's name, and each interface words the advice."""

import ast
import inspect
import re
from pathlib import Path

import pytest
from typer.main import get_command

import lexigraph
from lexigraph import Action, InputError, Message, Setting, Wording
from lexigraph.cli import app
from lexigraph.ui import wording as app_wording
from tests import public_interface
from tests.samples import write

PACKAGE = Path(lexigraph.__file__).parent
COMMAND_LINES = list(public_interface.commands("lexigraph", get_command(app)))
FLAGS = set(re.findall(r"--[a-z][a-z0-9-]*", " ".join(COMMAND_LINES)))
COMMAND = re.compile(rf"\blexigraph ({'|'.join(get_command(app).commands)})\b")


def nodes_below_the_interfaces():
    for path in sorted(PACKAGE.rglob("*.py")):
        place = path.relative_to(PACKAGE)
        if place.parts[0] not in ("cli", "ui"):
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                yield place, node


def names_a_flag_or_command(text):
    """A text that ends in two dashes is the start of an f-string that builds a flag."""
    flags = set(re.findall(r"(?<![\w-])--[a-z][a-z0-9-]*", text))
    return bool(flags & FLAGS or COMMAND.search(text) or text.endswith((" --", "`--")))


def literal_names(class_name):
    """The names that the code gives outright, as in `Setting("dev")`."""
    for _, node in nodes_below_the_interfaces():
        is_call = isinstance(node, ast.Call) and getattr(node.func, "id", None) == class_name
        if is_call and node.args and isinstance(node.args[0], ast.Constant):
            yield node.args[0].value


@pytest.mark.parametrize("text", ["Name it with `--text-column`.", "Run `lexigraph link`.", "replaced by --"])
def test_the_search_for_flags_finds_them(text):
    assert names_a_flag_or_command(text)


def test_no_string_below_the_interfaces_names_a_flag_or_command():
    docstrings = set()
    found = []
    for place, node in nodes_below_the_interfaces():
        if isinstance(node, ast.Expr):
            docstrings.add(node.value)
        is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
        if is_text and node not in docstrings and names_a_flag_or_command(node.value):
            found.append(f"{place}:{node.lineno}")
    assert not found


def test_each_action_is_a_real_command_and_a_real_python_call():
    names = set(literal_names("Action"))
    assert "link" in names
    for name in names:
        assert any(f"{line} ".startswith(f"lexigraph {name} ") for line in COMMAND_LINES), name
        call = Wording().action(Action(name)).strip("`").removeprefix("lexigraph.")
        owner, _, method = call.rpartition(".")
        assert inspect.isfunction(getattr(getattr(lexigraph, owner) if owner else lexigraph, method, None)), name


def test_one_error_in_python_on_the_command_line_and_in_the_app(embedded, cli, tmp_path):
    glossary = write(tmp_path / "terms.csv", "term,owner,updated\na,b,c\n")
    with pytest.raises(InputError) as raised:
        embedded.ingest_definitions(glossary)
    assert raised.value.setting == "text_column"
    assert str(raised.value).endswith("Name it with `text_column`.")
    assert cli("ingest", "definitions", glossary).err.endswith("Name it with `--text-column`.\n")
    assert app_wording.worded(raised.value.message).endswith("Name it with “Column of text”.")


def test_one_next_step_in_python_on_the_command_line_and_in_the_app(embedded, cli):
    with pytest.raises(InputError) as raised:
        embedded.init().kg2vec()
    assert str(raised.value).endswith("with `Workspace.train_kg2vec`.")
    assert cli("impute", "word", "--space", "table").err.endswith("with `lexigraph train kg2vec`.\n")
    assert app_wording.worded(raised.value.message).endswith("with “Start training” on the Models page.")


def test_the_app_says_where_to_go_for_what_it_cannot_do():
    message = Message("Use ", Setting("max_edges"), " or ", Action("dump"), ".")
    assert app_wording.worded(message) == (
        "Use the setting “max edges” (in Python or on the command line) or `lexigraph dump` in a terminal."
    )


def test_a_missing_parameter_is_worded_as_it_is_passed(embedded, cli):
    embedded.init()
    assert "Pass it with `--param word=VALUE`." in cli("cypher", "RETURN $word").err
