"""Wiktionary's `place` template: `{{place|en|city|s/Texas|c/USA}}` is "A city in Texas, USA"."""

import re

# The abbreviations that stand for the type of the place itself. Those of the places that hold it are not shown.
_TYPES = {
    "c": "country",
    "cc": "constituent country",
    "cdp": "census-designated place",
    "co": "county",
    "cont": "continent",
    "cpar": "civil parish",
    "dept": "department",
    "dist": "district",
    "isl": "island",
    "mun": "municipality",
    "p": "province",
    "par": "parish",
    "pref": "prefecture",
    "r": "region",
    "riv": "river",
    "s": "state",
    "terr": "territory",
    "twp": "township",
    "ucomm": "unincorporated community",
}
_MARKED = re.compile(r"<<([^<>]*)>>")
_HOLDER = re.compile(r"[\w :-]+/(?:[a-z]{2,3}:)?(.+)")  # A type, perhaps a language, and a name.
_VOWEL_SOUND = re.compile(r"(?!uni(?![nm])|eu)[aeiou]", re.IGNORECASE)


def place(values: list[str], named: dict[str, str]) -> str:
    """`values` follow the language. One that begins with `;` parts two descriptions."""
    if named.get("def", "-") != "-":
        return named["def"]
    pointers = [value[1:].replace(":", " ", 1) for value in values if value.startswith("@")]  # `@abbrev of:Texas`
    descriptions: list[list[str]] = [[]]
    for value in values:
        if value.startswith(";"):
            descriptions.append([])
        elif not value.startswith("@"):
            descriptions[-1].append(value)
    text = ": ".join([*pointers, "; ".join(_description(parts) for parts in descriptions if parts)]).rstrip(": ")
    return f"{named['t1']} ({text})" if named.get("t1") else text


def with_article(noun: str) -> str:
    if noun.lower().startswith(("a ", "an ", "the ")):
        return noun
    return f"An {noun}" if _VOWEL_SOUND.match(noun) else f"A {noun}"


def _description(parts: list[str]) -> str:
    first, *rest = parts
    if "<<" in first:  # The other style: a whole sentence, with its places marked.
        return _MARKED.sub(lambda marked: _holder(marked[1]) or _type(marked[1]), " ".join(parts))
    text = with_article(_type(first))
    joint = " of " if first.endswith(("capital", "capital city", "seat")) else " in "
    for part in rest:
        if name := _holder(part):
            text += joint + name
            joint = ", "
        else:  # Words such as "in southern", which lead to the next name.
            text += f" {part}"
            joint = " "
    return text


def _type(value: str) -> str:
    """`village/and/civil parish`, or `town/county seat`, is two types."""
    types = [" ".join(_TYPES.get(word.lower(), word) for word in part.split()) for part in value.split("/")]
    return re.sub(r", (and|or), ", r" \1 ", ", ".join(types))


def _holder(value: str) -> str | None:
    holder = _HOLDER.fullmatch(value)
    return holder[1] if holder else None
