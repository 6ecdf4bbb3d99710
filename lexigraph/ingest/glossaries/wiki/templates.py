"""The text of the common templates of English Wikipedia and Wiktionary. A dump does not expand them."""

import re
from collections.abc import Callable

from lexigraph.ingest.glossaries.wiki.places import place, with_article

_SHOWS_LAST = {"w", "lang", "transl", "transliteration", "nowrap", "nobr", "small", "sc", "smallcaps", "math", "mvar"}
_SHOWS_LAST |= {"n-g", "ng", "ngd", "non-gloss", "non-gloss definition", "glossary", "keypress", "abbrlink"}
_SHOWS_FIRST = {"taxlink", "taxfmt", "vern", "term", "nihongo", "abbr", "ill", "val", "sic", "unsupported"}
_LINKS = {"l", "m", "ll", "link", "mention", "l-self"}
_LABELS = {"lb", "lbl", "label", "tlb"}
_ASIDES = {"context", "cx", "gloss", "gl", "q", "qual", "qualifier", "i"}
_FIXED = {"ndash": "–", "mdash": "—", "snd": " – ", "spaced ndash": " – ", "nbsp": " ", "'": "'", "'s": "'s", ",": ","}
_FIXED |= {"surname": "A surname", "given name": "A given name", "circa": "c. ", "c.": "c. "}
_RANGE_WORDS = ("to", "and", "-", "–", "by")
_LANGUAGE = re.compile(r"[a-z]{2,3}(?:-[A-Za-z]{2,3}){0,2}")
_MODIFIER = re.compile(r"<\w+:[^<>]*>")  # As in `colour<q:British>`.

# Templates that say which word this one is a form of, and the shortcuts for them.
_POINTERS = {"short for", "only used in", "used in phrasal verbs"}
_SHORTCUTS = {
    "abbr of": "abbreviation of",
    "acro of": "acronym of",
    "alt case": "alternative letter-case form of",
    "alt case form": "alternative letter-case form of",
    "alt case of": "alternative letter-case form of",
    "alt form": "alternative form of",
    "alt form of": "alternative form of",
    "alt of": "alternative form of",
    "alt sp": "alternative spelling of",
    "alt sp of": "alternative spelling of",
    "alt spell": "alternative spelling of",
    "altcase": "alternative letter-case form of",
    "alternative case form of": "alternative letter-case form of",
    "altform": "alternative form of",
    "altsp": "alternative spelling of",
    "arch form": "archaic form of",
    "arch sp": "archaic spelling of",
    "back-form of": "back-formation of",
    "cens sp": "censored spelling of",
    "clip of": "clipping of",
    "contr of": "contraction of",
    "dated form": "dated form of",
    "dated sp": "dated spelling of",
    "dim of": "diminutive of",
    "infl of": "inflection of",
    "init of": "initialism of",
    "missp": "misspelling of",
    "nonst form": "nonstandard form of",
    "nonst sp": "nonstandard spelling of",
    "obs form": "obsolete form of",
    "obs sp": "obsolete spelling of",
    "only in": "only used in",
    "pron sp": "pronunciation spelling of",
    "pron sp of": "pronunciation spelling of",
    "rare form": "rare form of",
    "rare sp": "rare spelling of",
    "stand sp": "standard spelling of",
    "standard sp": "standard spelling of",
    "sup sp": "superseded spelling of",
    "syn of": "synonym of",
    "synof": "synonym of",
}

Named = dict[str, str]


def template_text(name: str, values: list[str], named: Named) -> str:
    """`values` are the positional arguments that are not empty. An unknown template shows nothing."""
    name = name.strip().lower().replace("_", " ")
    name = _SHORTCUTS.get(name, name)
    if name in ("circa", "c.") and values:
        return _FIXED[name] + values[0]
    if name in _SENSES and values:
        return _SENSES[name](_without_language(values, named), named)
    if name in _FIXED or not values:
        return _FIXED.get(name, "")
    if name in _SHOWS_LAST:
        return values[-1]
    if name in _SHOWS_FIRST:
        return values[0]
    if name in _LINKS:  # A language, then the word.
        return values[1] if len(values) > 1 else values[0]
    if name in _LABELS:  # A language, then the labels.
        return _in_brackets(values[1:])
    if name in _ASIDES:
        return _in_brackets(values)
    if name in ("convert", "cvt"):  # "5 km", or "5 to 8 km".
        is_range = len(values) > 1 and values[1] in _RANGE_WORDS
        return " ".join(values[:4] if is_range else values[:2])
    if name == "as of":
        return f"As of {values[0]}"
    if name.endswith(" of") or name in _POINTERS:
        return _form_of(name.removeprefix("en-"), values, named)
    return ""


def _in_brackets(values: list[str]) -> str:
    shown = [value for value in values if value not in ("_", "and", "or")]
    return f"({', '.join(shown)})"


def _without_language(values: list[str], named: Named) -> list[str]:
    """Newer entries give the language first, and older ones as `lang`."""
    return values[1:] if "lang" not in named and _LANGUAGE.fullmatch(values[0]) else values


def _form_of(relation: str, values: list[str], named: Named) -> str:
    words = _without_language(values, named) or values
    if relation == "form of" and len(words) > 1:  # The kind of form, then the word.
        relation = f"{words[0]} of"
        words = words[1:]
    word = _MODIFIER.sub("", words[0]).removeprefix("w:").partition("#")[0]
    meaning = named.get("t") or named.get("gloss")
    return f"{relation} {word} ({meaning})" if meaning else f"{relation} {word}"


def _given_name(values: list[str], named: Named) -> str:
    gender = named.get("gender") or "".join(values[:1])
    return with_article(f"{gender} given name".strip())


def _taxon(values: list[str], _: Named) -> str:
    if len(values) < 3:
        return ""
    rank, parent_rank, parent, *description = values
    return " – ".join([f"A taxonomic {rank} within the {parent_rank} {parent}", *description[:1]])


def _literally(values: list[str], _: Named) -> str:
    return f"Used other than figuratively or idiomatically: see {', '.join(values)}" if values else ""


def _inhabitant(values: list[str], _: Named) -> str:
    return f"A native or inhabitant of {_place_name(values[0])}" if values else ""


def _of_a_place(values: list[str], _: Named) -> str:
    return f"Of or relating to {_place_name(values[0])}" if values else ""


def _place_name(value: str) -> str:
    """`<<c/France>>` is France."""
    return re.sub(r"<<(?:[^<>/]*/)?([^<>]*)>>", r"\1", value).removeprefix("w:")


def _si_unit(values: list[str], _: Named) -> str:
    if len(values) < 2:
        return ""
    prefix, unit, *quantity = values
    measured = f" of {quantity[0]}" if quantity else ""
    return f"An SI unit{measured}: the {unit} with the prefix {prefix}-"


# Templates that are a whole sense.
_SENSES: dict[str, Callable[[list[str], Named], str]] = {
    "place": place,
    "given name": _given_name,
    "taxon": _taxon,
    "&lit": _literally,
    "demonym-noun": _inhabitant,
    "demonym-adj": _of_a_place,
    "si-unit": _si_unit,
}
