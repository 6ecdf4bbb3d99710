"""RDF files as a stream of statements."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lexigraph.core.errors import InputError
from lexigraph.ingest.corpus.markup import xml_children
from lexigraph.ingest.detect import RDF_SUFFIXES
from lexigraph.ingest.files import File, head, malformed, opened, suffix

SUFFIXES = (*RDF_SUFFIXES, ".xml")
# A graph's statements are all held in memory until its end.
LARGEST_RDF = 4 << 30
_OTHER_SYNTAXES = {
    "OWL functional syntax": re.compile(r"(?:#.*\n\s*)*+(?:Prefix|Ontology)\s*\("),
    "OWL Manchester syntax": re.compile(r"(?:#.*\n\s*)*+(?:Prefix:\s+\S*:\s+<|Ontology:\s)"),
}
_CONVERT = "Convert it with `robot convert --input FILE --output ontology.ttl`, or save it from Protégé as Turtle."


def parse_rdf(path: File) -> Iterator[Any]:
    from pyoxigraph import RdfFormat, parse

    start = head(path)
    for name, pattern in _OTHER_SYNTAXES.items():
        if pattern.match(start):
            raise InputError(f"`{path}` is in {name}, which Lexigraph does not read. {_CONVERT}")
    is_xml = re.match(r"<\?xml|<!|<[\w:]+\s+xmlns", start)
    too_large = InputError(f"`{path}` holds over {LARGEST_RDF >> 30} GB of RDF. Ingest the parts that you need.")
    size = path.stat().st_size if isinstance(path, Path) else path.root.getinfo(path.at).file_size
    if size > LARGEST_RDF:
        raise too_large
    if is_xml:
        _check_xml(path)
        syntax = RdfFormat.RDF_XML
    elif suffix(path) == ".nq":
        syntax = RdfFormat.N_QUADS
    else:
        syntax = RdfFormat.TRIG  # It includes Turtle and N-Triples.
    with opened(path) as file:
        if file.peek(3).startswith(codecs.BOM_UTF8):  # type: ignore[attr-defined]
            file.read(len(codecs.BOM_UTF8))
        try:
            quads = parse(file, syntax, base_iri="file:///", lenient=True, rename_blank_nodes=True)
            for count, quad in enumerate(quads):
                if count % 10_000 == 0 and file.tell() > LARGEST_RDF:
                    raise too_large
                yield quad
        except (SyntaxError, MemoryError) as error:
            reason = re.sub(r"^Parser error[^:]*: ", "", str(getattr(error, "msg", error)))[:200]
            if line := getattr(error, "lineno", None):
                raise malformed(path, line, f"not valid RDF ({reason})") from error
            raise InputError(f"`{path}` is not valid RDF ({reason}). Save it again as Turtle.") from error


def _check_xml(path: File) -> None:
    """Read the file once as plain XML. Oxigraph has no limits on XML, and reports no lines for it."""
    for root, _ in xml_children(path):
        if root.tag.endswith("}Ontology"):
            raise InputError(f"`{path}` is OWL/XML, not RDF/XML. {_CONVERT}")
        if root.tag.endswith("}mediawiki"):
            raise InputError(f"`{path}` is XML, but not RDF/XML. Save an ontology as RDF/XML or Turtle.")
