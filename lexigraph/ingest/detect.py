"""What a file is: its format, and the kind of source that it would be. When in doubt, it is nothing."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from lexigraph.core.advice import Action, Message
from lexigraph.core.errors import InputError
from lexigraph.ingest.files import File, binary_type, files_in, head, is_about, opened, stem, suffix
from lexigraph.ingest.tables.reader import Table, open_tables
from lexigraph.ingest.tables.records import column_name, records
from lexigraph.ingest.tables.sheets import WORKBOOKS
from lexigraph.ingest.tally import Tally

log = logging.getLogger(__name__)

KINDS = {"corpus": "a corpus", "triples": "a knowledge graph", "definitions": "a glossary", "vectors": "word vectors"}
PLAIN = (".txt", ".text", "")


@dataclass(frozen=True)
class Format:
    """A file has it if it has one of the `suffixes`, or has a type that says little and begins as `beginning` says."""

    name: str
    kind: str
    what: str
    suffixes: tuple[str, ...] = ()
    beginning: str = "(?!)"


_XML = r"(?s:<\?.*?\?>\s*|<!--.*?-->\s*|<!DOCTYPE(?! html)[^\[>]*(?:\[.*?\]\s*)?>\s*)*+"
_COMMENTS = r"(?:[#!][^\n]*\n\s*)*+"
_RDF = (
    _XML + r"<(?:\w+:)?(?:RDF|Ontology)\s",
    _COMMENTS + r"(?i:@?prefix\s+[\w.-]*:\s*<|@?base\s+<)",
    _COMMENTS + r"(?:<\w+:[^\s>]*>|_:\w+)\s+(?:<\w+:[^\s>]*>|a)\s+[<\"_][^\n]*[.;]\s*(?:\n|\Z)",
    _COMMENTS + r"(?:Prefix\(\s*\w*:\s*=|Ontology[(:]\s*<|Prefix: \w*: <)",
)
_CONLL_U = r"(?:#.*\n)*\d[\d.-]*(?:\t[^\t\n]+){5}\t(?:\d+|_)(?:\t[^\t\n]+){3}\n"
_JATS = _XML + r"(?:<pmc-articleset\b|<article\b[^>]*>\s*<(?:[?]|front|proc))"
RDF_SUFFIXES = (".ttl", ".n3", ".nt", ".nq", ".trig", ".owl", ".rdf", ".ofn", ".omn", ".owx", ".rdfs", ".skos")

FORMATS = (
    Format("PDF", "corpus", "a PDF document", (".pdf",), "%PDF-"),
    Format("Word", "corpus", "a Word document", (".docx",)),
    Format("Markdown", "corpus", "a Markdown document", (".md", ".markdown", ".mdx")),
    Format("HTML", "corpus", "a web page", (".html", ".htm", ".xhtml"), rf"(?i:{_XML}(?:<!doctype html|<html\b))"),
    Format("reStructuredText", "corpus", "a reStructuredText document", (".rst", ".rest")),
    Format("LaTeX", "corpus", "a LaTeX document", (".tex",)),
    Format("PubTator", "corpus", "abstracts in PubTator's format", (".pubtator",), r"[^|\s]+\|t\|"),
    Format("MEDLINE", "corpus", "a MEDLINE export", (".nbib", ".medline"), r"PMID *- *\d|PMC *- *PMC\d"),
    Format("RIS", "corpus", "an RIS export", (".ris",), r"(?:.*\n){0,10}TY  - [A-Z]+\s+[A-Z][A-Z\d]  -"),
    Format("CoNLL-U", "corpus", "sentences in CoNLL-U", (".conllu",), _CONLL_U),
    Format("PubMed XML", "corpus", "a PubMed export", beginning=_XML + r"<PubmedArticleSet\b"),
    Format("JATS XML", "corpus", "an article in JATS", (".nxml",), _JATS),
    Format("OBO", "triples", "an OBO ontology", (".obo",), _COMMENTS + r"(?:format-version:|\[Term\])"),
    Format("RDF", "triples", "an OWL or RDF file", RDF_SUFFIXES, "|".join(_RDF)),
    Format("ConceptNet", "triples", "ConceptNet's assertions", beginning=r"/a/\["),
    Format("TBX", "definitions", "a TBX glossary", (".tbx",), _XML + r"<(?:martif|tbx)[\s>]"),
    Format("MediaWiki", "definitions", "a MediaWiki dump", beginning=_XML + r"<mediawiki[\s>]"),
    Format("WikiExtractor", "definitions", "extracts of wiki pages", beginning=r"<doc [^>]*\btitle="),
)
_TOLD_BY_CONTENT = (*PLAIN, ".xml", ".conll", ".csv", ".tsv")


def format_of(path: File) -> Format | None:
    """None for plain text, a table, records, or a file of an unknown type."""
    if suffix(path) not in _TOLD_BY_CONTENT:
        return next((format for format in FORMATS if suffix(path) in format.suffixes), None)
    beginning = head(path).replace("\r\n", "\n").replace("\r", "\n")
    return next((format for format in FORMATS if re.match(format.beginning, beginning)), None)


@dataclass(frozen=True)
class Guess:
    """`kind` is None for a file that is no source at all. It may `also` be other kinds, and can `never` be some."""

    what: str
    kind: str | None
    is_sure: bool = True
    is_table: bool = False
    also: tuple[str, ...] = ()
    never: tuple[str, ...] = ("vectors",)


_SAMPLE_BYTES = 1 << 16  # Several rows of the widest common vectors.
_MOST = 0.8  # The share of rows that must agree, which leaves room for a title and a few odd rows.
_NAME_WORDS = 3  # The usual headword or entity has at most this many words,
_TEXT_WORDS = 5  # and the usual sentence or definition at least this many.

_VECTOR_HEADER = re.compile(rb"\d+ \d+ *\r?\n")
_FASTTEXT_MODEL = (793712314).to_bytes(4, "little")
_NUMBER = re.compile(r"[-+]?\d++(?:\.\d*+)?(?:[eE][-+]?\d+)?")
# Its separator is only punctuation. Tokenised text may have no capitals, but has a space before its full stop.
_SENTENCE = re.compile(r"\s*(?=[A-Z]|.* [.?!]\s*$)[^,;\t]*[,;] [^A-Z\"].*[.?!]\s*")
_JSON_FIELD = re.compile(r'[{,]\s*"([^"\\]{1,40})"\s*:')
_YAML_FIELD = re.compile(r"^[ -]*+([^\s:#][^:\n]{0,60}):(?: |$)", re.MULTILINE)
_GLOSSARY = re.compile(
    r"(?i)(?<![a-z])(?:glossar|acronyms|acronym.(?:table|list)|abbreviations|terminology$)"
    r"|^(?:key.)?(?:terms|definitions|vocabulary|lexicon)$"
)
_HEADWORDS = {"word", "words", "term", "terms", "headword", "lemma", "abbreviation", "acronym"}
_NAMES = {"name", "title", "phrase", "entry"}
_DEFINITIONS = {"definition", "definitions", "gloss", "glosses", "meaning", "senses", "expansion", "stands_for"}
_TEXTS = {"sentence", "text", "abstract", "body", "content", "document", "review", "comment", "message", "summary"}
_TRIPLE_PARTS = (
    {"head", "subject", "source", "from", "entity1"},
    {"relation", "predicate", "relationship", "rel"},
    {"tail", "object", "target", "to", "entity2"},
)
_KNOWN = _HEADWORDS.union(_NAMES, _DEFINITIONS, _TEXTS, {"description", "extract"})

_OF_A_DOCUMENT = {"id", "pmid", "doc_id", "document_id", "docid", "doi", "label", "url", "date", *_TEXTS}


def names_a_glossary(title: str) -> bool:
    """Whether a file's name or a title says that it is one."""
    return bool(_GLOSSARY.search(title))


