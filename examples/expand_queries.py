"""Widen a query with the glossary's other names, for a search engine of your own.

    lexigraph serve
    python examples/expand_queries.py http://127.0.0.1:8000 "mites in the hive"

It prints the query in the syntax of Lucene, which Solr, Elasticsearch and OpenSearch read.
"""

import json
import os
import sys

import httpx


def names_of(service: httpx.Client, term: str, concepts: list[str]) -> list[str]:
    page = service.post("/show", json={"term": term}).raise_for_status().json()
    synonyms = [name for concept in page["concepts"] if concept["id"] in concepts for name in concept["names"]]
    forms = [pair[form] for pair in page["abbreviations"] for form in ("short", "long")]
    return [*synonyms, *forms]


def quoted(phrase: str) -> str:
    return json.dumps(phrase, ensure_ascii=False)


def expand(service: httpx.Client, query: str) -> str:
    marked = service.post("/annotate", json={"text": query}).raise_for_status().json()
    parts = []
    done = 0
    for mention in marked["mentions"]:
        parts += map(quoted, query[done : mention["start"]].split())
        names = [query[mention["start"] : mention["end"]], *names_of(service, mention["term"], mention["concepts"])]
        parts.append("(" + " OR ".join(map(quoted, dict.fromkeys(names))) + ")")
        done = mention["end"]
    return " ".join([*parts, *map(quoted, query[done:].split())])


if __name__ == "__main__":
    token = os.environ.get("LEXIGRAPH_TOKEN")
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    with httpx.Client(base_url=sys.argv[1], headers=headers, timeout=120) as client:
        print(expand(client, sys.argv[2]))
