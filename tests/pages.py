"""The app's pages without a browser, through Streamlit's AppTest."""

import csv
import io
import json
import time
from urllib.parse import parse_qsl, urlsplit

import lxml.html
import pytest
import streamlit
from streamlit.testing.v1 import AppTest

from lexigraph.ui import shared
from lexigraph.ui.server import WRITES

SCRIPT = """
import importlib, streamlit
from lexigraph.ui.shared import explaining
with explaining():
    importlib.import_module("lexigraph.ui." + streamlit.session_state.page).show()
"""


class App:
    """One browser session. `downloads` has the latest data of each download button."""

    def __init__(self, downloads):
        self.test = AppTest.from_string(SCRIPT, default_timeout=120)
        self.downloads = downloads

    def open(self, page, **address):
        self.test.session_state["page"] = page
        self.test.query_params.clear()
        self.test.query_params.update(address)
        return self.run()

    def run(self):
        self.test.run()
        assert not self.test.exception, self.test.exception[0].stack_trace
        return self

    def fields(self, label):
        kinds = ("text_input", "text_area", "number_input", "selectbox", "multiselect", "radio", "toggle", "checkbox")
        widgets = [widget for kind in (*kinds, "segmented_control") for widget in getattr(self.test, kind)]
        return [widget for widget in widgets if widget.label.replace("\\", "") == label]

    def field(self, label):
        [found] = self.fields(label)
        return found

    def enter(self, label, value):
        self.field(label).set_value(value)
        return self.run()

    def press(self, label, number=None):
        """`number` chooses among several buttons with one label."""
        found = [button for button in self.test.button if button.label.replace("\\", "") == label]
        assert found and (number is not None or len(found) == 1), self.buttons
        found[number or 0].click()
        return self.run()

    def upload(self, *paths, folder=None):
        """With `folder`, the files come through the field for a folder, under their paths from there."""
        names = [str(path.relative_to(folder.parent)) if folder else path.name for path in paths]
        files = [(name, path.read_bytes(), "application/octet-stream") for name, path in zip(names, paths, strict=True)]
        self.test.file_uploader[bool(folder)].set_value(files)
        return self.run()

    def expand(self, key):
        self.test.session_state[key] = True
        return self.run()

    def wait_for(self, line):
        while line.job().state == "running":
            time.sleep(0.1)
        return self.run()

    @property
    def buttons(self):
        return [button.label.replace("\\", "") for button in self.test.button]

    @property
    def html(self):
        return lxml.html.fromstring(f"<div>{''.join(element.proto.body for element in self.test.get('html'))}</div>")

    @property
    def text(self):
        """Every sentence on the page."""
        kinds = ("markdown", "caption", "info", "warning", "success")
        said = [element.value.replace("\\", "") for kind in kinds for element in getattr(self.test, kind)]
        return "\n".join([*said, self.html.text_content()])

    @property
    def warnings(self):
        return " ".join(warning.value.replace("\\", "") for warning in self.test.warning)

    @property
    def suggestions(self):
        return [option.replace("\\", "") for pills in self.test.pills for option in pills.options]

    @property
    def linked_pages(self):
        return [link.proto.label for link in self.test.get("page_link")]

    def follow(self, label):
        """Click the first link with this text."""
        address = urlsplit(next(link for link in self.html.iter("a") if link.text_content() == label).get("href"))
        parameters = dict(parse_qsl(address.query))
        if "word" in parameters:
            self.test.session_state["word"] = parameters["word"]
        return self.open(address.path.removeprefix("./") or "explore", **parameters)

    def table(self, number=0):
        header, *rows = ([cell.text_content() for cell in row] for row in self.html.findall(".//table")[number])
        return [dict(zip(header, row, strict=True)) for row in rows]

    def drawn(self, group="nodes"):
        [graph] = self.test.get("component_instance")
        return [element["data"] for element in json.loads(graph.proto.json_args)["elements"][group]]

    @property
    def words_drawn(self):
        return {node["name"] for node in self.drawn()}

    def download(self, label):
        data = self.downloads[label]
        return data() if callable(data) else data

    def csv(self, label):
        return csv.DictReader(io.StringIO(self.download(label).decode("utf-8-sig")))


@pytest.fixture
def app_on(monkeypatch):
    """Opens a session of the app on a workspace."""
    downloads = {}
    download_button = streamlit.download_button

    def remembering(label, data, *arguments, **options):
        downloads[label] = data
        return download_button(label, data, *arguments, **options)

    def app_on(workspace, writes=True):
        monkeypatch.setenv("LEXIGRAPH_WORKSPACE", str(workspace.path))
        monkeypatch.setenv(WRITES, "1" if writes else "")
        streamlit.cache_resource.clear()
        return App(downloads)

    monkeypatch.setattr(streamlit, "download_button", remembering)
    yield app_on
    shared.workspace().close()
    streamlit.cache_resource.clear()
