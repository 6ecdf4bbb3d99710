"""A local Neo4j Community server, without Docker.

Its jars are GPL, so they are fetched from Maven on the user's machine and run as a separate process.
"""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from filelock import FileLock

from lexigraph.core.advice import Setting
from lexigraph.core.disk import replacing, writing_to
from lexigraph.core.errors import InputError, StoreError
from lexigraph.core.folders import cache_folder, data_folder
from lexigraph.core.paths import user_path
from lexigraph.core.progress import stage

VERSION = "5.26.30"
DEFAULT_PORT = 7687
_START_SECONDS = 300
_STOP_SECONDS = 120
_POM = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>lexigraph</groupId><artifactId>local-neo4j</artifactId><version>1</version>
  <dependencies>
    <dependency><groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{VERSION}</version></dependency>
  </dependencies>
</project>"""
_CONFIGURATION = """server.default_listen_address=127.0.0.1
server.default_advertised_address=127.0.0.1
server.bolt.listen_address=127.0.0.1:{port}
server.bolt.advertised_address=127.0.0.1:{port}
server.http.enabled=false
server.https.enabled=false
server.bolt.telemetry.enabled=false
dbms.usage_report.enabled=false
dbms.security.auth_enabled=true
dbms.security.allow_csv_import_from_file_urls=false
server.directories.import=import
server.memory.pagecache.size=1g
db.tx_log.preallocate=false
db.tx_log.rotation.retention_policy=keep_none
"""
_JAVA_OPTIONS = ["-Xmx2g", *(f"--add-opens=java.base/{p}=ALL-UNNAMED" for p in ("java.nio", "java.io", "sun.nio.ch"))]


@dataclass(frozen=True)
class ServerStatus:
    running: bool
    uri: str
    home: str
    pid: int | None


class LocalNeo4j:
    """The server whose data is in `home`: by default LEXIGRAPH_NEO4J_HOME, else the user's data folder."""

    def __init__(self, home: str | Path | None = None) -> None:
        self.home = user_path(home or os.environ.get("LEXIGRAPH_NEO4J_HOME") or data_folder() / "neo4j").resolve()
        self._record = self.home / "server.json"

    def status(self) -> ServerStatus:
        record = json.loads(self._record.read_text()) if self._record.exists() else {"port": DEFAULT_PORT, "pid": None}
        running = False
        with suppress(psutil.Error):  # After a restart the number may be another program's.
            running = bool(record["pid"]) and f"--home-dir={self.home}" in psutil.Process(record["pid"]).cmdline()
        uri = f"neo4j://127.0.0.1:{record['port']}"
        return ServerStatus(running, uri, str(self.home), record["pid"] if running else None)

    def start(self, port: int | None = None) -> ServerStatus:
        """Start it, and wait until it answers. The first start sets the password from NEO4J_PASSWORD."""
        first = not (self.home / "data" / "databases").exists()
        password = os.environ.get("NEO4J_PASSWORD", "")
        if first and len(password) < 8:
            raise InputError("A new server needs a password. Set NEO4J_PASSWORD to at least 8 characters.")
        if not self._record.exists() and (self.home / "conf" / "neo4j.conf").exists():
            raise InputError(
                f"`{self.home}` is a Neo4j installation that Lexigraph did not make. Choose another folder."
            )
        with writing_to(self.home):
            self.home.mkdir(parents=True, exist_ok=True, mode=0o700)
            with FileLock(self.home / "start.lock"):
                if not (status := self.status()).running:
                    self._launch(port or int(status.uri.rpartition(":")[2]), password if first else None)
        return self.status()

    def stop(self) -> ServerStatus:
        if pid := self.status().pid:
            with suppress(psutil.NoSuchProcess), stage("Stopping Neo4j"):
                process = psutil.Process(pid)
                process.terminate()
                deadline = time.monotonic() + _STOP_SECONDS
                while process.status() != psutil.STATUS_ZOMBIE:
                    if time.monotonic() > deadline:
                        process.kill()
                    time.sleep(0.1)
        return self.status()

    def _launch(self, port: int, password: str | None) -> None:
        try:
            socket.create_server(("127.0.0.1", port)).close()
        except OSError as error:
            raise InputError(
                f"Port {port} cannot be used ({error.strerror}). Choose another with ", Setting("port"), "."
            ) from error
        java = [_program("java"), *_JAVA_OPTIONS, "-cp", str(_jars() / "*")]
        log = self.home / "console.log"
        self._record.write_text(json.dumps({"port": port, "pid": None}))
        (self.home / "conf").mkdir(exist_ok=True)
        (self.home / "conf" / "neo4j.conf").write_text(_CONFIGURATION.format(port=port))
        if password:
            self._set_password(java, password)
        folders = [f"--home-dir={self.home}", f"--config-dir={self.home / 'conf'}"]
        with log.open("wb") as output:
            server = subprocess.Popen(
                [*java, "org.neo4j.server.CommunityEntryPoint", *folders, "--console-mode"],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd=self.home,
                start_new_session=True,
            )
        self._record.write_text(json.dumps({"port": port, "pid": server.pid}))
        with stage("Starting Neo4j"):
            deadline = time.monotonic() + _START_SECONDS
            while b"Started." not in log.read_bytes():
                if server.poll() is not None or time.monotonic() > deadline:
                    server.kill()
                    raise StoreError(f"Neo4j did not start. It needs Java 17 or 21. See `{log}`.")
                time.sleep(0.2)

    def _set_password(self, java: list[str], password: str) -> None:
        """The password goes through an argument file, where other users cannot see it as they can a command line."""
        quoted = password.replace("\\", "\\\\").replace('"', '\\"')
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=self.home) as arguments:
            arguments.write(f'org.neo4j.cli.AdminTool dbms set-initial-password -- "{quoted}"\n')
            arguments.flush()
            homes = {"NEO4J_HOME": str(self.home), "NEO4J_CONF": str(self.home / "conf")}
            _run([*java, f"@{arguments.name}"], "Cannot set Neo4j's password. It needs Java 17 or 21", homes)


def _jars() -> Path:
    folder = cache_folder() / f"neo4j-{VERSION}"
    with writing_to(folder), FileLock(f"{folder}.lock"):
        if not folder.exists():
            _download(folder)
    return folder


def _download(folder: Path) -> None:
    with replacing(folder) as draft, stage("Downloading Neo4j"):
        (draft.parent / "pom.xml").write_text(_POM)
        goal = ["dependency:copy-dependencies", "-DincludeScope=runtime", f"-DoutputDirectory={draft}"]
        _run([_program("mvn"), "-q", "-B", "-f", str(draft.parent / "pom.xml"), *goal], "Cannot download Neo4j", {})


def _program(name: str) -> str:
    if path := shutil.which(name):
        return path
    raise StoreError(f"`{name}` is not on PATH. A local Neo4j needs Java 17 or 21, and Maven for its first start.")


def _run(command: list[str], failure: str, environment: dict[str, str]) -> None:
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    if done.returncode:
        raise StoreError(f"{failure} ({(done.stdout + done.stderr).strip().partition(chr(10))[0]}).")
