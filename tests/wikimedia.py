"""A loopback server that answers in the shapes of Wikipedia's and Wiktionary's APIs."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

LEADS = {"AT&T": "A phone firm.\nIt is old.", "C++": "A language.", "C": "A letter.", "HIV/AIDS": "A disease."}
LEADS |= {"A": "A vowel.", "Puppy": "A young dog.", "Mercury": "Mercury is the name of several things."}
LEADS |= {f"Word{n}": f"Meaning {n}." for n in range(45)}
REDIRECTS = {"HIV/Aids": {"to": "HIV/AIDS"}, "Ma Bell": {"to": "AT&T", "tofragment": "History"}}
SENSES = {"puppy": ['A young <a href="/wiki/dog">dog</a> &amp; a pet.', ""], "snorfle": ["A small dog or puppy."]}
EXTRACTS_A_REPLY = 12


class Wikimedia(ThreadingHTTPServer):
    """`script` maps a request's number to the (status, headers, body) that it gets instead."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.requests, self.script, self.files = f"http://127.0.0.1:{self.server_port}", [], {}, {}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        self.server.requests.append((unquote(url.path), query, self.headers["User-Agent"]))
        status, headers, body = self.server.script.get(len(self.server.requests)) or self.answer(url.path, query)
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def answer(self, path, query):
        if path in self.server.files:
            return 200, {}, self.server.files[path]
        if path == "/w/api.php":
            return 200, {}, extracts(query["titles"].split("|"), int(query.get("excontinue", 0)))
        if senses := SENSES.get(unquote(path.removeprefix("/api/rest_v1/page/definition/"))):
            return 200, {}, {"en": [{"partOfSpeech": "Noun", "definitions": [{"definition": s} for s in senses]}]}
        return 404, {}, {"title": "Not found."}

    def log_message(self, *_):
        pass


def extracts(asked, start):
    normal = {title: (title[0].upper() + title[1:]).partition("#")[0] for title in asked}
    pages = []
    for at, title in enumerate(sorted({REDIRECTS.get(title, {"to": title})["to"] for title in normal.values()})):
        page = {"ns": 0, "title": title} | ({} if title in LEADS else {"missing": True})
        if title in LEADS and start <= at < start + EXTRACTS_A_REPLY:
            page["extract"] = LEADS[title]
        pages.append(page | ({"pageprops": {"disambiguation": ""}} if title == "Mercury" else {}))
    query = {
        "normalized": [{"fromencoded": False, "from": old, "to": new} for old, new in normal.items() if old != new],
        "redirects": [{"from": title} | REDIRECTS[title] for title in normal.values() if title in REDIRECTS],
        "pages": pages,
    }
    if len(pages) > start + EXTRACTS_A_REPLY:
        return {"continue": {"excontinue": start + EXTRACTS_A_REPLY, "continue": "||pageprops"}, "query": query}
    return {"batchcomplete": True, "query": query}
