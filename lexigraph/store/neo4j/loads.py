"""How a load is told apart from the rest of the graph.

Neo4j cannot hold a large load in one transaction. So each node and edge carries `_load`, the number of the load that
made it, and until a load is settled one side of it is unwanted: its own data, or once it is committed, the data of the
source that it replaces. A node without `_load` is not ours, and is never deleted.
"""

from typing import Any

from lexigraph.store.records import Load

OWNER = "LexigraphWorkspace"


def unwanted_edge(load: Load | None) -> str | None:
    """A condition on the edge `e`, or None if all are wanted."""
    if load is None or (load.committed and load.replaces is None):
        return None
    if load.committed:
        return "(coalesce(e.source = $replaced, false) AND coalesce(e._load, 0) <> $load)"
    return "coalesce(e._load = $load, false)"


def unwanted_node(load: Load | None) -> str | None:
    """A condition on the node `n`. Settling a committed load first marks the nodes that it will leave bare."""
    edge = unwanted_edge(load)
    if load is None or edge is None:
        return None
    bare = f"NOT EXISTS {{ (n)-[e]-() WHERE NOT {edge} }}"
    if load.committed:
        return f"(n._load IS NOT NULL AND {bare} AND (n._load = -$load OR EXISTS {{ (n)--() }}))"
    return f"(coalesce(n._load = $load, false) AND {bare})"


def parameters(load: Load | None) -> dict[str, Any]:
    return {"load": load.number, "replaced": load.replaces} if load else {}
