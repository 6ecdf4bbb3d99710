"""The app, in a real browser."""

import csv
import http.client
import re
import shutil
import subprocess
import sys
from contextlib import suppress

import networkx
import numpy as np
import pytest
from gensim.models import KeyedVectors
from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect, sync_playwright

import lexigraph
from lexigraph.ui.server import configure
from tests.browsing import (
    PATIENCE_MS,
    click_node,
    download,
    drawn,
    enter,
    go,
    graph,
    has,
    labels_fit,
    press,
    serving,
    settled,
    tab_to,
    upload,
)
from tests.document_samples import pdf
from tests.samples import NOTES, TINY_BERT, free_port, write, write_glossary, write_vectors
from tests.serving import serving as serving_json
from tests.test_app_terms import GLOSSARY, SENTENCES

MARKUP = ("<img src=x>", "**a**", "=1+1", ":red[b]")
BEES = "[Term]\nid: B:1\nname: pest\n\n[Term]\nid: B:2\nname: varroa\nis_a: B:1\n"
REMEDIES = "year,remedy,dose,pest,keeper\n2020,oxalic acid,2 g,varroa,Ann\n2021,cold,1 night,wax moth,Bo\n"


@pytest.fixture(scope="module")
def app(demo):
    with serving(demo.path) as url:
        yield url


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium-headless-shell") or shutil.which("chromium")  # The first takes a fifth less time.
    if not chromium:
        pytest.skip("THE APP WAS NOT TESTED: chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Opens an address in a browser session of its own. None may show a traceback or ask another host."""
    pages, requests = [], []

    def visit(url, width=1366):
        pages.append(page := browser.new_page(viewport={"width": width, "height": 900}))
        page.set_default_timeout(PATIENCE_MS)
        page.on("request", lambda request: requests.append(request.url))
        page.goto(url)
        return page

    yield visit
    tracebacks = sum(page.get_by_test_id("stException").count() for page in pages)
    for page in pages:
        page.close()
    assert not tracebacks
    assert [url for url in requests if not url.startswith(("http://127.0.0.1:", "data:", "blob:"))] == []
    assert not [url for url in requests if url.endswith("/x")], "a word was loaded as an image"


def test_searching_suggests_words_and_a_word_has_its_url(app, visit):
    page = visit(app)
    enter(page, "Word", "pupy")
    expect(page.get_by_role("alert")).to_contain_text("pupy is not in the graph")
    page.get_by_role("radio", name="puppy", exact=True).click()
    expect(page).to_have_url(re.compile(r"\?word=puppy$"))
    expect(visit(page.url).get_by_role("listitem").filter(has_text="a young dog")).to_be_visible()


def test_clicking_expands_and_filters_and_paths_redraw(app, visit, demo):
    page = visit(f"{app}/?word=puppy")
    before = drawn(page)
    click_node(page, "dog")
    added = drawn(page, f"cy.nodes().length > {len(before)}") - before
    assert added <= {neighbor.word for neighbor in demo.neighbors("dog", top=40)}
    press(page, "Collapse")
    assert drawn(page, f"cy.nodes().length == {len(before)}") == before
    press(page, "Filter")
    page.get_by_role("combobox", name="Relations").click()
    page.get_by_role("option", name="is a kind of", exact=True).click()
    hypernyms = {neighbor.word for neighbor in demo.neighbors("puppy", "hypernym", 40)}
    assert drawn(page, f"cy.nodes().length < {len(before)}") == {"puppy", *hypernyms}
    expect(page).to_have_url(re.compile("relation=hypernym"))
    assert drawn(visit(page.url)) == {"puppy", *hypernyms}
    page = visit(f"{app}/?word=puppy")
    enter(page, "Path to", "violin")
    assert drawn(page, has("violin")) == {"puppy", *(link.word for link in demo.path_between("puppy", "violin"))}


def test_the_view_downloads_in_each_format(app, visit):
    page = visit(f"{app}/?word=puppy")
    words, files = drawn(page), {}
    press(page, "Download")
    for name in ("CSV", "GraphML", "DGL"):
        page.get_by_test_id("stRadio").get_by_text(name, exact=True).click()
        files[name] = download(page, f"Save as {name}")
    assert {row["word"] for row in csv.DictReader(files["CSV"].open(encoding="utf-8-sig"))} == words - {"puppy"}
    assert words <= {label for _, label in networkx.read_graphml(files["GraphML"]).nodes(data="label")}
    assert set(lexigraph.load_dgl(files["DGL"]).names["Word"]["text"]) == words


def test_back_returns_to_the_last_word_and_links_keep_the_session(app, visit):
    page = visit(app)
    title = page.get_by_role("heading", level=1)
    for word in ("violin", "piano"):
        page.get_by_label("Word", exact=True).select_text()
        page.keyboard.type(word)
        expect(title).to_have_text(word)
    page.go_back()
    expect(title).to_have_text("violin")
    go(page, "Cypher")
    run_query(page, "RETURN 'kept' AS query")
    page.go_back()
    expect(title).to_have_text("violin")
    page.get_by_role("link", name="fiddle", exact=True).first.click()
    expect(title).to_have_text("fiddle")
    go(page, "Cypher")
    expect(page.get_by_label("Query")).to_have_value("RETURN 'kept' AS query")


def test_leaving_before_back_is_answered_keeps_the_word_in_the_history(app, visit):
    page = visit(f"{app}/?word=violin")
    title = page.get_by_role("heading", level=1)
    page.get_by_role("link", name="fiddle", exact=True).first.click()
    expect(title).to_have_text("fiddle")
    leave_as_the_title_changes = """link => new MutationObserver((_, observer) => {
        if (document.querySelector(".lx-title")?.textContent !== "violin") return;
        observer.disconnect();
        link.click();
    }).observe(document.body, {subtree: true, childList: true, characterData: true})"""
    settled(page).get_by_role("link", name="Cypher").first.evaluate(leave_as_the_title_changes)
    page.go_back()
    expect(page.get_by_label("Query")).to_be_visible()
    settled(page).go_back()
    assert page.url == f"{app}/?word=violin"
    expect(title).to_have_text("violin")


def test_labels_are_whole_and_apart_on_a_phone(app, visit):
    page = visit(f"{app}/?word=musical+instrument", width=390)
    assert len(drawn(page)) == 17
    expect(page.frame_locator("iframe:visible").locator("#infopanel")).to_be_hidden()
    page.wait_for_timeout(1_000)  # The drawing is fitted again when its frame has been restyled.
    assert labels_fit(page)


def test_filling_a_mask(app, visit):
    page = visit(f"{app}/fill")
    page.get_by_role("radio", name="A robin is a").click()
    expect(page.locator(".lx-phrase", has_text="bird").first).to_be_visible()
    page.get_by_text("Other answers, scores").click()
    page.get_by_text("Draw the evidence").click()
    assert "bird" in drawn(page, has("robin"))
    enter(page, "Candidates to compare", "harpsichord, bird")
    expect(page.locator(".lx-candidate .lx-phrase")).to_have_text(["bird", "harpsichord"])
    enter(page, "Question or sentence", "No gap here.")
    expect(page.get_by_role("alert")).to_contain_text("[MASK]")


def test_imputing_a_word_and_a_list(app, visit):
    page = visit(f"{app}/impute")
    page.get_by_label("Word", exact=True).fill("snorfle")
    enter(page, "Definition (optional)", "a small dog or puppy")
    expect(page.locator(".lx-bars").first).to_contain_text(re.compile("dog|puppy"))
    expect(page.get_by_text("Confidence:")).to_be_visible()
    expect(page.get_by_test_id("stVegaLiteChart")).to_be_visible()
    page.get_by_role("radio", name="A list").click()
    page.get_by_role("textbox", name="Words, one a line").fill("black hole\nsnorfle: a small dog\n☃☃")
    press(page, "Impute all")
    assert KeyedVectors.load_word2vec_format(download(page, "Download vectors")).index_to_key == [
        "black_hole",
        "snorfle",
    ]


def run_query(page, query):
    page.get_by_label("Query").fill(query)
    page.get_by_label("Query").press("Control+Enter")
    press(settled(page), "Run")


def test_cypher_reads_and_a_graph_in_the_second_tab_fits(app, visit):
    page = visit(f"{app}/cypher")
    run_query(page, "MATCH (n:Word) DETACH DELETE n")
    expect(page.get_by_text("this page is read-only")).to_be_visible()
    run_query(page, "MATCH (a:Word {text: 'bank'})-[e:NAMES]->(b) RETURN a, e, b LIMIT 6")
    expect(page.get_by_text("Rows: 6")).to_be_visible()
    page.get_by_role("tab", name="Graph").click()
    fits = "b => b.x1 > -1 && b.y1 > -1 && b.x2 < cy.width() + 1 && b.y2 < cy.height() + 1"
    inside = f"({fits})(cy.nodes().renderedBoundingBox())"
    assert graph(page, "cy.zoom()", f"cy.nodes().length == 7 && {inside}") * 14 >= 9, "labels are at least 9 px"


def add(page, name):
    press(settled(page), "Add to the workspace")
    expect(page.get_by_text(f"Added {name} as")).to_be_visible()


def choose(page, label, option):
    """A list that is opened while the page is still being drawn closes again."""
    wanted = page.get_by_role("option", name=option, exact=True)
    for _ in range(5):
        settled(page).get_by_role("combobox", name=label).click()
        with suppress(PlaywrightTimeout):
            return wanted.click(timeout=5_000)
        page.keyboard.press("Escape")
    pytest.fail(f"`{label}` does not offer `{option}`")


def use_the_tiny_model(page, source):
    expect(page.get_by_text(f"How {source} is read")).to_be_visible()
    reading = settled(page).get_by_test_id("stExpander").filter(has_text=f"How {source} is read")
    if not reading.get_by_role("button", name="Options").is_visible():
        reading.get_by_text(f"How {source} is read").click()
    reading.get_by_role("button", name="Options").click()
    enter(page, "Base model", TINY_BERT)
    page.keyboard.press("Escape")


def test_from_a_drop_to_a_cited_answer_and_a_grown_glossary_by_keyboard(ws, visit, tmp_path):
    filler = "\n\n".join(f"Step {number} is done by hand." for number in range(60))
    write(tmp_path / "docs/deep/network.md", f"# Network\n\n{filler}\n\nThe Quorzel server listens on port 7431.")
    for number, sentence in enumerate(SENTENCES * 2):
        write(tmp_path / f"docs/{number}.md", f"{sentence} See page {number}.")
    with serving(ws.path) as url:
        page = visit(f"{url}/data")

        def activate(role, name, within=page):
            target = within.get_by_role(role, name=name).first
            expect(target).to_be_enabled()
            tab_to(settled(page), target).press("Enter")

        def type_into(label, text):
            tab_to(settled(page), page.get_by_label(label, exact=True)).type(text + "\n")

        upload(page, tmp_path / "docs", "folder")
        upload(page, write(tmp_path / "glossary.csv", GLOSSARY))
        expect(page.get_by_text("glossary.csv looks like a glossary")).to_be_visible()
        use_the_tiny_model(page, "docs")
        activate("button", "Add to the workspace")
        activate("link", "Ask a question")
        type_into("Question or sentence", "Which port does the Quorzel server listen on?")
        expect(page.locator(".lx-lead .lx-phrase")).to_have_text("7431")
        activate("link", "deep/network.md")
        expect(page.locator(".lx-cited")).to_have_text("The Quorzel server listens on port 7431.")
        expect(page.locator(".lx-cited")).to_be_in_viewport()

        activate("link", "Terms")
        type_into("Term", "bloom index")
        for suggestion, done in (("Definition: A bloom", "Defined bloom index"), ("A kind of: index", "now a kind of")):
            activate("button", "Accept", page.get_by_test_id("stHorizontalBlock").filter(has_text=suggestion).last)
            expect(page.get_by_text(done)).to_be_visible()
        activate("link", "Sjögren", page.locator(".lx-table"))
        expect(page.locator(".lx-open-term")).to_have_text("Sjögren")
        activate("button", "Reject")
        expect(page.get_by_text("Rejected Sjögren")).to_be_visible()
        activate("button", "Download the glossary")
        with page.expect_download() as started:
            activate("button", "Save the glossary")
        rows = list(csv.reader(started.value.path().open(encoding="utf-8-sig")))
    assert ["bloom index", SENTENCES[0], "", "index", ""] in rows and ws.reject() == ["Sjögren"]


def test_the_services_page_loads_nothing_from_the_network(embedded, visit):
    with serving_json(embedded.init()) as client:
        expect(visit(f"{client.base_url}/docs").get_by_text("/annotate")).to_be_visible()


def train(page, task, run):
    page.get_by_role("radio", name=task).click()
    page.get_by_role("combobox", name="Vectors" if task == "Imputation" else "Corpus").wait_for()
    press(settled(page), "Start training")
    page.get_by_text("It goes on if you close this page").wait_for()
    expect(page.get_by_text(f"The last training made {run}")).to_be_visible(timeout=3 * PATIENCE_MS)


def test_from_an_empty_workspace_to_a_cited_answer_and_a_vector_file(embedded, visit, tmp_path):
    notes = {path.stem: path.read_text().splitlines() for path in sorted(NOTES.glob("*.txt"))}
    pdfs = [write(tmp_path / f"{month}.pdf", pdf(sentences)) for month, sentences in notes.items()]
    words = sorted(set(re.findall("[a-z]+", str(notes).lower())) - {"propolis"} | {"resin", "glue"})
    vectors = write_vectors(tmp_path / "table.txt", words, np.random.default_rng(0).normal(size=(len(words), 16)))
    with serving(embedded.path) as url:
        page = visit(f"{url}/fill")
        expect(page.get_by_role("status")).to_contain_text("The workspace is empty")
        page.get_by_role("link", name="Go to Data").click()
        upload(page, pdfs)
        expect(page.get_by_text(re.compile("Read as PDF.* documents"))).to_be_visible()
        use_the_tiny_model(page, "documents")
        add(page, "documents")
        upload(page, write(tmp_path / "remedies.csv", REMEDIES))
        choose(page, "Taken for", "Ontology")
        choose(page, "Column of heads", "remedy")
        choose(page, "Column of tails", "pest")
        page.get_by_label("One relation for all rows").fill("treats")
        add(page, "remedies")
        upload(page, [write(tmp_path / "bees.obo", BEES), vectors])
        expect(page.get_by_text("looks like")).to_have_count(2)
        add(page, "table")
        assert [link.word for link in embedded.neighbors("oxalic acid", "treats")] == ["varroa"]

        go(page, "Terms")
        enter(page, "Term", "propolis")
        expect(page.locator(".lx-open-term")).to_have_text("propolis")
        page.get_by_label("Definition", exact=True).fill("A resin that bees use as glue.")
        press(page, "Define")
        expect(page.get_by_text("Defined propolis")).to_be_visible()

        go(page, "Models")
        train(page, "Masked words", "mgbert-1")
        train(page, "Imputation", "kg2vec-1")

        go(page, "Fill")
        enter(page, "Question or sentence", "The bees had sealed the hive with [MASK].")
        page.locator(".lx-lead").get_by_role("link", name=".pdf").first.click()
        expect(page.locator(".lx-text mark")).to_contain_text("propolis")

        go(page, "Impute")
        enter(page, "Word", "propolis")
        imputed = KeyedVectors.load_word2vec_format(download(page, "Download the vector"))
        assert imputed["propolis"] == pytest.approx(embedded.kg2vec().impute("propolis").vector, abs=1e-4)


def test_an_upload_larger_than_streamlits_own_limit(embedded, visit, tmp_path):
    """Streamlit refuses more than 200 MB unless it is told otherwise."""
    rows = 180_000
    row = np.linspace(-1, 1, 300, dtype="<f4").tobytes()
    with (path := tmp_path / "large.bin").open("wb") as file:
        file.write(f"{rows} 300\n".encode())
        file.writelines(b"word%d %s\n" % (number, row) for number in range(rows))
    assert path.stat().st_size > 200 * 2**20
    with serving(embedded.path) as url:
        page = visit(f"{url}/data")
        upload(page, path)
        expect(page.get_by_role("button", name="Preview all")).to_be_visible()
        add(page, "large")
    assert embedded.status().sources[0].counts == {"vectors": rows, "dimensions": 300}


def test_markup_stays_text_and_a_read_only_app_offers_no_writes(ws, visit, tmp_path):
    ws.ingest_triples(write(tmp_path / "odd.tsv", "".join(f"{MARKUP[0]}\tnear\t{word}\n" for word in MARKUP[1:])))
    ws.ingest_definitions(write_glossary(tmp_path / "g.jsonl", {MARKUP[0]: " ".join(MARKUP)}), name=MARKUP[1])
    with serving(ws.path, "--read-only") as url:
        page = visit(url)
        enter(page, "Word", "**")
        expect(page.get_by_role("radio", name="**a**")).to_have_text("**a**")
        enter(page, "Word", MARKUP[0])
        assert drawn(page) == set(MARKUP)
        expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP[0])
        expect(page.get_by_role("listitem").filter(has_text=" ".join(MARKUP))).to_be_visible()
        press(page, "Download")
        assert "'=1+1" in [row["word"] for row in csv.DictReader(download(page, "Save as CSV").open())]
        page.goto(f"{url}/data")
        expect(page.get_by_text("**a**", exact=True)).to_be_visible()
        expect(page.get_by_role("status")).to_contain_text("read-only")
        expect(page.get_by_role("button", name=re.compile("Remove|Update|Upload"))).to_have_count(0)


