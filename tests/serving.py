"""`lexigraph serve` as a process of its own."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager

import httpx


def command(workspace, *options):
    return [sys.executable, "-m", "lexigraph", "serve", "--workspace", str(workspace.path), *options]


@contextmanager
def serving(workspace, *options, **variables):
    """Yields a client."""
    started = command(workspace, "--port", "0", *options)
    with subprocess.Popen(started, stdout=subprocess.PIPE, text=True, env=os.environ | variables) as server:
        try:
            port = re.search(r":(\d+) ", server.stdout.readline())[1]
            with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False) as client:
                yield client
        finally:
            server.terminate()
