"""How long the app takes from an action to a finished page, once each page has been used.

Usage: python -m benchmarks.app WORKSPACE        (one with a corpus; needs Chromium)

Each line ends with the server's own CPU time, which other work on the machine does not lengthen.
"""

import shutil
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial

import psutil
from playwright.sync_api import Page, sync_playwright

from lexigraph import Workspace
from tests.browsing import serving, settled

EVERYDAY = ("river", "the", "of", "light", "a")
FILLS = [f"The {who} put the [MASK] down." for who in ("cook", "pilot", "judge", "child", "nurse", "miner", "poet")]
INVENTED = ("snorfle", "blorping", "unfriendable", "doggish", "starlighter", "quokkas", "rewilding")
REPEATS = 7
_TIMER = """() => { window.finished = new Promise(done => {
    const app = document.querySelector('[data-testid=stApp]');
    new MutationObserver(() => app.dataset.testScriptState === 'notRunning' && done())
        .observe(app, {attributeFilter: ['data-test-script-state']});
}) }"""

Action = Callable[[], None]


def server_seconds() -> float:
    """With the processes that it has waited for, such as a query's."""
    [server] = [child for child in psutil.Process().children() if "lexigraph.ui.server" in child.cmdline()]
    return sum(server.cpu_times()[:4])


def timed(page: Page, action: Action) -> tuple[float, float]:
    """The seconds until the page has finished, and the server's CPU seconds in that time."""
    settled(page).wait_for_timeout(1_000)
    page.evaluate(_TIMER)
    used = server_seconds()
    start = time.perf_counter()
    action()
    page.evaluate("window.finished")
    return time.perf_counter() - start, server_seconds() - used


def report(page: Page, name: str, actions: Sequence[Action]) -> None:
    (first, _), *warm = (timed(page, action) for action in actions)
    waits, cpu = zip(*warm, strict=True)
    print(
        f"{name}: first {first:.1f} s; then {statistics.median(waits):.2f} s, at most {max(waits):.2f} s; "
        f"CPU {statistics.median(cpu):.2f} s, at most {max(cpu):.2f} s"
    )


def enter(page: Page, label: str, text: str) -> None:
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")


def click(page: Page, role: str, name: str) -> None:
    page.get_by_role(role, name=name).first.click()  # type: ignore[arg-type]


with Workspace(sys.argv[1]) as workspace:
    terms = [found.term for found in workspace.terms(top=REPEATS)]
    workspace.similar(terms[0])  # The first use encodes every term.
    documents = [document.name for document in workspace.documents()[:REPEATS]]

with serving(sys.argv[1]) as url, sync_playwright() as playwright:
    page = playwright.chromium.launch(
        executable_path=shutil.which("chromium-headless-shell") or shutil.which("chromium")
    ).new_page()
    page.set_default_timeout(120_000)
    page.goto(url)
    typed = (
        ("Explore", "Word", [*terms, *EVERYDAY]),
        ("Terms", "Term", terms),
        ("Fill", "Question or sentence", FILLS),
        ("Search", "Search for", terms),
        ("Impute", "Word", INVENTED),
    )
    for name, label, texts in typed:
        click(page, "link", name)
        page.get_by_label(label, exact=True).wait_for()
        report(page, name, [partial(enter, page, label, text) for text in texts])

    opening = "name => { history.pushState({}, '', './documents?' + new URLSearchParams({name})); "
    opening += "dispatchEvent(new PopStateEvent('popstate')) }"
    report(page, "Documents", [partial(page.evaluate, opening, name) for name in documents])
    click(page, "link", "Cypher")
    page.get_by_label("Query").wait_for()
    report(page, "Cypher", [partial(click, page, "button", "Run")] * REPEATS)
    report(page, "Data and Models", [partial(click, page, "link", name) for name in ("Data", "Models") * 4])
