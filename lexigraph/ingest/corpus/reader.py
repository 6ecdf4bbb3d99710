"""Reading corpora as a stream of documents, each a list of sentences."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path

from lexigraph.core.errors import InputError
from lexigraph.ingest.corpus.documents import Document, composed
from lexigraph.ingest.corpus.formats import articles, citations, plain, pubtator, treebanks
from lexigraph.ingest.corpus.formats.copies import SeenText
from lexigraph.ingest.corpus.formats.rows import Columns, in_records, in_table, is_table_in_text
from lexigraph.ingest.corpus.formats.single import SINGLE_DOCUMENTS
from lexigraph.ingest.detect import PLAIN, Format, check_kind, format_of, other_kind
from lexigraph.ingest.files import (
    File,
    digest_of,
    files_in,
    is_a_by_product,
    is_about,
    lasting_path,
    name_in,
    stem,
    suffix,
)
from lexigraph.ingest.graphs.wordnet import is_wordnet, read_synsets
from lexigraph.ingest.published import nltk_data
from lexigraph.ingest.tables.records import RECORDS
from lexigraph.ingest.tables.sheets import WORKBOOKS
from lexigraph.ingest.tally import Tally

_READERS = SINGLE_DOCUMENTS | {
    "PubTator": pubtator.read,
    "MEDLINE": citations.read_medline,
    "RIS": citations.read_ris,
    "CoNLL-U": treebanks.read,
    "PubMed XML": articles.read_pubmed,
    "JATS XML": articles.read_jats,
}

TABLES = (".tsv", ".csv", *WORKBOOKS)
_SPLITS = {"train": "train", "dev": "dev", "valid": "dev", "validation": "dev", "test": "test"}


@dataclass(frozen=True)
class _Member:
    """A file of the corpus. `name` is its path there. A line or a row without an id is called by it and its number."""

    file: File = field(repr=False)
    name: str
    split: str
    in_folder: bool = False


@dataclass(frozen=True)
class Part:
    """What is read together: a file, the files of one text in several formats, or a published set.

    `how` has whatever else decides what `read` gives.
    """

    files: list[File]
    split: str
    how: str
    read: Callable[[], Iterator[Document]]

    @cached_property
    def stamp(self) -> str:
        return digest_of(self.files, self.how)


def find_parts(
    paths: Sequence[File], columns: Columns, tally: Tally, without: Collection[Path] = (), layout: str | None = None
) -> list[Part]:
    """Files named train, dev and test, in a folder or given together, are the splits.

    `layout` says whether a text file has a document in each of its `lines`, or is `prose`. By default it is judged.
    """
    return _Reader(columns, layout, tally, without).parts(paths)


def documents_in(parts: Iterable[Part], tally: Tally) -> Iterator[tuple[str, Document]]:
    """Each document with its split."""
    for part in parts:
        for document in part.read():
            tally.keep(name=document.name, document=" ".join(document.sentences[:5]))
            yield part.split, replace(document, stamp=part.stamp)


def columns_among(paths: Sequence[File], columns: Columns) -> Columns:
    """`columns`, for a corpus whose files of every split are `paths`."""
    if not columns.named:
        return columns
    files = [path for path in paths if not path.is_dir()]
    for folder in (path for path in paths if path.is_dir()):
        files += [file for file in files_in(folder) if suffix(file) not in PLAIN or _split_of(file)]
    return replace(columns, have_a_table=any(_is_table(file, columns) for file in files))


def _is_table(file: File, columns: Columns) -> bool:
    if suffix(file) in PLAIN:
        return format_of(file) is None and is_table_in_text(file, columns)
    return suffix(file) in (*TABLES, *RECORDS)


def read_corpus(paths: Sequence[File], text_column: str | None = None) -> dict[str, list[list[str]]]:
    """The sentences of each document of a corpus that is small enough to hold, by split."""
    splits: dict[str, list[list[str]]] = {"train": [], "dev": [], "test": []}
    tally = Tally()
    for split, document in documents_in(find_parts(paths, Columns(text_column), tally), tally):
        splits[split].append(document.sentences)
    if not tally.kept:
        raise tally.nothing(paths[0], "text")
    return splits


@dataclass
class _Reader:
    columns: Columns
    layout: str | None
    tally: Tally
    without: Collection[Path]
    has_several_files: bool = field(default=False, init=False)

    def parts(self, paths: Sequence[File]) -> list[Part]:
        has_splits = any(path.is_file() and _split_of(path) == "train" for path in paths)
        self.has_several_files = len(paths) > 1 or paths[0].is_dir()
        members: list[_Member] = []
        found = []
        for path in self._wanted(paths):
            if len(paths) == 1 or path.is_dir() or (has_splits and _split_of(path)):
                check_kind(path, "corpus", columns_named=self.columns.text is not None)
            if not path.is_dir():
                members.append(_Member(path, path.name, (_split_of(path) if has_splits else None) or "train"))
            elif is_wordnet(path) or nltk_data.brown_files(path):
                found.append(Part([path], "train", "", partial(self._in_published_set, path)))
            else:
                members += self._members_of(path)
        namesakes: dict[tuple[str, str], list[_Member]] = {}
        for member in _named_apart(members):
            namesakes.setdefault((str(member.file.parent), stem(member.file)), []).append(member)
        for group in namesakes.values():
            how = repr(
                (
                    [lasting_path(member.file) for member in group],
                    group,
                    self.columns,
                    self.layout,
                    self.has_several_files,
                )
            )
            read = partial(self._with_text, group[0]) if len(group) == 1 else partial(self._each_text_once, group)
            found.append(Part([member.file for member in group], group[0].split, how, read))
        return found

    def _wanted(self, files: Iterable[File]) -> list[File]:
        if not self.without:
            return list(files)
        return [file for file in files if not (isinstance(file, Path) and file.resolve() in self.without)]

    def _in_published_set(self, folder: File) -> Iterator[Document]:
        if is_wordnet(folder):
            self.tally.reading("WordNet's examples")
            examples = dict.fromkeys(example for synset in read_synsets(folder) for example in synset.examples)
            for number, example in enumerate(filter(None, examples), 1):
                yield Document.of([example], f"example {number}")
        else:
            texts = nltk_data.brown_files(folder)
            self.tally.reading("Brown")
            yield from (Document.of(list(nltk_data.untagged(text)), text.name) for text in texts)

    def _members_of(self, folder: File) -> list[_Member]:
        """The files at its top that are named for splits, if there is a train split, else all that can be read."""
        usable = {}
        for file in self._wanted(files_in(folder)):
            name = name_in(folder, file)
            if is_about(file):
                self.tally.skip_file("file about the folder", name)
            elif is_a_by_product(name):
                self.tally.skip_file("by-product of a built site", name)
            elif suffix(file) in (*TABLES, *RECORDS, *PLAIN) or (
                (format := format_of(file)) and format.kind == "corpus"
            ):
                usable[name] = file
            else:
                self.tally.skip_file("file of another type", name)
        if not usable:
            raise InputError(f"`{folder}` holds no text, document or table. Check the path.")
        splits = {name: split for name, file in usable.items() if "/" not in name and (split := _split_of(file))}
        if "train" not in splits.values():
            return [_Member(file, name, "train", in_folder=True) for name, file in usable.items()]
        for name in usable:
            if name not in splits:
                self.tally.skip_file("file beside the splits", name)
        return [_Member(usable[name], name, split) for name, split in splits.items()]

    def _each_text_once(self, namesakes: list[_Member]) -> Iterator[Document]:
        """Files that differ only in type may be one text in two formats. What a later one adds is still read."""
        earlier = SeenText()
        for member in sorted(namesakes, key=_preference):
            own = SeenText()
            copies = 0
            for document in self._with_text(member):
                if earlier.covers(document):
                    copies += 1
                else:
                    own.add(document)
                    yield document
            earlier.update(own)
            self.tally.skip_file("already read in another format", member.name, copies)

    def _with_text(self, member: _Member) -> Iterator[Document]:
        """One of several files that gives nothing is named and passed over. A bad row after good ones stops all."""
        may_be_skipped = member.in_folder or (self.has_several_files and not _split_of(member.file))
        guess, is_stray = (
            other_kind(member.file, "corpus", bool(self.columns.named)) if may_be_skipped else (None, False)
        )
        if guess and is_stray:
            self.tally.skip_file(f"file that looks like {guess.what}", member.name)
            return
        format = format_of(member.file)
        is_empty = True
        without_text = 0
        path = lasting_path(member.file)
        try:
            for document in self._in_file(member, format):
                if document.sentences:
                    is_empty = False
                    yield replace(composed(document), file=member.name, path=path)
                else:
                    without_text += 1
        except InputError as error:
            if not (may_be_skipped and is_empty):
                raise
            self.tally.pass_over(member.name, error)
            return
        if is_empty and self.has_several_files:
            self.tally.skip_file("empty file", member.name)
        else:
            self.tally.skip("without text", without_text)

    def _in_file(self, member: _Member, format: Format | None) -> Iterator[Document]:
        path = member.file
        if format and format.name in _READERS:
            documents = _READERS[format.name](path, member.name)
            self.tally.reading(format.name)
            return documents
        if suffix(path) in RECORDS:
            self.tally.reading(RECORDS[suffix(path)])
            return in_records(path, member.name, self.columns, self.tally)
        if suffix(path) in (*TABLES, ".xls", ".ods") or self._has_columns(member):
            return in_table(path, member.name, self.columns, self.tally)
        if suffix(path) in (".doc", ".odt", ".rtf", ".epub"):
            raise InputError(f"`{path}` is a document that Lexigraph does not read. Save it as DOCX, HTML or text.")
        if suffix(path) == ".xml":
            raise InputError(f"`{path}` is XML, but not PubMed's or JATS. Save its text as a .txt file or a table.")
        return self._in_text(member)

    def _has_columns(self, member: _Member) -> bool:
        """A text file must have the columns that the user named, unless they are another file's."""
        if member.in_folder or not self.columns.named:
            return False
        return not self.columns.have_a_table or is_table_in_text(member.file, self.columns)

    def _in_text(self, member: _Member) -> Iterator[Document]:
        sample = plain.sample(member.file)
        if self.layout != "lines" and plain.is_printed_or_wrapped(sample):
            self.tally.reading("wrapped text")
            self.tally.layouts["prose"] += 1
            return plain.read_wrapped(member.file, member.name)
        self.tally.reading("text")
        is_one_of_several = self.has_several_files and not _split_of(member.file)
        seems_prose = member.in_folder or (is_one_of_several and plain.has_paragraphs(sample))
        layout = self.layout or ("prose" if seems_prose else "lines")
        self.tally.layouts[layout] += 1
        read = plain.read_whole if layout == "prose" else plain.read_lines
        return read(member.file, member.name)


def _named_apart(members: list[_Member]) -> list[_Member]:
    """Each file once. Files of one name get as many of their folders in front as it takes to tell them apart."""
    namesakes: dict[str, dict[str, _Member]] = {}
    for member in {os.path.realpath(str(member.file)): member for member in members}.values():
        namesakes.setdefault(member.name, {})[os.path.abspath(str(member.file))] = member  # noqa: PTH100
    named: list[_Member] = []
    for group in namesakes.values():
        if len(group) == 1:
            named += group.values()
        else:
            shared = os.path.commonpath(list(group))
            named += [replace(member, name=os.path.relpath(path, shared)) for path, member in group.items()]
    return named


def _split_of(path: File) -> str | None:
    """`train-00000-of-00002` is how the Hugging Face Hub names a part of a split."""
    name, _, part = stem(path).lower().partition("-")
    return _SPLITS.get(name) if not part or "-of-" in part else None


def _preference(member: _Member) -> tuple[bool, bool]:
    """Lower is better. Plain text has lost its ids and titles, and a PDF also its paragraphs."""
    is_plain = suffix(member.file) in PLAIN and format_of(member.file) is None
    return suffix(member.file) == ".pdf", is_plain
