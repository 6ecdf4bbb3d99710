"""How a load is told apart from the rest of the graph.

Neo4j cannot hold a large load in one transaction. So each node and edge carries `_load`, the number of the load that
made it, and an edge that a load removes is first marked with that number as `_drop`. Until a load is settled one side
of it is unwanted: its own data, or once it is committed, the marked edges and the data of the source that it replaces.
A node without `_load` is not ours, and is never deleted.
"""

from typing import Any

from lexigraph.core.schema import NodeType
from lexigraph.store.records import Load

OWNER = "LexigraphWorkspace"


def unwanted_edge(load: Load) -> str:
    """A condition on the edge `e`."""
    if load.committed:
        replaced = "coalesce(e.source = $replaced, false) AND coalesce(e._load, 0) <> $load"
        return f"(({replaced}) OR coalesce(e._drop = $load, false))"
    return "coalesce(e._load = $load, false)"


def unwanted_node(load: Load, node: NodeType) -> str:
    """A condition on the node `n`. Settling a committed load first marks the nodes that it will leave bare."""
    bare = f"NOT EXISTS {{ (n)-[e]-() WHERE NOT {unwanted_edge(load)} }}"
    if load.committed and node.owned:  # `_kept` is the last load that had this node, or negated, that let it go.
        return f"(coalesce(n.source = $replaced AND n._kept <> $load OR n._kept = -$load, false) AND {bare})"
    if load.committed:
        return f"(n._load IS NOT NULL AND {bare} AND (n._load = -$load OR EXISTS {{ (n)--() }}))"
    return f"(coalesce(n._load = $load, false) AND {bare})"


def parameters(load: Load | None) -> dict[str, Any]:
    return {"load": load.number, "replaced": load.replaces} if load else {}
