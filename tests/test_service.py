"""The service, through a real HTTP client and the MCP SDK's own."""

import asyncio
import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
import schemathesis
from hypothesis import given, settings
from mcp import Client, StdioServerParameters

from lexigraph import InputError, Workspace
from lexigraph.service import limits
from lexigraph.service.lanes import Busy, Lanes, TooSlow
from lexigraph.service.table import OPERATIONS
from tests.samples import TINY_BERT, write
from tests.serving import command, serving

EXAMPLES = Path(__file__).parents[1] / "examples"
PAGE = """# Networking

The Quorzel server listens on port 7431 by default. Every change is written to the rolling change ledger (RCL).
The sweeper reads the RCL each night. The rolling change ledger is replayed after a crash.
"""
GLOSSARY = "term,definition,synonyms\nsweeper,A background process that reclaims the space of deleted rows.,reclaimer\n"
QUESTION = "Which port does the Quorzel server listen on?"
QUERY = "MATCH (w:Word {text: $word}) RETURN w.text AS word"
CALLS = [
    ("fill", {"text": QUESTION, "top": 2}, [QUESTION, "--top", 2]),
    ("search", {"text": "ledger"}, ["ledger"]),
    ("show", {"term": "reclaimer"}, ["reclaimer"]),
    ("annotate", {"text": "The sweeper ran.", "concepts": True}, ["The sweeper ran.", "--concepts"]),
    ("similar", {"text": "a cleaner", "concepts": True}, ["a cleaner", "--concepts"]),
    ("impute", {"word": "broom", "definition": "It cleans."}, ["broom", "--definition", "It cleans."]),
    ("cypher", {"query": QUERY, "parameters": {"word": "sweeper"}}, [QUERY, "--param", "word=sweeper"]),
    ("status", {}, []),
]


def fill_in(workspace, folder):
    write(folder / "docs/network.md", PAGE)
    workspace.add([folder / "docs", write(folder / "glossary.csv", GLOSSARY)], base=TINY_BERT)
    return workspace


