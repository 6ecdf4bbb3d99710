"""The public object that joins the parts. Each method imports what it needs, so that no other pays for it."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from lexigraph.core import paths
from lexigraph.core.advice import Action, Setting
from lexigraph.core.errors import InputError, ModelError, require_at_least, require_choice
from lexigraph.core.paths import user_path
from lexigraph.operations.any_model import Models
from lexigraph.store import lookup, neighbors
from lexigraph.store.engine import EdgeFilter
from lexigraph.store.neighbors import Neighbor
from lexigraph.store.settings import Settings
from lexigraph.store.storage import Snapshot, Storage, Write
from lexigraph.text.hub import DEFAULT_BASE

if TYPE_CHECKING:
    from lexigraph.core.blocks import Block
    from lexigraph.core.entries import Entry
    from lexigraph.core.fetched import Fetched
    from lexigraph.index.short_forms import Abbreviation
    from lexigraph.index.tagger import Annotated
    from lexigraph.models.field.space import FieldSpace
    from lexigraph.models.imputation.imputer import Imputation, Imputer
    from lexigraph.models.imputation.missing import MissingWord
    from lexigraph.models.masked_words.answering import Answering
    from lexigraph.models.masked_words.filler import MaskFiller
    from lexigraph.models.masked_words.predictions import Filled
    from lexigraph.models.reading.searching import SearchResult
    from lexigraph.models.report import Report
    from lexigraph.operations.adding import Added
    from lexigraph.operations.checking import Checked
    from lexigraph.operations.corpus.rereading import Synced
    from lexigraph.operations.field import TunedEncoder
    from lexigraph.operations.status import Status
    from lexigraph.operations.terms.documents import Document
    from lexigraph.operations.terms.listing import Term
    from lexigraph.operations.terms.page import TermPage
    from lexigraph.operations.terms.search import Mention
    from lexigraph.operations.updating import Step
    from lexigraph.store.engine import Rows
    from lexigraph.store.export.subgraph import Subgraph
    from lexigraph.store.records import Example, Source

Location = str | Path
T = TypeVar("T")
FIELD = "field"


def _listed(one_or_many: Any) -> list[Any]:
    return [one_or_many] if isinstance(one_or_many, str | Path) else list(one_or_many)


def _convert(write: Write) -> None:
    from lexigraph.operations.upgrading import convert_workspace

    convert_workspace(write)


class Workspace:
    """A folder that holds one word graph, its sources and its models. The first write creates it.

    `path` defaults to LEXIGRAPH_WORKSPACE, else ./lexigraph-workspace. A write waits `wait` seconds for another
    writer. Threads and processes may read while one writes, and each call sees the last finished write.
    """

    def __init__(self, path: Location | None = None, *, wait: float = 600) -> None:
        self.path = user_path(path or os.environ.get("LEXIGRAPH_WORKSPACE") or "lexigraph-workspace").absolute()
        self._storage = Storage(self.path, wait, _convert)
        self._models = Models(self._storage)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._models.unload()
        self._storage.close()

    def init(self, neo4j: str | None = None, database: str | None = None) -> Self:
        """Create the workspace, unless it exists. With a `neo4j` URI its graph lives there, else it is embedded."""
        if database and not neo4j:
            raise InputError(Setting("database"), " names a Neo4j database. Give its URI with ", Setting("neo4j"), ".")
        if not self._storage.exists:
            self._storage.create(Settings(neo4j=neo4j, database=database))
        found = Settings.read(self.path)
        if neo4j and (found.neo4j, found.database) != (neo4j, database):
            raise InputError(
                f"`{self.path}` already keeps its graph in {found.neo4j or 'an embedded database'}. ",
                "To move it, save it with ",
                Action("dump"),
                ", and load it into a new workspace with ",
                Action("restore"),
                ".",
            )
        return self

    def repair(self, neo4j: str | None = None, database: str | None = None) -> bool:
        """Write a lost or damaged `lexigraph.json` again, and clear damaged files that can be done without.

        Says whether there was anything to repair. To write the settings again, a graph in Neo4j needs its URI.
        """
        from lexigraph.operations.checking import clear_dispensable
        from lexigraph.store.repair import repair

        self.close()
        rewritten = repair(self._storage, neo4j, database)
        return clear_dispensable(self._storage) or rewritten

    def check(self) -> Checked:
        """Read every stored file. The result names each that is damaged, and how to repair it."""
        from lexigraph.operations.checking import check

        return check(self._storage)

    def add(
        self,
        paths: Location | Sequence[Location] | Sequence[Added],
        *,
        kind: str | None = None,
        name: str | None = None,
        base: str = DEFAULT_BASE,
        ask: Callable[[str, str | None], str] | None = None,
        dry_run: bool = False,
    ) -> list[Added]:
        """Ingest each file or folder as what it is, and link. One that cannot be read has a `failure`.

        A file of no clear kind is refused before anything is stored, unless `kind` is given, or `ask` says which it is.
        `paths` may also be what `plan` gave, with your corrections.
        """
        from lexigraph.operations import adding, linking

        planned = _listed(paths)
        if not (planned and isinstance(planned[0], adding.Added)):
            planned = self.plan(planned, kind=kind, name=name, ask=ask)
        done = []
        for one in planned:
            try:
                done.append(dataclasses.replace(one, source=self._add(one, base, dry_run)))
            except (InputError, ModelError) as error:
                done.append(dataclasses.replace(one, failure=error.message))
        if not dry_run:
            linking.link_if_needed(self._storage, self._sources())
        return done

    def plan(
        self,
        paths: Location | Sequence[Location],
        *,
        kind: str | None = None,
        name: str | None = None,
        ask: Callable[[str, str | None], str] | None = None,
    ) -> list[Added]:
        """What `add` would take each path for. It reads only the start of each file."""
        from lexigraph.operations import adding

        return adding.plan(_listed(paths), kind, name, ask, self._sources())

    def _add(self, one: Added, base: str, dry_run: bool) -> Source:
        if one.action == "sync":
            self.sync(one.name, dry_run=dry_run)
            return self._sources()[one.name]
        options: dict[str, Any] = {**one.options, "dry_run": dry_run}
        if one.kind == "corpus":
            options.setdefault("base", base)
            return self.ingest_corpus(one.paths, one.name, append=one.action == "append", **options)
        if one.kind == "triples":
            return self.ingest_triples(one.paths, one.name, **options)
        if len(one.paths) > 1:
            raise InputError(
                "A glossary or a vector table comes from one path. Give each its own ", Setting("name"), "."
            )
        return getattr(self, f"ingest_{one.kind}")(one.paths[0], one.name, **options)

    def _sources(self) -> dict[str, Source]:
        return self._storage.read(lambda now: now.catalog.sources()) if self._storage.exists else {}

    def ingest_triples(
        self,
        source: Location | Sequence[Location],
        name: str | None = None,
        *,
        language: str = "en",
        dry_run: bool = False,
        header: bool | None = None,
        head_column: str | None = None,
        tail_column: str | None = None,
        relation_column: str | None = None,
        relation: str | None = None,
        head_name_column: str | None = None,
        tail_name_column: str | None = None,
        weight_column: str | None = None,
        property_columns: str | Sequence[str] = (),
        replace: bool = False,
    ) -> Source:
        """Add a knowledge graph: a table, KGX, OBO, RDF, ConceptNet, OpenKE, `wn18` or `wordnet`.

        A table's column is given by its name, or its number from 1. `relation` gives every row the same relation.
        With `dry_run`, each ingest only reads, and its result's `details` have a `sample`. Each replaces the source
        that `name` names. Without one, it replaces a source from other paths only with `replace`.
        """
        options = {
            "language": language,
            "head": head_column,
            "tail": tail_column,
            "relation": relation_column,
            "fixed_relation": relation,
            "head_name": head_name_column,
            "tail_name": tail_name_column,
            "weight": weight_column,
            "properties": _listed(property_columns),
            "header": header,
        }
        return self._ingest("triples", _listed(source), name, options, replace, dry_run)

    def _ingest(
        self, kind: str, paths: list[Location], name: str | None, options: dict[str, Any], replace: bool, dry_run: bool
    ) -> Source:
        from lexigraph.operations import reading, sources

        incoming = reading.read(kind, paths, name, options)
        return self._caught_up(sources.put(self._storage, incoming, replace or name is not None, dry_run), dry_run)

    def _caught_up(self, result: T, dry_run: bool = False, after_cypher: bool = False) -> T:
        """The result of a write, once all that depends on that write has followed it."""
        if not dry_run:
            from lexigraph.operations.linking import catch_up

            catch_up(self._storage, after_cypher)
        return result

    def ingest_corpus(
        self,
        source: Location | Sequence[Location],
        name: str | None = None,
        *,
        dev: Location | None = None,
        test: Location | None = None,
        window: int = 20,
        base: str = DEFAULT_BASE,
        max_edges: int | None = None,
        text_column: str | None = None,
        scheduler: str | None = None,
        dry_run: bool = False,
        id_column: str | None = None,
        header: bool | None = None,
        layout: str | None = None,
        append: bool = False,
        replace: bool = False,
    ) -> Source:
        """Add a corpus: files, folders, globs, `cola`, `sst2`, `brown` or `wordnet`. Edges count its train split only.

        They join the word pieces of `base`. `max_edges` keeps each word's strongest, as a large corpus does anyway.
        `scheduler` is the address of a Dask cluster to count on. `id_column` has the documents' own ids.
        `header` says whether a table's first row names its columns. `layout` says whether a text file has a document
        in each of its `lines`, or is `prose`.

        `append` adds the documents that the corpus `name` lacks, and replaces those that were edited.
        The result's `details["appended"]` says how many that were.
        """
        from lexigraph.operations.corpus import changing, readings, rereading, storing

        reading = readings.Reading(_listed(source), dev, test, text_column, id_column, header, layout)
        counting = storing.Counting(window, base, max_edges, scheduler)
        if append:
            return self._caught_up(rereading.append(self._storage, reading, name, counting, dry_run), dry_run)
        replace = replace or name is not None
        return self._caught_up(changing.ingest(self._storage, reading, name, counting, replace, dry_run), dry_run)

    def ingest_definitions(
        self,
        source: Location,
        name: str | None = None,
        *,
        word_column: str | None = None,
        text_column: str | None = None,
        language: str = "en",
        dry_run: bool = False,
        header: bool | None = None,
        replace: bool = False,
    ) -> Source:
        """Add a glossary, a Wikipedia or Wiktionary dump or extract, `wiktionary`, or the glosses of `wordnet`.

        A glossary is a table, records, YAML, TBX or a document. `header` says whether a table has a row of names.
        """
        options = {"word_column": word_column, "text_column": text_column, "language": language, "header": header}
        return self._ingest("definitions", [source], name, options, replace, dry_run)

    def define(
        self,
        word: str,
        text: str | None = None,
        *,
        synonyms: str | Sequence[str] = (),
        parents: str | Sequence[str] = (),
        replace: bool = False,
        delete: bool = False,
    ) -> Source:
        """Give a term a definition, synonyms or parents, in the source `my-definitions`.

        `replace` drops the definitions that it has there. `delete` takes back what is given, in place of adding it.
        """
        from lexigraph.operations import deciding

        given = (word, text, _listed(synonyms), _listed(parents))
        if delete:
            return self._caught_up(deciding.delete(self._storage, *given))
        return self._caught_up(deciding.define(self._storage, *given, replace))

    def reject(self, terms: str | Sequence[str] = (), *, undo: bool = False) -> list[str]:
        """Take terms out of every list, tag and answer, or with `undo` bring them back. Returns all that are out."""
        from lexigraph.operations.deciding import reject

        return reject(self._storage, _listed(terms), undo)

    def glossary(self, sources: str | Sequence[str] | None = None) -> list[Entry]:
        """The concepts of some sources, or of all but general dictionaries, with their names and parents."""
        from lexigraph.operations.terms.glossary import glossary

        return self._storage.read(lambda now: glossary(now, _listed(sources or ())))

    def export(self, out: Location, format: str, *, sources: str | Sequence[str] | None = None) -> list[Entry]:
        """Write the `glossary` as `csv`, `skos`, `synonyms` or `spacy`, and return it."""
        from lexigraph.store.export.glossaries import GLOSSARY_FORMATS, write_glossary

        require_choice("format", format, GLOSSARY_FORMATS)
        self.require_free(out)
        entries = self.glossary(sources)
        if not entries:
            raise InputError(
                "The workspace has no glossary. Add one with ", Action("add"), " or ", Action("define"), "."
            )
        write_glossary(entries, out, format)
        return entries

    def ingest_vectors(
        self,
        source: Location,
        name: str | None = None,
        *,
        limit: int | None = None,
        language: str = "en",
        dry_run: bool = False,
        replace: bool = False,
    ) -> Source:
        """Add a vector table: a GloVe or word2vec file, `glove`, `numberbatch`, or a model's input embeddings."""
        return self._ingest("vectors", [source], name, {"limit": limit, "language": language}, replace, dry_run)

    def sync(self, name: str | None = None, *, dry_run: bool = False) -> list[Synced]:
        """Make a source, or every one that came from files, match those files again: added, edited and deleted."""
        from lexigraph.operations.syncing import sync

        return self._caught_up(sync(self._storage, name, dry_run), dry_run)

    def fetch(
        self, words: str | Sequence[str], *, contact: str | None = None, refresh: bool = False, add: bool = True
    ) -> list[Fetched]:
        """Look words up on Wikipedia and Wiktionary, and `add` their definitions as the source `wikimedia`.

        `contact` is your e-mail or web address, else LEXIGRAPH_CONTACT. Answers are cached unless you `refresh` them.
        """
        from lexigraph.operations.fetching import fetch

        found = fetch(self._storage, _listed(words), contact, refresh, add)
        return self._caught_up(found, dry_run=not add or not self._storage.exists)

    def link(self, *, min_overlap: float = 0.1, max_edges: int = 10) -> Source:
        """Match each corpus's terms with today's names, and compute OVERLAPS edges as the source `overlaps`."""
        from lexigraph.operations.linking import link

        return link(self._storage, min_overlap, max_edges)

    def update(self, *, dry_run: bool = False) -> list[Step]:
        """Link and count what is stale, and train each stale run again with its own settings. The old runs are kept.

        Returns the steps taken, or with `dry_run` those that would be. A run that cannot be trained has a `failure`.
        """
        from lexigraph.operations.updating import update

        return update(self._storage, dry_run)

    def remove(self, name: str, *, kind: str | None = None, document: str | Sequence[str] | None = None) -> None:
        """Remove a source, with the nodes that only it used, or a run. `kind` says which, if both have the name.

        `document` removes only those documents of a corpus, by name, id or path. `sync` does not bring them back.
        """
        from lexigraph.operations import sources
        from lexigraph.operations.corpus.changing import remove_documents

        if document is None:
            sources.remove(self._storage, name, kind)
        else:
            remove_documents(self._storage, name, _listed(document))
        self._caught_up(None)

    def require_free(self, output: Location, inputs: Iterable[Location] = ()) -> None:
        """Refuse an output path that is one of `inputs`, a source's file, or one of the workspace's own files."""
        from lexigraph.operations.naming import source_files

        protected = [(str(path), "this command's own input") for path in inputs]
        paths.require_free(output, protected + (self._storage.read(source_files) if self._storage.exists else []))

    def status(self) -> Status:
        from lexigraph.operations.status import status

        return status(self._storage)

    def spelling(self, word: str) -> str:
        """The graph's spelling of a word. Like each method that takes a word, it raises `UnknownWord` for none."""
        return self._storage.read(lambda now: lookup.find_word(now.graph, word))

    def suggest(self, text: str, top: int = 10) -> list[str]:
        """Words of the graph that begin with `text` or are spelled like it, with or without its quotes and article."""
        from lexigraph.store.suggestions import suggest

        require_at_least(1, top=top)
        return self._storage.read(lambda now: suggest(now.graph, text, top))

    def neighbors(
        self,
        word: str,
        relation: str | None = None,
        top: int = 10,
        *,
        sources: Sequence[str] | None = None,
        min_weight: float | None = None,
    ) -> list[Neighbor]:
        """The word's `top` strongest neighbours under each relation, or under one such as `PMI` or `hypernym`."""
        require_at_least(1, top=top)
        only = EdgeFilter(sources=sources, least_weight=min_weight)
        return self._storage.read(
            lambda now: neighbors.neighbors(now.graph, lookup.find_word(now.graph, word), relation, top, only)
        )

    def path_between(
        self,
        first: str,
        second: str,
        *,
        sources: Sequence[str] | None = None,
        min_weight: float | None = None,
        relations: str | Sequence[str] | None = None,
    ) -> list[Neighbor]:
        """A chain of up to six links from one word to the other, or an empty list. It follows the strongest links.

        `relations` keeps to some, such as `hypernym` or `PMI`, which it may follow in either direction.
        """
        from lexigraph.store.paths import find_path

        only = EdgeFilter(sources=sources, least_weight=min_weight)

        def read(now: Snapshot) -> list[Neighbor]:
            start = lookup.find_word(now.graph, first)
            end = lookup.find_word(now.graph, second)
            return find_path(now.graph, start, end, only, [relations] if isinstance(relations, str) else relations)

        return self._storage.read(read)

    def examples(self, word: str, top: int = 5) -> list[Example]:
        """The first sentences that have the word, outside any test split."""
        from lexigraph.operations.terms.search import examples

        require_at_least(1, top=top)
        return self._storage.read_index(lambda index: examples(index, word, top))

    def definitions(self, word: str) -> list[lookup.Definition]:
        return self._storage.read(lambda now: lookup.definitions(now.graph, lookup.find_word(now.graph, word)))

    def concepts(self, word: str) -> list[lookup.Concept]:
        """The concepts that a word names, or that have an id such as `HP:0001251` or `MESH:D003920`."""
        from lexigraph.store.cross_references import concepts_of

        return self._storage.read(lambda now: concepts_of(now.graph, word))

    def terms(
        self, corpus: str | None = None, top: int | None = None, *, undefined: bool = False, suggest: bool = False
    ) -> list[Term]:
        """The terms of a corpus or of all, best first. `undefined` keeps those with no definition and no concept.

        With `suggest`, each has `suggestions`.
        """
        from lexigraph.operations.terms.listing import terms

        found = self._storage.read(lambda now: terms(now, corpus, top, undefined, suggest))
        return self._with_links(found) if suggest else found

    def _with_links(self, found: list[T]) -> list[T]:
        from lexigraph.operations.terms.inferring import with_links

        return with_links(self._storage, self.field, found)

    def abbreviations(self, corpus: str | None = None) -> list[Abbreviation]:
        """The short forms that a corpus, or all, define, with their long forms. The most often defined come first."""
        from lexigraph.operations.terms.listing import abbreviations

        return self._storage.read(lambda now: abbreviations(now, corpus))

    def show(self, term: str, top: int = 5, *, suggest: bool = False) -> TermPage:
        """What a term means, its other names, its place in the ontology, related terms and `top` cited sentences.

        With `suggest`, one that names no concept is also offered its likely synonyms and parents.
        """
        from lexigraph.operations.terms.page import show

        page = self._storage.read(lambda now: show(now, term, top))
        return self._with_links([page])[0] if suggest else page

    def mentions(self, terms: str | Sequence[str], top: int | None = 20, *, corpus: str | None = None) -> list[Mention]:
        """Sentences of any split that have all of some terms or phrases. A `top` of None gives every one."""
        from lexigraph.operations.terms.search import mentions

        return self._storage.read(lambda now: mentions(now, _listed(terms), corpus, top))

    def search(self, text: str, top: int = 10, *, device: str = "auto") -> list[SearchResult]:
        """The passages, definitions and facts that best fit some words or a question, under any of a thing's names."""
        from lexigraph.operations.searching import search

        return search(self._storage, text, top, device)

    def documents(self, names: str | Sequence[str] | None = None) -> list[Document]:
        """The corpora's documents, or those with some names or ids. Several documents may have one name."""
        from lexigraph.operations.terms.documents import documents

        return self._storage.read(lambda now: documents(now, [names] if isinstance(names, str) else names))

    def sentences_of(self, document: Document) -> list[str]:
        """A document's text, a sentence at a time."""
        return [sentence for block in self.blocks_of(document) for sentence in block.sentences]

    def blocks_of(self, document: Document) -> list[Block]:
        """A document's headings, paragraphs, list items and table rows, each with its sentences."""
        from lexigraph.operations.terms.documents import blocks_of

        return self._storage.read(lambda now: blocks_of(now, document))

    def annotate(self, text: str, *, concepts: bool = False, infer: bool = False) -> Annotated:
        """A text with its mentions of the workspace's terms and names, or only with those of `concepts`.

        With `infer`, a term that is no concept's name gets the concept that it likely means, marked as `inferred`.
        """
        return self.annotate_all([text], concepts=concepts, infer=infer)[0]

    def annotate_all(self, texts: Iterable[str], *, concepts: bool = False, infer: bool = False) -> list[Annotated]:
        """Many texts at once, which is much faster. An abbreviation that a text defines holds in that text alone."""
        from lexigraph.operations.terms.marking import annotate

        return self._tags(annotate(self._storage, _listed(texts)), concepts, infer)

    def annotate_file(self, path: Location, *, concepts: bool = False, infer: bool = False) -> list[Annotated]:
        """Each line of a text file, or each block of any other document or folder that `ingest_corpus` takes."""
        from lexigraph.operations.terms.marking import annotate_file

        return self._tags(annotate_file(self._storage, path), concepts, infer)

    def annotate_document(self, document: Document, *, concepts: bool = False) -> list[Annotated]:
        """Each of a stored document's sentences. An abbreviation that it defines holds in all of them."""
        from lexigraph.operations.terms.marking import annotate

        sentences = self.sentences_of(document)
        return self._tags(annotate(self._storage, sentences, [0] * len(sentences)), concepts, infer=False)

    def _tags(self, marked: list[Annotated], concepts: bool, infer: bool) -> list[Annotated]:
        from lexigraph.operations.terms.marking import of_concepts

        if infer:
            from lexigraph.operations.terms.inferring import infer_concepts

            infer_concepts(self.field(), marked)
        return of_concepts(marked) if concepts else marked

    def similar(self, text: str, top: int = 10, *, concepts: bool = False, device: str = "auto") -> list[Any]:
        """The workspace's own terms that are nearest to a phrase or a description, or its likeliest `concepts`."""
        space = self.field(device=device)
        return space.same_as([text], top)[0] if concepts else space.similar([text], top)[0]

    def field(self, run: str | None = None, *, device: str = "auto") -> FieldSpace:
        """The field's space. It needs no table and no training. `run` names an encoder or a kg2vec run."""
        from lexigraph.operations.field import field_space

        return field_space(self._storage, run, lambda name: self.kg2vec(name, device=device), device)

    def cypher(
        self,
        query: str,
        parameters: dict[str, Any] | None = None,
        /,
        *,
        write: bool = False,
        max_rows: int = 10_000,
        timeout: float = 30,
        **named: Any,
    ) -> Rows:
        """Run one Cypher statement, read-only unless `write`. Parameters come as keywords or as a dict."""
        from lexigraph.operations.cypher import run

        rows = run(self._storage, query, (parameters or {}) | named, write, max_rows, timeout)
        return self._caught_up(rows, dry_run=not write, after_cypher=True)

    def subgraph(
        self,
        around: str | Sequence[str] | None = None,
        hops: int = 1,
        *,
        relations: str | Sequence[str] | None = None,
        sources: str | Sequence[str] | None = None,
        min_weight: float | None = None,
        top: int | None = None,
        vectors: str | None = None,
        device: str = "auto",
    ) -> Subgraph:
        """The whole graph, or the nodes within `hops` of some words and the edges among them.

        `relations` are edge types or concept relations. `top` keeps each node's strongest edges of each type.
        `vectors` names a table that gives the words features, or a run that gives words, concepts and documents theirs.
        So does `field`, the field's space.
        """
        from lexigraph.operations.subgraphs import subgraph

        if vectors and vectors not in self._sources() and (vectors == FIELD or self._kind_of_run(vectors)):
            from lexigraph.operations.node_features import with_features

            plain = self.subgraph(around, hops, relations=relations, sources=sources, min_weight=min_weight, top=top)
            if self._kind_of_run(vectors) == "kg2vec":
                return with_features(self._storage, plain, self.kg2vec(vectors, device=device))
            return with_features(self._storage, plain, self.field(None if vectors == FIELD else vectors, device=device))
        return self._storage.read(lambda now: subgraph(now, around, hops, relations, sources, min_weight, top, vectors))

    def _kind_of_run(self, name: str | None) -> str | None:
        return self._storage.read(lambda now: now.catalog.runs()[name].kind if name in now.catalog.runs() else None)

    def subgraph_of(self, links: Sequence[Neighbor], *, sources: Sequence[str] | None = None) -> Subgraph:
        """The stored nodes and edges behind links that `neighbors` or `path_between` gave, from those `sources`."""
        from lexigraph.operations.subgraphs import subgraph_of

        return self._storage.read(lambda now: subgraph_of(now, links, sources or ()))

    def sentences(self, corpus: str, split: str = "train") -> list[str]:
        """A corpus's `train`, `dev` or `test` sentences."""
        from lexigraph.operations.runs import pick_source
        from lexigraph.operations.terms.documents import sentences_in

        require_choice("split", split, ("train", "dev", "test"))
        return self._storage.read(
            lambda now: list(sentences_in(now, pick_source(now, "corpus", corpus).name, split).texts)
        )

    def publish_vectors(
        self,
        vectors: str | None = None,
        words: Sequence[str] | None = None,
        *,
        impute: bool = False,
        run: str | None = None,
    ) -> dict[str, int | str]:
        """On Neo4j, put vectors on Word nodes under the index `word_embedding`. `words` defaults to the graph's.

        `vectors` names a table, or is `field` for the field's space. That is the default where there is no table.
        """
        from lexigraph.operations.publishing import publish_field, publish_vectors

        tables = [source.name for source in self._sources().values() if source.kind == "vectors"]
        if vectors not in tables and (vectors == FIELD or not (vectors or tables)):
            return publish_field(self._storage, words, lambda: self.field(run))
        return publish_vectors(self._storage, vectors, words, run, self.kg2vec if impute or run else None)

    def dump(self, folder: Location) -> None:
        """Write the whole workspace to a new folder, in a form that either engine restores."""
        from lexigraph.store.dump import dump

        dump(self._storage, user_path(folder))

    def restore(self, folder: Location) -> None:
        """Load a dump. The workspace must be new or empty."""
        from lexigraph.operations.upgrading import convert
        from lexigraph.store.dump import restore

        restore(self._storage, user_path(folder), convert)
        self._caught_up(None)

    def train(self, kind: str, /, **settings: Any) -> Any:
        """Train a model of one of the `MODEL_KINDS`, as in `train("mgbert", corpus="pubmed", seed=1)`."""
        return self._models.train(kind, settings)

    def model(self, kind: str, run: str | None = None, source: str | None = None, *, device: str = "auto") -> Any:
        """A trained model of one of the `MODEL_KINDS`: the newest, the newest that used a source, or the named run."""
        return self._models.load(kind, run, source, device)

    def train_mgbert(self, corpus: str | Sequence[str] | None = None, **settings: Any) -> MaskFiller:
        """Train a masked-word model on one corpus or several. `settings` are the fields of `MGBertSettings`."""
        return self.train("mgbert", corpus=corpus, **settings)

    def train_kg2vec(
        self, vectors: str | None = None, *, exclude: Location | Iterable[str] = (), **settings: Any
    ) -> Imputer:
        """Train an imputation model for a vector table. `settings` are the fields of `KG2VecSettings`.

        `exclude` is words, or a file with one a line, whose vectors the model must never read.
        """
        return self.train("kg2vec", vectors=vectors, exclude=exclude, **settings)

    def train_encoder(self, **settings: Any) -> TunedEncoder:
        """Tune the field's encoder on the graph. `settings` are the fields of `EncoderSettings`."""
        return self.train("encoder", **settings)

    def save(self, folder: Location, run: str | None = None) -> None:
        """Write a masked-word model or a tuned encoder as a folder that works outside the workspace."""
        kinds = {own.kind for own in self.status().runs}
        is_an_encoder = self._kind_of_run(run) == "encoder" or (
            run is None and kinds & {"mgbert", "encoder"} == {"encoder"}
        )
        self.model("encoder" if is_an_encoder else "mgbert", run).save(folder)

    def mgbert(self, run: str | None = None, *, device: str = "auto") -> MaskFiller:
        """A trained masked-word model: the newest, or the named run."""
        return self.model("mgbert", run, device=device)

    def filler(self, run: str | None = None, *, device: str = "auto") -> Answering:
        """What `fill` answers with: `mgbert(run)`, or without any run a model that only reads and guesses."""
        return self._models.filler(run, device)

    def fill(self, text: str, top: int = 5, *, run: str | None = None, device: str = "auto", **options: Any) -> Filled:
        """Answer a question or fill a gap. It needs no training. `options` are those of `MaskFiller.fill_all`."""
        return self.filler(run, device=device).fill_all([text], top, **options)[0]

    def kg2vec(self, run: str | None = None, vectors: str | None = None, *, device: str = "auto") -> Imputer:
        """A trained imputation model: the newest, the newest for a vector table, or the named run."""
        return self.model("kg2vec", run, vectors, device=device)

    def imputer(
        self,
        space: str | None = None,
        run: str | None = None,
        vectors: str | None = None,
        *,
        prefer: str | Sequence[str] = (),
        device: str = "auto",
    ) -> Imputer | FieldSpace:
        """What `impute` answers with: `kg2vec` for the `table` space, or `field`. The default is a table, if any.

        The definitions of the sources that you `prefer` win over the table's rows.
        """
        has_a_table = vectors or any(source.kind == "vectors" for source in self._sources().values())
        space = space or ("table" if has_a_table else FIELD)
        require_choice("space", space, ("table", FIELD))
        if space == FIELD and prefer:
            raise InputError(Setting("prefer"), " is for a table's rows. Leave it out.")
        if space == FIELD:
            return self.field(run, device=device)
        model = self.kg2vec(run, vectors, device=device)
        return model.preferring(*_listed(prefer)) if prefer else model

    def impute(
        self,
        word: str,
        definition: str | None = None,
        examples: str | Sequence[str] = (),
        *,
        top: int = 10,
        **choice: Any,
    ) -> Imputation:
        """One term's vector, with its neighbours and its evidence. `choice` has the arguments of `imputer`."""
        return self.imputer(**choice).impute(word, definition, examples, top=top)

    def evaluate_cloze(
        self,
        file: Location | None = None,
        *,
        corpus: str | None = None,
        split: str | None = None,
        masks: int = 2_000,
        run: str | None = None,
        device: str = "auto",
        terms: bool = False,
        context: str = "sentence",
        ablations: bool = True,
    ) -> Report:
        """Hits@k of a run and its baselines, on a file or a corpus's test or dev split.

        `terms` hides whole terms, not pieces: those that a PubTator file marks, or else the model's own. Their
        `context` is the `sentence` or the whole `document`. With `ablations`, rankers that each lack one kind of
        evidence are fitted and scored too, which takes as long as training the ranker.
        """
        from lexigraph.operations import cloze

        asked = cloze.Asked(file, corpus, split, masks, terms, context, ablations)
        return cloze.evaluate(self._storage, self.mgbert(run, device=device), asked)

    def add_words(self, model: MaskFiller, words: Mapping[str, str | None]) -> MaskFiller:
        """A copy of `model` that reads and proposes new words, imputed from these definitions or the graph's."""
        from lexigraph.operations import masked_words

        return masked_words.add_words(self._storage, model, words, self.kg2vec)

    def paper_tables(
        self,
        corpora: Sequence[str] = ("cola", "sst2", "brown"),
        *,
        base: str | None = None,
        budget: float = 0.01,
        seeds: int = 3,
        device: str = "auto",
        rows: Sequence[str] | None = None,
    ) -> list[Report]:
        """The MG-BERT paper's Tables 1 to 3, a report a corpus. A `budget` of 1 is ten epochs for each model."""
        from lexigraph.operations import masked_words

        return masked_words.paper_tables(self._storage, corpora, base, budget, seeds, device, rows)

    def missing_words(
        self, corpus: Location, *, min_count: int = 1, run: str | None = None, model: Imputer | FieldSpace | None = None
    ) -> list[MissingWord]:
        """The words and terms that a run's table lacks, most frequent first, in a corpus source or a file or folder.

        `model` stands in for `run`, such as one that prefers a source. The field's space gives all the terms.
        """
        from lexigraph.operations.imputation import text_and_terms

        model = model or self.kg2vec(run)
        sentences, terms = text_and_terms(self._storage, corpus)
        return model.missing(sentences, min_count, terms)