def detect(path: File) -> Guess | None:
    """Judged from its first rows. A damaged file is for its reader to report."""
    try:
        return _detect(path)
    except InputError:
        return None


def _detect(path: File) -> Guess | None:
    if format := format_of(path):
        has_table = format.name == "Markdown" and "|" in head(path)
        return Guess(format.what, format.kind, also=("triples",) if has_table else ())
    if suffix(path) == ".parquet":
        return next((_of_names(set(record)) for _, record in records(path)), None)
    with opened(path) as file:
        start = file.read(_SAMPLE_BYTES)
    if start.startswith(_FASTTEXT_MODEL):
        return Guess("a fastText model, whose vectors are in its `.vec` file", None)
    if suffix(path) not in WORKBOOKS and (what := binary_type(start, suffix(path))):
        if _VECTOR_HEADER.match(start):
            return Guess("word vectors", "vectors")
        # The other readers say what they can of a spreadsheet, an archive or a model.
        return Guess(what, None, also=() if what.endswith("image") else ("corpus", "triples", "definitions"))
    text = "" if suffix(path) in WORKBOOKS else start.decode("utf-8-sig", "replace").lstrip()
    lines = [line for line in text.splitlines()[: -1 if len(start) == _SAMPLE_BYTES else None] if line.strip()][:50]
    if lines and _are_vectors(lines):
        return Guess("word vectors", "vectors")
    if text.startswith("<"):
        return None
    if re.match(r'[\[\s]*\{\s*"', text):
        guess = _of_names({column_name(field) for field in _JSON_FIELD.findall(text)})
        is_a_glossary = suffix(path) == ".json" and names_a_glossary(stem(path))
        return guess or (Guess("a glossary", "definitions") if is_a_glossary else None)
    if suffix(path) in (".yml", ".yaml"):
        fields = {column_name(field) for field in _YAML_FIELD.findall(text)}
        guess = _of_names(fields)
        is_sure = guess.kind == "definitions" if guess else names_a_glossary(stem(path))
        return Guess("a glossary", "definitions", is_sure, never=("vectors", "triples")) if fields else None
    tables = open_tables(path, _KNOWN.union(*_TRIPLE_PARTS), Tally(), needed=2)
    return _of_rows(tables[0], lines) if len(tables) == 1 else None  # Of several sheets, each reader picks its own.


