"""A wiki's namespaces, which tell an article from other pages, and a link that shows text from one that does not."""

import re
from xml.etree.ElementTree import Element

_FILES = "6"
_CATEGORIES = "14"
# Every wiki knows these names beside its own.
_CANONICAL = {"file": _FILES, "image": _FILES, "category": _CATEGORIES}
# A header leaves out a namespace's other names, such as German's `Bild`, so a picture is also known by its type.
_PICTURE = re.compile(r".+\.(?:jpe?g|png|svg|gif|tiff?|webp|webm|og[gv])\s*", re.IGNORECASE)
# A link to the same page in another language has its code in lower case, unlike the title `CSI: NY`.
_LANGUAGE = re.compile(r"[a-z]{2,3}(?:-[a-z]+)*|simple")
_SISTER_PROJECTS = ("w", "wikipedia", "wikt", "wiktionary", "s", "q", "commons", "species", "doi", "voy", "mw")


class Namespaces:
    def __init__(self, site_info: Element | None = None) -> None:
        self._numbers = dict(_CANONICAL)
        if site_info is not None:
            for namespace in site_info.iterfind("{*}namespaces/{*}namespace"):
                if namespace.text:
                    self._numbers[_normal(namespace.text)] = namespace.get("key", "")

    def number(self, title: str) -> str:
        """Articles are in namespace 0."""
        prefix, colon, _ = title.partition(":")
        return self._numbers.get(_normal(prefix), "0") if colon else "0"

    def hides(self, target: str, has_label: bool) -> bool:
        """Whether a link places a file, a category or a language, and so is not part of the sentence."""
        prefix, colon, name = target.strip().partition(":")
        if not colon or not prefix or prefix in _SISTER_PROJECTS:
            return False
        if self.number(target) != "0":
            return self.number(target) in (_FILES, _CATEGORIES)
        return bool(_PICTURE.fullmatch(name)) or (not has_label and bool(_LANGUAGE.fullmatch(prefix)))


def without_project(target: str) -> str:
    """What a link without a label shows."""
    prefix, _, name = target.lstrip(":").partition(":")
    return name if name and prefix in _SISTER_PROJECTS else target.lstrip(":")


def _normal(name: str) -> str:
    return name.replace("_", " ").strip().lower()
