"""Dictionaries: telling each file's format, and handing it to its reader."""

from lexigraph.core.errors import InputError
from lexigraph.ingest.detect import check_kind, format_of
from lexigraph.ingest.files import File, files_in, head, is_about, suffix
from lexigraph.ingest.glossaries import glossary
from lexigraph.ingest.glossaries.tbx import read_tbx
from lexigraph.ingest.glossaries.wiki import extracts
from lexigraph.ingest.glossaries.wiki.pages import Pages
from lexigraph.ingest.graphs import wordnet
from lexigraph.ingest.knowledge import Knowledge
from lexigraph.ingest.tables.records import RECORDS


def read_definitions(
    path: File,
    source: str,
    word_column: str | None = None,
    text_column: str | None = None,
    language: str = "en",
    header: bool | None = None,
) -> Knowledge:
    knowledge = Knowledge(source, language)
    columns = glossary.Columns.named(word_column, text_column)
    if wordnet.is_wordnet(path):
        wordnet.read_glosses(path, knowledge)
    else:
        pages = Pages(knowledge)
        if path.is_dir():
            _read_folder(path, pages, columns, header)
        else:
            _read_file(path, pages, columns, header)
        pages.finish()
    if not knowledge:
        raise knowledge.tally.nothing(path, "definitions")
    return knowledge


def _read_folder(folder: File, pages: Pages, columns: glossary.Columns, header: bool | None) -> None:
    for file in files_in(folder):
        if is_about(file):
            pages.tally.skip("file about the folder")
        elif not head(file):
            pages.tally.skip("empty file")
        else:
            _read_file(file, pages, columns, header)


def _read_file(path: File, pages: Pages, columns: glossary.Columns, header: bool | None) -> None:
    check_kind(path, "definitions", columns_named=columns != glossary.Columns())
    format = found.name if (found := format_of(path)) else None
    if format == "MediaWiki":
        from lexigraph.ingest.glossaries.wiki.dump import read_dump

        read_dump(path, pages)
    elif format == "TBX":
        read_tbx(path, pages.knowledge)
    elif suffix(path) in (".yml", ".yaml"):
        from lexigraph.ingest.glossaries.yaml_glossary import read_yaml

        read_yaml(path, pages.knowledge, columns)
    elif format == "WikiExtractor":
        extracts.read_documents(path, pages)
    elif suffix(path) in (".xml", ".wikitext"):
        raise InputError(f"`{path}` is neither a MediaWiki XML dump nor a TBX glossary. Export wiki pages as XML.")
    elif suffix(path) in RECORDS or head(path).startswith('{"'):
        glossary.read_records(path, pages, columns)
    else:
        glossary.read_table(path, pages.knowledge, columns, header)