@pytest.fixture(scope="module")
def manual(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    with Workspace(folder / "workspace") as workspace:
        yield fill_in(workspace, folder)


@pytest.fixture(scope="module")
def service(manual):
    with serving(manual) as client:
        yield client


def rounded(text):
    return json.loads(text, parse_float=lambda number: pytest.approx(float(number), abs=0.01))


async def by_tools(server, calls):
    async with Client(server) as assistant:
        tools = (await assistant.list_tools()).tools
        assert {tool.name for tool in tools if tool.annotations.read_only_hint} == {name for name, *_ in CALLS}
        return [await assistant.call_tool(name, body) for name, body, *_ in calls]


def test_routes_and_tools_reply_as_the_commands_do_and_follow_a_write(ws, tmp_path, cli):
    fill_in(ws, tmp_path)
    with serving(ws, "--mcp") as client:
        results = asyncio.run(by_tools(f"{client.base_url}/mcp", CALLS))
        for (name, body, arguments), result in zip(CALLS, results, strict=True):
            reply = client.post(f"/{name}", json=body) if body else client.get(f"/{name}")
            printed = cli(name, *arguments, "--json", "-w", ws.path).out
            assert reply.json() and reply.json() == json.loads(result.content[0].text) == rounded(printed), name

        assert client.post("/fill", json={"text": QUESTION}).json()["predictions"][0]["word"] == "7431"
        write(tmp_path / "docs/network.md", PAGE.replace("7431", "9020"))
        assert cli("sync", "-w", ws.path).code == 0
        assert client.post("/fill", json={"text": QUESTION}).json()["predictions"][0]["word"] == "9020"

        before = ws.status()
        for body in ({"query": "MATCH (n) DETACH DELETE n"}, {"query": "MATCH (n) DETACH DELETE n", "write": True}):
            assert client.post("/cypher", json=body).status_code == 400
        assert ws.status() == before


def test_an_assistant_starts_it_and_talks_over_standard_input(manual):
    program, *arguments = command(manual, "--mcp")
    server = StdioServerParameters(command=program, args=arguments, env=dict(os.environ))
    found, *refused = asyncio.run(by_tools(server, [CALLS[2], ("show", {"term": "sweper"}), ("remove", {})]))
    assert not found.is_error and "reclaims the space" in found.content[0].text
    assert all(result.is_error for result in refused) and "sweeper" in refused[0].content[0].text


@pytest.mark.parametrize(
    ("route", "body", "code", "arguments"),
    [
        ("show", {"term": "sweper"}, 404, ["sweper"]),
        ("search", {"text": " "}, 400, [" "]),
        ("cypher", {"query": "MATCH (n"}, 400, ["MATCH (n"]),
        ("fill", {"text": "No gap.", "read": False}, 400, ["No gap.", "--no-read"]),
    ],
)
def test_bad_input_gets_the_commands_own_message(service, manual, cli, route, body, code, arguments):
    reply = service.post(f"/{route}", json=body)
    assert reply.status_code == code
    assert f"Error: {reply.json()['detail']}" == cli(route, *arguments, "-w", manual.path).err.strip()


@pytest.mark.parametrize(
    ("route", "body", "message"),
    [
        ("fill", {"text": QUESTION, "top": 0}, "`top` must be at least 1"),
        ("fill", {"text": QUESTION, "top": 101}, "less than or equal to 100"),
        ("fill", {"text": QUESTION, "reader": "x"}, "no setting `reader`"),
        ("fill", {"text": "a" * 10_001}, "at most 10000 characters"),
        ("fill", {}, "`text` cannot be used"),
        ("impute", {"words": ["a", "b"], "definition": "c"}, "describe one word"),
        ("cypher", {"query": "UNWIND range(1, 10001) AS n RETURN n"}, "over 10,000 rows"),
    ],
)
def test_a_body_past_a_limit_is_refused(service, route, body, message):
    reply = service.post(f"/{route}", json=body)
    assert reply.status_code == 400 and message in reply.json()["detail"]


def test_it_refuses_a_large_body_a_form_and_another_hosts_name(service):
    assert service.post("/annotate", json={"text": "a" * limits.LARGEST_BODY_BYTES}).status_code == 413
    assert "Content-Type" in service.post("/show", content='{"term": "sweeper"}').json()["detail"]
    codes = [service.get("/status", headers={"Host": name}).status_code for name in ("localhost", "[::1]:1", "a.test")]
    assert codes == [200, 200, 400]


def test_another_address_needs_a_token(manual, cli, monkeypatch):
    monkeypatch.delenv("LEXIGRAPH_TOKEN", raising=False)
    assert "LEXIGRAPH_TOKEN" in cli("serve", "--address", "0.0.0.0", "-w", manual.path).err
    with serving(manual, "--mcp", "--allow-host", "a.test", LEXIGRAPH_TOKEN="sesame") as client:
        for headers in ({}, {"Authorization": "Bearer sesam"}, {"Authorization": "Basic sesame"}):
            replies = client.get("/status", headers=headers), client.post("/mcp", json={}, headers=headers)
            assert [reply.status_code for reply in replies] == [401, 401]
        assert client.get("/status", headers={"Authorization": "Bearer sesame", "Host": "a.test"}).is_success
        assert "HTTPBearer" in client.get("/openapi.json").text


def test_it_does_not_start_without_a_workspace_or_on_a_taken_port(service, manual, cli):
    assert "There is no workspace" in cli("serve").err
    assert "`--port`" in cli("serve", "--port", service.base_url.port, "-w", manual.path).err


@pytest.mark.parametrize(("name", "good"), [(name, body) for name, body, _ in CALLS if body])
def test_a_fuzz_of_the_schema_gives_no_server_error(service, name, good):
    """Few random bodies get far, so each of their values is also tried in a good one, and each text with a gap."""
    operation = schemathesis.openapi.from_dict(service.get("/openapi.json").json())[f"/{name}"]["POST"]
    codes = set()
    for mode in schemathesis.GenerationMode:

        @settings(max_examples=20)
        @given(operation.as_strategy(generation_mode=mode))
        def ask(case):
            codes.add(case.call(base_url=str(service.base_url), timeout=120).status_code)
            for key, value in case.body.items() if isinstance(case.body, dict) else ():
                body = good | {key: f"{value} [MASK]" if key == "text" else value}
                reply = service.post(f"/{name}", content=json.dumps(body), headers={"Content-Type": "application/json"})
                assert reply.status_code < 500, body
                codes.add(reply.status_code)

        ask()
    assert min(codes) == 200 and 400 <= max(codes) < 500


def test_concurrent_clients_each_get_their_own_answer(service):
    texts = [QUESTION, "The [MASK] reads the RCL each night.", "The [MASK] is [MASK].", "", "What does RCL stand for?"]

    def ask(text):
        reply = service.post("/fill", json={"text": text, "top": 1}).json()
        return reply.get("detail") or (reply["text"], reply["predictions"][0]["word"])

    with ThreadPoolExecutor(15) as clients:
        assert list(clients.map(ask, texts * 3)) == list(map(ask, texts)) * 3


def test_waiting_requests_share_a_batch_within_the_limits(monkeypatch):
    started, go_on, batches = threading.Event(), threading.Event(), []

    def answer(_, batch):
        started.set()
        go_on.wait()
        batches.append([body.text for body in batch])
        if "bad" in batches[-1]:
            raise InputError("It is bad.")
        return batches[-1]

    async def crowd():
        def ask(text, top=5):
            return asyncio.ensure_future(lanes.answer(operation, json.dumps({"text": text, "top": top})))

        first = ask("first")
        await asyncio.to_thread(started.wait)
        with monkeypatch.context() as patch, pytest.raises(TooSlow):
            patch.setattr(limits, "MOST_SECONDS", 0)
            await ask("late")
        others = [ask("a"), ask("b", 1), ask("c"), ask("bad", 1)]
        with pytest.raises(Busy):
            await ask("one too many")
        go_on.set()
        return await asyncio.gather(first, *others, return_exceptions=True)

    monkeypatch.setattr(limits, "MOST_WAITING", 4)
    lanes, operation = Lanes(None), replace(OPERATIONS[0], answer=answer)
    try:
        *replies, failure = asyncio.run(crowd())
    finally:
        go_on.set()
    assert list(map(json.loads, replies)) == ["first", "a", "b", "c"] and isinstance(failure, InputError)
    assert batches == [["first"], ["a", "c"], ["b", "bad"], ["b"], ["bad"]]


def test_the_examples_run(service, manual):
    def run(script, *arguments):
        return subprocess.check_output([sys.executable, EXAMPLES / script, *map(str, arguments)], text=True)

    expanded = run("expand_queries.py", service.base_url, "RCL or sweeper")
    assert expanded == '("RCL" OR "rolling change ledger") "or" ("sweeper" OR "reclaimer")\n'
    [concept] = manual.concepts("sweeper")
    assert run("spacy_pipeline.py", manual.path, "Two reclaimers ran.") == f"reclaimers\t{concept.id}\n"


def test_a_server_frees_an_outdated_index_by_itself():
    program = """
import gc, time, weakref
from lexigraph import process
from lexigraph.index.parts import Parts

process._SECONDS_BETWEEN_COLLECTIONS = 0.05
process.collect_less_often()
process.keep_memory_level()
parts = Parts()
parts.get("refers back", lambda: [parts])
outdated = weakref.ref(parts)
gc.collect()
del parts
next_index = [[] for _ in range(20_000)]
while outdated():
    time.sleep(0.05)
"""
    assert subprocess.run([sys.executable, "-c", program], timeout=60).returncode == 0
