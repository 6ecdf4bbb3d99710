"""What every wiki source has in common: articles with a lead, disambiguation pages and redirects."""

import re
from collections import defaultdict
from collections.abc import Iterable
from urllib.parse import quote

from lexigraph.ingest.knowledge import Knowledge

_LISTS_MEANINGS = re.compile(
    r"\b(?:may|can|could|might|also|often|usually|commonly) (?:\w+ ){0,2}(?:refers? to|means?|stands? for)[^.]{0,60}:$"
    r"|\bmay (?:also )?refer to\.?$"
)
_MOST_REDIRECTS = 3  # Longer chains are rare, and a loop must end.


def page_url(site: str, title: str) -> str:
    return f"{site}/wiki/{quote(title.replace(' ', '_'))}"


def is_disambiguation(title: str, lead: str) -> bool:
    return title.endswith("(disambiguation)") or bool(_LISTS_MEANINGS.search(lead[-200:]))


def first_paragraph(text: str) -> str:
    """Without the brackets that are left empty where a pronunciation was."""
    paragraph = next((line for line in text.splitlines() if line.strip()), "")
    paragraph = re.sub(r"\((?:[;,] ?| )+", "(", " ".join(paragraph.split()))
    return re.sub(r" ?\(\)| (?=[,;.](?: |$))|[;, ]{1,4}(?=\))", "", paragraph)


class Pages:
    """Adds pages to a `Knowledge`. A redirect may come before its target, so `finish` makes the aliases."""

    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self.tally = knowledge.tally
        self._definitions: dict[str, list[str]] = defaultdict(list)
        self._redirects: dict[str, str] = {}

    def entry(self, title: str, glosses: Iterable[str], url: str | None) -> None:
        for gloss in glosses:
            if key := self.knowledge.define(title, gloss, url):
                self._definitions[title].append(key)

    def article(self, title: str, lead: str, url: str | None) -> None:
        if is_disambiguation(title, lead):
            self.tally.skip("disambiguation page")
        else:
            self.entry(title, [lead], url)

    def redirect(self, title: str, target: str) -> None:
        if "#" in target:
            self.tally.skip("redirect to a section")
        else:
            self._redirects[title] = target.replace("_", " ").strip()

    def finish(self) -> None:
        for title, target in self._redirects.items():
            for _ in range(_MOST_REDIRECTS):
                if target in self._definitions:
                    break
                target = self._redirects.get(target, target)
            self.knowledge.alias(title, self._definitions.get(target, ()))
