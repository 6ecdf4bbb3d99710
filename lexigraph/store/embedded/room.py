"""The room that a write to the embedded graph needs."""

import logging
import shutil
from pathlib import Path

from lexigraph.core.disk import replacing
from lexigraph.core.errors import StoreError

log = logging.getLogger(__name__)

# A write needs room for a copy of the graph, for the pages that change in it, and for Ladybug's log.
_ROOM_A_BYTE = 1.25
_LEAST_ROOM = 8 << 20


def missing_room(graph: Path) -> float:
    """How many more bytes must be free before a graph file can be changed."""
    return max(_ROOM_A_BYTE * graph.stat().st_size + _LEAST_ROOM - shutil.disk_usage(graph.parent).free, 0)


def require_room(graph: Path) -> None:
    if missing := missing_room(graph):
        raise StoreError(
            f"The disk of `{graph.parent}` is too full for this write, which makes a second copy of the graph. It "
            f"needs {max(missing / 1e6, 1):,.0f} MB more free space. Removing a run or a vector table needs none."
        )


def is_stranded(graph: Path) -> bool:
    """On a full disk, format 2 could leave the graph in the temporary folder, behind a link."""
    return graph.is_symlink() and graph.readlink().parent.name.startswith("lexigraph-graph-")


def bring_home(folder: Path) -> None:
    """Copy a stranded graph into its workspace. The far file stays, since a copy of the workspace may link to it."""
    for graph in folder.glob("*.lbug"):
        if is_stranded(graph) and graph.exists():
            far = graph.readlink()
            try:
                with replacing(graph) as draft:
                    shutil.copyfile(far, draft)
            except StoreError:
                needed = max(far.stat().st_size / 1e6, 1)
                log.warning("The only graph is `%s`. Do not delete it. Free %.0f MB, and it comes back.", far, needed)
            else:
                log.warning("The graph is back in the workspace. Its copy in `%s` is not needed here.", far.parent)
