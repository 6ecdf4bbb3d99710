"""Progress when stderr is not a terminal."""

from lexigraph import report_progress
from lexigraph.cli.progress import SECONDS_BETWEEN_LINES, ProgressLines
from lexigraph.core.progress import stage, track
from tests.samples import write_glossary


def test_the_demo_prints_its_steps_and_other_commands_do_not(cli, monkeypatch, tmp_path):
    glossary = write_glossary(tmp_path / "glossary.jsonl")
    monkeypatch.setattr("lexigraph.build_demo", lambda workspace, train: workspace.ingest_definitions(glossary))
    shown = cli("demo", "--no-ui", "--json")
    assert shown.err.splitlines()[0] == "Reading definitions..."
    assert "Writing the graph..." in shown.err.splitlines()
    assert shown.json["nodes"]["Definition"] > 0
    assert cli("ingest", "definitions", glossary, "--name", "again").err == ""


def test_a_long_step_says_how_far_it_is_and_short_ones_add_no_lines(capsys):
    now = 0
    with report_progress(ProgressLines(lambda: now)):
        for _ in range(2):
            with stage("Counting", 10) as advance:
                advance(10)
        for _ in track(range(12), "Training"):
            with stage("Predicting"):
                now += SECONDS_BETWEEN_LINES / 6
        with stage("Reading") as advance:
            now += SECONDS_BETWEEN_LINES
            advance(1234)
    lines = ["Counting...", "Training...", "Training: 50%", "Training: 100%", "Reading...", "Reading: 1,234"]
    assert capsys.readouterr().err.splitlines() == lines
