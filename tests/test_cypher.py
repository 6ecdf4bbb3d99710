"""A user's Cypher, on each engine."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexigraph import InputError, cookbook
from lexigraph.store import guard
from lexigraph.store.engine import Query
from lexigraph.store.neo4j.user_query import run_user_query
from lexigraph.ui.cypher_results import Result, draw
from tests.samples import TRIPLES, contents, write, write_glossary, write_wordnet

COOKBOOK = [recipe.query for recipe in cookbook()]
KENNEL = "A guide dog (GD) leads.\nA Great Dane (GD) is tall.\nWe fed it.\nIt slept.\n"
KENNEL_GLOSSARY = {"Great Dane": "a tall breed"}


def without_ids(rows):
    """Each engine numbers nodes and edges in its own way."""

    def plain(value):
        if not isinstance(value, dict):
            return value
        return str(sorted(item for item in value.items() if item[0] not in ("_id", "_start", "_end")))

    return [{column: plain(value) for column, value in row.items()} for row in rows]


def test_the_cookbook_gives_the_same_rows_on_both_engines(embedded, on_neo4j, populate, tmp_path, tokenizer_folder):
    for workspace in (embedded, on_neo4j):
        workspace.ingest_triples(write_wordnet(tmp_path / "wn"))
        workspace.ingest_definitions(write_glossary(tmp_path / "more.jsonl", {"seal": "an animal that barks"}))
        workspace.ingest_triples(write(tmp_path / "kinds.tsv", "guide dog\tis_a\tdog\n"))
        workspace.ingest_corpus(write(tmp_path / "kennel.txt", KENNEL), base=tokenizer_folder)
        workspace.ingest_definitions(write_glossary(tmp_path / "kennel.jsonl", KENNEL_GLOSSARY), "kennel-terms")
        populate(workspace)
    assert len(COOKBOOK) >= 12
    for query in COOKBOOK:
        about_terms = "MENTIONS" in query or "CO_OCCURS" in query
        parameters = {"word": "guide dog", "other": "GD"} if about_terms else {"word": "dog", "other": "cat"}
        ours, theirs = (ws.cypher(query, **parameters) for ws in (embedded, on_neo4j))
        assert ours and without_ids(ours) == [pytest.approx(row) for row in without_ids(theirs)], query
        given = {name: value for name, value in parameters.items() if f"${name}" in query}
        for rows in (ours, theirs):
            drawing, _ = draw(Result(query, given, rows))
            if "AS triples" in query:  # Its rows have only sources and relations, which are no nodes.
                assert not drawing.nodes
            else:
                assert drawing.edges or (drawing.nodes and not given), f"the app draws nothing for {query}"


def test_nothing_but_reading_the_graph_is_allowed(pets, tmp_path):
    secret, target = write(tmp_path / "secret.csv", "a,b\n1,2\n"), tmp_path / "written"
    before = contents(pets.subgraph())
    outside = [
        f"LOAD FROM '{secret}' RETURN *",
        f"WITH 1 AS x load /* */ csv FROM 'file://{secret}' AS row RETURN row",
        f"UNWIND [1] AS x LOAD WITH HEADERS (a STRING, b STRING) FROM '{secret}' RETURN a",
        f"COPY (MATCH (w:Word) RETURN w.text) TO '{target}.csv'",
        f"EXPLAIN EXPORT DATABASE '{target}'",
        f"CALL read_csv_serial('{secret}') RETURN *",
        f"WITH 1 AS x CALL `read_csv_serial`('{secret}') RETURN *",
        "CALL timeout=0",
        "CALL dbms.listConfig()",
        "RETURN apoc.cypher.runFirstColumnSingle('RETURN 1', {})",
        "SHOW SETTINGS",
        "CYPHER 5 runtime=slotted SHOW SETTINGS",
        f"CYPHER 5 COPY Word FROM '{secret}'",
        "DROP TABLE PMI",
        "CREATE NODE TABLE T(id INT64 PRIMARY KEY)",
        "RETURN 1; MATCH (n) DETACH DELETE n",
        "RETURN 'a\\u0027 AS x, 2 AS y //'",
        "",
    ]
    for query in outside:
        for may_write in (False, True):
            with pytest.raises(InputError, match=r"not allowed|several|empty|parameter|read-only"):
                pets.cypher(query, write=may_write)
    for query in (
        "MATCH (n:Word) DETACH DELETE n",
        "CREATE (:Word {text: 'x'})",
        "MATCH ()-[e:PMI]->() SET e.count = 0",
    ):
        with pytest.raises(InputError, match="write=True"):
            pets.cypher(query)
    assert contents(pets.subgraph()) == before and not list(tmp_path.glob("written*"))


def test_neo4js_own_plan_is_a_second_check(outsider, tmp_path):
    with pytest.raises(InputError, match="LoadCSV is not allowed"):
        run_user_query(outsider, Query(f"LOAD CSV FROM 'file://{tmp_path}/a.csv' AS row RETURN row"))


def test_a_keyword_in_a_string_or_name_is_no_reason_to_refuse(pets):
    query = (
        "MATCH (w:Word) WHERE w.text <> 'DELETE; LOAD CSV \\' CALL x()' // CREATE;\nRETURN count(w) > 0 AS `load from`;"
    )
    assert pets.cypher(query) == [{"load from": True}]


@given(st.text().filter(lambda text: "\\u" not in text.lower()), st.sampled_from("'\""))
def test_any_text_in_a_string_passes_the_guard_and_hides_nothing_after_it(text, quote):
    query = "RETURN " + quote + text.replace("\\", "\\\\").replace(quote, "\\" + quote) + quote
    assert guard.check(query, write=False) == query
    with pytest.raises(InputError, match="several"):
        guard.check(f"{query}; RETURN 1", write=False)


def test_the_row_cap_says_when_it_cut(pets, cli):
    query = "UNWIND range(1, 5) AS n RETURN n"
    assert [(len(r), r.truncated) for r in (pets.cypher(query, max_rows=n) for n in (4, 5))] == [(4, True), (5, False)]
    result = cli("cypher", query, "--max-rows", 2, "--json", "--workspace", pets.path)
    assert result.json == [{"n": 1}, {"n": 2}] and "cut at 2 rows" in result.err


def test_a_slow_query_is_stopped(ws):
    slow = (
        "UNWIND range(1, 9000) AS a UNWIND range(1, 9000) AS b UNWIND range(1, 9000) AS c RETURN sum((a * b + c) % 7)"
    )
    with pytest.raises(InputError, match=r"timeout of 0\.5 s"):
        ws.init().cypher(slow, timeout=0.5)


def test_mistakes_in_a_query(ws):
    with pytest.raises(InputError, match="The query failed"):
        ws.init().cypher("MATCH (w RETURN w")
    with pytest.raises(InputError, match="`word=VALUE`"):
        ws.cypher("RETURN $word")


def test_a_query_may_name_its_version_of_cypher(ws):
    ws.define("yak", "an ox")
    for start in ("CYPHER 5", "cypher 5 runtime=slotted"):
        assert ws.cypher(f"{start} MATCH (w:Word) RETURN w.text AS word") == [{"word": "yak"}]
    ws.cypher("CYPHER 5 PROFILE MATCH (w:Word) RETURN w.text")
    for query in ("CYPHER 5 CREATE (:Word {text: 'x'})", "CYPHER 5 PROFILE MATCH (w:Word) DETACH DELETE w"):
        with pytest.raises(InputError, match="write=True"):
            ws.cypher(query)


@pytest.mark.parametrize(
    "query",
    [
        "CYPHER 25 LET words = ['b', 'a'] RETURN coll.sort(words)",
        "FOR n IN [1, 2] FILTER n > 1 RETURN n",
        "EXPLAIN CYPHER 25 WHEN true THEN RETURN 1 AS n ELSE RETURN 2 AS n",
        "MATCH (n:Word) SEARCH n IN (VECTOR INDEX word_embedding FOR $v LIMIT 5) SCORE AS score RETURN n.text, score",
    ],
)
def test_the_guard_passes_cypher_25(query):
    assert guard.check(query, write=False) == query


@pytest.mark.parametrize(("query", "advice"), [("MACH (w) RETURN w", "Did you mean MATCH"), ("CYPHER 5", "Start with")])
def test_a_typo_is_a_syntax_error(query, advice):
    with pytest.raises(InputError, match=f"syntax error.*{advice}"):
        guard.check(query, write=False)


def test_nodes_edges_and_paths_are_plain_objects(pets):
    (row,) = pets.cypher("MATCH p = (w:Word {text: 'cat'})-[e:NAMES]->(c) RETURN w, e, c, p")
    assert (row["w"]["_label"], row["w"]["text"], row["e"]["_type"], row["e"]["source"]) == (
        "Word",
        "cat",
        "NAMES",
        "zoo",
    )
    assert (row["e"]["_start"], row["e"]["_end"]) == (row["w"]["_id"], row["c"]["_id"])
    assert row["p"] == {"_nodes": [row["w"], row["c"]], "_edges": [row["e"]]}


def test_cli_parameters_keep_their_type(cli, tmp_path):
    cli("init")
    found = cli(
        "cypher", "RETURN $a AS a, $b AS b, $c AS c", "--param", "a=3", "--param", "b=007", "--param", "c=x=y", "--json"
    )
    assert found.json == [{"a": 3, "b": "007", "c": "x=y"}]


def test_curation_reaches_the_next_export_and_outlives_other_ingests(pets, tmp_path):
    def pairs():
        return {frozenset((row["start"], row["end"])) for row in pets.subgraph().keyed("PMI").to_pylist()}

    before = pairs()
    for a, b in (("cat", "chased"), ("night", "at")):
        pets.cypher("MATCH (:Word {text: $a})-[e:PMI]-(:Word {text: $b}) DELETE e", a=a, b=b, write=True)
    pets.cypher(
        "MATCH (a:Word {text: 'dog'}) CREATE (a)-[:PMI]->(:Word {text: 'bone'}), (:Word {text: 'x'})", write=True
    )
    pets.ingest_triples(write(tmp_path / "zoo.tsv", TRIPLES))
    assert pairs() ^ before == set(map(frozenset, [("cat", "chased"), ("at", "night"), ("dog", "bone")]))
    assert "x" in pets.subgraph().keys("Word").to_pylist()
    assert [(n.word, n.weight) for n in pets.neighbors("bone")] == [("dog", None)]
