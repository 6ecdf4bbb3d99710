"""How long the app takes from pressing Enter to a finished page, once each page has been used.

Usage: python -m benchmarks.app WORKSPACE        (the demo's; needs Chromium)
"""

import shutil
import statistics
import sys
import time

from playwright.sync_api import Page, sync_playwright

from tests.browsing import serving

WORDS = ("river", "the", "dog", "of", "light", "run", "a")
FILLS = [f"The {who} put the [MASK] down." for who in ("cook", "pilot", "judge", "child", "nurse", "miner", "poet")]
INVENTED = ("snorfle", "blorping", "unfriendable", "doggish", "starlighter", "quokkas", "rewilding")
_TIMER = """() => { window.finished = new Promise(done => {
    const app = document.querySelector('[data-testid=stApp]');
    new MutationObserver(() => app.dataset.testScriptState === 'notRunning' && done())
        .observe(app, {attributeFilter: ['data-test-script-state']});
}) }"""


def answer(page: Page, label: str, text: str) -> float:
    page.get_by_label(label, exact=True).fill(text)
    page.evaluate(_TIMER)
    start = time.perf_counter()
    page.get_by_label(label, exact=True).press("Enter")
    page.evaluate("window.finished")
    took = time.perf_counter() - start
    page.wait_for_timeout(1_000)
    return took


with serving(sys.argv[1]) as url, sync_playwright() as playwright:
    page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
    for path, label, texts in (("", "Word", WORDS), ("fill", "Sentence", FILLS), ("impute", "Word", INVENTED)):
        page.goto(f"{url}/{path}")
        page.wait_for_timeout(3_000)
        first, *warm = (answer(page, label, text) for text in texts)
        slowest = f"at most {max(warm):.2f} s ({texts[1 + warm.index(max(warm))]})"
        print(f"/{path}: first {first:.1f} s; then {statistics.median(warm):.2f} s, {slowest}")
