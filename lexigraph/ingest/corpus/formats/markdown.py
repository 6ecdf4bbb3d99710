"""Markdown, read as the page that it would show."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from typing import Any

import yaml

from lexigraph.core.errors import InputError
from lexigraph.ingest.corpus.documents import Document
from lexigraph.ingest.corpus.formats import html
from lexigraph.ingest.corpus.formats.whole import titled, whole_text
from lexigraph.ingest.files import File

# The parser is pure Python, and holds about fifty times the text. A long book is 3 MB.
LARGEST_MARKDOWN_MB = 16

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(?=[\w#\"'-]).*?\n(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_TITLE_FIELD = re.compile(r"""^title *[:=] *(["']?)([^>|\n].*)\1 *$""", re.MULTILINE)
# What site generators add and a page does not show: MDX's imports, and a heading's anchor.
_UNSHOWN = re.compile(r"^import .* from [\"'].*|\{#[\w-]+\}", re.MULTILINE)
_NOTICE_FENCE = re.compile(r"^:::+ *\{?([\w-]*)\}?[ \[]*([^\]\n]*)\]?", re.MULTILINE)  # :::warning Its title
_ALERT = re.compile(r"\[!([A-Z]+)\]")
_TAB = re.compile(r'^( *)===[+!]* (?=")', re.MULTILINE)  # MkDocs indents a tab's text as it does a notice's.
_TEMPLATE_TAG = re.compile(r"\{%[^{}\n]*%\}|\{\{[<%][^{}\n]*\}\}")
_SHOWN_ARGUMENTS = ("text", "content", "title", "caption", "label", "term", "term_id")
_ARGUMENT = re.compile(r"""\b(\w+)=(?:"([^"]*)"|'([^']*)')""")
_NOTICE_DIRECTIVE = re.compile(
    r"\{(admonition|attention|caution|danger|error|hint|important|note|seealso|tip|warning)\}"
)


def read(path: File, name: str) -> Iterator[Document]:
    text = _text(path)
    text = text.replace("\u00a0", " ")  # After `#`, a no-break space would keep a heading from being one.
    stated_title = None
    if front_matter := _FRONT_MATTER.match(text):
        field = _TITLE_FIELD.search(front_matter[0])
        stated_title = field[2] if field else None
        text = text[front_matter.end() :]
    page = html.parsed(path, _parser().render(_without_extensions(text)))
    return titled(name, stated_title or html.first_heading(page), html.blocks_in(page))


def front_matter_of(path: File) -> dict[str, Any]:
    """Its fields, in YAML or TOML. YAML's values all stay text."""
    found = _FRONT_MATTER.match(_text(path))
    if not found:
        return {}
    inside = found[0].rstrip()[3:-3]
    try:
        fields = tomllib.loads(inside) if found[1] == "+++" else yaml.load(inside, yaml.BaseLoader)
    except (yaml.YAMLError, tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"`{path}` has front matter that is not valid. Text with a colon needs quotes.") from error
    return fields if isinstance(fields, dict) else {}


def _text(path: File) -> str:
    return whole_text(path, "Markdown", LARGEST_MARKDOWN_MB).lstrip("\n")


def _without_extensions(text: str) -> str:
    """Plain Markdown that shows the same words."""
    text = _UNSHOWN.sub("", text)
    text = _NOTICE_FENCE.sub(lambda fence: f"\n{fence[2] or fence[1].title()}\n", text)
    text = _ALERT.sub(lambda alert: f"{alert[1].title()}:", text)
    text = _TAB.sub(r"\1!!! tab ", text)
    return _TEMPLATE_TAG.sub(_shown_text, text)


def _shown_text(tag: re.Match[str]) -> str:
    arguments = {name: double or single for name, double, single in _ARGUMENT.findall(tag[0])}
    return next((arguments[name] for name in _SHOWN_ARGUMENTS if name in arguments), "")


def _fence(renderer: Any, tokens: list[Any], at: int, *_: Any) -> str:
    """MyST puts a notice between the fences of code. Code itself is left out."""
    if notice := _NOTICE_DIRECTIVE.match(tokens[at].info):
        title = tokens[at].info[notice.end() :].strip() or notice[1].title()
        return _parser(notices=False).render(f"{title}\n\n{tokens[at].content}")
    return "<pre></pre>"


@cache
def _parser(notices: bool = True) -> Any:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.admon import admon_plugin
    from mdit_py_plugins.deflist import deflist_plugin
    from mdit_py_plugins.footnote import footnote_plugin
    from mdit_py_plugins.tasklists import tasklists_plugin

    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    if notices:
        parser.add_render_rule("fence", _fence)
    return parser.use(admon_plugin).use(deflist_plugin).use(footnote_plugin).use(tasklists_plugin)
