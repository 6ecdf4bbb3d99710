"""The formats that hold one document a file, by the names that `ingest.detect` gives them."""

from lexigraph.ingest.corpus.formats import html, latex, markdown, pdf, restructured, word

SINGLE_DOCUMENTS = {
    "PDF": pdf.read,
    "Word": word.read,
    "Markdown": markdown.read,
    "HTML": html.read,
    "reStructuredText": restructured.read,
    "LaTeX": latex.read,
}
