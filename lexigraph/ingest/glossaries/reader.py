"""Dictionaries: telling each file's format, and handing it to its reader."""

from dataclasses import dataclass

from lexigraph.core.errors import InputError
from lexigraph.ingest.detect import check_kind, format_of, other_kind
from lexigraph.ingest.files import File, files_in, head, is_about, name_in, suffix
from lexigraph.ingest.glossaries.collecting import Glossary
from lexigraph.ingest.glossaries.documents import is_a_document, read_document
from lexigraph.ingest.glossaries.fields import Columns
from lexigraph.ingest.glossaries.glossary import read_records, read_table
from lexigraph.ingest.glossaries.tbx import read_tbx
from lexigraph.ingest.glossaries.wiki import extracts
from lexigraph.ingest.glossaries.wiki.pages import Pages
from lexigraph.ingest.glossaries.yaml_glossary import read_tree
from lexigraph.ingest.glossaries.yaml_tree import json_tree, yaml_documents
from lexigraph.ingest.graphs import wordnet
from lexigraph.ingest.knowledge import Knowledge
from lexigraph.ingest.tables.records import RECORDS, lone_object


def read_definitions(
    path: File,
    source: str,
    word_column: str | None = None,
    text_column: str | None = None,
    language: str = "en",
    header: bool | None = None,
) -> Glossary:
    knowledge = Knowledge(source, language)
    glossary = Glossary(knowledge)
    columns = Columns.named(word_column, text_column)
    if wordnet.is_wordnet(path):
        wordnet.read_glosses(path, knowledge)
    else:
        reader = _Reader(glossary, Pages(knowledge), columns, header)
        if path.is_dir():
            reader.read_folder(path)
        else:
            reader.read_file(path)
        reader.pages.finish()
    if not glossary:
        raise knowledge.tally.nothing(path, "definitions")
    return glossary


@dataclass(frozen=True)
class _Reader:
    glossary: Glossary
    pages: Pages
    columns: Columns
    header: bool | None

    def read_folder(self, folder: File) -> None:
        """A file that gives nothing is named and passed over. A bad row after good ones stops all."""
        tally = self.glossary.tally
        files = files_in(folder)
        are_pages = not any(_has_entries(file) for file in files if not is_about(file) and not is_a_document(file))
        for file in files:
            kept = tally.kept
            try:
                if is_about(file):
                    tally.skip("file about the folder")
                elif not head(file):
                    tally.skip("empty file")
                else:
                    self.read_file(file, are_pages)
            except InputError as error:
                if tally.kept > kept or len(files) == 1:
                    raise
                tally.pass_over(name_in(folder, file), error)

    def read_file(self, path: File, is_a_page: bool = False) -> None:
        glossary, columns = self.glossary, self.columns
        if is_a_document(path) and read_document(path, glossary, columns, self.header, is_a_page):
            return
        check_kind(path, "definitions", columns_named=columns != Columns())
        format = found.name if (found := format_of(path)) else None
        if format == "MediaWiki":
            from lexigraph.ingest.glossaries.wiki.dump import read_dump

            read_dump(path, self.pages)
        elif format == "TBX":
            read_tbx(path, glossary)
        elif suffix(path) in (".yml", ".yaml"):
            glossary.tally.reading("YAML")
            read_tree(path, yaml_documents(path), glossary, columns)
        elif format == "WikiExtractor":
            extracts.read_documents(path, self.pages)
        elif suffix(path) in (".xml", ".wikitext"):
            raise InputError(f"`{path}` is neither a MediaWiki XML dump nor a TBX glossary. Export wiki pages as XML.")
        elif suffix(path) == ".json" and (whole := lone_object(path)) and not {"senses", "redirect"} & whole.keys():
            glossary.tally.reading("JSON")
            read_tree(path, [json_tree(path, whole)], glossary, columns)
        elif suffix(path) in RECORDS or head(path).startswith('{"'):
            read_records(path, self.pages, glossary, columns)
        else:
            read_table(path, glossary, columns, self.header)


def _has_entries(file: File) -> bool:
    """Beside a table of entries, a document is a note, and not the page of one term."""
    return not other_kind(file, "definitions")[1]
