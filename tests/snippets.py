"""A few lines of each structured format, written for these tests."""

import json
from xml.sax.saxutils import escape

OBO = r"""format-version: 1.2

[Term]
id: X:1
name: animal

[Term]
id: X:2
name: dog ! a comment
def: "A \"good\" pet!" [url:x]
synonym: "hound" EXACT []
is_a: X:1 {source="y"} ! animal
relationship: BFO:50 X:1

[Term]
id: X:3
name: dodo
is_obsolete: true

[Typedef]
id: BFO:50
name: part of
"""

OWL = """<?xml version="1.0"?>
<!DOCTYPE rdf:RDF [<!ENTITY obo "http://purl.obolibrary.org/obo/">]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:owl="http://www.w3.org/2002/07/owl#"
  xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#" xmlns:obo="http://purl.obolibrary.org/obo/"
  xmlns:o="http://www.geneontology.org/formats/oboInOwl#">
<owl:ObjectProperty rdf:about="&obo;BFO_50"><rdfs:label>part of</rdfs:label></owl:ObjectProperty>
<owl:Class rdf:about="&obo;X_1"><rdfs:label xml:lang="en">animal</rdfs:label></owl:Class>
<owl:Class rdf:about="&obo;X_2">
  <o:hasExactSynonym>hound</o:hasExactSynonym><rdfs:label>dog</rdfs:label>
  <obo:IAO_0000115>A "good" pet!</obo:IAO_0000115>
  <rdfs:subClassOf rdf:resource="&obo;X_1"/>
  <rdfs:subClassOf><owl:Restriction>
    <owl:onProperty rdf:resource="&obo;BFO_50"/><owl:someValuesFrom rdf:resource="&obo;X_1"/>
  </owl:Restriction></rdfs:subClassOf>
</owl:Class>
<owl:Class rdf:about="&obo;X_3"><rdfs:label>dodo</rdfs:label><owl:deprecated>true</owl:deprecated></owl:Class>
</rdf:RDF>
"""

SKOS = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
<urn:x:1> a skos:Concept ; skos:prefLabel "animal" .
<urn:x:2> a skos:Concept ; skos:prefLabel "dog"@en-GB, "chien"@fr ; skos:altLabel "hound"@en ;
  skos:broader <urn:x:1> ; skos:inScheme <urn:x:scheme> ; skos:definition "A pet."@en .
"""

CONCEPTNET = """/a/[1]\t/r/IsA\t/c/en/sea_lion/n\t/c/en/animal\t{"weight": 1}
/a/[2]\t/r/Synonym\t/c/fr/chien\t/c/en/dog\t{}
/a/[3]\t/r/ExternalURL\t/c/en/dog\thttp://a.example/dog\t{}
"""


def json_lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def dump(site, pages):
    body = "".join(
        f"<page><title>{escape(title)}</title><ns>{int(title.startswith('Talk:'))}</ns>"
        f"<revision><text>{escape(text)}</text></revision></page>\n"
        for title, text in pages.items()
    )
    return (
        '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="en">\n'
        f"<siteinfo><base>https://en.{site}.org/wiki/Main_Page</base></siteinfo>\n{body}</mediawiki>\n"
    )


WIKIPEDIA = dump(
    "wikipedia",
    {
        "Ma Bell": "#REDIRECT [[AT&T]]",
        "AT&T": "{{Infobox|a={{b|c}}}}\n[[File:x.png|thumb|A [[logo]]]]\n<!-- note -->\n"
        "'''AT&amp;T''' ({{IPAc-en|x}}) is a [[telephone|phone]] firm<ref>A book</ref>\nof {{convert|5|km}}.\n\n"
        "It is old.\n==History==\nLong.",
        "Bell history": "#redirect [[AT&T#History]]",
        "Mercury": "'''Mercury''' may refer to:\n* a planet",
        "Java": "'''Java''' is several things.\n{{Disambiguation}}",
        "Talk:Java": "A remark.",
    },
)

WIKTIONARY = dump(
    "wiktionary",
    {
        "cat": "==English==\n===Noun===\n# {{lb|en|zoology}} A small [[feline]].\n#: An example.\n## A {{l|en|pet}}.\n"
        "# {{rfdef|en}}\n==Romanian==\n# storey",
        "cats": "==English==\n# {{plural of|en|cat}}",
        "chien": "==French==\n# [[dog]]",
    },
)

KAIKKI = json_lines(
    {
        "word": "cat",
        "lang_code": "en",
        "senses": [{"glosses": ["A feline."]}, {"glosses": ["A feline.", "A pet."]}, {}],
    },
    {"word": "cats", "lang_code": "en", "senses": [{"form_of": [{"word": "cat"}]}]},
    {"word": "chien", "lang_code": "fr", "senses": [{"glosses": ["dog"]}]},
    {"title": "Cat", "redirect": "cat"},
)

_URL = "https://en.wikipedia.org/wiki?curid=1"
EXTRACTED = f'<doc id="1" url="{_URL}" title="AT&amp;T">\nAT&amp;T\n\nA firm.\nIt is old.\n</doc>\n'
EXTRACTED_JSON = json_lines({"id": "1", "url": _URL, "title": "AT&T", "text": "A firm.\nIt is old."})