def _of_rows(table: Table, lines: list[str]) -> Guess | None:
    rows = [list(table.labels)] * bool(table.header) + [cells for cells in table.sample if len(cells) == table.width]
    is_table = table.width > 1 and (bool(table.header) or len(rows) >= _MOST * len(table.sample))
    if lines and _is_prose(lines):
        return Guess("running text", "corpus")
    if is_table and not table.header and 2 * sum(map(bool, map(_SENTENCE.fullmatch, lines))) > len(lines):
        # "In spring, the river floods." is much like "Weir, a low dam." Longer openings settle it.
        return Guess("running text", "corpus", is_sure=max(len(row[0].split()) for row in rows) > _NAME_WORDS)
    return _of_table([row + [""] * (table.width - len(row)) for row in rows]) if is_table else None


def _of_names(names: set[str]) -> Guess | None:
    """By the names of a table's columns, or of a record's fields."""
    has_headword = bool(names & _HEADWORDS)
    defines = bool(names & _DEFINITIONS) or (has_headword and bool(names & {"description", "synonyms"}))
    is_glossary = defines and bool(names & (_HEADWORDS | _NAMES))
    if all(names & part for part in _TRIPLE_PARTS):
        also: tuple[str, ...] = ("corpus",) if names & _TEXTS else ()
        return None if is_glossary else Guess("a table of triples", "triples", is_table=True, also=also)
    if is_glossary:
        return Guess("a glossary", "definitions", is_table=True, also=("corpus",) if names & _TEXTS else ())
    if names & _TEXTS and not names & (_HEADWORDS | _NAMES | _DEFINITIONS):
        # Beside a column with a name of the user's own, `text` may be a definition.
        also = ("definitions",) if names & _TEXTS <= {"text", "summary"} and "label" not in names else ()
        return Guess(
            "a table of documents", "corpus", is_sure=not also or names <= _OF_A_DOCUMENT, is_table=True, also=also
        )
    return None


def _are_vectors(lines: list[str]) -> bool:
    """Rows of one word and as many numbers as the others have, mostly fractions."""
    rows = [line.split() for line in lines]
    if len(rows[0]) == 2 and all(field.isdecimal() for field in rows[0]):
        rows = rows[1:]
    elif len(rows) == 1 and len(rows[0]) < 10:
        return False
    widths = Counter(len(row) for row in rows if len(row) > 2 and _is_vector(row[1:]))
    return bool(widths) and max(widths.values()) >= _MOST * len(rows)


def _is_vector(fields: list[str]) -> bool:
    return all(map(_NUMBER.fullmatch, fields)) and 2 * sum("." in field for field in fields) >= len(fields)


def _is_prose(lines: list[str]) -> bool:
    """Lines of words, few of which begin with a short cell as a table's rows do."""
    text = " ".join(lines)
    if "\t" in text or 2 * len(re.findall(r"[,;|][^\s\d]", text)) >= len(lines):
        return False
    rows = [re.split("[,;|]", line) for line in lines]
    for cells in rows[:3]:
        if len(_KNOWN.intersection(map(column_name, cells))) > 1:  # A header.
            return False
    openings = [len(cells[0].split()) for cells in rows]
    letters = sum(character.isalpha() or character == " " or not character.isascii() for character in text)
    return median(openings) >= _TEXT_WORDS and letters >= _MOST * len(text)


