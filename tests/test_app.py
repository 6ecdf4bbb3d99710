"""The app, in a real browser."""

import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.samples import free_port

expect.set_options(timeout=90_000)


@contextmanager
def serving(workspace):
    port = free_port()
    command = [sys.executable, "-m", "lexigraph", "ui", "--no-browser", "--port", str(port), "--workspace", workspace]
    with subprocess.Popen(command) as server:
        try:
            for _ in range(600):
                if listening := [c.laddr for c in psutil.Process(server.pid).net_connections() if c.status == "LISTEN"]:
                    break
                time.sleep(0.1)
            assert listening == [("127.0.0.1", port)]
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


@pytest.fixture(scope="module")
def app(demo):
    with serving(demo.path) as url:
        yield url


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("THE APP WAS NOT TESTED: chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser):
    page, requests = browser.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    yield page
    page.close()
    assert [url for url in requests if not url.startswith(("http://127.0.0.1:", "data:", "blob:"))] == []


def enter(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.get_by_label(label, exact=True).press("Enter")


def test_looking_up_a_word(app, page):
    page.goto(app)
    enter(page, "Word", "puppy")
    expect(page.get_by_text("a young dog", exact=True)).to_be_visible()
    expect(page.get_by_role("gridcell", name="hypernym").first).to_be_attached()
    enter(page, "Word", "<img src=x> **a**")
    expect(page.get_by_role("alert")).to_contain_text("<img src=x> **a** is not in the graph")


def test_filling_a_mask(app, page):
    page.goto(f"{app}/fill")
    enter(page, "Sentence", "She drank a cup of [MASK].")
    expect(page.get_by_text("coffee (")).to_have_count(2)


def test_imputing_a_word(app, page):
    page.goto(f"{app}/impute")
    page.get_by_label("Word", exact=True).fill("snorfle")
    enter(page, "Definition (optional)", "a small dog or puppy")
    expect(page.get_by_text("puppy (")).to_be_visible()


def test_an_empty_workspace_gets_the_next_step(tmp_path, page):
    with serving(tmp_path / "nothing") as url:
        page.goto(f"{url}/fill")
        expect(page.get_by_role("alert")).to_contain_text("lexigraph demo")
