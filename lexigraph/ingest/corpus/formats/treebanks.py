"""CoNLL-U: a token a line in ten columns, a blank line after each sentence, and `# newdoc` before each document."""

from collections.abc import Iterator

import conllu
from conllu.exceptions import ParseException

from lexigraph.ingest.corpus.documents import LONGEST_FILE_DOCUMENT, Document
from lexigraph.ingest.corpus.formats.blocks import Block, blocks
from lexigraph.ingest.corpus.sentences import split_sentences
from lexigraph.ingest.files import File, malformed

COLUMNS = 10


def read(path: File, name: str) -> Iterator[Document]:
    """Sentences before any `# newdoc` are each a document, as most treebanks without it are shuffled."""
    document: Document | None = None
    size = 0
    for block in blocks(path):
        sentence = _parsed(path, block)
        comments = sentence.metadata
        place = f"{name}:{block[0][0]}"
        texts = split_sentences(comments.get("text") or _spelled(sentence))
        if "newdoc id" in comments or "newdoc" in comments:
            if document:
                yield document
            document = Document.of([], comments.get("newdoc id") or place, comments.get("meta::title"))
            size = 0
        elif document and size > LONGEST_FILE_DOCUMENT:
            yield document
            document = Document.of([], document.name, document.title)
            size = 0
        if document:
            document.blocks[0].sentences.extend(texts)
            size += sum(map(len, texts))
        else:
            yield Document.of(texts, comments.get("sent_id") or place)
    if document:
        yield document


def _parsed(path: File, block: Block) -> conllu.TokenList:
    for number, line in block:
        if not line.startswith("#") and len(line.rstrip().split("\t")) != COLUMNS:
            raise malformed(path, number, f"a CoNLL-U token has {COLUMNS} fields with tabs between them")
    text = "\n".join(line for _, line in block)
    try:
        return conllu.parse_token_and_metadata(text)
    except (ParseException, ValueError) as error:
        raise malformed(path, block[0][0], f"the sentence is not valid CoNLL-U ({str(error)[:100]})") from error


def _spelled(sentence: conllu.TokenList) -> str:
    """The text from its tokens. A range such as `1-2` is how the next words are written, and `1.1` is not written."""
    parts = []
    covered_to = 0
    for token in sentence:
        if isinstance(token["id"], tuple):
            _, mark, last = token["id"]
            if mark != "-":
                continue
            covered_to = last
        elif (token["id"] or 0) <= covered_to:
            continue
        has_space = (token.get("misc") or {}).get("SpaceAfter") != "No"
        parts.append(token["form"] + (" " if has_space else ""))
    return "".join(parts)
