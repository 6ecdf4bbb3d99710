"""Starting the app, and acting in it as a person does."""

import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import combinations

import psutil
from playwright.sync_api import expect

from tests.samples import free_port

PATIENCE_MS = 90_000
expect.set_options(timeout=PATIENCE_MS)
_GRAPH = "document.querySelector('#cy')?._cyreg?.cy"


@contextmanager
def serving(workspace, *flags, address=None, program=(sys.executable, "-m", "lexigraph")):
    port = free_port()
    command = [*program, "ui", "--no-browser", "--port", str(port), "--workspace", workspace, *flags]
    if address:
        command += ["--address", address]
    with subprocess.Popen(command) as server:
        try:
            for _ in range(600):
                if listening := [c.laddr for c in psutil.Process(server.pid).net_connections() if c.status == "LISTEN"]:
                    break
                time.sleep(0.1)
            assert listening == [(address or "127.0.0.1", port)]
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def enter(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.get_by_label(label, exact=True).press("Enter")


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def settled(page):
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    return page


def go(page, name):
    page.get_by_role("link", name=name).first.click()
    expect(page).to_have_title(f"{name} · Lexigraph")


def upload(page, path, field="files"):
    page.locator(f"[class*=st-key-upload-{field}] input").set_input_files(path)


def tab_to(page, target):
    """Press Tab until the focus is on it."""
    for _ in range(200):
        if target.evaluate("element => element === document.activeElement"):
            return page.keyboard
        page.keyboard.press("Tab")
    raise AssertionError("The keyboard cannot reach it.")


def download(page, name):
    with page.expect_download() as started:
        press(page, name)
    return started.value.path()


def graph(page, question, condition="cy.nodes().length"):
    """Ask the visible graph a question in JavaScript, once `condition` holds."""
    frame = page.locator("iframe:visible").element_handle().content_frame()
    frame.wait_for_function(f"(cy => cy && ({condition}))({_GRAPH})")
    return frame.evaluate(f"(cy => {question})({_GRAPH})")


def drawn(page, condition="cy.nodes().length"):
    return set(graph(page, "cy.nodes().map(n => n.data('name'))", condition))


def labels_fit(page):
    """Whether every node's label lies inside the frame, and clear of every other."""
    boxes = graph(page, "cy.nodes().map(n => (n.boundingBox(), n._private.labelBounds.main))")
    frame = graph(page, "cy.extent()")
    overlap = any(
        a["x1"] < b["x2"] and b["x1"] < a["x2"] and a["y1"] < b["y2"] and b["y1"] < a["y2"]
        for a, b in combinations(boxes, 2)
    )
    return not overlap and all(frame["x1"] <= box["x1"] and box["x2"] <= frame["x2"] for box in boxes)


def has(word):
    return f"cy.nodes().some(n => n.data('name') === {word!r})"


def click_node(page, word):
    position = graph(page, f"cy.nodes().filter(n => n.data('name') === {word!r})[0].renderedPosition()", has(word))
    page.frame_locator("iframe:visible").locator("#cy").click(position=position)