@pytest.mark.parametrize(
    ("address", "asked", "writes"), [("127.0.0.1", None, True), ("0.0.0.0", None, False), ("0.0.0.0", True, True)]
)
def test_only_loopback_may_write_unless_told(address, asked, writes):
    assert configure(address, None, False, asked)[1] == writes


@pytest.mark.parametrize("address", ["127.0.0.1", "0.0.0.0"])
def test_only_local_names_and_given_ones_reach_the_app(embedded, address):
    with serving(embedded.init().path, "--allow-host", "terms.example.org", address=address) as url:
        port = int(url.rpartition(":")[2])

        def status(host):
            upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
            upgrade |= {"Sec-WebSocket-Key": "MDEyMzQ1Njc4OWFiY2RlZg==", "Host": host, "Origin": f"http://{host}"}
            connection = http.client.HTTPConnection("127.0.0.1", port)
            connection.request("GET", "/_stcore/stream", headers=upgrade)
            return connection.getresponse().status

        assert [status(host) for host in ("localhost", "terms.example.org", "rebound.example.org")] == [101, 101, 403]


def test_another_address_than_loopback_is_read_only(embedded, populate, visit):
    populate(embedded)
    with serving(embedded.path, address="0.0.0.0") as url:
        page = visit(f"{url}/data")
        for name in ("Data", "Models", "Terms"):
            go(page, name)
            expect(settled(page).get_by_text("This app is read-only")).to_be_visible()
            expect(
                page.get_by_role("button", name=re.compile("Remove|Update|Upload|Define|Start|Accept|Reject"))
            ).to_have_count(0)


