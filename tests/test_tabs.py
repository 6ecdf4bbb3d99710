"""Tab-separated files, as spreadsheets write them and as data sets do."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexigraph.ingest.tables.tabs import tab_rows
from tests.samples import write


@given(st.lists(st.lists(st.text('ab "\n', max_size=6), min_size=3, max_size=3), max_size=5))
def test_cells_with_line_breaks_and_quotes_come_back_whole(tmp_path, rows):
    rows = [["head", "name", "tail"], *rows]
    csv.writer(text := io.StringIO(), delimiter="\t", lineterminator="\n").writerows(rows)
    assert [cells for _, cells in tab_rows(write(tmp_path / "a.tsv", text.getvalue()))] == rows


def test_rows_keep_their_line_numbers_and_a_cell_its_tab(tmp_path):
    path = write(tmp_path / "a.tsv", 'a\t"b\nc"\nd\t"e\tf"\n')
    assert list(tab_rows(path)) == [(1, ["a", "b\nc"]), (3, ["d", "e\tf"])]


@pytest.mark.parametrize(
    "text",
    [
        '1\t"Hi, she said.\n2\tIt rained.\n3\tBye."',
        '"Hi, she said.\nBye."',
        'one\ttwo\nIt rained.\t"Hi, she said.\nBye."\tWe left.',
        'one\ttwo\n"Hi, she said.\tBye."',
        '1\t"Hi," she said.\n2\t"Never closed',
    ],
)
def test_bare_quotes_join_nothing(tmp_path, text):
    rows = [cells for _, cells in tab_rows(write(tmp_path / "a.tsv", text))]
    assert rows == [line.split("\t") for line in text.split("\n")]
