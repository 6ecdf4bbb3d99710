"""Models come from the cache first, at the revision that a run was trained with."""

import json
import os
import shutil
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from huggingface_hub import constants

from lexigraph.text.hub import REVISIONS_FILE, from_pretrained
from tests.samples import SENTENCES, TINY_BERT, write


@pytest.fixture
def broken_hub():
    asked = []

    class Unavailable(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            self.send_error(404)

        do_GET = do_HEAD

    with HTTPServer(("127.0.0.1", 0), Unavailable) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def test_a_run_loads_its_own_revision_and_never_asks_the_hub(embedded, tmp_path, broken_hub):
    from_pretrained("AutoModelForMaskedLM", TINY_BERT)
    embedded.ingest_corpus(write(tmp_path / "pets.txt", "\n".join(SENTENCES)), base=TINY_BERT)
    model = embedded.train_mgbert()
    revision = json.loads((model.folder / REVISIONS_FILE).read_text())[TINY_BERT]

    name = "models--" + TINY_BERT.replace("/", "--")
    cached = shutil.copytree(f"{constants.HF_HUB_CACHE}/{name}", tmp_path / "cache" / name)
    newer = shutil.copytree(cached / "snapshots" / revision, cached / "snapshots" / ("f" * 40))
    (newer / "model.safetensors").write_bytes(b"The publisher replaced it.")
    (cached / "refs" / "main").write_text(newer.name)

    address, asked = broken_hub
    environment = os.environ | {"HF_ENDPOINT": address, "HF_HUB_CACHE": str(cached.parent)}
    command = [sys.executable, "-m", "lexigraph", "-w", embedded.path, "fill", "the [MASK] barked", "--json"]
    command.append("--no-read")  # The reader is not in this cache.
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0 and not asked, done.stderr
    assert (
        json.loads(done.stdout)["predictions"][0]["word"]
        == model.fill("the [MASK] barked", read=False).predictions[0].word
    )


@pytest.mark.parametrize("hangs", [False, True])
def test_a_download_that_fails_or_hangs_ends_with_a_whole_message(embedded, tmp_path, broken_hub, hangs):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"http://127.0.0.1:{silent.getsockname()[1]}" if hangs else broken_hub[0]
        environment = os.environ | {"HF_ENDPOINT": address, "HF_HUB_CACHE": str(tmp_path / "cache")}
        environment |= {"HF_HUB_ETAG_TIMEOUT": "1", "HF_HUB_DOWNLOAD_TIMEOUT": "1"}
        text = write(tmp_path / "pets.txt", "\n".join(SENTENCES))
        command = [sys.executable, "-m", "lexigraph", "-w", embedded.path, "add", text, "--base", "some/model"]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=90)
    assert done.returncode == 1 and "Traceback" not in done.stderr and not embedded.status().sources
    assert done.stderr.endswith("). Give a Hugging Face model name or a local model folder.\n")