def _of_table(rows: list[list[str]]) -> Guess | None:
    names = {column_name(cell) for cell in rows[0]}
    guess = _of_names(names)
    if guess and guess.kind == "corpus":  # `review` may as well be the first word of a glossary without a header.
        texts = [column for column in zip(*rows, strict=True) if column_name(column[0]) in _TEXTS]
        return guess if any(_is_text(column[1:]) for column in texts) else None
    if guess:
        return guess
    if names == {"name", "description"}:
        return Guess("a glossary", "definitions", is_sure=False, is_table=True, never=("vectors", "triples"))
    if len(rows) < 2 or names & _KNOWN:
        return None
    first, *others = zip(*rows, strict=True)
    if len(others) == 2 and _are_names(first) and all(map(_are_names, others)):
        relations = others[0]
        if not all(map(_word_count, relations)):
            return None
        repeats = 2 * len(set(relations)) <= len(relations)
        return Guess("a table of triples", "triples", is_sure=repeats, is_table=True)
    if len(others) <= 2 and _are_headwords(first) and (_is_text(others[-1]) or _are_definitions(others[0])):
        never: tuple[str, ...] = ("vectors", "triples") if len(others) == 1 else ("vectors",)
        return Guess("a glossary", "definitions", is_sure=False, is_table=True, never=never)
    if len(others) == 1 and _is_text(first) and not _is_text(others[0]):
        return Guess("a table of documents", "corpus", is_sure=False, is_table=True)
    return None


def _are_names(cells: Sequence[str]) -> bool:
    return all(cells) and median(len(cell.split()) for cell in cells) <= _NAME_WORDS


def _are_headwords(cells: Sequence[str]) -> bool:
    """Not ids, which have digits, nor labels, which repeat."""
    words = {cell for cell in cells if not any(map(str.isdigit, cell))}
    return _are_names(cells) and len(words) >= _MOST * len(cells)


def _is_text(cells: Sequence[str]) -> bool:
    return bool(cells) and median(map(_word_count, cells)) > _NAME_WORDS


def _are_definitions(cells: Sequence[str]) -> bool:
    """Not relations such as "is a risk factor for", which repeat."""
    return _is_text(cells) and len(set(cells)) >= _MOST * len(cells)


def _word_count(cell: str) -> int:
    """Numbers do not count."""
    return sum(not _NUMBER.fullmatch(word) for word in cell.split())


def other_kind(path: File, kind: str, columns_named: bool = False) -> tuple[Guess | None, bool]:
    """What a file looks like, if that is not `kind`, and whether that is unmistakable.

    A user who names the columns has seen the file, so a table is then never unmistakable.
    """
    guess = detect(path)
    if guess is None or kind == guess.kind or kind in guess.also:
        return None, False
    if columns_named and guess.is_table:  # Any table may have a column of comments.
        return guess if guess.is_sure and guess.kind != "corpus" else None, False
    return guess, guess.is_sure or kind in guess.never


def check_kind(path: File, kind: str, *, columns_named: bool = False) -> None:
    """Refuse what is unmistakably another kind of source, and warn of what may be.

    A folder is refused only if no file in it fits: graphs come with glossaries, and documents with pictures.
    """
    guess = None
    for file in [file for file in files_in(path) if not is_about(file)] if path.is_dir() else [path]:
        guess, is_unmistakable = other_kind(file, kind, columns_named)
        if guess and not is_unmistakable and file is path:
            problem = f"`{path}` is read as {KINDS[kind]}, but it looks like {guess.what}. If it is, add it with "
            log.warning(Message(problem, Action(f"ingest {guess.kind}"), " instead."))
        if not (guess and is_unmistakable and (guess.kind or file is path)):
            return
    if guess and guess.kind:
        ending = ", or name the columns to read." if guess.kind == "definitions" and guess.is_table else "."
        problem = f"`{file}` looks like {guess.what}, not {KINDS[kind]}. Add it with "
        raise InputError(problem, Action(f"ingest {guess.kind}"), ending)
    if guess:
        raise InputError(
            f"`{path}` is {guess.what}, not {KINDS[kind]}. Check that it is the right file, with the right extension."
        )