def test_a_stopped_neo4j_gets_the_next_step(on_neo4j, visit):
    settings = on_neo4j.path / "lexigraph.json"
    settings.write_text(re.sub(r"(?<=127.0.0.1:)\d+", str(free_port()), settings.read_text()))
    with serving(on_neo4j.path) as url:
        expect(visit(url).get_by_role("alert")).to_contain_text("lexigraph neo4j start")


def test_five_browsers_and_an_ingest_from_a_terminal(demo, visit, tmp_path):
    shutil.copytree(demo.path, tmp_path / "copy")
    glossary = write_glossary(tmp_path / "new.jsonl", {"snorfle": "a dog that snorts"})
    with serving(tmp_path / "copy") as url:
        pages = [visit(f"{url}/{path}") for path in ("", "", "", "fill", "fill")]
        for page in pages[3:]:
            enter(page, "Question or sentence", "A [MASK] is a young dog.")
        command = [sys.executable, "-m", "lexigraph", "ingest", "definitions", glossary, "-w", tmp_path / "copy"]
        with subprocess.Popen(command) as ingest:
            turn, words = 0, ["the", "dog", "bank", "light"]
            while ingest.poll() is None or turn < 2:
                asked = [words[(turn + at) % 4] for at in range(5)]
                for at, (page, word) in enumerate(zip(pages, asked, strict=True)):
                    enter(page, "Word" if at < 3 else "Candidates to compare", word)
                for at, (page, word) in enumerate(zip(pages, asked, strict=True)):
                    expect(page.locator(".lx-title" if at < 3 else ".lx-phrase")).to_have_text([word])
                    expect(settled(page).get_by_role("alert")).to_have_count(0)
                turn += 1
        assert ingest.returncode == 0
        enter(pages[0], "Word", "snorfle")
        expect(pages[0].get_by_text("a dog that snorts")).to_be_visible()
